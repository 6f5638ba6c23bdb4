"""Reads pictures as a person would: by their colours."""

import io

import numpy as np
import PIL.Image
import PIL.ImageColor

from hybrid.changes.pictures import COLORS, PANEL

ADDED, CHANGED, REMOVED = COLORS


def pixels(picture):
    data = picture if isinstance(picture, bytes) else picture.data
    return np.asarray(PIL.Image.open(io.BytesIO(data)).convert("RGB")).astype(int)


def halves(picture):
    return np.split(pixels(picture), 2, axis=1)


def where(image, hue):
    """The pixels of a pure hue, such as (1, 0, 0) for red, however they are lit."""
    on = np.array(hue, bool)
    strong, weak = image[..., on], image[..., ~on].max(axis=2)
    return (strong.min(axis=2) > 70) & (weak < strong.min(axis=2) / 6) & (np.ptp(strong, axis=2) < 35)


def area(image, hue):
    return int(where(image, hue).sum())


def centre(image, hue):
    return np.argwhere(where(image, hue)).mean(axis=0)[::-1] + 0.5


def marks(half):
    """The kinds of marks in the first panel."""
    colors = {kind: PIL.ImageColor.getrgb(color) for kind, color in COLORS.items()}
    return {kind for kind, color in colors.items() if (half[: PANEL[1]] == color).all(axis=2).sum() > 20}


def share(before, after):
    """How much of the first panel differs, below its titles."""
    return (np.abs(before - after)[40 : PANEL[1], 1:-1].max(axis=2) > 8).mean()
