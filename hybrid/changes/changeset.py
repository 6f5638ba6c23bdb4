"""The change set: all that a run has changed. Results, reviews, the history and reverting all read it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from hybrid.changes.files import FileChange, Kind

KINDS: tuple[Kind, ...] = get_args(Kind)

_MOST_NAMED = 6
_LONGEST_LINE = 80


class Origin(NamedTuple):
    """Names the source of a change set, also after a restart. An empty name stands for none."""

    name: str = ""
    place: Path | None = None

    def matches(self, other: "Origin") -> bool:
        return self.name == other.name and (not self.place or not other.place or self.place == other.place)


@dataclass(frozen=True)
class Change:
    """One thing that was added, changed or removed, such as a node or a setting."""

    kind: Kind
    name: str
    type: str = ""
    """What it is, such as "Area3D" or "setting"."""
    values: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    """The old and the new value of each property, as JSON data. None stands for no value, or the default."""
    scene: str = ""
    """The scene, or other document, that holds it."""
    id: str = ""
    """What scripts call it, if that is not its name."""

    def to_dict(self) -> dict[str, Any]:
        values = {key: {"old": old, "new": new} for key, (old, new) in self.values.items()}
        return vars(self) | {"values": values}

    def __str__(self) -> str:
        aside = self.id or (self.type if self.kind != "changed" else "")
        line = f"{self.name} ({aside})" if aside else self.name
        has_parts = self.kind == "changed" and self.values and self.type != "setting"
        return f"{line}: {', '.join(self.values)}" if has_parts else line


@dataclass(frozen=True, init=False)
class Changes:
    """What a run has changed.

    Args:
        added: Names of what is new. Like `changed` and `removed`, it is short for entries with no values.
        entries: The things that differ, with their old and new values.
        files: The files that differ.
        problems: Faults that the changes have newly caused, each with its file and line.
        record: Whatever else the source needs to revert or draw the changes later. Give it a version.
    """

    entries: tuple[Change, ...]
    files: tuple[FileChange, ...]
    problems: tuple[str, ...]
    record: bytes = field(repr=False)

    def __init__(
        self,
        added: Iterable[str] = (),
        changed: Iterable[str] = (),
        removed: Iterable[str] = (),
        *,
        entries: Iterable[Change] = (),
        files: Iterable[FileChange] = (),
        problems: Iterable[str] = (),
        record: bytes = b"",
    ) -> None:
        lists = zip(KINDS, (added, changed, removed), strict=True)
        named = [Change(kind, name) for kind, names in lists for name in names]
        vars(self).update(
            entries=(*named, *entries), files=tuple(files), problems=tuple(problems), record=record
        )

    @property
    def added(self) -> list[str]:
        return self.lines("added")

    @property
    def changed(self) -> list[str]:
        return self.lines("changed")

    @property
    def removed(self) -> list[str]:
        return self.lines("removed")

    @property
    def scenes(self) -> list[str]:
        return list(dict.fromkeys(entry.scene for entry in self.entries))

    def lines(self, kind: Kind) -> list[str]:
        """One line for each entry of that kind. They name their scenes if there are several."""
        several = len(self.scenes) > 1
        return [_line(entry, several) for entry in self.entries if entry.kind == kind]

    def to_dict(self) -> dict[str, list[str]]:
        return {kind: self.lines(kind) for kind in KINDS}

    def details(self) -> dict[str, Any]:
        """All but the record, as JSON data. In the lists by kind, a thing with an id is an object."""
        things = [entry for entry in self.entries if entry.type != "setting"]
        several = len(self.scenes) > 1
        lists = {
            kind: [
                {"id": e.id, "name": e.name} if e.id else _line(e, several) for e in things if e.kind == kind
            ]
            for kind in KINDS
        }
        return lists | {
            "settings": [entry.name for entry in self.entries if entry.type == "setting"],
            "entries": [entry.to_dict() for entry in self.entries],
            "files": [file.to_dict() for file in self.files],
            "problems": list(self.problems),
        }

    def __add__(self, other: "Changes") -> "Changes":
        """Both together, for showing. A record belongs to one source, so the sum has none."""
        return Changes(
            entries=self.entries + other.entries,
            files=self.files + other.files,
            problems=self.problems + other.problems,
        )

    def __bool__(self) -> bool:
        return bool(self.entries or self.files)

    def __str__(self) -> str:
        """A summary of a few lines."""
        several, names = len(self.scenes) > 1, Counter((e.kind, e.name) for e in self.entries if e.id)
        lists = {
            str(kind): [
                e.name if names[kind, e.name] > 1 else _line(e, several)
                for e in self.entries
                if e.kind == kind
            ]
            for kind in KINDS
        }
        for kind in KINDS:
            paths = [file.path for file in self.files if file.kind == kind]
            lists[f"file{'s' * (len(paths) > 1)} {kind}"] = paths
        summary = [f"{len(lines)} {what}: {_some(lines)}" for what, lines in lists.items() if lines]
        return "\n".join(summary) or "no changes"


def _line(entry: Change, with_scene: bool) -> str:
    return f"{entry.scene}: {entry}" if with_scene and entry.scene else str(entry)


def _cut(line: str) -> str:
    """The end of a long path names the node, and what has changed."""
    half = _LONGEST_LINE // 2
    return line if len(line) <= _LONGEST_LINE else f"{line[: half - 3]}...{line[-half:]}"


def _some(lines: Sequence[str]) -> str:
    counts = Counter(lines).most_common(_MOST_NAMED)
    shown = ", ".join(
        (_cut(line) if line.isprintable() else repr(_cut(line))) + f" x{count}" * (count > 1)
        for line, count in counts
    )
    rest = len(lines) - sum(count for _, count in counts)
    return f"{shown} and {rest} more" if rest else shown
