"""An outside agent's graded attempts, as one table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from hybrid.bench.errors import BenchError
from hybrid.bench.outside import Grade
from hybrid.bench.records import FILES, Bill
from hybrid.bench.report import statistics
from hybrid.bench.report.figures import ORDER

_HEADING = (
    "| Suite (tasks) | Mode | Passed | Points over `files` | Cost, cold | Cost, warm | Turns |",
    "|---|---|--:|--:|--:|--:|--:|",
)

Attempts = dict[tuple[str, int], Grade]
"""By task and seed."""


def markdown(grades: Sequence[Grade]) -> str:
    """Only the tasks that every mode of a suite has attempted count. The intervals are 95%."""
    suites: dict[str, dict[str, Attempts]] = defaultdict(lambda: defaultdict(dict))
    for grade in grades:
        heading = grade.heading
        attempts = suites[heading.task.rpartition("/")[0]][heading.mode]
        if (heading.task, heading.seed) in attempts:
            raise BenchError(f"There are two attempts at {heading.task} in {heading.mode} with one seed.")
        if not grade.excuse:
            attempts[heading.task, heading.seed] = grade
    apart = {grade.heading.task: grade.excuse for grade in grades if grade.excuse}
    rows = [row for name, modes in suites.items() for row in _rows(name, modes)]
    return "\n".join(
        [*_HEADING, *rows, *(f"\nSet apart: {task}, because {why}" for task, why in apart.items())]
    )


def _rows(suite: str, modes: dict[str, Attempts]) -> Iterator[str]:
    if FILES not in modes:
        raise BenchError(f"{suite} has no attempt in the mode {FILES}, to compare the others with.")
    shared = sorted(set.intersection(*map(set, modes.values())))
    for mode in sorted(modes, key=ORDER.index) if shared else ():
        pairs = [(modes[mode][key], modes[FILES][key]) for key in shared]
        passes = [float(not ours.problems) for ours, _ in pairs]
        rate = statistics.success(passes)
        cells = [f"`{suite}` ({len(shared)})" * (mode == FILES), f"`{mode}`"]
        cells.append(f"{sum(passes):.0f} ({rate.low:.0%} to {rate.high:.0%})")
        lead = statistics.difference([bool(theirs.problems) - bool(ours.problems) for ours, theirs in pairs])
        cells.append("{:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * x for x in lead)) * (mode != FILES))
        for cache in ("cold", "warm"):
            costs = [
                (_cents(getattr(a.costs.timed, cache)), _cents(getattr(b.costs.timed, cache)))
                for a, b in pairs
            ]
            own = f"{fmean(ours for ours, _ in costs):.2f}¢"
            cells.append(
                own if mode == FILES else "{:.2f} ({:.2f} to {:.2f})".format(*statistics.ratio(costs))
            )
        cells.append(f"{fmean(ours.costs.timed.turns for ours, _ in pairs):.1f}")
        yield f"| {' | '.join(cells)} |"


def _cents(bill: Bill) -> float:
    return 100 * bill.cost.total if bill.cost else 0
