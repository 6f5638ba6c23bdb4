"""Finds the connected regions of an image, and traces their outlines."""

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.godot.looking.results import Region

Pixels = NDArray[np.uint8]
Ints = NDArray[np.int64]

_MOST_PIXELS = 4096 * 4096
_MOST_RUNS = 1_000_000
_MOST_REGIONS = 5_000
# Going east, south, west or north from a corner: the step, and the pixels ahead on the left and on the right.
_HEADINGS = (
    ((1, 0), (0, -1), (0, 0)),
    ((0, 1), (0, 0), (-1, 0)),
    ((-1, 0), (-1, 0), (-1, -1)),
    ((0, -1), (-1, -1), (0, -1)),
)


def hex_color(pixel: Pixels) -> str:
    return f"#{pixel.tobytes().hex()}"


def classes(pixels: Pixels, color: str | None, tolerance: int, min_alpha: int) -> Ints:
    """A number for each pixel, which is 0 for the background. Equal neighbours belong together."""
    if pixels.size > 4 * _MOST_PIXELS:
        raise ToolError(f"At most {_MOST_PIXELS:,} pixels can be measured at once. Give a region.")
    chosen = pixels[..., 3] >= min_alpha
    if color == "each":
        return np.asarray(
            chosen * (np.ascontiguousarray(pixels).view(np.uint32)[..., 0].astype(np.int64) + 1)
        )
    if color is not None:
        try:
            wanted = ImageColor.getrgb(color)[:3]
        except ValueError:
            raise ToolError(f'The color is "each" or one such as "#ff8800", not {color!r}.') from None
        chosen &= (np.abs(pixels[..., :3].astype(np.int16) - wanted) <= tolerance).all(axis=2)
    return chosen.astype(np.int64)


def find(
    pixels: Pixels, kinds: Ints, origin: tuple[int, int], min_area: int, precision: float
) -> list[Region]:
    """The regions in the order of their first pixels. Pixels that touch at a corner are connected."""
    rows, starts, ends, labels = _labelled_runs(kinds)
    areas = np.bincount(labels, ends - starts).astype(int)
    kept = np.flatnonzero(areas >= max(min_area, 1))
    if len(kept) > _MOST_REGIONS:
        raise ToolError(
            f"There are {len(kept):,} regions, and at most {_MOST_REGIONS:,} are listed. "
            "Raise min_area, or give a region."
        )
    order = np.argsort(labels, kind="stable")
    regions = []
    for label, first, last in zip(kept, *np.searchsorted(labels[order], [kept, kept + 1]), strict=True):
        runs = order[first:last]
        left, top, right, bottom = starts[runs].min(), rows[runs[0]], ends[runs].max(), rows[runs[-1]] + 1
        edges = np.zeros((bottom - top + 2, right - left + 3), np.int8)
        edges[rows[runs] - top + 1, starts[runs] - left + 1] = 1
        edges[rows[runs] - top + 1, ends[runs] - left + 1] = -1
        mask = edges.cumsum(axis=1, dtype=np.int8)[:, :-1] > 0
        x, y = int(left + origin[0]), int(top + origin[1])
        outline = _simplified(_trace(mask), precision) + np.array([x - 1, y - 1])
        mean = pixels[top:bottom, left:right][mask[1:-1, 1:-1]].mean(axis=0).round().astype(np.uint8)
        bounds = [x, y, int(right - left), int(bottom - top)]
        regions.append(Region(bounds, int(areas[label]), hex_color(mean), outline.tolist()))
    return regions


def _labelled_runs(kinds: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The row, start and end of each run of equal pixels, and the first run of its region."""
    padded = np.pad(kinds, ((0, 0), (1, 1)))
    differs = padded[:, 1:] != padded[:, :-1]
    begins = differs[:, :-1] & (kinds != 0)
    if begins.sum() > _MOST_RUNS:
        raise ToolError("The image is too finely grained to measure at once. Give a region, or one color.")
    rows, starts = np.nonzero(begins)
    ends = np.nonzero(differs[:, 1:] & (kinds != 0))[1] + 1
    run_at = np.pad(begins.cumsum(dtype=np.int32).reshape(kinds.shape) - 1, 1)
    padded = np.pad(kinds, 1)
    # Of two runs that touch, one begins next to the other. So only the beginnings need a look around.
    links = []
    for dy, dx in ((-1, -1), (-1, 0), (-1, 1), (1, -1), (1, 0), (1, 1)):
        beside = rows + 1 + dy, starts + 1 + dx
        touching = np.flatnonzero(padded[beside] == kinds[rows, starts])
        links.append(np.stack([touching, run_at[beside][touching]]))
    pairs, labels = np.concatenate(links, axis=1), np.arange(len(rows))
    while (labels[pairs[0]] != labels[pairs[1]]).any():
        np.minimum.at(labels, labels[pairs].max(axis=0), labels[pairs].min(axis=0))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return rows, starts, ends, labels


def _trace(mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The corners of a region's outer edge. The mask has an empty border."""
    start = x, y = int(mask[1].argmax()), 1
    heading, points = 0, [(float(x), 1.0)]
    while True:
        (dx, dy), left, right = _HEADINGS[heading]
        x, y = x + dx, y + dy
        if (x, y) == start:
            return np.array(points)
        on_left, on_right = mask[y + left[1], x + left[0]], mask[y + right[1], x + right[0]]
        if on_left or not on_right:
            heading = (heading + (-1 if on_left else 1)) % 4
            if on_left and not on_right:
                # Two pixels touch at this corner. Physics refuses a polygon that passes a point twice.
                onward = _HEADINGS[heading][0]
                points += [(x - dx / 4, y - dy / 4), (x + onward[0] / 4, y + onward[1] / 4)]
            else:
                points.append((x, y))


def _simplified(points: NDArray[np.float64], precision: float) -> NDArray[np.float64]:
    """Fewer points, which stay within `precision` of the outline, and never cross it."""
    if precision < 0.25:
        return points
    ring = np.vstack([points, points[:1]])
    farthest = int(np.linalg.norm(points - points[0], axis=1).argmax())
    kept, waiting = [0, farthest], [(0, farthest), (farthest, len(points))]
    while waiting:
        first, last = waiting.pop()
        chord, between = ring[last] - ring[first], ring[first + 1 : last] - ring[first]
        along = (between @ chord / (chord @ chord)).clip(0, 1)
        distances = np.linalg.norm(between - np.outer(along, chord), axis=1)
        if len(between) and distances.max() > precision:
            kept.append(middle := first + 1 + int(distances.argmax()))
            waiting += [(first, middle), (middle, last)]
    fewer = points[sorted(kept)]
    return fewer if len(fewer) > 3 and not _crosses_itself(fewer) else _simplified(points, precision / 2)


def _crosses_itself(polygon: NDArray[np.float64]) -> bool:
    """Whether two sides that are not neighbours meet."""
    ends = np.roll(polygon, -1, axis=0)

    def turn(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])

    low, high = np.minimum(polygon, ends), np.maximum(polygon, ends)
    for side in range(len(polygon) - 2):
        others = slice(side + 2, None if side else -1)
        near = ((low[others] <= high[side]) & (high[others] >= low[side])).all(axis=1)
        a, b, c, d = polygon[side], ends[side], polygon[others][near], ends[others][near]
        if (
            (turn(b - a, c - a) * turn(b - a, d - a) <= 0) & (turn(d - c, a - c) * turn(d - c, b - c) <= 0)
        ).any():
            return True
    return False
