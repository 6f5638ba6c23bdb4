"""Shows a task in the terminal as it goes."""

import json
import re
import textwrap

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from hybrid.agent.transcript import AgentResult
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult

_LOOKUPS = ("read_tools", "load_tools")
_LONGEST_RESULT = 4000


class Display(Listener):
    def __init__(self, *, stderr: bool = False) -> None:
        self._console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
        self._in_line = False

    def reply_text(self, delta: str) -> None:
        self._console.out(self._harmless(delta), end="")
        self._in_line = not delta.endswith("\n")

    def retry(self, reason: str, wait_seconds: float) -> None:
        self.line(f"Trying again in {wait_seconds:.1f} s: {reason}", "yellow")

    def use_started(self, name: str, arguments: object) -> None:
        code = arguments.get("code") if isinstance(arguments, dict) else None
        if name in ("run_python", "run_csharp") and isinstance(code, str):
            self.line(f"> {name}", "bold cyan")
            lexer = name.removeprefix("run_")
            script = Syntax("", lexer, theme="ansi_dark").highlight(self._harmless(code).rstrip())
            for number, line in enumerate(script.split(), 1):
                self._console.print(Text.assemble((f"{number:4} ", "dim"), line), soft_wrap=True)
        else:
            self.line(f"> {name} {json.dumps(arguments, ensure_ascii=False)}", "bold cyan")

    def use_ended(self, name: str, arguments: object, result: RunResult) -> None:
        text = result.text
        if name in _LOOKUPS and result.ok:
            text = f"[{len(text):,} characters]"
        elif len(text) > _LONGEST_RESULT:
            text = f"{text[:_LONGEST_RESULT]} [and {len(text) - _LONGEST_RESULT:,} more characters]"
        self.line(textwrap.indent(text, "  "), "dim" if result.ok else "red")

    def summary(self, result: AgentResult) -> None:
        if result.ok and not any(call.ok for call in result.calls):
            what = "No tool call succeeded" if result.calls else "No tool was called"
            self.line(f"{what}, whatever the model says.", "bold yellow")
        usage, cost, turns = result.usage, result.cost, len(result.turns)
        price = f"${cost.total:.4f}" if cost else f"cost unknown (no price for {result.model}; see --prices)"
        self.line(
            f"{turns} turn{'s' * (turns != 1)}; tokens: {usage.uncached:,} uncached input, "
            f"{usage.cache_write:,} cache write, {usage.cache_read:,} cache read, {usage.output:,} output; "
            f"{price}",
            "bold",
        )

    def line(self, text: str, style: str = "") -> None:
        self._console.out("\n" * self._in_line + self._harmless(text), style=style)
        self._in_line = False

    def _harmless(self, text: str) -> str:
        """Text from a model or a tool must neither steer the terminal nor fail in its encoding."""
        plain = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
        return plain.encode(self._console.encoding, "replace").decode(self._console.encoding)
