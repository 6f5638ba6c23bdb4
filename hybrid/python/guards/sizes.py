"""Refuses single operations that would run for too long to be stopped, or fill the memory."""

import array
import functools
import math
import numbers
import operator
import types
from collections import deque
from typing import Any, NoReturn

from hybrid.python.activity import current

_MOST_BITS = 4_000_000  # computing an integer of this size takes about a quarter of a second
_MOST_MODULAR_STEPS = 30_000**3  # the cost of `pow` with three numbers of 30,000 bits: several seconds
_SMALL = 1_000_000
_TEXTS = (str, bytes, bytearray)


def power(base: Any, exponent: Any, mod: Any = None) -> Any:
    if mod is None:
        return base ** checked_operand(base, "Pow", exponent)
    if _bits(exponent) * _bits(mod) ** 2 > _MOST_MODULAR_STEPS:
        _refuse("This modular power would take too long.")
    return pow(base, exponent, mod)


def shift(number: Any, places: Any) -> Any:
    return number << checked_operand(number, "LShift", places)


def times(left: Any, right: Any) -> Any:
    return left * checked_operand(left, "Mult", right)


def checked_operand(left: Any, operation: str, right: Any) -> Any:
    """`right`, unless the operation would be giant. `operation` is the name that `ast` has for it."""
    if type(left) is float:
        return right
    if operation == "Mult":
        _check_product(left, right)
    elif operation == "Add":  # of something to itself
        _check_product(left, 2)
    elif isinstance(right, int) and isinstance(left, numbers.Rational) and left:
        if operation == "LShift":
            check_bits(right)
        elif right > 1 or not isinstance(left, int):
            check_bits(
                min(abs(right), _MOST_BITS + 1)
                * math.log2(max(abs(int(left.numerator)), int(left.denominator)))
            )
    return right


def length(value: Any) -> Any:
    """`value`, which, if it is a number, is about to become the length of a string."""
    large = isinstance(value, int) and value > _SMALL
    if large and value > (megabytes := current().port.limits.memory_mb) * 2**20:
        _refuse(f"This would take more than the {megabytes:,} MB of memory that a script may use.")
    return value


def text_method(method: Any) -> Any:
    """`method`, which is about to be called. If it can multiply the size of a string, a checked form."""
    if type(method) is types.BuiltinMethodType and isinstance(method.__self__, _TEXTS):
        check = TEXT_METHODS.get(method.__name__)
        return functools.partial(check, method) if check else method
    return method


def check_bits(bits: float) -> None:
    if bits > _MOST_BITS:
        _refuse(f"This would compute an integer of more than {_MOST_BITS:,} bits.")


def _bits(number: Any) -> int:
    if isinstance(number, int):
        return number.bit_length()
    return (
        max(_bits(number.numerator), _bits(number.denominator)) if isinstance(number, numbers.Rational) else 0
    )


def _check_product(left: Any, right: Any) -> None:
    sequence, count = (right, left) if isinstance(left, int) else (left, right)
    if isinstance(sequence, list | tuple | deque | array.array) and isinstance(count, int):
        length(len(sequence) * count * 8)
    elif isinstance(sequence, _TEXTS) and isinstance(count, int):
        length(len(sequence) * count)
    else:
        check_bits(min(_bits(left), _bits(right)) * 2)


def _replace(method: Any, /, *arguments: Any, **named: Any) -> Any:
    match arguments:
        case [str() | bytes() as old, str() | bytes() as new, *most] if (
            len(method.__self__) * len(new) > _SMALL
        ):
            count = min(limit for limit in (method.__self__.count(old), *most, *named.values()) if limit >= 0)
            length(len(method.__self__) + count * (len(new) - len(old)))
    return method(*arguments, **named)


def _join(method: Any, items: Any, /) -> Any:
    items = items if type(items) is list else list(items)
    length(sum(map(operator.length_hint, items)) + len(items) * len(method.__self__))
    return method(items)


def _translate(method: Any, /, *arguments: Any, **named: Any) -> Any:
    match method.__self__, arguments:
        case str(text), [dict(table)] if len(text) > 1000:
            longer = (
                (chr(code), new) for code, new in table.items() if isinstance(new, str) and len(new) > 1
            )
            length(len(text) + sum(text.count(old) * (len(new) - 1) for old, new in longer))
    return method(*arguments, **named)


def _refuse(message: str) -> NoReturn:
    current().port.exceed(message)


TEXT_METHODS: dict[str, Any] = {"replace": _replace, "join": _join, "translate": _translate}
