"""Moving, turning and sizing objects. Children follow their parents."""

import math
import random
from dataclasses import dataclass
from typing import Literal

from hybrid.editor.model import copying, maths, space
from hybrid.editor.model.maths import ZERO, Vec3
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.tools import common
from hybrid.editor.tools.common import Affected, Axis, Created, NonNegative, Positive, SceneObject
from hybrid.editor.tools.group import Group

tools = Group("transforms")
_FLIP = maths.compose(scale=(-1, 1, 1))


@dataclass
class Snapped:
    count: int
    missed: list[str]


@tools.edit
def set_transform(
    scene: Scene,
    id: str,
    position: Vec3 | None = None,
    rotation: Vec3 | None = None,
    scale: float | Vec3 | None = None,
    local: bool = False,
) -> SceneObject:
    """Set or reset an object's exact position (metres), rotation (degrees) or scale: move it to coordinates.

    Args:
        local: Relative to its parent, not the world.
    """
    node = scene.get(id)
    size = None if scale is None else common.as_scale(scale)
    if local or scene.world(node.parent) == maths.IDENTITY:
        scene.update(id, **common.given(position=position, rotation=rotation, scale=size))
    elif rotation or size:
        now = scene.pose(node)
        matrix = maths.compose(position or now[0], rotation or now[1], size or now[2])
        scene.update(id, **common.given(scale=size))  # for its signs
        scene.set_frame(id, matrix, resize=bool(size))
    elif position:
        scene.move_to(id, position)
    return common.describe(scene, id)


@tools.edit
def move_objects(scene: Scene, ids: list[str], offset: Vec3) -> Affected:
    """Move or nudge objects by an offset: up, down, left, right, forward or back (world, metres)."""
    nodes = scene.topmost(ids)
    for node in nodes:
        scene.shift(node.id, offset)
    return Affected(len(nodes))


@tools.edit
def rotate_objects(
    scene: Scene, ids: list[str], degrees: float, axis: Axis = "y", pivot: Vec3 | None = None
) -> Affected:
    """Turn or tilt objects by an angle about a world axis, each on the spot or all around a pivot."""
    turn = maths.compose(rotation=maths.along("xyz".index(axis), degrees))
    nodes = scene.topmost(ids)
    for node in nodes:
        change = maths.about(pivot or scene.position(node.id), turn)
        scene.set_frame(node.id, maths.multiply(change, scene.frame(node.id)), resize=False)
    return Affected(len(nodes))


@tools.edit
def scale_objects(scene: Scene, ids: list[str], factor: float | Vec3, pivot: Vec3 | None = None) -> Affected:
    """Make objects bigger or smaller: enlarge, shrink or stretch them by a factor along their own axes.

    Args:
        pivot: Also scale their distances from this world point.
    """
    factors, nodes = common.as_scale(factor), scene.topmost(ids)
    for node in nodes:
        scene.update(node.id, scale=common.as_scale(maths.mul(node.scale, factors)))
        if pivot:
            scene.move_to(
                node.id, maths.add(pivot, maths.mul(maths.sub(scene.position(node.id), pivot), factors))
            )
    return Affected(len(nodes))


@tools.edit
def snap_to_grid(
    scene: Scene, ids: list[str], size: Positive = 1, axes: Literal["xz", "xyz", "y"] = "xz"
) -> Affected:
    """Round objects' world positions to the nearest multiple of a grid size in metres."""
    nodes = scene.topmost(ids)
    for node in nodes:
        pairs = zip("xyz", scene.position(node.id), strict=True)
        scene.move_to(node.id, maths.vec(round(v / size) * size if axis in axes else v for axis, v in pairs))
    return Affected(len(nodes))


@tools.edit
def snap_to_surface(
    scene: Scene, ids: list[str], surface: str | None = None, offset: float = 0, align: bool = False
) -> Snapped:
    """Drop floating objects, or lift sunken ones, to rest on the ground, floor or terrain beneath.

    Args:
        surface: Land only on this object.
        offset: Metres above it.
        align: Tilt them to its slope.
    """
    nodes, missed = scene.topmost(ids), []
    waiting = {node.id for node in nodes}
    moving = {below.id for node in nodes for below in scene.subtree(node.id)}
    ground = [] if surface is None else [node for node in scene.body(surface) if node.id not in moving]
    for node in sorted(nodes, key=lambda node: scene.bounds(node.id)[0][1]):
        box = scene.bounds(node.id)
        x, z = space.foot(scene, node.id, box)
        if surface is not None:
            hit = space.highest(scene, ground, x, z)
        else:
            hit = space.ground_under(scene, (x, box[1][1], z), waiting)
        waiting.remove(node.id)
        if hit is None:
            missed.append(node.id)
            continue
        yaw = scene.pose(node)[1][1]
        if align:
            set_transform(scene, node.id, rotation=(0, yaw, 0))
        scene.shift(node.id, (0, hit.point[1] + offset - scene.bounds(node.id)[0][1], 0))
        if align:
            nx, ny, nz = maths.transform(maths.compose(rotation=(0, -yaw, 0)), hit.normal)
            pitch, roll = math.atan2(nz, ny), -math.atan2(nx, math.hypot(ny, nz))
            set_transform(scene, node.id, rotation=(math.degrees(pitch), yaw, math.degrees(roll)))
    return Snapped(len(nodes) - len(missed), missed)


@tools.edit
def align_objects(
    scene: Scene,
    ids: list[str],
    axis: Axis,
    edge: Literal["min", "center", "max"] = "center",
    to: float | None = None,
) -> Affected:
    """Line objects up flush, so that their edges or centres have the same coordinate on a world axis.

    Args:
        to: In metres; by default the first object's.
    """
    k, nodes = "xyz".index(axis), scene.topmost(ids)
    for node in nodes:
        low, high = (corner[k] for corner in scene.bounds(node.id))
        at = {"min": low, "center": (low + high) / 2, "max": high}[edge]
        to = at if to is None else to
        scene.shift(node.id, maths.along(k, to - at))
    return Affected(len(nodes))


@tools.edit
def distribute_objects(scene: Scene, ids: list[str], axis: Axis, spacing: Positive | None = None) -> Affected:
    """Space existing objects evenly, with equal gaps between their positions along a world axis.

    Args:
        spacing: Metres; by default the two outermost stay.
    """
    k = "xyz".index(axis)
    row = sorted(
        ((scene.position(node.id)[k], node.id) for node in scene.topmost(ids)), key=lambda pair: pair[0]
    )
    for number, (at, id) in enumerate(row[1:], 1):
        step = spacing or (row[-1][0] - row[0][0]) / (len(row) - 1)
        scene.shift(id, maths.along(k, row[0][0] + number * step - at))
    return Affected(len(row))


@tools.edit
def mirror_objects(
    scene: Scene, ids: list[str], axis: Axis = "x", at: float = 0, copy: bool = True
) -> Created:
    """Reflect or flip objects to the other side of the world plane axis=at, for a symmetric layout.

    A prefab gets the mirrored place and heading, but keeps its own left and right.

    Args:
        copy: Keep the originals.
    """
    k = "xyz".index(axis)
    mirror = maths.about(maths.along(k, at), maths.compose(scale=maths.along(k, -1, others=1)))
    nodes = scene.topmost(ids)
    if copy:
        nodes = [copying.copy_tree(scene, copying.whole_tree(scene, node.id)) for node in nodes]
    for top in nodes:
        tree = list(scene.subtree(top.id))
        rig = copying.rigged(tree)
        loose = [top, *(node for node in tree[1:] if not node.part and node.id not in rig)]
        for node, matrix in [(node, scene.frame(node.id)) for node in loose]:
            # Prefabs are turned rather than inverted, since engines dislike negative scales.
            flip = maths.IDENTITY if (node.mesh or node.shape) and not node.prefab else _FLIP
            scene.set_frame(node.id, maths.multiply(maths.multiply(mirror, matrix), flip))
    return common.created(nodes)


@tools.edit
def look_at(scene: Scene, id: str, target: Vec3, upright: bool | None = None) -> SceneObject:
    """Aim an object, light or camera so that it faces or points towards a world position.

    Args:
        upright: Turn about Y only; the default, except for lights and cameras.
    """
    node = scene.get(id)
    x, y, z = maths.sub(target, scene.position(id))
    level = not _looks_back(node) if upright is None else upright
    direction = (x, 0.0 if level else y, z)
    return set_transform(
        scene, id, rotation=maths.aim(maths.sub(ZERO, direction) if _looks_back(node) else direction)
    )


def _looks_back(node: Node) -> bool:
    """glTF's lights and cameras face -Z."""
    return bool(node.light or node.camera)


@tools.edit
def randomize_transforms(
    scene: Scene,
    ids: list[str],
    offset: Vec3 = ZERO,
    yaw: NonNegative = 0,
    scale: tuple[Positive, Positive] = (1, 1),
    seed: int = 0,
) -> Affected:
    """Jitter objects: vary their position, rotation and size at random, to look natural and less uniform.

    Args:
        offset: Most metres either way on each world axis.
        yaw: Most degrees either way.
        scale: Least and greatest factor.
    """
    rng, nodes = random.Random(seed), scene.topmost(ids)
    for node in nodes:
        scene.shift(node.id, maths.vec(rng.uniform(-most, most) for most in offset))
        if yaw:
            rotate_objects(scene, [node.id], rng.uniform(-yaw, yaw))
        scale_objects(scene, [node.id], rng.uniform(*scale))
    return Affected(len(nodes))
