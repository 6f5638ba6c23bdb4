"""A run from its request to its result.

The script runs on a thread of its own, with its transactions and its tools. The caller's thread watches the
clock, so it can give an answer even if a tool hangs, and serves the main thread's work if it is that thread.
"""

import contextvars
import functools
import queue
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from hybrid.dispatch.calling import Calling
from hybrid.dispatch.engine import Outcome, Runner
from hybrid.dispatch.environment import Environment
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.gate import Gate
from hybrid.dispatch.report import Report
from hybrid.dispatch.result import Failure, RunResult
from hybrid.dispatch.resuming import FailedRun, Replay, reached_a_tool
from hybrid.dispatch.run import CANCELLED, Run
from hybrid.dispatch.transactions import Transactions
from hybrid.dispatch.unwrapping import is_swallowed_by_comment, unwrapped_forms
from hybrid.dispatch.watch import watch

if TYPE_CHECKING:
    import asyncio

current_job: contextvars.ContextVar["Job | None"] = contextvars.ContextVar("current_job", default=None)
"""Only so that `executor.call` can tell that it was called from inside a tool."""


class Job:
    gate: Gate

    def __init__(self, environment: Environment, engine: Runner, code: str, language: str) -> None:
        self.environment = environment
        self.run = Run(code, language, environment.limits, environment.state, environment.listeners)
        self.resume = False
        self.loop: asyncio.AbstractEventLoop | None = None
        self._engine = engine
        self._report = Report(self.run, environment.permissions)
        self._ended: RunResult | BaseException | None = None
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()

    def perform(self) -> RunResult:
        """Start the run and wait for it. Ctrl-C cancels it, and is raised again after the rollback."""
        main, wake = self.environment.shared.main_thread, functools.partial(self._wake.put, None)
        main.wakers.append(wake)
        try:
            work = functools.partial(contextvars.copy_context().run, self._work)
            self.environment.threads.submit(work, wake)
            return self._wait()
        except KeyboardInterrupt:
            self.run.stop(CANCELLED)
            self._wait()
            raise
        finally:
            main.wakers.remove(wake)

    def _wait(self) -> RunResult:
        main = self.environment.shared.main_thread
        stuck = watch(self.run, lambda: self._ended is not None, self._wake, main)
        if isinstance(self._ended, BaseException):
            raise self._ended
        if self._ended is None:
            return self._report.result(Outcome(failure=stuck))
        self.run.journal.calls = []  # the result has them, and a run is freed only by the collector
        return self._ended

    # From here on, on the run's thread.

    def _work(self) -> None:
        environment, run = self.environment, self.run
        current_job.set(self)
        try:
            with environment.one_run_at_a_time.held_by(run):
                calling = Calling(run, environment.shared, self.loop)
                run.transactions = Transactions(environment.contents, run, calling.hook)
                exclusive = environment.shared.one_transaction_at_a_time
                with exclusive.held_by(run) if run.transactions else nullcontext():
                    ended = self._in_turn(calling)
            self._ended = ended
        except (Stopped, HostError) as error:
            self._ended = self._report.result(Outcome(failure=run.stopped or Failure("host", str(error))))
        except BaseException as error:
            self._ended = error

    def _in_turn(self, calling: Calling) -> RunResult:
        environment, run = self.environment, self.run
        for source in environment.contents.sources:
            source.prepare(run)
        run.catalog = environment.contents.catalog()
        replay = self._replay()
        run.gate = self.gate = Gate(run, environment, calling, replay)
        run.call = self.gate.call
        run.listeners.run_started(run)
        try:
            outcome = self._reviewed(self._attempt())
        except BaseException as error:  # a fault of ours must not leave the scene half-changed either
            broken = self._settle(Outcome(failure=Failure("host", f"{type(error).__name__}: {error}")))
            run.listeners.run_ended(run, self._report.result(broken))
            raise
        result = self._report.result(self._settle(outcome), replay)
        self._remember(result, replay)
        run.listeners.run_ended(run, result)
        return result

    def _replay(self) -> Replay | None:
        failed = self.environment.last_failed
        if self.resume and not failed:
            self.run.note("No failed run has left changes behind, so there was nothing to resume.")
        return Replay(failed, self.run.journal) if self.resume and failed else None

    def _attempt(self) -> Outcome:
        run = self.run
        try:
            with run.endings:
                outcome = self._execute()
        except Stopped:
            outcome = Outcome()
        except HostError as error:
            outcome = Outcome(failure=Failure("host", str(error)))
        run.forget_script()
        run.journal.notes += outcome.notes
        for what, size in (("value", len(outcome.value_json)), ("state", len(outcome.state_json))):
            if size > (most := run.limits.message_bytes):
                too_large = Failure("limit", f"The {what} is larger than {most:,} bytes.")
                return Outcome(failure=outcome.failure or too_large)
        return outcome

    def _execute(self) -> Outcome:
        run = self.run
        if len(run.code) > (limit := run.limits.code_chars):
            return Outcome(failure=Failure("limit", f"The script is longer than {limit:,} characters."))
        outcome = self._engine.execute(run.code, run)
        if is_swallowed_by_comment(run.code, run.language):
            run.note("The whole script is one comment: send real line breaks, not \\n.")
        for code, done in unwrapped_forms(run.code, run.language) if outcome.unparsed else ():
            run.code = code
            outcome = self._engine.execute(code, run)
            note = f"The code did not parse as sent, so it was repaired: {done}."
            outcome = replace(outcome, notes=(note, *outcome.notes))
            if not outcome.unparsed:
                break
        return outcome

    def _reviewed(self, outcome: Outcome) -> Outcome:
        """Show the changes of a script that succeeded to those who want to see them before they are kept."""
        run, permissions = self.run, self.environment.permissions
        if outcome.failure or run.stopped:
            return outcome
        wanted = permissions.review or permissions.supervision.review
        if not (wanted or run.dry_run or run.listeners.members):
            return outcome
        try:
            with run.clock_paused():
                run.listeners.run_pending(run)
                if run.dry_run:
                    self._report.changes = run.changes()
                if run.dry_run or not wanted or not run.journal.changed_something():
                    return outcome
                # The person has been asked about the irreversible calls, and can only refuse the others.
                undoable = run.journal.acts_directly or any(
                    c.acted and not c.lasts for c in run.journal.calls
                )
                ask_person = permissions.supervision.review and undoable
                if not (permissions.review or ask_person):
                    return outcome
                self._report.changes, self._report.preview = run.changes(), run.picture()
                refusal = self.gate.approval.of_script(permissions, self._report.result(outcome), ask_person)
        except Stopped:
            return outcome
        ending = "" if refusal and refusal.endswith(("?", "!")) else "."
        refused = Failure("denied", f"The script's work was refused in review: {refusal}{ending}")
        return replace(outcome, failure=refused) if refusal else outcome

    def _settle(self, outcome: Outcome) -> Outcome:
        """Commit, or roll back."""
        run, failure = self.run, outcome.failure
        if stopped := run.finish():
            located = failure if failure and failure.line and not stopped.line else stopped
            failure = replace(stopped, line=located.line, trace=located.trace)
        if not failure and not run.dry_run:
            try:
                run.transactions.commit()
            except HostError as error:
                failure = Failure("host", str(error))
        if run.started and (failure or run.dry_run):
            run.transactions.rollback()
            self._report.after_rollback = True
        if self._report.leaves_nothing:
            self._engine.restore()
        else:
            if run.dry_run and not failure:
                failure = Failure("host", "The dry run could not be rolled back.")
            if outcome.state_json:
                run.state.store(outcome.state_json)
        return outcome if failure is outcome.failure else replace(outcome, failure=failure)

    def _remember(self, result: RunResult, replay: Replay | None) -> None:
        """Keep the journal of a failed script that left changes behind, for `resume`."""
        if self.run.dry_run or self.run.language == "json":
            return
        if replay:
            self.environment.last_failed = None if result.ok else replay.failed_again()
        elif result.not_undone:
            self.environment.last_failed = FailedRun(reached_a_tool(result.calls), [])
