"""Runs that have no script: a direct call of one tool, or a function of Hybrid's own."""

from collections.abc import Callable, Mapping

from pydantic_core import PydanticSerializationError, to_json

from hybrid.catalog.errors import ArgumentError, ToolError
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import failure_of
from hybrid.dispatch.run import Run

Work = Callable[[Run], bytes | None]
"""Takes the place of a script. It returns the run's value as JSON, or fails it with a ToolError."""


class Direct:
    def __init__(self, work: Work) -> None:
        self._work = work

    def execute(self, code: str, run: Run) -> Outcome:
        try:
            run.begin()
            return Outcome(value_json=self._work(run) or b"")
        except ToolError as error:
            return Outcome(failure=failure_of(error))

    def restore(self) -> None:
        """There are no variables."""


def arguments_json(name: str, arguments: object) -> bytes:
    if not isinstance(arguments, Mapping | None):
        raise ArgumentError(f"{name}: the arguments must be an object, not {arguments!r:.100}.")
    try:
        return to_json(dict(arguments or {}))
    except PydanticSerializationError as error:
        raise ArgumentError(f"{name}: the arguments are not JSON data: {error}") from error
