"""Sculpting and painting height fields. All positions and heights are in the world."""

import random
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from hybrid.editor.errors import SceneError
from hybrid.editor.model import color as colors
from hybrid.editor.model import maths, palette, space
from hybrid.editor.model.curve import Curve
from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import ZERO, Vec2, Vec3
from hybrid.editor.model.mesh import Floats, moved
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.shapes import Terrain
from hybrid.editor.model.solids import Solids, sheet
from hybrid.editor.tools.blockout import add_solids
from hybrid.editor.tools.common import NonNegative, Placed, Positive, placed
from hybrid.editor.tools.group import Group

tools = Group("terrain")


@dataclass
class Relief:
    """The terrain's lowest and highest world Y."""

    lowest: float
    highest: float


@dataclass
class Ground:
    """slope is in degrees."""

    height: float
    slope: float
    normal: Vec3
    color: str


@dataclass
class Painted:
    triangles: int


class _Land:
    """A terrain's grid points in the world."""

    def __init__(self, scene: Scene, id: str) -> None:
        shape = scene.get(id).shape
        if not isinstance(shape, Terrain):
            raise SceneError(f"{id} is not a terrain: make one with create_terrain")
        self.scene, self.id, self.shape, self.matrix = scene, id, shape, scene.world(id)
        if abs(self.matrix[4]) + abs(self.matrix[6]) > 1e-6 or self.matrix[5] <= 0:
            raise SceneError(f"{id} is tilted, and terrain tools need it upright")

    def points(self) -> Floats:
        return moved(self.shape.points(), self.matrix)

    def heights(self) -> Floats:
        return np.asarray(self.shape.grid().astype(float) * self.matrix[5] + self.matrix[7])

    def distances(self, center: Vec2, reach: float) -> Floats:
        away = np.linalg.norm(self.points()[..., ::2] - center, axis=2)
        if away.min() >= reach:
            raise SceneError(
                f"no grid point of {self.id} is within {reach:g} m: the nearest is {away.min():.3g} m away"
            )
        return np.asarray(away)

    def set(self, heights: Floats) -> Relief:
        if not np.abs(heights).max() < 1e6:
            raise SceneError("terrain heights must stay within 1,000 km")
        self.store(self.shape.with_grid((heights - self.matrix[7]) / self.matrix[5]))
        return Relief(round(float(heights.min()), 4), round(float(heights.max()), 4))

    def blend(self, target: Floats | float, weight: Floats) -> Relief:
        return self.set(self.heights() * (1 - weight) + target * weight)

    def store(self, shape: Terrain) -> None:
        if shape != self.shape:
            self.scene.update(self.id, shape=shape, mesh=shape.mesh())


def _fade(away: Floats, inner: float, width: float) -> Floats:
    """One up to `inner`, easing to nothing over a further `width`."""
    t = np.clip(1 - (away - inner) / max(width, 1e-9), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def _resample(grid: Floats, rows: Floats, columns: Floats) -> Floats:
    """Bilinear values of a grid, at fractional rows and columns."""
    across = np.array([np.interp(columns, np.arange(grid.shape[1]), row) for row in grid])
    return np.array([np.interp(rows, np.arange(len(grid)), column) for column in across.T]).T


@tools.edit
def create_terrain(
    scene: Scene,
    size: tuple[Positive, Positive],
    center: Vec3 = ZERO,
    cells: Annotated[int, Field(ge=1, le=256)] = 64,
    color: str = palette.GRASS,
    name: str = "terrain",
) -> Placed:
    """Make a new landscape: flat outdoor ground that can be sculpted and painted.

    Args:
        size: Metres along X and Z.
        cells: Grid resolution of each side.
    """
    heights, paint = bytes(4 * (cells + 1) ** 2), bytes(2 * cells**2)
    shape = Terrain(size=size, cells=cells, heights=heights, colors=(colors.parse(color),), paint=paint)
    return placed(scene.add(name, position=center, shape=shape, mesh=shape.mesh(), tags=("terrain",)))


@tools.read
def sample_terrain(scene: Scene, terrain: str, x: float, z: float) -> Ground:
    """Get a terrain's height (elevation, metres), steepness and colour at a world point."""
    land = _Land(scene, terrain)
    if not (hit := space.top_of(scene, terrain, x, z)):
        raise SceneError(f"x={x:g}, z={z:g} is beyond the edge of {terrain}")
    slope = float(np.degrees(np.arccos(min(hit.normal[1], 1))))
    paint = land.shape.color_at(*maths.transform(maths.invert(land.matrix), hit.point)[::2])
    return Ground(round(hit.point[1], 6) + 0.0, round(slope, 3), maths.tidy(hit.normal), paint)


@tools.edit
def set_terrain_heights(scene: Scene, terrain: str, heights: list[list[float]]) -> Relief:
    """Load a heightmap: a 2D array of world Y values in metres, stretched over the whole terrain.

    Args:
        heights: Rows from -Z to +Z, each from -X to +X.
    """
    if len({len(row) for row in heights}) != 1 or not heights[0]:
        raise SceneError("heights needs at least one row, and rows of the same length")
    land, grid = _Land(scene, terrain), np.array(heights, dtype=float)
    return land.set(_resample(grid, *(np.linspace(0, n - 1, land.shape.cells + 1) for n in grid.shape)))


@tools.edit
def raise_terrain(scene: Scene, terrain: str, center: Vec2, radius: Positive, amount: float) -> Relief:
    """Sculpt a hill or mountain, or with a negative amount lower the ground and dig a pit, crater or valley.

    Args:
        center: World [x, z], in metres.
    """
    land = _Land(scene, terrain)
    return land.set(land.heights() + amount * _fade(land.distances(center, radius), 0, radius))


@tools.edit
def flatten_terrain(
    scene: Scene,
    terrain: str,
    center: Vec2,
    radius: Positive,
    height: float | None = None,
    blend: NonNegative = 2,
) -> Relief:
    """Level a round patch of ground, making a flat building site or plateau. Metres.

    Args:
        center: World [x, z].
        height: World Y; by default that of the centre.
        blend: Width of the slope around it.
    """
    land = _Land(scene, terrain)
    level = sample_terrain(scene, terrain, *center).height if height is None else height
    return land.blend(level, _fade(land.distances(center, radius + blend), radius, blend))


@tools.edit
def smooth_terrain(scene: Scene, terrain: str, passes: Annotated[int, Field(ge=1, le=100)] = 1) -> Relief:
    """Soften a whole terrain: blur away its jagged peaks and sharp edges."""
    land = _Land(scene, terrain)
    heights = land.heights()
    for _ in range(2 * passes):
        padded = np.pad(heights, ((1, 1), (0, 0)), mode="edge")
        heights = ((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4).T
    return land.set(heights)


@tools.edit
def add_terrain_noise(
    scene: Scene, terrain: str, amplitude: Positive, wavelength: Positive = 20, seed: int = 0
) -> Relief:
    """Roughen a terrain with random rolling hills and bumps, making it uneven.

    Args:
        amplitude: Most metres up or down.
        wavelength: Metres between the largest bumps.
    """
    land, rng = _Land(scene, terrain), random.Random(seed)
    heights, cells = land.heights(), land.shape.cells
    for octave, share in enumerate((4 / 7, 2 / 7, 1 / 7)):
        waves = [min(side / wavelength * 2 ** (octave + 1), cells) for side in reversed(land.shape.size)]
        lattice = np.array(
            [[rng.uniform(-1, 1) for _ in range(int(waves[1]) + 2)] for _ in range(int(waves[0]) + 2)]
        )
        places = (np.linspace(0, count, cells + 1) for count in waves)
        heights += (
            amplitude * share * _resample(lattice, *(np.floor(t) + 1 - _fade(t % 1, 0, 1) for t in places))
        )
    return land.set(heights)


@tools.edit
def paint_terrain(
    scene: Scene,
    terrain: str,
    color: str,
    center: Vec2 | None = None,
    radius: Positive | None = None,
    above: float | None = None,
    below: float | None = None,
) -> Painted:
    """Colour the ground as sand, snow, dirt or grass: within a circle, a band of heights, or both.

    Args:
        center: World [x, z], in metres.
        above: Least world Y.
        below: Greatest world Y.
    """
    if (center is None) != (radius is None):
        raise SceneError("give center and radius together")
    land = _Land(scene, terrain)
    middles = moved(land.shape.triangles().mean(axis=1), land.matrix)
    chosen = (middles[:, 1] >= (-np.inf if above is None else above)) & (
        middles[:, 1] <= (np.inf if below is None else below)
    )
    if center and radius:
        chosen &= np.linalg.norm(middles[:, ::2] - center, axis=1) <= radius
    known = tuple(dict.fromkeys([*land.shape.colors, colors.parse(color)]))
    if len(known) > 256:
        raise SceneError("a terrain holds at most 256 colours")
    if chosen.any():
        paint = np.where(chosen, known.index(colors.parse(color)), np.frombuffer(land.shape.paint, np.uint8))
        land.store(land.shape.model_copy(update={"colors": known, "paint": paint.astype(np.uint8).tobytes()}))
    return Painted(int(chosen.sum()))


@tools.edit
def carve_terrain(scene: Scene, terrain: str, spline: str, width: Positive, blend: NonNegative = 2) -> Relief:
    """Cut or bank the ground along a curve to its height: a river bed, trench or road bed. Metres.

    Args:
        blend: Width of the slope on each side.
    """
    land, curve = _Land(scene, terrain), Curve(scene, spline)
    points = land.points()
    away, along = (v.reshape(points.shape[:2]) for v in curve.closest(points[..., ::2].reshape(-1, 2)))
    return land.blend(np.interp(along, curve.distances, curve.points[:, 1]), _fade(away, width / 2, blend))


@tools.edit
def create_road(
    scene: Scene,
    spline: str,
    width: Positive = 3,
    surface: str | None = None,
    color: str = palette.SAND,
    name: str = "road",
) -> Placed:
    """Pave a visible street, trail, track or river along a curve: a ribbon `width` metres wide.

    It is also a spline.

    Args:
        surface: Drape it over this object, such as a terrain.
    """
    curve = Curve(scene, spline)
    stops = np.linspace(0, curve.length, min(int(curve.length / 0.6), 2000) + 2).tolist()
    middle = np.array([curve.at(stop)[0] for stop in stops])
    ahead = np.gradient(middle, axis=0)
    if curve.closed:
        ahead[0] = ahead[-1] = middle[1] - middle[-2]
    left = np.cross((0, 1, 0), ahead)
    left /= np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-9)
    grid = middle[:, None] + left[:, None] * np.linspace(-width / 2, width / 2, 5)[:, None]
    for point in grid.reshape(-1, 3):
        if surface is not None and (hit := space.top_of(scene, surface, float(point[0]), float(point[2]))):
            point[1] = hit.point[1]
    solids, paving = Solids(), Material(f"road {colors.parse(color)}", colors.parse(color))
    solids.add(paving, sheet(grid) - middle[0], at=(0, 0.05, 0))
    road = add_solids(scene, name, "road", solids, maths.vec(middle[0]))
    return placed(scene.update(road.id, shape=curve.spline_from(road.position)))
