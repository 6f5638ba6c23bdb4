"""What a run gives back."""

import base64
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, cast

from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Changes
from hybrid.dispatch.journal import Call

Kind = Literal[
    "syntax", "policy", "arguments", "tool", "runtime", "limit", "denied", "check", "cancelled", "host"
]


@dataclass(frozen=True)
class Failure:
    """Why a run failed. `trace` has the script's lines that led to `line`, outermost first."""

    kind: Kind
    message: str
    line: int | None = None
    trace: tuple[int, ...] = ()
    tool: str | None = None
    """The tool that the failure concerns, if any."""


def failure_of(error: ToolError) -> Failure:
    return Failure(cast(Kind, error.kind), str(error), tool=error.tool or None)


def error_of(failure: Failure) -> ToolError:
    error = ToolError(failure.message)
    error.kind, error.tool = failure.kind, failure.tool or ""
    return error


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """All that happened in one run. The model reads only `text` and `images`."""

    ok: bool
    stdout: str = ""
    value: Any = None
    calls: list[Call] = field(default_factory=list, repr=False)
    error: Failure | None = None
    rolled_back: bool = False
    not_undone: list[Call] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    text: str = ""
    changes: Changes | None = None
    """What the script changed, after a dry run or a review, if a transaction can tell."""
    preview: Image | None = None
    """The scene before and after, in a review, if a transaction can draw it."""
    notes: list[str] = field(default_factory=list, repr=False)
    """The sentences that tools and sources added to `text`."""
    films: list[Image] = field(default_factory=list, repr=False)
    """Animations for people to watch, such as those of a game that was played."""
    verdicts: list[Verdict] = field(default_factory=list)
    """How the checks of its changes came out, such as required tests."""

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON data, with `images` in base64. It leaves out the fields after `text`."""
        return {
            "ok": self.ok,
            "stdout": self.stdout,
            "value": self.value,
            "calls": [call.to_dict() for call in self.calls],
            "error": self.error and {**asdict(self.error), "trace": list(self.error.trace)},
            "rolled_back": self.rolled_back,
            "not_undone": [call.to_dict() for call in self.not_undone],
            "images": [
                {"mime_type": image.mime_type, "data": base64.b64encode(image.data).decode()}
                for image in self.images
            ],
            "text": self.text,
        }


def refused(what: str, why: str) -> str:
    """One sentence. `why` may end in a person's own question or exclamation."""
    return f"{what}: {why}{'' if why.endswith(('?', '!', '.')) else '.'}"


def encodable(text: str) -> str:
    """`text` with lone surrogates, which UTF-8 cannot carry, spelt out."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
