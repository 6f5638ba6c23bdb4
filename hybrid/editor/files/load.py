"""From a glTF document to a scene."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hybrid.editor.errors import SceneError
from hybrid.editor.files import convert, extras
from hybrid.editor.files.meshes import FileMesh, Textures, read_instances
from hybrid.editor.gltf.document import Document, reading
from hybrid.editor.gltf.schema import INSTANCING, LIGHTS, VISIBILITY, Json, name_of
from hybrid.editor.model import maths
from hybrid.editor.model.maths import Matrix, Vec3, vec
from hybrid.editor.model.records import Node, Origin, serial
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.shapes import Terrain


def open_file(path: Path, folders: Sequence[Path], editable_materials: bool = True) -> tuple[Document, Scene]:
    with reading(path):
        return load(path.read_bytes(), path, folders, editable_materials)


def load(
    content: bytes, path: Path, folders: Sequence[Path], editable_materials: bool = True
) -> tuple[Document, Scene]:
    """Call it inside `reading`, which explains what goes wrong."""
    document = Document.parse(content, path, folders)
    return document, _Loader(document, editable_materials).scene()


def kept_count(document: Document, kind: str) -> int:
    """How many items of a kind are the file's own, and so are saved whether or not they are used."""
    count = len(document.items(kind))
    kept, total = extras.read(extras.holder(document.json), extras.DocumentData).kept.get(kind, (0, -1))
    return min(kept, count) if total == count else count


def material_names(document: Document) -> dict[int, str]:
    """A distinct name for each of the file's own materials."""
    names: dict[str, int] = {}
    for index, item in enumerate(document.items("materials")[: kept_count(document, "materials")]):
        name = str(item.get("name") or "material")
        while name in names:
            name = f"{name}.{index}"
        names[name] = index
    return {index: name for name, index in names.items()}


def read_pose(item: Json) -> tuple[Vec3, Vec3, Vec3, Matrix | None]:
    """Position, rotation, scale and shear."""
    if "matrix" not in item:
        rotation = maths.from_quaternion(item["rotation"]) if "rotation" in item else maths.ZERO
        return vec(item.get("translation", maths.ZERO)), rotation, vec(item.get("scale", maths.ONE)), None
    matrix = tuple(float(item["matrix"][4 * column + row]) for row in range(3) for column in range(4))
    pose = maths.decompose(matrix)
    if not maths.determinant(matrix):
        return *pose, None
    rest = maths.multiply(maths.invert(maths.compose(*pose)), matrix)
    shear = tuple(0.0 if place % 4 == 3 else number for place, number in enumerate(rest))
    return *pose, shear if math.dist(shear, maths.IDENTITY) > 1e-4 else None


class _Loader:
    def __init__(self, document: Document, editable_materials: bool) -> None:
        self._document = document
        self._names = material_names(document) if editable_materials else {}
        textures, count = Textures(document), len(document.items("meshes"))
        self._meshes = [FileMesh(document, index, textures, self._names) for index in range(count)]
        self._scene = Scene()

    def scene(self) -> Scene:
        document, scene = self._document, self._scene
        stored = extras.read(extras.holder(document.json), extras.DocumentData)
        name = name_of((document.items("scenes") or [{}])[document.json.get("scene", 0)])
        scene.settings.update(name=name, environment=stored.environment, prefabs=stored.prefabs)
        for index, item in enumerate(document.items("materials")):
            material = convert.read_material(item, self._names.get(index, ""))
            if material.name:
                scene.materials[material.name] = material

        items = document.items("nodes")
        data = [extras.read(item, extras.NodeData) for item in items]
        # Another program may have copied a node with its id: the first one keeps it.
        claims = {
            d.id: i for i, d in reversed(list(enumerate(data))) if re.fullmatch(r"o[1-9][0-9]{0,14}", d.id)
        }
        scene.last_serial = max([stored.last_serial, 0, *map(serial, claims)])
        ids = [d.id if claims.get(d.id) == index else scene.new_id() for index, d in enumerate(data)]
        pending: list[tuple[int, str | None]] = [(root, None) for root in document.roots()]
        while pending:
            index, parent = pending.pop()
            scene.put(self._node(index, data[index], ids[index], parent))
            pending.extend((child, ids[index]) for child in items[index].get("children", []))
        for index, item in enumerate(items):
            if "skin" in item:
                skin = document.items("skins")[item["skin"]]
                self._pose(ids[index], [ids[joint] for joint in skin["joints"]], skin)
        scene.writes.clear()
        return scene

    def _pose(self, id: str, joints: list[str], skin: Json) -> None:
        """A skinned mesh is where its joints put it, whatever its own node's transform."""
        scene = self._scene
        if not joints or not {id, *joints} <= scene.nodes.keys() or not maths.determinant(scene.world(id)):
            return
        to_node = maths.invert(scene.world(id))
        pose = np.reshape([maths.multiply(to_node, scene.world(joint)) for joint in joints], (-1, 3, 4))
        if "inverseBindMatrices" in skin:
            binds = self._document.array(skin["inverseBindMatrices"])
            if binds.shape[1] != 16 or len(binds) < len(joints):
                raise SceneError("a skin has fewer inverse bind matrices than joints")
            pose = pose @ binds[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)
        mesh = scene.nodes[id].mesh
        if isinstance(mesh, FileMesh) and not np.allclose(pose, np.eye(3, 4), atol=1e-5):
            scene.update(id, mesh=mesh.varied(pose=pose))

    def _node(self, index: int, data: extras.NodeData, id: str, parent: str | None) -> Node:
        document = self._document
        item = document.items("nodes")[index]
        position, rotation, scale, shear = read_pose(item)
        if (
            data.rotation
            and math.dist(maths.compose(rotation=data.rotation), maths.compose(rotation=rotation)) < 1e-5
        ):
            rotation = data.rotation
        material = data.material if data.material in self._scene.materials else None
        mesh = self._meshes[item["mesh"]] if "mesh" in item else None
        if mesh and material and data.own_mesh is not None:
            mesh = self._own_mesh(mesh, data.own_mesh)
        extensions = item.get("extensions", {})
        if mesh and "weights" in item:
            mesh = mesh.varied(weights=item["weights"])
        if mesh and (attributes := extensions.get(INSTANCING, {}).get("attributes")):
            mesh = mesh.varied(instances=read_instances(document, attributes))
        light = extensions.get(LIGHTS, {}).get("light")
        return Node(
            id,
            name_of(item),
            parent,
            position,
            rotation,
            scale,
            shear,
            mesh=data.shape.mesh() if isinstance(data.shape, Terrain) and self._untouched() else mesh,
            prefab=data.prefab,
            part=data.part and parent is not None,
            visible=bool(extensions.get(VISIBILITY, {}).get("visible", True)),
            tags=data.tags,
            properties=extras.properties(item),
            components=data.components,
            material=material,
            light=None if light is None else convert.read_light(document.items("lights")[light]),
            camera=convert.read_camera(document.items("cameras")[item["camera"]])
            if "camera" in item
            else None,
            shape=data.shape,
            origin=Origin(document, index),
        )

    def _untouched(self) -> bool:
        """Whether the file's meshes are as the editor saved them, with no other program in between."""
        return kept_count(self._document, "meshes") < len(self._meshes)

    def _own_mesh(self, shown: FileMesh, index: int) -> FileMesh:
        """The mesh without its assigned material, unless another program has renumbered the meshes."""
        meshes = self._document.items("meshes")
        if not 0 <= index < len(meshes):
            return shown
        own, seen = ([p["attributes"] for p in meshes[i]["primitives"]] for i in (index, shown.index))
        return self._meshes[index] if own == seen else shown
