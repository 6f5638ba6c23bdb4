"""Turns a game's pictures into a strip of frames for the model, and an animation for people."""

import io
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from hybrid.catalog.image import Image

_COLUMNS = 3
_STRIP_PICTURES = 6
_STRIP_WIDTH = 384
_GAP = 4
_LAST_PICTURE_MS = 1000


def pictures_in(folder: Path) -> list[Path]:
    """Each is named after its frame."""
    return sorted(folder.glob("*.png"), key=lambda file: int(file.stem))


def strip(files: Sequence[Path]) -> Image:
    """The first, the last and some between, each with its frame's number."""
    count = min(len(files), _STRIP_PICTURES)
    chosen = [files[round(index * (len(files) - 1) / max(count - 1, 1))] for index in range(count)]
    cells = [_labelled(file) for file in chosen]
    width, height = (side + _GAP for side in cells[0].size)
    size = (min(count, _COLUMNS) * width - _GAP, -(-count // _COLUMNS) * height - _GAP)
    sheet = PIL.Image.new("RGB", size, "white")
    for index, cell in enumerate(cells):
        sheet.paste(cell, (index % _COLUMNS * width, index // _COLUMNS * height))
    sheet.save(buffer := io.BytesIO(), "PNG")
    return Image(buffer.getvalue())


def animation(files: Sequence[Path], frames_a_second: float) -> Image:
    """WebP, which browsers and GitHub show, and which is a tenth of the size of a GIF."""
    # To Pillow this is one picture with many frames, so that only one of them is in memory at a time.
    reel: Any = _opened(files[0])
    reel.n_frames, reel.seek = len(files), lambda index: reel.paste(_opened(files[index]).resize(reel.size))
    moments = [round(int(file.stem) * 1000 / frames_a_second) for file in files]
    durations = [*(end - start for start, end in itertools.pairwise(moments)), _LAST_PICTURE_MS]
    buffer = io.BytesIO()
    reel.save(buffer, "WEBP", save_all=True, duration=durations, quality=75, method=2)
    return Image(buffer.getvalue(), "image/webp")


def _opened(file: Path) -> PIL.Image.Image:
    with PIL.Image.open(file) as picture:
        return picture.convert("RGB")


def _labelled(file: Path) -> PIL.Image.Image:
    cell = _opened(file)
    cell.thumbnail((_STRIP_WIDTH, _STRIP_WIDTH))
    font, label = PIL.ImageFont.load_default(14), f"frame {file.stem}"
    corner = (5, cell.height - 4)
    PIL.ImageDraw.Draw(cell).text(corner, label, "white", font, "ld", stroke_width=2, stroke_fill="black")
    return cell
