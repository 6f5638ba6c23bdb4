"""The difference between two scene files, whichever programs saved them."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hybrid.editor.files import extras
from hybrid.editor.files.load import load
from hybrid.editor.gltf.document import reading
from hybrid.editor.model import maths
from hybrid.editor.model.changes import Difference
from hybrid.editor.model.mesh import Mesh
from hybrid.editor.model.records import Node, serial
from hybrid.editor.model.scene import Scene
from hybrid.editor.patches.compare import differing_fields


@dataclass(frozen=True)
class Comparison:
    """In `before`, an object that is in both files has the id that it has in `after`."""

    before: Scene
    after: Scene
    changes: Difference
    fields: dict[str, list[str]]  # for each changed object, what differs


def read_version(path: Path | None, place: Path | None, folders: list[Path]) -> Scene:
    """No `path` is an empty scene. A copy of a file looks for its textures and buffers from its `place`."""
    if path is None:
        return Scene()
    place = place or path
    with reading(place):
        return load(path.read_bytes(), place, [place.parent.resolve(), *(f.resolve() for f in folders)])[1]


def compare(old: Scene, new: Scene) -> Comparison:
    ids = _new_ids(old, new)
    before, fields, fingerprint = old.snapshot(), dict[str, list[str]](), cache(_fingerprint)
    before.nodes.clear()
    for node in old.nodes.values():
        node = node._replace(id=ids[node.id], parent=node.parent and ids[node.parent])
        if twin := new.nodes.get(node.id):
            differing = differing_fields(node, twin)
            if "shape" not in differing and fingerprint(node.mesh) != fingerprint(twin.mesh):
                differing.append("mesh")
            if differing:
                fields[node.id] = differing
            else:
                node = twin
        before.nodes[node.id] = node
    if not (old.nodes and new.nodes):  # a new or a deleted file has not been renamed
        before.settings["name"] = new.settings["name"]
    changes = Difference.between(before, new.snapshot())
    drawn = before._replace(materials=new.materials | old.materials)
    return Comparison(
        Scene.of(drawn), new, changes, {c.id: fields.get(c.id, ["parts"]) for c in changes.changed}
    )


def _new_ids(old: Scene, new: Scene) -> dict[str, str]:
    """For each old node, the id of the same node in the new file, or else an id that the new file lacks.

    Only the editor stores ids. It numbers the nodes of anyone else's file in order, so that an id which only
    the new file stores is a good guess, and the ids of two such files say nothing.
    """
    stored = {(side, n.id) for side in (old, new) for n in side.nodes.values() if extras.has_id(n)}

    def path(scene: Scene, node: Node) -> Hashable:
        return tuple(ancestor.name for ancestor in scene.lineage(node.id))

    def numbered(scene: Scene, node: Node) -> bool:
        return (new, node.id) in stored

    keys: list[Callable[[Scene, Node], Hashable]] = [
        lambda scene, node: (scene, node.id) in stored and node.id,
        lambda scene, node: numbered(scene, node) and (node.id, node.name),
        lambda scene, node: (path(scene, node), maths.tidy(node.position)),
        path,
        lambda scene, node: numbered(scene, node) and node.id,
    ]
    ids: dict[str, str] = {}
    for key in keys:
        taken, waiting = set(ids.values()), defaultdict[Hashable, deque[str]](deque)
        for id in sorted(new.nodes.keys() - taken, key=serial):
            waiting[key(new, new.nodes[id])].append(id)
        for id in sorted(old.nodes.keys() - ids.keys(), key=serial):
            queue = waiting[found] if (found := key(old, old.nodes[id])) else None
            # Two stored ids that differ are two objects, however alike.
            if queue and (queue[0] == id or not {(old, id), (new, queue[0])} <= stored):
                ids[id] = queue.popleft()
    new.last_serial = max(new.last_serial, old.last_serial)
    return {id: ids.get(id) or (new.new_id() if id in new.nodes else id) for id in old.nodes}


def _fingerprint(mesh: Mesh | None) -> bytes:
    """Of its triangles, and of which materials it has. A change to one of the scene's is listed by itself."""
    digest = hashlib.sha256()
    for surface in mesh.surfaces if mesh else ():
        digest.update(surface.triangles.astype("<f4").tobytes())
        digest.update(repr(surface.material.name if surface.editable else surface.material).encode())
    return digest.digest()
