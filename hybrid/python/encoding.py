"""Turns a script's objects into JSON, for a tool or for `state`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from pydantic_core import to_json

from hybrid.dispatch.errors import Stopped
from hybrid.python.activity import current
from hybrid.python.guards.weights import check_json
from hybrid.python.records import JsonObject


class ScriptState(JsonObject):
    """The store that both languages share."""

    __slots__ = ()

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(key, str):
            raise TypeError(f"the keys of state are strings, not {type(key).__name__}")
        if not isinstance(value, str | int):
            _entry_as_data(key, value)
        super().__setitem__(key, value)


def as_json_data(value: Any) -> Any:
    """The `fallback` of `to_json`, for the things that scripts pass beyond what it knows."""
    current().check()
    data: Any
    if isinstance(value, Mapping):
        data = dict(value)
    elif isinstance(value, Iterable) and not isinstance(value, type):
        data = list(value)
    elif not callable(value) and (fields := getattr(value, "__dict__", None)):
        data = {name: field for name, field in fields.items() if not name.startswith("_")}
    else:
        raise TypeError(f"a {type(value).__name__} is not JSON data")
    check_json(data, f"As JSON, a {type(value).__name__} is")
    return data


def encode_state(state: ScriptState) -> tuple[bytes, TypeError | None]:
    """Its JSON, and what was wrong with the first entry that had to be left out. The others are not lost."""
    entries: dict[str, Any] = {}
    problem = None
    for key, value in state.items():
        try:
            entries |= _entry_as_data(key, value)
        except TypeError as error:
            problem = problem or error
        except Stopped:
            pass  # the run has its reason already
    return to_json(entries), problem


def _entry_as_data(key: str, value: Any) -> Any:
    check_json(value, "The state is")
    try:
        return json.loads(to_json({key: value}, fallback=as_json_data), parse_constant=_refuse_constant)
    except (TypeError, ValueError) as error:
        raise TypeError(f"state[{key!r}] must be JSON data: {error}") from None


def _refuse_constant(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a finite number")
