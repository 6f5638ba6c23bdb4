"""Colours scripts and diffs for the page, as data and never as markup."""

import itertools
import operator
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from pygments import token
from pygments.lexers import get_lexer_by_name

Pieces = list[tuple[str, str]]
"""One line. Each piece has a kind, which is empty for plain text, and its text."""

LONGEST_COLOURED = 100_000
_KINDS = {
    token.Comment: "comment",
    token.String: "string",
    token.Number: "number",
    token.Keyword: "keyword",
    token.Operator.Word: "keyword",
}
_LEXERS = {
    "python": ("python", ".py"),
    "csharp": ("csharp", ".cs"),
    "json": ("json", ".json", ".gltf"),
    "gdscript": (".gd", ".tscn", ".tres", ".godot", ".import", ".cfg"),
    "glsl": (".gdshader", ".gdshaderinc", ".glsl"),
    "toml": (".toml",),
}
_HUNK = re.compile(r"^@@ -(\d+)\S* \+(\d+)\S* @@\n", re.MULTILINE)


class Row(NamedTuple):
    """A line of a diff, with its numbers in the old file and the new."""

    kind: str
    """"added", "removed", "same", or "gap" for the lines that are left out between two hunks."""
    old: int | None
    new: int | None
    pieces: Pieces


def highlighted(code: str, language: str) -> list[Pieces]:
    return _coloured(re.split(r"\r\n?|\n", code.rstrip()), language) if code.strip() else []


def diff_rows(path: str, diff: str, *, coloured: bool = True) -> list[Row]:
    """The rows of a unified diff. There are none for a file that is empty, or is not text."""
    language = PurePosixPath(path).suffix.lower() if coloured else ""
    _, *hunks = _HUNK.split(diff)
    rows: list[Row] = []
    for old, new, body in zip(hunks[::3], hunks[1::3], hunks[2::3], strict=True):
        if rows:
            rows.append(Row("gap", None, None, []))
        lines = [line.removesuffix("\r") for line in body.split("\n") if line.startswith((" ", "+", "-"))]
        rows += _hunk(lines, int(old), int(new), language)
    return rows


def _hunk(lines: list[str], old: int, new: int, language: str) -> list[Row]:
    """Each side is coloured by itself, since a string or a comment may span lines."""
    before = enumerate(_coloured([line[1:] for line in lines if line[0] != "+"], language), old)
    after = enumerate(_coloured([line[1:] for line in lines if line[0] != "-"], language), new)
    rows: list[Row] = []
    for is_same, group in itertools.groupby((line[0] for line in lines), " ".__eq__):
        signs = list(group)
        olds = list(itertools.islice(before, len(signs) - signs.count("+")))
        news = list(itertools.islice(after, len(signs) - signs.count("-")))
        if is_same:
            rows += [Row("same", was, *now) for (was, _), now in zip(olds, news, strict=True)]
            continue
        if len(olds) == len(news):
            for (_, one), (_, other) in zip(olds, news, strict=True):
                _mark_difference(one, other)
        rows += [Row("removed", number, None, pieces) for number, pieces in olds]
        rows += [Row("added", None, number, pieces) for number, pieces in news]
    return rows


def _mark_difference(one: Pieces, other: Pieces) -> None:
    """Of two lines that begin or end alike, the pieces in between also get the kind "differs"."""
    start = _alike(one, other)
    end = _alike(one[start:][::-1], other[start:][::-1])
    if any(text.strip() for _, text in one[:start] + one[len(one) - end :]):
        for line in (one, other):
            middle = slice(start, len(line) - end)
            line[middle] = [(f"{kind}.differs", text) for kind, text in line[middle]]


def _alike(one: Pieces, other: Pieces) -> int:
    return len(list(itertools.takewhile(bool, map(operator.eq, one, other))))


def _coloured(lines: list[str], language: str) -> list[Pieces]:
    text = "".join(f"{line}\n" for line in lines)
    name = next((name for name, known_as in _LEXERS.items() if language in known_as), None)
    if name and len(text) <= LONGEST_COLOURED:
        tokens = [(found, part) for _, found, part in get_lexer_by_name(name).get_tokens_unprocessed(text)]
        if "".join(part for _, part in tokens) == text:  # a lexer's fault must not hide code from its reader
            coloured: list[Pieces] = [[]]
            for found, part in tokens:
                kind = next(
                    (kind for family, kind in _KINDS.items() if token.is_token_subtype(found, family)), ""
                )
                first, *others = part.split("\n")
                coloured[-1].append((kind, first))
                coloured += [[(kind, other)] for other in others]
            return coloured[:-1]
    return [[("", line)] for line in lines]
