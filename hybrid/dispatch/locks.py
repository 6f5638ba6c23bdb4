"""Keeps runs, calls and questions from mixing."""

import itertools
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from hybrid.catalog.registry import Registry
from hybrid.dispatch.control import Control
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.threads import MainThread, WarmThreads

_PATIENCE_SECONDS = 0.2


class RunLock:
    """One run holds it from before its start until its commit or rollback. Runs get it in order."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._queue: dict[Control, Future[None] | None] = {}  # the first is the holder

    @contextmanager
    def held_by(self, run: Control) -> Iterator[None]:
        with self._guard:
            ticket = self._queue[run] = Future() if self._queue else None
        try:
            if ticket:
                self._wait(run, ticket)
            yield
        finally:
            with self._guard:
                del self._queue[run]
                if (following := next(iter(self._queue.values()), None)) and not following.done():
                    following.set_result(None)

    def _wait(self, run: Control, ticket: Future[None]) -> None:
        for turn in itertools.count():
            try:
                return run.wait(ticket, _PATIENCE_SECONDS)
            except TimeoutError:
                with self._guard:
                    overdue = next(iter(self._queue)).overdue
                if overdue:
                    raise HostError(f"An earlier run has not ended: {overdue} Try again later.") from None
            if turn == 0:
                run.progress("Waiting for an earlier script to end.")
        return None


class Shared:
    """What all the executors of one registry have in common."""

    def __init__(self) -> None:
        self.one_transaction_at_a_time = RunLock()
        self.one_call_at_a_time = threading.Lock()
        self.one_question_at_a_time = threading.Lock()
        self.threads = WarmThreads()
        self.main_thread = MainThread()

    @staticmethod
    def of(registry: Registry) -> "Shared":
        return _shared.setdefault(registry, Shared())


_shared: "weakref.WeakKeyDictionary[Registry, Shared]" = weakref.WeakKeyDictionary()
