"""What differs between two versions of a scene file, Godot's or glTF, with no editor running."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from hybrid.changes import markdown
from hybrid.changes.changeset import KINDS, Change, Changes
from hybrid.changes.files import FileChange
from hybrid.changes.listing import listing, printable
from hybrid.sources.attach.godot.scenes import comparison, document

if TYPE_CHECKING:
    from hybrid.editor.model.scene import Scene

_NO_FILE = ("/dev/null", os.devnull)  # git writes the first on every system
_GLTF = (".glb", ".gltf")
_MOST_ROWS = 200  # GitHub cuts a comment at 65,536 characters


class UnreadableError(ValueError):
    """`plain` is what can be shown in place of the comparison: a text file's lines, or their diff."""

    def __init__(self, problem: object, plain: str = "") -> None:
        super().__init__(printable(str(problem)))
        self.plain = printable(plain)


class Comparison(Protocol):
    entries: list[Change]
    wants_picture: bool
    """Whether there is a change, and `picture` can show it."""

    def as_text(self) -> str: ...

    def as_json(self) -> dict[str, Any]: ...

    def as_markdown(self, title: str, picture: str | None) -> str: ...

    def picture(self) -> bytes | None:
        """A PNG of the scene before and after, or None if only its editor could draw it."""


def compare_files(old: str, new: str, place: str = "", assets: Sequence[Path] = ()) -> Comparison:
    """The null device stands for no file. If both are copies, `place` is where the file belongs."""
    names = [place] if place else [old, new]
    if not _is_godots(names):
        return _GltfComparison(*(_gltf(name, place, assets) for name in (old, new)))
    file = FileChange(place or new, _content(old), _content(new))
    sides = []
    for name, content, side in ((old, file.before, "old"), (new, file.after, "new")):
        try:
            sides.append(document.read(content, place or name))
        except document.DamagedError as error:
            raise UnreadableError(f"{error} (in the {side} version)" if place else error, file.diff) from None
    return _GodotComparison(comparison.compare(sides[0], sides[1]))


def outline(name: str, assets: Sequence[Path] = ()) -> str:
    """All that one file holds, in lines that a plain diff can compare."""
    if not _is_godots([name]):
        from hybrid.editor.patches import report

        return report.listing(_gltf(name, "", assets))
    content = _content(name)
    try:
        return printable("\n".join(comparison.outline(document.read(content, name))))
    except document.DamagedError as error:
        raise UnreadableError(error, (content or b"").decode(errors="replace")) from None


class _GodotComparison:
    wants_picture = False

    def __init__(self, entries: list[Change]) -> None:
        self.entries = entries

    def as_text(self) -> str:
        return "\n".join([markdown.totals(self.entries), *listing(Changes(entries=self.entries))])

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {kind: [] for kind in KINDS}
        for entry in self.entries:
            values = {name: {"old": old, "new": new} for name, (old, new) in entry.values.items()}
            found[entry.kind].append({"name": entry.name, "type": entry.type, "values": values})
        return found

    def as_markdown(self, title: str, picture: str | None) -> str:
        entries = self.entries
        blocks = [f"### {markdown.text(title)}", f"{markdown.totals(entries).capitalize()}."]
        return "\n\n".join(blocks + [markdown.table(entries, _MOST_ROWS)] * bool(entries))

    def picture(self) -> None:
        return None


class _GltfComparison:
    def __init__(self, old: "Scene", new: "Scene") -> None:
        from hybrid.editor.patches import report, versions

        self._report = report
        self._comparison = versions.compare(old, new)
        self.entries = report.entries(self._comparison)
        self.wants_picture = bool(self.entries)

    def as_text(self) -> str:
        return self._report.as_text(self._comparison)

    def as_json(self) -> dict[str, Any]:
        return self._report.as_json(self._comparison)

    def as_markdown(self, title: str, picture: str | None) -> str:
        return self._report.as_markdown(self._comparison, title, picture)

    def picture(self) -> bytes:
        from hybrid.editor.render.picture import preview

        return preview(self._comparison.before, self._comparison.after, self._comparison.changes)


def _is_godots(names: Sequence[str]) -> bool:
    suffixes = {Path(name).suffix.lower() for name in names}
    if suffixes & {".scn", ".res"}:
        raise UnreadableError("Godot's binary files cannot be compared. Save them as .tscn or .tres.")
    if suffixes & set(document.SUFFIXES) and suffixes & set(_GLTF):
        raise UnreadableError("A file of Godot's cannot be compared with a glTF file.")
    return bool(suffixes & set(document.SUFFIXES))


def _content(name: str) -> bytes | None:
    try:
        return None if name in _NO_FILE else Path(name).read_bytes().decode(errors="replace").encode()
    except OSError as error:
        raise UnreadableError(f"cannot open {name}: {error.strerror}") from None


def _gltf(name: str, place: str, assets: Sequence[Path]) -> "Scene":
    from hybrid.editor import SceneError
    from hybrid.editor.patches.versions import read_version

    try:
        return read_version(
            None if name in _NO_FILE else Path(name), Path(place) if place else None, [*assets]
        )
    except SceneError as error:
        raise UnreadableError(error) from None
