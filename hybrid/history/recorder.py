"""The listener that records runs."""

import json
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from hybrid.catalog.context import RunContext
from hybrid.changes.changeset import Changes
from hybrid.dispatch.journal import Call
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult, encodable
from hybrid.history import describing
from hybrid.history.database import DamagedError
from hybrid.history.records import Entry, HistoryError, Status
from hybrid.history.redaction import Redaction
from hybrid.history.store import DEFAULT_MEGABYTES, Store

_LONGEST_ERROR = 500


@dataclass
class Recording:
    """A run that is under way. It is in `run.data`."""

    entry: Entry
    changes: Changes = field(default_factory=Changes)
    parts: dict[str, bytes] = field(default_factory=dict)
    """What will be stored with it when it ends."""
    writable: bool = True
    """False after a write has failed, so that a locked store cannot delay every call."""


class History(Listener):
    """Records every run in a SQLite file. Give it to `Executor(listeners=[...])`.

    A fault of the file never fails a run: it is logged as a warning.
    `hybrid log --project DIR` reads the file `DIR/.hybrid/history.sqlite3`.

    Args:
        megabytes: When the runs fill more than this, the oldest are deleted.
        secrets: Pairs of a name and a value. Where a run holds the value, `${name}` is stored.
        pictures: Also store a picture of each run's changes, if its transaction can draw one.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        megabytes: float = DEFAULT_MEGABYTES,
        secrets: Iterable[tuple[str, str]] = (),
        pictures: bool = False,
    ) -> None:
        if not megabytes >= 1:
            raise ValueError(f"megabytes must be at least 1, not {megabytes}")
        self._store = Store(Path(path).absolute(), megabytes)
        self._redaction = Redaction(secrets)
        self._always_draws = pictures
        self._scene: str | None = None
        self._unended: list[Entry] = []
        self._last_warning = ""

    def much_used_tools(self) -> list[str]:
        """The tools that are worth pinning, as `hybrid log --pins` lists them."""
        return list(self._store.much_used_tools())

    def close(self) -> None:
        """Close the file. Every run that has ended is in it already."""
        self._store.close()

    def run_started(self, run: RunContext) -> None:
        self._end_rows()
        code = self._clean(run.code)
        entry = Entry(
            language=run.language,
            client=self._clean(run.client)[:100],
            title=describing.title_of(code),
            scene=self._scene,
        )
        run.data[self] = Recording(entry)
        self._attempt(self._store.write, entry, {"code": code.encode()})

    def call_started(self, run: RunContext, call: Call) -> None:
        """What cannot be undone is written before it happens, in case the process is killed during it."""
        if not call.target.coverage and call.target.irreversible:
            recording: Recording = run.data[self]
            if recording.entry.id and recording.writable:
                started = self._redaction.of_json(describing.call_json(call))
                recording.writable = self._attempt(self._store.add_started_call, recording.entry, started)

    def run_pending(self, run: RunContext) -> None:
        recording: Recording = run.data[self]
        recording.changes = run.changes() or Changes()
        # Drawing takes far longer than a script. The picture of a patch can be drawn later.
        wanted = recording.changes and (
            self._always_draws or ("patch" not in recording.parts and self._store.has_open_page())
        )
        if wanted and (picture := run.picture()):
            recording.parts["picture"] = picture.data

    def run_ended(self, run: RunContext, result: RunResult) -> None:
        recording: Recording = run.data[self]
        entry, code, tools = recording.entry, self._clean(run.code), describing.tools_of(result.calls)
        entry.status, entry.seconds = _status(run, result), time.time() - entry.started
        entry.title, entry.call_count = describing.title_of(code, tools), len(result.calls)
        if result.error:
            entry.error = self._clean(result.error.message).partition("\n\n")[0][:_LONGEST_ERROR]
        entry.keywords = self._clean(describing.keywords_of(tools, recording.changes))
        describing.count_changes(entry, recording.changes)
        outcome = json.dumps(describing.outcome_of(result, recording.changes))
        parts = {
            "code": code.encode(),
            "calls": self._redaction.of_json(describing.calls_json(result.calls)),
            "outcome": self._redaction.of_json(outcome.encode()),
            "tools": json.dumps(tools).encode(),
            **{f"image {number}": image.data for number, image in enumerate(result.images)},
            **recording.parts,
        }
        if entry.status != "done":
            parts.pop("patch", None)
        if not self._attempt(self._store.write, entry, parts) and entry.id:
            self._unended.append(entry)
            self._end_rows()

    def _end_rows(self) -> None:
        """A run whose end could not be written must not show as running, so its row is tried alone."""
        entries, self._unended = self._unended, []
        self._unended += [e for e in entries if not self._attempt(self._store.write, e, {"calls": None})]

    def _attempt(self, work: Callable[..., object], *arguments: object) -> bool:
        """Use the store, and say whether that worked. A damaged store is replaced by a new one."""
        try:
            try:
                work(*arguments)
            except DamagedError as error:
                self._warn(f"{error}. It is kept as {self._store.database.set_aside().name}")
                work(*arguments)
        except HistoryError as error:
            self._warn(f"{error}. Scripts still run, but are not recorded")
            return False
        return True

    def _clean(self, text: str) -> str:
        return encodable(self._redaction.of_text(text))

    def _warn(self, message: str) -> None:
        if message != self._last_warning:
            logging.getLogger("hybrid").warning("Warning: %s.", message)
        self._last_warning = message


def _status(run: RunContext, result: RunResult) -> Status:
    if result.error:
        return "refused" if result.error.kind == "denied" else "failed"
    return "dry run" if run.dry_run else "done"
