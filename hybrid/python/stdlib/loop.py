"""An event loop that has timers and tasks, but no sockets, pipes, signals or processes."""

# mypy: disable-error-code="override"
# (the stubs of AbstractEventLoop tie each callback to its arguments, which a script's cannot be)

import asyncio
import contextlib
import contextvars
import heapq
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from hybrid.dispatch.errors import Stopped
from hybrid.python.activity import current
from hybrid.python.internals import run_callback, running, running_loop
from hybrid.python.stdlib.futures import usual_pool


class ScriptLoop(asyncio.AbstractEventLoop):
    """Scripts can get hold of their loop, so it must be harmless in itself."""

    def __init__(self) -> None:
        self._ready: deque[asyncio.Handle] = deque()
        self._timers: list[asyncio.TimerHandle] = []
        self._tasks: set[asyncio.Task[Any]] = set()
        self._wake = threading.Event()
        self._running = False

    def run_until_complete(self, future: Any) -> Any:
        if running_loop():
            getattr(future, "close", bool)()
            raise RuntimeError("the event loop is already running: use await instead")
        main = asyncio.ensure_future(future, loop=self)
        self._running = True
        try:
            with running(self):
                while not main.done():
                    self._step()
                for task in self._tasks:
                    task.cancel()
                while self._tasks:
                    self._step()
        finally:
            self._running = False
            self._abandon_tasks()
        return main.result()

    def _step(self) -> None:
        activity = current()
        activity.check()
        if not self._ready:
            activity.wait(self._wake.wait, self._timers[0].when() - self.time() if self._timers else None)
            self._wake.clear()
        while self._timers and self._timers[0].when() <= self.time():
            self._ready.append(heapq.heappop(self._timers))
        for _ in range(len(self._ready)):
            if not (handle := self._ready.popleft()).cancelled():
                run_callback(handle)

    def _abandon_tasks(self) -> None:
        """Unwind the coroutines now, on this thread, rather than whenever they are collected."""
        while self._tasks:
            with contextlib.suppress(Exception, Stopped):
                self._tasks.pop().get_coro().close()

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task = asyncio.Task(coro, loop=self, name=options.get("name"))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def create_future(self) -> asyncio.Future[Any]:
        return asyncio.Future(loop=self)

    def call_soon(
        self, callback: Any, *arguments: Any, context: contextvars.Context | None = None
    ) -> asyncio.Handle:
        self._ready.append(handle := asyncio.Handle(callback, arguments, self, context))
        return handle

    def call_soon_threadsafe(self, callback: Any, *arguments: Any, context: Any = None) -> asyncio.Handle:
        handle = self.call_soon(callback, *arguments, context=context)
        self._wake.set()
        return handle

    def call_at(
        self, when: float, callback: Any, *arguments: Any, context: Any = None
    ) -> asyncio.TimerHandle:
        heapq.heappush(self._timers, timer := asyncio.TimerHandle(when, callback, arguments, self, context))
        return timer

    def call_later(
        self, delay: float, callback: Any, *arguments: Any, context: Any = None
    ) -> asyncio.TimerHandle:
        return self.call_at(self.time() + delay, callback, *arguments, context=context)

    def run_in_executor(
        self, executor: Any, function: Callable[..., Any], *arguments: Any
    ) -> asyncio.Future[Any]:
        return asyncio.wrap_future((executor or usual_pool()).submit(function, *arguments), loop=self)

    def time(self) -> float:
        return time.monotonic()

    def is_running(self) -> bool:
        return self._running

    def is_closed(self) -> bool:
        return False

    def get_debug(self) -> bool:
        return False

    def close(self) -> None:
        """It holds nothing."""

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """What a script leaves unfinished is not for the host's log."""

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        """It is skipped when it comes due."""
