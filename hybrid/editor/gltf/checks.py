"""The checks that a document must pass, so that a fault is reported by its place in the file."""

import itertools
from collections.abc import Callable
from typing import Any

from hybrid.editor.errors import SceneError
from hybrid.editor.gltf.schema import (
    COMPONENT_TYPES,
    INSTANCING,
    LIGHTS,
    QUANTIZATION,
    VISIBILITY,
    WIDTHS,
    Json,
    follow,
    items,
    path_of,
    references,
)

# Prefixes of the extensions that a file may require: the editor reads them, or can carry them along unread.
_SUPPORTED = ("KHR_materials_", "KHR_texture_", "EXT_texture_", QUANTIZATION, INSTANCING, LIGHTS, VISIBILITY)
_DEEPEST = 128  # levels of JSON; copying and encoding recurse

Rule = tuple[str, Callable[[Any], bool]]  # what a value must be, and the test of that


def _numbers(count: int) -> Rule:
    return f"{count} numbers", lambda v: isinstance(v, list) and len(v) == count and all(map(_NUMBER[1], v))


def _one_of(*choices: object) -> Rule:
    return f"one of {', '.join(map(str, choices))}", lambda v: v in choices


_LIST: Rule = "a list", lambda v: isinstance(v, list)
_OBJECT: Rule = "an object", lambda v: isinstance(v, dict)
_TEXT: Rule = "a string", lambda v: isinstance(v, str)
_NUMBER: Rule = "a number", lambda v: type(v) in (int, float)
_WHOLE: Rule = "a whole number", lambda v: _NUMBER[1](v) and v >= 0 and v == int(v)

# The fields that the editor reads, containers first. "!" marks one that its container must have.
_DOCUMENT = {
    "extensions": _OBJECT,
    f"extensions.{LIGHTS}": _OBJECT,
    "extensionsUsed": _LIST,
    "extensionsUsed.*": _TEXT,
    "extensionsRequired": _LIST,
    "extensionsRequired.*": _TEXT,
}
_FIELDS: dict[str, dict[str, Rule]] = {
    "accessors": {
        "type!": _one_of(*WIDTHS),
        "componentType!": _one_of(*COMPONENT_TYPES),
        "sparse": _OBJECT,
        **dict.fromkeys(("count!", "byteOffset", "sparse.count!", "sparse.*.byteOffset"), _WHOLE),
    },
    "animations": {
        **dict.fromkeys(("channels!", "samplers!"), _LIST),
        **dict.fromkeys(("channels.*", "channels.*.target!", "channels.*.target.extensions"), _OBJECT),
    },
    "buffers": {"byteLength!": _WHOLE, "uri": _TEXT},
    "bufferViews": dict.fromkeys(("buffer!", "byteLength!", "byteOffset", "byteStride"), _WHOLE),
    "cameras": {
        "type!": _one_of("perspective", "orthographic"),
        **dict.fromkeys(("perspective", "orthographic"), _OBJECT),
        **dict.fromkeys(
            ("perspective.yfov!", "perspective.znear!", "orthographic.znear!", "*.zfar"), _NUMBER
        ),
    },
    "images": {"uri": _TEXT},
    "lights": {
        "type!": _one_of("point", "spot", "directional"),
        "color": _numbers(3),
        "spot": _OBJECT,
        **dict.fromkeys(("intensity", "range", "spot.outerConeAngle"), _NUMBER),
    },
    "materials": {
        "emissiveFactor": _numbers(3),
        **dict.fromkeys(("pbrMetallicRoughness", "pbrMetallicRoughness.baseColorTexture"), _OBJECT),
        "pbrMetallicRoughness.baseColorFactor": _numbers(4),
        "pbrMetallicRoughness.baseColorTexture.index!": _WHOLE,
        "pbrMetallicRoughness.metallicFactor": _NUMBER,
        "pbrMetallicRoughness.roughnessFactor": _NUMBER,
    },
    "meshes": {
        "primitives!": _LIST,
        **dict.fromkeys(("primitives.*", "primitives.*.attributes!"), _OBJECT),
        "primitives.*.mode": _WHOLE,
        **dict.fromkeys(("weights", "primitives.*.targets"), _LIST),
        "weights.*": _NUMBER,
        "primitives.*.targets.*": _OBJECT,
    },
    "nodes": {
        **dict.fromkeys(("extensions", "extensions.*"), _OBJECT),
        **dict.fromkeys(("children", "weights", "extensions.MSFT_lod.ids!"), _LIST),
        "weights.*": _NUMBER,
        f"extensions.{INSTANCING}.attributes!": _OBJECT,
        **dict.fromkeys(("translation", "scale"), _numbers(3)),
        "rotation": _numbers(4),
        "matrix": _numbers(16),
    },
    "samplers": {},
    "scenes": {"nodes": _LIST},
    "skins": {"joints!": _LIST},
    "textures": dict.fromkeys(("extensions", "extensions.*"), _OBJECT),
}


def check(document: Any) -> None:
    """Raises SceneError. Whole numbers written as 2.0, which glTF allows, are made integers."""
    if not isinstance(document, dict) or not isinstance(document.get("asset"), dict):
        raise SceneError("it is not glTF: it has no 'asset' entry")
    if not str(version := document["asset"].get("version")).startswith("2."):
        raise SceneError(f"it is glTF version {version}, and only version 2 is supported")
    _check_depth(document)
    _check_fields("", document, _DOCUMENT)
    if unknown := [
        name for name in document.get("extensionsRequired", []) if not name.startswith(_SUPPORTED)
    ]:
        raise SceneError(f"it requires the unsupported extension {', '.join(unknown)}; export it without")
    for kind in _FIELDS:
        listed = items(document, kind)
        if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
            raise SceneError(f"its '{kind}' is not a list of objects")
    for kind, rules in _FIELDS.items():
        for number, item in enumerate(items(document, kind)):
            _check_fields(f"{kind}[{number}].", item, rules)
            for holder, key, target in references(kind, item):
                holder[key] = _index(document, f"{kind}[{number}]", target, holder[key])
    if "scene" in document:
        document["scene"] = _index(document, "'scene'", "scenes", document["scene"])
    _check_tree(document)


def too_deep(what: str) -> SceneError:
    return SceneError(f"{what} is nested more than {_DEEPEST} levels deep")


def deeper_than(levels: int, value: Any) -> bool:
    layer = [value]
    for _ in range(levels):
        members = (v.values() if type(v) is dict else v for v in layer if type(v) in (dict, list))
        if not (layer := list(itertools.chain.from_iterable(members))):
            return False
    return True


def _check_depth(document: Json) -> None:
    if not deeper_than(_DEEPEST, document):
        return
    where, value = "", document
    for levels in range(_DEEPEST - 1, _DEEPEST - 4, -1):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        key, value = next(member for member in members if deeper_than(levels, member[1]))
        where += f"[{key}]" if isinstance(key, int) else f".{key[:40]}"
    raise too_deep(where[1:])


def _check_fields(where: str, item: Json, rules: dict[str, Rule]) -> None:
    for field, rule in rules.items():
        (expected, passes), path = rule, path_of(field)
        if path[0] not in item and path[0] != "*" and (len(path) > 1 or field[-1] != "!"):
            continue
        found = list(follow(item, path))
        containers = len(list(follow(item, path[:-1]))) if path[:-1] else 1
        if (field[-1] == "!" and len(found) < containers) or not all(passes(h[key]) for h, key in found):
            raise SceneError(f"{where}{'.'.join(path)} is missing or malformed: it must be {expected}")
        for holder, key in found if rule is _WHOLE else ():
            holder[key] = int(holder[key])


def _index(document: Json, where: str, kind: str, index: Any) -> int:
    if not _WHOLE[1](index) or index >= len(items(document, kind)):
        raise SceneError(f"{where} refers to {kind}[{index!r}], which does not exist")
    return int(index)


def _check_tree(document: Json) -> None:
    nodes = items(document, "nodes")
    links = [(child, index) for index, node in enumerate(nodes) for child in node.get("children", [])]
    parents = dict(links)
    rooted: set[int] = set()
    for index in parents:
        trail = set()
        while index in parents and index not in rooted:
            if index in trail:
                raise SceneError(f"its nodes form a cycle: nodes[{index}] is its own ancestor")
            trail.add(index)
            index = parents[index]
        rooted |= trail
    if len(links) != len(parents):
        child = next((child for child, parent in links if parents[child] != parent), links[0][0])
        raise SceneError(f"nodes[{child}] is a child twice over: a cycle, or more than one parent")
    for scene in items(document, "scenes"):
        if inner := parents.keys() & scene.get("nodes", []):
            raise SceneError(f"nodes[{min(inner)}] is both a root of a scene and another node's child")
