"""Accepts right arguments quickly, if their schema has only the commonest keywords.

jsonschema takes a fifth of a call to a live editor. It still judges whatever is not accepted here.
"""

from collections.abc import Callable
from typing import Any

Test = Callable[[Any], bool]

_TYPES: dict[str, list[type]] = {
    "null": [type(None)],
    "boolean": [bool],
    "integer": [int],
    "number": [int, float],
    "string": [str],
    "array": [list],
    "object": [dict],
}
_REMARKS = {"title", "description", "default", "examples"}


def surely_fits(schema: Any) -> Test:
    """A test that accepts no JSON data which the schema refuses. With a rarer keyword, it accepts none."""
    if not isinstance(schema, dict):
        return lambda _: schema is True
    tests = [_test(key, wanted, schema) for key, wanted in schema.items() if key not in _REMARKS]
    if len(tests) == 1:
        return tests[0]

    def fits(value: Any) -> bool:
        for test in tests:  # noqa: SIM110 - a generator would take twice as long
            if not test(value):
                return False
        return True

    return fits


def _test(keyword: str, wanted: Any, schema: dict[str, Any]) -> Test:
    match keyword, wanted:
        case "type", str() if wanted in _TYPES:
            return lambda value: type(value) in _TYPES[wanted]
        case "enum", list():
            return lambda value: type(value) is str and value in wanted
        case "minimum", int() | float():
            return lambda value: type(value) in (int, float) and value >= wanted
        case "maximum", int() | float():
            return lambda value: type(value) in (int, float) and value <= wanted
        case "minItems", int():
            return lambda value: type(value) is list and len(value) >= wanted
        case "maxItems", int():
            return lambda value: type(value) is list and len(value) <= wanted
        case "items", dict():
            item = surely_fits(wanted)
            return lambda value: type(value) is list and all(map(item, value))
        case "anyOf", list():
            options = list(map(surely_fits, wanted))
            return lambda value: any(option(value) for option in options)
        case "required", list():
            return lambda value: type(value) is dict and all(map(value.__contains__, wanted))
        case "additionalProperties", _ if "properties" in schema:
            return lambda _: True  # the next case sees to it
        case "properties" | "additionalProperties", _ if isinstance(
            named := schema.get("properties", {}), dict
        ):
            members = {key: surely_fits(member) for key, member in named.items()}
            other = surely_fits(schema.get("additionalProperties", True))
            return lambda value: (
                type(value) is dict and all(members.get(k, other)(v) for k, v in value.items())
            )
    return lambda _: False
