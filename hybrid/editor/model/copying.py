"""Copying and removing whole trees of nodes, without breaking a skeleton."""

from collections.abc import Iterator, Sequence
from typing import Any

from hybrid.editor.errors import SceneError
from hybrid.editor.model.records import Node, Origin, serial
from hybrid.editor.model.scene import Scene


def copy_tree(scene: Scene, nodes: Sequence[Node], id: str | None = None, **fields: Any) -> Node:
    """Add copies of `nodes`, parents first. The first is the root: it takes `id`, if given, and `fields`."""
    ids: dict[str | None, str] = {}
    instances: dict[tuple[object, int], int] = {}
    for node in nodes:
        changes = {"parent": ids[node.parent]} if ids else fields
        fresh = scene.new_id()
        ids[node.id] = fresh if ids or id is None else id
        origin = node.origin
        if origin:
            origin = origin._replace(
                instance=instances.setdefault((origin.document, origin.instance), serial(fresh))
            )
        scene.put(node._replace(id=ids[node.id], origin=origin, **changes))
    for node in nodes:
        if node.components:
            _relink(scene, scene.nodes[ids[node.id]], ids)
    return scene.nodes[ids[nodes[0].id]]


def _relink(scene: Scene, node: Node, copies: dict[str | None, str]) -> None:
    """A copied trigger acts on the copy of its target, if that was copied with it."""
    relinked = {
        kind: {**node.components[kind], field: copies[link]}
        for kind, field, link in links(node)
        if link in copies
    }
    scene.update(node.id, components={**node.components, **relinked})


def links(node: Node) -> Iterator[tuple[str, str, str]]:
    """Each component and field that holds another object's id, with that id."""
    for kind, field in (("trigger", "target"), ("patrol", "agent")):
        if link := node.components.get(kind, {}).get(field):
            yield kind, field, str(link)


def whole_tree(scene: Scene, id: str) -> list[Node]:
    """An object with its descendants, if they can be copied by themselves."""
    nodes = list(scene.subtree(id))
    origins = {node.origin for node in nodes}
    for node in nodes:
        if not origins.issuperset(joints(node)):
            raise SceneError(f"{node.id} is skinned: copy an object that holds its skeleton too")
    return nodes


def remove(scene: Scene, nodes: Sequence[Node]) -> None:
    """Remove nodes, given parents first."""
    for node in reversed(nodes):
        scene.write("nodes", node.id, None)
    refuse_joints(scene, nodes, "removed")


def refuse_joints(scene: Scene, nodes: Sequence[Node], action: str) -> None:
    rigged = {node.origin: node for node in nodes if node.origin and node.origin.document.items("skins")}
    for skinned in scene.nodes.values() if rigged else ():
        for joint in joints(skinned):
            if joint in rigged:
                raise SceneError(
                    f"{rigged[joint].id} is a joint of {skinned.id}, so it cannot be {action} without it"
                )


def rigged(nodes: Sequence[Node]) -> set[str]:
    """Of nodes given parents first: the skinned ones, their joints, and all that hangs from those."""
    bones, found = {joint for node in nodes for joint in joints(node)}, set[str]()
    for node in nodes:
        if node.origin in bones or node.parent in found or any(joints(node)):
            found.add(node.id)
    return found


def joints(node: Node) -> Iterator[Origin]:
    if node.origin and (skin := node.origin.item().get("skin")) is not None:
        for joint in node.origin.document.items("skins")[skin]["joints"]:
            yield node.origin._replace(node=joint)
