"""Where glTF items refer to each other."""

from collections.abc import Iterator
from functools import cache
from typing import Any

Json = dict[str, Any]

LIGHTS = "KHR_lights_punctual"
VISIBILITY = "KHR_node_visibility"
INSTANCING = "EXT_mesh_gpu_instancing"
QUANTIZATION = "KHR_mesh_quantization"
COMPONENT_TYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}

_REFERENCES = {
    "accessors": {"bufferView": "bufferViews", "sparse.*.bufferView": "bufferViews"},
    "animations": {
        "samplers.*.input": "accessors",
        "samplers.*.output": "accessors",
        "channels.*.target.node": "nodes",
    },
    "bufferViews": {"buffer": "buffers", "extensions.*.buffer": "buffers"},
    "images": {"bufferView": "bufferViews"},
    "materials": dict.fromkeys(
        ("*.index", "pbrMetallicRoughness.*.index", "extensions.*.*.index"), "textures"
    ),
    "meshes": {
        "primitives.*.attributes.*": "accessors",
        "primitives.*.indices": "accessors",
        "primitives.*.targets.*.*": "accessors",
        "primitives.*.material": "materials",
        "primitives.*.extensions.KHR_draco_mesh_compression.bufferView": "bufferViews",
        "primitives.*.extensions.KHR_materials_variants.mappings.*.material": "materials",
    },
    "nodes": {
        "children.*": "nodes",
        "mesh": "meshes",
        "camera": "cameras",
        "skin": "skins",
        f"extensions.{LIGHTS}.light": "lights",
        f"extensions.{INSTANCING}.attributes.*": "accessors",
        "extensions.MSFT_lod.ids.*": "nodes",
    },
    "scenes": {"nodes.*": "nodes"},
    "skins": {"inverseBindMatrices": "accessors", "joints.*": "nodes", "skeleton": "nodes"},
    "textures": {"sampler": "samplers", "source": "images", "extensions.*.source": "images"},
}


def items(document: Json, kind: str) -> list[Json]:
    holder = document.get("extensions", {}).get(LIGHTS, {}) if kind == "lights" else document
    found: list[Json] = holder.get(kind, [])
    return found


def name_of(item: Json) -> str:
    """Some exporters write null for no name."""
    return "" if item.get("name") is None else str(item["name"])


def references(kind: str, item: Json) -> Iterator[tuple[Any, Any, str]]:
    """Each index in an item: its container, its key there, and the kind that it points to."""
    for field, target in _REFERENCES.get(kind, {}).items():
        if (path := path_of(field))[0] in item or path[0] == "*":
            for holder, key in follow(item, path):
                yield holder, key, target


@cache
def path_of(field: str) -> tuple[str, ...]:
    return tuple(field.rstrip("!").split("."))


def follow(value: Any, path: tuple[str, ...]) -> Iterator[tuple[Any, Any]]:
    """The container and key of each value at a path, in which "*" is any key."""
    keys: list[Any] = []
    if isinstance(value, dict):
        keys = [key for key in value if key == path[0] or (path[0] == "*" and key != "extras")]
    elif isinstance(value, list) and path[0] == "*":
        keys = list(range(len(value)))
    for key in keys:
        if len(path) == 1:
            yield value, key
        else:
            yield from follow(value[key], path[1:])
