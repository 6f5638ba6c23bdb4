"""What is put to a person, and what they say."""

import json
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.rules import Rule
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult

_LONGEST_VALUE = 4000


@dataclass(frozen=True)
class Question:
    """It is about a `call` that is about to be made, or about the `pending` result of a whole script."""

    run: RunContext
    call: Call | None = None
    pending: RunResult | None = None

    @property
    def text(self) -> str:
        if self.call:
            arguments = self.call.arguments.items()
            shown = ", ".join(f"{_shown(key)[1:-1]}={_shown(value)}" for key, value in arguments)
            return f"Allow the call {_shown(self.call.tool)[1:-1]}({shown})?"
        assert self.pending
        summary = self.pending.text if self.pending.changes is None else self.pending.changes
        return f"Keep this script's changes?\n{summary}"


@dataclass(frozen=True)
class Answer:
    allowed: bool
    for_script: bool = False
    """Whether the script's other calls of the same tool and action are allowed too."""
    reason: str = ""
    """The person's own words, which the model gets to read after a refusal."""


Asker = Callable[[Question], Future[Answer]]
"""Puts a question to a person without waiting. The future is cancelled if the run stops first."""


@dataclass(frozen=True)
class Supervision:
    """What a person wants to be asked about, and how they are reached if the run has no way of its own.

    With `review` they are asked about each script's changes, and about each irreversible call as it comes.
    """

    ask: Rule = field(default_factory=lambda: Rule((), wide=True))
    review: bool = False
    asker: Asker | None = None


def _shown(value: Any) -> str:
    """Each value is cut by itself, so that a long one cannot push another out of sight."""
    text = json.dumps(value, ensure_ascii=False)
    text = text if text.isprintable() else json.dumps(value)
    more = len(text) - _LONGEST_VALUE
    return text if more <= 0 else f"{text[:_LONGEST_VALUE]} [and {more:,} more characters]"
