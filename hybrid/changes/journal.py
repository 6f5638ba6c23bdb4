"""The write-ahead journal of a project's files, which the editor's plug-in writes.

A script that changes files has a folder `.hybrid/journal/PORT-TIME`. Its editor listens on that port of
127.0.0.1 until the script ends, so a free port means that the editor has died. `journal.json` holds the
format's version, and deleting it is the commit. Before each write, numbered from 0, the folder gets the old
bytes as `N.before`, the new ones as `N.after`, and last `N.json`. That has the file's `path`, whether it
exists `before` and `after`, the `folders` that are made for it, and `is_open` while the editor itself is
writing it, so that `after` is not known yet.
"""

import contextlib
import json
import os
import shutil
import socket
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from hybrid.changes.files import FileChange

FOLDER = Path(".hybrid", "journal")
_HEAD = "journal.json"
_VERSION = 1
_DRAFT = ".hybrid-draft"


@dataclass(frozen=True)
class _Write:
    entry: Path
    path: str
    before: bool
    after: bool
    is_open: bool
    folders: list[str]

    def content(self, side: str) -> bytes | None:
        return _read(self.entry.with_suffix(f".{side}"))


class Journal:
    def __init__(self, project: Path, name: str) -> None:
        self._project = project
        self._folder = project / FOLDER / name

    def files(self, code: Collection[str] = ()) -> list[FileChange]:
        """The net change to each file. `code` names those that are code."""
        first: dict[str, _Write] = {}
        last: dict[str, _Write] = {}
        for write in self._writes():
            first.setdefault(write.path, write)
            last[write.path] = write
        changes = (
            FileChange(path, first[path].content("before"), last[path].content("after"), path in code)
            for path in first
        )
        return [change for change in changes if change.before != change.after]

    def take_back(self) -> dict[str, bool]:
        """Returns whether each file is as it was. One that someone else has changed since is left alone."""
        head = _read(self._folder / _HEAD)
        if head is not None and json.loads(head) != {"version": _VERSION}:
            raise ValueError(f"{self._folder} was written by another version of Hybrid")
        restored: dict[str, bool] = {}
        for write in reversed(list(self._writes())) if head else ():
            restored[write.path] = restored.get(write.path, True) and self._undo(write)
            for made in write.folders:
                with contextlib.suppress(OSError):
                    self._place(made).rmdir()
            write.entry.unlink()
        shutil.rmtree(self._folder)
        return restored

    def _undo(self, write: _Write) -> bool:
        file, copy = self._place(write.path), write.entry.with_suffix(".before")
        now, draft = _read(file), file.with_name(_DRAFT)
        # Godot on Windows renames in two steps, and between them there is only the draft.
        is_ours = write.is_open or now == write.content("after") or (now is None and draft.exists())
        draft.unlink(missing_ok=True)
        if now == _read(copy) or (write.before and not copy.exists()):  # the copy has been moved back
            return True
        if is_ours and not write.before:
            file.unlink()
        elif is_ours:
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.replace(shutil.copy(copy, draft), file)
            except OSError:
                draft.unlink(missing_ok=True)
                os.replace(copy, file)  # this needs no room on the disk
        return is_ours

    def _writes(self) -> Iterator[_Write]:
        for number in count():
            if (text := _read(entry := self._folder / f"{number}.json")) is None:
                return
            yield _Write(entry, **json.loads(text))

    def _place(self, path: str) -> Path:
        place = self._project / path.removeprefix("res://")
        if not place.resolve().is_relative_to(self._project.resolve()):
            raise ValueError(f"{self._folder} names {path}, which is outside the project")
        return place


def recover(project: Path) -> str:
    """Take back the scripts that editors were running as they died. Returns what there is to say of that."""
    sentences = []
    for folder in sorted((project / FOLDER).glob("[0-9]*-*")):
        try:
            with socket.socket() as lock:
                is_ours = not _is_taken(lock, folder.name.partition("-")[0])
                restored = Journal(project, folder.name).take_back() if is_ours else {}
        except (OSError, ValueError, TypeError) as error:
            sentences.append(f"The files of a script that was cut short could not be put back: {error}.")
            continue
        if back := [path for path, done in restored.items() if done]:
            sentences.append(f"A script was cut short, so these were put back: {', '.join(back)}.")
        if left := [path for path, done in restored.items() if not done]:
            sentences.append(
                f"Someone else has changed these since, so they were left alone: {', '.join(left)}."
            )
    return " ".join(sentences)


def is_open(project: Path) -> bool:
    """Whether an editor is in the middle of a script that has changed files."""
    return any(is_held(folder.name.partition("-")[0]) for folder in (project / FOLDER).glob("[0-9]*-*"))


def is_held(port: str) -> bool:
    """Whether a program listens on that port. Nothing is sent to it."""
    with socket.socket() as probe:
        return _is_taken(probe, port)


def _is_taken(probe: socket.socket, port: str) -> bool:
    """If it is not, the probe now holds it."""
    try:
        probe.bind(("127.0.0.1", int(port)))
        probe.listen()
    except (ValueError, OverflowError):
        return False
    except OSError:
        return True
    return False


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
