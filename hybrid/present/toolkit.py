"""The public face of a presenter, for an agent loop of one's own."""

from collections.abc import Iterable, Mapping
from typing import Any

from hybrid.dispatch.result import RunResult
from hybrid.executor import Executor
from hybrid.present.presenter import Format, Presenter


class Toolkit:
    """All that an agent loop needs: `prompt`, `tools()` and `call()`.

    The prompt and the definitions are fixed when it is made, so that they cache.

    Args:
        mode: "hybrid", "auto", "python", "csharp", "hybrid-eager", "json", "json-search" or "skills".
        instructions: Text to add to the prompt, as each source's instructions are.
        pins: Globs of tools whose definitions the model gets at the start, so that it need not read them.
    """

    def __init__(
        self, executor: Executor, mode: str = "hybrid", *, instructions: str = "", pins: Iterable[str] = ()
    ) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"Toolkit takes an Executor, not {type(executor).__name__}")
        self._presenter = Presenter(executor, mode, instructions=instructions, pins=pins)

    @property
    def prompt(self) -> str:
        """The system prompt."""
        return self._presenter.prompt

    def tools(self, format: Format = "anthropic") -> list[dict[str, Any]]:
        """The tool definitions for Anthropic's Messages API, OpenAI's Chat Completions, or MCP.

        They change only in the mode "json-search", where a search adds to them.
        """
        return self._presenter.tools(format)

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> RunResult:
        """Handle one of the model's calls. Send it the result's `text` and `images`, an error unless `ok`."""
        return self._presenter.call(name, arguments)

    async def acall(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> RunResult:
        """`call`, without blocking the event loop. Cancelling it rolls the script back."""
        return await self._presenter.acall(name, arguments)
