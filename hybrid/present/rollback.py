"""What a model may be promised about a failed script, before any has run."""

from typing import Literal

from hybrid.catalog.tool import Tool
from hybrid.executor import Executor
from hybrid.present.lookup import Lookup

Rollback = Literal["needless", "always", "partly", "never"]


def runs_csharp_in_an_editor(executor: Executor) -> bool:
    return any(source.csharp_engine(()) for source in executor.registry.sources)


def rollback_of(executor: Executor, lookup: Lookup) -> Rollback:
    def of(tool: Tool, effect: str) -> Rollback:
        if effect == "irreversible":
            return "never"
        if tool.source is not None:  # a source names its transactions only once a run has begun
            return "partly"
        names, added = lookup.catalog.spellings(tool), executor.registry.transactions
        matching = (each for each in added if each.covers is None or each.covers.matches(names))
        if any(each.transaction.covers(tool) for each in matching):
            return "always"
        return "partly" if added else "never"  # a rule may still cover some of its actions

    kinds = {
        of(tool, effect)
        for tool in lookup.tools
        if not tool.delegates
        for effect in {tool.effect, *tool.action_effects.values()} - {"read"}
    }
    if len(kinds) > 1 or runs_csharp_in_an_editor(executor):
        return "partly"
    return kinds.pop() if kinds else "needless"
