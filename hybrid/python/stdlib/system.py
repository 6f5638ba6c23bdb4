"""Stand-ins for what would print to the host, change its settings, or run past a stop."""

import functools
import itertools
import json
import math
import pprint
import random
import sys
import threading
from collections.abc import Callable
from typing import Any

from hybrid.python.activity import current
from hybrid.python.guards import pacing, sizes
from hybrid.python.guards.weights import printable
from hybrid.python.stdlib.builtins import script_builtins, write_output
from hybrid.python.tracebacks import script_frames

_MOST_FRAMES = 15_000  # what the stack of a script's thread can hold, even through C functions
_ENDLESS = (
    "count",
    "cycle",
    "repeat",
    "product",
    "permutations",
    "combinations",
    "combinations_with_replacement",
)


def for_itertools() -> dict[str, Any]:
    chain = pacing.stoppable_results(itertools.chain)
    vars(chain)["from_iterable"] = lambda parts: itertools.chain.from_iterable(pacing.paced(parts))
    return {
        **{name: pacing.stoppable_results(getattr(itertools, name)) for name in _ENDLESS},
        "chain": chain,
        "accumulate": lambda iterable, *more, **named: itertools.accumulate(
            pacing.paced(iterable), *more, **named
        ),
    }


def for_json() -> dict[str, Any]:
    return {"dumps": lambda obj, **options: json.dumps(printable(obj), **options)}


def for_math() -> dict[str, Any]:
    def sized(function: Callable[..., int], factors: Callable[..., int]) -> Callable[..., int]:
        def checked(n: Any, /, *k: Any) -> int:
            if isinstance(n, int) and n > 1000 and all(isinstance(part, int) for part in k):
                sizes.check_bits(factors(n, *k) * n.bit_length())
            return function(n, *k)

        return checked

    return {
        "factorial": sized(math.factorial, lambda n: n),
        "perm": sized(math.perm, lambda n, k=None: n if k is None else min(n, k)),
        "comb": sized(math.comb, lambda n, k: min(k, n - k)),
        "prod": lambda items, /, *, start=1: math.prod(pacing.paced(items), start=start),
        "lcm": lambda *integers: functools.reduce(math.lcm, pacing.paced(integers), 1),
    }


def for_random() -> dict[str, Any]:
    """Each sandbox has a generator of its own, so that `seed` reaches nobody else."""
    generator = random.Random()
    return {name: getattr(generator, name) for name in random.__all__ if hasattr(generator, name)}


def for_pprint() -> dict[str, Any]:
    def show(value: object, stream: Any = None, *arguments: Any, **options: Any) -> None:
        pprint.pprint(printable(value), _OUTPUT if stream is None else stream, *arguments, **options)

    return {
        "pprint": show,
        "pp": lambda value, **options: show(value, **{"sort_dicts": False, **options}),
        "pformat": lambda value, *arguments, **options: pprint.pformat(
            printable(value), *arguments, **options
        ),
    }


def for_time() -> dict[str, Any]:
    return {"sleep": _sleep}


def for_sys() -> dict[str, Any]:
    return {
        "stdout": _OUTPUT,
        "stderr": _OUTPUT,
        "exit": script_builtins()["exit"],
        "getrecursionlimit": sys.getrecursionlimit,
        "setrecursionlimit": _recursion_limit.raise_for_this_run,
    }


def for_traceback() -> dict[str, Any]:
    return {"format_exc": format_exc, "print_exc": lambda *_, **__: write_output(format_exc()) and None}


class _Output:
    __slots__ = ()
    write = staticmethod(write_output)

    def flush(self) -> None:
        """Nothing is buffered."""


_OUTPUT: Any = _Output()


def _sleep(seconds: float) -> None:
    activity = current()
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    if seconds > (most := activity.port.limits.seconds):
        activity.port.exceed(f"A sleep of {seconds:g} s is longer than the {most:g} s that a script may run.")
    activity.sleep(seconds)


def format_exc(*_: object, **__: object) -> str:
    error = sys.exception()
    if error is None:
        return "NoneType: None\n"
    frames = "".join(f"  line {line}, in {frame.f_code.co_name}\n" for frame, line in script_frames(error))
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}: {error}\n"


class _RecursionLimit:
    """Python has one limit for all threads, so it is only ever raised, and only while such runs last."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0
        self._usual = 0

    def raise_for_this_run(self, frames: int) -> None:
        frames = min(int(frames), _MOST_FRAMES)
        with self._lock:
            if not self._runs:
                self._usual = sys.getrecursionlimit()
            self._runs += 1
            current().cleanup.callback(self._release)
            sys.setrecursionlimit(max(frames, sys.getrecursionlimit()))

    def _release(self) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                sys.setrecursionlimit(self._usual)


_recursion_limit = _RecursionLimit()
