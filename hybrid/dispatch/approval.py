"""Asks the owner's callbacks, and the person behind a run, about its calls and its changes."""

from collections.abc import Callable
from contextlib import nullcontext

from hybrid.catalog.errors import ToolError
from hybrid.dispatch.calling import Calling
from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.journal import Call
from hybrid.dispatch.locks import Shared
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.questions import Question
from hybrid.dispatch.result import RunResult
from hybrid.dispatch.run import Run

_NO = "it was not approved"


class Approval:
    """Each method returns why the answer is no, or None. It raises Stopped if the run stops first."""

    def __init__(self, run: Run, shared: Shared, calling: Calling) -> None:
        self._run = run
        self._shared = shared
        self._calling = calling
        self._granted: set[str] = set()

    def of_call(self, permissions: Permissions, call: Call, ask_person: bool) -> str | None:
        approve = permissions.approve
        if approve and (refusal := self._ask(lambda: approve(call.tool, call.arguments), call.nested)):
            return refusal
        if ask_person and call.target.name not in self._granted:
            return self._ask(lambda: self._put(permissions, Question(self._run, call=call)), call.nested)
        return None

    def of_script(self, permissions: Permissions, pending: RunResult, ask_person: bool) -> str | None:
        review = permissions.review
        if review and (refusal := self._ask(lambda: review(pending), nested=False)):
            return refusal
        question = Question(self._run, pending=pending)
        return self._ask(lambda: self._put(permissions, question), nested=False) if ask_person else None

    def _put(self, permissions: Permissions, question: Question) -> bool:
        if question.call and question.call.target.name in self._granted:  # while this one waited its turn
            return True
        if (asker := self._run.asker or permissions.supervision.asker) is None:
            raise RuntimeError("there is nobody to ask")
        coming = asker(question)
        try:
            answer = self._run.wait(coming)
        finally:
            coming.cancel()
        if answer.allowed and answer.for_script and question.call:
            self._granted.add(question.call.target.name)
        if answer.reason and not answer.allowed:
            raise ToolError(f"The user said: {answer.reason}")
        return answer.allowed

    def _ask(self, callback: Callable[[], object], nested: bool) -> str | None:
        """It runs on another thread, so that a stop need not wait for a person's answer."""
        run = self._run

        def ask() -> str | None:
            try:
                # A nested call may come from the callback itself, which must not wait for its own question.
                with nullcontext() if nested else self._shared.one_question_at_a_time:
                    return None if not run.stopped and self._calling.awaited(callback()) else _NO
            except ToolError as reason:
                return f"{_NO}. {str(reason).rstrip('.')}"
            except BaseException as error:
                return f"asking for approval failed ({type(error).__name__}: {error})"

        with run.clock_paused():
            refusal = run.wait(self._calling.on_another_thread(ask))
        if run.stopped:
            raise Stopped
        return refusal
