"""Makes readable JSON data of whatever a script ends with."""

import dataclasses
import enum
import json
import math
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from typing import Any

from hybrid.python.activity import current
from hybrid.python.guards.attributes import read
from hybrid.python.guards.weights import check_json, is_unprintable

_PREVIEW_CHARS = 400
_PREVIEW_ITEMS = 3
_MOST_BITS = 14_000  # Python refuses to print integers of more than 4,300 digits
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def value_json(value: Any) -> bytes:
    if value is None:
        return b""
    check_json(value, "The value is")
    return _dumps(_Converter(None).convert(value)).encode(errors="backslashreplace")


def preview(name: str, value: Any) -> str:
    """`name = value`, in a line."""
    text = _dumps(_Converter(_PREVIEW_ITEMS).convert(value))
    return f"{name} = {text[:_PREVIEW_CHARS]}{'...' * (len(text) > _PREVIEW_CHARS)}"


class _Converter:
    def __init__(self, most_items: int | None) -> None:
        self._most_items = most_items
        self._activity = current()
        self._levels = self._activity.port.limits.nesting_levels if most_items is None else 4
        self._inside: set[int] = set()

    def convert(self, value: Any) -> Any:
        if isinstance(value, enum.Enum):
            value = value.value
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int):
            return (
                value if value.bit_length() < _MOST_BITS else f"<an integer of {value.bit_length():,} bits>"
            )
        if isinstance(value, float):
            return value if math.isfinite(value) else json.dumps(value)
        if id(value) in self._inside or len(self._inside) >= self._levels:
            return "<cycle>" if id(value) in self._inside else "..."
        self._activity.check()
        self._inside.add(id(value))
        try:
            return self._convert_compound(value)
        except Exception:  # the script's own methods run here, and may fail
            return f"<{type(value).__name__}>"
        finally:
            self._inside.remove(id(value))

    def _convert_compound(self, value: Any) -> Any:
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = {field.name: read(value, field.name) for field in dataclasses.fields(value)}
        if isinstance(value, Mapping):
            entries = list(value.items())[: self._most_items and 10 * self._most_items]
            return {key if isinstance(key, str) else str(key): self.convert(item) for key, item in entries}
        if isinstance(value, set | frozenset):
            numeric = all(isinstance(item, int | float) for item in value)
            value = sorted(value, key=None if numeric else repr)
        if not isinstance(value, list | tuple | deque | KeysView | ValuesView | ItemsView):
            return f"<{type(value).__name__}>" if is_unprintable(value) else repr(value)
        items = list(value)
        if self._most_items is None or len(items) <= self._most_items + 1:
            return [self.convert(item) for item in items]
        return [*map(self.convert, items[: self._most_items]), f"... {len(items):,} in all"]
