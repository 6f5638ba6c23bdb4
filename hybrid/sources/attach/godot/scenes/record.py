"""A run's change set in Godot, and the record from which it is later reverted or drawn."""

import base64
import json
import re
import time
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hybrid.catalog.errors import ToolError
from hybrid.changes.changeset import Change, Changes
from hybrid.changes.files import FileChange
from hybrid.sources.attach.godot.scenes.comparison import compare
from hybrid.sources.attach.godot.scenes.document import INTERNAL, SUFFIXES, DamagedError, Document, read

VERSION = 1
SIDECARS = (".uid", ".import")
UNTITLED = "(a scene with no file)"

_UID = re.compile(rb'(?:(?:\xef\xbb\xbf)?\[gd_[^\]]*? uid="|\[remap\][^\[]*?\nuid=")?(uid://\w+)')


@dataclass(frozen=True)
class Record:
    time: float
    edits: Sequence[FileChange]
    """What was done in each scene's tab, as excerpts: the nodes that were touched, and those around them."""
    files: Sequence[FileChange]
    """Files as they were on disk. A scene is left out if saving it also saved work from before the run."""
    saved: Sequence[FileChange]
    """Those scenes. Only their edits are the run's own."""

    def to_bytes(self) -> bytes:
        lists = {
            name: [[file.path, _encoded(file.before), _encoded(file.after)] for file in getattr(self, name)]
            for name in ("edits", "files", "saved")
        }
        return zlib.compress(json.dumps({"version": VERSION, "time": self.time, **lists}).encode(), 1)

    @classmethod
    def of(cls, changes: Changes) -> "Record":
        """Raises ToolError if the change set has none that this release can read."""
        try:
            stored = json.loads(zlib.decompress(changes.record))
        except (zlib.error, ValueError):
            raise ToolError("The history has no record of how this run changed the project.") from None
        if stored["version"] > VERSION:
            raise ToolError("A newer release of Hybrid recorded this run. Upgrade Hybrid to use its record.")
        lists = (
            [FileChange(path, _decoded(before), _decoded(after)) for path, before, after in stored[name]]
            for name in ("edits", "files", "saved")
        )
        return cls(stored["time"], *lists)


def change_set(
    scenes: Sequence[Mapping[str, Any]],
    files: Sequence[FileChange],
    problems: Sequence[str] = (),
    unsaved_before: Collection[str] = (),
) -> Changes:
    """All that a run has changed.

    Args:
        scenes: What `scenes` in the plug-in's undo/changes.gd gives.
        files: Each file that the run has written or deleted.
        problems: The faults that it has newly caused.
        unsaved_before: The scenes whose tabs had unsaved changes when it began.
    """
    entries: list[Change] = []
    edits = []
    for scene in scenes:
        edit = FileChange(scene["path"] or UNTITLED, scene["before"].encode(), scene["after"].encode())
        old, new = read(edit.before, edit.path), read(edit.after, edit.path)
        if found := compare(
            _filled(old, scene.get("old", {})), _filled(new, scene.get("new", {})), edit.path
        ):
            entries += found
            edits.append(edit)
    edited = {edit.path for edit in edits}
    own = [file for file in files if file.kind != "changed" or file.path not in unsaved_before]
    moved = {path for pair in moves(own).items() for path in pair}
    for file in own:
        if file.path not in edited and file.path not in moved:
            entries += entries_of(file)
    record = Record(time.time(), edits, own, [file for file in files if file not in own])
    return Changes(entries=entries, files=files, problems=problems, record=record.to_bytes())


def entries_of(file: FileChange) -> Iterator[Change]:
    """Nothing for a file that is not one of Godot's own, or is damaged. Its diff tells of those."""
    if file.path.endswith(SUFFIXES):
        try:
            yield from compare(read(file.before, file.path), read(file.after, file.path), file.path)
        except DamagedError:
            return


def moves(files: Sequence[FileChange]) -> dict[str, str]:
    """The old path of each file that was moved, by its new path."""
    by_path = {file.path: file for file in files}

    def identity(file: FileChange) -> bytes:
        content = file.before or file.after or b""
        sidecars = (by_path[file.path + end] for end in SIDECARS if file.path + end in by_path)
        return uid(content, *(sidecar.before or sidecar.after for sidecar in sidecars)) or content

    main = [file for file in files if not file.path.endswith(SIDECARS)]
    gone = {identity(file): file.path for file in main if file.kind == "removed" and file.before}
    found: dict[str, str] = {}
    for file in main:
        if file.kind == "added" and (old := gone.pop(identity(file), None)):
            both = (end for end in ("", *SIDECARS) if file.path + end in by_path and old + end in by_path)
            found |= {file.path + end: old + end for end in both}
    return found


def uid(*contents: bytes | None) -> bytes:
    """The uid of a file, from its own content or that of its sidecar."""
    return next((found[1] for content in contents if (found := _UID.match(content or b""))), b"")


def _filled(document: Document, known: Mapping[str, Mapping[str, str]]) -> Document:
    """The text leaves out values that are at their defaults. The editor knows them, and readers want them."""
    if not known:
        return document
    sections = []
    for section in document.sections:
        name = f"::{section.get('id')}" if section.tag == INTERNAL else section.tag == "node" and section.path
        extra = known.get(name or "")
        sections.append(section.edited(values={**extra, **section.values}) if extra else section)
    return document.having(sections)


def _encoded(content: bytes | None) -> str | list[str] | None:
    """Text as itself, which compresses far better, and anything else in base 64 inside a list."""
    if content is None:
        return None
    return [base64.b64encode(content).decode()] if b"\0" in content else content.decode("latin-1")


def _decoded(stored: str | list[str] | None) -> bytes | None:
    if stored is None:
        return None
    return base64.b64decode(stored[0]) if isinstance(stored, list) else stored.encode("latin-1")
