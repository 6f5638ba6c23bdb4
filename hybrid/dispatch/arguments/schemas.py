"""Checks arguments against the JSON Schema that a tool came with."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from hybrid.catalog.dialects import modernise
from hybrid.catalog.schema import Schema
from hybrid.dispatch.arguments.plain import surely_fits


class SchemaCheck:
    def __init__(self, schema: Schema) -> None:
        # With an empty registry, a `$ref` to an address is never fetched.
        self._checker = _Checker(modernise(schema), registry=Registry())
        self._surely_fits = surely_fits(self._checker.schema)

    def faults(self, arguments: object) -> Iterator[tuple[Iterable[str | int], str]]:
        """The place and the wording of each."""
        if self._surely_fits(arguments):
            return iter(())
        errors: list[ValidationError] = []
        # With these the schema is at fault, not the call, so the tool must judge.
        with contextlib.suppress(Unresolvable, re.error):
            try:
                errors += self._checker.iter_errors(arguments)
            except RecursionError:
                return iter([((), "cannot be checked: they nest too deeply, or the schema refers to itself")])
        return ((error.absolute_path, error.message) for error in map(_most_telling, errors))


def _multiple_of(checker: Any, step: float, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """As the numbers were written. In binary, 0.3 is no multiple of 0.1."""
    if checker.is_type(value, "number"):
        steps = Fraction(str(value)) / Fraction(str(step))
        if abs(steps - round(steps)) > 1e-9:
            yield ValidationError(f"{value} is not a multiple of {step}")


_Checker = validators.extend(Draft202012Validator, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]


def _most_telling(error: Any) -> Any:
    """Among alternatives, the fault of the one whose tag (a `const` or an `enum`) the value has."""
    faults = [(fault.relative_schema_path[0], fault) for fault in error.context if fault.relative_schema_path]
    untagged = {branch for branch, f in faults if f.validator in ("const", "enum") and len(f.path) == 1}
    tagged = [fault for branch, fault in faults if branch not in untagged]
    return best_match(tagged if untagged and tagged else [error])
