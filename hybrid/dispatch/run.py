"""A run from its request to its result.

The script runs on a thread of its own, with its transactions and its tools. The caller's thread watches the
clock, so it can give an answer even if a tool hangs, and serves the main thread's work if it is that thread.
"""

import contextvars
import functools
import queue
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import replace
from typing import Any, Protocol

from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.source import Source
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Changes, Origin
from hybrid.changes.files import FileChange
from hybrid.dispatch.approval import Approval
from hybrid.dispatch.calling import Calling
from hybrid.dispatch.control import CANCELLED, Control
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.gate import Gate
from hybrid.dispatch.listener import Listeners
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.report import Report
from hybrid.dispatch.result import Failure, RunResult, refused
from hybrid.dispatch.resuming import FailedRun, reached_a_tool
from hybrid.dispatch.session import Session
from hybrid.dispatch.transactions import Member, Transactions, members_of, origin_of
from hybrid.dispatch.unwrapping import is_swallowed_by_comment, unwrapped_forms
from hybrid.dispatch.watch import watch

current_run: contextvars.ContextVar["Run | None"] = contextvars.ContextVar("current_run", default=None)
"""Only so that `executor.call` can tell that it was called from inside a tool."""


class Runner(Protocol):
    """Runs scripts, one at a time."""

    def execute(self, code: str, run: "Run") -> Outcome:
        """Compile `code`, call `run.begin()`, and run it with `run.call` and `run.write`.

        It returns soon after `run.on_stop` fires, but never while one of its calls is under way.
        `Stopped` and `HostError` may pass through.
        """

    def restore(self) -> None:
        """Put the variables back as they were before the last run."""


class Nesting(Protocol):
    """Runs a script within a run, as `inner.py` does."""

    def run_script(self, parent: "Run", code: str, language: str, args: Mapping[str, Any] | None) -> Any: ...

    def try_script(self, parent: "Run", code: str, language: str, name: str) -> Verdict: ...


class Run(Control):
    """Make it, perhaps set `client`, `asker` or more `listeners`, and then perform it once."""

    def __init__(
        self,
        session: Session,
        runner: Runner,
        nesting: Nesting,
        code: str,
        language: str,
        listeners: Listeners,
        *,
        dry_run: bool = False,
        resume: bool = False,
        args_json: bytes = b"",
    ) -> None:
        super().__init__(code, language, session.registry, session.limits, listeners)
        self.dry_run, self.resume = dry_run, resume
        self.args_json = args_json
        """An object that the script sees as `args`, or empty."""
        self.session, self._runner, self.nesting = session, runner, nesting
        self._calling = Calling(self, session.shared)
        self.transactions = Transactions(self._members(), self, self._calling.hook)
        self._approval = Approval(self, session, self._calling, self.transactions)
        self.gate = Gate(self, session, self._calling, self.transactions, self._approval, resume)
        self.call: Callable[[str, bytes, int | None], bytes] = self.gate.call
        """From a tool's name, its arguments as JSON and the script's line to its result as JSON."""
        self._report = Report(self, session.permissions, self.transactions)
        self._endings = ExitStack()
        self._ended: RunResult | BaseException | None = None
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()

    def _members(self) -> Sequence[Member]:
        return members_of(self.registry, self)

    # On the caller's thread

    def perform(self) -> RunResult:
        """Start the run and wait for it. Ctrl-C cancels it, and is raised again after the rollback."""
        session, wake = self.session, functools.partial(self._wake.put, None)
        if session.closed:
            raise RuntimeError("the executor is closed")
        session.runs.add(self)
        session.shared.main_thread.wakers.append(wake)
        try:
            session.shared.threads.submit(functools.partial(contextvars.copy_context().run, self._work), wake)
            return self._wait()
        except KeyboardInterrupt:
            self.stop(CANCELLED)
            self._wait()
            raise
        finally:
            session.shared.main_thread.wakers.remove(wake)
            session.runs.discard(self)

    async def aperform(self) -> RunResult:
        """Cancelling the task cancels the run, and takes effect once the run has rolled back."""
        import asyncio

        self._calling.loop = loop = asyncio.get_running_loop()
        main = self.session.shared.main_thread
        # The loop's own pool is left free: async tools may need it, and waiting runs could fill it.
        watcher = ThreadPoolExecutor(1, "hybrid-watch")
        wake = functools.partial(loop.call_soon_threadsafe, main.pump) if main.is_current else lambda: None
        main.wakers.append(wake)
        self.session.runs.add(self)
        ending = loop.run_in_executor(watcher, contextvars.copy_context().run, self.perform)
        try:
            return await asyncio.shield(ending)
        except asyncio.CancelledError:
            self.stop(CANCELLED)
            with suppress(asyncio.CancelledError):
                await asyncio.shield(ending)
            raise
        finally:
            # If cancelled again meanwhile, the rollback may still need the main thread.
            ending.add_done_callback(lambda _: main.wakers.remove(wake))
            watcher.shutdown(wait=False)

    def _wait(self) -> RunResult:
        stuck = watch(self, lambda: self._ended is not None, self._wake, self.session.shared.main_thread)
        if isinstance(self._ended, BaseException):
            raise self._ended
        if self._ended is None:
            return self._report.result(Outcome(failure=stuck))
        self.journal.calls = []  # the result has them, and a run is freed only by the collector
        return self._ended

    # On the run's own thread, in order

    def _work(self) -> None:
        current_run.set(self)
        try:
            with self.session.one_run_at_a_time.held_by(self), self._exclusively():
                ended = self._in_turn()
            self._ended = ended
        except (Stopped, HostError) as error:
            ended = self._report.result(Outcome(failure=self.stopped or Failure("host", str(error))))
            self.listeners.run_dropped(self, ended)
            self._ended = ended
        except BaseException as error:
            self._ended = error

    def _exclusively(self) -> AbstractContextManager[None]:
        lock = self.session.shared.one_transaction_at_a_time
        return lock.held_by(self) if self.transactions else nullcontext()

    def _in_turn(self) -> RunResult:
        self.listeners.run_started(self)
        try:
            outcome = self._judged(self._attempt())
        except BaseException as error:  # a fault of ours must not leave the scene half-changed either
            broken = self._settle(Outcome(failure=Failure("host", f"{type(error).__name__}: {error}")))
            self.listeners.run_ended(self, self._report.result(broken))
            raise
        result = self._report.result(self._settle(outcome), self.gate.replay)
        self._remember(result)
        self.listeners.run_ended(self, result)
        return result

    def _attempt(self) -> Outcome:
        try:
            self._prepare_sources()
            outcome = self._execute()
        except Stopped:
            outcome = Outcome()
        except HostError as error:
            outcome = Outcome(failure=Failure("host", str(error)))
        except BaseException:
            self._endings.close()
            raise
        self.forget_script()
        self.journal.notes += outcome.notes
        for what, size in (("value", len(outcome.value_json)), ("state", len(outcome.state_json))):
            if size > (most := self.limits.message_bytes):
                too_large = Failure("limit", f"The {what} is larger than {most:,} bytes.")
                outcome = Outcome(failure=outcome.failure or too_large)
        self.failed = bool(outcome.failure or self.stopped)
        with self.clock_paused(), suppress(Stopped):
            self._endings.close()
        return outcome

    def _prepare_sources(self) -> None:
        for source in self.registry.sources:
            source.prepare(self)
        if self.resume and not self.gate.replay:
            self.note("No failed run has left changes behind, so there was nothing to resume.")

    def _execute(self) -> Outcome:
        if len(self.code) > (limit := self.limits.code_chars):
            return Outcome(failure=Failure("limit", f"The script is longer than {limit:,} characters."))
        outcome = self._runner.execute(self.code, self)
        if is_swallowed_by_comment(self.code, self.language):
            self.note("The whole script is one comment: send real line breaks, not \\n.")
        for code, done in unwrapped_forms(self.code, self.language) if outcome.unparsed else ():
            self.code = code
            outcome = self._runner.execute(code, self)
            note = f"The code did not parse as sent, so it was repaired: {done}."
            outcome = replace(outcome, notes=(note, *outcome.notes))
            if not outcome.unparsed:
                break
        return outcome

    def _judged(self, outcome: Outcome) -> Outcome:
        """Prepare the commit of a script that succeeded, and put its changes to the checks and the owner."""
        if self.failed:
            return outcome
        try:
            with self.clock_paused():
                self.transactions.prepare_commit()
                self.listeners.run_pending(self)
                if self.dry_run:
                    self._report.changes = self.changes()
                failure = (
                    (self._check() or self._review(outcome)) if self.journal.changed_something() else None
                )
        except Stopped:
            return outcome
        except HostError as error:
            failure = Failure("host", str(error))
        return replace(outcome, failure=failure) if failure else outcome

    def _check(self) -> Failure | None:
        verdicts = self.journal.verdicts
        for source in self.registry.sources:
            verdicts += source.check_run(self)
        failed = [
            f"{verdict.name} failed.\n{verdict.text}".strip() for verdict in verdicts if not verdict.passed
        ]
        return (
            Failure("check", "The script ran, but with its changes " + "\n".join(failed)) if failed else None
        )

    def _review(self, outcome: Outcome) -> Failure | None:
        if self.dry_run or self.stopped or not self._approval.is_wanted_for_script():
            return None
        self._report.changes, self._report.preview = self.changes(), self.picture()
        refusal = self._approval.of_script(self._report.result(outcome))
        return (
            Failure("denied", refused("The script's work was refused in review", refusal))
            if refusal
            else None
        )

    def _settle(self, outcome: Outcome) -> Outcome:
        """Commit, or roll back."""
        failure = outcome.failure
        if stopped := self.finish():
            located = failure if failure and failure.line and not stopped.line else stopped
            failure = replace(stopped, line=located.line, trace=located.trace)
        if not failure and not self.dry_run:
            try:
                self.transactions.commit()
            except HostError as error:
                failure = Failure("host", str(error))
        if self.started and (failure or self.dry_run):
            self.transactions.rollback()
            self._report.after_rollback = True
        if self._report.leaves_nothing:
            self._runner.restore()
        else:
            if self.dry_run and not failure:
                failure = Failure("host", "The dry run could not be rolled back.")
            if outcome.state_json:
                self.session.state.store(outcome.state_json)
        return outcome if failure is outcome.failure else replace(outcome, failure=failure)

    def _remember(self, result: RunResult) -> None:
        """Keep the journal of a failed script that left changes behind, for `resume`."""
        if self.dry_run or not self.code:
            return
        if replay := self.gate.replay:
            self.session.last_failed = None if result.ok else replay.failed_again()
        elif result.not_undone:
            self.session.last_failed = FailedRun(reached_a_tool(result.calls), [])

    # For its engine

    @functools.cached_property
    def state_json(self) -> bytes:
        return self.session.state.to_json()

    def begin(self) -> None:
        """The code was accepted: start the clock, and the transactions that begin with the run."""
        self.start_clock()
        self.transactions.begin_with_run()

    # For its tools, sources and listeners: the rest of `RunContext`

    def at_end(self, callback: Callable[[], object]) -> None:
        self._endings.callback(callback)

    def review_code(self) -> None:
        if refusal := self._approval.of_running_code(self.journal.innermost()):
            self.stop(Failure("denied", refused("The script's code was not run", refusal)))
            raise Stopped

    def require_review(self, reason: str) -> None:
        self._approval.reasons.append(reason)

    def make_irreversible(self, reason: str, files: Sequence[FileChange] = ()) -> None:
        self.gate.make_irreversible(reason, files)

    def change_sets(self) -> Sequence[tuple[Origin, Changes]]:
        return [(origin_of(member.source), changes) for member, changes in self.transactions.change_sets()]

    def changes(self) -> Changes | None:
        return self.transactions.changes()

    def pictures(self) -> Mapping[str, Image]:
        return self.transactions.pictures()

    def picture(self) -> Image | None:
        return next(iter(self.pictures().values()), None)

    def revert(self, origin: Origin, changes: Changes, later: Iterable[Changes]) -> None:
        source = self._source(origin)
        self.gate.revert(source, lambda: source.revert_changes(changes, later, self))

    def draw(self, origin: Origin, changes: Changes, later: Iterable[Changes]) -> Mapping[str, Image]:
        return self._source(origin).draw_changes(changes, later, self)

    def _source(self, origin: Origin) -> Source:
        for source in self.registry.sources:
            if origin.matches(origin_of(source)):
                return source
        raise ToolError(f"its changes were made in {origin.place or origin.name}, which is not open here")

    def run_script(self, code: str, language: str = "python", args: Mapping[str, Any] | None = None) -> Any:
        return self.nesting.run_script(self, code, language, args)

    def try_script(self, code: str, language: str = "python", name: str = "") -> Verdict:
        return self.nesting.try_script(self, code, language, name)
