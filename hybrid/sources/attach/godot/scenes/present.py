"""The project as it is now: its files, and the scenes whose tabs hold more than their files."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.link import Link

RES = "res://"

_REFERRING = (".tscn", ".tres", ".godot", ".gd", ".cs", ".gdshader", ".gdshaderinc")
_CLOCK_SLACK = 0.05  # files are stamped by a coarser clock


class Present:
    def __init__(self, folder: Path, unsaved: Mapping[str, bytes]) -> None:
        self.unsaved = unsaved
        self._folder = folder

    @classmethod
    def of(cls, link: Link, context: RunContext) -> "Present":
        texts = link.call("read_unsaved_scenes", {}, context)
        return cls(link.project, {path: text.encode() for path, text in texts.items()})

    def read(self, path: str) -> bytes | None:
        return self.unsaved[path] if path in self.unsaved else self.on_disk(path)

    def on_disk(self, path: str) -> bytes | None:
        file = self._folder / path.removeprefix(RES)
        try:
            return file.read_bytes() if file.is_file() else None
        except OSError as error:
            raise ToolError(f"{path} cannot be read: {error.strerror}.") from None

    def changed_since(self, time: float) -> Iterator[str]:
        """The files that can name other files, and that may have changed after that time."""
        yield from self.unsaved
        for folder, folders, names in os.walk(self._folder):
            folders[:] = [name for name in folders if not name.startswith(".") and ".gdignore" not in names]
            for file in (Path(folder, name) for name in names if name.endswith(_REFERRING)):
                if ".gdignore" not in names and file.lstat().st_mtime > time - _CLOCK_SLACK:
                    yield RES + file.relative_to(self._folder).as_posix()
