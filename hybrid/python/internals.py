"""All that the sandbox uses of the private or undocumented parts of CPython and RestrictedPython.

`tests/python/test_internals.py` tries each, so a new version that changes one fails there.
"""

import copy
import gc
import importlib.util
import json
import sys
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any

from RestrictedPython import transformer

if TYPE_CHECKING:
    import asyncio

INTERPRETER_ATTRIBUTES: frozenset[str] = frozenset(transformer.INSPECT_ATTRIBUTES)
"""Those of frames, generators and code objects that lead to the interpreter."""

frame_above = sys._getframe
"""The frame so many calls up."""

held_by = gc.get_referents
"""All that these containers hold, in one list. It may leave out a dict's keys, and add an object's class."""

TYPING_ALIAS: type = vars(typing)["_BaseGenericAlias"]
"""The base of `List[int]` and its kind."""


def json_scanner(make_object: Callable[[dict[str, Any]], Any]) -> Callable[[str, int], tuple[Any, int]]:
    """`json.loads` without its overhead. It takes a position, and gives the value and where that ends."""
    return json.JSONDecoder(object_hook=make_object).scan_once  # type: ignore[attr-defined, no-any-return]


def frame_of(thread: int) -> FrameType | None:
    return sys._current_frames().get(thread)


def raise_in(thread: int, error: type[BaseException]) -> None:
    """Have another thread raise at its next line of Python."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


def copy_module_with(rebuild: Callable[..., Any]) -> ModuleType:
    """A second instance of `copy`, which calls `rebuild(usual, ...)` wherever it would rebuild an object."""
    assert copy.__spec__ and copy.__spec__.loader
    module: Any = importlib.util.module_from_spec(copy.__spec__)
    copy.__spec__.loader.exec_module(module)
    usual = module._reconstruct
    module._reconstruct = lambda *arguments: rebuild(usual, *arguments)
    return module  # type: ignore[no-any-return]


def running_loop() -> "asyncio.AbstractEventLoop | None":
    import asyncio

    return asyncio._get_running_loop()


@contextmanager
def running(loop: "asyncio.AbstractEventLoop | None") -> Iterator[None]:
    """Make this the thread's running loop for a while, and set aside the loop and task that it had."""
    import asyncio

    outer = asyncio._get_running_loop()
    task = outer and asyncio.current_task()
    if outer and task:
        asyncio._leave_task(outer, task)
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer)
        if outer and task:
            asyncio._enter_task(outer, task)


def run_callback(handle: "asyncio.Handle") -> None:
    handle._run()
