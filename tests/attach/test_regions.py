"""Regions of images, against a plain flood fill."""

import numpy as np
import pytest

from hybrid import ToolError
from hybrid.sources.attach.godot.looking import regions


def find(kinds, precision=0):
    return regions.find(np.zeros((*kinds.shape, 4), np.uint8), kinds.astype(np.int64), (0, 0), 1, precision)


def flooded(kinds):
    left = {(y, x) for y, x in np.argwhere(kinds).tolist()}
    while left:
        region = [min(left)]
        left -= set(region)
        for y, x in region:
            near = {(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)}
            region += (same := {pixel for pixel in near & left if kinds[pixel] == kinds[y, x]})
            left -= same
        yield np.array(region)


def inside(outline, points):
    (ax, ay), (bx, by) = np.transpose(outline), np.roll(outline, -1, axis=0).T
    y, x = points.T[..., None] + 0.5
    return (((ay > y) != (by > y)) & (((x - ax) * (by - ay) < (bx - ax) * (y - ay)) == (by > ay))).sum(
        1
    ) % 2 == 1


@pytest.mark.parametrize("seed", range(12))
def test_regions_are_those_of_a_flood_fill_and_their_outlines_hold_them(seed):
    random = np.random.default_rng(seed)
    kinds = random.integers(1, 2 + seed % 3, (14, 17)) * (random.random((14, 17)) < 0.3 + seed / 20)
    for region, rough, filled in zip(find(kinds), find(kinds, 1.5), flooded(kinds), strict=True):
        assert region.bounds == [*filled.min(axis=0)[::-1], *np.ptp(filled, axis=0)[::-1] + 1]
        assert region.area == len(filled) and inside(region.outline, filled).all()
        for outline in (region.outline, rough.outline):
            assert len(set(map(tuple, outline))) == len(outline) >= 4


def test_a_round_shape_is_traced_closely_with_few_points():
    everywhere = np.argwhere(np.ones((120, 120)))
    disc = np.hypot(*(everywhere - 60).T) < 50
    (region,) = find(disc.reshape(120, 120), precision=1)
    traced = inside(region.outline, everywhere)
    assert len(region.outline) < 40 and (traced & disc).sum() / (traced | disc).sum() > 0.97


def test_an_empty_image_has_none_and_noise_is_refused():
    assert find(np.zeros((4, 4))) == []
    with pytest.raises(ToolError, match="Raise min_area"):
        find(np.arange(1, 10_001).reshape(100, 100))
