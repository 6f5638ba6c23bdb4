"""Calls the owner's code (tools, hooks and callbacks) on the thread where each belongs."""

import contextvars
import functools
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

from hybrid.catalog.tool import Tool
from hybrid.dispatch.control import Control
from hybrid.dispatch.errors import Stopped, StoppedWaiting
from hybrid.dispatch.locks import Shared
from hybrid.dispatch.threads import wait_for

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")

holds_call_lock: contextvars.ContextVar[bool | None] = contextvars.ContextVar("holds_call_lock", default=None)
"""Inside a tool, whether its caller holds the lock that keeps calls apart. Unset means that it does."""

_IDLE_SECONDS = 0.5


class Calling:
    def __init__(self, run: Control, shared: Shared) -> None:
        self._run = run
        self._shared = shared
        self.loop: asyncio.AbstractEventLoop | None = None
        """Where async tools run, if the run's caller has a loop."""

    def handler_of(self, tool: Tool) -> Callable[[dict[str, Any]], Any]:
        """Takes a call's arguments, and gives its result."""
        run, typed = self._run, tool.typed
        context = {typed.context_parameter: run} if typed and typed.context_parameter else {}

        function = functools.partial(tool.handler, **context) if context else tool.handler

        def handle(arguments: dict[str, Any]) -> Any:
            if typed:
                return function(**arguments)
            return tool.handler(arguments, run) if tool.takes_context else tool.handler(arguments)

        handler = functools.partial(self._on_main_thread, handle) if tool.main_thread else handle
        return (
            functools.partial(self._without_lock, handler) if tool.concurrent or tool.delegates else handler
        )

    def awaited(self, result: Any) -> Any:
        return wait_for(result, self.loop) if hasattr(result, "__await__") else result

    def hook(self, hook: Callable[[], object], main_thread: bool | None) -> object:
        if main_thread is None:
            main_thread = self._run.catalog.changes_on_main_thread
        return self.awaited(self._on_main_thread(hook) if main_thread else hook())

    def on_another_thread(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        context = contextvars.copy_context()

        def perform() -> None:
            try:
                future.set_result(context.run(work))
            except BaseException as error:
                future.set_exception(error)

        self._shared.threads.submit(perform, lambda: None)
        return future

    def _without_lock(self, handler: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        token = holds_call_lock.set(bool(holds_call_lock.get()))
        try:
            return self.awaited(handler(*arguments, **named))
        finally:
            holds_call_lock.reset(token)

    def _on_main_thread(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        """A stopped run does not wait for a main thread that may never pump, unless the work has begun."""
        main, run = self._shared.main_thread, self._run
        if main.is_current:
            return function(*arguments, **named)
        if run.stopped and not run.finished_at:
            raise Stopped
        job = main.submit(functools.partial(function, *arguments, **named))
        try:
            return run.wait(job)
        except StoppedWaiting:
            if not job.cancel():
                return job.result()
            if main.idle_seconds > _IDLE_SECONDS:
                run.note("The run was waiting for the main thread, which must call executor.pump().")
            raise Stopped from None
