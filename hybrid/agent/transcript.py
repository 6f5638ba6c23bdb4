"""The record of one task, in no provider's format. Each request is built from it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hybrid.agent.cost import Cost, Usage
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult

Ending = Literal["complete", "calls", "paused", "cut_off", "malformed", "refusal", "context_full", "unknown"]
"""Why a reply ended. "calls" says that it holds calls, though a "complete" one may hold some too."""
Stop = Literal[
    "done",
    "max_turns",
    "max_cost",
    "cut_off",
    "empty",
    "refusal",
    "context_full",
    "provider_error",
    "cancelled",
]
_VERSION = 1


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] | str
    """Text only if it is not a JSON object."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    usage: Usage = field(default_factory=Usage)
    ending: Ending = "complete"
    stop_reason: str = ""
    """The provider's own word for the ending."""
    native: Any = None
    """What the provider needs to be sent back unchanged, such as thinking."""


@dataclass
class Turn:
    """One reply, and what it was answered with: a result for each call, or else perhaps a `nudge`."""

    reply: Reply
    cost: Cost | None
    model_seconds: float
    results: list[RunResult] = field(default_factory=list)
    nudge: str = ""
    tool_seconds: float = 0


@dataclass(frozen=True)
class FailedRequest:
    """A request that gave no reply. A broken stream may have been billed, so it counts in the totals."""

    turn: int
    message: str
    usage: Usage
    cost: Cost | None


@dataclass
class AgentResult:
    """How a task went. `stop` says why it ended, and `message` says so in a sentence unless it is "done"."""

    task: str
    model: str
    stop: Stop = "cancelled"
    message: str = "The task was cancelled."
    turns: list[Turn] = field(default_factory=list, repr=False)
    failed_requests: list[FailedRequest] = field(default_factory=list, repr=False)

    @property
    def ok(self) -> bool:
        """Whether the model ended the task itself. That does not prove that it did the task well."""
        return self.stop == "done"

    @property
    def text(self) -> str:
        """The model's last words."""
        return self.turns[-1].reply.text if self.turns else ""

    @property
    def calls(self) -> list[Call]:
        """The calls that were made, directly or by scripts. A model may claim success with none."""
        made = (call for turn in self.turns for result in turn.results for call in result.calls)
        return [call for call in made if not call.replayed]

    @property
    def usage(self) -> Usage:
        billed = [turn.reply.usage for turn in self.turns] + [fault.usage for fault in self.failed_requests]
        return sum(billed, Usage())

    @property
    def cost(self) -> Cost | None:
        """None if the model's price is unknown."""
        costs = [turn.cost for turn in self.turns] + [fault.cost for fault in self.failed_requests]
        return None if None in costs else sum(filter(None, costs), Cost())

    def to_dict(self) -> dict[str, Any]:
        """The whole transcript as JSON data."""
        return {
            "version": _VERSION,
            "task": self.task,
            "model": self.model,
            "stop": self.stop,
            "message": self.message,
            "text": self.text,
            "usage": asdict(self.usage),
            "cost": self.cost and asdict(self.cost),
            "turns": list(map(_turn_to_dict, self.turns)),
            "failed_requests": list(map(asdict, self.failed_requests)),
        }


def _turn_to_dict(turn: Turn) -> dict[str, Any]:
    reply = turn.reply
    return {
        "text": reply.text,
        "stop_reason": reply.stop_reason,
        "calls": list(map(asdict, reply.calls)),
        "results": [result.to_dict() for result in turn.results],
        "nudge": turn.nudge,
        "usage": asdict(reply.usage),
        "cost": turn.cost and asdict(turn.cost),
        "model_seconds": turn.model_seconds,
        "tool_seconds": turn.tool_seconds,
    }
