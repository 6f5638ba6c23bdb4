"""What the adapters share: one mode for all of a framework's conversations, each with its own variables."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

from hybrid.dispatch.result import RunResult
from hybrid.executor import Executor
from hybrid.present.pool import Pool
from hybrid.present.presenter import Presenter

Arguments = Mapping[str, Any] | str


class Conversations:
    """The conversation None is the executor itself."""

    def __init__(self, executor: Executor, mode: str, instructions: str) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"an Executor is needed, not {type(executor).__name__}")
        if mode == "json-search":
            raise ValueError('the mode "json-search" changes its tools as it goes; choose another')
        self._pool = Pool(executor, functools.partial(Presenter, mode=mode, instructions=instructions))
        self.prompt = self._pool.first.prompt
        self.tools = self._pool.first.tools("anthropic")

    def call(self, conversation: str | None, name: str, arguments: Arguments) -> RunResult:
        presenter = self._pool[conversation]
        return _with_news(presenter, presenter.call(name, arguments))

    async def acall(self, conversation: str | None, name: str, arguments: Arguments) -> RunResult:
        presenter = self._pool[conversation]
        return _with_news(presenter, await presenter.acall(name, arguments))

    def close(self) -> None:
        self._pool.close()


def _with_news(presenter: Presenter, result: RunResult) -> RunResult:
    return dataclasses.replace(result, text="\n".join([*presenter.take_news(), result.text]))
