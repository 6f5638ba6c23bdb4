"""What is put to a person, and what they say."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.image import Image
from hybrid.catalog.rules import Rule
from hybrid.changes.changeset import Changes
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult

_LONGEST_VALUE = 4000


@dataclass(frozen=True)
class Question:
    """It is about the `pending` result of a whole script, or about a `call` that waits for the answer.

    With neither, a check of the script's changes is about to run its code.
    """

    run: RunContext
    changes: Changes | None
    """What the script has changed so far, with any files that the call is about to write."""
    call: Call | None = None
    pending: RunResult | None = None
    reason: str = ""
    """Why it is asked, unless that is simply a rule, a review or the tool's effect."""
    runs_code: bool = False
    """Whether the call is about to run the code in `changes`, and does nothing irreversible itself."""
    pictures: Mapping[str, Image] = field(default_factory=dict)
    no_pictures: str = ""
    """Why some pictures are missing."""

    @property
    def text(self) -> str:
        if self.call:
            arguments = self.call.arguments.items()
            shown = ", ".join(f"{_shown(key)[1:-1]}={_shown(value)}" for key, value in arguments)
            asked = f"Allow the call {_shown(self.call.tool)[1:-1]}({shown})?"
            return "\n".join(filter(None, [asked, self.reason, str(self.changes or "")]))
        if not self.pending:
            return f"Run the script's new code, to check its changes?\n{self.changes}"
        summary = self.pending.text if self.pending.changes is None else self.pending.changes
        return "\n".join(filter(None, ["Keep this script's changes?", self.reason, str(summary)]))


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
    With that or `review_code`, they see any code that a script has written before it is run or kept.
    """

    ask: Rule = field(default_factory=lambda: Rule((), wide=True))
    review: bool = False
    asker: Asker | None = None
    review_code: bool = False


def _shown(value: Any) -> str:
    """Each value is cut by itself, so that a long one cannot push another out of sight."""
    text = json.dumps(value, ensure_ascii=False)
    text = text if text.isprintable() else json.dumps(value)
    more = len(text) - _LONGEST_VALUE
    return text if more <= 0 else f"{text[:_LONGEST_VALUE]} [and {more:,} more characters]"
