"""The ways of putting a catalog before a model. A mode is only a prompt and a set of model-facing tools."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hybrid.catalog.rules import Rule
from hybrid.catalog.tool import Tool
from hybrid.executor import Executor
from hybrid.present import prompts
from hybrid.present.lookup import INSTRUCTIONS, Lookup
from hybrid.present.model_tools import Loaded as Loaded
from hybrid.present.model_tools import (
    ModelTool,
    direct_tools,
    loading_tool,
    proxy_tool,
    reading_tool,
    script_tool,
)
from hybrid.present.output import Output
from hybrid.present.rollback import rollback_of, runs_csharp_in_an_editor
from hybrid.present.signatures import script_note

LANGUAGES = {
    "hybrid": ("python", "csharp"),
    "auto": ("python", "csharp"),
    "hybrid-eager": ("python", "csharp"),
    "python": ("python",),
    "csharp": ("csharp",),
    "json": (),
    "json-search": (),
    "skills": (),
}
"""Every mode, with the languages in which it runs scripts."""

# Up to these sizes, a cached catalog costs less than the turn in which a model would read a part of it.
_MOST_DIRECT_TOOLS = 16
_MOST_DIRECT_CHARS = 12_000
_MOST_EAGER_CHARS = 8_000
_SCRIPT_TOOLS = ("read_tools", "run_python", "run_csharp")


@dataclass(frozen=True)
class Offer:
    """What a mode gives a model, for one catalog."""

    prompt: str
    tools: list[ModelTool]
    up_front: Sequence[str] = ()
    """The catalog's tools that need no reading."""
    direct: dict[str, str] = field(default_factory=dict)
    """For those of the catalog's tools that are among `tools`, the names that they have there."""
    unlisted: list[ModelTool] = field(default_factory=list)
    """Not worth their tokens here, but answered if the model uses them all the same."""


class Modes:
    """Makes offers of an executor's present tools. `notes` end the prompt, and `pins` are the owner's."""

    def __init__(
        self, executor: Executor, languages: Sequence[str], notes: str, pins: Rule, output: Output
    ) -> None:
        self._output = output
        self._executor, self._languages, self._notes = executor, languages, notes
        self._lookup = lookup = self._lookup_in(next(iter(languages), "json"))
        self._pinned = [tool for tool in lookup.tools if pins.matches(lookup.catalog.all_names(tool))]
        self._rollback = rollback_of(executor, lookup)

    def offer(self, mode: str) -> Offer:
        match mode:
            case "auto":
                offer = self._auto()
            case "json":
                offer = self._json()
            case "json-search":
                offer = self._json_search()
            case "skills":
                offer = self._skills()
            case _:
                offer = self._scripts(self._languages, eager=mode == "hybrid-eager", shown=self._pinned)
        self._prompt = "\n".join(filter(None, [offer.prompt, self._notes]))
        return replace(offer, prompt=self._prompt)

    def _lookup_in(self, language: str) -> Lookup:
        return Lookup(self._executor, language, self._languages, self._text)

    def _text(self, name: str) -> str:
        return self._prompt if name == INSTRUCTIONS else self._output.page(name)

    def _json(self) -> Offer:
        direct = direct_tools(self._executor, self._lookup.tools, ["load_tools"])
        return Offer(prompts.DIRECT_CALLS, list(direct.values()), list(direct), _names(direct))

    def _json_search(self) -> Offer:
        direct = direct_tools(self._executor, self._lookup.tools, ["load_tools"])
        pinned = [tool.name for tool in self._pinned]
        tools = [replace(tool, deferred=name not in pinned) for name, tool in direct.items()]
        loader = loading_tool(self._lookup_in, direct)
        return Offer(prompts.LOAD_FIRST + prompts.DIRECT_CALLS, [loader, *tools], pinned, _names(direct))

    def _skills(self) -> Offer:
        parts = [prompts.DESCRIBE_FIRST + prompts.DIRECT_CALLS, *self._up_front(self._pinned)]
        pinned = [tool.name for tool in self._pinned]
        return Offer("\n".join(parts), [proxy_tool(self._executor, self._lookup_in)], pinned)

    def _scripts(self, languages: Sequence[str], *, eager: bool, shown: Sequence[Tool] = ()) -> Offer:
        shown = self._lookup.tools if eager else shown
        first = prompts.READ_THE_REST if self._lookup.has_short_forms else prompts.READ_FIRST
        parts = [prompts.SCRIPTS.format(groups=self._lookup.topics(), first=first * (not eager))]
        parts += [prompts.BOTH_LANGUAGES] if len(languages) > 1 else []
        parts += self._up_front(shown)
        tools = [reading_tool(self._lookup_in, languages, indexed=not eager)]
        tools += [self._script(each, prompts.script_description(each, self._lookup)) for each in languages]
        return Offer("\n".join(parts), tools, [tool.name for tool in shown])

    def _script(self, language: str, description: str) -> ModelTool:
        told = description.replace(prompts.ROLLBACK_PLACE, prompts.ROLLBACK[self._rollback], 1)
        return script_tool(self._executor, language, told, resumable=self._rollback in ("partly", "never"))

    def _up_front(self, tools: Sequence[Tool]) -> list[str]:
        heading = "All the tools" if len(tools) == len(self._lookup.tools) else "You need not read these"
        return [f"{heading}:\n{self._lookup.definitions(tools)}"] if tools else []

    def _auto(self) -> Offer:
        """The smaller the catalog, the more of it comes up front."""
        tools = self._lookup.tools
        sources = self._executor.registry.sources
        both = runs_csharp_in_an_editor(self._executor) or any(source.prefers_csharp for source in sources)
        languages = self._languages if both else self._languages[:1]
        if 0 < len(tools) <= _MOST_DIRECT_TOOLS and _schema_chars(tools) <= _MOST_DIRECT_CHARS:
            offer = self._all_direct(languages)
        elif tools and len(self._lookup.definitions(tools)) <= _MOST_EAGER_CHARS:
            offer = self._scripts(languages, eager=True)
        else:
            offer = self._pins_direct(languages)
        listed = {tool.name for tool in offer.tools}
        usual = self._scripts(self._languages, eager=False).tools
        return replace(offer, unlisted=[tool for tool in usual if tool.name not in listed])

    def _all_direct(self, languages: Sequence[str]) -> Offer:
        direct = self._callable_both_ways(self._lookup.tools)
        tools = [*direct.values(), self._script("python", prompts.PYTHON_BESIDE_TOOLS)]
        if "csharp" in languages:
            tools.append(self._script("csharp", prompts.script_description("csharp", self._lookup)))
        cut = len(prompts.CALLS_OR_SCRIPT) + len(self._notes) >= prompts.CLIENT_CUT
        if "csharp" in languages or cut or "read_tools" in self._notes:
            tools.append(reading_tool(self._lookup_in, languages, indexed=False))
        return Offer(prompts.CALLS_OR_SCRIPT, tools, list(direct), _names(direct))

    def _pins_direct(self, languages: Sequence[str]) -> Offer:
        lazy = self._scripts(languages, eager=False)
        direct = self._callable_both_ways([t for t in self._lookup.tools if t.pinned or t in self._pinned])
        prompt = "\n".join([lazy.prompt, prompts.PINNED]) if direct else lazy.prompt
        return Offer(prompt, [*lazy.tools, *direct.values()], list(direct), _names(direct))

    def _callable_both_ways(self, tools: Sequence[Tool]) -> dict[str, ModelTool]:
        direct = direct_tools(self._executor, tools, _SCRIPT_TOOLS)
        for tool in tools:
            note = script_note(self._lookup.catalog, tool, direct[tool.name].name)
            described = "\n".join(filter(None, [tool.description, note]))
            direct[tool.name] = replace(direct[tool.name], description=described)
        return direct


def _names(direct: dict[str, ModelTool]) -> dict[str, str]:
    return {name: tool.name for name, tool in direct.items()}


def _schema_chars(tools: Sequence[Tool]) -> int:
    return sum(len(tool.description) + len(json.dumps(tool.input_schema)) for tool in tools)
