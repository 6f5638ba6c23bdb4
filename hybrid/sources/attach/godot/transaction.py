"""One run's use of Godot, in which the whole project is the transaction: scenes, files and settings."""

import json
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.changes import journal
from hybrid.changes.changeset import Changes
from hybrid.dispatch.errors import HostError
from hybrid.sources.attach.connection import Connection
from hybrid.sources.attach.finder import Finder
from hybrid.sources.attach.godot.disk import Look
from hybrid.sources.attach.godot.scenes.record import change_set
from hybrid.sources.attach.link import Link
from hybrid.sources.attach.request import POLL_SECONDS, Request
from hybrid.sources.attach.transaction import EditorTransaction

_MOST_PROBLEMS = 10
_DYING_SECONDS = 1


class GodotLink(Link):
    def __init__(
        self,
        project: Path,
        finder: Finder,
        stall_seconds: float,
        autosave: bool,
        protected: Iterable[str | os.PathLike[str]],
    ) -> None:
        super().__init__(project, finder, stall_seconds)
        self.autosave = autosave
        top, places = project.resolve(), (Path(place).expanduser().resolve() for place in protected)
        self.protected = [place.relative_to(top).as_posix() for place in places if top in place.parents]

    def transaction(self, context: RunContext) -> EditorTransaction:
        if self not in context.data:
            context.data[self] = GodotTransaction(context, self)
        return super().transaction(context)


class GodotTransaction(EditorTransaction):
    def __init__(self, run: RunContext, link: GodotLink) -> None:
        super().__init__(run, link.finder, link.stall_seconds)
        self._link = link
        self._problems: list[str] = []

    def prepare_commit(self) -> None:
        if not self._changed:
            return
        self._problems = self._call("prepare_commit")
        if self._problems:
            shown, more = self._problems[:_MOST_PROBLEMS], len(self._problems) - _MOST_PROBLEMS
            rest = [f"check_project also lists the other {more}."] if more > 0 else []
            self._run.note("\n".join(["The script has caused these problems:", *shown, *rest]))

    def savepoint(self) -> Callable[[], object]:
        self._call("begin_savepoint")
        return lambda: self._call("roll_back_to_savepoint", stoppable=False)

    def changes(self) -> Changes | None:
        if not self._changed:
            return Changes()
        if not self._can_inquire:
            return None
        found = self._call("get_changes", stoppable=False)
        written = journal.Journal(self._link.project, found["journal"])
        files = written.files(set(found["code"])) if found["journal"] else []
        return change_set(found["scenes"], files, self._problems, found["unsaved_before"])

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            if self._used and self._used.ending:
                self._recover()

    def _start(self, connection: Connection) -> None:
        """The editor takes in what other programs have changed. That is not the script's time."""
        run, link = self._run, self._link
        with run.clock_paused():
            self._finder.wait_for_import(run)
        started = self._send(
            connection, run, "begin_script", protected=link.protected, autosave=link.autosave
        )
        with run.clock_paused():
            look = Look(link.project, started)
            if look.changed or look.is_first:
                self._send(connection, run, "take_in", paths=look.changed, scan=look.is_first)
                look.keep()

    def _free(self, request: Request, how: str) -> None:
        """A script that only opened a scene leaves it open, unless it failed."""
        request.send(how)

    def _recover(self) -> None:
        """A process that was killed may close its connection a moment before it frees the journal."""
        deadline = time.monotonic() + _DYING_SECONDS
        while journal.is_open(self._link.project) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        if said := journal.recover(self._link.project):
            self._run.note(said)

    def _call(self, tool: str, stoppable: bool = True, **arguments: Any) -> Any:
        run = self._run if stoppable else None
        return self.ask(True, lambda request: self._send(request.connection, run, tool, **arguments))

    def _send(self, connection: Connection, run: RunContext | None, tool: str, **arguments: Any) -> Any:
        request = Request(connection, self._stall_seconds, run)
        request.send("call", json.dumps(arguments).encode(), tool=tool)
        answer = request.receive()
        self.pass_on_notes(answer)
        if answer.type != "result":
            raise (ToolError if tool == "prepare_commit" else HostError)(answer.text)
        return json.loads(answer.body)
