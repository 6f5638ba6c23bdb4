"""The one way to hear what happens: for progress, display, history and tracing alike."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult


class Listener:
    """Derive from it, override the events that matter to you, and give it to `Executor(listeners=...)`.

    It is called on the thread where the event happens. If it raises an exception, that is only logged.
    """

    def run_started(self, run: RunContext) -> None:
        """The run has its turn."""

    def call_started(self, run: RunContext, call: Call) -> None:
        """The call has passed every check, and is about to reach its tool."""

    def call_ended(self, run: RunContext, call: Call) -> None:
        """It comes for every call, also for one that was refused and so never started."""

    def progress(self, run: RunContext, message: str) -> None:
        """A long call has said how far it has come."""

    def run_pending(self, run: RunContext) -> None:
        """The script has ended without an error, and its changes are not yet committed or rolled back."""

    def run_ended(self, run: RunContext, result: RunResult) -> None:
        """It has committed or rolled back."""

    def run_dropped(self, run: RunContext, result: RunResult) -> None:
        """It has ended while it waited for its turn. Only `progress` can have come before this."""

    # The rest come from a Toolkit or an Agent.

    def use_started(self, name: str, arguments: object) -> None:
        """The model has used one of the tools that it sees, such as `run_python`."""

    def use_ended(self, name: str, arguments: object, result: RunResult) -> None:
        """That use has its answer."""

    def request_started(self, model: str) -> None:
        """A request goes to the model, which is named as `provider:name`."""

    def reply_text(self, delta: str) -> None:
        """A piece of the model's reply has come."""

    def request_ended(self, model: str, usage: Mapping[str, int], stop_reason: str, error: str) -> None:
        """`usage` has the tokens, as in a transcript. `error` is empty if there is a whole reply."""

    def retry(self, reason: str, wait_seconds: float) -> None:
        """The model is going to be asked again."""


_EVENTS = [name for name in vars(Listener) if not name.startswith("_")]


class Listeners(Listener):
    """Passes each event on to those that override it."""

    def __init__(self, members: Iterable[Listener] = ()) -> None:
        self.members = tuple(members)
        for member in self.members:
            if not isinstance(member, Listener):
                raise TypeError(f"a listener must derive from hybrid.Listener, which {member!r} does not")
        for event in _EVENTS:
            unheard = getattr(Listener, event)
            if hearing := [getattr(m, event) for m in self.members if getattr(type(m), event) is not unheard]:
                setattr(self, event, _to_each(hearing))

    def plus(self, *more: Listener) -> "Listeners":
        return Listeners([*self.members, *more]) if more else self


def _to_each(methods: Sequence[Callable[..., None]]) -> Callable[..., None]:
    def tell(*arguments: Any) -> None:
        for method in methods:
            try:
                method(*arguments)
            except Exception:
                logging.getLogger("hybrid").warning("%s failed", method.__qualname__, exc_info=True)

    return tell
