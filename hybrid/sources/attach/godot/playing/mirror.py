"""Keeps a copy of a project, so that a game which writes to `res://` harms none of the user's files."""

import contextlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Sequence
from pathlib import Path

LARGEST_COPIED_BYTES = 32 << 20

_LEFT_OUT = (".hybrid", ".git", ".hg", ".jj", ".plastic", ".svn", ".venv", "node_modules")
IMPORTS = ".godot"
_COARSEST_TIME_NS = 2 * 10**9  # FAT's


class Mirror:
    """The folder `target` holds what the layers hold, where a later layer hides an earlier one.

    Files that are too large to copy are linked, and so is the folder of Godot's imports.
    """

    def __init__(self, layers: Sequence[Path], target: Path) -> None:
        self._layers, self._target = [str(layer) for layer in layers], target
        self._linked: dict[str, os.stat_result] = {}

    def update(self) -> None:
        """Copy again what has changed on either side. Raises OSError."""
        self._fill(self._layers, str(self._target), [Path(self._layers[0]).resolve()])

    def written_through(self) -> list[Path]:
        """The linked files that have changed since they were first linked."""
        changed = []
        for path, before in self._linked.items():
            with contextlib.suppress(OSError):
                if _last_change(os.stat(path)) != _last_change(before):
                    changed.append(Path(path))
        return changed

    def _fill(self, layers: Sequence[str], target: str, entered: Sequence[Path]) -> None:
        """`entered` has the project, and the places to which links have led on the way here."""
        wanted: dict[str, list[os.DirEntry[str]]] = {}
        for layer in layers:
            for name, entry in _entries(layer).items():
                if name not in _LEFT_OUT and (entry.is_file() or entry.is_dir()):
                    wanted.setdefault(name, []).append(entry)
        present = _entries(target)
        for name in present.keys() - wanted.keys():
            _remove(present[name])
        for name, entries in wanted.items():
            source, path, old = entries[-1], os.path.join(target, name), present.get(name)
            if not source.is_dir() or name == IMPORTS:
                self._place(source, path, old)
                continue
            beyond = [Path(entry).resolve() for entry in entries if _link_of(entry)]
            if any(earlier.is_relative_to(place) for place in beyond for earlier in entered):
                _remove(old)  # the link leads in a circle
                continue
            if not (old and _is_own_folder(old)):
                _remove(old)
                os.mkdir(path)
            self._fill([entry.path for entry in entries if entry.is_dir()], path, [*entered, *beyond])

    def _place(self, source: os.DirEntry[str], path: str, old: os.DirEntry[str] | None) -> None:
        if old and _is_copy(old, source):
            return
        is_small = source.is_file() and source.stat().st_size <= LARGEST_COPIED_BYTES
        if source.is_file() and not is_small:
            self._linked.setdefault(source.path, source.stat())
        if is_small or not old or _link_of(old) != source.path:
            _remove(old)
            (_copy if is_small else link)(Path(source), Path(path))


def link(source: Path, target: Path) -> None:
    try:
        target.symlink_to(source, source.is_dir())
    except OSError:  # Windows allows that only in its developer mode
        if not source.is_dir():
            _copy(source, target)
        elif sys.platform == "win32":
            import _winapi

            _winapi.CreateJunction(str(source), str(target))
        else:
            raise


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    with contextlib.suppress(FileNotFoundError, PermissionError), os.scandir(folder) as listing:
        return {entry.name: entry for entry in listing}
    return {}  # the game could not read it either


def _copy(source: Path, target: Path) -> None:
    """A copy bears the time of its source's last change, which a write to either of them makes wrong."""
    with contextlib.suppress(FileNotFoundError, PermissionError):
        status = source.stat()
        changed = _last_change(status)
        is_settled = abs(time.time_ns() - changed) > _COARSEST_TIME_NS
        shutil.copyfile(source, target)
        target.chmod(stat.S_IMODE(status.st_mode) | stat.S_IWUSR)
        os.utime(target, ns=(changed, changed) if is_settled else (0, 0))


def _is_copy(copy: os.DirEntry[str], source: os.DirEntry[str]) -> bool:
    if not (copy.is_file(follow_symlinks=False) and source.is_file()):
        return False
    ours, theirs = copy.stat(), source.stat()
    return (ours.st_mtime_ns, ours.st_size) == (_last_change(theirs), theirs.st_size)


def _last_change(status: os.stat_result) -> int:
    """A file that was moved here, or unpacked, has an old time of modification."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def _link_of(entry: os.DirEntry[str]) -> str:
    """Unlike `is_symlink`, this knows Windows's junctions too."""
    try:
        return os.readlink(entry).removeprefix("\\\\?\\")
    except (OSError, ValueError):
        return ""


def _is_own_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not _link_of(entry)


def _remove(entry: os.DirEntry[str] | None) -> None:
    if entry and _is_own_folder(entry):
        shutil.rmtree(entry.path)
    elif entry:
        os.unlink(entry)
