"""What a run did: each call with its outcome, and which transactions cover it."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct

from hybrid.catalog.image import Image
from hybrid.catalog.tool import Effect
from hybrid.catalog.verdict import Verdict

KEPT_RESULT_BYTES = 32_000_000
"""How much of its calls' results a journal keeps. Later results reach the script, but are not kept."""

Status = Literal["refused", "running", "done", "failed", "crashed", "partly done", "unknown"]
"""After "refused" and "failed" nothing has changed. After the last three, something may have."""


@dataclass(eq=False)
class Coverage:
    """How far one transaction has come in one run. "failed" means that its rollback did."""

    state: Literal["idle", "open", "committed", "rolled back", "failed"] = "idle"
    misses_unanswered: bool = False
    """Whether the calls that were never answered may take effect after its rollback."""


@dataclass(frozen=True)
class Target:
    """What the calls of one tool, or of one of its actions, have in common in a run."""

    tool: str
    effect: Effect
    action: str = ""
    coverage: tuple[Coverage, ...] = ()
    concurrent: bool = False
    delegates: bool = False
    """Whether it only makes other calls, which have entries of their own."""
    sets_state: bool = False
    source: object = None

    @property
    def name(self) -> str:
        return f"{self.tool}:{self.action}" if self.action else self.tool

    @property
    def changes(self) -> bool:
        return self.effect != "read" and not self.delegates

    @property
    def irreversible(self) -> bool:
        """Whether it changes something that no transaction of this run covers."""
        return self.changes and not self.coverage


class Call(Struct, gc=False, eq=False):
    """One entry of a run's journal. Its public members are those that the manual lists.

    A run may have a hundred thousand, and the garbage collector would keep searching them if they were a
    dataclass. So no field may lead back to its call.
    """

    target: Target
    arguments_json: bytes
    """As bytes, neither the script nor the tool can change it later."""
    line: int | None
    status: Status = "refused"
    result_json: bytes | None = None
    error: str = ""
    seconds: float = 0.0
    nested: bool = False
    """Whether a tool made it, and not a script."""
    replayed: bool = False
    """Whether a resumed run answered it from the journal of the run before."""
    reaches_beyond: bool = False
    """Whether it did something irreversible, besides what its transactions cover."""

    @property
    def tool(self) -> str:
        return self.target.tool

    @property
    def arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = json.loads(self.arguments_json, parse_constant=str)
        return arguments

    @property
    def ok(self) -> bool:
        return self.status == "done"

    @property
    def result(self) -> Any:
        """As JSON data. It is None if the call failed, or came after the journal's bound was reached."""
        return json.loads(self.result_json) if self.result_json else None

    @property
    def acted(self) -> bool:
        """Whether it changed something, or may have."""
        return self.reaches_beyond or (self.target.changes and self.status not in ("refused", "failed"))

    @property
    def rolled_back(self) -> bool:
        coverage = self.target.coverage
        return bool(coverage) and all(part.state == "rolled back" for part in coverage)

    @property
    def undone(self) -> bool:
        return self.rolled_back and self.acted and not self.lasts

    @property
    def lasts(self) -> bool:
        """Whether what it did is beyond the reach of a rollback."""
        coverage = self.target.coverage
        if self.reaches_beyond:
            return True
        if self.status == "unknown" and any(part.misses_unanswered for part in coverage):
            return True
        return self.acted and (not coverage or any(p.state in ("committed", "failed") for p in coverage))

    @property
    def surely_lasts(self) -> bool:
        """Where two transactions cover it and only one rolled back, nobody knows which held its change."""
        return self.ok and self.lasts and all(part.state != "rolled back" for part in self.target.coverage)

    def to_dict(self) -> dict[str, Any]:
        return {"tool": self.tool, "arguments": self.arguments, "ok": self.ok, "line": self.line}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Call) and self.to_dict() == other.to_dict()

    def __ne__(self, other: object) -> bool:
        return not self == other  # Struct has a rule of its own

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        return list(self.to_dict().items())  # Struct's would show the private fields

    def __repr__(self) -> str:
        return f"Call(tool={self.tool!r}, arguments={self.arguments!r}, ok={self.ok}, line={self.line})"


class Journal:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.images: list[Image] = []
        self.films: list[Image] = []
        self.verdicts: list[Verdict] = []
        self.notes: list[str] = []
        """Sentences for the model, shown with the result."""
        self.acts_directly = False
        """Whether the script could change things without a tool call, as C# in an attached editor can."""
        self.changing_calls = 0
        """How many calls that are not reads have reached their tools."""
        self.result_room = KEPT_RESULT_BYTES

    def running(self) -> list[Call]:
        """The calls that are inside a tool now."""
        return [call for call in self.calls if call.status == "running" and not call.target.delegates]

    def innermost(self) -> Call | None:
        """The call that has most lately gone into a tool, and is still there."""
        return next((call for call in reversed(self.calls) if call.status == "running"), None)

    def changed_something(self) -> bool:
        return self.acts_directly or any(call.acted and not call.replayed for call in self.calls)

    def not_undone(self) -> list[Call]:
        """The calls whose effects remain after the rollback, or may."""
        return [
            call
            for call in self.calls
            if (call.status == "running" and not call.target.delegates)
            or (call.status in ("done", "unknown") and call.lasts)
        ]

    def broken_off(self) -> list[Call]:
        """The calls that failed after they may have done something that was not taken back."""
        return [
            call for call in self.calls if call.status in ("failed", "crashed", "partly done") and call.lasts
        ]
