"""Threads for scripts: stoppable, bounded, and orderly.

`submit` waits until its task has either ended or begun to wait: for a tool that may overlap, a sleep or a
lock. So calls that may overlap do, and all the others happen in the order in which they were submitted.
"""

import concurrent.futures
import contextlib
import contextvars
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.threads import start_thread
from hybrid.python.activity import Activity, current, here
from hybrid.python.calls import calling_line
from hybrid.python.guards.attributes import Adjustable
from hybrid.python.internals import frame_above

_MOST_THREADS = 64
_USUAL_WORKERS = 32


def for_futures() -> dict[str, Any]:
    return {
        "ThreadPoolExecutor": ThreadPoolExecutor,
        "Future": Future,
        "wait": _wait,
        "as_completed": _as_completed,
    }


def for_threading() -> dict[str, Any]:
    return {
        "Thread": Thread,
        "Event": Event,
        "Lock": lambda: _Lock(threading.Lock()),
        "RLock": lambda: _Lock(threading.RLock()),
        "Semaphore": lambda value=1: _Lock(threading.Semaphore(value)),
        "BoundedSemaphore": lambda value=1: _Lock(threading.BoundedSemaphore(value)),
    }


def for_queue() -> dict[str, Any]:
    kinds = (queue.Queue, queue.LifoQueue, queue.PriorityQueue)
    return {kind.__name__: type(kind.__name__, (_StoppableQueue, kind), {}) for kind in kinds}


class Future(concurrent.futures.Future[Any]):
    def result(self, timeout: float | None = None) -> Any:
        _wait([self], timeout)
        return super().result(0)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        _wait([self], timeout)
        return super().exception(0)


class ThreadPoolExecutor(concurrent.futures.Executor):
    def __init__(self, max_workers: int | None = None, thread_name_prefix: str = "") -> None:
        if max_workers is not None and max_workers <= 0:
            raise ValueError("max_workers must be greater than 0")
        self._free_workers = min(max_workers or _USUAL_WORKERS, _USUAL_WORKERS)
        self._waiting: deque[tuple[Future, Callable[[], Any], int | None]] = deque()
        self._unfinished: set[concurrent.futures.Future[Any]] = set()
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future:
        if self._closed:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future, line = Future(), calling_line(frame_above(1))
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        with self._lock:
            self._waiting.append((future, lambda: function(*arguments, **named), line))
            if not self._free_workers:
                return future
            self._free_workers -= 1
        _start(current(), self._work)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed = True
        for future in self._unfinished.copy() if cancel_futures else ():
            future.cancel()
        if wait:
            _wait(self._unfinished.copy())

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._free_workers += 1
                    return
                future, task, here.line = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    current().check()
                    result = task()
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(result)


def usual_pool() -> ThreadPoolExecutor:
    """The pool of this thread's overlapped calls, and of what it gives to `asyncio.to_thread`."""
    memo, key = current().memo, (ThreadPoolExecutor, threading.get_ident())
    if key not in memo:
        memo[key] = ThreadPoolExecutor()
    return memo[key]  # type: ignore[no-any-return]


def _start(activity: Activity, work: Callable[[], None]) -> None:
    """Run `work` on a new thread of this run, and return once it has ended or begun to wait."""
    activity.check()
    activity.threads[:] = [thread for thread in activity.threads if thread.is_alive()]
    if len(activity.threads) >= _MOST_THREADS:
        activity.port.exceed(f"The script runs more than {_MOST_THREADS} threads at once.")
    go_on = threading.Event()

    def run() -> None:
        here.activity, here.on_wait = activity, go_on.set
        try:
            with contextlib.suppress(Stopped):
                contextvars.Context().run(work)
        finally:
            go_on.set()

    activity.threads.append(start_thread(run, "hybrid-script", activity.stack_mb))
    go_on.wait()


def _wait(futures: Iterable[Any], timeout: float | None = None, return_when: str = "ALL_COMPLETED") -> Any:
    futures = set(futures)

    def attempt(seconds: float) -> bool:
        done, pending = concurrent.futures.wait(futures, seconds, return_when)
        failed = return_when == "FIRST_EXCEPTION" and any(map(_has_failed, done))
        return not pending or failed or (return_when == "FIRST_COMPLETED" and bool(done))

    current().wait(attempt, timeout)
    return concurrent.futures.wait(futures, 0)


def _has_failed(done: concurrent.futures.Future[Any]) -> bool:
    return not done.cancelled() and concurrent.futures.Future.exception(done) is not None


def _as_completed(futures: Iterable[Future], timeout: float | None = None) -> Iterator[Future]:
    """Futures that are done at the same moment come in the order given, not in that of a set."""
    pending = list(dict.fromkeys(futures))
    while pending:
        done = _wait(pending, timeout, "FIRST_COMPLETED").done
        if not done:
            raise TimeoutError(f"{len(pending)} futures unfinished")
        yield from (future for future in pending if future in done)
        pending = [future for future in pending if future not in done]


class Thread(Adjustable):
    def __init__(
        self,
        group: None = None,
        target: Callable[..., Any] | None = None,
        name: str | None = None,
        args: Iterable[Any] = (),
        kwargs: dict[str, Any] | None = None,
        *,
        daemon: bool | None = None,
    ) -> None:
        self.name, self.daemon = name or "Thread", bool(daemon)
        self._task: Callable[[], object] = lambda: target(*args, **kwargs or {}) if target else None
        self._future: Future | None = None

    def run(self) -> None:
        self._task()

    def start(self) -> None:
        self._future = ThreadPoolExecutor(1).submit(self._run)

    def _run(self) -> None:
        if self.daemon:
            current().daemons.add(threading.current_thread())
        self.run()

    def join(self, timeout: float | None = None) -> None:
        """Unlike the real one, it raises what the thread raised, so that the run does not seem to succeed."""
        if self._future is None:
            raise RuntimeError("cannot join thread before it is started")
        if _wait([self._future], timeout).done:
            self._future.result()

    def is_alive(self) -> bool:
        return self._future is not None and not self._future.done()


class Event(threading.Event):
    def wait(self, timeout: float | None = None) -> bool:
        return current().wait(super().wait, timeout)


class _Lock:
    def __init__(self, lock: Any) -> None:
        self._acquire, self.release = lock.acquire, lock.release
        self.locked = getattr(lock, "locked", None)

    def acquire(self, blocking: bool = True, timeout: float | None = None) -> bool:
        patience = 0 if not blocking else None if timeout == -1 else timeout
        return current().wait(lambda seconds: self._acquire(True, seconds), patience)

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()


class _StoppableQueue(queue.Queue[Any]):
    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        return _patiently(super().get, queue.Empty, timeout if block else 0)

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        put = super().put
        _patiently(lambda block, seconds: put(item, block, seconds), queue.Full, timeout if block else 0)

    def join(self) -> None:
        while self.unfinished_tasks:
            current().sleep(0.001)


def _patiently(
    operation: Callable[[bool, float], Any], failure: type[Exception], timeout: float | None
) -> Any:
    results = []

    def attempt(seconds: float) -> bool:
        with contextlib.suppress(failure):
            results.append(operation(True, seconds))
        return bool(results)

    if not current().wait(attempt, timeout):
        raise failure
    return results[0]
