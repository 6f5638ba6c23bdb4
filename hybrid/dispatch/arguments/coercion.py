"""Rewrites arguments whose meaning is clear although their form is not the one declared."""

import json
from typing import Any

from hybrid.catalog.types import (
    ANY,
    INTEGER,
    NUMBER,
    STRING,
    Array,
    Choice,
    Map,
    Record,
    Scalar,
    Tuple,
    Type,
    options_of,
    without_null,
)

_AXES = ("xyzw", "rgba")


def coerce(value: Any, type_: Type) -> Any:
    """`value` with these turned into what `type_` declares, at any depth:

    3.0 for 3; a JSON text for its object or array; [1, 2, 3] for {"x": 1, "y": 2, "z": 3}, and the reverse.
    """
    options = options_of(type_)
    if ANY in options:
        return value
    if isinstance(value, float) and value.is_integer() and INTEGER in options:
        return int(value)
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[") and not _takes_text(options):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, list):
        return _coerce_list(value, options)
    return _coerce_dict(value, options) if isinstance(value, dict) else value


def _takes_text(options: tuple[Type, ...]) -> bool:
    return any(option == STRING or isinstance(option, Choice) for option in options)


def _coerce_list(items: list[Any], options: tuple[Type, ...]) -> Any:
    for option in options:
        if isinstance(option, Array):
            return [coerce(item, option.item) for item in items]
        if isinstance(option, Tuple) and len(items) == len(option.items):
            return list(map(coerce, items, option.items))
    for option in options:
        if isinstance(option, Record) and (axes := _axes_of([field.name for field in option.fields])):
            optional_last = axes == "rgba" and len(items) == 3
            if len(items) == len(axes) or optional_last:
                return _coerce_dict(dict(zip(axes, items, strict=False)), (option,))
    return items


def _coerce_dict(entries: dict[str, Any], options: tuple[Type, ...]) -> Any:
    records = [option for option in options if isinstance(option, Record)]
    if records:
        best = max(records, key=lambda record: sum(field.name in entries for field in record.fields))
        types = {field.name: field.type for field in best.fields}
        return {key: coerce(item, types.get(key, ANY)) for key, item in entries.items()}
    for option in options:
        if isinstance(option, Map):
            return {key: coerce(item, option.value) for key, item in entries.items()}
    numeric = any(isinstance(o, Array) and o.item in (NUMBER, INTEGER) for o in options)
    if numeric and (axes := _axes_of(list(entries))):
        return _coerce_list([entries[axis] for axis in axes], options)
    return entries


def _axes_of(names: list[str]) -> str:
    """ "xy", "xyz", "rgb" and so on, if `names` are exactly those letters."""
    candidates = (axes[: len(names)] for axes in _AXES if len(names) > 1)
    return next((axes for axes in candidates if sorted(axes) == sorted(names)), "")


def find_foreign_keys(value: Any, type_: Type, path: str) -> tuple[str, Record] | None:
    """Where a vector has keys but none of those that its record declares.

    JSON Schema lets that pass, and the tool would then quietly use zeros.
    """
    options = [option for option in options_of(type_) if not isinstance(option, Scalar | Choice)]
    if len(options) != 1:
        return None
    parts: list[tuple[Any, Type, str]] = []
    match options[0], value:
        case Array(item), list():
            parts = [(part, item, f"{path}[{index}]") for index, part in enumerate(value)]
        case Map(item), dict():
            parts = [(part, item, f"{path}.{key}") for key, part in value.items()]
        case Record() as record, dict():
            known = [field for field in record.fields if field.name in value]
            numeric = all(without_null(field.type) in (NUMBER, INTEGER) for field in record.fields)
            if numeric and value and not known and not record.open:
                return path, record
            parts = [(value[field.name], field.type, f"{path}.{field.name}") for field in known]
    return next(filter(None, (find_foreign_keys(*part) for part in parts)), None)
