"""The shape of results that no schema describes: field names and types, never values.

A shape is a small JSON Schema. `{}` is anything, and `additionalProperties` stands for keys that are data.
"""

import functools
import json
import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

Shape = dict[str, Any]

DEEPEST = 6
MOST_FIELDS = 32
LONGEST = 6000
"""In characters of JSON. A longer shape loses its deepest levels."""
_SAMPLES = 5
_KINDS = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}
_FIELD = re.compile(r"(?!.*\d.*[A-Za-z].*\d)_{0,2}[A-Za-z][A-Za-z_]{0,39}(\d[A-Za-z_]{0,20}|32|64|256)?")
"""An identifier, and not one with a number such as generated names and ids have."""
_AXES = set("xyzwrgba")
_WORDS = {
    "python": {"boolean": "bool", "integer": "int", "number": "float", "string": "str", "null": "None"},
    "csharp": {"boolean": "bool", "integer": "long", "number": "double", "string": "string", "null": "null"},
}


def learn(known: Shape | None, value: Any, arguments: Any = None) -> Shape:
    """`known`, widened to fit `value`. A key that echoes one of the call's `arguments` is taken for data."""
    seen = _observe(value, set(_strings(arguments, 3)), DEEPEST)
    shape = seen if known is None else _merge(known, seen)
    if shape != known:
        depth = DEEPEST
        while len(json.dumps(shape)) > LONGEST:
            shape = _cut(shape, depth := depth - 1)
    return shape


def render(shape: Shape, language: str) -> str:
    """On one line. It is no class of either language, since a script cannot rely on it."""
    options = []
    for kind in shape.get("type", ()):
        if kind == "array":
            options.append(f"[{render(shape['items'], language)}]" if "items" in shape else "[]")
        elif kind == "object":
            fields = [
                f"{name}{'' if name in shape['required'] else '?'}: {render(part, language)}"
                for name, part in shape["properties"].items()
            ]
            if "additionalProperties" in shape:
                fields.append(f"<key>: {render(shape['additionalProperties'], language)}")
            options.append(f"{{{', '.join(fields)}}}")
        else:
            options.append(_WORDS.get(language, {}).get(kind, kind))
    return " | ".join(options) or "any"


def is_shape(given: Any, depth: int = DEEPEST) -> bool:
    """Whether `learn` could have made it."""
    if given == {}:
        return True
    if not isinstance(given, dict) or not isinstance(kinds := given.get("type"), list) or depth < 0:
        return False
    fields = given.get("properties", {})
    if "object" in kinds and not (isinstance(given.get("required"), list) and "properties" in given):
        return False
    return (
        all(kind in (*_KINDS.values(), "array", "object") for kind in kinds)
        and isinstance(fields, dict)
        and all(map(_FIELD.fullmatch, fields))
        and all(
            is_shape(part, depth - 1)
            for part in (*fields.values(), given.get("items", {}), given.get("additionalProperties", {}))
        )
    )


def _observe(value: Any, echoes: Collection[str], depth: int) -> Shape:
    if not isinstance(value, dict | list):
        return {"type": [_KINDS[type(value)]]} if type(value) in _KINDS else {}
    if depth == 0:
        return {}
    if isinstance(value, list):
        sample = value if len(value) <= _SAMPLES else [*value[: _SAMPLES - 1], value[-1]]
        items = [_observe(item, echoes, depth - 1) for item in sample]
        return {"type": ["array"], "items": functools.reduce(_merge, items)} if items else {"type": ["array"]}
    if len(value) > MOST_FIELDS:
        return _object(
            {}, [], [_observe(part, echoes, depth - 1) for part in islice(value.values(), _SAMPLES)]
        )
    parts = {key: _observe(part, echoes, depth - 1) for key, part in value.items()}
    data = _data_keys(value, echoes)
    fields = {key: part for key, part in parts.items() if key not in data}
    return _object(fields, list(fields), [parts[key] for key in data])


def _data_keys(record: dict[str, Any], echoes: Collection[str]) -> list[str]:
    """The keys that are names of things, such as a scene's objects. In doubt, a key is taken for data."""
    values = list(record.values())
    alike = len({float if type(value) is int else type(value) for value in values}) == 1
    layouts = {frozenset(value) for value in values if alike and isinstance(value, dict)}
    if len(values) > 1 and len(layouts) == 1 and not layouts.pop() <= _AXES:  # rows of a table
        return list(record)
    capitals_are_fields = not alike and not any(key[:1].islower() for key in record)
    data = [
        key
        for key, value in record.items()
        if not _FIELD.fullmatch(key)
        or key in echoes
        or (key[0].isupper() and not capitals_are_fields)
        or (isinstance(value, dict) and key in islice(value.values(), MOST_FIELDS))
    ]
    stems = {key.rstrip("0123456789") for key in record}
    if 2 * len(data) >= len(record) or (alike and len(stems) < len(record)):
        return list(record)
    return data


def _merge(one: Shape, other: Shape) -> Shape:
    if one == other:
        return one
    if not one or not other:
        return {}
    merged = one | other
    if "items" in one and "items" in other:
        merged["items"] = _merge(one["items"], other["items"])
    if "properties" in one and "properties" in other:
        merged |= _merge_objects(one, other)
    kinds = sorted({*one["type"], *other["type"]}, key=lambda kind: (kind == "null", kind))
    return merged | {"type": [kind for kind in kinds if kind != "integer" or "number" not in kinds]}


def _merge_objects(one: Shape, other: Shape) -> Shape:
    ours, theirs = one["properties"], other["properties"]
    rest = [side["additionalProperties"] for side in (one, other) if "additionalProperties" in side]
    fields = (
        ours | theirs | {name: _merge(part, theirs[name]) for name, part in ours.items() if name in theirs}
    )
    all_data = any("additionalProperties" in side and not side["properties"] for side in (one, other))
    if all_data or len(fields) > MOST_FIELDS or (ours and theirs and ours.keys().isdisjoint(theirs)):
        return _object({}, [], [*fields.values(), *rest])
    return _object(fields, [name for name in one["required"] if name in other["required"]], rest)


def _object(fields: dict[str, Shape], required: list[str], rest: list[Shape]) -> Shape:
    shape = {"type": ["object"], "properties": fields, "required": required}
    return shape | {"additionalProperties": functools.reduce(_merge, rest)} if rest else shape


def _cut(shape: Shape, depth: int) -> Shape:
    if depth == 0:
        return {} if {"array", "object"} & set(shape.get("type", ())) else shape
    cut = shape | {
        key: _cut(shape[key], depth - 1) for key in ("items", "additionalProperties") if key in shape
    }
    if "properties" in shape:
        cut["properties"] = {name: _cut(part, depth - 1) for name, part in shape["properties"].items()}
    return cut


def _strings(value: Any, depth: int) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth:
        for part in islice(value.values() if isinstance(value, dict) else value, MOST_FIELDS):
            yield from _strings(part, depth - 1)
