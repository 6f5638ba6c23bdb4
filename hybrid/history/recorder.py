"""The listener that records runs."""

import json
import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.registry import Registry
from hybrid.changes import storage
from hybrid.changes.changeset import Changes, Origin
from hybrid.dispatch.journal import Call
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult, encodable
from hybrid.executor import Executor
from hybrid.history import describing, reverting
from hybrid.history.database import DamagedError
from hybrid.history.records import REVERT, Entry, HistoryError, Status
from hybrid.history.redaction import Named, Redaction
from hybrid.history.store import DEFAULT_MEGABYTES, Store

_LONGEST_ERROR = 500
PATIENT = Limits(seconds=600)


@dataclass
class Recording:
    """A run that is under way. It is in `run.data`."""

    entry: Entry
    redaction: Redaction
    change_sets: Sequence[tuple[Origin, Changes]] = ()
    pictures: Mapping[str, Image] = field(default_factory=dict)
    reverted: list[Entry] = field(default_factory=list)
    said_at: float = 0
    writable: bool = True
    """False after a write has failed, so that a locked store cannot delay every call."""


class History(Listener):
    """Records every run in a SQLite file. Give it to `Executor(listeners=[...])`.

    A fault of the file never fails a run: it is logged as a warning.
    `hybrid log --project DIR` reads the file `DIR/.hybrid/history.sqlite3`.

    Args:
        megabytes: When the runs fill more than this, the oldest are deleted.
        secrets: Pairs of a name and a value. Where a run holds the value, `${name}` is stored.
        pictures: Draw each run's changes at once, and not only when somebody looks.
        settings: Like `secrets`, but one that looks like an ordinary word stays in a script that uses it.
        client: Is recorded for the runs that no named client has asked for.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        megabytes: float = DEFAULT_MEGABYTES,
        secrets: Named = (),
        pictures: bool = False,
        settings: Named = (),
        client: str = "",
    ) -> None:
        if not megabytes >= 1:
            raise ValueError(f"megabytes must be at least 1, not {megabytes}")
        self.store = Store(Path(path).absolute(), megabytes)
        self.redaction = Redaction(secrets, settings)
        self._always_draws = pictures
        self._client = client
        self._unended: list[Entry] = []
        self._last_warning = ""
        self._looked_at = time.time()

    def much_used_tools(self) -> list[str]:
        """The tools that are worth pinning, as `hybrid log --pins` lists them."""
        return list(self.store.much_used_tools())

    def revert(self, run: int, registry: Registry) -> RunResult:
        """Take a run back through the registry's sources, as a new run. Raises HistoryError."""

        def work(context: RunContext) -> None:
            try:
                self.revert_within(context, run)
            except HistoryError as error:
                raise ToolError(str(error)) from error

        reverting.revertible(self.store, self.store.entry(run))
        with Executor(registry, limits=PATIENT, listeners=[self]) as executor:
            result = executor.plan_work(work, REVERT).perform()
        if result.error:
            raise HistoryError(result.error.message if result.rolled_back else result.text)
        return result

    def revert_within(self, context: RunContext, run: int) -> None:
        """Take a run back as a part of one that this history is recording. Raises HistoryError."""
        entry = self.store.entry(run)
        reverting.revert(self.store, entry, context)
        context.data[self].reverted.append(entry)

    def pictures(self, run: int, registry: Registry) -> dict[str, bytes]:
        """A PNG of each scene before and after a run. They are drawn once. Raises HistoryError."""
        entry, drawn = self.store.entry(run), dict[str, Image]()

        def work(context: RunContext) -> None:
            try:
                drawn.update(reverting.draw(self.store, entry, context))
            except HistoryError as error:
                raise ToolError(str(error)) from error

        if not self.store.pictures(run) and entry.status == "done":
            with Executor(registry, limits=PATIENT) as executor:
                if error := executor.plan_work(work).perform().error:
                    raise HistoryError(error.message)
            self.store.write(entry, _picture_parts(drawn))
        return self.store.pictures(run)

    def close(self) -> None:
        """Close the file. Every run that has ended is in it already."""
        self.store.close()

    def run_started(self, run: RunContext) -> None:
        self._end_rows()
        self.progress(run, "")
        if run.data[self].entry.id and run.language != REVERT:
            self._attempt(self._tell_of_reverts, run)

    def run_dropped(self, run: RunContext, result: RunResult) -> None:
        if self in run.data:
            self.run_ended(run, result)

    def _begin(self, run: RunContext) -> Recording:
        """A run gets its row when it starts, or before that if it has to wait for its turn."""
        run.client = run.client or self._client
        redaction = self.redaction.for_script(run.code)
        code = encodable(redaction.of_code(run.code))
        client = encodable(redaction.of_text(run.client))[:100]
        entry = Entry(language=run.language, client=client, title=describing.title_of(code))
        recording = run.data[self] = Recording(entry, redaction)
        self._attempt(self.store.write, entry, {"code": code.encode()})
        return recording

    def _tell_of_reverts(self, run: RunContext) -> None:
        looked_at, self._looked_at = self._looked_at, time.time()
        if titles := [
            entry.title for entry in self.store.reverts_since(looked_at) if entry.language == REVERT
        ]:
            run.note(f"Before this script the user changed the scene: {'; '.join(titles)}.")

    def call_started(self, run: RunContext, call: Call) -> None:
        """What cannot be undone is written before it happens, in case the process is killed during it."""
        recording: Recording = run.data[self]
        if recording.entry.progress:
            self.progress(run, "")
        if call.target.irreversible and recording.entry.id and recording.writable:
            started = recording.redaction.of_json(json.dumps(describing.call_record(call)).encode())
            recording.writable = self._attempt(self.store.add_started_call, recording.entry, started)

    def progress(self, run: RunContext, message: str) -> None:
        """So that the page can show what a run waits for. A count is written at most once a second."""
        recording: Recording = run.data.get(self) or self._begin(run)
        if (
            not recording.writable
            or recording.entry.status != "running"
            or message == recording.entry.progress
        ):
            return
        entry, said = recording.entry, encodable(recording.redaction.of_text(message))[:_LONGEST_ERROR]
        is_count = re.sub(r"\d", "", said) == re.sub(r"\d", "", entry.progress)
        if entry.id and not (is_count and time.time() < recording.said_at + 1):
            entry.progress, recording.said_at = said, time.time()
            recording.writable = self._attempt(self.store.write, entry, {})

    def run_pending(self, run: RunContext) -> None:
        recording: Recording = run.data[self]
        recording.change_sets = [(origin, changes) for origin, changes in run.change_sets() if changes]
        # Drawing takes far longer than a script, so what has a record is drawn when somebody looks.
        fleeting = any(not changes.record or run.dry_run for _, changes in recording.change_sets)
        if recording.change_sets and (self._always_draws or (fleeting and self.store.has_open_page())):
            recording.pictures = run.pictures()

    def run_ended(self, run: RunContext, result: RunResult) -> None:
        recording: Recording = run.data[self]
        entry, redaction, reverted = recording.entry, recording.redaction, recording.reverted
        if run.language == REVERT and result.error and not result.not_undone:
            self._attempt(self.store.delete, entry)
            return
        code, tools = encodable(redaction.of_code(run.code)), describing.tools_of(result.calls)
        changes = sum((each for _, each in recording.change_sets), Changes())
        entry.status, entry.seconds = _status(run, result), time.time() - entry.started
        entry.title = describing.title_of(code, describing.deeds_of(result.calls, changes, redaction))
        entry.call_count, entry.progress = len(result.calls), ""
        entry.acted = any(call.acted for call in result.calls)
        if result.error:
            entry.error = encodable(redaction.of_text(result.error.message)).partition("\n\n")[0][
                :_LONGEST_ERROR
            ]
        if reverted := reverted if entry.status == "done" else []:
            entry.reverts = reverted[0].id
        if reverted and run.language == REVERT:
            entry.title = f"Revert run {entry.reverts}" + (
                "" if reverted[0].reverts else f", {reverted[0].title}"
            )
        entry.scene = next(filter(None, (self.store.place_of(o) for o, _ in recording.change_sets)), None)
        describing.count_changes(entry, changes)
        outcome = describing.outcome_of(result, changes) | {"held_secret": code != encodable(run.code)}
        parts = {
            "code": code.encode(),
            "calls": redaction.of_json(describing.calls_json(result.calls)),
            "outcome": redaction.of_json(json.dumps(outcome).encode()),
            "tools": json.dumps(tools).encode(),
            **{f"image {number}": image.data for number, image in enumerate(result.images)},
            **{f"film {number}": film.data for number, film in enumerate(describing.films_of(result))},
            **_picture_parts(recording.pictures or (run.pictures() if result.preview else {})),
        }
        sets = [(origin, storage.to_bytes(each, redaction.of_json)) for origin, each in recording.change_sets]
        words, ids = (
            encodable(describing.words_of(result.calls, changes, redaction)),
            [e.id for e in reverted],
        )
        if not self._attempt(self.store.write, entry, parts, sets, ids, words) and entry.id:
            self._unended.append(entry)
            self._end_rows()

    def _end_rows(self) -> None:
        """A run whose end could not be written must not show as running, so its row is tried alone."""
        entries, self._unended = self._unended, []
        self._unended += [e for e in entries if not self._attempt(self.store.write, e, {"calls": None})]

    def _attempt(self, work: Callable[..., object], *arguments: object) -> bool:
        """Use the store, and say whether that worked. A damaged store is replaced by a new one."""
        try:
            try:
                work(*arguments)
            except DamagedError as error:
                self._warn(f"{error}. It is kept as {self.store.database.set_aside().name}")
                work(*arguments)
        except HistoryError as error:
            self._warn(f"{error}. Scripts still run, but are not recorded")
            return False
        return True

    def _warn(self, message: str) -> None:
        if message != self._last_warning:
            logging.getLogger("hybrid").warning("Warning: %s.", message)
        self._last_warning = message


def _picture_parts(pictures: Mapping[str, Image]) -> dict[str, bytes]:
    return {f"picture {encodable(scene)}": picture.data for scene, picture in pictures.items()}


def _status(run: RunContext, result: RunResult) -> Status:
    if result.error:
        return "refused" if result.error.kind == "denied" else "failed"
    return "dry run" if run.dry_run else "done"
