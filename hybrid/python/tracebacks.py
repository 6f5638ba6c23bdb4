"""Turns a script's exception into a failure that shows only the script, and says what to try instead."""

import re
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

from hybrid.catalog.errors import ToolError
from hybrid.catalog.names import closest
from hybrid.dispatch.result import Failure, Kind
from hybrid.python.activity import Activity
from hybrid.python.errors import PolicyError
from hybrid.python.guards.attributes import MAIN
from hybrid.python.guards.weights import is_unprintable
from hybrid.python.modules import import_hint
from hybrid.python.records import explain_missing, scan, shape_of

_WRONG_SHAPE = re.compile(r"indices must be|not subscriptable|'(list|str|NoneType)' object has no attribute")
_CATCHABLE: tuple[Kind, ...] = ("tool", "arguments", "denied")
_FROM_JSON = {"null": " Write None.", "true": " Write True.", "false": " Write False."}
_MOST_LINES = 20


def script_frames(error: BaseException) -> Iterator[tuple[FrameType, int]]:
    frames = traceback.walk_tb(error.__traceback__)
    return ((frame, line) for frame, line in frames if frame.f_globals.get("__name__") is MAIN)


def failure_from(error: BaseException, activity: Activity, source: str) -> Failure:
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    frames = list(script_frames(error))
    lines = [line for frame, line in frames if frame.f_code.co_filename == activity.filename]
    kind, message, tool = _describe(error, activity)
    if frames and kind == "runtime":
        frame, line = frames[-1]
        if frame.f_code.co_filename != activity.filename:
            message += f" (in {frame.f_code.co_name}, at line {line} of an earlier script)"
        elif isinstance(error, TypeError | AttributeError) and _WRONG_SHAPE.search(message):
            message += _shapes("".join(source.split("\n")[line - 1 : line]), frame, activity)
        if isinstance(error, NameError) and isinstance(error.name, str):
            known = [
                name for name in (*frame.f_locals, *frame.f_globals, *frame.f_builtins) if name[0] != "<"
            ]
            hint = _FROM_JSON.get(error.name) or import_hint(error.name)
            tool = None if hint else closest(error.name, known)
            message += "." + (f" Did you mean {tool!r}?" if tool else hint)
    trace = tuple(dict.fromkeys(lines[:-1]))[:_MOST_LINES]
    return Failure(kind, message, lines[-1] if lines else None, trace, tool)


def _describe(error: BaseException, activity: Activity) -> tuple[Kind, str, str | None]:
    text = _text_of(error)
    if type(error) is ToolError and error.kind in _CATCHABLE and isinstance(error.tool, str):
        return error.kind, text, error.tool or None
    if isinstance(error, PolicyError):
        return "policy", text, None
    if isinstance(error, RecursionError):
        return "limit", f"RecursionError: {text}. Use a loop with a stack of your own.", None
    if isinstance(error, MemoryError):
        return (
            "limit",
            f"The script ran out of memory; it may use {activity.port.limits.memory_mb:,} MB.",
            None,
        )
    if type(error) is KeyError and isinstance(record := vars(error).get("_record"), dict):
        text += f". {explain_missing(error.args[0], record)}"
    if isinstance(error, BaseExceptionGroup):
        text += ": " + "; ".join(_describe(part, activity)[1] for part in error.exceptions[:3])
    return "runtime", f"{type(error).__name__}: {text}" if text else type(error).__name__, None


def _text_of(error: BaseException) -> str:
    try:
        return "(too long to show)" if is_unprintable(error) else str(error)
    except BaseException:  # a script's own `__str__` may fail, or find the run stopped
        return ""


def _shapes(line: str, frame: FrameType, activity: Activity) -> str:
    """What the data that the line looks into is really like."""
    variables: dict[str, Any] = {**frame.f_globals, **frame.f_locals}
    names = dict.fromkeys(re.findall(r"(?<![\w.])([^\W\d]\w*)[\[.]", line))
    data = [name for name in names if isinstance(variables.get(name, ...), list | dict | str | None)]
    shapes = "".join(f". {name} is {shape_of(variables[name])}" for name in data[:3])
    # A string where an object was expected is often a key, from a loop over the result itself.
    if activity.last_reply and all(isinstance(variables[name], str) for name in data):
        shapes += f". The last tool result is {shape_of(scan(activity.last_reply.decode(), 0)[0])}"
    return shapes
