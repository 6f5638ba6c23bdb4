"""What the store keeps of a run."""

import functools
import os
import time
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

import psutil

Status = Literal["running", "cut off", "done", "dry run", "failed", "refused"]
REVERT = "revert"
"""The language of a run that takes back another."""


class HistoryError(Exception):
    """Something cannot be read, written or done. The message is for the user."""


@functools.cache
def _name_of(pid: int) -> str:
    return f"{pid} {psutil.Process(pid).create_time()}"


def this_process() -> str:
    """Names the process by its id and its time of birth, since the system uses ids again."""
    return _name_of(os.getpid())


def is_alive(process: str) -> bool:
    pid, born = process.split()
    try:
        found = psutil.Process(int(pid))
        # The system derives the time of birth from the clock, so two readings can differ a little.
        return abs(found.create_time() - float(born)) < 2 and found.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@dataclass(kw_only=True)
class Entry:
    """A run as a list shows it. It is one row of the table `runs`; what is large is kept apart."""

    id: int = 0
    """0 until the store has it."""
    started: float = field(default_factory=time.time)
    process: str = field(default_factory=this_process)
    language: str
    client: str = ""
    title: str = ""
    scene: str | None = None
    """The file or folder that it changed, if its source has one."""
    reverts: int | None = None
    """The first of the runs that it took back."""
    status: Status = "running"
    seconds: float | None = None
    error: str | None = None
    call_count: int = 0
    acted: bool = False
    """Whether some call changed something, though perhaps nothing that a change set tells of."""
    added: int = 0
    changed: int = 0
    removed: int = 0
    progress: str = ""
    """What a run that has not ended last said that it is doing or waiting for."""
    reverted_by: int | None = None
    """The revert that has taken this run back, unless that was itself reverted. Worked out on reading."""

    @property
    def ok(self) -> bool:
        return self.status in ("done", "dry run")

    def totals(self) -> dict[str, int]:
        """How many things were added, changed and removed, where any were."""
        kinds = {"added": self.added, "changed": self.changed, "removed": self.removed}
        return {kind: total for kind, total in kinds.items() if total}

    def to_dict(self) -> dict[str, Any]:
        shown = {key: value for key, value in vars(self).items() if key not in ("process", "acted")}
        return {"id": self.id, "ok": self.ok} | shown


class CallRecord(TypedDict):
    tool: str
    arguments: Any
    ok: bool
    line: int | None
    status: str
    seconds: NotRequired[float]
    result: NotRequired[Any]
    error: NotRequired[str]


@dataclass(kw_only=True)
class Details:
    """The rest of a run, but for its pictures and its change sets."""

    code: str = ""
    calls: list[CallRecord] = field(default_factory=list)
    """Of a run that has not ended, or was cut off, only the irreversible calls that had started."""
    changes: dict[str, list[str]] = field(default_factory=dict)
    """The first lines of those added, changed and removed."""
    text: str = ""
    """What the model read."""
    notes: list[str] = field(default_factory=list)
    """The remarks in that text, such as of a file that a rollback could not put back."""
    stdout: str = ""
    value: Any = None
    failure: dict[str, Any] | None = None
    rolled_back: bool = False
    not_undone: list[int] = field(default_factory=list)
    """Places in `calls`."""
    images: list[str] = field(default_factory=list)
    """The media types of the pictures that tools returned."""
    films: list[str] = field(default_factory=list)
    """The media types of its animations."""
    verdicts: list[dict[str, Any]] = field(default_factory=list)
    """Each has `name`, `passed`, `text`, and as `film` a place in `films` or null."""
    held_secret: bool = False
    """Whether a secret was replaced in `code`, which is then not the script that ran."""
    parts: list[str] = field(default_factory=list)
    """The names of all that is stored for the run."""
    left_out: list[str] = field(default_factory=list)
    """The names of parts that were too large to store."""
