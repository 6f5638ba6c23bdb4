"""Rays, neighbours and walking. Pickups, and colliders that are not solid, stop neither rays nor walkers."""

import itertools
import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from hybrid.editor.errors import SceneError
from hybrid.editor.model import maths, space
from hybrid.editor.model.maths import Vec3
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.walking import Floors, Spot, Walker
from hybrid.editor.tools import common
from hybrid.editor.tools.common import PAGE, Count, Include, Index, NonNegative, ObjectPage, Positive
from hybrid.editor.tools.group import Group

tools = Group("spatial")
CellSize = Annotated[float, Field(ge=0.05)]


@dataclass
class RayHit:
    """The other fields are null unless hit."""

    hit: bool
    id: str | None = None
    point: Vec3 | None = None
    normal: Vec3 | None = None
    distance: float | None = None


@dataclass
class Neighbor:
    id: str
    name: str
    position: Vec3
    distance: float


@dataclass
class Sight:
    visible: bool
    blocked_by: str | None


@dataclass
class Walk:
    reachable: bool
    length: float
    points: list[Vec3]


@tools.read
def raycast(
    scene: Scene,
    origin: Vec3,
    direction: Vec3,
    max_distance: Positive | None = None,
    ignore: list[str] | None = None,
) -> RayHit:
    """Shoot a ray or trace a line and get the first surface that it hits (world, metres)."""
    return _report(
        space.raycast(scene, origin, maths.unit(direction), max_distance or math.inf, _known(scene, ignore))
    )


@tools.read
def get_ground_height(scene: Scene, x: float, z: float, ignore: list[str] | None = None) -> float | None:
    """How high the topmost surface of any object is at a world point, in metres; null over a void."""
    hit = space.top_surface(scene, x, z, _known(scene, ignore))
    return hit and round(hit.point[1], 6) + 0.0


@tools.read
def overlap_box(
    scene: Scene,
    center: Vec3,
    size: tuple[NonNegative, NonNegative, NonNegative],
    tag: str | None = None,
    limit: Index = PAGE,
    offset: Index = 0,
    include: Include = None,
) -> ObjectPage:
    """List what is inside a rectangular region or area: objects whose bounds touch a box (world, metres)."""
    nodes = space.overlapping(scene, maths.around(center, maths.add(maths.ZERO, size, 0.5)))
    return common.object_page(scene, list(filter(common.matcher(None, tag), nodes)), limit, offset, include)


@tools.read
def overlap_sphere(
    scene: Scene,
    center: Vec3,
    radius: NonNegative,
    tag: str | None = None,
    limit: Index = PAGE,
    offset: Index = 0,
    include: Include = None,
) -> ObjectPage:
    """List everything nearby: objects whose bounds come within a radius of a point (world, metres)."""
    box = maths.around(center, (radius, radius, radius))
    nodes = space.overlapping(scene, box, lambda other: maths.gap(other, (center, center)) <= radius)
    return common.object_page(scene, list(filter(common.matcher(None, tag), nodes)), limit, offset, include)


@tools.read
def find_nearest(
    scene: Scene, point: Vec3, count: Count = 1, name: str | None = None, tag: str | None = None
) -> list[Neighbor]:
    """The objects whose positions are closest to a point (world, metres), nearest first.

    Args:
        name: A glob.
    """
    return [
        Neighbor(node.id, node.name, maths.tidy(scene.position(node.id)), round(distance, 6))
        for distance, node in space.nearest(scene, point, count, common.matcher(name, tag))
    ]


@tools.read
def line_of_sight(scene: Scene, start: Vec3, end: Vec3, ignore: list[str] | None = None) -> Sight:
    """Can one world point see another, or does something block the view between them?"""
    if math.dist(start, end) < 1e-3:
        return Sight(True, None)
    direction, margin = maths.unit(maths.sub(end, start)), 1e-4  # so that ends may lie on surfaces
    reach = math.dist(start, end) - 2 * margin
    hit = space.raycast(scene, maths.add(start, direction, margin), direction, reach, _known(scene, ignore))
    return Sight(hit is None, hit and hit.id)


@tools.read
def find_path(
    scene: Scene,
    start: Vec3,
    end: Vec3,
    radius: Annotated[float, Field(gt=0, le=5)] = Walker.radius,
    height: Positive = Walker.height,
    max_step: NonNegative = Walker.step,
    cell_size: CellSize = Walker.cell,
    ignore: list[str] | None = None,
) -> Walk:
    """Can the player walk from one point to reach another? Navigates the shortest route around obstacles.

    Args:
        start: Where the feet are (world, metres).
        radius: Of the walker.
        cell_size: Above max_step, it misses stairs and steep slopes.
        ignore: Objects to pass through, such as doors.
    """
    floors = Floors(scene, Walker(radius, height, max_step, cell_size), _known(scene, ignore))
    goals = floors.spots_near(end, radius + cell_size)
    origin = footing(floors, start, radius + cell_size)
    points = floors.path(origin, goals[0]) if goals else []
    length = sum(itertools.starmap(math.dist, itertools.pairwise(points)))
    return Walk(bool(points), round(length, 3), [maths.tidy(point) for point in points])


def footing(floors: Floors, point: Vec3, reach: float) -> Spot:
    if spots := floors.spots_near(point, reach):
        return spots[0]
    raise SceneError(
        f"there is nowhere to stand at {list(maths.tidy(point))}: no floor, or something in the way"
    )


def _known(scene: Scene, ids: list[str] | None) -> set[str]:
    return {scene.get(id).id for id in ids or []}


def _report(hit: space.Hit | None) -> RayHit:
    if hit is None:
        return RayHit(False)
    return RayHit(True, hit.id, maths.tidy(hit.point), maths.tidy(hit.normal), round(hit.distance, 6))
