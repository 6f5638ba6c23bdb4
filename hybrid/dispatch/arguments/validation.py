"""Turns a call's JSON into the arguments of its handler, or says what is wrong with it."""

import json
import math
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.names import did_you_mean
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import Array, Record, named_types, without_null
from hybrid.dispatch.arguments.coercion import coerce, find_foreign_keys

Validator = Callable[[bytes], dict[str, Any]]
"""Raises ValueError for arguments that it does not accept as they stand."""

_MOST_PROBLEMS = 4
_validators: "weakref.WeakKeyDictionary[Tool, Validator]" = weakref.WeakKeyDictionary()


def validator_for(tool: Tool) -> Validator:
    if tool not in _validators:
        _validators[tool] = _typed_validator(tool) if tool.typed else _schema_validator(tool)
    return _validators[tool]


def coerce_and_validate(tool: Tool, raw: bytes) -> dict[str, Any]:
    """The slow path, for arguments that the validator refused: coerce them, or raise ArgumentError."""
    given = json.loads(raw)
    problems = list(_wrong_names(tool, given))
    if not problems:
        coerced = coerce(given, tool.signature)
        problems = [f"{path} is {json.dumps(x)}, not a finite number" for path, x in _not_finite(coerced, "")]
    if not problems:
        try:
            return _validate_coerced(tool, coerced)
        except _SchemaError as error:
            problems = error.problems
        except ValueError as error:
            problems = _pydantic_problems(tool, error)
    more = len(problems) - _MOST_PROBLEMS
    shown = [problem.rstrip(".") for problem in problems[:_MOST_PROBLEMS]] + [f"and {more} more"] * (more > 0)
    message = f"{tool.name}: {'; '.join(shown)}"
    raise ArgumentError(message if message.endswith("?") else message + ".")


class _SchemaError(ValueError):
    def __init__(self, problems: list[str]) -> None:
        self.problems = problems


def _validate_coerced(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    raw = json.dumps(arguments).encode()
    try:
        return validator_for(tool)(raw)
    except ValueError as refusal:
        if tool.typed is None:
            raise
        # A model's "before" validator hides the JSON from strict mode, which then refuses a list for a
        # tuple. What the published schema allows must work, so that gets a lenient try.
        try:
            _schema_validator(tool)(raw)
        except ValueError:
            raise refusal from None
        return tool.typed.arguments.validate_json(raw, extra=_extra_keys(tool))


def _extra_keys(tool: Tool) -> Any:
    """Pydantic ignores unknown keys of nested models. Refuse them, unless some model asks for them."""
    asked = any(isinstance(part, Record) and part.open for part in named_types([tool.signature]))
    return None if asked else "forbid"


def _typed_validator(tool: Tool) -> Validator:
    assert tool.typed
    validate, extra = tool.typed.arguments.validator.validate_json, _extra_keys(tool)

    def validator(raw: bytes) -> dict[str, Any]:
        # Testing for one byte is far cheaper than searching for a word.
        if (78 in raw and b"NaN" in raw) or (73 in raw and b"Infinity" in raw):
            json.loads(raw, parse_constant=_refuse_constant)
        return validate(raw, strict=True, extra=extra)  # type: ignore[no-any-return]

    return validator


def _schema_validator(tool: Tool) -> Validator:
    from hybrid.dispatch.arguments.schemas import SchemaCheck  # jsonschema is slow to import

    check = SchemaCheck(tool.input_schema)
    decode = json.JSONDecoder(parse_constant=_refuse_constant).decode
    types = {parameter.name: parameter.type for parameter in tool.parameters}
    nested = [name for name, type_ in types.items() if any(named_types([type_]))]
    takes_more = tool.signature.open

    def problems_of(arguments: dict[str, Any]) -> Iterator[str]:
        for place, message in check.faults(arguments):
            yield f"{_path(place)}: {_shorten(message)}"
        for name in nested:
            if found := find_foreign_keys(arguments.get(name), types[name], name):
                yield f"{found[0]} has none of the keys {', '.join(f.name for f in found[1].fields)}"

    def validator(raw: bytes) -> dict[str, Any]:
        arguments: dict[str, Any] = decode(raw.decode())
        if not takes_more and not arguments.keys() <= types.keys():
            raise ValueError("unknown arguments")
        if problems := list(problems_of(arguments)):
            raise _SchemaError(problems)
        return arguments

    return validator


def _refuse_constant(text: str) -> None:
    raise ValueError(f"{text} is not JSON")


def _wrong_names(tool: Tool, given: dict[str, Any]) -> Iterator[str]:
    unused = [parameter.name for parameter in tool.parameters if parameter.name not in given]
    unknown = [] if tool.signature.open else [name for name in given if name not in tool.python_parameters]
    for name in unknown:
        yield f"there is no parameter {name!r}.{did_you_mean(name, unused)}"
    missing = [repr(p.name) for p in tool.parameters if p.required and p.name not in given]
    if missing and not unknown:
        yield f"missing {', '.join(missing)}"


def _not_finite(value: Any, path: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, float) and not math.isfinite(value):
        yield path.removeprefix("."), value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _not_finite(item, f"{path}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _not_finite(item, f"{path}.{key}")


def _pydantic_problems(tool: Tool, error: ValueError) -> list[str]:
    from pydantic import ValidationError

    if not isinstance(error, ValidationError):
        return [str(error)]
    lengths = {p.name: t.length for p in tool.parameters if isinstance(t := without_null(p.type), Array)}
    problems = []
    for detail in error.errors():
        place, given = detail["loc"], _shorten(json.dumps(detail["input"], ensure_ascii=False, default=str))
        if detail["type"] == "missing" and len(place) == 2 and (length := lengths.get(str(place[0]))):
            problems.append(f"{place[0]} needs {length} items, got {given}")
        elif detail["type"] == "missing":
            problems.append(f"{_path(place)} is missing")
        elif detail["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            problems.append(f"{_path(place[:-1])} has no key {place[-1]!r}")
        else:
            problems.append(f"{_path(place)}: {detail['msg']}, got {given}")
    return list(dict.fromkeys(problems))


def _path(steps: Iterable[str | int]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return path.removeprefix(".") or "the arguments"


def _shorten(text: str) -> str:
    return text if len(text) <= 240 else f"{text[:100]} ... {text[-130:]}"
