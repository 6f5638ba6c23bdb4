"""The threads on which tools must run: the application's main thread, and an event loop's."""

import contextlib
import contextvars
import functools
import queue
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio


class MainThread:
    """Work for the application's main thread: the last one that pumped, or else Python's own."""

    def __init__(self) -> None:
        self._thread = threading.main_thread()
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        self._pumped_at = float("-inf")
        self.wakers: list[Callable[[], object]] = []
        """Called for each new job. The main thread adds one while it waits for a run."""

    @property
    def is_current(self) -> bool:
        return threading.current_thread() is self._thread

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._pumped_at

    def claim(self) -> None:
        self._thread = threading.current_thread()

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((future, functools.partial(contextvars.copy_context().run, work)))
        for wake in self.wakers.copy():
            wake()
        return future

    def pump(self, linger_seconds: float = 0) -> int:
        """Do the waiting jobs, and then those that follow within `linger_seconds` of the start."""
        self._pumped_at = time.monotonic()
        until = self._pumped_at + linger_seconds
        done = 0
        while done == 0 or (left := until - time.monotonic()) > 0:
            try:
                future, work = self._jobs.get(timeout=min(left, 0.002)) if done else self._jobs.get_nowait()
            except queue.Empty:
                break
            if future.set_running_or_notify_cancel():
                done += 1
                with _ctrl_c_held_back():
                    try:
                        future.set_result(work())
                    except BaseException as error:
                        future.set_exception(error)
        return done


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Ctrl-C would land inside a tool that runs on Python's main thread. Only a second one may."""
    usual = signal.default_int_handler
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not usual
    ):
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is usual:
            raise KeyboardInterrupt


def wait_for(awaitable: Awaitable[Any], loop: "asyncio.AbstractEventLoop | None") -> Any:
    """Run an async tool to its end: on `loop` if there is one, or else on a loop of ours."""
    import asyncio

    async def wait() -> Any:
        return await awaitable

    if loop is None or not loop.is_running():
        with _loop_lock:
            loop = _background_loop()
    try:
        current = asyncio.get_running_loop()
    except RuntimeError:
        current = None
    if loop is current:  # an async tool is calling another, and blocks their loop
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(contextvars.copy_context().run, asyncio.run, wait()).result()
    return asyncio.run_coroutine_threadsafe(wait(), loop).result()


_loop_lock = threading.Lock()


@functools.cache
def _background_loop() -> "asyncio.AbstractEventLoop":
    """One loop for the life of the process, so that a tool's connections outlast a run."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="hybrid-async-tools", daemon=True).start()
    return loop


def start_thread(work: Callable[[], object], name: str, stack_mb: int = 64) -> threading.Thread:
    """Start a daemon thread with a stack deep enough for any recursion that a script is allowed."""
    with _stack_lock:
        usual = threading.stack_size(stack_mb * 2**20)
        try:
            thread = threading.Thread(target=work, name=name, daemon=True)
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


_stack_lock = threading.Lock()


_IDLE_SECONDS = 10
_Task = tuple[Callable[[], None], Callable[[], None]]


class WarmThreads:
    """Keeps a thread warm between runs. Unlike a pool's, a hung one holds up neither a run nor the exit."""

    def __init__(self) -> None:
        self._tasks: queue.SimpleQueue[_Task] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, work: Callable[[], None], then: Callable[[], None]) -> None:
        """`then` is called once the thread is free again."""
        self._tasks.put((work, then))
        if not self._idle.acquire(blocking=False):
            start_thread(self._serve, "hybrid-run")

    def _serve(self) -> None:
        while True:
            try:
                task = self._tasks.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                if self._idle.acquire(blocking=False):
                    return
                continue
            task[0]()
            self._idle.release()
            task[1]()
            del task  # or an idle thread would keep the last run alive
