"""The argument and result types that several groups share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, NotRequired, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

from hybrid.editor.errors import SceneError
from hybrid.editor.model import maths
from hybrid.editor.model.maths import Box, Vec3, tidy
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene

MOST_AT_ONCE = 20_000  # objects or points from one call, since a running tool cannot be stopped
PAGE = 200

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=MOST_AT_ONCE)]
Index = Annotated[int, Field(ge=0)]
Axis = Literal["x", "y", "z"]
Item = TypeVar("Item")


@dataclass
class Placed:
    id: str
    name: str


@dataclass
class Created:
    count: int
    ids: list[str]


@dataclass
class Affected:
    count: int


@dataclass
class Bounds:
    min: Vec3
    max: Vec3
    center: Vec3
    size: Vec3


class ObjectSummary(TypedDict):
    id: str
    name: str
    prefab: str | None
    position: Vec3
    rotation: Vec3
    scale: Vec3
    parent: str | None
    tags: list[str]


class SceneObject(ObjectSummary):
    """In the world; metres and degrees."""

    bounds: NotRequired[Bounds]
    material: NotRequired[str | None]
    properties: NotRequired[dict[str, Any]]
    components: NotRequired[dict[str, dict[str, Any]]]


Include = list[Literal["bounds", "material", "properties", "components"]] | None


@dataclass
class Page:
    """next_offset is null on the last page."""

    total: int
    next_offset: int | None


@dataclass
class ObjectPage(Page):
    """next_offset is null on the last page."""

    objects: list[SceneObject]


def page(items: Sequence[Item], limit: int, offset: int) -> tuple[int, int | None, list[Item]]:
    end = offset + limit
    return len(items), end if end < len(items) else None, list(items[offset:end])


def object_page(scene: Scene, nodes: Sequence[Node], limit: int, offset: int, include: Include) -> ObjectPage:
    total, next_offset, shown = page(nodes, limit, offset)
    return ObjectPage(total, next_offset, [describe(scene, node.id, include) for node in shown])


def describe(scene: Scene, id: str, include: Include = None) -> SceneObject:
    node = scene.get(id)
    position, rotation, scale = map(tidy, scene.pose(node))
    described = SceneObject(
        id=id,
        name=node.name,
        prefab=node.prefab,
        position=position,
        rotation=rotation,
        scale=scale,
        parent=node.parent,
        tags=list(node.tags),
    )
    for field in include or ():
        described[field] = bounds(scene.bounds(id)) if field == "bounds" else getattr(node, field)
    return described


def placed(node: Node) -> Placed:
    return Placed(node.id, node.name)


def created(nodes: Sequence[Node]) -> Created:
    return Created(len(nodes), [node.id for node in nodes])


def bounds(box: Box) -> Bounds:
    return Bounds(*map(tidy, (*box, maths.centre(box), maths.extent(box))))


def joint_box(scene: Scene, ids: Sequence[str]) -> Box:
    if box := maths.union(scene.bounds(id) for id in ids):
        return box
    raise SceneError("ids is empty")


def matcher(name: str | None, tag: str | None, prefab: str | None = None) -> Callable[[Node], bool]:
    return lambda node: (
        (tag is None or tag in node.tags)
        and (prefab is None or prefab == node.prefab)
        and (name is None or name == node.name or fnmatchcase(node.name, name))
    )


def as_scale(scale: float | Vec3) -> Vec3:
    scale = scale if isinstance(scale, tuple) else (scale, scale, scale)
    if min(map(abs, scale)) < 1e-6:
        raise SceneError("a scale cannot be zero")
    return scale


def given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def check_count(count: int) -> None:
    if count > MOST_AT_ONCE:
        raise SceneError(f"that is {count} objects, and one call makes at most {MOST_AT_ONCE}")
