"""Reads and edits JSON with comments and trailing commas, as the MCP clients write it.

`json` does the parsing, on a copy in which those are blanked out. The copy has the same length, so its
positions hold in the original, and an edit replaces only the characters that it must.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_TOKEN = re.compile(r"[^\s,:]")
_COMMA = re.compile(r"\s*,")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def strict(text: str) -> str:
    """Plain JSON, with everything at the line and column where it was."""
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError. A file with nothing in it is an empty object."""
    document = json.loads(strict(text).rstrip() or "{}")
    if not isinstance(document, dict):
        raise ValueError("it does not hold a JSON object")
    return document


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value that `keys` lead to, making the objects on the way."""
    if not strict(text).strip():
        text = (text.rstrip() + "\n{}\n").lstrip()
    plain = strict(text)
    opening = plain.index("{")
    for depth, key in enumerate(keys):
        members, closing = _members(plain, opening)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return _append(text, opening, list(members.values()), closing, key, value)
        opening = members[key].value
    old = members[keys[-1]]
    return text[: old.value] + _render(text, value, _indent_at(text, old.start)) + text[old.end :]


def remove(text: str, keys: Sequence[str]) -> str:
    plain, bare = strict(text), _blank(_COMMENT, text)
    opening = plain.index("{")
    for key in keys:
        member = _members(plain, opening)[0][key]
        opening = member.value
    before, after = text[: member.start], text[member.end :]
    if comma := _COMMA.match(bare, member.end):
        after = text[member.end : comma.end() - 1] + text[comma.end() :]
    elif (earlier := bare[: member.start].rstrip()).endswith(","):
        before = before[: len(earlier) - 1] + before[len(earlier) :]
    if before.rstrip(" \t").endswith("\n") and (rest_of_line := re.match(r"[ \t]*\r?\n", after)):
        return before.rstrip(" \t") + after[rest_of_line.end() :]
    return before + after


def _append(text: str, opening: int, members: list[_Member], closing: int, key: str, value: object) -> str:
    outer = _indent_at(text, opening)
    indent = max([outer + _step(text), *(_indent_at(text, member.start) for member in members)], key=len)
    before = text[:closing].rstrip()
    gap = text[len(before) : closing]
    added = f"\n{indent}{json.dumps(key, ensure_ascii=False)}: {_render(text, value, indent)}"
    if members and _COMMA.match(_blank(_COMMENT, text), end := max(member.end for member in members)):
        added += ","
    elif members:
        before = f"{before[:end]},{before[end:]}"
    return before + added + (gap if "\n" in gap else f"\n{outer}") + text[closing:]


def _members(plain: str, opening: int) -> tuple[dict[str, _Member], int]:
    """The members of the object that opens there, and where it closes."""
    if plain[opening] != "{":
        raise ValueError(f"line {plain.count(chr(10), 0, opening) + 1} should hold an object")
    members, start = {}, _next_token(plain, opening + 1)
    while plain[start] != "}":
        key, after_key = _DECODER.raw_decode(plain, start)
        value = _next_token(plain, after_key)
        members[key] = _Member(start, value, _DECODER.raw_decode(plain, value)[1])
        start = _next_token(plain, members[key].end)
    return members, start


def _next_token(plain: str, position: int) -> int:
    return next(_TOKEN.finditer(plain, position)).start()


def _render(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False).replace("\n", "\n" + indent)


def _step(text: str) -> str:
    """The file's own unit of indentation."""
    return found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip(" \t"))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
