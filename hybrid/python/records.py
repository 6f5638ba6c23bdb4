"""JSON data as scripts see it."""

from collections.abc import Callable
from typing import Any, NoReturn

from hybrid.catalog.names import did_you_mean
from hybrid.python.internals import json_scanner

_DICT_METHODS = frozenset(dir(dict))


class JsonObject(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        # Five times faster than waiting for `__getattr__`, which is called only after a failed look-up.
        if name not in _DICT_METHODS and name in self and name[:2] != "__":
            return self[name]
        found = dict.__getattribute__(self, name)
        if name == "values" and isinstance(field := dict.get(self, name), dict):
            return _Values(field, found)
        return found

    def __getattr__(self, name: str) -> NoReturn:
        raise _MissingFieldError(name, self)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def copy(self) -> "JsonObject":
        return JsonObject(self)

    def __or__(self, other: Any) -> Any:
        return JsonObject({**self, **other}) if isinstance(other, dict) else NotImplemented

    def __missing__(self, key: object) -> NoReturn:
        error = KeyError(key)
        error.__dict__["_record"] = self
        raise error


class _Values(JsonObject):
    """A copy of a field named `values`. Calling it calls the dict's method of that name."""

    __slots__ = ("_method",)

    def __init__(self, field: dict[str, Any], method: Callable[[], object]) -> None:
        super().__init__(field)
        object.__setattr__(self, "_method", method)

    def __call__(self) -> object:
        return object.__getattribute__(self, "_method")()

    def __reduce_ex__(self, protocol: object) -> tuple[type, tuple[dict[str, Any]]]:
        return JsonObject, (dict(self),)


class _MissingFieldError(AttributeError):
    """Worded only if it is shown, since `hasattr` may raise thousands."""

    def __str__(self) -> str:
        name, record = self.args
        return f"no field {name!r}. {explain_missing(name, record)}"


_MissingFieldError.__name__ = "AttributeError"
JsonObject.__name__ = _Values.__name__ = "dict"


scan = json_scanner(JsonObject)
"""Decodes JSON, with records for objects."""


def explain_missing(key: object, record: dict[str, Any]) -> str:
    keys = [key for key in record if isinstance(key, str)]
    return f"It is {shape_of(record)}.{did_you_mean(key, keys) if isinstance(key, str) else ''}"


def shape_of(value: Any, depth: int = 3) -> str:
    """A sketch of JSON data, such as `{"total": int, "objects": [{"id": str}, ...]}`."""
    if isinstance(value, dict) and value and depth:
        parts = [f'"{key}": {shape_of(item, depth - 1)}' for key, item in list(value.items())[:20]]
        return "{" + ", ".join(parts) + ", ..." * (len(value) > 20) + "}"
    if isinstance(value, list) and value and depth:
        return "[" + shape_of(value[0], depth - 1) + ", ..." * (len(value) > 1) + "]"
    return (
        repr(value)
        if value is None or (isinstance(value, dict | list) and not value)
        else type(value).__name__
    )
