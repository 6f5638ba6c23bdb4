"""The text of a pull request: what differs from a commit, how it looks, and whether it plays."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Change
from hybrid.changes.files import FileChange
from hybrid.changes.markdown import code, fenced, folded, image, table, totals
from hybrid.sources.attach.godot.scenes.readable import count

_CODE = (".gd", ".cs", ".csx", ".py", ".gdshader", ".gdshaderinc")
_MOST_CHARACTERS = 60_000  # GitHub cuts a pull request's text at 65,536
_MOST_ROWS = 30
_MOST_OPEN_ROWS = 12
_MOST_LINES = 200
_MOST_FILES = 50


class _Block(NamedTuple):
    text: str
    is_detail: bool = False


@dataclass
class Report:
    """Its paths are from the project's folder."""

    ref: str
    commit: str
    files: Sequence[FileChange]
    moves: Mapping[str, str] = field(default_factory=dict)
    """The old path of each file that was moved, by its new path."""
    entries: list[Change] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    """A PNG of each scene before and after."""
    verdicts: list[Verdict] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Why something is missing from the report."""

    def pages(self, link: str = "") -> dict[str, bytes]:
        """`report.md` and its pictures, by their file names. `link` is where the pictures will be found."""
        pages: dict[str, bytes] = {}

        def attached(name: str, suffix: str, content: bytes) -> str:
            stem = re.sub(r"[^A-Za-z0-9_]+", "-", name.rpartition(".")[0])[-80:]
            while stem.lower() + suffix in map(str.lower, pages):
                stem += "_"
            pages[stem + suffix] = content
            return stem + suffix

        pictures = {
            scene: image("Before and after", attached(scene, ".png", png), link)
            for scene, png in self.pictures.items()
        }
        films = {
            test.name: image("The play-test's film", attached(test.name, ".webp", test.film.data), link)
            for test in self.verdicts
            if test.film
        }
        blocks = [
            *self._summary(),
            *self._scenes(pictures),
            *self._tests(films),
            *self._code(),
            *self._others(),
        ]
        return {"report.md": _fitted(blocks).encode(errors="replace"), **pages}

    @property
    def summary(self) -> str:
        kinds = defaultdict[str, int](int)
        for file in self._listed:
            kinds[_kind(file.path)] += 1
        parts = [count(kinds[kind], kind) for kind in ("scene", "resource", "code file") if kinds[kind]]
        settings = sum(entry.type == "setting" for entry in self.entries)
        parts += [count(settings, "setting")] * bool(settings)
        parts += [count(kinds[""], "other file" if parts else "file")] * bool(kinds[""])
        listed = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
        sentences = [f"This changes {listed}." if parts else "Nothing has changed."]
        if total := len(self.verdicts):
            failed = sum(not verdict.passed for verdict in self.verdicts)
            sentences.append(f"Play-tests: {total - failed} passed, {failed} failed.")
        return " ".join(sentences)

    @property
    def _listed(self) -> list[FileChange]:
        """Without the other half of a move, and the files that Godot keeps beside one that is listed."""
        paths, old = {file.path for file in self.files}, set(self.moves.values())
        return [
            file
            for file in self.files
            if file.path not in old
            and not (file.path.endswith((".uid", ".import")) and file.path.rpartition(".")[0] in paths)
        ]

    def _summary(self) -> Iterator[_Block]:
        named = "" if self.commit.startswith(self.ref) else f"{code(self.ref)} at "
        yield _Block(f"## Changes since {named}{code(self.commit[:7])}")
        yield _Block(self.summary)
        if self.remarks:
            yield _Block(fenced("\n".join(self.remarks), "text"))

    def _scenes(self, pictures: Mapping[str, str]) -> Iterator[_Block]:
        scenes = defaultdict[str, list[Change]](list, {scene: [] for scene in pictures})
        for entry in self.entries:
            scenes[entry.scene].append(entry)
        files = {file.path: file for file in self.files}
        for scene in sorted(scenes, key=lambda scene: (scene not in files, scene not in pictures, scene)):
            entries, file = scenes[scene], files.get(scene)
            if file is None:
                facts = "Its own file is the same, but it uses one that has changed."
            elif scene in self.moves or file.kind == "changed":
                facts = f"Moved from {code(self.moves[scene])}. " if scene in self.moves else ""
                facts += f"{totals(entries).capitalize()}."
            else:
                facts = "This file is new." if file.kind == "added" else "This file is deleted."
            yield _Block("\n\n".join(filter(None, [f"### {code(scene)}", facts, pictures.get(scene)])))
            if entries:
                rows, is_short = table(entries, _MOST_ROWS), len(entries) <= _MOST_OPEN_ROWS
                yield _Block(rows if is_short else folded(count(len(entries), "change"), rows), True)

    def _tests(self, films: Mapping[str, str]) -> Iterator[_Block]:
        if self.verdicts:
            yield _Block("### Play-tests")
        for verdict in sorted(self.verdicts, key=lambda verdict: verdict.passed):
            outcome = f"**{'Passed' if verdict.passed else 'Failed'}:** {code(verdict.name)}"
            yield _Block("\n\n".join(filter(None, [outcome, films.get(verdict.name)])))
            if not verdict.passed:
                yield _Block(fenced(_first_lines(verdict.text), "text"), True)

    def _code(self) -> Iterator[_Block]:
        files = {file.path: file for file in self.files}
        if changed := [file for file in self._listed if _kind(file.path) == "code file"]:
            yield _Block("### Code")
        for file in changed:
            yield _Block(self._line(file))
            before = files[self.moves[file.path]].before if file.path in self.moves else file.before
            if (
                hunks := FileChange(file.path, before, file.after)
                .diff.replace("\r\n", "\n")
                .partition("\n@@ ")[2]
            ):
                diff = fenced(_first_lines(f"@@ {hunks}"), "diff")
                yield _Block(
                    diff if hunks.count("\n") <= 2 * _MOST_OPEN_ROWS else folded("The diff", diff), True
                )

    def _others(self) -> Iterator[_Block]:
        """Only their names, since a file that git does not track yet may hold a secret."""
        shown = {*self.pictures, *(entry.scene for entry in self.entries)}
        others = [file for file in self._listed if file.path not in shown and _kind(file.path) != "code file"]
        if others:
            lines = [f"- {self._line(file)}" for file in others[:_MOST_FILES]]
            more = [f"- and {len(others) - _MOST_FILES:,} more"] * (len(others) > _MOST_FILES)
            yield _Block("### Other files\n\n" + "\n".join(lines + more))

    def _line(self, file: FileChange) -> str:
        how = f"moved from {code(self.moves[file.path])}" if file.path in self.moves else file.kind
        return f"{code(file.path)} was {how}."


def _kind(path: str) -> str:
    if path.endswith(_CODE):
        return "code file"
    if path.endswith((".tscn", ".scn", ".glb", ".gltf")):
        return "scene"
    return "resource" if path.endswith((".tres", ".res")) else "settings" if path == "project.godot" else ""


def _first_lines(text: str) -> str:
    lines = text.rstrip("\n").split("\n")
    more = [f"... and {len(lines) - _MOST_LINES:,} more lines"] * (len(lines) > _MOST_LINES)
    return "\n".join(lines[:_MOST_LINES] + more)


def _fitted(blocks: Sequence[_Block]) -> str:
    """Details give way first, so that a large change still names and shows each scene."""
    room, kept = _MOST_CHARACTERS, set()
    for index in sorted(range(len(blocks)), key=lambda index: blocks[index].is_detail):
        if (size := len(blocks[index].text) + 2) <= room:
            room -= size
            kept.add(index)
    texts = [block.text for index, block in enumerate(blocks) if index in kept]
    if left_out := len(blocks) - len(kept):
        texts.append(f"To fit into a pull request, this text leaves out {count(left_out, 'part')}.")
    return "\n\n".join(texts) + "\n"
