"""Sums a run up, suite by suite. Modes are compared only on the attempts that all of them completed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from statistics import fmean, median

from hybrid.bench.records import FILES, MODES, Bill, Trial
from hybrid.bench.report import statistics
from hybrid.bench.report.statistics import Interval
from hybrid.bench.store import Results

ORDER = (FILES, *MODES)
CACHES = ("cold", "warm")


@dataclass(frozen=True)
class Spending:
    """A mode's means for a task, in dollars, or in tokens if no price is known."""

    parts: tuple[float, ...]
    """Uncached input, cache writes, cache reads and output."""
    by_task: dict[str, float]
    ratio: float | None
    """Of its total to the baseline's."""
    median_ratio: float | None
    """The same for the middle task, which the largest tasks cannot sway."""
    cheaper_on: int | None

    @property
    def total(self) -> float:
        return sum(self.parts)


@dataclass(frozen=True)
class Row:
    mode: str
    spending: dict[str, Spending]
    """For each of CACHES."""
    turns: float
    model_seconds: float
    tool_seconds: float
    success: Interval | None
    gain: Interval | None
    """Its success less the baseline's, task by task."""
    solved: set[str]
    """The tasks that it passed, at least as often as the baseline. Giving up early is no saving."""

    @property
    def holds_up(self) -> bool:
        """Whether it passes as often as the baseline, without which a lower cost is no win."""
        return bool(self.solved) and not (self.gain and self.gain.value < 0)

    @property
    def never_warm(self) -> set[str]:
        cold, warm = (self.spending[cache].by_task for cache in CACHES)
        return {task for task in cold if cold[task] == warm[task]}


@dataclass(frozen=True)
class Suite:
    name: str
    baseline: str
    """The mode that the others are compared with: `files` if it was run, and else `json`."""
    rows: dict[str, Row]
    calls: dict[str, float]
    """The size of each compared task: the baseline's number of calls, or without it the first mode's."""
    left_out: int
    provider_failures: Counter[str]
    trials: list[Trial]

    @property
    def challenger(self) -> str | None:
        """The mode that the headlines set against the baseline."""
        others = [
            mode for mode in ("auto", "hybrid", "python", "csharp", *self.rows) if mode != self.baseline
        ]
        return next((mode for mode in others if mode in self.rows and self.baseline in self.rows), None)

    @property
    def contested(self) -> set[str]:
        """The tasks that decide the break-even point."""
        return (
            self.rows[self.challenger].solved & self.rows[self.baseline].solved if self.challenger else set()
        )

    def break_even(self, cache: str) -> float | None:
        ours, theirs = (
            self.rows[mode].spending[cache].by_task for mode in (str(self.challenger), self.baseline)
        )
        extra = [(self.calls[task], ours[task] - theirs[task]) for task in self.contested]
        return statistics.break_even(extra)


def summarise(results: Results) -> list[Suite]:
    return [
        _suite(name, trials, results) for name, trials in _grouped(results.trials.values(), "suite").items()
    ]


def _suite(name: str, trials: list[Trial], results: Results) -> Suite:
    live = bool(results.settings.model)
    usable = [trial for trial in trials if (trial.scored if live else trial.outcome == "passed")]
    modes = [mode for mode in ORDER if any(trial.mode == mode for trial in usable)]
    completed = Counter((trial.task, trial.seed) for trial in usable)
    paired = _grouped((trial for trial in usable if completed[trial.task, trial.seed] == len(modes)), "mode")
    by_mode = {mode: _grouped(paired[mode], "task") for mode in modes if mode in paired}
    baseline = FILES if FILES in modes else "json"
    return Suite(
        name,
        baseline,
        {
            mode: _row(mode, tasks, None if mode == baseline else by_mode.get(baseline), live)
            for mode, tasks in by_mode.items()
        },
        _means(next(iter(by_mode.values()), {}), lambda trial: trial.calls),
        len(trials) - sum(map(len, paired.values())),
        Counter(trial.mode for trial in results.provider_failures if trial.suite == name),
        trials,
    )


Tasks = dict[str, list[Trial]]


def _row(mode: str, tasks: Tasks, baseline: Tasks | None, live: bool) -> Row:
    passed, theirs = (
        _means(side or {}, lambda trial: trial.outcome == "passed") for side in (tasks, baseline)
    )
    solved = {task for task, rate in passed.items() if rate and rate >= theirs.get(task, 0)}
    return Row(
        mode,
        {cache: _spending(tasks, baseline, cache, solved) for cache in CACHES},
        fmean(_means(tasks, lambda trial: trial.turns).values()),
        fmean(_means(tasks, lambda trial: trial.model_seconds).values()),
        fmean(_means(tasks, lambda trial: trial.tool_seconds).values()),
        statistics.success(list(passed.values())) if live else None,
        statistics.difference([passed[task] - theirs[task] for task in theirs]) if live and theirs else None,
        solved,
    )


def _spending(tasks: Tasks, baseline: Tasks | None, cache: str, solved: set[str]) -> Spending:
    def mean_parts(trials: list[Trial]) -> list[float]:
        return list(map(fmean, zip(*(parts_of(getattr(trial, cache)) for trial in trials), strict=True)))

    parts = {task: mean_parts(trials) for task, trials in tasks.items()}
    ours = {task: sum(kinds) for task, kinds in parts.items()}
    theirs = {task: sum(mean_parts(trials)) for task, trials in (baseline or {}).items()}
    means = tuple(map(fmean, zip(*parts.values(), strict=True)))
    if not theirs or not all(theirs.values()):
        return Spending(means, ours, None, None, None)
    ratios = [ours[task] / theirs[task] for task in ours]
    cheaper_on = sum(ours[task] < theirs[task] for task in solved)
    return Spending(means, ours, sum(ours.values()) / sum(theirs.values()), median(ratios), cheaper_on)


def parts_of(bill: Bill) -> tuple[float, ...]:
    return astuple(bill.cost or bill.usage)


def _means(tasks: Tasks, measure: Callable[[Trial], float]) -> dict[str, float]:
    return {task: fmean(map(measure, trials)) for task, trials in tasks.items()}


def _grouped(trials: Iterable[Trial], field: str) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[getattr(trial, field)].append(trial)
    return dict(groups)
