"""From a scene back to glTF: the opened document, with the edits applied."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from hybrid.editor.files import convert, extras, lines
from hybrid.editor.files.links import SINGLE_ROOT, Links, may_hide_node_numbers
from hybrid.editor.files.load import kept_count, material_names, read_pose
from hybrid.editor.files.writer import Writer
from hybrid.editor.gltf.document import Document
from hybrid.editor.gltf.schema import LIGHTS, VISIBILITY, Json
from hybrid.editor.model import maths
from hybrid.editor.model.maths import ONE, ZERO, Vec3
from hybrid.editor.model.records import Node, Origin, serial
from hybrid.editor.model.scene import Snapshot

_KINDS = ("bufferViews", "accessors", "images", "samplers", "textures", "meshes", "cameras", "lights")
_POSE = ("translation", "rotation", "scale", "matrix")
_PLAIN = {"name", *_POSE, "mesh", "children", "extras"}
_KEY_ORDER = {key: place for place, key in enumerate(("name", *_POSE, "mesh", "children"))}
_DELETED = {"name": "(deleted)"}

# The indices that a node's line holds: its own mesh, that mesh with its material, and its children.
_Indices = tuple[int | None, int | None, list[int] | None]


class Encoder:
    """Encodes one scene again and again, and reuses the line of each node that has not changed."""

    def __init__(self, base: Document, opened: Mapping[str, Node], home: Document | None = None) -> None:
        """`opened` are the nodes as `base` holds them. Materials come from `home`, if not from `base`."""
        self.base, self.opened, self.home = base, opened, home or base
        self.lines: dict[str, tuple[Node, _Indices, str]] = {}

    def encode(self, scene: Snapshot, last_serial: int, binary: bool) -> bytes:
        return _Encoding(self, scene).content(last_serial, binary)


def is_plain(item: Json) -> bool:
    """Whether a glTF node holds nothing but what the editor's own record of it holds."""
    return item.keys() <= _PLAIN and extras.is_open(item)


def _set(item: Json, key: str, value: Any) -> None:
    """glTF forbids empty lists."""
    if value:
        item[key] = value
    else:
        item.pop(key, None)


def _set_extension(item: Json, name: str, fields: Json | None) -> None:
    extensions = dict(item.get("extensions", {}))
    if fields:
        extensions[name] = {**extensions.get(name, {}), **fields}
    else:
        extensions.pop(name, None)
    _set(item, "extensions", extensions)


class _Encoding:
    def __init__(self, encoder: Encoder, scene: Snapshot) -> None:
        self._encoder, self._scene, self._base = encoder, scene, encoder.base
        self._base_nodes = encoder.base.items("nodes")
        self._writer = Writer(encoder.base, encoder.home)
        self._kept = {kind: kept_count(self._base, kind) for kind in _KINDS}
        self._keep_materials(encoder.home)
        self._order = self._ordered()
        origins = [entry.origin if isinstance(entry, Node) else entry for entry in self._order]
        self._links = Links(self._writer, self._base, origins)
        self._children: dict[str | None, list[int]] = defaultdict(list)
        for index, entry in enumerate(self._order):
            if isinstance(entry, Node):
                self._children[entry.parent].append(index)
        self._nested: set[int] = set()
        self._extensions: dict[str, None] = {}

    def _keep_materials(self, home: Document) -> None:
        materials, names = self._scene.materials, material_names(home)
        originals = {name: home.items("materials")[i] for i, name in names.items() if name in materials}
        order = [*originals, *sorted(materials.keys() - originals.keys())]
        items = {name: convert.write_material(materials[name], originals.get(name)) for name in order}
        self._writer.keep(self._kept, items, names)
        self._kept["materials"] = len(items)

    def _ordered(self) -> list[Node | Origin | None]:
        """The file's surviving nodes keep their order; those outside the edited scene are carried along.

        None stands for a deleted node whose number must stay taken.
        """
        base, items = self._base, self._base_nodes
        edited = base.roots()
        for index in edited:
            edited.extend(items[index].get("children", ()))
        own: list[Node | Origin | None] = [None] * len(items)
        for index in set(range(len(items))).difference(edited):
            own[index] = Origin(base, index)
        added = []
        for node in self._scene.nodes.values():
            if (origin := node.origin) and origin.document is base and not origin.instance:
                own[origin.node] = node
            else:
                added.append(node)
        kept = own if may_hide_node_numbers(base) else filter(None, own)
        return [*kept, *sorted(added, key=lambda node: serial(node.id))]

    def content(self, last_serial: int, binary: bool) -> bytes:
        items, settings = self._writer.items, self._scene.settings
        root = {key: value for key, value in self._base.json.items() if key != "nodes"}
        root["asset"] = dict(root["asset"])
        nodes = self._lines()
        items["scenes"] = self._scenes(root)
        items["animations"] = self._links.animations()
        for kind in (*self._kept, "scenes", "skins", "animations"):
            if kind != "lights":
                _set(root, kind, items[kind])
        _set_extension(root, LIGHTS, {"lights": items["lights"]} if items["lights"] else None)
        holds = {SINGLE_ROOT: self._has_single_root(), LIGHTS: bool(items["lights"])}
        for key, ours in (("extensionsUsed", self._extensions), ("extensionsRequired", {})):
            names = dict.fromkeys([*self._writer.declared(key), *ours])
            _set(root, key, [name for name in names if holds.get(name, True)])
        data = extras.DocumentData(
            last_serial=last_serial,
            environment=settings["environment"],
            prefabs=settings["prefabs"],
            kept={kind: (count, len(items[kind])) for kind, count in self._kept.items() if items[kind]},
        )
        extras.write_document(root, data)
        return self._writer.encode(root, nodes, binary)

    def _has_single_root(self) -> bool:
        """Godot's rule: one scene, whose only root is node 0, with no transform."""
        if [scene.get("nodes") for scene in self._writer.items["scenes"]] != [[0]]:
            return False
        return isinstance(first := self._order[0], Node) and first.matrix() == maths.IDENTITY

    def _scenes(self, root: Json) -> list[Json]:
        scenes: list[Json] = [dict(scene) for scene in root.get("scenes") or [{}]]
        edited = scenes[root.setdefault("scene", 0)]
        for scene in scenes:
            roots = self._links.survivors(Origin(self._base, 0), scene.get("nodes", []))
            roots = _in_order(self._children[None], roots) if scene is edited else roots
            _set(scene, "nodes", [index for index in roots if index not in self._nested])
        _set(edited, "name", self._scene.settings["name"])
        return scenes

    def _lines(self) -> list[str]:
        known, written = self._encoder.lines, []
        for entry in self._order:
            if not isinstance(entry, Node):
                written.append(self._line(self._links.node(entry) if entry else _DELETED))
                continue
            indices = self._indices(entry)
            last = known.get(entry.id)
            if last and last[0] is entry and last[1] == indices:
                written.append(last[2])
                continue
            item = self._as_opened(entry, indices) or self._item(entry, indices)
            written.append(self._line(item))
            if item.keys() <= _PLAIN:  # any other key may hold an index that `indices` lacks
                known[entry.id] = entry, indices, written[-1]
        for id in known.keys() - self._scene.nodes.keys() if len(known) > len(written) else ():
            del known[id]
        return written

    def _line(self, item: Json) -> str:
        if "extensions" in item:
            self._extensions.update(dict.fromkeys(item["extensions"]))
        if "children" in item:
            self._nested.update(item["children"])
        return lines.line(item)

    def _indices(self, node: Node) -> _Indices:
        own = shown = self._writer.mesh(node.mesh) if node.mesh else None
        if node.mesh and node.material:
            shown = self._writer.mesh(node.mesh, self._writer.materials[node.material])
        if children := self._children.get(node.id):
            self._nested.update(children)
            if node.origin:
                earlier = self._links.survivors(node.origin, node.origin.item().get("children", []))
                children = _in_order(children, earlier)
        return own, shown, children

    def _as_opened(self, node: Node, indices: _Indices) -> Json | None:
        """The file's own item, if it needs no change."""
        if not node.origin or node is not self._encoder.opened.get(node.id):
            return None
        item, (own, shown, children) = self._base_nodes[node.origin.node], indices
        try:
            stored = item["extras"][extras.KEY]
            same = stored["id"] == node.id and stored.get("own_mesh") == (node.material and own)
        except (KeyError, TypeError):  # the editor has not saved this node before
            return None
        same = same and item.get("mesh") == shown and item.get("children") == children
        return item if same and item.keys() <= _PLAIN else None

    def _item(self, node: Node, indices: _Indices) -> Json:
        own, shown, children = indices
        item = node.origin.item() if node.origin else {}
        if node.origin and not is_plain(item):
            item = self._links.node(node.origin, without="mesh")
        else:
            item = {key: value for key, value in item.items() if key != "mesh"}
        _set(item, "name", node.name)
        _set(item, "children", children)
        if shown is not None:
            item["mesh"] = shown
        rotation = _write_pose(item, node)
        self._write_attachments(item, node)
        stored = extras.of_node(node, own if node.material else None, rotation)
        # Extras that are not an object are not worth wrapping just to store an id.
        if extras.is_open(item) or node.properties != extras.properties(item) or len(stored) > 2:
            item.pop("extras", None)
            item["extras"] = {**node.properties, extras.KEY: stored}
        return {key: item[key] for key in sorted(item, key=lambda key: _KEY_ORDER.get(key, len(_KEY_ORDER)))}

    def _write_attachments(self, item: Json, node: Node) -> None:
        writer, extensions = self._writer, item.get("extensions", {})
        if node.camera:
            old = writer.items["cameras"][item["camera"]] if "camera" in item else None
            if (camera := convert.write_camera(node.camera, old)) != old:
                item["camera"] = writer.add("cameras", camera)
        if node.light:
            old = writer.items["lights"][extensions[LIGHTS]["light"]] if LIGHTS in extensions else None
            if (light := convert.write_light(node.light, old)) != old:
                _set_extension(item, LIGHTS, {"light": writer.add("lights", light)})
        if node.visible != extensions.get(VISIBILITY, {}).get("visible", True):
            _set_extension(item, VISIBILITY, {"visible": node.visible})


def _write_pose(item: Json, node: Node) -> Vec3 | None:
    """Unedited numbers stay as they were. Returns the angles, if they would read back as others."""
    old = read_pose(item)
    if old == (node.position, node.rotation, node.scale, node.shear):
        return None
    if node.shear or "matrix" in item:
        for key in _POSE:
            item.pop(key, None)
        old = (ZERO, ZERO, ONE, None)
    if node.shear:
        matrix = (*node.matrix(), 0.0, 0.0, 0.0, 1.0)
        item["matrix"] = [matrix[4 * row + column] for column in range(4) for row in range(4)]
        return None
    if node.position != old[0]:
        _set(item, "translation", node.position != ZERO and node.position)
    if node.scale != old[2]:
        _set(item, "scale", node.scale != ONE and node.scale)
    if node.rotation == old[1]:
        return None
    quaternion = maths.to_quaternion(node.rotation)
    _set(item, "rotation", node.rotation != ZERO and quaternion)
    return node.rotation if maths.from_quaternion(quaternion) != node.rotation else None


def _in_order(members: list[int], earlier: list[int]) -> list[int]:
    """`members`, those that were there before first and as they were."""
    present = set(members)
    return list(dict.fromkeys([*(index for index in earlier if index in present), *members]))
