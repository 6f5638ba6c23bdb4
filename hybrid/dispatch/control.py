"""The part of a run that its gate and its watcher need: the clock, the journal, and the switch to stop it."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import NoReturn, TypeVar

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.context import RunContext
from hybrid.catalog.image import Image
from hybrid.catalog.registry import Registry
from hybrid.dispatch.errors import Stopped, StoppedWaiting
from hybrid.dispatch.journal import Journal
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.listener import Listeners
from hybrid.dispatch.questions import Asker
from hybrid.dispatch.result import Failure

T = TypeVar("T")

CANCELLED = Failure("cancelled", "The run was cancelled.")


class Control(RunContext):
    """Any thread may use it. `Run` adds the gate and the transactions."""

    stopped: Failure | None = None

    def __init__(
        self, code: str, language: str, registry: Registry, limits: Limits, listeners: Listeners
    ) -> None:
        self.code, self.language, self.limits, self.listeners = code, language, limits, listeners
        self.registry = registry
        self.dry_run = False
        self.failed = False
        self.client = ""
        self.asker: Asker | None = None
        """How to reach the person behind this run, if not in the executor's usual way."""
        self.data = {}
        self.journal = Journal()
        self.started = False
        self.stopped_at = 0.0
        self.finished_at: float | None = None
        self.renewed_at = 0.0
        """When a running call last gave a sign of life, or the clock last went on after a pause."""
        self.overdue = ""
        """What the run is stuck on, once its caller has given up waiting for it."""
        self.probe: Callable[[], None] | None = None
        """Called fifty times a second, from outside the script, by an engine that must watch memory."""
        self.children: set[Control] = set()
        self._output: list[str] = []
        self._output_room = limits.output_chars
        self._deadline = float("inf")
        self._paused = 0
        self._on_stop: list[Callable[[], object]] = []
        self._waiters: set[queue.SimpleQueue[object]] = set()
        self._lock = threading.RLock()

    @cached_property
    def catalog(self) -> Catalog:
        """The tools as they were when the run first looked, which is after its sources have prepared."""
        return self.registry.catalog()

    # What it says

    def write(self, text: str) -> None:
        with self._lock:
            if not self.stopped:
                self._output.append(text[: self._output_room])
                self._output_room -= len(text)
        if self._output_room < 0:
            self.exceed(f"The script printed more than {self.limits.output_chars:,} characters.")

    @property
    def stdout(self) -> str:
        return "".join(self._output)

    @property
    def changing_calls(self) -> int:
        return self.journal.changing_calls

    def note(self, sentence: str) -> None:
        self.journal.notes.append(sentence)

    def show(self, image: Image) -> None:
        self.journal.images.append(image)

    def keep_film(self, film: Image) -> None:
        self.journal.films.append(film)

    def progress(self, message: str) -> None:
        self.renewed_at = time.perf_counter()
        self.listeners.progress(self, message)

    # Stopping, and waiting in a way that a stop can end

    def stop(self, reason: Failure) -> None:
        """Ask the script to end. No call starts after this, and none that has started is interrupted."""
        with self._lock:
            if self.stopped or self.finished_at:
                return
            self.stopped_at = time.perf_counter()
            self.stopped = reason
            for callback in self._on_stop:
                callback()
        for waiter in self._waiters.copy():
            waiter.put(None)
        for child in self.children.copy():
            child.stop(reason)

    def abort(self, reason: str) -> None:
        self.stop(Failure("host", reason))

    def exceed(self, message: str, line: int | None = None) -> NoReturn:
        """Stop for a limit, from the script's own thread."""
        self.stop(Failure("limit", message, line))
        raise Stopped

    def on_stop(self, callback: Callable[[], object]) -> None:
        """Call `callback`, which must not block, when the run is stopped; at once if it has been."""
        with self._lock:
            self._on_stop.append(callback)
            if self.stopped:
                callback()

    def forget_script(self) -> None:
        """The script has ended, so a later stop, during a review, is no business of its engine's."""
        with self._lock:
            self._on_stop.clear()
            self.probe = None

    def wait(self, future: Future[T], seconds: float | None = None) -> T:
        waiter: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._waiters.add(waiter)
        future.add_done_callback(waiter.put)
        if not self._interrupted:
            with suppress(queue.Empty):
                waiter.get(timeout=seconds)
        self._waiters.discard(waiter)
        if future.done():
            return future.result()
        raise StoppedWaiting if self._interrupted else TimeoutError

    def sleep(self, seconds: float) -> None:
        try:
            self.wait(Future(), seconds)
        except TimeoutError:
            pass
        except StoppedWaiting:
            raise Stopped from None

    @property
    def _interrupted(self) -> bool:
        return self.stopped is not None and not self.finished_at

    # The clock

    def start_clock(self) -> None:
        if self.stopped:
            raise Stopped
        self._deadline = time.perf_counter() + self.limits.seconds
        self.started = True

    def finish(self) -> Failure | None:
        """From now on the run cannot be stopped. Returns what stopped it, if anything."""
        with self._lock:
            self.finished_at = time.perf_counter()
            self._on_stop.clear()
            return self.stopped

    @property
    def is_timed(self) -> bool:
        return self.started and not self._paused and not self.finished_at

    @property
    def seconds_left(self) -> float:
        return float("inf") if self._paused else self._deadline - time.perf_counter()

    def clock_paused(self) -> AbstractContextManager[None]:
        return self._pause()

    @contextmanager
    def _pause(self) -> Iterator[None]:
        with self._lock:
            if not self._paused:
                self._paused_at = time.perf_counter()
            self._paused += 1
        try:
            yield
        finally:
            with self._lock:
                if self._paused == 1:
                    self.renewed_at = time.perf_counter()
                    self._deadline += self.renewed_at - self._paused_at
                self._paused -= 1
