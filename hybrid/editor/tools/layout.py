"""Splines, and placing many objects in one call."""

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from hybrid.editor.errors import SceneError
from hybrid.editor.model import maths, space
from hybrid.editor.model.curve import Curve
from hybrid.editor.model.grid import BoxGrid
from hybrid.editor.model.maths import ZERO, Vec2, Vec3
from hybrid.editor.model.mesh import bounds_of, moved
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.shapes import Spline
from hybrid.editor.tools import common
from hybrid.editor.tools.common import MOST_AT_ONCE, PAGE, Count, Created, Index, NonNegative, Page, Positive
from hybrid.editor.tools.group import EditorState, Group

tools = Group("layout")
Points = Annotated[list[Vec3], Field(min_length=2, max_length=500)]


@dataclass
class Route:
    id: str
    name: str
    length: float


@dataclass
class SplinePoint:
    """distance is along the spline; yaw turns +Z to follow it."""

    position: Vec3
    distance: float
    yaw: float


@dataclass
class SplinePage(Page):
    """next_offset is null on the last page."""

    points: list[SplinePoint]
    length: float


@dataclass
class SplineGap:
    distance: float
    nearest: SplinePoint


@tools.edit
def create_spline(
    scene: Scene, points: Points, closed: bool = False, smooth: bool = True, name: str = "spline"
) -> Route:
    """Draw an invisible curve or winding line through points (world, metres), to guide roads or fences."""
    spline = Spline(
        points=tuple(maths.sub(point, points[0]) for point in points), closed=closed, smooth=smooth
    )
    node = scene.add(name, position=points[0], shape=spline, tags=("spline",))
    return Route(node.id, name, round(Curve(scene, node.id).length, 6))


@tools.read
def sample_spline(
    scene: Scene,
    spline: str,
    spacing: Positive | None = None,
    count: Count | None = None,
    limit: Index = PAGE,
    offset: Index = 0,
) -> SplinePage:
    """Get a curve's length and evenly spaced world points on it: every `spacing` metres, or `count`."""
    curve = Curve(scene, spline)
    total, next_offset, stops = common.page(curve.stops(spacing, count, MOST_AT_ONCE), limit, offset)
    return SplinePage(total, next_offset, [_point(curve, stop) for stop in stops], round(curve.length, 6))


@tools.read
def distance_to_spline(scene: Scene, spline: str, point: Vec3) -> SplineGap:
    """How far a world point is from a curve or road, in metres seen from above, and its closest point."""
    curve = Curve(scene, spline)
    away, along = curve.closest(np.array([point[::2]]))
    return SplineGap(round(float(away[0]), 6), _point(curve, float(along[0])))


@tools.edit
def place_along_spline(
    state: EditorState,
    prefab: str,
    spline: str,
    spacing: Positive | None = None,
    count: Count | None = None,
    side_offset: float = 0,
    yaw: float = 0,
    surface: str | None = None,
    name: str | None = None,
) -> Created:
    """Line a curve, road or path with copies of a prefab that follow it: every `spacing` metres, or `count`.

    Args:
        side_offset: Metres to the right of the curve; negative for the left.
        yaw: Degrees added to its direction.
        surface: Stand them on this object, such as a terrain.
    """
    curve, nodes = Curve(state.scene, spline), []
    for stop in curve.stops(spacing, count, MOST_AT_ONCE):
        point, direction = curve.at(stop)
        turn = maths.heading(direction)
        point = maths.transform(maths.compose(point, (0, turn, 0)), (-side_offset, 0, 0))
        nodes.append(_stand(state, prefab, name, point, surface, turn + yaw))
    return common.created(nodes)


@tools.edit
def scatter_objects(
    state: EditorState,
    prefabs: Annotated[list[str], Field(min_length=1)],
    count: Count,
    center: Vec3,
    size: tuple[Positive, Positive],
    spacing: NonNegative = 1,
    avoid: list[str] | None = None,
    clearance: NonNegative = 1,
    surface: str | None = None,
    scale: tuple[Positive, Positive] = (1, 1),
    seed: int = 0,
    name: str | None = None,
) -> Created:
    """Sprinkle prefabs at random over an area, such as a forest of trees or rocks. Fails if they do not fit.

    Args:
        center: Of the area (world, metres).
        size: Along X and Z.
        spacing: Least distance between them.
        avoid: Objects and splines to keep `clearance` metres away from.
        surface: Stand them on this object, such as a terrain.
        scale: Least and greatest.
    """
    for prefab in prefabs:
        state.library.nodes(prefab)
    rng, is_clear = random.Random(seed), _keeping_off(state.scene, avoid or [], clearance)
    taken, nodes = BoxGrid(), list[Node]()
    ground = None if surface is None else state.scene.body(surface)
    failures = 0
    while len(nodes) < count:
        x, z = (middle + rng.uniform(-side, side) / 2 for middle, side in zip(center[::2], size, strict=True))
        near = (box for _, box in taken.touching(maths.around((x, 0, z), (spacing, 0, spacing))))
        free = space.footprint_gap(near, x, z) >= spacing + 1e-5 and is_clear(x, z)
        if free and (ground is None or space.highest(state.scene, ground, x, z)):
            looks = rng.uniform(-180, 180), rng.uniform(*scale)
            nodes.append(_stand(state, rng.choice(prefabs), name, (x, center[1], z), surface, *looks))
            taken.add(nodes[-1].id, ((x, 0, z), (x, 0, z)))
            failures = 0
        elif (failures := failures + 1) > 1000:
            raise SceneError(
                f"only {len(nodes)} of {count} fit: lower count, spacing or clearance, or widen the area"
            )
    return common.created(nodes)


@tools.edit
def place_grid(
    state: EditorState,
    prefab: str,
    origin: Vec3,
    columns: Count,
    rows: Count,
    spacing: Vec2,
    surface: str | None = None,
    name: str | None = None,
) -> Created:
    """Fill a regular array of rows and columns with copies of a prefab.

    Args:
        origin: The first one (world, metres).
        spacing: Between columns along X, and rows along Z.
        surface: Stand them on this object.
    """
    common.check_count(columns * rows)
    cells = itertools.product(range(rows), range(columns))
    points = (maths.add(origin, (column * spacing[0], 0, row * spacing[1])) for row, column in cells)
    return common.created([_stand(state, prefab, name, point, surface) for point in points])


@tools.edit
def place_ring(
    state: EditorState,
    prefab: str,
    center: Vec3,
    radius: Positive,
    count: Count,
    facing: Literal["in", "out", "along"] = "in",
    start_angle: float = 0,
    surface: str | None = None,
    name: str | None = None,
) -> Created:
    """Arrange copies of a prefab evenly in a circle around a point (world, metres).

    Args:
        start_angle: Degrees from +Z towards +X.
        surface: Stand them on this object.
    """
    nodes = []
    for number in range(count):
        angle = start_angle + 360 * number / count
        point = maths.transform(maths.compose(center, (0, angle, 0)), (0, 0, radius))
        nodes.append(
            _stand(state, prefab, name, point, surface, angle + {"in": 180, "out": 0, "along": 90}[facing])
        )
    return common.created(nodes)


@tools.edit
def place_tiles(
    state: EditorState,
    rows: list[str],
    legend: dict[str, str],
    origin: Vec3 = ZERO,
    tile_size: Positive = 1,
    yaws: dict[str, float] | None = None,
) -> Created:
    """Lay out a tilemap or maze from an ASCII text map. Characters run along +X, rows along +Z.

    Args:
        legend: Each character's prefab. Spaces and dots are otherwise empty.
        origin: The first character (world, metres).
        yaws: Degrees that a character's tiles are turned; 90 turns +Z to +X.
    """
    yaws = yaws or {}
    if unknown := ({*"".join(rows)} - {" ", "."} | yaws.keys()) - legend.keys():
        raise SceneError(f"the legend lacks {', '.join(map(repr, sorted(unknown)))}")
    tiles = [(x, z, sign) for z, row in enumerate(rows) for x, sign in enumerate(row) if sign in legend]
    common.check_count(len(tiles))
    return common.created(
        [
            state.place(
                legend[sign],
                position=maths.add(origin, (x, 0, z), tile_size),
                rotation=(0.0, yaws.get(sign, 0.0), 0.0),
            )
            for x, z, sign in tiles
        ]
    )


def _point(curve: Curve, distance: float) -> SplinePoint:
    position, direction = curve.at(distance)
    return SplinePoint(maths.tidy(position), round(distance, 6), round(maths.heading(direction), 6))


def _stand(
    state: EditorState,
    prefab: str,
    name: str | None,
    point: Vec3,
    surface: str | None,
    yaw: float = 0,
    scale: float = 1,
) -> Node:
    if surface is not None:
        if not (hit := space.top_of(state.scene, surface, point[0], point[2])):
            raise SceneError(f"x={point[0]:g}, z={point[2]:g} is beyond the edge of {surface}")
        point = hit.point
    rotation = maths.tidy((0, math.remainder(yaw, 360), 0))
    return state.place(
        prefab, name, position=maths.tidy(point), rotation=rotation, scale=common.as_scale(scale)
    )


def _keeping_off(scene: Scene, ids: list[str], clearance: float) -> Callable[[float, float], bool]:
    """A test of whether a point is clear of objects and splines, seen from above."""
    curves, boxes = [], BoxGrid()
    for node in (node for id in ids for node in scene.subtree(id)):
        if isinstance(node.shape, Spline) and node.mesh:  # a road, whose one box would cover the verges too
            for number, triangle in enumerate(moved(node.mesh.triangles, scene.world(node.id))):
                boxes.add(f"{node.id}/{number}", bounds_of(triangle))
        elif isinstance(node.shape, Spline):
            curves.append(Curve(scene, node.id))
        elif node.mesh or not scene.children(node.id):
            boxes.add(node.id, scene.index().boxes[node.id])

    def is_clear(x: float, z: float) -> bool:
        near = (box for _, box in boxes.touching(maths.around((x, 0, z), (clearance, math.inf, clearance))))
        if space.footprint_gap(near, x, z) <= clearance:
            return False
        return all(curve.closest(np.array([[x, z]]))[0][0] > clearance for curve in curves)

    return is_clear
