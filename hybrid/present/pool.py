"""Keeps apart the variables and `state` of each MCP client, or of each of a framework's conversations."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable

from hybrid.executor import Executor
from hybrid.present.presenter import Presenter

_MOST_CLIENTS = 64
_MOST_REMEMBERED = 10_000
_EVICTED = "Your variables and state are gone: they were dropped to make room for other clients."


class Pool:
    """The key None is the executor that was given. Every other key gets a sibling of it."""

    def __init__(self, executor: Executor, present: Callable[[Executor], Presenter]) -> None:
        self._executor, self._present = executor, present
        self.first = present(executor)
        self._others: OrderedDict[str, Presenter] = OrderedDict()
        self._evicted: deque[str] = deque(maxlen=_MOST_REMEMBERED)
        self._lock = threading.RLock()

    def __getitem__(self, key: str | None) -> Presenter:
        if key is None:
            return self.first
        with self._lock:
            if key not in self._others:
                self._make_room()
                self._others[key] = presenter = self._present(self._executor.sibling())
                if key in self._evicted:
                    presenter.unheard.append(_EVICTED)
                    presenter.has_run = True
            self._others.move_to_end(key)
            return self._others[key]

    def __contains__(self, key: str) -> bool:
        return key in self._others

    def all(self) -> list[Presenter]:
        with self._lock:
            return [self.first, *self._others.values()]

    def forget(self, key: str) -> None:
        with self._lock:
            if presenter := self._others.pop(key, None):
                presenter.executor.close()

    def close(self) -> None:
        for key in list(self._others):
            self.forget(key)

    def _make_room(self) -> None:
        """Few clients say goodbye, so the one that has been idle longest goes."""
        idle = next((key for key, presenter in self._others.items() if not presenter.executor.is_busy), None)
        if idle is not None and len(self._others) >= _MOST_CLIENTS:
            if self._others[idle].has_run:
                self._evicted.append(idle)
            self.forget(idle)
