"""Scripts within a run: one that a tool runs, such as a saved script, and one that is tried as a test."""

import contextvars
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

from pydantic_core import to_json

from hybrid.catalog.errors import DeniedError, ToolError
from hybrid.catalog.verdict import Verdict
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.listener import Listeners
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import Failure, RunResult
from hybrid.dispatch.run import Run, Runner
from hybrid.dispatch.session import Session
from hybrid.dispatch.transactions import Member

T = TypeVar("T")

MOST_DEPTH = 8

_depth = contextvars.ContextVar("depth", default=0)


class InnerScripts:
    def __init__(self, lend: Callable[[str], AbstractContextManager[Runner]]) -> None:
        """`lend` gives a runner with no variables for a language."""
        self._lend = lend

    def run_script(self, parent: Run, code: str, language: str, args: Mapping[str, Any] | None) -> Any:
        if _depth.get() >= MOST_DEPTH:
            parent.exceed(f"Scripts called one another more than {MOST_DEPTH} levels deep.")
        with self._lend(language) as runner:
            child = _Child(parent, runner, code, language, to_json(dict(args or {})))
            outcome = _within(parent, child, child.execute_for_parent)
        failure = child.finish() or outcome.failure
        if failure and failure.kind in ("limit", "cancelled", "host"):
            parent.stop(replace(failure, line=None, trace=()))
        if parent.stopped:
            raise Stopped
        if failure:
            place = f"At its line {failure.line}: " if failure.line else ""
            raise (DeniedError if failure.kind == "denied" else ToolError)(place + failure.message)
        return json.loads(outcome.value_json) if outcome.value_json else None

    def try_script(self, parent: Run, code: str, language: str, name: str) -> Verdict:
        with self._lend(language) as runner, parent.clock_paused():
            trial = _Trial(parent, runner, code, language)
            result = _within(parent, trial, trial.perform)
        if trial.overdue or not trial.is_taken_back:
            parent.abort(
                f"What {name or 'a script within it'} changed could not be taken back.\n{result.text}"
            )
        if parent.stopped:
            raise Stopped
        if not result.ok:
            parent.journal.images += result.images
        return Verdict(name, result.ok, trial.summary(result), result.films[-1] if result.films else None)


def _within(parent: Run, child: Run, work: Callable[[], T]) -> T:
    """A stop reaches the child, which then ends."""
    parent.children.add(child)
    try:
        if parent.stopped:
            raise Stopped
        return work()
    finally:
        parent.children.discard(child)


class _Inner(Run):
    """A script within another's run. It has its own variables and `state`."""

    def __init__(self, parent: Run, runner: Runner, code: str, language: str, **options: Any) -> None:
        self._parent = parent
        session = Session(parent.registry, parent.limits, parent.session.permissions)
        super().__init__(session, runner, parent.nesting, code, language, Listeners(), **options)
        self.catalog, self.data, self.asker = parent.catalog, parent.data, parent.asker


class _Child(_Inner):
    """A script that a tool runs, such as a saved script. It shares its caller's journal and limits."""

    def __init__(self, parent: Run, runner: Runner, code: str, language: str, args_json: bytes) -> None:
        super().__init__(parent, runner, code, language, dry_run=parent.dry_run, args_json=args_json)
        self.gate, self.journal = parent.gate, parent.journal
        # Its calls are recorded with the line of the call that led to them.
        caller = parent.journal.innermost()
        line, by_tool = (caller.line, not caller.target.delegates) if caller else (None, True)
        permissions = self.session.permissions
        self.call = lambda name, raw, _: self.gate.call_within(name, raw, line, permissions, by_tool)

    def _members(self) -> Sequence[Member]:
        return ()

    def write(self, text: str) -> None:
        self._parent.write(text)

    def clock_paused(self) -> AbstractContextManager[None]:
        return self._parent.clock_paused()

    def execute_for_parent(self) -> Outcome:
        def execute() -> Outcome:
            _depth.set(_depth.get() + 1)
            return self._runner.execute(self.code, self)

        try:  # a sandbox takes the thread that it runs on for its own
            return self._calling.on_another_thread(execute).result()
        except Stopped:
            return Outcome()
        except HostError as error:
            return Outcome(failure=Failure("host", str(error)))


class _Trial(_Inner):
    """A dry run on top of another run's changes, as a required test is run."""

    def __init__(self, parent: Run, runner: Runner, code: str, language: str) -> None:
        super().__init__(parent, runner, code, language, dry_run=True)

    def _members(self) -> Sequence[Member]:
        return self._parent.transactions.savepoints()

    def _exclusively(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _prepare_sources(self) -> None:
        """They were prepared for its parent."""

    def _judged(self, outcome: Outcome) -> Outcome:
        return outcome

    def progress(self, message: str) -> None:
        super().progress(message)
        self._parent.progress(message)

    def review_code(self) -> None:
        with self.clock_paused():
            self._parent.review_code()

    @property
    def is_taken_back(self) -> bool:
        return not self.transactions.count("failed")

    def summary(self, result: RunResult) -> str:
        return "\n".join([*self._report.output_and_error(result), *result.notes])
