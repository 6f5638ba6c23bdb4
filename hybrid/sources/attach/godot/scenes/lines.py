"""The three-way merge of a file that is only lines of text, such as a script."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


def merge_lines(base: bytes, target: bytes, ours: bytes) -> tuple[bytes, list[str]]:
    """`ours` with the change from `base` to `target`, and the collisions. It keeps its own line ends."""
    lines = base.splitlines()
    wanted, since = _hunks(lines, target.splitlines()), _hunks(lines, ours.splitlines())
    later = [hunk for hunk in since if hunk not in wanted]
    collisions = [
        f"line {_number_now(hunk, since)} has been changed since"
        for hunk in later
        if any(_collide(mine, hunk, lines) for mine in wanted)
    ]
    if collisions:
        return target, collisions
    for hunk in sorted(wanted + later, reverse=True):
        lines[hunk.start : hunk.end] = hunk.lines
    newline = b"\r\n" if b"\r\n" in ours else b"\n"
    ends = target.endswith(b"\n") if base.endswith(b"\n") == ours.endswith(b"\n") else ours.endswith(b"\n")
    return newline.join(lines) + newline * (ends and bool(lines)), []


def _hunks(old: list[bytes], new: list[bytes]) -> list[_Hunk]:
    steps = SequenceMatcher(None, old, new, autojunk=len(old) > 5000).get_opcodes()
    return [_Hunk(start, end, tuple(new[a:b])) for kind, start, end, a, b in steps if kind != "equal"]


def _collide(mine: _Hunk, later: _Hunk, base: list[bytes]) -> bool:
    if (mine.start < later.end and later.start < mine.end) or mine[:2] == later[:2]:
        return True
    # Lines that continue a block which is being taken out would join the block above it, and still compile.
    taken, added = _indent(base[mine.start : mine.end]), _indent(later.lines)
    is_removal = not mine.lines and taken is not None
    return is_removal and later.start == mine.end and added is not None and added > (taken or 0)


def _indent(lines: Sequence[bytes]) -> int | None:
    return next((len(line) - len(line.lstrip()) for line in lines if line.strip()), None)


def _number_now(hunk: _Hunk, hunks: list[_Hunk]) -> int:
    return (
        hunk.start + 1 + sum(len(other.lines) - (other.end - other.start) for other in hunks if other < hunk)
    )
