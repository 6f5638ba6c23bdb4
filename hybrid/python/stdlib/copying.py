"""The `copy` module for scripts.

The real one reads whichever attributes a class names as its slots, writes them to whichever object its
`__new__` returns, and shows an object's insides to every `__deepcopy__`. This is a second instance of it,
with a check at the one place through which all of that passes.
"""

import functools
import types
from typing import Any

from hybrid.python.errors import PolicyError
from hybrid.python.guards.attributes import is_dunder, is_guarded, is_own, is_own_name, require_own
from hybrid.python.internals import copy_module_with
from hybrid.python.records import JsonObject

_MODULES_OF_PLAIN_DATA = {
    *("builtins", "array", "collections", "datetime", "decimal", "fractions"),
    *("random", "statistics", "time", "uuid", JsonObject.__module__),
}


@functools.cache
def for_copy() -> dict[str, Any]:
    module = copy_module_with(_reconstruct)
    return {name: getattr(module, name) for name in ("copy", "deepcopy", "Error")}


def _reconstruct(real: Any, original: Any, memo: Any, make: Any, arguments: Any, *rest: Any) -> Any:
    if not is_own(original):
        kind = type(original)
        if kind.__module__ not in _MODULES_OF_PLAIN_DATA and kind is not types.SimpleNamespace:
            raise PolicyError(f"A script may copy data and its own objects, not a {kind.__name__}.")
        return real(original, memo, make, arguments, *rest)
    match rest:
        case [(_, dict(slots)), *_]:
            for name in filter(is_guarded, slots):
                if is_dunder(name) or not is_own_name(original, name):
                    raise PolicyError(f"{name!r} cannot be the name of a slot.")

    def make_own(*arguments: Any) -> Any:
        require_own(made := make(*arguments), "copy into")
        return made

    return real(original, memo, make_own, arguments, *rest)
