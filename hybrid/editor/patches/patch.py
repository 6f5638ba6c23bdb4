"""One run's changes, as a value that can be stored and outlives the process."""

import dataclasses
import itertools
import json
import operator
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

from hybrid import Change, Changes
from hybrid.changes.files import Kind
from hybrid.editor.errors import SceneError
from hybrid.editor.gltf.document import Document
from hybrid.editor.model import copying
from hybrid.editor.model.changes import Difference
from hybrid.editor.model.material import Material
from hybrid.editor.model.records import Environment, Node
from hybrid.editor.model.scene import Scene, Snapshot
from hybrid.editor.patches import geometry

VERSION = 1
_FIELDS = Node._fields[: Node._fields.index("mesh")]  # the rest is geometry


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Patch:
    """What one script changed in a scene. It never changes, so any thread may read or encode it."""

    # The records that it changed, before and after. Both also hold the unchanged owners of changed parts.
    before: Snapshot
    after: Snapshot
    # The nodes whose geometry must be put back with them. The others keep what they have by then.
    lost: frozenset[str]
    home: Document

    @cached_property
    def difference(self) -> Difference:
        return Difference.between(self.before, self.after)

    def change_set(self, scene: str) -> Changes:
        before, after, found = self.before, self.after, self.difference

        def entry(kind: Kind, id: str, fields: Iterable[str]) -> Change:
            old, new = before.nodes.get(id), after.nodes.get(id)
            values = {field: (_shown(old, field), _shown(new, field)) for field in fields}
            node = new or before.nodes[id]
            return Change(kind, node.name, node.prefab or "", values, scene, id)

        def setting(name: str) -> Change:
            material = name.removeprefix("material ")
            old, new = (
                _data(side.settings[name] if name in side.settings else side.materials.get(material)) or {}
                for side in (before, after)
            )
            values = {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
            return Change("changed", name, "setting", values, scene)

        entries = [
            *(entry("added", each.id, ["position"]) for each in found.added),
            *(entry("changed", each.id, self._fields(each.id)) for each in found.changed),
            *(entry("removed", each.id, ["position"]) for each in found.removed),
            *map(setting, found.settings),
        ]
        return Changes(entries=entries, record=self.to_bytes())

    def _fields(self, id: str) -> list[str]:
        differs = map(operator.ne, self.before.nodes[id][:-1], self.after.nodes[id])  # the last is the origin
        return list(itertools.compress(Node._fields, differs)) or ["contents"]

    def to_bytes(self) -> bytes:
        """A line of JSON, and then a GLB if it has to carry geometry."""
        packed = geometry.pack([self.before.nodes[id] for id in sorted(self.lost)], self.home)
        header = {
            "version": VERSION,
            "fields": _FIELDS,
            "before": _rows(self.before),
            "after": _rows(self.after),
            "lost": sorted(self.lost),
            "glb_nodes": packed.nodes,
            "glb_meshes": packed.meshes,
        }
        try:
            text = to_json(header)
        except PydanticSerializationError:  # half an emoji in a name, which only the slower encoder takes
            text = json.dumps(header, default=_plain).encode()
        return text + b"\n" + packed.glb

    @classmethod
    def from_bytes(cls, data: bytes) -> "Patch":
        """Raises SceneError if the data is damaged, or of another version."""
        text, _, glb = data.partition(b"\n")
        try:
            header = json.loads(text)
            if (version := header["version"]) != VERSION:
                raise SceneError(f"it has version {version}, and this Hybrid reads version {VERSION}")
            before, after = (_records(header[side], header["fields"]) for side in ("before", "after"))
            packed = geometry.Packed(glb, header["glb_nodes"], header["glb_meshes"])
            before.nodes.update(geometry.unpack(packed, {id: before.nodes[id] for id in header["lost"]}))
        except SceneError as error:
            raise SceneError(f"cannot read the patch: {error}") from None
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise SceneError("cannot read the patch: it is damaged") from None
        return cls(before, after, frozenset(header["lost"]), Document())


def record(scene: Scene, home: Document) -> Patch | None:
    """What the scene's writes add up to. The cost follows their number, not the size of the scene."""
    before, after = Snapshot({}, {}, {}), Snapshot({}, {}, {})
    step = scene.difference()
    for (table, key), (old, new) in step.items():
        if old is not None:
            getattr(before, table)[key] = old
        if new is not None:
            getattr(after, table)[key] = new
    if not step:
        return None
    lost = {id for id, old in before.nodes.items() if not _same_geometry(old, after.nodes.get(id))}
    rig = _rest_of_rigs(scene, [before.nodes[id] for id in lost])
    parts = [node for side in (before, after) for node in side.nodes.values() if node.part]
    for node in (*rig, *_owners(scene, [*parts, *rig])):
        if ("nodes", node.id) not in step:
            before.nodes[node.id] = after.nodes[node.id] = node
    return Patch(before, after, frozenset(lost.union(node.id for node in rig)), home)


def _same_geometry(old: Node, new: Node | None) -> bool:
    return new is not None and old.mesh is new.mesh and old.origin == new.origin


def _rest_of_rigs(scene: Scene, lost: list[Node]) -> list[Node]:
    """A skin can come back only together with its joints, and they with every other skin on them."""
    joints = {joint for node in lost for joint in copying.joints(node)}
    found: dict[str, Node] = {}
    while joints and (
        more := [
            node
            for node in scene.nodes.values()
            if node.id not in found and (node.origin in joints or not joints.isdisjoint(copying.joints(node)))
        ]
    ):
        found.update((node.id, node) for node in more)
        joints.update(joint for node in more for joint in copying.joints(node))
    return list(found.values())


def _owners(scene: Scene, parts: Iterable[Node]) -> Iterable[Node]:
    """The nodes above these parts, up to the objects that own them."""
    found: dict[str, Node] = {}
    for node in parts:
        while node.part and node.parent not in found and (parent := scene.nodes.get(node.parent or "")):
            node = found[parent.id] = parent
    return found.values()


def _rows(side: Snapshot) -> dict[str, Any]:
    count = len(_FIELDS)
    return {**side._asdict(), "nodes": [node[:count] for node in side.nodes.values()]}


def _shown(node: Node | None, field: str) -> Any:
    return _data(getattr(node, field)) if node and field in _FIELDS else None


def _data(value: Any) -> Any:
    return to_jsonable_python(value, fallback=_plain) if not isinstance(value, str) else value


def _plain(record: object) -> object:
    return record.model_dump(mode="json") if isinstance(record, BaseModel) else vars(record)


class _Stored(NamedTuple):
    nodes: list[Node]
    materials: dict[str, Material]
    environment: Environment | None
    prefabs: dict[str, str] | None


@cache
def _validator() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored, config=ConfigDict(arbitrary_types_allowed=True))


def _records(rows: dict[str, Any], fields: list[str]) -> Snapshot:
    nodes, settings = [dict(zip(fields, row, strict=True)) for row in rows["nodes"]], rows["settings"]
    stored = _validator().validate_python(
        (nodes, rows["materials"], settings.get("environment"), settings.get("prefabs"))
    )
    settings = {key: getattr(stored, key) for key in settings}
    return Snapshot({node.id: node for node in stored.nodes}, stored.materials, settings)
