"""The one way to a tool: validate, permit, call, record."""

import logging
from collections.abc import Mapping
from time import perf_counter
from typing import Any

from hybrid.catalog.errors import ArgumentError, DeniedError, OutcomeUnknownError, PartlyDoneError, ToolError
from hybrid.dispatch.approval import Approval
from hybrid.dispatch.arguments.validation import coerce_and_validate
from hybrid.dispatch.calling import Calling, holds_call_lock
from hybrid.dispatch.child import run_child
from hybrid.dispatch.encoding import nests_deeper
from hybrid.dispatch.environment import Environment
from hybrid.dispatch.errors import HostError, Stopped, StoppedWaiting
from hybrid.dispatch.journal import Call, Target
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.resuming import Replay
from hybrid.dispatch.routes import DRY_RUN, Route, Routes
from hybrid.dispatch.run import Run


class Gate:
    """The gate of one run."""

    def __init__(self, run: Run, environment: Environment, calling: Calling, replay: Replay | None) -> None:
        self.approval = Approval(run, environment.shared, calling)
        self._run = run
        self._journal = run.journal
        self._environment = environment
        self._permissions = environment.permissions
        self._calling = calling
        self._replay = replay
        self._routes = Routes(run, environment.shared, self._permissions, calling)
        self._known = self._routes.by_name
        self._heard = run.listeners.hear_calls
        self._surely_small = min(2 * run.limits.nesting_levels, run.limits.message_bytes)
        self._argument_bytes = 0

    def call(self, name: str, raw: bytes, line: int | None, inner: "_Inner | None" = None) -> bytes:
        """Call a tool with JSON arguments and return its result as JSON. Raises ToolError or Stopped."""
        run, journal = self._run, self._journal
        route = self._known.get(name) or self._routes.first(name)
        if run.stopped:
            raise Stopped
        if len(raw) > self._surely_small or len(journal.calls) >= run.limits.calls:
            self._check_limits(route.tool.name, raw, line)
        if route.has_actions:
            route = self._routes.of_action(route.tool, raw)
        call, lock = Call(route.target, raw, line), route.lock
        validate, encode = route.validate, route.encode
        journal.calls.append(call)
        try:
            if inner:
                call.nested, lock = inner.by_tool, None if inner.holds_lock else lock
            try:
                arguments = validate(raw)
            except ValueError:
                arguments = coerce_and_validate(route.tool, raw)
            if (inner or not route.plain) and (earlier := self._prepare(route, call, inner)) is not None:
                return earlier
            if lock:
                lock.get()
            started = perf_counter()
            try:
                call.status = "running"  # before the test, so that whoever stops the run sees this call
                if run.stopped:
                    raise Stopped
                if self._heard:
                    run.listeners.call_started(run, call)
                result = route.invoke(**arguments) if route.by_keyword else route.invoke(arguments)
                if hasattr(result, "__await__"):
                    result = self._calling.awaited(result)
                try:
                    reply = encode(result)
                except BaseException:
                    call.status = "unknown"  # the tool did its work, but its result is unusable
                    raise
            finally:
                call.seconds = perf_counter() - started
                if lock:
                    lock.put(None)
            call.status = "done"
            if (room := journal.result_room - len(reply)) >= 0:
                call.result_json, journal.result_room = reply, room
        except Stopped as stop:
            sent = isinstance(stop, StoppedWaiting) and call.status == "running"
            call.status = "unknown" if sent else "refused"
            raise
        except BaseException as error:
            raise _blame(call, error) from error
        finally:
            if self._heard:
                run.listeners.call_ended(run, call)
        if len(reply) > run.limits.message_bytes:
            run.exceed(f"The result of {name} is larger than {run.limits.message_bytes:,} bytes.", line)
        return reply

    def call_from_tool(self, name: str, raw: bytes, permissions: Permissions) -> bytes:
        """`call`, for a tool that calls another through an executor, whose own rules count too."""
        return self._call_within(name, raw, None, permissions, by_tool=True)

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
            if refusal := refusal or self.approval.of_call(permissions, call, asks):
                raise _blame(call, _denied(call, refusal))
            call.status = "unknown"
            run.listeners.call_started(run, call)
        finally:
            run.listeners.call_ended(run, call)
        return call

    def run_script(self, code: str, language: str, args: Mapping[str, Any]) -> Any:
        """`RunContext.run_script`. Its calls are recorded with the line of the call that led to them."""
        caller = next((call for call in reversed(self._journal.calls) if call.status == "running"), None)
        line, by_tool = (caller.line, not caller.target.delegates) if caller else (None, True)

        def call(name: str, raw: bytes, _: int | None) -> bytes:
            return self._call_within(name, raw, line, self._permissions, by_tool)

        with self._environment.spare_engine(language) as engine:
            return run_child(self._run, self._calling, engine, call, code, language, args)

    def _call_within(
        self, name: str, raw: bytes, line: int | None, permissions: Permissions, by_tool: bool
    ) -> bytes:
        """A call from inside a tool must not wait for the lock that its own caller holds."""
        held, tool = holds_call_lock.get() is not False, self._run.catalog.find(name)
        token = holds_call_lock.set(held or not (tool and (tool.delegates or self.overlaps(name))))
        try:
            return self.call(name, raw, line, _Inner(permissions, held, by_tool))
        finally:
            holds_call_lock.reset(token)

    def _prepare(self, route: Route, call: Call, inner: "_Inner | None") -> bytes | None:
        """Permit a valid call, and begin its transactions. A resumed run may have its answer already."""
        run, permissions, tool = self._run, self._permissions, route.tool
        others = inner.permissions if inner and inner.permissions is not permissions else None
        if refusal := route.refusal or (others and others.refusal(run.catalog, tool, call.target.action)):
            raise _denied(call, refusal)
        if self._replay and not tool.delegates and (earlier := self._replay.answer(call)) is not None:
            return earlier
        refusal = self.approval.of_call(permissions, call, route.asks_person)
        if refusal := refusal or (others and self.approval.of_call(others, call, ask_person=False)):
            raise _denied(call, refusal)
        try:
            run.transactions.begin(route.target.coverage)
        except HostError as error:
            run.abort(str(error))
            raise Stopped from None
        route.plain = not (self._replay or permissions.approve or route.asks_person)
        return None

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


class _Inner:
    """How a call that is made from inside a tool differs."""

    def __init__(self, permissions: Permissions, holds_lock: bool, by_tool: bool) -> None:
        self.permissions, self.holds_lock, self.by_tool = permissions, holds_lock, by_tool


def _denied(call: Call, refusal: str) -> DeniedError:
    ending = "" if refusal.endswith(("?", "!")) else "."
    return DeniedError(f"{call.target.name} was not called: {refusal}{ending}")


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
