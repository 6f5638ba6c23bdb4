"""Markdown tables of measurements, with one row for each piece of work."""

from typing import NamedTuple


class Ratio(NamedTuple):
    """Two measurements that were taken in turns."""

    ours: float
    theirs: float

    def __str__(self) -> str:
        return _times(self.ours / self.theirs)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def heading(*titles: str) -> str:
    return f"\n{row(*titles)}\n|{'---|' * len(titles)}"


def beside_peers(work: str, *peers: Ratio | None) -> str:
    """The time is that of the first contest."""
    return row(work, duration(next(filter(None, peers)).ours), *(str(peer or "") for peer in peers))


def beside_one(work: str, other: str, ratio: Ratio) -> str:
    return row(work, duration(ratio.ours), f"{other}: {duration(ratio.theirs)}", str(ratio))


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _times(ratio: float) -> str:
    shown = max(ratio, 1 / ratio)
    digits = f"{shown:.0f}" if shown >= 10 else f"{shown:.2f}".rstrip("0").rstrip(".")
    return f"{digits}x faster" if ratio < 1 and digits != "1" else f"{digits}x"
