"""Prefabs: finding, measuring, swapping and making them."""

import re
from dataclasses import dataclass

from hybrid.editor.errors import SceneError
from hybrid.editor.gltf.schema import name_of
from hybrid.editor.model import copying
from hybrid.editor.model.scene import Scene
from hybrid.editor.tools import common
from hybrid.editor.tools.common import PAGE, Affected, Bounds, Created, Index, Page
from hybrid.editor.tools.group import EditorState, Group

tools = Group("assets")


@dataclass
class Prefab:
    name: str
    description: str


@dataclass
class PrefabPage(Page):
    """next_offset is null on the last page."""

    prefabs: list[Prefab]


@dataclass
class PrefabInfo:
    name: str
    bounds: Bounds
    triangles: int
    animations: list[str]


@tools.read
def search_prefabs(state: EditorState, query: str = "", limit: Index = PAGE, offset: Index = 0) -> PrefabPage:
    """Browse the library of models available to place, built-in and from asset kits. No query lists all."""
    words = [word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", query.lower())]
    ranked = sorted(
        (
            -sum(2 * (word in name.lower()) + (word in text.lower()) for word in words),
            len(name) * bool(words),
            name,
            text,
        )
        for name, text in state.library.descriptions().items()
    )
    found = [Prefab(name, text) for score, _, name, text in ranked if score or not words]
    return PrefabPage(*common.page(found, limit, offset))


@tools.read
def get_prefab_info(state: EditorState, prefab: str) -> PrefabInfo:
    """A model's size before placing it (bounds in metres around its origin), polygon count and animations."""
    alone, nodes = Scene(), state.library.nodes(prefab)
    root = copying.copy_tree(alone, nodes, parent=None)
    origins = {(node.origin.document, node.origin.node) for node in nodes if node.origin}
    animations = [
        name_of(animation)
        for document in dict.fromkeys(node.origin.document for node in nodes if node.origin)
        for animation in document.items("animations")
        if any((document, channel["target"].get("node")) in origins for channel in animation["channels"])
    ]
    triangles = sum(len(node.mesh.triangles) for node in nodes if node.mesh)
    return PrefabInfo(prefab, common.bounds(alone.bounds(root.id)), triangles, animations)


@tools.edit
def replace_prefab(state: EditorState, ids: list[str], prefab: str) -> Affected:
    """Swap the model of objects, such as placeholders, for another. Id, transform, data and children stay."""
    scene, nodes = state.scene, state.library.nodes(prefab)
    for id in dict.fromkeys(ids):
        old = scene.get(id)
        if old.light or old.camera:
            raise SceneError(f"{id} is a light or a camera, not a model")
        parts = list(scene.subtree(id, parts_only=True))[1:]
        for part in parts:
            for child in scene.children(part.id):
                if not child.part:
                    scene.reparent(child.id, id)
        kept = {
            field: getattr(old, field)
            for field in ("parent", "position", "rotation", "scale", "visible", "part")
        }
        copying.copy_tree(
            scene,
            nodes,
            id,
            name=prefab if old.name == old.prefab else old.name,
            prefab=prefab,
            tags=tuple(dict.fromkeys(nodes[0].tags + old.tags)),
            properties={**nodes[0].properties, **old.properties},
            components={**nodes[0].components, **old.components},
            **kept,
        )
        copying.remove(scene, parts)
        copying.refuse_joints(scene, [old], "replaced")
    return Affected(len(set(ids)))


@tools.edit
def create_prefab(state: EditorState, id: str, name: str) -> PrefabInfo:
    """Turn an object and its children into a reusable template, with its size and tilt.

    Each placement copies the object as it is then, so hide it rather than delete it.
    """
    prefabs = state.scene.settings["prefabs"]
    if name in state.library.descriptions() and name not in prefabs:
        raise SceneError(f"a built-in prefab or an asset is already named {name!r}")
    state.scene.write("settings", "prefabs", {**prefabs, name: state.scene.get(id).id})
    return get_prefab_info(state, name)


@tools.edit
def unpack_prefab(scene: Scene, id: str) -> Created:
    """Break a prefab instance apart, so that its pieces become separate, editable objects."""
    parts = list(scene.subtree(id, parts_only=True))[1:]
    scene.update(id, prefab=None)
    return common.created([scene.update(part.id, part=False) for part in parts])
