"""Works out what each file must hold once a past run is taken back, and later work is kept."""

import re
from collections.abc import Iterable

from hybrid.changes.files import FileChange
from hybrid.sources.attach.godot.scenes.comparison import FILLED_IN, compare
from hybrid.sources.attach.godot.scenes.document import (
    EXTERNAL,
    SUFFIXES,
    DamagedError,
    Document,
    join,
    read,
    references,
)
from hybrid.sources.attach.godot.scenes.lines import merge_lines
from hybrid.sources.attach.godot.scenes.matching import match
from hybrid.sources.attach.godot.scenes.merging import Merged, merge
from hybrid.sources.attach.godot.scenes.present import Present
from hybrid.sources.attach.godot.scenes.record import SIDECARS, UNTITLED, Record, moves, uid


class Plan:
    """It only reads. If there are `collisions`, the rest means nothing."""

    def __init__(self, record: Record, present: Present) -> None:
        self.contents: dict[str, bytes | None] = {}
        """What each file that must change is to hold. None deletes it."""
        self.origins: dict[str, dict[str, str]] = {}
        """For each merged scene, the path that each node has now, by the path that it is to have."""
        self.collisions: list[str] = []
        self.missing: list[str] = []
        """Nodes that the run added, and that are not where it left them."""
        self._present = present
        self._edits = {edit.path: edit for edit in record.edits}
        self._files = {file.path: file for file in record.files}
        self.moves = moves(record.files)
        """Where each file that the run moved goes back to."""
        sources = set(self.moves.values())
        for path in self._edits | self._files:
            try:
                if path not in sources:
                    self._take_back(path)
            except DamagedError as error:
                self.collisions.append(str(error))
        later = list(present.changed_since(record.time))
        self._mend_references(later)
        self.contents = {path: new for path, new in self.contents.items() if new != present.read(path)}
        self._check_needs()
        self._check_heirs(later)

    def _take_back(self, path: str) -> None:
        file, now = self._files.get(path), self._present.read(path)
        if path == UNTITLED:
            self.collisions.append("The run changed a scene that had no file. Use the editor's Undo for it")
        elif file and file.kind == "removed":
            self._restore(path, file.before)
        elif file and file.kind == "added" and path not in self.moves:
            self._delete(file, now)
        elif now is None:
            if not path.endswith(SIDECARS):
                self.collisions.append(f"{path} has been moved or deleted since")
        elif file and (old := self.moves.get(path)):
            self._restore(old, self._merged(path, FileChange(path, self._files[old].before, file.after), now))
            self.contents[path] = None
        else:
            self.contents[path] = self._merged(path, file, now)

    def _restore(self, path: str, content: bytes | None) -> None:
        if self._present.read(path) not in (None, content):
            self.collisions.append(f"{path} has been made anew since")
        self.contents[path] = content

    def _delete(self, file: FileChange, now: bytes | None) -> None:
        path = file.path
        if path.endswith(SIDECARS):  # Godot's own, which go if their file does
            return
        if now is not None and now != file.after and (what := self._later_work(file, now)) is not None:
            self.collisions.append(f"{path}, which the run made, has been changed since{what}")
        self.contents |= dict.fromkeys(path + end for end in ("", *SIDECARS))

    def _later_work(self, file: FileChange, now: bytes) -> str | None:
        """None if there is none, else words that say where it is."""
        if not file.path.endswith(SUFFIXES):
            return None if (file.after or b"").splitlines() == now.splitlines() and b"\0" not in now else ""
        left, ours = read(file.after, file.path), read(now, file.path)
        if edit := self._edits.get(file.path):
            left, ours = undone(edit, left).document, self._noted(file.path, undone(edit, ours))
        names = [
            entry.name
            for entry in compare(left, ours)
            if entry.kind != "changed"
            or any(old is not None or not FILLED_IN.fullmatch(key) for key, (old, _) in entry.values.items())
        ]
        return f", at {', '.join(map(repr, names[:5]))}" if names else None

    def _merged(self, path: str, file: FileChange | None, now: bytes) -> bytes | None:
        if file and now == file.after and path not in self._present.unsaved:
            return file.before
        edit = self._edits.get(path)
        if path.endswith(".scn") and edit and path in self._present.unsaved:
            file = None  # its tab is text to us, whatever its file is
        elif not path.endswith(SUFFIXES):
            return self._merged_lines(path, file, now)
        try:
            left, found = (read(side, path) for side in (file.after, file.before)) if file else (None, None)
        except DamagedError:
            return self._merged_lines(path, file, now)
        ours = first = read(now, path)
        if edit:
            merged = undone(edit, ours)
            self.missing += [f"'{node}' in {path}" for node in merged.missing]
            ours = self._noted(path, merged)
        if left and found:
            merged = merge(undone(edit, left).document if edit else left, found, ours)
            self.missing += [f"'{node}' in {path}" for node in merged.missing]
            ours = self._noted(path, merged)
        return now if ours.sections == first.sections else ours.to_bytes()

    def _merged_lines(self, path: str, file: FileChange | None, now: bytes) -> bytes | None:
        if file and now == file.before:
            return now
        if file is None or any(b"\0" in (side or b"") for side in (file.before, file.after, now)):
            self.collisions.append(f"{path} has been changed since, and is not text that can be merged")
            return now
        content, collisions = merge_lines(file.after or b"", file.before or b"", now)
        self.collisions += [f"{path}: {collision}" for collision in collisions]
        return content

    def _noted(self, path: str, merged: Merged) -> Document:
        self.collisions += [f"{path}: {collision}" for collision in merged.collisions]
        earlier = self.origins.get(path)
        self.origins[path] = {
            node: origin if earlier is None else earlier[origin]
            for node, origin in merged.origins.items()
            if earlier is None or origin in earlier
        }
        return merged.document

    def _mend_references(self, later: Iterable[str]) -> None:
        """Later work follows a file that moves back, and must not be left using one that goes."""
        names = {}
        for path, content in self.contents.items():
            if content is None and not path.endswith(SIDECARS):
                names[path.encode()] = path
                own = uid(*(self._present.on_disk(path + end) for end in ("", *SIDECARS)))
                names |= {own: path} if own and path not in self.moves else {}
        if not names:
            return
        mention = re.compile(b"(?:" + b"|".join(map(re.escape, names)) + b")(?=[\"'])")
        for path in dict.fromkeys([*self.contents, *later]):
            content = self.contents[path] if path in self.contents else self._present.read(path)
            if not content or b"\0" in content or path.endswith(SIDECARS):
                continue
            before = self._files[path].before or b"" if path in self._files else b""
            for name in set(mention.findall(content)) - set(mention.findall(before)):
                if names[name] not in self.moves:
                    self.collisions.append(f"{path} now uses {names[name]}, which the run made")
            self.contents[path] = mention.sub(
                lambda found: self.moves.get(names[found[0]], "").encode() or found[0], content
            )

    def _check_needs(self) -> None:
        """A scene that names a missing file does not open."""
        for path, content in self.contents.items():
            if content is None or self.collisions or not path.endswith((".tscn", ".tres")):
                continue
            for needed in _needs(content, path) - _needs(self._present.read(path), path):
                if self.contents.get(needed, self._present.on_disk(needed)) is None:
                    self.collisions.append(f"{path} would use {needed}, which is no longer there")

    def _check_heirs(self, later: Iterable[str]) -> None:
        """A scene that inherits or instances another can change that one's nodes, and give them children."""
        gone: dict[str, list[str]] = {}
        for path, content in self.contents.items():
            now, then = _scene(self._present.read(path), path), _scene(content, path)
            kept = match(now, then) if then.nodes else now.nodes  # a scene that goes is a collision already
            gone[path] = [name for name, node in now.nodes.items() if node.is_own and name not in kept]
        for path in dict.fromkeys(later) if any(gone.values()) else ():
            heir = _scene(self.contents[path] if path in self.contents else self._present.read(path), path)
            nodes, files = heir.nodes, heir.resources
            for place, node in nodes.items():
                for reference in references(node.attributes.get("instance", "")):
                    lost = [join(place, name) for name in gone.get(files[reference].get("path"), ())]
                    self.collisions += [
                        f"{path} now builds on '{name}', which the run added"
                        for name in sorted(lost)
                        if any(f"{other}/".startswith(f"{name}/") for other in nodes)
                    ]


def undone(edit: FileChange, scene: Document) -> Merged:
    return merge(read(edit.after, edit.path), read(edit.before, edit.path), scene)


def _needs(content: bytes | None, path: str) -> set[str]:
    try:
        paths = (file.get("path") for file in read(content, path).tagged(EXTERNAL))
    except DamagedError:
        return set()
    return {path for path in paths if path.startswith("res://")}


def _scene(content: bytes | None, path: str) -> Document:
    """Empty for any other file."""
    try:
        return read(content if path.endswith(".tscn") else None, path)
    except DamagedError:
        return Document()
