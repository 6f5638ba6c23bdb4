"""The built-in names of a script."""

import builtins
from collections.abc import Callable
from typing import Any, NoReturn

from hybrid.catalog.errors import ToolError
from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.result import encodable
from hybrid.python.activity import current
from hybrid.python.errors import PolicyError
from hybrid.python.guards import attributes, pacing, sizes
from hybrid.python.guards.patterns import pattern_class
from hybrid.python.guards.weights import printable
from hybrid.python.internals import frame_above
from hybrid.python.syntax.hooks import Hook

_UNCHANGED = """
    abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex dict divmod
    enumerate filter float format frozenset hash hex id int isinstance issubclass iter len list map max
    min next object oct ord property range repr reversed round set slice sorted staticmethod str sum super
    tuple type zip Ellipsis NotImplemented __build_class__
"""
_REFUSED = {
    "open": "Scripts reach files only through tools.",
    "input": "Nobody is there to answer.",
    "help": "Read a tool's definition with read_tools.",
    **dict.fromkeys(("eval", "exec", "compile"), "Write the code out, or use ast.literal_eval for data."),
    **dict.fromkeys(("breakpoint", "memoryview"), ""),
}


def script_builtins() -> dict[str, Any]:
    return _BUILTINS.copy()


def get_attribute(target: object, name: str, /, *default: Any) -> Any:
    try:
        return attributes.read(target, attributes.exact_name(name))
    except AttributeError:
        if default:
            return default[0]
        raise


def write_output(text: str) -> int:
    if not isinstance(text, str):
        raise TypeError(f"write() argument must be str, not {type(text).__name__}")
    current().port.write(encodable(attributes.exact_name(text)))
    return len(text)


def _print(
    *values: Any, sep: str | None = " ", end: str | None = "\n", file: Any = None, flush: bool = False
) -> None:
    printable(values[0] if len(values) == 1 else values)
    text = (" " if sep is None else sep).join(map(str, values)) + ("\n" if end is None else end)
    (write_output if file is None else file.write)(text)


def _hasattr(target: object, name: str, /) -> bool:
    return get_attribute(target, name, _hasattr) is not _hasattr


def _setattr(target: object, name: str, value: Any, /) -> None:
    name = attributes.exact_name(name)
    setattr(attributes.writable(target, name), name, value)


def _delattr(target: object, name: str, /) -> None:
    name = attributes.exact_name(name)
    delattr(attributes.writable(target, name), name)


def _variables(scope: str) -> dict[str, Any]:
    """A copy of the calling script's globals or locals."""
    frame = frame_above(2)
    if frame.f_globals.get("__name__") is not attributes.MAIN:
        raise PolicyError("Only a script's own code may list its variables.")
    variables = getattr(frame, scope).items()
    return {name: value for name, value in variables if name.isidentifier() and name != "__builtins__"}


def _vars(*target: object) -> Any:
    return attributes.read(*target, "__dict__") if target else _variables("f_locals")  # type: ignore[call-arg, arg-type]


def _dir(*target: object) -> list[str]:
    return dir(*target) if target else sorted(_variables("f_locals"))


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def _halt() -> NoReturn:
    raise Stopped


def _refused(name: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **named: object) -> NoReturn:
        raise PolicyError(f"{name}() is not available to scripts. {_REFUSED[name]}".strip())

    return refuse


def _from_coroutines(name: str) -> Callable[[Any], Any]:
    """Importing asyncio is slow, so it waits for a script that awaits."""

    def hook(value: Any) -> Any:
        from hybrid.python.stdlib import coroutines

        return getattr(coroutines, name)(value)

    return hook


_BUILTINS: dict[str, Any] = {
    **{name: getattr(builtins, name) for name in _UNCHANGED.split()},
    **{
        name: value
        for name, value in vars(builtins).items()
        if isinstance(value, type) and issubclass(value, BaseException)
    },
    **{name: _refused(name) for name in _REFUSED},
    "ToolError": ToolError,
    "print": _print,
    "pow": lambda base, exp, mod=None: sizes.power(base, exp, mod),
    "getattr": get_attribute,
    "hasattr": _hasattr,
    "setattr": _setattr,
    "delattr": _delattr,
    "vars": _vars,
    "dir": _dir,
    "globals": lambda: _variables("f_globals"),
    "locals": lambda: _variables("f_locals"),
    "exit": _exit,
    "quit": _exit,
    Hook.STOPPED.value: True,
    Hook.HALT.value: _halt,
    Hook.READ.value: attributes.read,
    Hook.WRITABLE.value: attributes.writable,
    Hook.PATTERN.value: pattern_class,
    Hook.POWER.value: sizes.power,
    Hook.SHIFT.value: sizes.shift,
    Hook.TIMES.value: sizes.times,
    Hook.OPERAND.value: sizes.checked_operand,
    Hook.LENGTH.value: sizes.length,
    Hook.RANGE.value: pacing.short_or_stoppable,
    Hook.FLOAT.value: float,
    Hook.TEXT_METHOD.value: sizes.text_method,
    Hook.PRINTABLE.value: printable,
    Hook.PACED_LOOP.value: pacing.paced_loop,
    Hook.PACED_FUNCTION.value: pacing.paced_function,
    Hook.AWAITABLE.value: _from_coroutines("awaitable"),
    Hook.DEFERRED.value: _from_coroutines("deferred"),
}
