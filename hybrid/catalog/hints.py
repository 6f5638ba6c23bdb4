"""A function's annotations, in a form that pydantic takes."""

import functools
import inspect
import operator
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

import typing_extensions


def type_hints(name: str, function: Callable[..., Any]) -> dict[str, Any]:
    hints = _resolved(name, function)
    return hints if sys.version_info >= (3, 12) else {key: _portable(hint) for key, hint in hints.items()}


def _resolved(name: str, function: Callable[..., Any]) -> dict[str, Any]:
    try:
        return typing.get_type_hints(function, include_extras=True)
    except NameError:
        pass
    # Postponed annotations may name classes that are local to the function that is registering the tool.
    frame = inspect.currentframe()
    assert frame
    while frame.f_back and frame.f_globals is not inspect.unwrap(function).__globals__:
        frame = frame.f_back
    try:
        return typing.get_type_hints(function, localns=dict(frame.f_locals), include_extras=True)
    except NameError as error:
        raise TypeError(f"{name}: cannot resolve its annotations: {error}") from error


def _portable(hint: Any, inside: tuple[Any, ...] = ()) -> Any:
    """Before Python 3.12, pydantic takes only the TypedDict of `typing_extensions`."""
    if typing.is_typeddict(hint) and hint not in inside:
        fields = {}
        for key, field in typing.get_type_hints(hint, include_extras=True).items():
            field = _portable(field, (*inside, hint))
            marked = typing.get_origin(field) in (typing.Required, typing.NotRequired)
            fields[key] = field if marked or key in hint.__required_keys__ else typing.NotRequired[field]
        twin = typing.cast(Any, typing_extensions.TypedDict)(hint.__name__, fields)
        twin.__doc__, twin.__module__ = hint.__doc__, hint.__module__
        return twin
    parts = typing.get_args(hint)
    portable = tuple(_portable(part, inside) for part in parts)
    if all(map(operator.is_, parts, portable)):
        return hint
    if isinstance(hint, types.UnionType):
        return functools.reduce(operator.or_, portable)
    return typing.get_origin(hint)[portable if len(portable) > 1 else portable[0]]
