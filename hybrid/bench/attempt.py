"""One trial: a fresh world, the one agent loop, and the task's check."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from hybrid.agent.loop import Budget, Loop, Observer
from hybrid.agent.modes import LANGUAGES
from hybrid.agent.providers.base import Provider
from hybrid.agent.toolkit import Toolkit, presenter_of
from hybrid.agent.transcript import AgentResult, ToolCall, Turn
from hybrid.bench import billing
from hybrid.bench.records import MODES, Charge, Outcome, Trial
from hybrid.bench.replay.meter import TOOL_USE_PREAMBLE
from hybrid.bench.replay.provider import SolutionError
from hybrid.bench.store import Store
from hybrid.bench.suites import Case
from hybrid.bench.task import Scenario, opened, problems_of
from hybrid.bench.tokens import compact, estimate
from hybrid.dispatch.result import RunResult
from hybrid.executor import Executor


@dataclass(frozen=True)
class Plan:
    case: Case
    mode: str
    seed: int

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.case.suite, self.case.task.name, self.mode, self.seed


@dataclass(frozen=True)
class Bench:
    """What all the trials of a run share."""

    store: Store
    provider: Callable[[Plan, Scenario], Provider]
    max_cost: float | None = None
    pictures: bool = True

    @property
    def exhausted(self) -> bool:
        return self.max_cost is not None and self.store.results.dollars >= self.max_cost


class _Enough(Exception):
    """Ends the loop between two turns."""

    def __init__(self, capped: bool) -> None:
        self.capped = capped


class _Referee(Observer):
    def __init__(self, bench: Bench, one_turn: bool) -> None:
        self._bench, self._one_turn = bench, one_turn

    def reply(self, turn: Turn) -> None:
        self._turn = turn
        settings = self._bench.store.results.settings
        if settings.model and (cost := billing.bill([turn.reply.usage], settings.prices).cost):
            self._bench.store.add(Charge(dollars=cost.total))

    def result(self, call: ToolCall, result: RunResult) -> None:
        calls = self._turn.reply.calls
        if len(self._turn.results) < len(calls):
            return
        if self._one_turn and not all(map(_only_reads_definitions, calls)):
            raise _Enough(capped=False)
        if self._bench.exhausted:
            raise _Enough(capped=True)


def _only_reads_definitions(call: ToolCall) -> bool:
    asks_proxy = call.name == "skills" and isinstance(call.arguments, dict) and not call.arguments.get("tool")
    return asks_proxy or call.name in ("read_tools", "load_tools")


async def attempt(bench: Bench, plan: Plan) -> Trial:
    with contextlib.ExitStack() as stack:
        # Other trials' streams go on while a world is built, checked and drawn.
        scenario = await asyncio.to_thread(stack.enter_context, opened(plan.case.task, plan.seed))
        executor = stack.enter_context(Executor(scenario.registry))
        settings = bench.store.results.settings
        toolkit = Toolkit(executor, plan.mode)
        if not settings.model and presenter_of(toolkit).languages:
            await executor.arun("_ = 0;", presenter_of(toolkit).languages[0])
        tools = toolkit.tools()
        budget = Budget(settings.max_turns, bench.max_cost)
        referee = _Referee(bench, plan.case.task.one_turn)
        loop = Loop(scenario.prompt, toolkit, bench.provider(plan, scenario), budget, referee)
        # A replay has no wait for the model in which to hide a warm-up, which would disturb the timings.
        loop.warms_up = bool(settings.model)
        outcome, problems = await _play(loop, scenario)
        result = loop.result
        prefix = TOOL_USE_PREAMBLE + sum(map(estimate, [toolkit.prompt, *map(compact, tools)]))
        share = prefix / (prefix + estimate(scenario.prompt))
        requests = [turn.reply.usage for turn in result.turns]
        broken = [fault.usage for fault in result.failed_requests]
        if (lost := billing.bill(broken, settings.prices).cost) and lost.total:
            bench.store.add(Charge(dollars=lost.total))
        return Trial(
            suite=plan.case.suite,
            task=plan.case.task.name,
            mode=plan.mode,
            seed=plan.seed,
            outcome=outcome,
            problems=problems,
            turns=len(result.turns),
            calls=sum(len(answer.calls) for answer in _answers(result)),
            billed=billing.bill(requests + broken, settings.prices),
            cold=billing.bill(billing.cold(requests), settings.prices),
            warm=billing.bill(billing.warm(requests, share, settings.min_cache_tokens), settings.prices),
            model_seconds=sum(turn.model_seconds for turn in result.turns) if settings.model else 0,
            tool_seconds=sum(turn.tool_seconds for turn in result.turns),
            prefix=bench.store.add_prefix(toolkit.prompt, tools),
            picture=await _picture(bench, plan, scenario),
            transcript=result.to_dict(),
        )


async def _play(loop: Loop, scenario: Scenario) -> tuple[Outcome, list[str]]:
    result = loop.result
    try:
        await loop.run()
    except _Enough as enough:
        result.stop, result.message = (
            ("max_cost", "The cost cap was reached.") if enough.capped else ("done", "")
        )
    except SolutionError as error:
        result.message = str(error)
        return "failed", [result.message]
    if result.stop == "provider_error":
        return "provider_error", [result.message]
    if result.stop in ("max_cost", "cancelled"):
        return "stopped", [result.message]
    calls = [call for answer in _answers(result) for call in answer.calls]
    if problems := await asyncio.to_thread(problems_of, scenario, calls):
        return "failed", problems + [result.message] * bool(result.message)
    return "passed", []


def _answers(result: AgentResult) -> list[RunResult]:
    return [answer for turn in result.turns for answer in turn.results]


async def _picture(bench: Bench, plan: Plan, scenario: Scenario) -> str | None:
    if not bench.pictures or not scenario.picture:
        return None
    if not bench.store.results.settings.model:  # modes that play the same solution leave the same world
        for mode in MODES:
            twin = bench.store.results.trials.get(replace(plan, mode=mode).key)
            if twin and LANGUAGES[mode][:1] == LANGUAGES[plan.mode][:1]:
                return twin.picture
    try:
        return bench.store.add_picture(await asyncio.to_thread(scenario.picture))
    except Exception as error:  # a world that cannot be drawn must not lose a trial that was paid for
        logging.getLogger("hybrid").warning("%s has no picture: %r", plan.case.id, error)
        return None
