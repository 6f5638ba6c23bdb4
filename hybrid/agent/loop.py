"""The one agent loop: ask the model, run its calls, repeat."""

import asyncio
import itertools
import random
import time
from dataclasses import asdict, dataclass

from hybrid.agent.cost import Cost, Usage, cost_of
from hybrid.agent.providers.base import Provider, ProviderError
from hybrid.agent.transcript import AgentResult, FailedRequest, Reply, Stop, ToolCall, Turn
from hybrid.present.model_tools import refused
from hybrid.present.presenter import Presenter

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 120
_MOST_BAD_REPLIES = 3
_FAULTS = {
    "cut_off": (
        "ended with {}",
        "Your reply hit the output limit, so none of its calls ran. Go on, with less in each reply.",
    ),
    "malformed": (
        "ended with {}",
        "Your reply did not fit the tools' schemas, so none of its calls ran. Try again.",
    ),
    "lost_call": (
        "ended with {}, but held no call",
        "Your reply held no tool call that could be read, so nothing ran. Make the call again.",
    ),
    "empty": ("was empty", "Your reply was empty. Go on with the task, or say what you have done."),
}
"""What the user is told of a bad reply, and what the model is."""


@dataclass(frozen=True)
class Budget:
    """No request starts once `turns` replies have come or `dollars` are spent. `retries` is per request."""

    turns: int = 50
    dollars: float | None = None
    retries: int = 5


class TaskEnded(Exception):
    def __init__(self, stop: Stop, message: str = "") -> None:
        self.stop, self.message = stop, message


class Loop:
    """Does one task. `result` grows as it goes, so it is still there after a cancellation."""

    def __init__(
        self, task: str, presenter: Presenter, provider: Provider, budget: Budget, prices: str | None
    ) -> None:
        self.result = AgentResult(task, provider.model)
        self._presenter, self._listeners = presenter, presenter.listeners
        self._provider = provider
        self._budget = budget
        self._prices = prices

    async def run(self) -> AgentResult:
        self._prepare()
        try:
            async with self._provider.connected():
                while True:
                    await self._answer(await self._ask())
        except TaskEnded as ended:
            self.result.stop, self.result.message = ended.stop, ended.message
        return self.result

    def _prepare(self) -> None:
        """The engines start while the model writes its first reply."""
        self._presenter.warm_up()

    def _bill(self, usage: Usage) -> Cost | None:
        return cost_of(usage, self._prices) if self._prices else None

    async def _ask(self) -> Turn:
        """Get a whole reply. Nothing runs until it is whole, so a retry can never repeat a script."""
        result = self.result
        for attempt in itertools.count():
            self._check_budget()
            started = time.perf_counter()
            try:
                reply = await self._request()
                break
            except ProviderError as error:
                fault = FailedRequest(len(result.turns), str(error), error.usage, self._bill(error.usage))
                result.failed_requests.append(fault)
                await self._wait_to_retry(error, attempt)
        seconds = time.perf_counter() - started
        result.turns.append(Turn(reply, self._bill(reply.usage), seconds))
        return result.turns[-1]

    async def _request(self) -> Reply:
        model, request = self._provider.model, self._provider.request(self._presenter, self.result)
        self._listeners.request_started(model)
        try:
            reply = await self._provider.send(request, self._listeners.reply_text)
        except BaseException as error:
            usage = error.usage if isinstance(error, ProviderError) else Usage()
            self._listeners.request_ended(model, asdict(usage), "", str(error) or type(error).__name__)
            raise
        self._listeners.request_ended(model, asdict(reply.usage), reply.stop_reason, "")
        return reply

    def _check_budget(self) -> None:
        budget, cost = self._budget, self.result.cost
        if len(self.result.turns) >= budget.turns:
            raise TaskEnded("max_turns", f"The budget of {budget.turns} turns is spent.")
        if budget.dollars is None:
            return
        if cost and cost.total >= budget.dollars:
            raise TaskEnded("max_cost", f"The budget of ${budget.dollars:g} is spent.")
        if self.result.turns and self.result.turns[-1].reply.usage == Usage():
            raise TaskEnded("max_cost", "The provider reports no usage, so the cost budget cannot be kept.")

    async def _wait_to_retry(self, error: ProviderError, attempt: int) -> None:
        if error.context_full:
            raise TaskEnded("context_full", f"The conversation no longer fits the model's context: {error}")
        backoff = _FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.75, 1)
        wait = backoff if error.retry_after is None else error.retry_after
        if not error.transient or attempt >= self._budget.retries or wait > _LONGEST_WAIT_SECONDS:
            tries = f" after {attempt + 1} tries" if attempt else ""
            raise TaskEnded("provider_error", f"The request to {self._provider.model} failed{tries}: {error}")
        self._listeners.retry(str(error), wait)
        await asyncio.sleep(wait)

    async def _answer(self, turn: Turn) -> None:
        reply = turn.reply
        match reply.ending:
            case "refusal":
                raise TaskEnded("refusal", "The model refused to go on.")
            case "context_full":
                raise TaskEnded("context_full", "The conversation no longer fits the model's context.")
            case "unknown":
                raise TaskEnded("provider_error", f"The reply has the unknown ending {reply.stop_reason!r}.")
        if fault := _fault_of(reply):
            self._ask_again(turn, fault)
        elif not reply.calls and reply.ending != "paused":
            raise TaskEnded("done")
        else:
            for call in reply.calls:
                await self._perform(call, turn)

    def _ask_again(self, turn: Turn, fault: str) -> None:
        what, nudge = _FAULTS[fault]
        what = what.format(turn.reply.stop_reason)
        latest = self.result.turns[-_MOST_BAD_REPLIES:]
        if sum(bool(_fault_of(past.reply)) for past in latest) == _MOST_BAD_REPLIES:
            stop: Stop = "cut_off" if fault in ("cut_off", "malformed") else "empty"
            raise TaskEnded(stop, f"{_MOST_BAD_REPLIES} replies in a row were of no use. The last {what}.")
        turn.results = [refused(nudge) for _ in turn.reply.calls]
        turn.nudge = "" if turn.results else nudge
        self._listeners.retry(f"the reply {what}", 0)

    async def _perform(self, call: ToolCall, turn: Turn) -> None:
        started = time.perf_counter()
        result = await self._presenter.acall(call.name, call.arguments)
        turn.tool_seconds += time.perf_counter() - started
        turn.results.append(result)
        if result.error and result.error.kind == "cancelled":
            raise TaskEnded("cancelled", "The task was cancelled.")


def _fault_of(reply: Reply) -> str:
    """A key of _FAULTS, if the reply can neither be run nor end the task."""
    if reply.ending in ("cut_off", "malformed"):
        return reply.ending
    if reply.calls or reply.ending == "paused":
        return ""
    return "lost_call" if reply.ending == "calls" else "" if reply.text.strip() else "empty"
