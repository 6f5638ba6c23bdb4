"""Keeps the variables and `state` of each conversation apart."""

import contextlib
import dataclasses
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Iterator, Mapping
from typing import Any

from hybrid.dispatch.result import RunResult
from hybrid.executor import Executor, session_of
from hybrid.present.presenter import Presenter

_MOST_CONVERSATIONS = 64
_FORGOTTEN = "This conversation was idle for so long that its variables and `state` are gone."

Arguments = Mapping[str, Any] | str


class Conversations:
    """The conversation None is the executor itself. Every other has its own variables and `state`."""

    def __init__(self, executor: Executor, mode: str, instructions: str) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"an Executor is needed, not {type(executor).__name__}")
        if mode == "json-search":
            raise ValueError('the mode "json-search" changes its tools as it goes; choose another')
        self._mode, self._instructions = mode, instructions
        self._first = Presenter(session_of(executor), mode, instructions=instructions)
        self._others: OrderedDict[str, Presenter] = OrderedDict()
        self._busy: Counter[str] = Counter()
        self._forgotten: deque[str] = deque(maxlen=10_000)
        self._lock = threading.Lock()
        self.prompt = self._first.prompt
        self.tools = self._first.tools("anthropic")

    def call(self, conversation: str | None, name: str, arguments: Arguments) -> RunResult:
        with self._using(conversation) as (presenter, remark):
            return _after(remark, presenter.call(name, arguments))

    async def acall(self, conversation: str | None, name: str, arguments: Arguments) -> RunResult:
        with self._using(conversation) as (presenter, remark):
            return _after(remark, await presenter.acall(name, arguments))

    def close(self) -> None:
        while self._others:
            self._others.popitem()[1].session.close()

    @contextlib.contextmanager
    def _using(self, key: str | None) -> Iterator[tuple[Presenter, str]]:
        if key is None:
            yield self._first, ""
            return
        with self._lock:
            remark = _FORGOTTEN if key not in self._others and key in self._forgotten else ""
            self._others[key] = presenter = self._others.pop(key, None) or self._start()
            self._busy += {key: 1}
        try:
            yield presenter, remark
        finally:
            with self._lock:
                self._busy -= {key: 1}

    def _start(self) -> Presenter:
        """No framework says that a conversation is over, so the one that has been idle longest makes room."""
        idle = [key for key in self._others if key not in self._busy]
        if idle and len(self._others) >= _MOST_CONVERSATIONS:
            self._others.pop(idle[0]).session.close()
            self._forgotten.append(idle[0])
        return Presenter(self._first.session.sibling(), self._mode, instructions=self._instructions)


def _after(remark: str, result: RunResult) -> RunResult:
    return dataclasses.replace(result, text=f"{remark}\n{result.text}") if remark else result
