"""Data for the game: typed components, and loose properties that engines import from glTF extras."""

from typing import Any

from hybrid.editor.errors import SceneError
from hybrid.editor.files import extras
from hybrid.editor.gltf.checks import deeper_than
from hybrid.editor.model.scene import Scene
from hybrid.editor.tools.common import Affected
from hybrid.editor.tools.group import Group

tools = Group("components")
_DEEPEST = 100  # with the levels around it in a file, it stays within what the editor opens


@tools.edit
def add_component(scene: Scene, ids: list[str], type: str, fields: dict[str, Any] | None = None) -> Affected:
    """Attach a behaviour of any type to objects: a rigidbody, collider, script, audio source, health...

    Args:
        fields: Its settings. A "collider" with {"solid": false} lets rays and walkers through.
    """
    if type in ("light", "camera"):
        raise SceneError(f"use create_{type} for that")
    for id in dict.fromkeys(ids):
        components = scene.get(id).components
        if type in components:
            raise SceneError(f"{id} already has a {type!r} component: use update_component")
        scene.update(id, components={**components, type: _storable(fields or {})})
    return Affected(len(set(ids)))


@tools.edit
def update_component(scene: Scene, ids: list[str], type: str, fields: dict[str, Any]) -> Affected:
    """Change some settings of an existing component, such as a mass or speed. Its other fields stay."""
    for id in ids:
        components = _having(scene, id, type)
        scene.update(id, components={**components, type: {**components[type], **_storable(fields)}})
    return Affected(len(set(ids)))


@tools.edit
def remove_component(scene: Scene, ids: list[str], type: str) -> Affected:
    """Strip a behaviour, such as a collider or script, off objects."""
    for id in dict.fromkeys(ids):
        scene.update(
            id, components={key: value for key, value in _having(scene, id, type).items() if key != type}
        )
    return Affected(len(set(ids)))


@tools.edit
def set_property(scene: Scene, ids: list[str], key: str, value: Any) -> Affected:
    """Store custom data on objects: a metadata attribute with any JSON value, saved in their glTF extras."""
    if key == extras.KEY:
        raise SceneError(f"the key {key!r} holds the editor's own data")
    for id in ids:
        scene.update(id, properties={**scene.get(id).properties, key: _storable(value)})
    return Affected(len(set(ids)))


@tools.edit
def remove_property(scene: Scene, ids: list[str], key: str) -> Affected:
    """Unset a custom metadata attribute on those of the objects that have it."""
    holders = [node for id in dict.fromkeys(ids) if key in (node := scene.get(id)).properties]
    for node in holders:
        scene.update(
            node.id, properties={name: value for name, value in node.properties.items() if name != key}
        )
    return Affected(len(holders))


def _storable(value: Any) -> Any:
    if deeper_than(_DEEPEST, value):
        raise SceneError(f"the value is nested more than {_DEEPEST} levels deep")
    return value


def _having(scene: Scene, id: str, type: str) -> dict[str, dict[str, Any]]:
    components = scene.get(id).components
    if type not in components:
        raise SceneError(f"{id} has no {type!r} component; it has: {', '.join(components) or 'none'}")
    return components
