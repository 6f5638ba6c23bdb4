"""A file that a run has changed."""

import difflib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Kind = Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class FileChange:
    """Its bytes before and after. None means that there was no such file."""

    path: str
    before: bytes | None
    after: bytes | None
    is_code: bool = False
    """Whether the change adds or alters something that can run. `review_code` shows those to the owner."""

    @property
    def kind(self) -> Kind:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @cached_property
    def diff(self) -> str:
        """A unified diff, or one sentence for a file that is not text."""
        before, after = self.before or b"", self.after or b""
        if b"\0" in before or b"\0" in after:
            return f"Binary file {self.kind}: {len(before):,} bytes before, and {len(after):,} after.\n"
        old, new = ["/dev/null" if side is None else self.path for side in (self.before, self.after)]
        lines = difflib.unified_diff(_lines(before), _lines(after), old, new)
        return "".join(
            line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines
        )

    def to_dict(self) -> dict[str, str]:
        return {"path": self.path, "kind": self.kind, "diff": self.diff}


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in content.splitlines(keepends=True)]
