"""Tools as the functions that a script calls."""

import sys
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any

from pydantic_core import to_json

from hybrid.catalog.errors import ToolError
from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.result import Failure, error_of, failure_of
from hybrid.python.activity import about_to_wait, here
from hybrid.python.encoding import as_json_data
from hybrid.python.guards.weights import check_json
from hybrid.python.internals import frame_above, held_by
from hybrid.python.records import scan
from hybrid.python.signatures import Signature

_FRAMES_FOR_A_TOOL = 150
_FEW = 16

tools_by_function: "weakref.WeakKeyDictionary[Callable[..., Any], Signature]" = weakref.WeakKeyDictionary()
"""Kept apart from the functions, whose attributes scripts can read."""


def tool_function(signature: Signature) -> Callable[..., Any]:
    wire_name, overlaps = signature.wire_name, signature.overlaps
    wire_names = tuple(signature.parameters.values())
    renamed = {name: wire for name, wire in signature.parameters.items() if name != wire}

    def refusal(message: str | None) -> ToolError:
        return error_of(Failure("arguments", message or "", tool=wire_name))

    def by_wire_name(positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(zip(wire_names, positional))  # noqa: B905 - the count is checked below
        arguments.update(
            {renamed.get(name, name): value for name, value in named.items()} if renamed else named
        )
        if len(arguments) != len(positional) + len(named):
            raise refusal(signature.problem(len(positional), list(named), complete=False))
        return arguments

    def function(*positional: Any, **named: Any) -> Any:
        if (activity := here.activity) is None:
            raise Stopped
        line = calling_line(frame_above(1))
        arguments = by_wire_name(positional, named) if positional or renamed else named
        if overlaps:
            about_to_wait()
        inner = held_by(*arguments.values())  # a few flat values, such as a position, need no weighing
        if inner and (len(inner) > _FEW or held_by(*inner)):
            check_json(arguments, f"The arguments of {wire_name} are")
        try:
            raw = to_json(arguments, fallback=as_json_data)  # with any NaN, which the gate then names
        except (TypeError, ValueError) as error:
            raise refusal(f"{signature.name}: the arguments must be JSON data: {error}") from None
        try:
            activity.last_reply = reply = activity.tool_context.copy().run(
                activity.call, wire_name, raw, line
            )
        except ToolError as error:
            failure = failure_of(error)
        else:
            return scan(reply.decode(), 0)[0]
        raise error_of(failure)  # outside the handler, so that it is not chained to the tool's own exception

    function.__name__ = function.__qualname__ = signature.name
    tools_by_function[function] = signature
    return function


def calling_line(frame: FrameType | None) -> int | None:
    """The line of the running script that led to `frame`. Refuses a call that would overflow in the tool."""
    if (activity := here.activity) is None or frame is None:
        return None
    if frame.f_code is activity.module_code:
        return frame.f_lineno
    line, depth = None, 0
    while frame and frame.f_code is not activity.module_code:
        if line is None and frame.f_code.co_filename == activity.filename:
            line = frame.f_lineno
        frame = frame.f_back
        depth += 1
    if depth > sys.getrecursionlimit() - _FRAMES_FOR_A_TOOL:
        raise RecursionError("maximum recursion depth exceeded: too deep to call a tool")
    return line or (frame.f_lineno if frame else here.line)
