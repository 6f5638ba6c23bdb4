"""The files of a folder that differ from a git commit. Nothing is written, not even git's index."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from hybrid.changes.files import FileChange

_SUBMODULE, _LINK = "160000", "120000"


class GitError(ValueError):
    """The message is for the user."""


def commit_of(folder: Path, ref: str) -> str:
    _git(folder, "rev-parse", "--git-dir")
    try:
        return _git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except GitError:
        raise GitError(f"git knows no commit {ref!r}. A shallow clone may have to fetch it first") from None


def changed_files(folder: Path, commit: str, wanted: Callable[[str], bool]) -> list[FileChange]:
    """With paths from `folder`. Files that git does not track yet count as added, unless it ignores them."""
    fields = _names(_git(folder, "diff-index", "--raw", "-z", "--relative", "--no-renames", commit, "--"))
    modes = {path: facts.removeprefix(":")[:6] for facts, path in zip(fields[::2], fields[1::2], strict=True)}
    untracked = _names(_git(folder, "ls-files", "-z", "--others", "--exclude-standard"))
    files = []
    for path in sorted(filter(wanted, {*modes, *untracked})):
        mode = modes.get(path, "000000")
        if mode == _SUBMODULE or path.endswith("/"):
            continue
        # With the filters, the old file is as a checkout would have it: from Git LFS, or with CRLF.
        how = "blob" if mode == _LINK else "--filters"
        before = _git(folder, "cat-file", how, f"{commit}:./{path}") if int(mode) else None
        if before != (after := _content(folder / path)):
            files.append(FileChange(path, before, after))
    return files


def _content(file: Path) -> bytes | None:
    """A link is not followed, since it may lead to something private."""
    try:
        if file.is_symlink():
            return os.fsencode(file.readlink())
        return file.read_bytes() if file.is_file() else None
    except OSError as error:
        raise GitError(f"cannot read {file}: {error.strerror}") from None


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0")[:-1]]


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except OSError:
        raise GitError("the program git is not installed, or not on the path") from None
    if done.returncode:
        raise GitError(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
