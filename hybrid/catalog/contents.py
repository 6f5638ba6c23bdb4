"""What a registry holds: its own tools, its sources and its transactions."""

import threading
from collections import Counter
from dataclasses import dataclass, replace
from typing import get_args

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.names import python_function
from hybrid.catalog.rules import Rule
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Effect, Tool


@dataclass(frozen=True)
class AddedTransaction:
    """One that was given to `add_transaction`, as `given`. With no `covers`, it is for every tool."""

    given: object
    transaction: Transaction
    covers: Rule | None
    main_thread: bool | None


class Contents:
    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.transactions: list[AddedTransaction] = []
        self._tools: dict[str, Tool] = {}  # by Python name, which is where clashes show
        self._listed: list[list[Tool]] = []
        self._catalog: Catalog | None = None
        self._lock = threading.Lock()

    def add(self, tool: Tool) -> None:
        spelt = python_function(tool.name)
        with self._lock:
            if other := self._tools.get(spelt):
                if other.name == tool.name:
                    raise ValueError(f"a tool named {tool.name!r} is already registered")
                raise ValueError(
                    f"{tool.name!r} clashes with {other.name!r}: both would be {spelt} in Python"
                )
            self._tools[spelt] = tool
            self._catalog = None

    def absorb(self, other: "Contents") -> None:
        """Take in all that another registry holds. Raises ValueError if two tools clash."""
        for tool in other.catalog():
            if tool.source is None:
                self.add(tool)
        self.sources += other.sources
        self.transactions += other.transactions

    def catalog(self) -> Catalog:
        """The tools as they are now. It is the same object for as long as they stay the same."""
        sources = self.sources.copy()
        listed = [list(source.list_tools()) for source in sources]
        with self._lock:
            if self._catalog is None or listed != self._listed:
                self._listed = listed
                pairs = zip(sources, listed, strict=True)
                foreign = [(source, tool) for source, tools in pairs for tool in tools]
                self._catalog = Catalog(_merge(self._tools, foreign))
            return self._catalog

    @property
    def instructions(self) -> list[str]:
        return [source.instructions for source in self.sources]

    @property
    def problems(self) -> list[str]:
        return [problem for source in self.sources for problem in source.problems]

    def describe(self, name: str, language: str) -> str:
        """What the sources say of a name. Of a tool, or `tool:action`, only its own source is asked."""
        catalog = self.catalog()
        head, colon, action = (name, "", "") if catalog.find(name) else name.partition(":")
        tool = catalog.find(head)
        asked = [source for source in self.sources if not tool or tool.source is source]
        name = tool.original_name + colon + action if tool else name
        return "\n\n".join(filter(None, (source.describe(name, language) for source in asked)))


def _merge(own: dict[str, Tool], foreign: list[tuple[Source, Tool]]) -> list[Tool]:
    """A source's tools cannot be refused, so those that clash are prefixed with their group.

    A saved script gives way, since adding one must not rename the tool that other scripts call.
    """
    everyone = Counter([*own, *(python_function(tool.name) for _, tool in foreign)])
    real = Counter([*own, *(python_function(tool.name) for _, tool in foreign if not tool.delegates)])
    merged = list(own.values())
    for source, tool in foreign:
        name = tool.name
        if (everyone if tool.delegates else real)[python_function(name)] > 1:
            name = f"{tool.group}_{tool.name}"
            while everyone[python_function(name)]:
                name += "_"
            everyone[python_function(name)] = 1
        merged.append(replace(tool, name=name, original_name=tool.name, source=source))
    if not any(tool.delegates for tool in merged):
        return merged
    named = Catalog(merged)
    return [replace(tool, effect=_effect_through(tool, named)) if tool.delegates else tool for tool in merged]


def _effect_through(delegating: Tool, catalog: Catalog) -> Effect:
    """The strongest effect among the tools that it may call, directly or through others like it."""
    reached, pending = {delegating}, [delegating]
    while pending:
        found = set(filter(None, map(catalog.find, pending.pop().mentions))) - reached
        reached |= found
        pending += found
    effects = [
        e for tool in reached if not tool.delegates for e in (tool.effect, *tool.action_effects.values())
    ]
    return max(effects, key=get_args(Effect).index, default="read")
