"""`await` and `asyncio` for scripts. Wherever an awaitable is expected, a tool's plain result will do."""

import asyncio
import functools
import inspect
import threading
import types
from collections.abc import Callable, Coroutine, Generator, Iterable
from typing import Any

from hybrid.catalog.errors import ToolError
from hybrid.python.activity import current
from hybrid.python.calls import tools_by_function
from hybrid.python.internals import running, running_loop
from hybrid.python.stdlib.futures import Future, usual_pool
from hybrid.python.stdlib.loop import ScriptLoop


def for_asyncio() -> dict[str, Any]:
    return {
        "run": run,
        "gather": _gather,
        "create_task": _task,
        "ensure_future": _task,
        "TaskGroup": TaskGroup,
        "wait": lambda tasks, **options: asyncio.wait(_tasks(tasks), **options),
        "as_completed": lambda tasks, **options: asyncio.as_completed(_tasks(tasks), **options),
        "wait_for": lambda task, timeout: asyncio.wait_for(awaitable(task), timeout),
        "shield": lambda task: asyncio.shield(_task(task)),
        "to_thread": _to_thread,
        "wrap_future": lambda future: asyncio.wrap_future(future, loop=_loop()),
        "get_running_loop": asyncio.get_running_loop,
        "get_event_loop": _loop,
        "new_event_loop": _loop,
        "set_event_loop": lambda loop: None,
        "iscoroutinefunction": inspect.iscoroutinefunction,
    }


def run(main: Any, *, debug: bool | None = None) -> Any:
    return _loop().run_until_complete(awaitable(main))


def awaitable(value: Any) -> Any:
    return value if inspect.isawaitable(value) else _ready(value)


def deferred(function: Any) -> Any:
    """If `function` is a tool, a form of it that starts at once, but tells the outcome on `await`."""
    if type(function) is not types.FunctionType or function not in tools_by_function:
        return function
    signature = tools_by_function[function]

    def start(*positional: Any, **named: Any) -> _StartedCall:
        if signature.overlaps:
            return _StartedCall(usual_pool().submit(function, *positional, **named))
        outcome = Future()
        try:
            outcome.set_result(function(*positional, **named))
        except ToolError as error:
            outcome.set_exception(error)
        return _StartedCall(outcome)

    return start


class _StartedCall:
    def __init__(self, outcome: Future) -> None:
        self._outcome = current().unawaited[self] = outcome

    def __await__(self) -> Generator[Any, None, Any]:
        current().unawaited.pop(self, None)
        if not self._outcome.done():
            yield from asyncio.wrap_future(self._outcome)
        return self._outcome.result()

    def __repr__(self) -> str:
        return "<a tool call: await it>"


class TaskGroup(asyncio.TaskGroup):
    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        return super().create_task(_coroutine(coro), **options)


def _loop() -> ScriptLoop:
    """The running loop, or else the one that this run uses between calls of `asyncio.run`."""
    if isinstance(loop := running_loop(), ScriptLoop):
        return loop
    activity = current()
    key = (ScriptLoop, threading.get_ident())
    if key not in activity.memo:
        activity.memo[key] = ScriptLoop()  # type: ignore[abstract]  # it lacks the I/O on purpose
        activity.wrap_calls(_call_outside_loop)
    return activity.memo[key]  # type: ignore[no-any-return]


def _call_outside_loop(call: Callable[..., bytes], *arguments: Any) -> bytes:
    """A tool must not find the script's loop running on its thread: it may want to start its own."""
    with running(None):
        return call(*arguments)


async def _ready(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _coroutine(value: Any) -> Coroutine[Any, Any, Any]:
    if type(value) is _StartedCall:  # its task answers for it now, even if that is cancelled unstarted
        current().unawaited.pop(value, None)
    return value if inspect.iscoroutine(value) else _ready(value)


def _task(value: Any, *, name: str | None = None) -> asyncio.Future[Any]:
    return value if asyncio.isfuture(value) else _loop().create_task(_coroutine(value), name=name)


def _tasks(values: Iterable[Any]) -> list[asyncio.Future[Any]]:
    return [_task(value) for value in values]


def _gather(*values: Any, return_exceptions: bool = False) -> Any:
    return asyncio.gather(*_tasks(values), return_exceptions=return_exceptions) if values else _ready([])


async def _to_thread(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    return await _loop().run_in_executor(None, functools.partial(function, *arguments, **named))
