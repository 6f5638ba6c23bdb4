"""Makes loops that run inside C, as those of `sum` and `list` do, come back to look for a stop."""

import itertools
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from hybrid.python.activity import current
from hybrid.python.guards.weights import printable

_LONG_RANGE = 5_000_000
_ITEMS_BETWEEN_CHECKS = 20_000


def stoppable(items: Iterator[Any]) -> Iterator[Any]:
    """`items`, for a loop of very many quick steps."""

    def stretches() -> Iterator[Any]:
        for first in items:
            current().check()
            yield (first,)
            yield itertools.islice(items, _ITEMS_BETWEEN_CHECKS)

    return itertools.chain.from_iterable(stretches())


def stoppable_results(function: Callable[..., Iterator[Any]]) -> Callable[..., Iterator[Any]]:
    return lambda *arguments, **named: stoppable(function(*arguments, **named))


def paced(items: Iterable[Any]) -> Iterator[Any]:
    """`items`, for a loop in which every step may be slow."""
    return map(_after_check, items)


def paced_loop(function: Any) -> Any:
    """`function`, which is about to be called. If it is a builtin that loops in C, a stoppable form."""
    if function is sum:  # with lists for items, each step copies all that came before
        return lambda items, *start, **named: sum(paced(items), *start, **named)
    if any(function is maker for maker in (iter, map, filter, zip, enumerate)):
        return lambda *arguments, **named: paced(function(*arguments, **named))
    return function


def paced_function(function: Any) -> Any:
    """`function`, for C code to call again and again. One that is written in Python needs nothing."""
    if function is str or function is repr:
        return lambda value, *more: function(printable(_after_check(value)), *more)
    if type(function) is types.BuiltinFunctionType or any(function is kind for kind in (list, tuple, set)):
        return lambda *arguments: function(*_after_check(arguments))
    return function


def short_or_stoppable(value: Any) -> Any:
    return _LongRange(value) if type(value) is range and value[_LONG_RANGE:] else value


def _after_check(value: Any) -> Any:
    current().check()
    return value


class _LongRange(Sequence[int]):
    def __init__(self, numbers: range) -> None:
        self._numbers = numbers
        self.start, self.stop, self.step = numbers.start, numbers.stop, numbers.step
        self.index = numbers.index  # type: ignore[method-assign, assignment]

    def __iter__(self) -> Iterator[int]:
        return stoppable(iter(self._numbers))

    def __reversed__(self) -> Iterator[int]:
        return stoppable(reversed(self._numbers))

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        return short_or_stoppable(self._numbers[index])

    def __contains__(self, value: object) -> bool:
        return value in self._numbers if isinstance(value, int) else any(value == n for n in self)

    def __eq__(self, other: object) -> bool:
        return self._numbers == (
            range(other.start, other.stop, other.step) if type(other) is _LongRange else other
        )

    def __hash__(self) -> int:
        return hash(self._numbers)

    def __repr__(self) -> str:
        return repr(self._numbers)
