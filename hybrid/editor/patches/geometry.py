"""The geometry that a patch must carry: that of the objects which its run deleted or gave another model.

A scene's file does not keep what nothing shows, so it travels with the patch as a small GLB.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hybrid.editor.files.load import load
from hybrid.editor.files.meshes import FileMesh
from hybrid.editor.files.save import Encoder, is_plain
from hybrid.editor.gltf.document import Document, reading
from hybrid.editor.model.material import Material
from hybrid.editor.model.records import Node, serial
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.shapes import Terrain, Wall


class Packed(NamedTuple):
    """Each dictionary gives, for an object's id, a node of the GLB."""

    glb: bytes
    nodes: dict[str, int]  # it has a skin, an animation or an extension, and so a node of its own
    meshes: dict[str, int]  # it needs only that node's mesh


def pack(lost: Sequence[Node], home: Document) -> Packed:
    """`home` is the scene's own file, which has its materials."""
    whole = {node.id: node for node in lost if _needs_origin(node)}
    shown = {node.id: node.mesh for node in lost if node.id not in whole and _needs_mesh(node)}
    holders = {mesh: id for id, mesh in shown.items()}
    if not (whole or holders):
        return Packed(b"", {}, {})
    scene = Scene().snapshot()
    for id, node in whole.items():
        parent = node.parent if node.parent in whole else None
        scene.nodes[id] = node._replace(
            parent=parent, material=None, shape=None, properties={}, components={}
        )
    scene.nodes.update({id: Node(id, "", mesh=mesh) for mesh, id in holders.items()})
    for node in scene.nodes.values():
        for name in node.mesh.material_names if node.mesh else ():
            scene.materials[name] = Material(name)  # only a link: the scene's own has the colours
    places = {id: place for place, id in enumerate(sorted(scene.nodes, key=serial))}
    return Packed(
        Encoder(Document(), {}, home).encode(scene, 0, binary=True),
        {id: places[id] for id in whole},
        {id: places[holders[mesh]] for id, mesh in shown.items()},
    )


def unpack(packed: Packed, lost: Mapping[str, Node]) -> dict[str, Node]:
    """The nodes, which have no geometry, with theirs."""
    stored: dict[int, Node] = {}
    if packed.glb:
        with reading(path := Path("the patch's geometry")):
            scene = load(packed.glb, path, [])[1]
        stored = {node.origin.node: node for node in scene.nodes.values() if node.origin}

    def complete(node: Node) -> Node:
        if node.id in packed.nodes:
            found = stored[packed.nodes[node.id]]
            return node._replace(mesh=found.mesh, origin=found.origin)
        if node.id in packed.meshes:
            return node._replace(mesh=stored[packed.meshes[node.id]].mesh)
        return node._replace(mesh=node.shape.mesh()) if isinstance(node.shape, Wall | Terrain) else node

    return {id: complete(node) for id, node in lost.items()}


def _needs_origin(node: Node) -> bool:
    if not node.origin:
        return False
    document = node.origin.document
    return not is_plain(node.origin.item()) or bool(document.items("animations") or document.items("skins"))


def _needs_mesh(node: Node) -> bool:
    """The editor can build a wall or a terrain again from its parameters."""
    return isinstance(node.mesh, FileMesh) or bool(node.mesh and not isinstance(node.shape, Wall | Terrain))
