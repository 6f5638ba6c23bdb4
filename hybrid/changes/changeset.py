"""What a run has changed, in words for a person."""

from collections.abc import Sequence
from dataclasses import dataclass

_MOST_NAMED = 6
_LONGEST_LINE = 80


@dataclass(frozen=True)
class Changes:
    """One line of text for each object that was added, changed or removed."""

    added: Sequence[str] = ()
    changed: Sequence[str] = ()
    removed: Sequence[str] = ()

    def to_dict(self) -> dict[str, list[str]]:
        return {"added": list(self.added), "changed": list(self.changed), "removed": list(self.removed)}

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(
            [*self.added, *other.added], [*self.changed, *other.changed], [*self.removed, *other.removed]
        )

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    def __str__(self) -> str:
        kinds = [f"{len(lines)} {kind}: {_some(lines)}" for kind, lines in self.to_dict().items() if lines]
        return "\n".join(kinds) or "no changes"


def _some(lines: Sequence[str]) -> str:
    cut = [line[:_LONGEST_LINE] for line in lines[:_MOST_NAMED]]
    shown = ", ".join(line if line.isprintable() else repr(line) for line in cut)
    return f"{shown} and {len(lines) - len(cut)} more" if len(lines) > len(cut) else shown
