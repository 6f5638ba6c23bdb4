"""What the tools return."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Capture:
    """Pixel (x, y) shows origin + x * right + y * down, or the ray from `eye` through that."""

    width: int
    height: int
    space: Literal["3d", "2d", "screen"]
    origin: list[float]
    right: list[float]
    down: list[float]
    eye: list[float] | None


@dataclass(frozen=True)
class ImageInfo:
    width: int
    height: int


@dataclass(frozen=True)
class Region:
    """`bounds` is [x, y, width, height]. `outline` goes clockwise along the pixels' outer edges."""

    bounds: list[int]
    area: int
    color: str
    outline: list[list[float]]


@dataclass(frozen=True)
class TextMatch:
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class TextMatchPage:
    total: int
    matches: list[TextMatch]
    next_offset: int | None
