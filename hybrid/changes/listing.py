"""A change set in full, as plain text for a person."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from hybrid.changes.changeset import KINDS, Change, Changes

SIGNS = {"added": "+", "changed": "~", "removed": "-"}

_STEERING = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LONGEST_VALUE = 4000


def listing(changes: Changes, most: int | None = None) -> list[str]:
    """The lines of each scene with its old and new values, of each file's diff, and of the new problems.

    A scene lists at most `most` entries of each kind. A diff is never cut. The diff of a scene's own file is
    left out, since the entries say the same, unless the change to that file holds code.
    """
    scenes: dict[str, list[Change]] = defaultdict(list)
    for entry in changes.entries:
        scenes[entry.scene].append(entry)
    lines = []
    for scene, entries in scenes.items():
        lines += [f"{one_line(scene)}:"] if scene else []
        lines += [f"  {line}" if scene else line for line in _entries(entries, most)]
    for file in changes.files:
        if file.is_code or file.path not in scenes:
            lines.append(f"{one_line(file.path)} ({file.kind}):")
            hunks = file.diff[file.diff.find("\n@@ ") + 1 :]
            lines += [f"  {printable(line)}" for line in re.split(r"\r?\n", hunks)[:-1]]
    if changes.problems:
        lines += ["New problems:", *(f"  {one_line(problem)}" for problem in changes.problems)]
    return lines


def printable(text: str) -> str:
    """`text` with the characters that steer a terminal spelt out, apart from tabs and line ends."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """A name, which must not pass for a line of its own."""
    return printable(text.replace("\n", r"\n"))


def shown(value: Any) -> str:
    """JSON on one line. Each value is cut by itself, so that a long one cannot push another out of sight."""
    text = json.dumps(value, ensure_ascii=False)
    text = text if text.isprintable() else json.dumps(value)
    more = len(text) - _LONGEST_VALUE
    return text if more <= 0 else f"{text[:_LONGEST_VALUE]} [and {more:,} more characters]"


def _entries(entries: Sequence[Change], most: int | None) -> Iterator[str]:
    for kind in KINDS:
        chosen = [entry for entry in entries if entry.kind == kind]
        for entry in chosen[:most]:
            aside = entry.id or entry.type
            yield f"{SIGNS[kind]} {one_line(f'{entry.name} ({aside})' if aside else entry.name)}"
            for name, (old, new) in entry.values.items():
                sides = {"added": [new], "changed": [old, new], "removed": [old]}[kind]
                values = " -> ".join("default" if side is None else shown(side) for side in sides)
                yield f"    {one_line(name)}: {values}"
        if more := len(chosen) - len(chosen[:most]):
            yield f"{SIGNS[kind]} ... and {more:,} more {kind}"
