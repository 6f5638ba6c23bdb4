"""Decides which attributes a script may read and write.

What a script defined is its own, private names included. Of all other objects it may read the public
attributes, apart from a few that lead to the interpreter, and write none.
"""

import abc
import collections
import decimal
import textwrap
import types
from collections.abc import Callable
from typing import Any, NoReturn

from hybrid.python.errors import RefusedAttributeError
from hybrid.python.guards.formatting import guard_format
from hybrid.python.internals import INTERPRETER_ATTRIBUTES, TYPING_ALIAS
from hybrid.python.records import JsonObject


class _ScriptModuleName(str):
    __slots__ = ()


class Adjustable:
    """Marks a stand-in whose public attributes scripts may set."""


MAIN = _ScriptModuleName("__main__")
"""A script's `__name__`. Classes take their `__module__` from it, so this very object marks them."""


def _dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_OPEN = _dunders(
    f"{_BINARY} {' '.join(prefix + name for name in _BINARY.split() for prefix in 'ri')} "
    "lt le eq ne gt ge neg pos abs invert bool int float complex index round floor ceil trunc hash "
    "len iter next reversed contains getitem setitem delitem missing repr str format bytes call "
    "enter exit aenter aexit aiter anext await new class_getitem name qualname doc module class "
    "cause context suppress_context notes members match_args args origin"
)
_OWN = _dunders(
    "dict slots annotations wrapped mro bases base subclasses defaults kwdefaults copy deepcopy "
    "abstractmethods dataclass_fields total required_keys optional_keys"
)
# These act on whatever they are given, so that must be the script's own too.
_METHODS = _dunders(
    "init post_init init_subclass set_name get set delete getattr getattribute setattr delattr"
)
_BY_NAME = _dunders("getattr getattribute setattr delattr")
_DESCRIPTOR = _dunders("get set delete")
_FIXED = _dunders("class module bases base mro subclasses dataclass_fields")

_HOST_INTERNALS = INTERPRETER_ATTRIBUTES | {
    "get_stack",
    "print_stack",
    "get_context",
    "unicode_whitespace_trans",
}
# Taken from their class, these library methods would set an attribute of whatever they were given as `self`.
_TRUSTS_SELF = frozenset({"clear", "shutdown", "setstate", "fset"})
_DEPENDS_ON_OBJECT = frozenset({"format", "format_map", "obj", "register", "evaluate"}) | _TRUSTS_SELF
_DOCUMENTED = frozenset({"_fields", "_field_defaults", "_asdict", "_replace", "_make", "_name_", "_value_"})
_ADJUSTABLE = (decimal.Context, collections.defaultdict, textwrap.TextWrapper)
# These pass attribute reads on to another object, so subclassing one makes nothing the script's own.
_FORWARDERS = (types.GenericAlias, super, types.ModuleType, TYPING_ALIAS)

plain_classes: set[type] = set()
"""A cache of scripts' classes that inherit nothing from the host."""


def is_forbidden(name: str) -> bool:
    """Whether no object's attribute of this name may be touched."""
    return name in _HOST_INTERNALS or (
        is_dunder(name) and not (name in _OPEN or name in _OWN or name in _METHODS)
    )


def is_guarded(name: str) -> bool:
    """Whether reading this attribute needs `read`."""
    return (
        (name.startswith("_") and name not in _OPEN) or name in _DEPENDS_ON_OBJECT or name in _HOST_INTERNALS
    )


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_own(value: object) -> bool:
    """Whether `value` is a class or function that a script defined, or an instance of such a class."""
    cls = type(value)
    if cls is types.FunctionType:
        return value.__globals__.get("__name__") is MAIN  # type: ignore[attr-defined]
    subject: Any = value if issubclass(cls, type) else cls
    return _is_own_class(subject) and not issubclass(subject, _FORWARDERS)


def read(target: Any, name: str) -> Any:
    cls = type(target)
    if type(cls) is type and cls in plain_classes and name[-2:] != "__" and name not in _HOST_INTERNALS:
        return getattr(target, name)
    if is_forbidden(name):
        _refuse(name)
    owner = target.__self__ if cls is super else target
    if name in _METHODS:
        return _method(target, owner, name)
    if name in _OWN:
        return _own_dunder(target, name)
    if name.startswith("_"):
        if not (name in _OPEN or name in _DOCUMENTED or cls is JsonObject or is_own_name(owner, name)):
            _refuse(name)
    elif name in ("obj", "evaluate") and not _holds_only_script_data(owner):
        _refuse(name)  # AttributeError.obj may be any object, and ForwardRef.evaluate runs text
    value = getattr(target, name)
    if name in _TRUSTS_SELF and type(value) is types.FunctionType and not is_own(value):
        _refuse(name)
    if (
        name == "register"
        and getattr(value, "__func__", value) is abc.ABCMeta.register
        and not _is_own_abc(value)
    ):
        _refuse(name)
    return guard_format(value, read) if name in ("format", "format_map") else value


def writable(target: Any, name: str) -> Any:
    """`target`, if the script may set or delete its attribute `name`."""
    cls = type(target)
    if type(cls) is type and cls in plain_classes and name[-2:] != "__":
        return target
    if is_forbidden(name) or name in _FIXED:
        _refuse(name)
    if is_dunder(name):
        allowed = is_own(target)
    elif is_own(target):
        allowed = is_own_name(target, name) or not is_guarded(name) or name in _DOCUMENTED
    else:
        allowed = cls in (JsonObject, types.SimpleNamespace) or (_is_adjustable(cls) and not is_guarded(name))
    if not allowed:
        raise RefusedAttributeError(
            f"A script may change only its own objects, not {name!r} of {_what(target)}."
        )
    return target


def require_own(target: object, verb: str) -> None:
    if not is_own(target):
        raise RefusedAttributeError(f"A script may {verb} only its own objects, not {_what(target)}.")


def exact_name(name: object) -> str:
    """A plain copy, since a subclass of str could answer the checks with lies."""
    if not isinstance(name, str):
        raise TypeError(f"attribute name must be string, not {type(name).__name__!r}")
    return name if type(name) is str else "".join(str.__iter__(name))


def _is_own_class(cls: Any) -> bool:
    return _VARS(cls).get("__module__") is MAIN


def _is_adjustable(cls: type) -> bool:
    """Whether a script may set the public attributes of such an object, which it must have made."""
    return cls in _ADJUSTABLE or issubclass(cls, (BaseException, Adjustable))


def _holds_only_script_data(target: object) -> bool:
    return type(target) in (JsonObject, types.SimpleNamespace) or (
        is_own(target) and not issubclass(type(target), AttributeError)
    )


def _is_own_abc(method: Any) -> bool:
    return isinstance(method, types.MethodType) and is_own(method.__self__)


def is_own_name(target: object, name: str) -> bool:
    """Whether `target` is the script's, and does not inherit `name` from a class of the host."""
    if not is_own(target):
        return False
    cls = type(target)
    ancestors = [*_MRO(cls), *(_MRO(target) if issubclass(cls, type) else ())]
    inherited = [base for base in ancestors if not _is_own_class(base)]
    if type(cls) is type and inherited == [object]:
        plain_classes.add(cls)
    return not any(name in _VARS(base) for base in inherited)


def _own_dunder(target: Any, name: str) -> Any:
    if name == "__dict__" and type(target) is types.SimpleNamespace:
        return target.__dict__
    if not is_own(target) or (name == "__subclasses__" and issubclass(target, type)):
        _refuse(name)
    value = getattr(target, name)
    if name == "__dict__" and isinstance(target, type):
        return {key: item for key, item in value.items() if not key.startswith("_")}
    return dict(value) if name in ("__annotations__", "__dataclass_fields__") else value


def _method(target: Any, owner: Any, name: str) -> Callable[..., Any]:
    method = getattr(target, name)
    bound = isinstance(method, types.MethodType | types.MethodWrapperType | types.BuiltinMethodType)
    if bound:
        require_own(owner, f"call {name} on")

    def checked(*arguments: Any, **named: Any) -> Any:
        subject, *rest = (owner, *arguments) if bound else arguments
        require_own(subject, f"call {name} on")
        if name in _DESCRIPTOR and rest and rest[0] is not None:
            require_own(rest[0], f"call {name} on")
        if name in _BY_NAME:
            attribute = rest[0] = exact_name(rest[0])
            if name in ("__setattr__", "__delattr__"):
                writable(subject, attribute)
            elif is_forbidden(attribute) or (is_guarded(attribute) and not is_own_name(subject, attribute)):
                _refuse(attribute)
        return method(*rest, **named) if bound else method(subject, *rest, **named)

    return method if bound and name not in _BY_NAME | _DESCRIPTOR else checked


def _what(target: object) -> str:
    return f"the class {target.__name__}" if isinstance(target, type) else f"a {type(target).__name__}"


def _refuse(name: str) -> NoReturn:
    raise RefusedAttributeError(f"The attribute {name!r} is not available to scripts here.")


# Read past any metaclass.
_VARS = type.__dict__["__dict__"].__get__
_MRO = type.__dict__["__mro__"].__get__
