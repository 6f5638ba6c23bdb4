"""The meshes of a glTF file, as triangles and colours."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hybrid.editor.errors import SceneError
from hybrid.editor.files.convert import read_material
from hybrid.editor.gltf.document import Document
from hybrid.editor.gltf.schema import INSTANCING, Json, name_of
from hybrid.editor.model.mesh import Floats, Mesh, Surface, bounds_of
from hybrid.editor.model.solids import box_triangles

_TRIANGLES, _STRIP = 4, 5
_MOST_INSTANCED = 1_000_000  # triangles
_PLAIN = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.6, 0.6, 1]}}


class Textures:
    """A file's images, decoded when a picture first needs them."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._decoded: dict[int, NDArray[np.uint8] | None] = {}

    def get(self, index: int) -> NDArray[np.uint8] | None:
        if index not in self._decoded:
            texture = self._document.items("textures")[index]
            holders = (texture, *texture.get("extensions", {}).values())
            image = next((holder["source"] for holder in holders if "source" in holder), None)
            self._decoded[index] = None if image is None else _decode(self._document.images[image])
        return self._decoded[index]


def _decode(data: bytes) -> NDArray[np.uint8] | None:
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
            image.thumbnail((512, 512))
            return np.asarray(image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None  # a GPU format, say: it is still saved, and drawn in the material's plain colour


def read_instances(document: Document, attributes: dict[str, int]) -> Floats:
    """The matrix of each copy that EXT_mesh_gpu_instancing draws."""
    given = {name: np.asarray(document.array(index), dtype=float) for name, index in attributes.items()}
    count = min(map(len, given.values()))
    defaults = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
    at, turn, size = (given.get(name, np.tile(row, (count, 1))) for name, row in defaults.items())
    shapes = [(count, len(row)) for row in defaults.values()]
    if [at.shape, turn.shape, size.shape] != shapes or not np.isfinite(np.hstack([at, turn, size])).all():
        raise SceneError(f"the attributes of its {INSTANCING} are not finite, or do not match in size")
    turn = turn / np.maximum(np.linalg.norm(turn, axis=1, keepdims=True), 1e-9)
    axis, w, axes = turn[:, None, :3], turn[:, None, 3:], np.eye(3) * size[:, None]
    turned = axes + 2 * np.cross(axis, np.cross(axis, axes) + w * axes)
    return np.concatenate([turned, at[:, None]], axis=1).transpose(0, 2, 1)


class Variation(NamedTuple):
    """How one node shows a mesh."""

    weights: Sequence[float] | None = None  # of the morph targets, in place of the mesh's own
    pose: Floats | None = None  # a matrix for each joint
    instances: Floats | None = None  # a matrix for each copy


class FileMesh(Mesh):
    def __init__(
        self,
        document: Document,
        index: int,
        textures: Textures,
        names: dict[int, str],
        variation: Variation = Variation(),  # noqa: B008 (a tuple)
    ) -> None:
        """`names` has the scene's names for the file's editable materials."""
        item = document.items("meshes")[index]
        super().__init__(name_of(item), self._surfaces)
        self.document, self.index, self.names = document, index, names
        self._textures, self._variation = textures, variation
        self._weights = item.get("weights", ()) if variation.weights is None else variation.weights
        used = (primitive.get("material") for primitive in item["primitives"])
        self.material_names = tuple(dict.fromkeys(names[index] for index in used if index in names))
        self._primitives = [
            (primitive, self._faces(primitive))
            for primitive in item["primitives"]
            if primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]
        ]
        self.has_uv = all("TEXCOORD_0" in primitive["attributes"] for primitive in item["primitives"])
        self._mappings = [self._mapping(primitive) for primitive, _ in self._primitives]

    def _faces(self, primitive: Json) -> NDArray[Any]:
        positions = self.document.array(primitive["attributes"]["POSITION"])
        if positions.shape[1] != 3 or not np.isfinite(positions).all():
            raise SceneError(f"meshes[{self.index}] has positions that are not three finite numbers")
        order = self.document.array(primitive["indices"])[:, 0] if "indices" in primitive else None
        order = np.arange(len(positions)) if order is None else order.astype(np.int64)
        shortest = min(len(self.document.array(index)) for index in primitive["attributes"].values())
        if len(order) and not 0 <= order.min() <= order.max() < shortest:
            raise SceneError(f"meshes[{self.index}] has an index beyond its {shortest} vertices")
        mode = primitive.get("mode", _TRIANGLES)
        if mode == _TRIANGLES:
            return order[: len(order) // 3 * 3].reshape(-1, 3)
        i = np.arange(max(len(order) - 2, 0))
        return order[
            np.stack([i, i + 1 + i % 2, i + 2 - i % 2] if mode == _STRIP else [0 * i, i + 1, i + 2], 1)
        ]

    @cached_property
    def triangles(self) -> Floats:
        parts = (self._instanced(self._positions(primitive, faces)) for primitive, faces in self._primitives)
        return np.concatenate([np.empty((0, 3, 3)), *parts])

    def varied(self, **changes: Any) -> "FileMesh":
        variation = self._variation._replace(**changes)
        return FileMesh(self.document, self.index, self._textures, self.names, variation)

    def _is_crowd(self) -> bool:
        """Whether its instances have so many triangles that boxes must stand in for them."""
        instances, triangles = self._variation.instances, sum(len(faces) for _, faces in self._primitives)
        return instances is not None and len(instances) * triangles > _MOST_INSTANCED

    def _instanced(self, triangles: Floats) -> Floats:
        if (matrices := self._variation.instances) is None or not len(triangles):
            return triangles
        if self._is_crowd():
            triangles = box_triangles(bounds_of(triangles))
        points = triangles.reshape(-1, 3) @ matrices[..., :3].transpose(0, 2, 1) + matrices[:, None, :, 3]
        return np.asarray(points.reshape(-1, 3, 3))

    def _positions(self, primitive: Json, faces: NDArray[Any]) -> Floats:
        attributes, pose = primitive["attributes"], self._variation.pose
        points = np.asarray(self.document.array(attributes["POSITION"]), dtype=float)
        for weight, target in zip(self._weights, primitive.get("targets", ()), strict=False):
            if weight and "POSITION" in target:
                offsets = self.document.array(target["POSITION"])
                if offsets.shape != points.shape or not np.isfinite(offsets).all():
                    raise SceneError(f"meshes[{self.index}] has a morph target that does not fit it")
                points = points + weight * offsets.astype(float)
        if pose is not None and {"JOINTS_0", "WEIGHTS_0"} <= attributes.keys():
            joints, weights = (self.document.array(attributes[name]) for name in ("JOINTS_0", "WEIGHTS_0"))
            blend = np.einsum("vj,vjab->vab", weights, pose.take(joints, axis=0, mode="clip"))
            blend /= np.maximum(weights.sum(axis=1), 1e-9)[:, None, None]
            points = np.einsum("vab,vb->va", blend[..., :3], points) + blend[..., 3]
        return np.asarray(points[faces])

    def _attribute(self, primitive: Json, name: str, faces: NDArray[Any]) -> Floats:
        return np.asarray(self.document.array(primitive["attributes"][name])[faces], dtype=float)

    def _mapping(self, primitive: Json) -> tuple[int, Floats] | None:
        """The base colour texture, and each vertex's place in it."""
        reference = self._material(primitive).get("pbrMetallicRoughness", {}).get("baseColorTexture")
        if reference is None:
            return None
        change = reference.get("extensions", {}).get("KHR_texture_transform", {})
        channel = primitive["attributes"].get(
            f"TEXCOORD_{change.get('texCoord', reference.get('texCoord', 0))}"
        )
        if channel is None:
            return None
        sin, cos = math.sin(change.get("rotation", 0)), math.cos(change.get("rotation", 0))
        uv = self.document.array(channel) * change.get("scale", 1) @ np.array([[cos, -sin], [sin, cos]])
        return reference["index"], uv + change.get("offset", 0)

    def _material(self, primitive: Json) -> Json:
        return self.document.items("materials")[primitive["material"]] if "material" in primitive else _PLAIN

    def _surfaces(self) -> list[Surface]:
        surfaces = []
        for (primitive, faces), mapping in zip(self._primitives, self._mappings, strict=True):
            name = self.names.get(primitive.get("material", -1), "")
            triangles = self._instanced(self._positions(primitive, faces))
            material = read_material(self._material(primitive), name)
            surface = Surface(triangles, material, editable=bool(name))
            if len(faces) and not self._is_crowd():
                repeated = np.tile(faces, (len(triangles) // len(faces), 1))
                if mapping:
                    surface = replace(
                        surface, texture=self._textures.get(mapping[0]), uv=mapping[1][repeated]
                    )
                if "COLOR_0" in primitive["attributes"]:
                    colors = self._attribute(primitive, "COLOR_0", repeated)
                    surface = replace(surface, tint=colors[..., :3].mean(axis=1))
            surfaces.append(surface)
        return surfaces
