"""One mode on one executor: the prompt, the tool definitions and their handler."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from hybrid.agent.modes import LANGUAGES, Loaded, ModelTool, as_object, build_mode, refused
from hybrid.catalog.catalog import Catalog
from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.names import did_you_mean
from hybrid.dispatch.job import Job
from hybrid.dispatch.result import RunResult
from hybrid.executor import Executor

Format = Literal["anthropic", "openai", "mcp"]


class Toolkit:
    """All that an agent loop needs: `prompt`, `tools()` and `call()`.

    The prompt and the definitions are fixed when it is made, so that they cache.

    Args:
        mode: "hybrid", "python", "csharp", "hybrid-eager", "json", "json-search" or "skills".
        instructions: Text to add to the prompt, as is that of each source with an `instructions` attribute.
    """

    def __init__(self, executor: Executor, mode: str = "hybrid", *, instructions: str = "") -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"Toolkit takes an Executor, not {type(executor).__name__}")
        self._executor = executor
        self._languages, self._no_csharp = usable_languages(mode)
        self._mode, self._instructions = mode, instructions
        self._catalog: Catalog | None = None
        self._loaded: dict[str, None] = {}
        self._refresh()

    @property
    def prompt(self) -> str:
        """The system prompt."""
        return self._prompt

    def tools(self, format: Format = "anthropic") -> list[dict[str, Any]]:
        """The tool definitions for Anthropic's Messages API, OpenAI's Chat Completions, or MCP.

        They change only in the mode "json-search", where a search adds to them.
        """
        return [definition(tool, format) for tool in self._visible()]

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> RunResult:
        """Handle one of the model's calls. Send it the result's `text` and `images`, an error unless `ok`."""
        plan = self._plan(name, arguments)
        return self._explained(self._executor._perform(plan)) if isinstance(plan, Job) else plan

    async def acall(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> RunResult:
        """`call`, without blocking the event loop. Cancelling it rolls the script back."""
        plan = self._plan(name, arguments)
        return await self._aperform(plan) if isinstance(plan, Job) else plan

    # The rest is for the package's own use.

    def _refresh(self) -> bool:
        """Catch up with the registry. Returns whether its tools have changed."""
        executor, catalog = self._executor, self._executor.registry._catalog()
        changed = catalog is not self._catalog
        if changed:
            self._built = built = build_mode(self._mode, executor, self._languages)
            self._catalog, self._tools = catalog, {tool.name: tool for tool in built.tools}
        notes = [getattr(source, "instructions", "") for source in executor.registry._sources]
        absence = self._no_csharp and f"Only Python is offered. {self._no_csharp}"
        prompt = "\n".join(filter(None, [self._built.prompt, absence, self._instructions, *notes]))
        self._prompt = prompt.encode(errors="replace").decode()  # a terminal in another encoding
        return changed

    def _runs_scripts(self, name: str) -> bool:
        return any(name == f"run_{language}" for language in self._languages)

    async def _aperform(self, job: Job) -> RunResult:
        return self._explained(await self._executor._aperform(job))

    def _explained(self, result: RunResult) -> RunResult:
        """A name may be unknown because its source is down, which only the source can say."""
        if (
            not result.error
            or result.error.tool
            or result.error.kind not in ("arguments", "runtime", "syntax")
        ):
            return result
        sources = self._executor.registry._sources
        problems = [problem for source in sources for problem in getattr(source, "_problems", ())]
        return replace(result, text="\n".join([result.text, *problems]))

    def _visible(self) -> list[ModelTool]:
        always = [tool for tool in self._tools.values() if not tool.deferred]
        return always + [self._tools[name] for name in self._loaded if name in self._tools]

    def _warm_up(self) -> None:
        for language in self._languages:
            self._executor._warm_up(language)

    def _plan(self, name: str, arguments: object) -> Job | RunResult:
        if name not in self._tools:
            return self._explained(refused(self._unknown(name)))
        try:
            plan = self._tools[name].plan(as_object(arguments))
        except ArgumentError as error:
            return refused(f"{name}: {error}")
        if isinstance(plan, Loaded):
            self._loaded |= dict.fromkeys(plan.names)
        return plan if isinstance(plan, Job) else self._explained(plan)

    def _unknown(self, name: str) -> str:
        if name == "run_csharp" and self._no_csharp:
            return f"{self._no_csharp}\nUse run_python instead."
        if self._languages and name in self._executor.registry:
            return f"{name} is called from inside a script: use run_{self._languages[0]}."
        return f"There is no tool named {name!r}.{did_you_mean(name, self._tools)}"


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
