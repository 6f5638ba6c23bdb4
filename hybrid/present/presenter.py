"""One mode on one executor: the prompt, the tool definitions and their handler."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.definitions import definitions
from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.names import did_you_mean
from hybrid.catalog.rules import Rule
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult
from hybrid.dispatch.run import Run
from hybrid.executor import Executor
from hybrid.present import prompts
from hybrid.present.model_tools import Loaded, ModelTool, as_object, refused
from hybrid.present.modes import LANGUAGES, Modes
from hybrid.present.output import Output
from hybrid.present.shadowing import hidden_tools

Format = Literal["anthropic", "openai", "mcp"]

_READERS = ("read_tools", "load_tools", "skills")


class Presenter:
    """Puts an executor's tools before a model, and handles the model's uses of them."""

    def __init__(
        self,
        executor: Executor,
        mode: str,
        *,
        instructions: str = "",
        pins: Iterable[str] = (),
        listeners: Sequence[Listener] = (),
    ) -> None:
        self.executor = executor
        self.listeners = executor.listeners.plus(*listeners)
        self.languages, self.no_csharp = usable_languages(mode)
        self.mode, self._instructions, self._pins = mode, instructions, Rule(pins, wide=False)
        self._catalog: Catalog | None = None
        self._notes = ""
        self._loaded: dict[str, None] = {}
        self._output = Output()
        self.unheard: list[str] = []
        """What the client has missed, to be told with its next result."""
        self.has_run = False
        self.refresh()
        self._warn_of_idle_pins()

    @property
    def prompt(self) -> str:
        return self.offer.prompt

    @property
    def mcp_instructions(self) -> str:
        return prompts.for_mcp(self.prompt, next((n for n in _READERS if n in self.model_tools), None))

    def tools(self, format: Format = "anthropic") -> list[dict[str, Any]]:
        always = [tool for tool in self.model_tools.values() if not tool.deferred]
        loaded = [tool for name in self._loaded if (tool := self.model_tools.get(name)) and tool.deferred]
        return [definition(tool, format) for tool in always + loaded]

    def call(self, name: str, arguments: object) -> RunResult:
        self.listeners.use_started(name, arguments)
        plan = self.plan(name, arguments)
        result = self._advised(plan, plan.perform()) if isinstance(plan, Run) else plan
        self.listeners.use_ended(name, arguments, result)
        return result

    async def acall(self, name: str, arguments: object) -> RunResult:
        self.listeners.use_started(name, arguments)
        plan = self.plan(name, arguments)
        result = await self.aperform(plan) if isinstance(plan, Run) else plan
        self.listeners.use_ended(name, arguments, result)
        return result

    async def aperform(self, run: Run) -> RunResult:
        return self._advised(run, await run.aperform())

    def refresh(self) -> bool:
        """Catch up with the registry. Returns whether its tools have changed."""
        catalog = self.executor.registry.catalog()
        absence = (
            f"Only Python is offered. {self.no_csharp}" if self.no_csharp and self.mode != "auto" else ""
        )
        notes = "\n".join(filter(None, [absence, self._instructions, *self.executor.registry.instructions]))
        notes = notes.encode(errors="replace").decode()  # a terminal in another encoding
        changed = catalog is not self._catalog
        if changed or notes != self._notes:
            self.offer = Modes(self.executor, self.languages, notes, self._pins, self._output).offer(
                self.mode
            )
            self.model_tools = {tool.name: tool for tool in self.offer.tools}
            self._catalog, self._notes = catalog, notes
        return changed

    def take_news(self) -> list[str]:
        news, self.unheard = self.unheard, []
        return news

    def runs_scripts(self, name: str) -> bool:
        return any(name == f"run_{language}" for language in self.languages)

    def warm_up(self) -> None:
        for language in self.languages:
            if f"run_{language}" in self.model_tools:
                self.executor.warm_up(language)

    def plan(self, name: str, arguments: object) -> Run | RunResult:
        tool = self.model_tools.get(name) or next((t for t in self.offer.unlisted if t.name == name), None)
        try:
            plan = tool.plan(as_object(arguments)) if tool else self._plan_unlisted(name, arguments)
        except ArgumentError as error:
            return refused(f"{name}: {error}")
        if isinstance(plan, Loaded):
            self._loaded |= dict.fromkeys(plan.names)
        return plan if isinstance(plan, Run) else self._with_problems(plan)

    def _plan_unlisted(self, name: str, arguments: object) -> Run | RunResult:
        """A model that should have written a script may call one of the catalog's tools directly instead."""
        if name == "run_csharp" and self.no_csharp:
            return refused(f"{self.no_csharp}\nUse run_python instead.")
        if self.languages and (tool := self.executor.registry.catalog().find(name)):
            spellings = (*tool.python_parameters.items(), *tool.csharp_parameters.items())
            wire = {spelt: given for given, spelt in spellings} | {given: given for given, _ in spellings}
            passed = {wire.get(key, key): value for key, value in as_object(arguments).items()}
            return self.executor.plan_call(tool.name, passed)
        in_scripts = [tool.name for tool in self.executor.offered_tools()] if self.languages else []
        hint = did_you_mean(name, [*self.model_tools, *in_scripts])
        return refused(f"There is no tool named {name!r}.{hint}")

    def _advised(self, run: Run, result: RunResult) -> RunResult:
        """Adds what helps a model that has misunderstood the mode."""
        self.has_run = True
        catalog, error = run.catalog, result.error
        advice = hidden_tools(run.code, run.language, catalog, self.executor.offered_tools())
        misused = error and error.kind == "arguments" and catalog.tools.get(error.tool or "")
        if misused and self.languages and not run.code and misused.name not in self.offer.direct:
            advice.append(definitions(catalog, [misused], self.languages[0]))
        if run.code and (hint := self._output.keep(result)):
            advice.append(hint)
        if advice:
            result = replace(result, text="\n".join([result.text, *advice]))
        return self._with_problems(result)

    def _with_problems(self, result: RunResult) -> RunResult:
        """A name may be unknown because its source is down, which only the source can say."""
        error = result.error
        if not error or error.tool or error.kind not in ("arguments", "runtime", "syntax"):
            return result
        return replace(result, text="\n".join([result.text, *self.executor.registry.problems]))

    def _warn_of_idle_pins(self) -> None:
        """It is no error, since a slow server's tools may still join."""
        catalog = self.executor.registry.catalog()
        for glob in self._pins.globs:
            if not any(Rule(glob, wide=False).matches(catalog.all_names(tool)) for tool in catalog):
                hint = did_you_mean(glob, catalog.tools)
                logging.getLogger("hybrid").warning("The pin %r matches no tool so far.%s", glob, hint)


def usable_languages(mode: str) -> tuple[tuple[str, ...], str]:
    """The languages of a mode that can run here, and why C# is left out, if it is."""
    if mode not in LANGUAGES:
        raise ValueError(f"the mode must be one of {', '.join(LANGUAGES)}, not {mode!r}")
    if "csharp" in LANGUAGES[mode]:
        from hybrid.csharp.sdk.toolchain import why_unavailable

        if reason := why_unavailable():
            if mode == "csharp":
                raise ValueError(reason)
            return ("python",), reason
    return LANGUAGES[mode], ""


def definition(tool: ModelTool, format: Format) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    if format == "anthropic":
        return named | {"input_schema": tool.schema}
    if format == "openai":
        return {"type": "function", "function": named | {"parameters": tool.schema}}
    if format == "mcp":
        hints = {"annotations": {"readOnlyHint": True}} if tool.read_only else {}
        named["description"] = tool.mcp_description or tool.description
        dialect = {"$schema": tool.dialect} if tool.dialect else {}
        return named | {"inputSchema": dialect | tool.schema} | hints
    raise ValueError(f"format must be 'anthropic', 'openai' or 'mcp', not {format!r}")
