"""A script that a tool runs, as a saved script is run. It shares its caller's journal, rules and limits."""

import contextvars
import json
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from hybrid.catalog.errors import DeniedError, ToolError
from hybrid.dispatch.calling import Calling
from hybrid.dispatch.engine import Outcome, Runner
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.run import Run
from hybrid.dispatch.state import State

MOST_DEPTH = 8
_depth = contextvars.ContextVar("depth", default=0)


class _ChildRun(Run):
    def __init__(self, parent: Run, code: str, language: str) -> None:
        super().__init__(code, language, parent.limits, State(), parent.listeners)
        self.catalog, self.gate, self.journal = parent.catalog, parent.gate, parent.journal
        self.dry_run = parent.dry_run
        self._parent = parent

    def begin(self) -> None:
        if self.stopped:
            raise Stopped
        self.started = True

    def write(self, text: str) -> None:
        self._parent.write(text)

    def clock_paused(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return self._parent.clock_paused()


def run_child(
    parent: Run,
    calling: Calling,
    engine: Runner,
    call: Callable[[str, bytes, int | None], bytes],
    code: str,
    language: str,
    args: Mapping[str, Any],
) -> Any:
    """The script's value. Raises ToolError if it fails, and Stopped if that must end its caller too."""
    if _depth.get() >= MOST_DEPTH:
        parent.exceed(f"Scripts called one another more than {MOST_DEPTH} levels deep.")
    child = _ChildRun(parent, code, language)
    child.call, child.args_json = call, to_json(dict(args))

    def execute() -> Outcome:
        _depth.set(_depth.get() + 1)
        return engine.execute(code, child)

    parent.children.add(child)
    try:
        if parent.stopped:
            raise Stopped
        # A sandbox takes the thread that it runs on for its own. A stop reaches the child, which then ends.
        outcome = calling.on_another_thread(execute).result()
    except Stopped:
        outcome = Outcome()
    except HostError as error:
        parent.abort(str(error))
        outcome = Outcome()
    finally:
        parent.children.discard(child)
    failure = child.finish() or outcome.failure
    if failure and failure.kind in ("limit", "cancelled", "host"):
        parent.stop(replace(failure, line=None, trace=()))
    if parent.stopped:
        raise Stopped
    if failure:
        place = f"At its line {failure.line}: " if failure.line else ""
        raise (DeniedError if failure.kind == "denied" else ToolError)(place + failure.message)
    return json.loads(outcome.value_json) if outcome.value_json else None
