"""Low-poly modelling: simple solids, gathered by material into a mesh's surfaces."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from hybrid.editor.errors import SceneError
from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import ZERO, Box, Vec2, Vec3, compose
from hybrid.editor.model.mesh import Floats, Surface, moved, normals


class Solids:
    """Each solid stands on the point `at`, and is turned about it by `turn`."""

    def __init__(self) -> None:
        self._triangles: dict[Material, list[Floats]] = {}

    def surfaces(self) -> list[Surface]:
        joined = ((np.concatenate(parts), material) for material, parts in self._triangles.items())
        return [Surface(t[normals(t).any(axis=1)], material) for t, material in joined]

    def add(self, material: Material, triangles: Floats, at: Vec3 = ZERO, turn: Vec3 = ZERO) -> None:
        self._triangles.setdefault(material, []).append(moved(triangles, compose(at, turn)))

    def box(self, material: Material, size: Vec3, at: Vec3 = ZERO, turn: Vec3 = ZERO) -> None:
        x, z = size[0] / 2, size[2] / 2
        self.prism(material, [(-x, -z), (-x, z), (x, z), (x, -z)], size[1], at, turn)

    def prism(
        self, material: Material, outline: Sequence[Vec2], height: float, at: Vec3 = ZERO, turn: Vec3 = ZERO
    ) -> None:
        """An outline of (x, z) points, raised along Y."""
        self.add(material, _prism(outline, height), at, turn)

    def profile(
        self, material: Material, outline: Sequence[Vec2], depth: float, at: Vec3 = ZERO, turn: Vec3 = ZERO
    ) -> None:
        """An outline of (x, y) points, given depth on both sides along Z."""
        upright = moved(_prism(outline, depth), compose((0, 0, depth / 2), (-90, 0, 0)))
        self.add(material, upright, at, turn)

    def lathe(
        self,
        material: Material,
        rings: Sequence[Vec2],
        sides: int = 8,
        at: Vec3 = ZERO,
        turn: Vec3 = ZERO,
    ) -> None:
        """A closed solid of revolution through (radius, height) rings, from the bottom up."""
        self.add(material, _skin(_revolve([(0, rings[0][1]), *rings, (0, rings[-1][1])], sides)), at, turn)

    def blob(self, material: Material, size: Vec3, at: Vec3 = ZERO, seed: int = 0) -> None:
        """A faceted, slightly uneven ball: foliage, a boulder or a cloud."""
        rng = random.Random(seed)
        rings = [(0, 0), (0.33, 0.12), (0.5, 0.42), (0.42, 0.74), (0.2, 0.95), (0, 1)]
        points = _revolve(rings, 7, twist=0.5)
        points[1:-1] += np.reshape([rng.uniform(-0.04, 0.04) for _ in range(4 * 7 * 3)], (4, 7, 3))
        self.add(material, _skin(points * size), at)


def box_triangles(box: Box) -> Floats:
    (left, bottom, back), (right, top, front) = box
    unit = _prism([(0, 0), (0, 1), (1, 1), (1, 0)], 1)
    return np.asarray(unit * (right - left, top - bottom, front - back) + box[0])


def sheet(points: Floats) -> Floats:
    """Two triangles for each cell of a grid. With rows along Z and columns along X, they face up."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, d, b, c, d], axis=2).reshape(-1, 3, 3)


def _revolve(rings: Sequence[Vec2], sides: int, twist: float = 0.0) -> Floats:
    radius, height = np.array(rings, dtype=float).T[..., None]
    angle = (np.arange(sides) + 0.5 + twist * np.arange(len(rings))[:, None]) * math.tau / sides
    return np.stack([radius * np.sin(angle), height + 0 * angle, radius * np.cos(angle)], axis=2)


def _skin(rings: Floats) -> Floats:
    """Join each ring of points to the next. Rings run anticlockwise, seen from above."""
    return sheet(np.concatenate([rings, rings[:, :1]], axis=1).transpose(1, 0, 2))


def _prism(outline: Sequence[Vec2], height: float) -> Floats:
    points = list(outline)
    area = sum(_turn(points[0], a, b) for a, b in itertools.pairwise(points))
    if area == 0:
        raise SceneError("the outline has no area, or crosses itself")
    if area < 0:
        points.reverse()
    rings = np.array([[(x, y, z) for x, z in points] for y in (0.0, height)], dtype=float)
    cap = np.array(_triangulate(points))
    return np.concatenate([_skin(rings), rings[1][cap], rings[0][cap[:, ::-1]]])


def _turn(a: Vec2, b: Vec2, c: Vec2) -> float:
    return (b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1])


def _triangulate(points: Sequence[Vec2]) -> list[tuple[int, int, int]]:
    """Ear clipping."""
    left, triangles = list(range(len(points))), []
    while len(left) > 2:
        for k in range(len(left)):
            ear = left[k - 2], left[k - 1], left[k]
            a, b, c = (points[i] for i in ear)
            others = (points[i] for i in left if points[i] not in (a, b, c))
            covers = (min(_turn(a, b, p), _turn(b, c, p), _turn(c, a, p)) >= 0 for p in others)
            if _turn(a, b, c) == 0 or (_turn(a, b, c) > 0 and not any(covers)):
                triangles.append(ear)
                left.remove(ear[1])
                break
        else:
            raise SceneError("the outline crosses itself")
    return triangles
