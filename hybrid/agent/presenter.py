"""One mode on one session: the prompt, the tool definitions and their handler."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from hybrid.agent.modes import LANGUAGES, Loaded, ModelTool, as_object, build_mode, refused
from hybrid.catalog.catalog import Catalog
from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.names import did_you_mean
from hybrid.dispatch.job import Job
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult
from hybrid.session import Session

Format = Literal["anthropic", "openai", "mcp"]


class Presenter:
    """Puts a session's tools before a model, and handles the model's uses of them."""

    def __init__(
        self, session: Session, mode: str, *, instructions: str = "", listeners: Sequence[Listener] = ()
    ) -> None:
        self.session = session
        self.listeners = session.listeners.plus(*listeners)
        self.languages, self.no_csharp = usable_languages(mode)
        self._mode, self._instructions = mode, instructions
        self._catalog: Catalog | None = None
        self._loaded: dict[str, None] = {}
        self.refresh()

    def tools(self, format: Format = "anthropic") -> list[dict[str, Any]]:
        return [definition(tool, format) for tool in self._visible()]

    def call(self, name: str, arguments: object) -> RunResult:
        self.listeners.use_started(name, arguments)
        plan = self.plan(name, arguments)
        result = self._explained(self.session.perform(plan)) if isinstance(plan, Job) else plan
        self.listeners.use_ended(name, arguments, result)
        return result

    async def acall(self, name: str, arguments: object) -> RunResult:
        self.listeners.use_started(name, arguments)
        plan = self.plan(name, arguments)
        result = await self.aperform(plan) if isinstance(plan, Job) else plan
        self.listeners.use_ended(name, arguments, result)
        return result

    def refresh(self) -> bool:
        """Catch up with the registry. Returns whether its tools have changed."""
        catalog = self.session.contents.catalog()
        changed = catalog is not self._catalog
        if changed:
            self._built = built = build_mode(self._mode, self.session, self.languages)
            self._catalog, self.model_tools = catalog, {tool.name: tool for tool in built.tools}
        notes = self.session.contents.instructions
        absence = self.no_csharp and f"Only Python is offered. {self.no_csharp}"
        prompt = "\n".join(filter(None, [self._built.prompt, absence, self._instructions, *notes]))
        self.prompt = prompt.encode(errors="replace").decode()  # a terminal in another encoding
        return changed

    def runs_scripts(self, name: str) -> bool:
        return any(name == f"run_{language}" for language in self.languages)

    async def aperform(self, job: Job) -> RunResult:
        return self._explained(await self.session.aperform(job))

    def _explained(self, result: RunResult) -> RunResult:
        """A name may be unknown because its source is down, which only the source can say."""
        if (
            not result.error
            or result.error.tool
            or result.error.kind not in ("arguments", "runtime", "syntax")
        ):
            return result
        return replace(result, text="\n".join([result.text, *self.session.contents.problems]))

    def _visible(self) -> list[ModelTool]:
        always = [tool for tool in self.model_tools.values() if not tool.deferred]
        return always + [self.model_tools[name] for name in self._loaded if name in self.model_tools]

    def warm_up(self) -> None:
        for language in self.languages:
            self.session.warm_up(language)

    def plan(self, name: str, arguments: object) -> Job | RunResult:
        if name not in self.model_tools:
            return self._explained(refused(self._unknown(name)))
        try:
            plan = self.model_tools[name].plan(as_object(arguments))
        except ArgumentError as error:
            return refused(f"{name}: {error}")
        if isinstance(plan, Loaded):
            self._loaded |= dict.fromkeys(plan.names)
        return plan if isinstance(plan, Job) else self._explained(plan)

    def _unknown(self, name: str) -> str:
        if name == "run_csharp" and self.no_csharp:
            return f"{self.no_csharp}\nUse run_python instead."
        if self.languages and self.session.contents.catalog().find(name):
            return f"{name} is called from inside a script: use run_{self.languages[0]}."
        return f"There is no tool named {name!r}.{did_you_mean(name, self.model_tools)}"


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
        return named | {"inputSchema": tool.schema} | hints
    raise ValueError(f"format must be 'anthropic', 'openai' or 'mcp', not {format!r}")
