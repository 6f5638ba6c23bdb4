"""Finds the files of a Godot project that have changed since its editor last took them in.

Godot compares times in whole seconds, and looks only when it gets the focus. So Hybrid looks itself, before
each run. What it saw is kept in the project, since the next run may come from another process.
"""

import contextlib
import os
from pathlib import Path

import msgspec

from hybrid.changes.journal import is_held

_SEEN_FILE = Path(".hybrid", "seen")
_BUSY_FILE = Path(".hybrid", "importing")
_PLUGIN = "res://addons/hybrid/"

Stamp = tuple[int, int, int]
"""A file's times of modification and of any change, and its size."""


class _Seen(msgspec.Struct):
    editor: float
    """When the editor that knows these was started."""
    files: dict[str, Stamp]
    version: int = 1


class Look:
    """One look at the disk, for the editor that was started at that time."""

    def __init__(self, project: Path, editor: float) -> None:
        self._file = project / _SEEN_FILE
        files: dict[str, Stamp] = {}
        _walk(str(project), "res://", files)
        self._now = msgspec.msgpack.encode(_Seen(editor, files))
        self.changed: list[str] = []
        self.is_first = False
        """If so, nothing is known of the files that have gone."""
        try:
            if (stored := self._file.read_bytes()) == self._now:
                return
            seen = msgspec.msgpack.decode(stored, type=_Seen)
        except (OSError, msgspec.DecodeError):
            seen = _Seen(0, {})
        self.is_first = seen.editor != editor
        if self.is_first:
            self.changed = [path for path, stamp in files.items() if max(stamp[:2]) >= editor * 1e9]
        else:
            self.changed = [path for path, stamp in files.items() if seen.files.get(path) != stamp]
            self.changed += seen.files.keys() - files.keys()

    def keep(self) -> None:
        """The editor has taken the changes in. If this cannot be written, it only does so again."""
        with contextlib.suppress(OSError):
            self._file.write_bytes(self._now)


def is_importing(project: Path) -> bool:
    try:
        return is_held((project / _BUSY_FILE).read_text(encoding="ascii", errors="replace"))
    except OSError:
        return False


def _walk(folder: str, prefix: str, files: dict[str, Stamp]) -> None:
    """Like Godot, it passes over hidden files, ignored folders and other projects."""
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError:
        return
    if prefix == _PLUGIN or (prefix != "res://" and (".gdignore" in entries or "project.godot" in entries)):
        return
    for name, entry in entries.items():
        if name[0] == "." or not name.isprintable():
            continue
        try:
            if entry.is_dir(follow_symlinks=False):
                _walk(entry.path, f"{prefix}{name}/", files)
            else:
                status = entry.stat()
                files[prefix + name] = status.st_mtime_ns, status.st_ctime_ns, status.st_size
        except OSError:
            continue
