"""Shows an image so that positions can be read off it: enlarged, with rulers, a grid and frame numbers."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hybrid.catalog import image as catalog
from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.godot.looking.results import Capture

_USUAL_SIDE, _LONGEST_SIDE = 640, 4096
_RULER = (40, 20)
_LABEL_GAP = 36
_INK, _PAPER, _LINE = "#1b1e24", "#ffffff", (255, 0, 200, 150)

Area = tuple[int, int, int, int]


@dataclass(frozen=True)
class _Axis:
    """A direction of a picture, from pixel `first`, which shows coordinate `start`, up to pixel `end`."""

    start: float
    zoom: float
    first: int
    end: int

    def pixel(self, coordinate: float) -> float:
        return self.first + (coordinate - self.start) * self.zoom

    def lines(self, step: float) -> list[float]:
        """The multiples of `step` that are in view."""
        if step * self.zoom < 3:
            raise ToolError(
                f"Grid lines {step:g} apart would fill the picture. Zoom in, or space them wider."
            )
        last = self.start + (self.end - self.first) / self.zoom
        return [n * step for n in range(math.ceil(self.start / step), math.floor(last / step + 1e-6) + 1)]

    def round_step(self) -> float:
        """A whole and round step whose labels do not touch."""
        steps = (digit * 10.0**power for power in range(9) for digit in (1, 2, 5))
        return next(step for step in steps if step * self.zoom >= 1.5 * _LABEL_GAP)


def opened(picture: catalog.Image | None) -> Image.Image:
    if picture is None:
        raise ToolError("The editor sent no picture.")
    try:
        return Image.open(io.BytesIO(picture.data))
    except Image.DecompressionBombError as error:
        raise ToolError(f"The image is too large. {error}") from None


def encoded(image: Image.Image) -> catalog.Image:
    file = io.BytesIO()
    image.save(file, "PNG")
    return catalog.Image(file.getvalue())


def area_of(image: Image.Image, region: Sequence[int] | None) -> Area:
    """The left, top, right and bottom of a region that lies in the image."""
    x, y, width, height = region or (0, 0, *image.size)
    if min(x, y) < 0 or min(width, height) < 1 or x + width > image.width or y + height > image.height:
        raise ToolError(
            f"The region is [x, y, width, height], and {[x, y, width, height]} does not lie within "
            f"the image's {image.width} by {image.height} pixels."
        )
    return x, y, x + width, y + height


def enlarged(
    image: Image.Image, area: Area, zoom: float | None, cell: Sequence[float] | None, numbered: bool
) -> tuple[Image.Image, str]:
    """A part of an image on a chequered ground, with rulers, and a sentence on what it shows."""
    part = image.crop(area)
    fitting = _USUAL_SIDE / max(part.size)
    zoom = zoom or (min(int(fitting), 32) if fitting >= 1 else min(1.5 * fitting, 1))
    size = max(round(part.width * zoom), 1), max(round(part.height * zoom), 1)
    if max(size) > _LONGEST_SIDE:
        raise ToolError(
            f"At that zoom the picture is over {_LONGEST_SIDE} pixels long. Give a smaller region."
        )
    part = part.resize(size, Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.LANCZOS)
    sheet = Image.new("RGB", (_RULER[0] + size[0] + 16, _RULER[1] + size[1] + 8), _INK)
    squares = np.add.outer(np.arange(size[1]) // 8, np.arange(size[0]) // 8) % 2
    sheet.paste(Image.fromarray((118 + 16 * squares).astype(np.uint8)), _RULER)
    sheet.paste(part, _RULER, part)
    across, down = (_Axis(area[i], zoom, _RULER[i], _RULER[i] + size[i]) for i in (0, 1))
    _rule(sheet, across, down, cell or (across.round_step(),) * 2, with_lines=cell is not None)
    if cell and numbered:
        _number(sheet, across, down, cell, round(image.width / cell[0]))
    return sheet, (
        f"The image has {image.width} by {image.height} pixels, which the rulers count. This is "
        f"({area[0]}, {area[1]}) to ({area[2]}, {area[3]}), at {zoom:.3g} times the size."
    )


def with_grid(picture: Image.Image, capture: Capture, step: float) -> Image.Image:
    """A flat view with labelled lines at the multiples of `step` in the world."""
    across, down = 0, len(capture.down) - 1
    slant = np.abs([*np.delete(capture.right, across), *np.delete(capture.down, down)]).max()
    if capture.eye or slant > 1e-3 * capture.right[across] or capture.down[down] <= 0:
        raise ToolError('A grid needs an upright 2D view, or view="top".')
    axes = (
        _Axis(capture.origin[across], 1 / capture.right[across], 0, picture.width),
        _Axis(capture.origin[down], 1 / capture.down[down], 0, picture.height),
    )
    _rule(picture, *axes, (step, step), with_lines=True)
    return picture


def _rule(sheet: Image.Image, across: _Axis, down: _Axis, steps: Sequence[float], with_lines: bool) -> None:
    pen, font = ImageDraw.Draw(sheet, "RGBA"), ImageFont.load_default(12)
    for axis, other, step in ((across, down, steps[0]), (down, across, steps[1])):
        every = math.ceil((_LABEL_GAP if axis is across else _LABEL_GAP / 2) / (step * axis.zoom))
        for line in axis.lines(step):
            at, order = axis.pixel(line), 1 if axis is across else -1
            ends = other.first - 4, other.end if with_lines else other.first
            pen.line([(at, end)[::order] for end in ends], _LINE if with_lines else _PAPER)
            if round(line / step) % every == 0:
                place, anchor = ((at, 2), "mt") if axis is across else ((max(across.first - 6, 2), at), "rm")
                anchor = "lm" if anchor == "rm" and not across.first else anchor
                pen.text(place, f"{line:g}", _PAPER, font, anchor, stroke_width=2, stroke_fill=_INK)


def _number(sheet: Image.Image, across: _Axis, down: _Axis, cell: Sequence[float], columns: int) -> None:
    if min(cell) * across.zoom < 16:
        raise ToolError("The frames are too small for their numbers. Give a region, or a larger zoom.")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    for y in down.lines(cell[1]):
        for x in across.lines(cell[0]):
            left, top = across.pixel(x), down.pixel(y)
            if left < across.end - 1 and top < down.end - 1:
                number = round(y / cell[1]) * columns + round(x / cell[0])
                pen.text((left + 3, top + 2), str(number), "#ffe14d", font, stroke_width=2, stroke_fill=_INK)
