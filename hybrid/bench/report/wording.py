"""The words and number formats that the terminal and the page share."""

import math

from hybrid.bench.pricing import Estimate
from hybrid.bench.records import Settings
from hybrid.bench.report.figures import Suite, parts_of
from hybrid.bench.report.statistics import Interval
from hybrid.bench.store import Results


def title(settings: Settings) -> str:
    if not settings.model:
        return "Replay of reference solutions, with no model"
    return f"Live run on {settings.model}" + (f" at {settings.host}" if settings.host else "")


def prices(given: str | None) -> str:
    if not given:
        return "No price is known, so costs are tokens."
    return f"List prices of {given}." if ":" in given else f"Prices of {given} dollars for a million tokens."


def bound(estimate: Estimate) -> str:
    cold, warm = (amount(sum(parts_of(bill)), priced=True) for bill in (estimate.cold, estimate.warm))
    usage = estimate.cold.usage
    tokens = f"{usage.input:,} input and {usage.output:,} output tokens"
    return f"{cold} cold, {warm} warm ({counted(estimate.turns, 'turn')}, {tokens})."


def method(results: Results) -> list[str]:
    if not results.settings.third_party:
        return _method(results)
    switch = "The tools were offered as third-party servers offer them: with no result types and no rollback."
    replay = " The solutions still know the results' fields. Those in C# need types, so they are left out."
    return [switch + replay * (not results.settings.model), *_method(results)]


def _method(results: Results) -> list[str]:
    settings = results.settings
    priced = prices(settings.prices)
    caches = "Cold: nothing is cached at the start. Warm: the tools and the system prompt are."
    if settings.model:
        spent = f" ${results.dollars:,.2f} was spent in all." if settings.prices else ""
        return [
            f"Tokens are the provider's own counts. {priced}{spent} Costs include the attempts that failed.",
            "A mode is cheaper on a task, and counts towards a break-even point, only if it also passed it "
            f"at least as often as the baseline. Intervals are 95%, over tasks. {caches}",
        ]
    return [
        "Prepared solutions (the built-in ones are model-written) really ran through the agent loop. "
        "Reasoning, mistakes and retries are left out, so this does not show how often a model succeeds.",
        "Tokens are estimated on the real requests. The cache is simulated by Anthropic's rules, for "
        f"prefixes of {settings.min_cache_tokens:,} tokens or more. {priced} {caches}",
    ]


def remarks(suite: Suite, live: bool) -> list[str]:
    said = []
    if suite.provider_failures:
        listed = ", ".join(f"{mode} {count}" for mode, count in suite.provider_failures.items())
        said.append(f"Provider failures, which are not scored: {listed}.")
    if suite.left_out:
        cause = "did not finish that attempt" if live else "has no solution that passes that task"
        said.append(f"{counted(suite.left_out, 'trial')} left out of the comparison: some mode {cause}.")
    if suite.challenger:
        ours, theirs = (suite.rows[mode].never_warm for mode in (suite.challenger, suite.baseline))
        for mode, tasks in ((suite.baseline, theirs - ours), (suite.challenger, ours - theirs)):
            if tasks:
                said.append(
                    f"On {counted(len(tasks), 'task')}, {mode}'s prefix is too short to be cached, "
                    "which counts against it when warm."
                )
    return said


def break_even(suite: Suite, cache: str) -> str:
    if not suite.contested:
        return "no task that both solved, so no break-even point"
    point = suite.break_even(cache)
    if point:
        return f"breaks even at about {counted(round(point), 'call')}"
    both = "" if len(suite.contested) == len(suite.calls) else " that both solved"
    ours, theirs = (
        suite.rows[mode].spending[cache].by_task for mode in (str(suite.challenger), suite.baseline)
    )
    if point is None:
        always = all(ours[task] > theirs[task] for task in suite.contested)
        return f"dearer than {suite.baseline} on {'every' if always else 'the largest'} task{both}"
    if any(ours[task] == theirs[task] for task in suite.contested):
        return f"no dearer than {suite.baseline} on any task{both}"
    return f"cheaper than {suite.baseline} on every task{both}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def amount(value: float, priced: bool) -> str:
    if not priced:
        return f"{value:,.0f}"
    return f"${value:,.{min(max(2 - math.floor(math.log10(value)), 2), 6) if value > 0 else 0}f}"


def ratio(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}×"


def seconds(value: float) -> str:
    return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.0f} ms"


def rate(interval: Interval | None) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(*interval) if interval else ""


def points(interval: Interval | None) -> str:
    return "{:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * part for part in interval)) if interval else ""
