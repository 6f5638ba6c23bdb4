"""The one way to a tool: validate, permit, call, record."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter

from hybrid.catalog.errors import ArgumentError, DeniedError, OutcomeUnknownError, PartlyDoneError, ToolError
from hybrid.catalog.source import Source
from hybrid.changes.files import FileChange
from hybrid.dispatch.approval import Approval
from hybrid.dispatch.arguments.validation import coerce_and_validate
from hybrid.dispatch.calling import Calling, holds_call_lock
from hybrid.dispatch.control import Control
from hybrid.dispatch.encoding import nests_deeper
from hybrid.dispatch.errors import HostError, Stopped, StoppedWaiting
from hybrid.dispatch.journal import Call, Coverage, Target
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.result import refused
from hybrid.dispatch.resuming import Replay
from hybrid.dispatch.routes import DRY_RUN, Route, Routes
from hybrid.dispatch.session import Session
from hybrid.dispatch.transactions import Transactions


@dataclass(frozen=True)
class _Inner:
    """How a call that is made from inside a tool differs."""

    permissions: Permissions
    holds_lock: bool
    by_tool: bool


class Gate:
    """The gate of one run."""

    def __init__(
        self,
        run: Control,
        session: Session,
        calling: Calling,
        transactions: Transactions,
        approval: Approval,
        resume: bool,
    ) -> None:
        self._run = run
        self._journal = run.journal
        self._session = session
        self._permissions = session.permissions
        self._calling = calling
        self._transactions = transactions
        self._approval = approval
        self._resume = resume
        self._routes = Routes(run, self._permissions, calling, transactions)
        self._lock = session.shared.one_call_at_a_time
        self._surely_small = min(2 * run.limits.nesting_levels, run.limits.message_bytes)
        self._argument_bytes = 0

    @cached_property
    def replay(self) -> Replay | None:
        """The failed run that this one resumes. It is known once the run has its turn."""
        failed = self._session.last_failed
        return Replay(failed, self._journal) if self._resume and failed else None

    def call(self, name: str, raw: bytes, line: int | None, inner: _Inner | None = None) -> bytes:
        """Call a tool with JSON arguments and return its result as JSON. Raises ToolError or Stopped."""
        run, journal = self._run, self._journal
        route = self._routes.by_name.get(name) or self._routes.first(name)
        if run.stopped:
            raise Stopped
        if len(raw) > self._surely_small or len(journal.calls) >= run.limits.calls:
            self._check_limits(route.tool.name, raw, line)
        if route.tool.switch:
            route = self._routes.of_action(route.tool, raw)
        call = Call(route.target, raw, line)
        call.nested = inner is not None and inner.by_tool
        journal.calls.append(call)
        try:
            try:
                arguments = route.validate(raw)
            except ValueError:
                arguments = coerce_and_validate(route.tool, raw)
            if (inner or not route.is_open) and (earlier := self._permit(route, call, inner)) is not None:
                return earlier
            lock = self._lock if route.exclusive and not (inner and inner.holds_lock) else None
            if lock:
                lock.acquire()
            started = perf_counter()
            try:
                call.status = "running"  # before the test, so that whoever stops the run sees this call
                if run.stopped:
                    raise Stopped
                journal.changing_calls += route.target.effect != "read"
                if run.listeners.members:
                    run.listeners.call_started(run, call)
                result = route.invoke(arguments)
                if hasattr(result, "__await__"):
                    result = self._calling.awaited(result)
                try:
                    reply = route.encode(result)
                except BaseException:
                    call.status = "unknown"  # the tool did its work, but its result is unusable
                    raise
            finally:
                call.seconds = perf_counter() - started
                if lock:
                    lock.release()
            call.status = "done"
            if (room := journal.result_room - len(reply)) >= 0:
                call.result_json, journal.result_room = reply, room
        except Stopped as stop:
            _note_stop(call, stop)
            raise
        except BaseException as error:
            raise _blame(call, error) from error
        finally:
            if run.listeners.members:
                run.listeners.call_ended(run, call)
        if len(reply) > run.limits.message_bytes:
            run.exceed(f"The result of {name} is larger than {run.limits.message_bytes:,} bytes.", line)
        return reply

    def call_within(
        self, name: str, raw: bytes, line: int | None, permissions: Permissions, by_tool: bool
    ) -> bytes:
        """`call`, from inside a tool. It must not wait for the lock that its own caller holds.

        `permissions` are those of the executor through which it comes, and count besides the run's own.
        """
        held, tool = holds_call_lock.get() is not False, self._run.catalog.find(name)
        token = holds_call_lock.set(held or not (tool and (tool.delegates or self.overlaps(name))))
        try:
            return self.call(name, raw, line, _Inner(permissions, held, by_tool))
        finally:
            holds_call_lock.reset(token)

    def overlaps(self, name: str) -> bool:
        """Whether calls of this tool may run beside other calls."""
        tool = self._run.catalog.find(name)
        return tool is not None and tool.concurrent and not tool.main_thread

    def admit(self, name: str, raw: bytes, line: int | None) -> Call:
        """Permit and record an irreversible call that the script is about to make without a tool.

        Its status is "unknown" until the engine knows better. Raises DeniedError or Stopped.
        """
        run, permissions = self._run, self._permissions
        if run.stopped:
            raise Stopped
        self._check_limits(name, raw, line)
        call = Call(Target(name, "irreversible"), raw, line)
        self._journal.calls.append(call)
        asks = permissions.supervision.review or permissions.supervision.ask.matches([name])
        try:
            refusal = permissions.refusal_outside_catalog([name]) or (DRY_RUN if run.dry_run else None)
            if refusal := refusal or self._approval.of_call(permissions, call, asks):
                raise _blame(call, _denied(call, refusal))
            call.status = "unknown"
            run.listeners.call_started(run, call)
        finally:
            run.listeners.call_ended(run, call)
        return call

    def make_irreversible(self, reason: str, files: Sequence[FileChange]) -> None:
        """`RunContext.make_irreversible`."""
        if (call := self._journal.innermost()) is None:
            raise ToolError(f"Only a script's call may do this. {reason}")
        refusal = DRY_RUN if self._run.dry_run else self._approval.of_irreversible(call, reason, files)
        if refusal:
            call.status = "refused"
            raise DeniedError(f"{_denied(call, refusal)} {reason}")
        call.reaches_beyond = True

    def revert(self, source: Source, work: Callable[[], object]) -> None:
        """Do `work`, which changes what the source's transactions cover, as a call of the journal."""
        coverage, caller = self._transactions.of_source(source), self._journal.innermost()
        call = Call(
            Target("revert", "undoable", "", coverage, source=source), b"{}", caller.line if caller else None
        )
        self._journal.calls.append(call)
        try:
            self._begin(coverage)
            with self._lock:
                call.status = "running"
                self._journal.changing_calls += 1
                self._calling.hook(work, None)
            call.status = "done"
        except Stopped as stop:
            _note_stop(call, stop)
            raise
        except BaseException as error:
            raise _blame(call, error) from error

    def _permit(self, route: Route, call: Call, inner: _Inner | None) -> bytes | None:
        """Permit a valid call, and begin its transactions. A resumed run may have its answer already."""
        run, permissions, tool = self._run, self._permissions, route.tool
        others = inner.permissions if inner and inner.permissions is not permissions else None
        if refusal := route.refusal or (others and others.refusal(run.catalog, tool, call.target.action)):
            raise _denied(call, refusal)
        if self.replay and not tool.delegates and (earlier := self.replay.answer(call)) is not None:
            return earlier
        refusal = self._approval.of_call(permissions, call, route.asks_person)
        if refusal := refusal or (others and self._approval.of_call(others, call, ask_person=False)):
            raise _denied(call, refusal)
        self._begin(route.target.coverage)
        route.is_open = not (self.replay or permissions.approve or route.asks_person)
        return None

    def _begin(self, coverage: Sequence[Coverage]) -> None:
        try:
            self._transactions.begin(coverage)
        except HostError as error:
            self._run.abort(str(error))
            raise Stopped from None

    def _check_limits(self, name: str, raw: bytes, line: int | None) -> None:
        run, limits = self._run, self._run.limits
        self._argument_bytes += len(raw)
        if len(self._journal.calls) >= limits.calls:
            run.exceed(f"The script made more than {limits.calls:,} tool calls.", line)
        if len(raw) > limits.message_bytes:
            run.exceed(f"The arguments of {name} are larger than {limits.message_bytes:,} bytes.", line)
        if nests_deeper(raw, limits.nesting_levels):
            run.exceed(f"The arguments of {name} nest more than {limits.nesting_levels} levels.", line)
        if self._argument_bytes > limits.memory_mb * 2**20:  # the journal keeps them all
            run.exceed(f"The script's calls had more than {limits.memory_mb:,} MB of arguments in all.", line)


def _note_stop(call: Call, stop: Stopped) -> None:
    call.status = "unknown" if isinstance(stop, StoppedWaiting) and call.status == "running" else "refused"


def _denied(call: Call, refusal: str) -> DeniedError:
    return DeniedError(refused(f"{call.target.name} was not called", refusal))


def _blame(call: Call, error: BaseException) -> ToolError:
    """Record the failure, and word it for the script, which must get no object of the tool's."""
    blamed: ToolError
    if call.status == "refused" and isinstance(error, ArgumentError | DeniedError):
        blamed = type(error)(str(error))
    elif call.target.delegates and isinstance(error, DeniedError):
        blamed = DeniedError(str(error))
    elif isinstance(error, ToolError):
        blamed = ToolError(str(error))
    else:
        logging.getLogger("hybrid").info("%s raised an exception", call.tool, exc_info=error)
        blamed = ToolError(f"{type(error).__name__}: {error}")
    if call.status == "running":
        match error:
            case OutcomeUnknownError():
                call.status = "unknown"
            case PartlyDoneError():
                call.status = "partly done"
            case _:
                call.status = "failed" if isinstance(error, ToolError) else "crashed"
    blamed.tool, call.error = call.tool, str(blamed)
    return blamed
