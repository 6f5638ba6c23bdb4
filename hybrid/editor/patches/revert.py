"""Taking a patch back from a scene that has moved on since."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from hybrid.editor.errors import SceneError
from hybrid.editor.model import copying
from hybrid.editor.model.changes import printable
from hybrid.editor.model.material import Material
from hybrid.editor.model.records import Environment, Node, serial
from hybrid.editor.model.scene import Scene, Snapshot
from hybrid.editor.patches.compare import differing_fields
from hybrid.editor.patches.patch import Patch

_MOST_NAMED = 20


def revert(scene: Scene, patch: Patch, later: Iterable[Patch] = ()) -> None:
    """Raises SceneError, and changes nothing, if later work touched the same things or builds on them."""
    conflicts = list(_touched(scene, patch, patch.after))
    if conflicts and not any(_touched(scene, patch, patch.before)):
        raise SceneError("cannot revert: these changes are not in the scene, or were taken back already")
    if not conflicts:
        conflicts = list(_dependants(scene, patch))
    if conflicts:
        rest = f"; and {len(conflicts) - _MOST_NAMED} more" if len(conflicts) > _MOST_NAMED else ""
        raise SceneError(f"cannot revert, because of later work: {'; '.join(conflicts[:_MOST_NAMED])}{rest}")
    if not _carried_on(patch, later):
        raise SceneError("cannot revert: a later run replaced the file, so the objects in it are that run's")
    _write_before(scene, patch)


def _carried_on(patch: Patch, later: Iterable[Patch]) -> bool:
    """Whether the next patch to touch each node found it as this one left it. `later` is newest first."""
    ours, found = _changed(patch), dict[str, Node | None]()
    for each in later:
        found |= {id: each.before.nodes.get(id) for id in set(_changed(each)).intersection(ours)}
    pairs = ((patch.after.nodes.get(id), next_before) for id, next_before in found.items())
    return all(not differing_fields(left, met) if left and met else left is met for left, met in pairs)


def replay(scene: Scene, patch: Patch) -> None:
    """Put a copy's nodes as the patch left them, for a picture. Raises SceneError if they are gone."""
    left = {id: node for id, node in patch.after.nodes.items() if id in scene.nodes}
    if patch.after.nodes and not any(scene.nodes[id].prefab == node.prefab for id, node in left.items()):
        raise SceneError("the scene's file no longer holds what this run made")
    for id, node in left.items():
        now = scene.nodes[id]
        scene.write("nodes", id, node._replace(parent=now.parent, mesh=now.mesh, origin=now.origin))
    for name, material in patch.after.materials.items():
        scene.write("materials", name, material)


def rewind(scene: Scene, patch: Patch) -> None:
    """Revert whatever has happened since, and drop what cannot stay. It is for pictures, on a copy."""
    _write_before(scene, patch)
    rooted = {node.id for root in scene.children(None) for node in scene.subtree(root.id)}
    for id in scene.nodes.keys() - rooted:
        scene.write("nodes", id, None)
    for node in list(scene.nodes.values()):
        for name in _materials(node) - scene.materials.keys():
            scene.write("materials", name, patch.after.materials.get(name) or Material(name))


def _write_before(scene: Scene, patch: Patch) -> None:
    for id in _changed(patch):
        old, now = patch.before.nodes.get(id), scene.nodes.get(id)
        if old and now and id not in patch.lost:
            old = old._replace(mesh=now.mesh, origin=now.origin)
        scene.write("nodes", id, old)
        scene.last_serial = max(scene.last_serial, serial(id))
    for name in {**patch.before.materials, **patch.after.materials}:
        scene.write("materials", name, patch.before.materials.get(name))
    for key, fields in _changed_settings(patch).items():
        merged = _fields(scene.settings[key]) | {
            f: _fields(patch.before.settings[key]).get(f) for f in fields
        }
        kept = {field: value for field, value in merged.items() if value is not None}
        scene.write("settings", key, Environment(**kept) if key == "environment" else kept)


def _changed(patch: Patch) -> list[str]:
    """The nodes that it changed, without those that it holds only as the owners of others."""
    before, after = patch.before.nodes, patch.after.nodes
    return [
        id
        for id in sorted({*before, *after}, key=serial)
        if id in patch.lost or id not in before or differing_fields(before[id], after[id])
    ]


def _fields(setting: Environment | dict[str, str]) -> dict[str, Any]:
    return asdict(setting) if isinstance(setting, Environment) else setting


def _changed_settings(patch: Patch) -> dict[str, list[str]]:
    """Each field of the environment, and each prefab, is taken back by itself."""
    pairs = {
        key: (_fields(old), _fields(patch.after.settings[key])) for key, old in patch.before.settings.items()
    }
    return {key: [f for f in {**old, **new} if old.get(f) != new.get(f)] for key, (old, new) in pairs.items()}


def _touched(scene: Scene, patch: Patch, side: Snapshot) -> Iterator[str]:
    """What the patch changed that is not now as it is on that side of the patch."""
    for id in _changed(patch):
        then, now = side.nodes.get(id), scene.nodes.get(id)
        if then and now:
            if fields := differing_fields(then, now):
                renamed = f", now {_named(now)}," if "name" in fields else ""
                yield f"{_named(then)}{renamed} was changed ({', '.join(fields)})"
        elif node := then or now:
            yield f"{_named(node)} was {'deleted' if then else 'put back'}"
    for name in {**patch.before.materials, **patch.after.materials}:
        if scene.materials.get(name) != side.materials.get(name):
            yield f"the material {printable(name)} was changed"
    for key, fields in _changed_settings(patch).items():
        for field in fields:
            if _fields(scene.settings[key]).get(field) != _fields(side.settings[key]).get(field):
                yield f"the setting {key}.{printable(field)} was changed"


def _dependants(scene: Scene, patch: Patch) -> Iterator[str]:
    """What would be left without its parent, its material or the object that it refers to."""
    trial = Scene.of(scene.snapshot())
    _write_before(trial, patch)
    gone = {id: scene.nodes[id] for id in patch.after.nodes if id not in trial.nodes and id in scene.nodes}
    for node in trial.nodes.values():
        if node.parent in gone:
            yield f"{_named(node)} was put under {_named(gone[node.parent])}"
        elif node.parent is not None and node.parent not in trial.nodes:
            yield f"the parent of {_named(node)}, {node.parent}, was deleted"
        for name in sorted(_materials(node) - trial.materials.keys()):
            yield f"{_named(node)} needs the material {printable(name)}"
        for kind, _, link in copying.links(node) if node.id not in patch.before.nodes else ():
            if link in gone:
                yield f"the {kind} {_named(node)} refers to {_named(gone[link])}"
    for name, id in trial.settings["prefabs"].items():
        if id in gone:
            yield f"the prefab {printable(name)} was made from {_named(gone[id])}"
    for id, old in patch.before.nodes.items():
        if id in scene.nodes and old.parent != scene.nodes[id].parent and _is_own_ancestor(trial, id):
            yield f"the former parent of {_named(old)} was put under it"


def _is_own_ancestor(scene: Scene, id: str) -> bool:
    seen, node = set(), scene.nodes.get(id)
    while node and node.id not in seen:
        seen.add(node.id)
        node = scene.nodes.get(node.parent or "")
    return node is not None and node.id == id


def _materials(node: Node) -> set[str]:
    return {*filter(None, [node.material]), *(node.mesh.material_names if node.mesh else ())}


def _named(node: Node) -> str:
    return f"{printable(node.name)} ({node.id})" if node.name else node.id
