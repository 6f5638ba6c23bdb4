"""Turns a script's objects into JSON, for a tool or for `state`."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from pydantic_core import to_json

from hybrid.dispatch.errors import Stopped
from hybrid.python.activity import current
from hybrid.python.guards.weights import check_json, weight
from hybrid.python.records import Record


class State(Record):
    """The store that both languages share."""

    __slots__ = ()

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(key, str):
            raise TypeError(f"the keys of state are strings, not {type(key).__name__}")
        if not isinstance(value, str | int):
            _encode_entry(key, value)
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


def encode_state(state: State) -> tuple[bytes, TypeError | None]:
    """Its JSON, and what was wrong with the first entry that had to be left out. The others are not lost."""
    if weight(state, as_json=True) <= current().port.limits.message_bytes:
        with contextlib.suppress(TypeError, ValueError, Stopped):
            return _finite_json(state), None
    entries, problem = [], None
    for key, value in state.items():
        try:
            entries.append(_encode_entry(key, value))
        except TypeError as error:
            problem = problem or error
        except Stopped:
            pass  # the run has its reason already
    return b"{%b}" % b",".join(entries), problem


def _encode_entry(key: str, value: Any) -> bytes:
    check_json(value, "The state is")
    try:
        return _finite_json({key: value})[1:-1]
    except (TypeError, ValueError) as error:
        raise TypeError(f"state[{key!r}] must be JSON data: {error}") from None


def _finite_json(value: Any) -> bytes:
    raw = to_json(value, fallback=as_json_data)
    if b"NaN" in raw or b"Infinity" in raw:
        json.loads(raw, parse_constant=_refuse_constant)
    return raw


def _refuse_constant(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a finite number")
