"""Refuses to write out data that is small in memory but giant as text.

`[[[0] * 1000] * 1000] * 1000` holds three lists, and a billion numbers. `repr` and the JSON encoders would
go through them all without a pause, so the data is weighed first, each container once.
"""

import dataclasses
from collections import deque
from collections.abc import Collection
from types import NoneType, SimpleNamespace
from typing import Any

from hybrid.python.activity import current
from hybrid.python.guards.attributes import is_own

_NUMBERS = frozenset({int, float, bool, NoneType})
_FLAT = _NUMBERS | {str}
_PLAIN = (list, tuple, dict)
_COLLECTIONS: tuple[type, ...] = (list, tuple, set, frozenset, deque, type({}.values()))
_BYTES_TO_WRITE_A_CHARACTER = 16  # it is weighed low, and the writer's buffers are larger than their text


def printable(value: Any) -> Any:
    """`value`, which is about to become text."""
    if type(value) not in _FLAT and is_unprintable(value):
        current().port.exceed(
            f"As text, this {type(value).__name__} would not fit in the "
            f"{current().port.limits.memory_mb:,} MB of memory that a script may use."
        )
    return value


def is_unprintable(value: Any) -> bool:
    most = current().port.limits.memory_mb * 2**20 // _BYTES_TO_WRITE_A_CHARACTER
    return weight(value, as_json=False) > most


def check_json(value: Any, what: str) -> None:
    """`what` is the start of a sentence, such as "The value is"."""
    port = current().port
    if weight(value, as_json=True) > port.limits.message_bytes:
        port.exceed(f"{what} larger than {port.limits.message_bytes:,} bytes.")


def weight(value: Any, as_json: bool) -> int:
    """At least how many characters it takes to write `value`."""
    try:
        return _weigh(value, as_json, {})
    except RecursionError:
        return 0  # whatever writes it will refuse it for its depth


def _weigh(value: Any, as_json: bool, known: dict[int, int]) -> int:
    if (total := known.get(id(value))) is not None:
        return total
    kind = type(value)
    parts = (value.values() if kind is dict else value) if kind in _PLAIN else _parts(value, as_json)
    known[id(value)] = 0  # what a cycle weighs
    total = 2 * len(parts)
    if not _NUMBERS.issuperset(map(type, parts)):
        for part in parts:
            if type(part) is str:
                total += len(part)
            elif type(part) not in _NUMBERS:
                total += _weigh(part, as_json, known)
    known[id(value)] = total
    return total


def _parts(value: Any, as_json: bool) -> Collection[Any]:
    """What is written as part of `value` by code that cannot be stopped. A script's own methods can be."""
    kind = type(value)
    if not as_json and (is_own(kind.__repr__) or is_own(kind.__str__)):
        return ()
    if issubclass(kind, dict):
        return dict.values(value)
    if issubclass(kind, _COLLECTIONS):
        return value  # type: ignore[no-any-return]
    if issubclass(kind, BaseException):
        return value.args  # type: ignore[no-any-return]
    if kind is SimpleNamespace:
        return dict.values(vars(value))
    if dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        return [getattr(value, field.name, None) for field in fields if as_json or field.repr]
    return ()
