"""Times contenders in turns, so that a busy machine slows them alike."""

import functools
import statistics
import time
from collections.abc import Callable, Mapping


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(rounds: int, contenders: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """The median seconds of each contender, after one round of warm-up."""
    timed = {name: functools.partial(seconds_of, work) for name, work in contenders.items()}
    return medians_of_turns(rounds, timed)


def medians_of_turns(rounds: int, turns: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    """`medians`, for contenders that time themselves, so that they can leave their preparation out."""
    samples: dict[str, list[float]] = {name: [] for name in turns}
    for _ in range(rounds + 1):
        for name, turn in turns.items():
            samples[name].append(turn())
    return {name: statistics.median(times[1:]) for name, times in samples.items()}
