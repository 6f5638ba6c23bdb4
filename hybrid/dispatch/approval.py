"""All the asking in a run: the owner's callbacks, and the person behind it."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from hybrid.catalog.errors import ToolError
from hybrid.changes.changeset import Changes
from hybrid.changes.files import FileChange
from hybrid.dispatch.calling import Calling
from hybrid.dispatch.control import Control
from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.journal import Call
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.questions import Question
from hybrid.dispatch.result import RunResult
from hybrid.dispatch.session import Session
from hybrid.dispatch.transactions import Transactions

_NO = "it was not approved"
_RUNS_CODE = "It runs the code that the script has written."


class Approval:
    """Each `of_` method returns why the answer is no, or None. It raises Stopped if the run stops first."""

    def __init__(self, run: Control, session: Session, calling: Calling, transactions: Transactions) -> None:
        self._transactions = transactions
        self._run = run
        self._session = session
        self._supervision = session.permissions.supervision
        self._calling = calling
        self._reviews_code = self._supervision.review or self._supervision.review_code
        self.reasons: list[str] = []
        """Why the person must be asked about this script, whatever their settings."""
        self._granted: set[str] = set()
        """The tools whose further calls the person has allowed."""
        self._last_allowed: Call | None = None
        self._seen_code: dict[str, bytes | None] = {}
        self._code_checked_at = 0

    def of_call(self, permissions: Permissions, call: Call, ask_person: bool) -> str | None:
        approve = permissions.approve
        if approve and (refusal := self._ask(lambda: approve(call.tool, call.arguments), call.nested)):
            return refusal
        if not ask_person or call.target.name in self._granted:
            return None
        return self._ask_person(Question(self._run, self._changes(), call))

    def of_irreversible(self, call: Call, reason: str, files: Sequence[FileChange]) -> str | None:
        """The call has turned out to be irreversible. A rule may have had it asked about already."""
        if not self._reviews_code or call.target.name in self._granted or call is self._last_allowed:
            return None
        changes = (self._changes() or Changes()) + Changes(files=files)
        return self._ask_person(Question(self._run, changes, call, reason=reason))

    def of_running_code(self, call: Call | None) -> str | None:
        """That call, or a check of the script's changes, is about to run the project's code."""
        if not self._reviews_code or (call and call.target.name in self._granted):
            return None
        if (count := self._run.journal.changing_calls) == self._code_checked_at:
            return None
        question = Question(self._run, changes := self._changes(), call, reason=_RUNS_CODE, runs_code=True)
        refusal = self._ask_person(question) if self._has_unseen_code(changes) else None
        if not refusal:
            self._code_checked_at = count
        return refusal

    def is_wanted_for_script(self) -> bool:
        return bool(self._session.permissions.review) or self._person_wants_script()

    def of_script(self, pending: RunResult) -> str | None:
        run, review = self._run, self._session.permissions.review
        if review and (refusal := self._ask(lambda: review(pending), nested=False)):
            return refusal
        if not self._person_wants_script():
            return None
        reason, pictures = " ".join(self.reasons), self._transactions.pictures()
        no_pictures = self._transactions.no_pictures
        refusal = self._ask_person(
            Question(run, pending.changes, None, pending, reason, pictures=pictures, no_pictures=no_pictures)
        )
        return refusal and " ".join([refusal.rstrip(".") + "." * bool(reason), *self.reasons])

    def _person_wants_script(self) -> bool:
        """They have been asked about the irreversible calls, and can only refuse the others."""
        journal = self._run.journal
        if self.reasons:
            return True
        if self._supervision.review:
            return journal.acts_directly or any(call.acted and call.target.coverage for call in journal.calls)
        return self._reviews_code and self._has_unseen_code(self._changes())

    def _changes(self) -> Changes | None:
        with self._run.clock_paused():
            return self._transactions.changes()

    def _has_unseen_code(self, changes: Changes | None) -> bool:
        """A source that has failed to list its changes must not pass for one with no new code."""
        files = changes.files if changes else ()
        unseen = any(file.is_code and file.after != self._seen_code.get(file.path) for file in files)
        return unseen or self._transactions.changes_are_unknown

    def _ask_person(self, question: Question) -> str | None:
        call = question.call
        return self._ask(lambda: self._put(question), nested=bool(call and call.nested))

    def _put(self, question: Question) -> bool:
        call = question.call
        if call and call.target.name in self._granted:  # while this one waited its turn
            return True
        if (asker := self._run.asker or self._supervision.asker) is None:
            raise RuntimeError("there is nobody to ask")
        coming = asker(question)
        try:
            answer = self._run.wait(coming)
        finally:
            coming.cancel()
        if not answer.allowed:
            if answer.reason:
                raise ToolError(f"The user said: {answer.reason}")
            return False
        self._last_allowed = call
        self._seen_code |= {file.path: file.after for file in (question.changes or Changes()).files}
        if answer.for_script and call:
            self._granted.add(call.target.name)
        return True

    def _ask(self, callback: Callable[[], object], nested: bool) -> str | None:
        """It runs on another thread, so that a stop need not wait for a person's answer."""
        run = self._run

        def ask() -> str | None:
            try:
                # A nested call may come from the callback itself, which must not wait for its own question.
                with nullcontext() if nested else self._session.shared.one_question_at_a_time:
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
