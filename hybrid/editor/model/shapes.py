"""Shapes that stay editable after saving, because their parameters are stored beside their triangles."""

import itertools
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from hybrid.editor.model import palette
from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import Box, Vec3, unit
from hybrid.editor.model.mesh import Floats, Mesh, Surface
from hybrid.editor.model.solids import Solids, sheet

HexColor = Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Wall(_Stored):
    """Centred on its origin, standing on y=0 and running along X."""

    kind: Literal["wall"] = "wall"
    size: Vec3
    openings: tuple[tuple[float, float, float, float], ...] = ()  # left, right, bottom, top

    def mesh(self) -> Mesh:
        return Mesh("wall", self._surfaces)

    def _surfaces(self) -> list[Surface]:
        length, height, thickness = self.size
        solids = Solids()
        cuts = sorted({-length / 2, length / 2, *(x for opening in self.openings for x in opening[:2])})
        for left, right in itertools.pairwise(cuts):
            holes = sorted(o[2:] for o in self.openings if o[0] < (left + right) / 2 < o[1])
            level = 0.0
            for bottom, top in [*holes, (height, height)]:
                if bottom - level > 1e-6 and right - left > 1e-6:
                    size = (right - left, bottom - level, thickness)
                    solids.box(palette.BLOCKOUT, size, ((left + right) / 2, level, 0))
                level = max(level, top)
        return solids.surfaces()


class Spline(_Stored):
    kind: Literal["spline"] = "spline"
    points: Annotated[tuple[Vec3, ...], Field(min_length=2)]
    closed: bool = False
    smooth: bool = True

    def polyline(self) -> Floats:
        """The curve as short straight pieces: Catmull-Rom, through every point."""
        p = np.array(self.points + self.points[:1] * self.closed)
        if not self.smooth:
            return p
        before, after = (p[-2], p[1]) if self.closed else (2 * p[0] - p[1], 2 * p[-1] - p[-2])
        padded = np.vstack([before, p, after])
        a, b, c, d = (padded[i : len(padded) - 3 + i, None] for i in range(4))
        t = np.arange(24)[:, None] / 24
        curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
        return np.vstack([curve.reshape(-1, 3), p[-1]])


class Terrain(_Stored):
    """A height field, centred on its origin. Rows run along Z, columns along X."""

    kind: Literal["terrain"] = "terrain"
    size: tuple[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0)]]
    cells: Annotated[int, Field(ge=1)]
    heights: bytes  # little-endian float32, one for each grid point
    colors: tuple[HexColor, ...]
    paint: bytes  # an index into `colors` for each triangle

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sizes = (4 * (self.cells + 1) ** 2, 2 * self.cells**2)
        if (len(self.heights), len(self.paint)) != sizes or max(self.paint) >= len(self.colors):
            raise ValueError("the terrain's heights or paint do not fit its grid")
        return self

    def mesh(self) -> Mesh:
        return _TerrainMesh(self)

    def grid(self) -> Floats:
        return np.frombuffer(self.heights, "<f4").reshape(self.cells + 1, -1)

    def with_grid(self, grid: Floats) -> "Terrain":
        return self.model_copy(update={"heights": grid.astype("<f4").tobytes()})

    def points(self) -> Floats:
        x, z = np.meshgrid(*(np.linspace(-side / 2, side / 2, self.cells + 1) for side in self.size))
        return np.stack([x, self.grid(), z], axis=2)

    def triangles(self) -> Floats:
        return sheet(self.points())

    def _locate(self, x: float, z: float) -> tuple[int, int, float, float]:
        """The row and column of a point's cell, and how far across it the point lies."""
        u, v = ((at / side + 0.5) * self.cells for at, side in zip((x, z), self.size, strict=True))
        column, row = (min(int(t), self.cells - 1) for t in (u, v))
        return row, column, u - column, v - row

    def color_at(self, x: float, z: float) -> str:
        row, column, u, v = self._locate(x, z)
        return self.colors[self.paint[2 * (row * self.cells + column) + (u + v > 1)]]

    def sample(self, x: float, z: float) -> tuple[float, Vec3] | None:
        """The height and normal of the very triangle at a point; None beyond the edge."""
        if abs(x) > self.size[0] / 2 + 1e-9 or abs(z) > self.size[1] / 2 + 1e-9:
            return None
        row, column, u, v = self._locate(x, z)
        (a, d), (b, c) = self.grid()[row : row + 2, column : column + 2].tolist()
        du, dv = (d - a, b - a) if u + v <= 1 else (c - b, c - d)
        height = a + u * du + v * dv if u + v <= 1 else c - (1 - u) * du - (1 - v) * dv
        return height, unit((-du * self.cells / self.size[0], 1.0, -dv * self.cells / self.size[1]))


class _TerrainMesh(Mesh):
    """Answers bounds and vertical rays from the grid, so that sculpting never rebuilds triangles."""

    _DEPTH = 2.0

    def __init__(self, terrain: Terrain) -> None:
        super().__init__("terrain", self._surfaces)
        self._terrain = terrain

    @cached_property
    def bounds(self) -> Box:
        (width, depth), grid = self._terrain.size, self._terrain.grid()
        low, high = float(grid.min()) - self._DEPTH, float(grid.max())
        return (-width / 2, low, -depth / 2), (width / 2, high, depth / 2)

    def cast(self, start: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        if direction[0] or direction[2]:
            return super().cast(start, direction)
        found = self._terrain.sample(start[0], start[2])
        if found is None or (t := (found[0] - start[1]) / direction[1]) < -1e-9:
            return None
        return max(t, 0.0), found[1]

    def _surfaces(self) -> list[Surface]:
        terrain, solids = self._terrain, Solids()
        triangles, paint = terrain.triangles(), np.frombuffer(terrain.paint, np.uint8)
        for index in np.unique(paint):
            color = terrain.colors[index]
            solids.add(Material(f"ground {color}", color), triangles[paint == index])
        p = terrain.points()
        a = np.concatenate([p[:-1, 0], p[-1, :-1], p[:0:-1, -1], p[0, :0:-1]])
        b = np.roll(a, -1, axis=0)
        c, d = (edge * (1, 0, 1) + (0, self.bounds[0][1], 0) for edge in (a, b))
        solids.add(palette.SOIL, np.stack([a, c, b, b, c, d], axis=1).reshape(-1, 3, 3))
        return solids.surfaces()


Shape = Annotated[Wall | Spline | Terrain, Field(discriminator="kind")]
