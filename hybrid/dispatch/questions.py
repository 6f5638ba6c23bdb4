"""What is put to a person, and what they say."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from hybrid.catalog.context import RunContext
from hybrid.catalog.image import Image
from hybrid.catalog.rules import Rule
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Changes
from hybrid.changes.listing import listing, one_line, printable, shown
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult

_MOST_ENTRIES = 50
_LONGEST_TEXT = 1_000_000  # some clients drop the connection at a message of ten times this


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
    def ask(self) -> str:
        """The question in a few words."""
        if self.call:
            return f"Allow this call of {one_line(self.call.tool)}?"
        return "Keep this script's changes?" if self.pending else "Run the script's new code, to check it?"

    @property
    def verdicts(self) -> Sequence[Verdict]:
        return self.pending.verdicts if self.pending else ()

    @property
    def text(self) -> str:
        """All of it but the pictures. The summary comes first, since a client may show only the start."""
        lines = [self.ask, self.reason]
        if self.call:
            arguments = self.call.arguments.items()
            given = ", ".join(f"{shown(key)[1:-1]}={shown(value)}" for key, value in arguments)
            lines[0] = f"Allow the call {shown(self.call.tool)[1:-1]}({given})?"
            lines.append("So far the script has made these changes:" if self.changes else "")
        if self.changes:
            lines += [str(self.changes), "\n" + "\n".join(listing(self.changes, _MOST_ENTRIES))]
        elif self.pending:
            lines.append(self.pending.text if self.changes is None else str(self.changes))
        lines += [f"{one_line(each.name)} {'passed' if each.passed else 'failed'}." for each in self.verdicts]
        if self.pending and (lasting := sum(call.lasts for call in self.pending.calls)):
            lines.append(f"Refusing cannot undo {lasting:,} of its calls.")
        text = printable("\n".join(filter(None, lines)))
        if (more := len(text) - _LONGEST_TEXT) > 0:
            return f"{text[:_LONGEST_TEXT]}\n[{more:,} more characters are not shown.]"
        return text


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
