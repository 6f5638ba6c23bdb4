"""Triangles, with what pictures and ray casts need to know of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import ZERO, Box, Matrix, Vec3, vec

Floats = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles of one material."""

    triangles: Floats  # triangle, corner, xyz
    material: Material
    editable: bool = False  # the scene's material of this name, which may have changed, is the one to draw
    texture: NDArray[np.uint8] | None = None
    uv: Floats | None = None
    tint: Floats | None = None  # linear colour of each triangle


class Mesh:
    """Geometry that is built when first needed, and shared by every object that shows it."""

    has_uv = False
    material_names: tuple[str, ...] = ()  # of the scene's materials that it came with

    def __init__(self, name: str, build: Callable[[], list[Surface]]) -> None:
        self.name = name
        self._build = build

    @cached_property
    def surfaces(self) -> list[Surface]:
        return self._build()

    @cached_property
    def triangles(self) -> Floats:
        return np.concatenate([np.empty((0, 3, 3)), *(surface.triangles for surface in self.surfaces)])

    @cached_property
    def corners(self) -> Floats:
        """Each distinct vertex once."""
        return np.unique(self.triangles.reshape(-1, 3), axis=0) if len(self.triangles) else np.zeros((1, 3))

    @cached_property
    def bounds(self) -> Box:
        return bounds_of(self.triangles) if len(self.triangles) else (ZERO, ZERO)

    @cached_property
    def frames(self) -> Floats:
        """Per triangle, the map from a point to (u, v, height above the plane): row, triangle, xyzw."""
        return triangle_frames(self.triangles[np.linalg.norm(normals(self.triangles), axis=1) > 0.5])

    def cast(self, start: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        """The first hit of a ray in the mesh's own space: multiples of `direction`, and the normal."""
        at, step = self.frames @ (*start, 1.0), self.frames @ (*direction, 0.0)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = -at[2] / step[2]
            u, v = at[:2] + t * step[:2]
            hits = np.flatnonzero((t >= -1e-9) & (u >= -1e-7) & (v >= -1e-7) & (u + v <= 1 + 1e-7))
        if not len(hits):
            return None
        first = hits[t[hits].argmin()]
        return max(float(t[first]), 0.0), vec(self.frames[2, first, :3])


def normals(triangles: Floats) -> Floats:
    """Unit normals; zero for a triangle with no area."""
    cross = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    length = np.linalg.norm(cross, axis=1, keepdims=True)
    return np.asarray(cross / np.where(length > 1e-14, length, np.inf))


def triangle_frames(triangles: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 0, 2)
    inverse = np.linalg.inv(np.stack([b - a, c - a, normals(triangles)], axis=2))
    return np.ascontiguousarray(np.concatenate([inverse, -inverse @ a[..., None]], axis=2).transpose(1, 0, 2))


def moved(points: Floats, matrix: Matrix) -> Floats:
    m = np.array(matrix).reshape(3, 4)
    return np.asarray((points.reshape(-1, 3) @ m[:, :3].T + m[:, 3]).reshape(points.shape))


def bounds_of(points: Floats) -> Box:
    flat = points.reshape(-1, 3)
    return vec(flat.min(axis=0).tolist()), vec(flat.max(axis=0).tolist())
