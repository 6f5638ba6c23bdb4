"""One trial: a fresh world, the one agent loop, and the task's check."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from hybrid.agent.cost import Cost, Usage
from hybrid.agent.loop import Budget, Loop, TaskEnded
from hybrid.agent.providers.base import Provider
from hybrid.agent.transcript import ToolCall, Turn
from hybrid.bench import billing
from hybrid.bench.records import MODES, Charge, Outcome, Trial, presented
from hybrid.bench.replay.meter import prefix_tokens
from hybrid.bench.replay.provider import SolutionError
from hybrid.bench.store import Store
from hybrid.bench.suites import Case
from hybrid.bench.task import Scenario, opened, problems_of
from hybrid.bench.tokens import estimate
from hybrid.executor import Executor
from hybrid.present.modes import LANGUAGES
from hybrid.present.presenter import Presenter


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
    provider: Callable[[Plan, Presenter], Provider]
    max_cost: float | None = None
    pictures: bool = True

    @property
    def exhausted(self) -> bool:
        return self.max_cost is not None and self.store.results.dollars >= self.max_cost


class _TrialLoop(Loop):
    """The agent's loop, which also records each charge, and may end between two turns."""

    def __init__(self, bench: Bench, plan: Plan, task: str, presenter: Presenter) -> None:
        self._bench, self._one_turn = bench, plan.case.task.one_turn
        self._settings = settings = bench.store.results.settings
        budget = Budget(settings.max_turns, bench.max_cost)
        super().__init__(task, presenter, bench.provider(plan, presenter), budget, settings.prices)

    def _prepare(self) -> None:
        if self._settings.model:  # in a replay, a warm-up in the background would only disturb the timings
            super()._prepare()

    def _bill(self, usage: Usage) -> Cost | None:
        cost = super()._bill(usage)
        if self._settings.model and cost and cost.total:
            self._bench.store.add(Charge(dollars=cost.total))
        return cost

    async def _answer(self, turn: Turn) -> None:
        await super()._answer(turn)
        ran = turn.reply.calls if turn.reply.ending in ("complete", "calls") else ()
        if self._one_turn and not all(map(_only_reads_definitions, ran)):
            raise TaskEnded("done")
        if self._bench.exhausted:
            raise TaskEnded("max_cost", "The cost cap was reached.")


def _only_reads_definitions(call: ToolCall) -> bool:
    asks_proxy = call.name == "skills" and isinstance(call.arguments, dict) and not call.arguments.get("tool")
    return asks_proxy or call.name in ("read_tools", "load_tools")


async def attempt(bench: Bench, plan: Plan) -> Trial:
    with contextlib.ExitStack() as stack:
        # Other trials' streams go on while a world is built, checked and drawn.
        settings = bench.store.results.settings
        world = opened(plan.case.task, plan.seed, plan.mode, third_party=settings.third_party)
        scenario = await asyncio.to_thread(stack.enter_context, world)
        executor = stack.enter_context(Executor(scenario.registry, limits=scenario.limits))
        presenter = Presenter(executor, presented(plan.mode))
        if not settings.model and presenter.languages:
            await executor.arun("_ = 0;", presenter.languages[0])
        tools = presenter.tools()
        loop = _TrialLoop(bench, plan, scenario.prompt, presenter)
        outcome, problems = await _play(loop, scenario)
        result = loop.result
        prefix = prefix_tokens(presenter.prompt, tools)
        share = prefix / (prefix + estimate(scenario.prompt))
        requests = [turn.reply.usage for turn in result.turns]
        broken = [fault.usage for fault in result.failed_requests]
        return Trial(
            suite=plan.case.suite,
            task=plan.case.task.name,
            mode=plan.mode,
            seed=plan.seed,
            outcome=outcome,
            problems=problems,
            turns=len(result.turns),
            calls=len(result.calls),
            billed=billing.bill(requests + broken, settings.prices),
            cold=billing.bill(billing.cold(requests), settings.prices),
            warm=billing.bill(billing.warm(requests, share, settings.min_cache_tokens), settings.prices),
            model_seconds=sum(turn.model_seconds for turn in result.turns) if settings.model else 0,
            tool_seconds=sum(turn.tool_seconds for turn in result.turns),
            prefix=bench.store.add_prefix(presenter.prompt, tools),
            picture=await _picture(bench, plan, scenario),
            transcript=result.to_dict(),
        )


async def _play(loop: Loop, scenario: Scenario) -> tuple[Outcome, list[str]]:
    result = loop.result
    try:
        await loop.run()
    except SolutionError as error:
        result.message = str(error)
        return "failed", [result.message]
    if result.stop == "provider_error":
        return "provider_error", [result.message]
    if result.stop in ("max_cost", "cancelled"):
        return "stopped", [result.message]
    if problems := await asyncio.to_thread(problems_of, scenario, result.calls):
        return "failed", problems + [result.message] * bool(result.message)
    return "passed", []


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
