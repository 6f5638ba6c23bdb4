"""Plans a run, live or replayed, and works through what its folder does not yet hold."""

import asyncio
import random
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import urlsplit

from hybrid.agent.cost import known_prices
from hybrid.agent.providers import provider_for
from hybrid.agent.providers.base import Provider
from hybrid.bench.attempt import Bench, Plan, attempt
from hybrid.bench.errors import BenchError
from hybrid.bench.records import FILES, MODES, Settings, Trial, presented
from hybrid.bench.replay.meter import Meter
from hybrid.bench.replay.moves import Player, solution_for
from hybrid.bench.replay.provider import Replay
from hybrid.bench.suites import Case
from hybrid.bench.task import Task
from hybrid.bench.tokens import estimate
from hybrid.present.modes import LANGUAGES
from hybrid.present.presenter import Presenter, usable_languages

REPLAY_PRICES = "anthropic:claude-sonnet-5-5"
_MOST_FAILURES_IN_A_ROW = 5

Providers = Callable[[Plan, Presenter], Provider]


def choose_modes(asked: Sequence[str]) -> tuple[list[str], str]:
    """The modes to run, and a remark if C# cannot run here."""
    modes = list(dict.fromkeys(mode.strip() for listed in asked for mode in listed.split(",")))
    try:
        for mode in modes:
            usable_languages(presented(mode))
    except ValueError as error:
        raise BenchError(str(error)) from error
    modes = modes or [*MODES, FILES]
    if any("csharp" in LANGUAGES[presented(mode)] for mode in modes) and (
        reason := usable_languages("hybrid")[1]
    ):
        return [mode for mode in modes if mode != "csharp"], f"Leaving out C#, in every mode. {reason}"
    return modes, ""


def choose_prices(model: str | None, asked: str | None) -> str | None:
    try:
        return known_prices(model or REPLAY_PRICES, asked)
    except ValueError as error:
        raise BenchError(str(error)) from error


def host_of(base_url: str | None) -> str | None:
    """All that is recorded of the URL, whose other parts may hold a secret."""
    try:
        return urlsplit(base_url or "").hostname
    except ValueError as error:
        raise BenchError(f"--base-url is not a URL: {error}") from error


def sample(cases: list[Case], most: int | None, seed: int) -> list[Case]:
    """At most so many tasks of each suite, in their order."""
    kept: set[str] = set()
    for suite in dict.fromkeys(case.suite for case in cases):
        ids = [case.id for case in cases if case.suite == suite]
        kept.update(random.Random(seed).sample(ids, min(most or len(ids), len(ids))))
    return [case for case in cases if case.id in kept]


def plan(cases: Sequence[Case], modes: Sequence[str], repeats: int, settings: Settings) -> list[Plan]:
    """All the modes of a task come together, so that a run that is cut short still has pairs to compare."""
    plans = [
        Plan(case, mode, seed)
        for seed in range(settings.seed, settings.seed + repeats)
        for case in cases
        for mode in modes
        if _can_run(case.task, mode, settings)
    ]
    if not plans and settings.model:
        raise BenchError(
            f"No task is left that these modes can run. The mode {FILES} is for the Godot suites."
        )
    if not plans:
        raise BenchError("These tasks have no reference solutions for these modes, so they need --model.")
    return plans


def _can_run(task: Task, mode: str, settings: Settings) -> bool:
    if mode == FILES:
        return bool(settings.model and task.workshop)
    return bool(
        settings.model or (solution_for(task, mode) and not (settings.third_party and mode == "csharp"))
    )


def set_apart(cases: Sequence[Case]) -> dict[str, str]:
    """The tasks that cannot be scored here, by id, each with the reason."""
    return {case.id: reason for case in cases if (reason := case.task.excuse())}


def live(settings: Settings, base_url: str | None) -> Providers:
    def provider(*_: object) -> Provider:
        return provider_for(str(settings.model), base_url=base_url, max_tokens=settings.max_tokens)

    try:
        provider().check()
    except ValueError as error:
        raise BenchError(str(error)) from error
    return provider


def replayed(settings: Settings) -> Providers:
    def provider(plan: Plan, presenter: Presenter) -> Provider:
        player = Player(plan.case.task, presenter)
        return Replay(player, Meter(estimate, settings.min_cache_tokens), str(settings.prices))

    return provider


def remaining(bench: Bench, plans: Sequence[Plan]) -> list[Plan]:
    trials = bench.store.results.trials
    return [plan for plan in plans if plan.key not in trials or not trials[plan.key].scored]


async def run(
    bench: Bench, plans: Sequence[Plan], concurrency: int, on_trial: Callable[[Trial], object]
) -> str:
    """Returns why it stopped early, if it did. Trials under way are always finished and recorded."""
    reason, failures = "", 0
    faults: list[Exception] = []

    async def work(queue: Iterator[Plan]) -> None:
        nonlocal reason, failures
        for plan in queue:
            if bench.exhausted:
                reason = f"The cost cap of ${bench.max_cost:g} is reached."
            if reason or faults:
                return
            try:
                trial = await attempt(bench, plan)
                bench.store.add(trial)
            except Exception as error:
                faults.append(error)
                return
            on_trial(trial)
            failures = failures + 1 if trial.outcome == "provider_error" else 0
            if trial.outcome == "stopped":
                reason = trial.problems[0]
            elif failures >= _MOST_FAILURES_IN_A_ROW:
                reason = f"The provider failed {failures} trials in a row. {trial.problems[0]}"

    queue = iter(plans)
    await asyncio.gather(*(work(queue) for _ in range(concurrency)))
    if faults:
        raise faults[0]
    return reason
