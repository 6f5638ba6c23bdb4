"""Changes to files, gathered first so that they can be shown, and then made."""

import contextlib
import copy
import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hybrid.setup import documents


@dataclass
class Change:
    """None stands for no file."""

    before: bytes | None
    after: bytes | None
    reasons: list[str] = field(default_factory=list)
    keys: list[tuple[str, ...]] = field(default_factory=list)
    """In a client's file, the entries that are added, replaced or removed."""
    items: list[tuple[tuple[str, ...], str]] = field(default_factory=list)
    """What is added to a list, with the keys of that list. With no keys, it is a line of the file."""


class Plan:
    """Reading a file through a plan gives it as the plan will leave it."""

    def __init__(self) -> None:
        self._files: dict[Path, Change] = {}
        self.notes: list[str] = []
        self.failures: list[str] = []
        """What was wanted, but cannot be done."""

    @property
    def changes(self) -> dict[Path, Change]:
        return {path: change for path, change in self._files.items() if change.before != change.after}

    def read(self, path: Path) -> bytes | None:
        """Raises OSError."""
        if path not in self._files:
            content = _read(path)
            self._files[path] = Change(content, content)
        return self._files[path].after

    def write(self, path: Path, content: bytes | None, reason: str) -> None:
        if self.read(path) != content:
            change = self._files[path]
            change.after = content
            change.reasons += [reason] * (reason not in change.reasons)

    def write_text(self, path: Path, content: bytes | None, reason: str) -> None:
        """As `write`, but a file that differs only in its line endings, as git may leave it, stays."""
        if with_lf(self.read(path)) != with_lf(content):
            self.write(path, content, reason)

    def has_line(self, path: Path, line: str) -> bool:
        return line.encode() in (self.read(path) or b"").splitlines()

    def add_line(self, path: Path, line: str, reason: str) -> None:
        if not self.has_line(path, line):
            content = self.read(path) or b""
            newline = b"\r\n" if b"\r\n" in content else b"\n"
            gap = newline if content and not content.endswith(b"\n") else b""
            self.write(path, content + gap + line.encode() + newline, reason)
            self._files[path].items.append(((), line))

    def add_item(self, path: Path, keys: tuple[str, ...], item: str, reason: str) -> None:
        """Add it to the list that `keys` lead to. Raises OSError or ValueError."""
        self._set(path, keys, [*(self.value_at(path, keys) or ()), item], reason)
        self._files[path].items.append((keys, item))

    def remove_item(self, path: Path, keys: tuple[str, ...], item: str, reason: str) -> None:
        """Takes back `add_item`, or with no keys `add_line`."""
        if keys and item in (items := self.value_at(path, keys) or ()):
            self._set(path, keys, [other for other in items if other != item], reason)
        elif not keys and self.has_line(path, item):
            lines = (self.read(path) or b"").splitlines(keepends=True)
            self.write(path, b"".join(line for line in lines if line.rstrip() != item.encode()), reason)

    def value_at(self, path: Path, keys: tuple[str, ...]) -> Any:
        """Raises OSError or ValueError."""
        return documents.value_at(documents.parse(path, self.read(path)), keys)

    def set_value(self, path: Path, keys: tuple[str, ...], value: object, reason: str) -> None:
        """None removes the entry. Raises OSError or ValueError."""
        if self.value_at(path, keys) != value:
            self._set(path, keys, value, reason)
            self._files[path].keys.append(keys)

    def _set(self, path: Path, keys: tuple[str, ...], value: object, reason: str) -> None:
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o200):
            raise ValueError("it is read-only")
        self.write(path, documents.with_value(path, self.read(path), keys, value), reason)

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        files = copy.deepcopy(self._files)
        try:
            yield
        except Exception:
            self._files = files
            raise

    def check_unchanged(self) -> None:
        """A client may have saved its file while the user was reading the plan. Raises ValueError if so."""
        for path, change in self.changes.items():
            if _read(path) != change.before:
                raise ValueError(
                    f"{path} has just been changed by another program. Nothing was done; try again."
                )

    def apply(self) -> None:
        """Raises OSError."""
        for path, change in self.changes.items():
            if change.after is None:
                path.unlink()
            else:
                replace_file(path, change.after)


def replace_file(path: Path, content: bytes) -> None:
    """No reader sees half of it. A link stays a link, and the permissions stay as they were."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        draft.touch()
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.write_bytes(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def with_lf(content: bytes | None) -> bytes | None:
    return content and content.replace(b"\r\n", b"\n")


def cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
