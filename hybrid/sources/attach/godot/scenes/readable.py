"""Stored values in the form in which people think of them, as JSON data."""

import math
from typing import Any

from hybrid.sources.attach.godot.scenes import values
from hybrid.sources.attach.godot.scenes.document import EXTERNAL, Document
from hybrid.sources.attach.godot.scenes.values import DICTIONARY, Call, Value

_MOST_ITEMS = 24
_DEEPEST = 4
_AT_REST: dict[str, list[float]] = {"position": [0, 0, 0], "rotation_degrees": [0, 0, 0], "scale": [1, 1, 1]}
_WORDS = {"true": True, "false": False, "null": None, "nil": None}


def readable(document: Document, value: "Value | None", depth: int = 0) -> Any:
    """A reference becomes the file's path or the resource's values, and a long list becomes its length."""
    if resource := document.resolve(value):
        if resource.tag == EXTERNAL:
            return resource.get("path")
        if depth >= _DEEPEST or len(resource.values) > _MOST_ITEMS:
            return {"type": resource.get("type")}
        inner = {k: readable(document, values.parse(v), depth + 1) for k, v in resource.values.items()}
        return (
            inner | {"type": resource.get("type")}
            if "type" in inner
            else {"type": resource.get("type")} | inner
        )
    match value:
        case bytes():
            return count(len(value), "byte")
        case Call(name, ()) if name != DICTIONARY and not name[0].isupper():
            return _WORDS.get(name, name)
        case Call("NodePath", (path,)):
            return path
        case Call("Object", (str(kind), Call(_, pairs))):
            return {"type": kind} | {k: v for k, v in _entries(document, pairs, depth).items() if v}
        case Call(name, pairs) if name == DICTIONARY:
            return count(len(pairs), "key") if len(pairs) > _MOST_ITEMS else _entries(document, pairs, depth)
        case Call(_, items) | (tuple() as items):
            if len(items) > _MOST_ITEMS:
                return count(len(items), "value")
            return [readable(document, item, depth) for item in items]
    return value if not isinstance(value, float) or math.isfinite(value) else str(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def pose(value: "Value | None") -> dict[str, list[float]] | None:
    """A Transform3D as the Inspector shows it, if it has no shear. No value stands for the default."""
    if value is None:
        return _AT_REST
    if not (isinstance(value, Call) and value.name == "Transform3D"):
        return None
    numbers = [number for number in value.arguments if isinstance(number, int | float)]
    if len(numbers) != 12 or not math.isfinite(sum(numbers)):
        return None
    if numbers[:9] == [1, 0, 0, 0, 1, 0, 0, 0, 1]:
        return _AT_REST | {"position": numbers[9:]}
    axes = [numbers[column:9:3] for column in range(3)]
    mirror = math.copysign(1, _dot(axes[0], _cross(axes[1], axes[2])))
    scale = [mirror * math.hypot(*axis) for axis in axes]
    if not all(scale):
        return None
    x, y, z = ([number / length for number in axis] for axis, length in zip(axes, scale, strict=True))
    if max(abs(_dot(x, y)), abs(_dot(x, z)), abs(_dot(y, z))) > 1e-4:
        return None
    pitch = math.atan2(-z[1], math.hypot(x[1], y[1]))  # Godot's order is Y, X, Z
    if abs(z[1]) > 1 - 1e-9:
        angles = [pitch, math.atan2(-x[2], x[0]), 0]
    else:
        angles = [pitch, math.atan2(z[0], z[2]), math.atan2(x[1], y[1])]
    rotation = [_tidy(math.degrees(angle), 2) for angle in angles]
    return {"position": numbers[9:], "rotation_degrees": rotation, "scale": [_tidy(s, 4) for s in scale]}


def _entries(document: Document, pairs: tuple[Any, ...], depth: int) -> dict[str, Any]:
    whole = (pair for pair in pairs if type(pair) is tuple and len(pair) == 2)
    return {str(readable(document, key, depth)): readable(document, item, depth) for key, item in whole}


def _tidy(number: float, places: int) -> float:
    rounded = round(number, places)
    return int(rounded) if rounded == int(rounded) else rounded


def _dot(a: list[float], b: list[float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: list[float], b: list[float]) -> list[float]:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
