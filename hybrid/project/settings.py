"""Reads `hybrid.toml`, and finds the line of a key. The commands check its keys as they do their flags."""

import contextlib
import functools
import operator
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hybrid.project.folder import PRIVATE_FOLDER, SERVERS_FILE, SETTINGS_FILE
from hybrid.project.text import decode

VERSION = 1
_LARGEST_BYTES = 100_000


class SettingsError(ValueError):
    """The message names the file, the line and the cause."""


class SettingsFile:
    """A project's `hybrid.toml`. If there is none, `values` is empty."""

    def __init__(self, project: Path) -> None:
        if not project.is_dir():
            raise SettingsError(f"the project {project} is not a folder")
        self.project, self.path = project, project / SETTINGS_FILE
        try:
            raw = self.path.read_bytes() if self.path.exists() else b""
            if len(raw) > _LARGEST_BYTES:
                raise ValueError(f"it is larger than {_LARGEST_BYTES:,} bytes")
            self._text = decode(raw)
            self.values: dict[str, Any] = tomllib.loads(self._text)
        except OSError as error:
            raise SettingsError(f"cannot read {self.path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise SettingsError(f"{self.path}: {error}.{_hint(str(error))}") from None
        if (version := self.values.pop("version", VERSION)) != VERSION:
            raise self.error(["version"], f"this Hybrid reads version {VERSION}, not {version!r}.")

    @property
    def implied(self) -> dict[str, Any]:
        """The options that the project has without a key."""
        moved = self.project / PRIVATE_FOLDER / SERVERS_FILE
        return {"mcp": moved} if moved.is_file() else {}

    def locate(self, value: object) -> object:
        """A path starts at the project. The file is shared, so Windows's separator counts on every system."""
        if isinstance(value, Path):
            return self.project / Path(str(value).replace("\\", "/")).expanduser()
        return value

    def locate_registry(self, spec: str) -> str:
        """`tools` names a file or a module, and either is looked for in the project."""
        if spec.endswith(".py") or ".py:" in spec:
            return str(self.locate(Path(spec)))
        if str(self.project) not in sys.path:
            sys.path.append(str(self.project))
        return spec

    def error(self, keys: Sequence[str], message: str) -> SettingsError:
        """An error about the value that `keys` lead to."""
        return SettingsError(f"{self.path}, line {self._line_of(keys)}: {message}")

    def _line_of(self, keys: Sequence[str]) -> int:
        """The parser keeps no positions. This is the last mention before which the key is not yet set."""
        lines, found = self._text.split("\n"), 1
        for index in (index for index, line in enumerate(lines) if keys[-1] in line):
            with contextlib.suppress(tomllib.TOMLDecodeError):  # the mention is inside a longer value
                try:
                    functools.reduce(operator.getitem, keys, tomllib.loads("\n".join([*lines[:index], ""])))
                    break
                except KeyError:
                    found = index + 1
        return found


def _hint(complaint: str) -> str:
    if "Unescaped '\\'" in complaint or "Invalid hex value" in complaint:
        return " Write a path with / in place of \\."
    if "Invalid value" in complaint:
        return ' Text needs plain quotes, as in mode = "auto"; true and false are lower case.'
    if "Cannot overwrite" in complaint:
        return " A key may be given only once."
    return ""
