"""The one agent loop: ask the model, run its calls, repeat."""

import asyncio
import itertools
import random
import time
from dataclasses import dataclass

from hybrid.agent.cost import Usage, cost_of
from hybrid.agent.modes import refused
from hybrid.agent.providers.base import Provider, ProviderError
from hybrid.agent.toolkit import Toolkit, presenter_of
from hybrid.agent.transcript import AgentResult, FailedRequest, Stop, ToolCall, Turn
from hybrid.dispatch.result import RunResult

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 120
_MOST_BAD_REPLIES = 3
_NUDGES = {
    "cut_off": "Your reply hit the output limit, so none of its calls ran. Go on, with less in each reply.",
    "malformed": "Your reply did not fit the tools' schemas, so none of its calls ran. Try again.",
}


@dataclass(frozen=True)
class Budget:
    """No request starts once `turns` replies have come or `dollars` are spent. `retries` is per request."""

    turns: int = 50
    dollars: float | None = None
    retries: int = 5


class Observer:
    """Is told what happens, as it happens."""

    def text(self, delta: str) -> None: ...
    def retry(self, reason: str, wait_seconds: float) -> None: ...
    def reply(self, turn: Turn) -> None: ...
    def call(self, call: ToolCall) -> None: ...
    def result(self, call: ToolCall, result: RunResult) -> None: ...


class _Stopped(Exception):
    def __init__(self, stop: Stop, message: str) -> None:
        self.stop, self.message = stop, message


class Loop:
    """Does one task. `result` grows as it goes, so it is still there after a cancellation."""

    def __init__(
        self, task: str, toolkit: Toolkit, provider: Provider, budget: Budget, observer: Observer
    ) -> None:
        self.result = AgentResult(task, provider.model)
        self.warms_up = True
        self._toolkit = toolkit
        self._provider = provider
        self._budget = budget
        self._observer = observer

    async def run(self) -> AgentResult:
        if self.warms_up:
            presenter_of(self._toolkit).warm_up()
        try:
            async with self._provider.connected():
                while True:
                    await self._answer(await self._ask())
        except _Stopped as stopped:
            self.result.stop, self.result.message = stopped.stop, stopped.message
        return self.result

    async def _ask(self) -> Turn:
        """Get a whole reply. Nothing runs until it is whole, so a retry can never repeat a script."""
        result, model = self.result, self._provider.model
        request = self._provider.request(self._toolkit, result)
        for attempt in itertools.count():
            self._check_budget()
            started = time.perf_counter()
            try:
                reply = await self._provider.send(request, self._observer.text)
                break
            except ProviderError as error:
                fault = FailedRequest(len(result.turns), str(error), error.usage, cost_of(error.usage, model))
                result.failed_requests.append(fault)
                await self._wait_to_retry(error, attempt)
        seconds = time.perf_counter() - started
        result.turns.append(Turn(reply, cost_of(reply.usage, model), seconds))
        self._observer.reply(result.turns[-1])
        return result.turns[-1]

    def _check_budget(self) -> None:
        budget, cost = self._budget, self.result.cost
        if len(self.result.turns) >= budget.turns:
            raise _Stopped("max_turns", f"The budget of {budget.turns} turns is spent.")
        if budget.dollars is None:
            return
        if cost and cost.total >= budget.dollars:
            raise _Stopped("max_cost", f"The budget of ${budget.dollars:g} is spent.")
        if self.result.turns and self.result.turns[-1].reply.usage == Usage():
            raise _Stopped("max_cost", "The provider reports no usage, so the cost budget cannot be kept.")

    async def _wait_to_retry(self, error: ProviderError, attempt: int) -> None:
        if error.context_full:
            raise _Stopped("context_full", f"The conversation no longer fits the model's context: {error}")
        backoff = _FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.75, 1)
        wait = backoff if error.retry_after is None else error.retry_after
        if not error.transient or attempt >= self._budget.retries or wait > _LONGEST_WAIT_SECONDS:
            tries = f" after {attempt + 1} tries" if attempt else ""
            raise _Stopped("provider_error", f"The request to {self._provider.model} failed{tries}: {error}")
        self._observer.retry(str(error), wait)
        await asyncio.sleep(wait)

    async def _answer(self, turn: Turn) -> None:
        reply = turn.reply
        match reply.ending:
            case "refusal":
                raise _Stopped("refusal", "The model refused to go on.")
            case "context_full":
                raise _Stopped("context_full", "The conversation no longer fits the model's context.")
            case "unknown":
                raise _Stopped("provider_error", f"The reply has the unknown ending {reply.stop_reason!r}.")
            case "cut_off" | "malformed":
                self._ask_again(turn)
            case "complete" if not reply.calls:
                raise _Stopped("done", "")
            case _:
                for call in reply.calls:
                    await self._perform(call, turn)

    def _ask_again(self, turn: Turn) -> None:
        latest = self.result.turns[-_MOST_BAD_REPLIES:]
        if sum(past.reply.ending in _NUDGES for past in latest) == _MOST_BAD_REPLIES:
            message = f"{_MOST_BAD_REPLIES} replies in a row ended with {turn.reply.stop_reason}."
            raise _Stopped("cut_off", message)
        nudge = _NUDGES[turn.reply.ending]
        turn.results = [refused(nudge) for _ in turn.reply.calls]
        turn.nudge = "" if turn.results else nudge
        self._observer.retry(f"the reply ended with {turn.reply.stop_reason}", 0)

    async def _perform(self, call: ToolCall, turn: Turn) -> None:
        self._observer.call(call)
        started = time.perf_counter()
        result = await self._toolkit.acall(call.name, call.arguments)
        turn.tool_seconds += time.perf_counter() - started
        turn.results.append(result)
        self._observer.result(call, result)
        if result.error and result.error.kind == "cancelled":
            raise _Stopped("cancelled", "The task was cancelled.")
