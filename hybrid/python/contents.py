"""What a script's objects hold, and how to put it back."""

import contextlib
from array import array
from collections import ChainMap, OrderedDict, UserDict, UserList, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from random import Random
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    SimpleNamespace,
)
from typing import Any

from hybrid.python.guards.attributes import is_own
from hybrid.python.internals import held_by

Saved = tuple[Iterable[Any], Callable[[], object] | None]
"""Some of the objects that an object leads to, and a function that puts them back into it."""

_COLLECTIONS = (list, OrderedDict, dict, set, deque, bytearray, array)
_FIXED = (tuple, frozenset, MethodType, BuiltinMethodType, partial, property, staticmethod, classmethod)
_WITH_ATTRIBUTES = (SimpleNamespace, ChainMap, UserDict, UserList)


def save(value: Any) -> Iterator[Saved]:
    """One level of it. The objects of Hybrid and of most libraries lead nowhere."""
    kind = type(value)
    if issubclass(kind, _COLLECTIONS):
        yield _items(value, next(base for base in _COLLECTIONS if issubclass(kind, base)))
    elif issubclass(kind, _FIXED):
        yield held_by(value), None
    elif kind is CellType:
        for held in held_by(value):
            yield [held], partial(setattr, value, "cell_contents", held)
    elif kind is Random:
        yield (), partial(value.setstate, value.getstate())
    elif kind is FunctionType and is_own(value):
        yield [value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value)], None
    elif issubclass(kind, type) and is_own(value):
        attributes = dict(vars(value))
        yield [*attributes.values(), *value.__bases__], partial(_refill_class, value, attributes)
    if (is_own(kind) and not issubclass(kind, type)) or issubclass(kind, _WITH_ATTRIBUTES):
        yield from _attributes(value)


def _items(collection: Any, base: Any) -> Saved:
    """`base` is the built-in class whose methods are used. A copy of a dict or a set keeps its hashes."""
    if base in (dict, set):
        items = base.copy(collection)
    else:
        items = list(base.items(collection) if base is OrderedDict else base.__iter__(collection))

    def refill() -> None:
        if base is array:
            base.__delitem__(collection, slice(None))
        else:
            base.clear(collection)
        (base.update if base in (dict, set, OrderedDict) else base.extend)(collection, items)

    return chain(items, items.values() if base is dict else ()), refill


def _attributes(instance: object) -> Iterator[Saved]:
    yield [type(instance)], None
    with contextlib.suppress(AttributeError):
        yield [object.__getattribute__(instance, "__dict__")], None
    for owner in filter(is_own, type(instance).__mro__):
        for slot in vars(owner).values():
            if type(slot) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):
                    held = slot.__get__(instance)
                    yield [held], partial(slot.__set__, instance, held)


def _refill_class(cls: type, attributes: dict[str, Any]) -> None:
    for name in vars(cls).keys() - attributes.keys():
        type.__delattr__(cls, name)
    for name, value in attributes.items():
        if name not in vars(cls) or vars(cls)[name] is not value:
            type.__setattr__(cls, name, value)
