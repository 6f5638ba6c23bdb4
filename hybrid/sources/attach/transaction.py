"""One run's use of the editor.

The editor's transaction begins with the run's first change there. So a script that leaves the editor alone
never waits for it, and one that has changed nothing yet can carry on after a reload.
"""

import json
from collections.abc import Callable
from typing import TypeVar

from hybrid.catalog.context import RunContext
from hybrid.catalog.image import Image
from hybrid.catalog.source import Transaction
from hybrid.changes.changeset import Changes
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.sources.attach.connection import Connection
from hybrid.sources.attach.finder import Finder
from hybrid.sources.attach.frames import Frame
from hybrid.sources.attach.request import LostError, NotStartedError, ReloadedError, Request

Result = TypeVar("Result")

_MOST_NOTES = 10
_UNCONFIRMED = (
    "the editor could not confirm it. If it is still running, it rolls back by itself; "
    "if it was restarted, it has what it last saved. Look at the scene before going on."
)


class EditorTransaction(Transaction):
    begins_with_run = True  # even a read holds the editor, which the end of the run must free

    def __init__(self, run: RunContext, finder: Finder, stall_seconds: float) -> None:
        self.ran_snippet = False
        self._run = run
        self._finder = finder
        self._stall_seconds = stall_seconds
        self._used: Connection | None = None
        self._changed = False
        self._hindered = False
        self._notes: set[str] = set()

    def ask(self, changes: bool, perform: Callable[[Request], Result]) -> Result:
        """Let `perform` send one request and follow it. It is asked again only if that never started."""
        run = self._run
        while True:
            changed = self._changed
            connection = self._used if self._used and changed else self._finder.connection(run)
            is_new, self._used = connection is not self._used, connection
            try:
                if is_new:
                    self._start(connection)
                self._changed = changed or changes
                return perform(Request(connection, self._stall_seconds, run))
            except NotStartedError as error:
                self._changed = changed
                if isinstance(error, ReloadedError) and not changed:
                    continue
                self._hindered = True
                if not run.stopped:
                    raise
                run.note(str(error))
                raise Stopped from None

    def pass_on_notes(self, answer: Frame) -> None:
        """A loop can earn the same remark a thousand times, and the model needs it once."""
        for note in answer.header.get("notes", ()):
            if note not in self._notes and len(self._notes) < _MOST_NOTES:
                self._notes.add(note)
                self._run.note(note)

    def changes(self) -> Changes | None:
        if self._used and "changes" in self._used.announcement.features and not self._changed:
            return Changes()
        answer = self._inquire("changes")
        return Changes(**json.loads(answer.body)) if answer else None

    def picture(self) -> Image | None:
        answer = self._inquire("picture")
        return answer.picture if answer else None

    def begin(self) -> None:
        """The editor begins by itself, at the first change."""

    def commit(self) -> None:
        try:
            self._end("commit")
        except NotStartedError:
            self._hindered = True
            raise

    def rollback(self) -> None:
        try:
            self._end("rollback")
        except ReloadedError:
            if not (self._used and self._used.ending and self._used.ending.header["rolled_back"]):
                raise HostError("it failed as the editor closed. See the editor's log.") from None
        except NotStartedError:
            raise HostError("the editor will do it as soon as its main thread pumps again.") from None
        except LostError:
            raise HostError(_UNCONFIRMED) from None
        if self.ran_snippet and not self._finder.latest.announcement.undoes:
            raise HostError("the editor has no undo.")

    @property
    def _can_inquire(self) -> bool:
        return self._used is not None and not self._used.ending and not self._hindered

    def _start(self, connection: Connection) -> None:
        """Called ahead of the run's first request to that editor."""

    def _free(self, request: Request, how: str) -> None:
        """Lets other clients have the editor, after a run that has changed nothing."""
        request.send("rollback")

    def _inquire(self, feature: str) -> Frame | None:
        connection = self._used
        if not (connection and feature in connection.announcement.features and self._changed):
            return None
        if not self._can_inquire:
            return None
        request = Request(connection, self._stall_seconds)
        request.send(feature)
        if (answer := request.receive()).type == "error":
            raise HostError(answer.text)
        return answer

    def _end(self, how: str) -> None:
        if self._used is None:
            return
        request = Request(self._used, self._stall_seconds)
        if not self._changed:
            self._free(request, how)
            return
        request.send(how)
        if self._hindered:
            request.check_at_once()
        answer = request.receive()
        self._notes.clear()  # what is said of the end is never crowded out
        self.pass_on_notes(answer)
        if answer.type == "error":
            raise HostError(answer.text)
