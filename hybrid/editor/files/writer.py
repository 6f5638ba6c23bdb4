"""A glTF document under construction, into which items of other documents are copied."""

import base64
import copy
import json
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hybrid.editor.files import convert, lines
from hybrid.editor.files.meshes import FileMesh
from hybrid.editor.gltf import schema
from hybrid.editor.gltf.document import Document
from hybrid.editor.gltf.schema import LIGHTS, Json
from hybrid.editor.model.mesh import Floats, Mesh, normals

_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"RIFF": "image/webp",
    b"\xabKTX": "image/ktx2",
}
_FLOAT, _VERTEX_DATA = 5126, 34962


def _key(kind: str, item: Json, readers: Sequence[Json]) -> tuple[str, str]:
    return kind, json.dumps([item, readers], sort_keys=True)


def _extended(value: object) -> Iterator[Json]:
    """The objects in an item that have extensions."""
    if isinstance(value, dict):
        if isinstance(value.get("extensions"), dict):
            yield value
        value = [member for key, member in value.items() if key != "extras"]
    for member in value if isinstance(value, list) else ():
        yield from _extended(member)


class Writer:
    """Equal items and equal bytes are stored once, which is how all copies of a prefab share one mesh."""

    def __init__(self, base: Document, home: Document) -> None:
        """The new document is `base`, edited. `home` is the scene's own file, as opposed to an asset."""
        self.items: dict[str, list[Json]] = defaultdict(list)
        self.materials: dict[str, int] = {}  # the scene's, by name
        self._base, self._home = base, home
        self._extensions: dict[Document, set[str]] = {}  # those that came along from other documents
        self._binary = bytearray()
        self._offsets: dict[bytes, int] = {}
        self._indices: dict[tuple[str, str], int] = {}
        self._copies: dict[tuple[Document, str, int], int] = {}
        self._views: dict[Document, dict[int | None, list[Json]]] = {}
        self._linked: set[Document] = set()
        self._meshes: dict[tuple[Mesh, int | None], int] = {}

    def keep(self, counts: dict[str, int], materials: dict[str, Json], names: dict[int, str]) -> None:
        """Copy the base's own items to the same indices, which extensions unknown to us may rely on.

        The scene's `materials` take the place of the base's own, which have these `names`.
        """
        kept = [(kind, index) for kind, count in counts.items() for index in range(count)]
        for kind, index in kept:
            self._copies[self._base, kind, index] = index
            self.items[kind].append({})
        self.materials = {name: index for index, name in enumerate(materials)}
        self._link_materials(self._home, names)
        self.items["materials"] = [self.translate(self._home, "materials", m) for m in materials.values()]
        for kind, index in kept:
            item = self.translate(self._base, kind, self._base.items(kind)[index], index)
            self.items[kind][index] = item
            self._indices.setdefault(_key(kind, item, self._readers(self._base, kind, index)), index)

    def _link_materials(self, document: Document, names: dict[int, str]) -> None:
        if document not in self._linked:
            self._linked.add(document)
            for index, name in names.items():
                if name in self.materials:
                    self._copies[document, "materials", index] = self.materials[name]

    def add(self, kind: str, item: Json, readers: Sequence[Json] = ()) -> int:
        index = self._indices.setdefault(_key(kind, item, readers), len(self.items[kind]))
        if index == len(self.items[kind]):
            self.items[kind].append(item)
        return index

    def copy(self, document: Document, kind: str, index: int) -> int:
        if (document, kind, index) not in self._copies:
            item = self.translate(document, kind, document.items(kind)[index], index)
            self._copies[document, kind, index] = self.add(kind, item, self._readers(document, kind, index))
        return self._copies[document, kind, index]

    def _readers(self, document: Document, kind: str, index: int) -> Sequence[Json]:
        """The accessors of a buffer view. Views merge only if these match: glTF limits how one is shared."""
        if document not in self._views:
            self._views[document] = defaultdict(list)
            for accessor in document.items("accessors"):
                layout = {key: value for key, value in accessor.items() if key != "bufferView"}
                self._views[document][accessor.get("bufferView")].append(layout)
        return self._views[document][index] if kind == "bufferViews" else ()

    def translate(self, document: Document, kind: str, item: Json, index: int = 0) -> Json:
        """An item with what it refers to copied too. References to nodes and skins are left to the caller."""
        item = copy.deepcopy(item)
        if document is not self._base:
            self._adopt_extensions(document, item)
        for holder, key, target in schema.references(kind, item):
            if target == "buffers":
                holder.update(self._store(bytes(document.slice(holder))))
            elif target not in ("nodes", "skins"):
                holder[key] = self.copy(document, target, holder[key])
        if kind == "images" and item.pop("uri", None) is not None:
            data = document.images[index]
            known = (mime for start, mime in _SIGNATURES.items() if data.startswith(start))
            item["mimeType"] = next(known, item.get("mimeType", "image/png"))
            item["bufferView"] = self.add("bufferViews", self._store(data))
        return item

    def _adopt_extensions(self, document: Document, item: Json) -> None:
        """Note an item's extensions, and drop those that need the rest of an asset's document."""
        used = self._extensions.setdefault(document, {schema.QUANTIZATION})  # which no item names
        left_behind = set() if document is self._home else {*document.json.get("extensions", {})} - {LIGHTS}
        for holder in _extended(item):
            holder["extensions"] = {k: v for k, v in holder["extensions"].items() if k not in left_behind}
            used.update(holder["extensions"])
            if not holder["extensions"]:
                del holder["extensions"]

    def declared(self, key: str) -> list[str]:
        """The extensionsUsed or extensionsRequired of all that was copied."""
        adopted = (n for d, used in self._extensions.items() for n in d.json.get(key, []) if n in used)
        return [*self._base.json.get(key, []), *adopted]

    def mesh(self, mesh: Mesh, material: int | None = None) -> int | None:
        """The index of a mesh, or of a twin with the same vertices and another material."""
        if (mesh, material) not in self._meshes:
            if material is not None and (plain := self.mesh(mesh)) is not None:
                twin = copy.deepcopy(self.items["meshes"][plain])
                for primitive in twin["primitives"]:
                    primitive["material"] = material
                index = self.add("meshes", twin)
            elif isinstance(mesh, FileMesh):
                self._link_materials(mesh.document, mesh.names)
                index = self.copy(mesh.document, "meshes", mesh.index)
            elif len(mesh.triangles):
                index = self.add("meshes", {"name": mesh.name, "primitives": self._primitives(mesh)})
            else:
                return None
            self._meshes[mesh, material] = index
        return self._meshes[mesh, material]

    def _primitives(self, mesh: Mesh) -> list[Json]:
        return [
            {
                "attributes": {
                    "POSITION": self._vectors(surface.triangles.reshape(-1, 3)),
                    "NORMAL": self._vectors(normals(surface.triangles).repeat(3, axis=0)),
                },
                "material": self.add("materials", convert.write_material(surface.material)),
            }
            for surface in mesh.surfaces
            if len(surface.triangles)
        ]

    def _vectors(self, vectors: Floats) -> int:
        values = np.asarray(vectors, "<f4")
        limits = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        layout = {"componentType": _FLOAT, "count": len(values), "type": "VEC3", **limits}
        view = self.add("bufferViews", {**self._store(values.tobytes()), "target": _VERTEX_DATA}, [layout])
        return self.add("accessors", {"bufferView": view, **layout})

    def _store(self, data: bytes) -> Json:
        if data not in self._offsets:
            self._offsets[data] = len(self._binary)
            self._binary += data + bytes(-len(data) % 4)
        return {"buffer": 0, "byteOffset": self._offsets[data], "byteLength": len(data)}

    def encode(self, root: Json, nodes: list[str], binary: bool) -> bytes:
        """The file's content. Both forms hold their buffers and images, so there is one file to move."""
        root.pop("buffers", None)
        if self._binary:
            first = (self._base.items("buffers") or [{}])[0]
            buffer: Json = {key: first[key] for key in ("name", "extras") if key in first}
            if not binary:
                buffer["uri"] = (
                    "data:application/octet-stream;base64," + base64.b64encode(self._binary).decode()
                )
            root["buffers"] = [{**buffer, "byteLength": len(self._binary)}]
        text = lines.document(root, nodes)
        if not binary:
            return text
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._binary))]
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks if data)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
