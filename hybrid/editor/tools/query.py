"""Finding objects and reading them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from hybrid.editor.model import maths
from hybrid.editor.model.maths import Vec3
from hybrid.editor.model.records import Camera, Light, Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.tools import common
from hybrid.editor.tools.common import PAGE, Bounds, Include, Index, ObjectPage, ObjectSummary, Page
from hybrid.editor.tools.group import Group

tools = Group("query")


class ObjectDetails(ObjectSummary):
    """Metres and degrees in the world, except for local_*."""

    local_position: Vec3
    local_rotation: Vec3
    local_scale: Vec3
    bounds: Bounds
    children: list[str]
    visible: bool
    material: str | None
    properties: dict[str, Any]
    components: dict[str, dict[str, Any]]
    light: Light | None
    camera: Camera | None


@dataclass
class Branch:
    id: str
    name: str
    depth: int
    children: int


@dataclass
class Hierarchy(Page):
    """next_offset is null on the last page."""

    objects: list[Branch]


@dataclass
class Distance:
    """In metres. gap is between the bounding boxes; the rest are between positions."""

    distance: float
    horizontal: float
    gap: float
    offset: Vec3


@tools.read
def find_objects(
    scene: Scene,
    name: str | None = None,
    tag: str | None = None,
    limit: Index = PAGE,
    offset: Index = 0,
    include: Include = None,
) -> ObjectPage:
    """List the objects that are named or tagged so, or all of them, oldest first.

    Args:
        name: A case-sensitive glob, such as "tree*".
    """
    found = list(filter(common.matcher(name, tag), scene.objects()))
    return common.object_page(scene, found, limit, offset, include)


@tools.read
def filter_objects(
    scene: Scene,
    prefab: str | None = None,
    component: str | None = None,
    properties: dict[str, Any] | None = None,
    material: str | None = None,
    under: str | None = None,
    limit: Index = PAGE,
    offset: Index = 0,
    include: Include = None,
) -> ObjectPage:
    """Select the objects that are instances of a prefab, or have a component, property value or material.

    Args:
        component: A component's type, or "light" or "camera".
        under: Only this object's descendants.
    """
    nodes = scene.objects() if under is None else [node for node in scene.subtree(under) if not node.part][1:]
    found = [
        node
        for node in nodes
        if prefab in (None, node.prefab)
        and (material is None or material in _materials(node))
        and (component is None or component in _component_types(node))
        and (properties or {}).items() <= node.properties.items()
    ]
    return common.object_page(scene, found, limit, offset, include)


@tools.read
def get_object(scene: Scene, id: str) -> ObjectDetails:
    """Inspect all details of one object: where it is, its transform, properties, components, light."""
    node = scene.get(id)
    summary: ObjectSummary = common.describe(scene, id)
    return ObjectDetails(
        **summary,
        local_position=maths.tidy(node.position),
        local_rotation=maths.tidy(node.rotation),
        local_scale=maths.tidy(node.scale),
        bounds=common.bounds(scene.bounds(id)),
        children=[child.id for child in scene.children(id) if not child.part],
        visible=node.visible,
        material=node.material,
        properties=node.properties,
        components=node.components,
        light=node.light,
        camera=node.camera,
    )


@tools.read
def get_hierarchy(
    scene: Scene,
    root: str | None = None,
    max_depth: Index | None = None,
    limit: Index = 50,
    offset: Index = 0,
) -> Hierarchy:
    """Outline the scene graph: parents and their nested children, depth first."""
    pending = [(node, 0) for node in reversed(scene.children(None) if root is None else [scene.get(root)])]
    rows = []
    while pending:
        node, depth = pending.pop()
        children = [child for child in scene.children(node.id) if not child.part]
        rows.append(Branch(node.id, node.name, depth, len(children)))
        if depth != max_depth:
            pending.extend((child, depth + 1) for child in reversed(children))
    return Hierarchy(*common.page(rows, limit, offset))


@tools.read
def get_bounds(scene: Scene, ids: list[str]) -> Bounds:
    """The bounding box around objects and their children: how big, wide and tall (world, metres)."""
    return common.bounds(common.joint_box(scene, ids))


@tools.read
def count_objects(
    scene: Scene, by: Literal["prefab", "tag", "component", "material"] = "prefab"
) -> dict[str, int]:
    """Tally how many objects there are of each prefab, tag, component or material."""
    kinds: dict[str, Callable[[Node], Iterable[str]]] = {
        "prefab": lambda node: [node.prefab] if node.prefab else [],
        "tag": lambda node: node.tags,
        "component": _component_types,
        "material": _materials,
    }
    return dict(Counter(kind for node in scene.objects() for kind in kinds[by](node)).most_common())


@tools.read
def measure_distance(scene: Scene, from_id: str, to_id: str) -> Distance:
    """Measure how far apart two objects are in the world."""
    offset = maths.sub(scene.position(to_id), scene.position(from_id))
    gap = maths.gap(scene.bounds(from_id), scene.bounds(to_id))
    return Distance(*maths.tidy((math.hypot(*offset), math.hypot(*offset[::2]), gap)), maths.tidy(offset))


def _materials(node: Node) -> Iterable[str]:
    """The assigned material, or else those that the opened file gave it."""
    return [node.material] if node.material else node.mesh.material_names if node.mesh else []


def _component_types(node: Node) -> list[str]:
    return [*node.components, *(kind for kind in ("light", "camera") if getattr(node, kind))]
