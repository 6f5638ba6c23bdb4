"""The variables of one executor's Python scripts, and the running of each script among them."""

import contextlib
import contextvars
import inspect
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hybrid.catalog.errors import ToolError
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import Failure
from hybrid.python import values
from hybrid.python.activity import Activity, Port, here
from hybrid.python.calls import tool_function
from hybrid.python.checkpoint import Checkpoint, Reach
from hybrid.python.encoding import ScriptState, encode_state
from hybrid.python.errors import RejectedError
from hybrid.python.guards.attributes import MAIN, plain_classes
from hybrid.python.records import JsonObject, scan
from hybrid.python.signatures import Signatures
from hybrid.python.stdlib.builtins import script_builtins
from hybrid.python.stdlib.views import Importer, make_view
from hybrid.python.syntax.compiler import Script, compile_script
from hybrid.python.syntax.hooks import VALUE, Hook
from hybrid.python.tracebacks import failure_from

_STOPPED = Hook.STOPPED.value


class Sandbox:
    def __init__(self, thread_stack_mb: int = 64) -> None:
        self.activity: Activity | None = None
        """That of the script which is running."""
        self._thread_stack_mb = thread_stack_mb
        self._importer = Importer()
        self._state = ScriptState()
        # Tools and guards are among the builtins, so the globals are the script's alone.
        self._builtins = script_builtins() | {"__import__": self._importer}
        self._variables: dict[str, Any] = {"__name__": MAIN, "__doc__": None, "__builtins__": self._builtins}
        self._reach = Reach()
        self._before: Checkpoint | None = None
        self._offered: dict[str, Any] = {}
        self._signatures = Signatures({}, [])
        self._scripts = 0

    def offer(self, signatures: Signatures) -> None:
        """Make these the tools that scripts see."""
        for name in self._offered:
            del self._builtins[name]
        types = {name: JsonObject for name in signatures.type_names if name not in self._builtins}
        tools = {name: tool_function(signature) for name, signature in signatures.tools.items()}
        members = {**types, **tools, "state": self._state}
        view = self._importer.views["tools"] = make_view("tools", {**members, "ToolError": ToolError})
        self._offered = {**members, "tools": view}
        self._builtins.update(self._offered)
        self._signatures = signatures

    def restore(self) -> None:
        if self._before:
            self._before.restore(self._variables)

    def execute(self, text: str, port: Port) -> Outcome:
        self._before = None
        self._scripts += 1
        try:
            script = compile_script(
                text, self._scripts, port.limits, self._signatures.tools, self._variables, self._builtins
            )
        except RejectedError as rejection:
            return Outcome(failure=rejection.failure, unparsed=rejection.unparsed)
        self._reach.of(script.code, self._variables)
        self._before = Checkpoint(self._variables, self._reach)
        had_own_state = "state" in self._variables
        self._offer_arguments(port.args_json)
        if uses_state := self._reach.uses_state:
            self._state.update(scan(port.state_json.decode(), 0)[0])
        try:
            port.begin()
            with self._active(Activity(port, script.code, self._thread_stack_mb)) as activity:
                try:
                    outcome = contextvars.Context().run(self._run, script, text, activity)
                finally:
                    activity.take_pending_interrupt()
                outcome = replace(outcome, unrestorable=self._before.unrestorable)
                return self._with_state(outcome, port, had_own_state) if uses_state else outcome
        finally:
            self._state.clear()

    @contextlib.contextmanager
    def _active(self, activity: Activity) -> Iterator[Activity]:
        def halt() -> None:
            self._builtins[_STOPPED] = True
            activity.halted.set()

        self.activity = here.activity = activity
        self._builtins[_STOPPED] = False
        activity.port.on_stop(halt)
        try:
            with activity.cleanup:
                yield activity
        finally:
            halt()  # whatever the script left behind, a thread or a generator, can do no more
            while living := [thread for thread in activity.threads if thread.is_alive()]:
                living[0].join()
            self.activity = here.activity = None
            plain_classes.clear()

    def _offer_arguments(self, args_json: bytes) -> None:
        """With no arguments given, a variable or a tool that is named `args` keeps the name."""
        if args_json:
            self._variables.pop("args", None)
            self._builtins["args"] = scan(args_json.decode(), 0)[0]
        else:
            self._builtins["args"] = self._offered.get("args", JsonObject())

    def _run(self, script: Script, text: str, activity: Activity) -> Outcome:
        try:
            try:
                pending = eval(script.code, self._variables)
                if script.code.co_flags & inspect.CO_COROUTINE:
                    from hybrid.python.stdlib import coroutines

                    coroutines.run(pending)
            except SystemExit as request:
                if request.code not in (None, 0):
                    raise
            activity.wait(lambda seconds: _threads_have_ended(activity, seconds))
            for call in activity.unawaited.values():
                call.result()  # a failure that nobody awaited still fails the script
            shown = [name for name in script.last_assigned if name in self._variables]
            return Outcome(
                value_json=values.value_json(self._variables.pop(VALUE, None)),
                notes=script.notes,
                preview="\n".join(values.preview(name, self._variables[name]) for name in shown),
            )
        except BaseException as error:
            return Outcome(failure=failure_from(error, activity, text))

    def _with_state(self, outcome: Outcome, port: Port, had_own_state: bool) -> Outcome:
        if self._variables.get("state", self._state) is not self._state and not had_own_state:
            note = "`state` is now a variable of yours, not the shared store. That is still `tools.state`."
            outcome = replace(outcome, notes=(*outcome.notes, note))
        if not self._state and port.state_json == b"{}":
            return outcome
        state_json, problem = encode_state(self._state)
        failure = outcome.failure or (Failure("runtime", f"TypeError: {problem}") if problem else None)
        return replace(outcome, state_json=state_json, failure=failure)


def _threads_have_ended(activity: Activity, seconds: float) -> bool:
    busy = [thread for thread in activity.threads if thread.is_alive() and thread not in activity.daemons]
    if busy:
        busy[0].join(seconds)
    return not busy
