"""95% intervals over tasks. Repeats of one task are averaged first, as they are not independent."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

_Z = 1.96
_DRAWS = 4000


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def success(rates: Sequence[float]) -> Interval:
    """Wilson's interval around the mean of the tasks' success rates."""
    count, mean = len(rates), sum(rates) / len(rates)
    centre = (mean * count + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(mean * (1 - mean) * count + _Z**2 / 4) / (count + _Z**2)
    return Interval(mean, max(centre - half, 0), min(centre + half, 1))


def difference(differences: Sequence[float]) -> Interval:
    """Agresti and Min's interval for paired differences.

    It adds two imagined tasks, half a win and half a loss among them, so that agreement on a few tasks
    does not pass for certainty.
    """
    count = len(differences) + 2
    centre = sum(differences) / count
    variance = (sum(value**2 for value in differences) + 1) / count - centre**2
    half = _Z * math.sqrt(variance / count)
    return Interval(sum(differences) / len(differences), max(centre - half, -1), min(centre + half, 1))


def break_even(points: Sequence[tuple[float, float]]) -> float | None:
    """From (calls, extra cost) of each task: the number of calls beyond which no task costs extra.

    It is interpolated between the largest loss and the next task. 0 if there is no loss, and None if the
    largest task is one.
    """
    losses = [point for point in points if point[1] > 0]
    if not losses:
        return 0
    calls, extra = max(losses)
    beyond = [point for point in points if point[0] > calls]
    if not beyond:
        return None
    next_calls, next_extra = min(beyond, key=lambda point: (point[0], -point[1]))
    return calls + (next_calls - calls) * extra / (extra - next_extra)


def ratio(pairs: Sequence[tuple[float, float]]) -> Interval:
    """The first figures' total over that of the second, with a seeded bootstrap over the pairs."""

    def of(sample: Sequence[tuple[float, float]]) -> float:
        return sum(ours for ours, _ in sample) / sum(theirs for _, theirs in sample)

    chance = random.Random(0)
    drawn = sorted(of(chance.choices(pairs, k=len(pairs))) for _ in range(_DRAWS))
    return Interval(of(pairs), drawn[_DRAWS // 40], drawn[-_DRAWS // 40])
