"""Replacing a file at one stroke, without losing what another program has saved there."""

import contextlib
import errno
import hashlib
import itertools
import os
import re
import secrets
import shutil
from pathlib import Path

import psutil

_DRAFT = re.compile(r"\.hybrid-(\d{1,9})-[0-9a-f]{12}\.tmp")


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def replace(path: Path, content: bytes, expected: bytes | None = None) -> Path | None:
    """Write a file atomically.

    With `expected`, a file there that has another digest is first copied to a backup, whose path is returned.
    """
    if path.is_file() and not path.stat().st_mode & 0o222:  # a rename would get round it, but not on Windows
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(path.parent)
    draft, backup = _draft_beside(path), None
    try:
        _write(draft, content)
        if path.is_file():
            shutil.copymode(path, draft)
            if expected is not None and digest(theirs := path.read_bytes()) != expected:
                backup = _back_up(path, theirs)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return backup


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".hybrid-{os.getpid()}-{secrets.token_hex(6)}.tmp")


def _write(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _remove_abandoned_drafts(folder: Path) -> None:
    """A process that is killed while it saves cannot remove its own."""
    for draft in folder.glob(".hybrid-*.tmp"):
        if (match := _DRAFT.fullmatch(draft.name)) and not psutil.pid_exists(int(match[1])):
            with contextlib.suppress(OSError):
                draft.unlink()


def _back_up(path: Path, content: bytes) -> Path:
    """Under the first free name. Equal content is kept once, and no backup is ever replaced."""
    names = (path.with_stem(f"{path.stem}.backup{number}") for number in itertools.count(1))
    backup = next(
        name for name in names if not name.exists() or (name.is_file() and name.read_bytes() == content)
    )
    if not backup.exists():
        replace(backup, content)
    return backup
