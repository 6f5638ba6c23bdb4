"""Stand-ins for the helpers that read or write attributes by name, or turn names into code."""

import abc
import dataclasses
import functools
import inspect
import keyword
import types
import typing
from collections.abc import Callable
from typing import Any

from hybrid.python.errors import PolicyError
from hybrid.python.guards import pacing, sizes
from hybrid.python.guards.attributes import MAIN, exact_name, is_dunder, is_own, require_own
from hybrid.python.stdlib.builtins import get_attribute
from hybrid.python.stdlib.copying import for_copy


def for_abc() -> dict[str, Any]:
    return {"abstractmethod": _for_own(abc.abstractmethod)}


def for_typing() -> dict[str, Any]:
    unchanged = dict.fromkeys(("final", "overload", "override"), lambda target: target)
    return {**unchanged, "runtime_checkable": _for_own(typing.runtime_checkable)}


def for_operator() -> dict[str, Any]:
    guarded = {"pow": sizes.power, "lshift": sizes.shift, "mul": sizes.times}
    return {**guarded, "attrgetter": _attrgetter, "methodcaller": _methodcaller}


def for_functools() -> dict[str, Any]:
    return {
        "cache": functools.cache,
        "cached_property": _CachedProperty,
        "lru_cache": functools.lru_cache,
        "reduce": lambda function, items, /, *start: functools.reduce(function, pacing.paced(items), *start),
        "total_ordering": _for_own(functools.total_ordering),
        "update_wrapper": _update_wrapper,
        "wraps": lambda wrapped: lambda wrapper: _update_wrapper(wrapper, wrapped),
        "singledispatch": _singledispatch,
    }


def for_dataclasses() -> dict[str, Any]:
    return {
        "dataclass": _dataclass,
        "replace": _replace,
        "asdict": lambda instance, *, dict_factory=dict: _unpack(instance, dict_factory),
        "astuple": lambda instance: _unpack(instance, lambda pairs: tuple(value for _, value in pairs)),
    }


class _CachedProperty:
    """The real one reads and writes the `__dict__` of whatever it is given."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.func = function

    def __set_name__(self, owner: type, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        value = get_attribute(instance, "__dict__")[self.attrname] = self.func(instance)
        return value


def _for_own(decorator: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A decorator that writes to what it decorates."""

    def decorate(target: Any) -> Any:
        require_own(target, f"apply {decorator.__name__} to")
        return decorator(target)

    return decorate


def _attrgetter(first: str, /, *others: str) -> Callable[[Any], Any]:
    def follow(target: Any, path: str) -> Any:
        return functools.reduce(get_attribute, path.split("."), target)

    if others:
        return lambda target: tuple(follow(target, path) for path in (first, *others))
    return lambda target: follow(target, first)


def _methodcaller(name: str, /, *arguments: Any, **named: Any) -> Callable[[Any], Any]:
    return lambda target: get_attribute(target, name)(*arguments, **named)


def _update_wrapper(wrapper: Any, wrapped: Any) -> Any:
    require_own(wrapper, "rename")
    own_function = type(wrapped) is types.FunctionType and is_own(wrapped)
    copied = ("__module__", "__name__", "__qualname__", "__doc__")
    return functools.update_wrapper(wrapper, wrapped, copied, ("__dict__",) if own_function else ())


def _singledispatch(default: Callable[..., Any]) -> Callable[..., Any]:
    """The real `register` evaluates annotations that are strings."""
    dispatcher: Any = functools.singledispatch(default)
    register = dispatcher.register

    def register_safely(kind: Any, function: Any = None) -> Any:
        if function is None and isinstance(kind, types.FunctionType):
            kind, function = next(iter(kind.__annotations__.values()), None), kind
        if function is None:
            return lambda function: register_safely(kind, function)
        return register(kind, function)

    dispatcher.register = register_safely
    return dispatcher  # type: ignore[no-any-return]


def _dataclass(cls: Any = None, /, **options: Any) -> Any:
    """The real one pastes the fields' names into source code, and runs that."""
    if cls is None:
        return lambda cls: _dataclass(cls, **options)
    require_own(cls, "make a dataclass of")
    if not isinstance(cls, type) or type(cls).__module__ is MAIN:
        raise PolicyError("dataclass takes a class, and one without a metaclass of the script's.")
    cls.__annotations__ = {
        _field_name(name): _marker(kind) for name, kind in inspect.get_annotations(cls).items()
    }
    for base in cls.__mro__:
        _vet_fields(vars(base).get("__dataclass_fields__", {}))
    return dataclasses.dataclass(**options)(cls)


def _marker(kind: Any) -> Any:
    """`dataclass` would look for the names in a postponed annotation among the host's modules."""
    markers = {"ClassVar": typing.ClassVar, "InitVar": dataclasses.InitVar, "KW_ONLY": dataclasses.KW_ONLY}
    return markers.get(kind.partition("[")[0].rpartition(".")[2], kind) if type(kind) is str else kind


def _replace(instance: Any, /, **changes: Any) -> Any:
    kept = (field.name for field in dataclasses.fields(instance) if field.init and field.name not in changes)
    return type(instance)(**{name: get_attribute(instance, name) for name in kept}, **changes)


def _vet_fields(fields: Any) -> None:
    if type(fields) is not dict or any(type(field) is not dataclasses.Field for field in fields.values()):
        raise PolicyError("__dataclass_fields__ is for dataclass to set.")
    for field in fields.values():
        _field_name(field.name)


def _field_name(name: object) -> str:
    name = exact_name(name)
    if not name.isidentifier() or keyword.iskeyword(name) or is_dunder(name):
        raise PolicyError(f"{name!r} cannot be the name of a field.")
    return name


def _unpack(value: Any, factory: Callable[[list[tuple[str, Any]]], Any]) -> Any:
    """`asdict` and `astuple`, on the guarded `copy`."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value))
        return factory([(name, _unpack(get_attribute(value, name), factory)) for name in names])
    if isinstance(value, list | tuple):
        items = [_unpack(item, factory) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    if isinstance(value, dict):
        return {key: _unpack(item, factory) for key, item in value.items()}
    return for_copy()["deepcopy"](value)
