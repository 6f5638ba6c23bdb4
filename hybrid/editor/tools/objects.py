"""Adding and removing objects, and their hierarchy."""

from hybrid.editor.errors import SceneError
from hybrid.editor.model import copying, maths
from hybrid.editor.model.maths import ZERO, Vec3
from hybrid.editor.model.scene import Scene
from hybrid.editor.tools import common
from hybrid.editor.tools.common import Affected, Count, Created, Placed
from hybrid.editor.tools.group import EditorState, Group

tools = Group("objects")


@tools.edit
def place_object(
    state: EditorState,
    prefab: str,
    position: Vec3,
    rotation: Vec3 = ZERO,
    scale: float | Vec3 = 1,
    name: str | None = None,
    parent: str | None = None,
) -> Placed:
    """Add one instance of a prefab, model or prop to the scene. Metres, Y up.

    Args:
        prefab: A built-in name (cube, tree, house...) or an asset's file stem.
        position: Of its origin, a built-in one's base; relative to `parent`, if given.
        rotation: Degrees about X, Y, Z. Its front is +Z.
        name: By default the prefab's.
    """
    node = state.place(
        prefab, name, parent, position=position, rotation=rotation, scale=common.as_scale(scale)
    )
    return Placed(node.id, node.name)


@tools.edit
def delete_objects(scene: Scene, ids: list[str]) -> Affected:
    """Remove objects from the scene, with their children."""
    nodes = [node for top in scene.topmost(ids) for node in scene.subtree(top.id)]
    copying.remove(scene, nodes)
    return Affected(sum(not node.part for node in nodes))


@tools.edit
def duplicate_object(
    scene: Scene, id: str, offset: Vec3 = ZERO, count: Count = 1, name: str | None = None
) -> Created:
    """Copy an object with its children, once or repeated in a row.

    Args:
        offset: From each copy to the next (world, metres).
    """
    nodes = copying.whole_tree(scene, id)
    common.check_count(count * len(nodes))
    copies = [copying.copy_tree(scene, nodes, **common.given(name=name)) for _ in range(count)]
    for number, node in enumerate(copies, 1):
        scene.shift(node.id, maths.add(ZERO, offset, number))
    return common.created(copies)


@tools.edit
def rename_object(scene: Scene, id: str, name: str) -> Placed:
    """Change what an object is called. Names need not be unique."""
    return common.placed(scene.update(scene.get(id).id, name=name))


@tools.edit
def create_group(scene: Scene, name: str, ids: list[str] | None = None, position: Vec3 = ZERO) -> Placed:
    """Make an empty node, a folder to organise objects, and gather `ids` under it without moving them.

    Args:
        position: Its pivot (world, metres).
    """
    group = scene.add(name, position=position)
    set_parent(scene, ids or [], group.id)
    return common.placed(group)


@tools.edit
def set_parent(scene: Scene, ids: list[str], parent: str | None = None) -> Affected:
    """Attach objects as children of another, or with no parent detach them. They stay put in the world."""
    nodes = [scene.get(id) for id in dict.fromkeys(ids)]
    copying.refuse_joints(scene, nodes, "given another parent")
    for node in nodes:
        scene.reparent(node.id, parent)
        scene.update(node.id, part=False)
    return Affected(len(nodes))


@tools.edit
def ungroup(scene: Scene, id: str) -> Affected:
    """Dissolve a group: its children are released where they are, and the empty node is removed."""
    group = scene.get(id)
    if any(node.mesh for node in scene.subtree(id, parts_only=True)):
        raise SceneError(f"{id} is a model, not an empty group: use set_parent or unpack_prefab")
    if group.light or group.camera or group.shape:
        raise SceneError(f"{id} is a light, a camera or a spline, not an empty group: use set_parent")
    released = set_parent(scene, [child.id for child in scene.children(id)], group.parent)
    copying.remove(scene, [group])
    return released


@tools.edit
def add_tags(scene: Scene, ids: list[str], tags: list[str]) -> Affected:
    """Label or mark objects with tags, by which they can be found."""
    for id in ids:
        scene.update(id, tags=tuple(dict.fromkeys([*scene.get(id).tags, *tags])))
    return Affected(len(set(ids)))


@tools.edit
def remove_tags(scene: Scene, ids: list[str], tags: list[str]) -> Affected:
    """Untag objects: take labels off them."""
    for id in ids:
        scene.update(id, tags=tuple(tag for tag in scene.get(id).tags if tag not in tags))
    return Affected(len(set(ids)))


@tools.edit
def set_visible(scene: Scene, ids: list[str], visible: bool) -> Affected:
    """Hide or show objects and their children. Invisible ones stay solid."""
    for id in ids:
        scene.update(scene.get(id).id, visible=visible)
    return Affected(len(set(ids)))
