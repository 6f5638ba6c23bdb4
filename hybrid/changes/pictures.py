"""A scene before and after a change: what to frame, and how to mark it. Each editor does its own drawing.

The picture has two halves of equal size, which match pixel for pixel, so a page can wipe between them.
"""

import io
import itertools
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from hybrid.changes.files import Kind

Floats = NDArray[np.floating]
Box = Sequence[Sequence[float]]
"""The lowest and the highest corner. Z is 0 in what is flat."""
Boxes = Sequence[Box] | Floats
Space = Literal["3d", "2d", "screen"]

COLORS: dict[Kind, str] = {"added": "#22d36b", "changed": "#ffc233", "removed": "#ff3b5c"}
PANEL = (640, 400)

_INK, _PAPER = "#1b1e24", "#ffffff"
_CLOSE_UP, _LOCATOR = (320, 200), (160, 100)
_LINE_HEIGHT = 24
_SURROUNDINGS: dict[Space, Floats] = {
    "3d": np.array([2, 0.5, 2]),
    "2d": np.array([110, 70, 0]),
    "screen": np.array([140, 90, 0]),
}
_LEGIBLE_PIXELS = 16
_MOST_CLOSE_UPS = 4
_MOST_NAMED = 6
_MOST_APART = 16


@dataclass(frozen=True)
class Mark:
    """Something that differs, and where it is on each side. It has no box if it has no place, like a sky."""

    kind: Kind
    name: str
    space: Space = "3d"
    before: Box | None = None
    after: Box | None = None

    @property
    def boxes(self) -> list[Box]:
        return [box for box in (self.before, self.after) if box is not None]


@dataclass(frozen=True)
class Shot:
    """What an editor is asked to draw: all of `box`, in a picture of `size`."""

    space: Space
    box: Floats
    size: tuple[int, int]
    turn: float = 0
    """Degrees by which a 3D camera is swung around from its usual side."""
    cut: Floats | None = None
    """Leave out all that is nearer to the camera than this box."""


class Drawing(NamedTuple):
    before: Image.Image
    after: Image.Image
    project: Callable[[Floats], Floats]
    """Gives the pixel of each point."""


Draw = Callable[[Shot], Drawing]


def before_and_after(
    marks: Sequence[Mark],
    extents: Mapping[Space, Box],
    draw: Draw,
    exists: Sequence[bool] = (True, True),
    remark: str = "",
) -> bytes:
    """A PNG. `extents` has the box around each space that holds something, and `exists` is for each side."""
    placed = [mark for mark in marks if mark.boxes]
    rows: list[list[Drawing]] = []
    differs = False
    spaces: list[Space] = list(dict.fromkeys(mark.space for mark in placed)) or list(extents)[:1] or ["3d"]
    for space in spaces:
        here = [mark for mark in placed if mark.space == space]
        boxes = [box for mark in here for box in mark.boxes] + ([extents[space]] if space in extents else [])
        whole = _union(boxes or [[[-1, -1, -1], [1, 1, 1]]])
        main, *close_ups = _panels(here, space, whole, draw)
        differs = differs or any(_differences(each).any() for each in (main, *close_ups))
        _annotate(main, close_ups, here, space, whole, draw)
        rows += [[main.drawing], *(_drawings(close_ups[at : at + 2]) for at in range(0, len(close_ups), 2))]
    unplaced = [mark.name for mark in marks if not mark.boxes and mark.kind == "changed"]
    lines = [] if differs or not all(exists) else ["Both sides look the same from here."]
    lines += [f"Changed, but not marked: {_listed(unplaced)}"] if unplaced else []
    return _sheet(rows, {mark.kind for mark in placed}, [*lines, remark], exists)


def corners(boxes: Boxes) -> Floats:
    """The eight corners of each box."""
    ends = np.asarray(boxes, float).reshape(-1, 2, 3)
    return np.asarray(ends[:, list(itertools.product((0, 1), repeat=3)), [0, 1, 2]])


class _Panel(NamedTuple):
    drawing: Drawing
    box: Floats


def _drawings(panels: Sequence[_Panel]) -> list[Drawing]:
    return [panel.drawing for panel in panels]


def _panels(marks: Sequence[Mark], space: Space, whole: Floats, draw: Draw) -> list[_Panel]:
    """One panel for all the marks, and close-ups of those that are too small to judge in it."""
    main = _look_at([box for mark in marks for box in mark.boxes], space, whole, PANEL, draw)
    boxes = np.reshape([mark.boxes[-1] for mark in marks], (-1, 2, 3))
    small = boxes[np.ptp(_rectangles(main.drawing, boxes), axis=1).max(axis=1) < _LEGIBLE_PIXELS]
    groups = [group for group in _groups(small, space, whole) if _is_much_smaller(_union(group), main.box)]
    if not groups or not _is_much_smaller(_around(groups[0], space, whole), main.box):
        return [main]
    sizes = [_CLOSE_UP] * (len(groups) // 2 * 2) + [(PANEL[0], _CLOSE_UP[1])] * (len(groups) % 2)
    return [
        main,
        *(_look_at(each, space, whole, size, draw) for each, size in zip(groups, sizes, strict=True)),
    ]


def _groups(boxes: Floats, space: Space, whole: Floats) -> list[Floats]:
    """The boxes that are near each other. Of too many groups, only the middle of the crowd is kept."""
    groups, rest = list[Floats](), boxes
    while len(rest) and len(groups) < _MOST_CLOSE_UPS:
        low, high = _around(rest[:1], space, whole)
        near = ((low <= rest[:, 0]) & (high >= rest[:, 1])).all(axis=1)
        groups, rest = [*groups, rest[near]], rest[~near]
    if not len(rest):
        return groups
    centres = boxes.mean(axis=1)
    middle = centres[np.abs(centres - np.median(centres, axis=0)).sum(axis=1).argmin()]
    return [boxes[np.abs(centres - middle).max(axis=1) <= np.ptp(centres, axis=0).max() / 12]]


def _look_at(boxes: Boxes, space: Space, whole: Floats, size: tuple[int, int], draw: Draw) -> _Panel:
    """If something hides the change, it tries the other side, and then cuts the obstacle away."""
    if not len(boxes):
        return _Panel(draw(Shot(space, whole, size)), whole)
    usual = Shot(space, _around(boxes, space, whole), size)
    others = [replace(usual, turn=150), replace(usual, cut=_union(boxes))] if space == "3d" else []
    panels = []
    for shot in [usual, *others]:
        panels.append(panel := _Panel(draw(shot), shot.box))
        marked = np.asarray(_filled(size, _rectangles(panel.drawing, boxes))) > 0
        if (_differences(panel) & marked).sum() > 0.02 * marked.sum():
            return panel
    return panels[0]


def _around(boxes: Boxes, space: Space, whole: Floats) -> Floats:
    """The boxes with enough of their surroundings to tell where they are."""
    low, high = _union(boxes)
    usual = _SURROUNDINGS[space]
    size = (high - low).max() / usual.max()
    margin = usual * max(np.clip(4 * size, 0.4, 1) if size else 1, size / 4)
    near = np.clip([low - margin, high + margin], *whole)
    return whole if (np.ptp(near, axis=0) >= 0.7 * np.ptp(whole, axis=0)).all() else near


def _union(boxes: Boxes) -> Floats:
    points = np.asarray(boxes, float).reshape(-1, 3)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _is_much_smaller(box: Floats, other: Floats) -> bool:
    return bool(np.ptp(box, axis=0).max() < 0.4 * np.ptp(other, axis=0).max())


def _differences(panel: _Panel) -> NDArray[np.bool_]:
    difference = ImageChops.difference(panel.drawing.before, panel.drawing.after)
    return np.asarray(np.asarray(difference).max(axis=2) > 6)


def _rectangles(drawing: Drawing, boxes: Boxes) -> Floats:
    """The top left and the bottom right pixel of each box."""
    pixels = drawing.project(corners(boxes)).clip(-1e4, 1e4)
    return np.stack([pixels.min(axis=1), pixels.max(axis=1)], axis=1)


def _padded(rectangles: Floats, size: tuple[int, int]) -> Floats:
    """Those whose edges are in view: large enough to see, clear of what they hold, and inside the panel."""
    seen = rectangles[(rectangles[:, 1] >= 0).all(axis=1) & (rectangles[:, 0] <= size).all(axis=1)]
    seen = seen[(seen[:, 0] > 0).any(axis=1) | (seen[:, 1] < size).any(axis=1)]
    padding = np.maximum((12 - np.ptp(seen, axis=1)) / 2, 3)
    return np.asarray(np.stack([seen[:, 0] - padding, seen[:, 1] + padding], 1).clip(6, np.subtract(size, 7)))


def _filled(size: tuple[int, int], rectangles: Floats) -> Image.Image:
    mask = Image.new("L", size)
    pen = ImageDraw.Draw(mask)
    for rectangle in rectangles:
        pen.rectangle(rectangle.round().ravel().tolist(), 255)
    return mask


def _annotate(
    main: _Panel, close_ups: Sequence[_Panel], marks: Sequence[Mark], space: Space, whole: Floats, draw: Draw
) -> None:
    for panel in (main, *close_ups):
        for side in (0, 1):
            _draw_marks(panel.drawing, side, marks)
    for number, close_up in enumerate(close_ups, 1):
        x, y = _padded(_rectangles(main.drawing, [[close_up.box.mean(axis=0)] * 2]), PANEL)[0, 1]
        for side in (0, 1):
            _tag(main.drawing[:2][side], (x + 8, y), str(number), _INK, _PAPER)
            _tag(close_up.drawing[:2][side], (4, 4), str(number), _INK, _PAPER)
    if marks and _is_much_smaller(main.box, whole):
        _add_locator(main, draw(Shot(space, whole, _LOCATOR)), marks)


def _draw_marks(drawing: Drawing, side: int, marks: Sequence[Mark]) -> None:
    """A mark is dashed on the side that lacks the thing. Many marks of a kind share their outline."""
    image = drawing[:2][side]
    by_kind = ([mark for mark in marks if mark.kind == kind] for kind in COLORS)
    groups = [[mark] for mark in marks] if len(marks) <= _MOST_APART else list(filter(None, by_kind))
    for group in groups:
        own = [box for mark in group if (box := (mark.before, mark.after)[side]) is not None]
        absent = [mark.boxes[0] for mark in group if (mark.before, mark.after)[side] is None]
        for boxes, is_dashed in ((own, False), (absent, True)):
            if len(rectangles := _padded(_rectangles(drawing, boxes), image.size)):
                _outline(image, rectangles, COLORS[group[0].kind], is_dashed)
                if own is boxes and len(marks) <= _MOST_NAMED and (name := _legible(group[0].name)):
                    (left, top), (_, bottom) = rectangles[0]
                    y = top - 21 if top > 55 else bottom + 4
                    _tag(image, (left - 2, y), name, _INK, COLORS[group[0].kind])


def _outline(image: Image.Image, rectangles: Floats, color: str, is_dashed: bool) -> None:
    """A dark rim makes the line show on a ground of any colour."""
    inside = _filled(image.size, rectangles)
    if len(rectangles) > 1:  # fill the slivers between them
        grown = inside.filter(ImageFilter.BoxBlur(5)).point(lambda level: 255 * (level > 0))
        inside = grown.filter(ImageFilter.BoxBlur(5)).point(lambda level: 255 * (level == 255))
    dashes = np.add.outer(np.arange(image.height), np.arange(image.width)) // 5 % 2 == 0
    for ink, width in ((_INK, 3), (color, 2)):
        line = np.asarray(inside.filter(ImageFilter.BoxBlur(width))) > np.asarray(inside)
        image.paste(ink, mask=Image.fromarray(line & dashes if is_dashed else line))


def _add_locator(main: _Panel, overview: Drawing, marks: Sequence[Mark]) -> None:
    """A small picture of the whole scene, in a corner where it hides no mark."""
    taken = _filled(PANEL, _rectangles(main.drawing, [box for mark in marks for box in mark.boxes]))
    top = PANEL[1] - _LOCATOR[1] - 6
    for left in (PANEL[0] - _LOCATOR[0] - 6, 6):
        if not taken.crop((left, top, left + _LOCATOR[0], PANEL[1])).getbbox():
            for half, small in zip(main.drawing[:2], overview[:2], strict=True):
                _outline(small, _padded(_rectangles(overview, [main.box.tolist()]), _LOCATOR), _PAPER, False)
                ImageDraw.Draw(small).rectangle(
                    (0, 0, small.width - 1, small.height - 1), outline=_INK, width=2
                )
                half.paste(small, (left, top))
            return


def _tag(
    image: Image.Image, at: tuple[float, float], text: str, color: str, ground: str, size: int = 13
) -> None:
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    width, height = pen.textlength(text, font) + size * 0.8, size * 1.4
    left, top = max(min(at[0], image.width - width - 6), 0), max(min(at[1], image.height - height - 2), 0)
    pen.rounded_rectangle((left, top, left + width, top + height), 3, ground)
    pen.text((left + width / 2, top + height / 2), text, color, font, "mm")


def _legible(name: str) -> str:
    """The font has few letters, and the text beside the picture has every name."""
    return name[:28] if name.isascii() and name.isprintable() else ""


def _listed(names: Sequence[str]) -> str:
    shown = [name for name in dict.fromkeys(map(_legible, names)) if name][:3]
    return ", ".join(shown + [f"{len(names) - len(shown)} more"] * (len(names) > len(shown)))


def _sheet(
    rows: Sequence[Sequence[Drawing]], kinds: set[Kind], remarks: Sequence[str], exists: Sequence[bool]
) -> bytes:
    font, lines = (
        ImageFont.load_default(14),
        [line for remark in remarks for line in textwrap.wrap(remark, 88)],
    )
    height = sum(row[0].before.height + 2 for row in rows) + _LINE_HEIGHT * (len(lines) + bool(kinds))
    sheet = Image.new("RGB", (2 * PANEL[0], height), _INK)
    for side, title in enumerate(("Before", "After")):
        half, top = Image.new("RGB", (PANEL[0], height), _INK), 0
        pen = ImageDraw.Draw(half)
        for row in rows:
            for place, drawing in enumerate(row if exists[side] else ()):
                half.paste(drawing[:2][side], (place * (_CLOSE_UP[0] + 2), top))
            top += row[0].before.height + 2
        if not exists[side]:
            absence = ("This scene did not exist.", "This scene is deleted.")[side]
            pen.text((PANEL[0] / 2, PANEL[1] / 2), absence, _PAPER, ImageFont.load_default(20), "mm")
        for place, kind in enumerate(kind for kind in COLORS if kind in kinds):
            left = 10 + 110 * place
            pen.rectangle((left, top + 5, left + 13, top + 18), outline=COLORS[kind], width=2)
            pen.text((left + 21, top + 12), kind, _PAPER, font, "lm")
        for place, line in enumerate(lines, bool(kinds)):
            pen.text((10, top + 12 + _LINE_HEIGHT * place), line, _PAPER, font, "lm")
        _tag(half, (PANEL[0] if side else 6, 6), title, _PAPER, _INK, 19)
        pen.line([(0 if side else PANEL[0] - 1, y) for y in (0, height)], _INK)
        sheet.paste(half, (side * PANEL[0], 0))
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()
