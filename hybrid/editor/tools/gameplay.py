"""Playability checks, and game pieces: ordinary objects with a tag and a component of the same name."""

import math
from dataclasses import dataclass
from typing import Any

from hybrid.editor.model import maths, palette
from hybrid.editor.model.maths import Vec3
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.solids import Solids
from hybrid.editor.model.walking import Floors, Region, Walker
from hybrid.editor.tools.blockout import add_solids
from hybrid.editor.tools.common import Placed, Positive, placed
from hybrid.editor.tools.group import EditorState, Group
from hybrid.editor.tools.layout import Points, Route, create_spline
from hybrid.editor.tools.spatial import CellSize, footing

tools = Group("gameplay")
_ARM = 0.5  # how far a player reaches, in metres


@dataclass
class Jump:
    """In metres. reach is the widest gap that this rise allows."""

    feasible: bool
    gap: float
    rise: float
    reach: float


@dataclass
class Progression:
    """Ids of the pickups and doors, in an order that works."""

    solvable: bool
    collected: list[str]
    opened: list[str]
    locked: list[str]
    unreachable: list[str]


def _mark(scene: Scene, id: str, kind: str, **fields: Any) -> Placed:
    node = scene.nodes[id]
    tags = tuple(dict.fromkeys([*node.tags, kind]))
    return placed(scene.update(id, tags=tags, components={**node.components, kind: fields}))


@tools.edit
def create_spawn_point(
    scene: Scene, position: Vec3, team: str = "player", yaw: float = 0, name: str = "spawn"
) -> Placed:
    """Mark where a player starts or respawns, or enemies appear (world, metres; yaw in degrees)."""
    return _mark(scene, scene.add(name, position=position, rotation=(0.0, yaw, 0.0)).id, "spawn", team=team)


@tools.edit
def create_trigger(
    scene: Scene,
    center: Vec3,
    size: tuple[Positive, Positive, Positive],
    event: str,
    target: str | None = None,
    once: bool = False,
    name: str = "trigger",
) -> Placed:
    """Add an invisible zone or volume that fires an event when the player enters it (world, metres).

    Args:
        target: The object that it acts on.
    """
    fields = {"size": list(size), "event": event, "target": target and scene.get(target).id, "once": once}
    return _mark(scene, scene.add(name, position=center).id, "trigger", **fields)


@tools.edit
def create_patrol(
    scene: Scene,
    points: Points,
    agent: str | None = None,
    speed: Positive = 1.5,
    loop: bool = True,
    name: str = "patrol",
) -> Route:
    """Give a guard, enemy or NPC a route of waypoints to walk (world, metres). It is also a spline.

    Args:
        agent: The object that walks it.
        speed: Metres a second.
    """
    route = create_spline(scene, points, closed=loop, smooth=False, name=name)
    _mark(scene, route.id, "patrol", agent=agent and scene.get(agent).id, speed=speed, loop=loop)
    return route


@tools.edit
def create_pickup(
    state: EditorState,
    position: Vec3,
    item: str,
    amount: int = 1,
    prefab: str = "coin",
    name: str | None = None,
) -> Placed:
    """Place a collectible: a coin, key, health pack, ammo, power-up or other loot (world, metres).

    Args:
        item: What the player gets; a door's key names it.
    """
    node = state.place(prefab, item if name is None else name, position=position)
    return _mark(state.scene, node.id, "pickup", item=item, amount=amount)


@tools.edit
def create_door(
    scene: Scene,
    position: Vec3,
    yaw: float = 0,
    width: Positive = 1.2,
    height: Positive = 2.2,
    key: str | None = None,
    name: str = "door",
) -> Placed:
    """Put a door or gate in a doorway, unlocked or locked with a key.

    Args:
        position: The middle of its base (world, metres).
        yaw: Degrees; at 0 it spans X.
        key: The pickup item that unlocks it.
    """
    solids = Solids()
    solids.box(palette.WOOD, (width, height, 0.12))
    if key is not None:
        solids.box(palette.GOLD, (width / 6, height / 9, 0.18), (width / 3, height * 0.4, 0))
    return _mark(scene, add_solids(scene, name, "door", solids, position, yaw).id, "door", key=key)


@tools.read
def check_jump(
    scene: Scene,
    from_id: str,
    to_id: str,
    speed: Positive = 6,
    jump_height: Positive = 1.5,
    gravity: Positive = 20,
) -> Jump:
    """Can the player leap the gap from the top of one platform to another? Judged by their bounding boxes.

    Args:
        speed: Running, in m/s.
        jump_height: Metres.
        gravity: m/s².
    """
    a, b = (scene.box_of(scene.body(id)) or scene.bounds(id) for id in (from_id, to_id))
    gap = math.hypot(*(max(a[0][k] - b[1][k], b[0][k] - a[1][k], 0) for k in (0, 2)))
    rise, reach = round(b[1][1] - a[1][1], 6), 0.0
    if rise <= jump_height:
        reach = speed * (math.sqrt(2 * jump_height / gravity) + math.sqrt(2 * (jump_height - rise) / gravity))
    return Jump(rise <= jump_height and gap <= reach + 1e-9, *maths.tidy((gap, rise, reach)))


@tools.read
def check_progression(
    scene: Scene, start: Vec3, goal: Vec3, cell_size: CellSize = Walker.cell
) -> Progression:
    """Is the level solvable? Walks from start to goal (world, metres), taking keys and unlocking doors."""
    doors, pickups = (
        [node for node in scene.objects() if kind in node.components] for kind in ("door", "pickup")
    )
    collected, opened, held = list[str](), list[str](), list[Any]([None])
    reach = _ARM + cell_size
    while True:
        floors = Floors(scene, Walker(cell=cell_size), opened)
        reached = Region(floors, footing(floors, start, reach))
        # Only the closest spot counts, so that nothing is taken through a wall.
        for pickup in pickups:
            if pickup.id not in collected and reached.touches(
                floors.spots_near(scene.position(pickup.id), reach)[:1]
            ):
                collected.append(pickup.id)
                held.append(pickup.components["pickup"].get("item"))
        openable = (
            door.id for door in doors if door.id not in opened and door.components["door"].get("key") in held
        )
        if not (
            unlocked := [
                id for id in openable if reached.touches(floors.spots_near(scene.position(id), reach))
            ]
        ):
            solvable = reached.touches(floors.spots_near(goal, reach)[:1])
            return Progression(
                solvable, collected, opened, _others(doors, opened), _others(pickups, collected)
            )
        opened.extend(unlocked)


def _others(nodes: list[Node], ids: list[str]) -> list[str]:
    return [node.id for node in nodes if node.id not in ids]
