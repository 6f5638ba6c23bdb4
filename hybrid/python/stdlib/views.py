"""Builds the views that scripts get in place of modules."""

import builtins
import importlib
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from hybrid.catalog.names import did_you_mean
from hybrid.python.errors import RefusedAttributeError, RefusedImportError
from hybrid.python.modules import NAMES

STAND_INS = {
    **dict.fromkeys(("abc", "dataclasses", "functools", "operator", "typing"), "reflection"),
    **dict.fromkeys(("itertools", "json", "math", "pprint", "random", "sys", "time", "traceback"), "system"),
    **dict.fromkeys(("concurrent.futures", "queue", "threading"), "futures"),
    "asyncio": "coroutines",
    "copy": "copying",
    "logging": "logs",
    "re": "regexes",
}
"""The file of this package whose `for_MODULE()` gives stand-ins for some of a module's names."""


class Importer:
    """The `__import__` of one sandbox."""

    def __init__(self) -> None:
        self.views: dict[str, ModuleType] = {}

    def __call__(
        self,
        name: str,
        _globals: object = None,
        _locals: object = None,
        wanted: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType | None:
        if type(wanted) is list:
            # Not an import statement, but C code, such as `strptime`, that takes the module from sys.modules.
            builtins.__import__(name)
            return None
        if level:
            raise RefusedImportError("Scripts have no relative imports.")
        view = self._view(name)
        # Left to itself, `from a import b` would fall back on the real submodule `a.b`.
        for member in wanted or ():
            if member != "*" and (member not in vars(view) or member.startswith("__")):
                raise _missing(view, member, ImportError, RefusedImportError)
        return view if wanted else self._view(name.partition(".")[0])

    def _view(self, name: str) -> ModuleType:
        if name not in self.views:
            if name not in NAMES:
                modules = ", ".join(module for module in NAMES if module[0] != "_" and module != "concurrent")
                raise RefusedImportError(
                    f"Scripts cannot import {name!r}. They have the tools, and: {modules}."
                )
            children = {
                full.rpartition(".")[2]: self._view(full) for full in NAMES if full.startswith(name + ".")
            }
            self.views[name] = make_view(name, {**_members(name), **children})
        return self.views[name]


def make_view(name: str, members: Mapping[str, Any]) -> ModuleType:
    def refuse(member: str) -> None:
        raise _missing(view, member, AttributeError, RefusedAttributeError)

    view = ModuleType(name)
    vars(view).update(members, __all__=list(members), __getattr__=refuse)
    return view


def _members(name: str) -> dict[str, Any]:
    module, listed = importlib.import_module(name), NAMES[name].split()
    if "*" in listed:
        exported = getattr(module, "__all__", dir(module))
        listed = [member for member in exported if not member.startswith("_") and f"-{member}" not in listed]
    members = {member: getattr(module, member) for member in listed}
    if name in STAND_INS:
        home = importlib.import_module(f"{__package__}.{STAND_INS[name]}")
        members |= getattr(home, "for_" + name.rpartition(".")[2])()
    return members


def _missing(view: ModuleType, member: str, absent: type[Exception], refused: type[Exception]) -> Exception:
    name = view.__name__
    if name in NAMES and hasattr(importlib.import_module(name), member):
        return refused(f"{name}.{member} is not available to scripts.")
    return absent(f"module {name!r} has no {member!r}.{did_you_mean(member, view.__all__)}")
