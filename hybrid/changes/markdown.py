"""Changes as Markdown for a pull request. Names, values and code stay text, whatever they hold."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from hybrid.changes.changeset import KINDS, Change
from hybrid.changes.listing import one_line, printable, shown

_LONGEST_VALUE = 120
_MOST_VALUES = 8


def totals(entries: Sequence[Change]) -> str:
    """Such as "2 added, 1 changed"."""
    counts = Counter(entry.kind for entry in entries)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind]) or "no changes"


def table(entries: Sequence[Change], most: int) -> str:
    """The first `most` entries with their values. Changed ones come first, as they are easiest to miss."""
    ordered = sorted(entries, key=lambda entry: entry.kind != "changed")
    lines = ["| Change | Name | Values |", "|---|---|---|"]
    for entry in ordered[:most]:
        name = code(entry.name) + (f" ({text(entry.type)})" if entry.type not in ("", "setting") else "")
        cells = (entry.kind, name, "<br>".join(_values(entry)))
        lines.append("| " + " | ".join(map(_cell, cells)) + " |")
    if len(entries) > most:
        lines += ["", f"{len(entries) - most:,} more are not listed."]
    return "\n".join(lines)


def image(description: str, path: str, address: str = "") -> str:
    """`description` is Hybrid's own words. `address` is that of the folder, if the link is to be absolute."""
    folder = f"{quote(address.rstrip('/'), safe=':/%')}/" if address else ""
    return f"![{description}]({folder}{quote(path)})"


def folded(summary: str, *blocks: str) -> str:
    """`summary` is Hybrid's own words."""
    return "\n\n".join([f"<details><summary>{summary}</summary>", *blocks, "</details>"])


def text(words: str) -> str:
    """Plain words stay as they are. Others go into a code span, where no mention or link comes alive."""
    words = " ".join(words.split())
    is_plain = re.fullmatch(r"(?:[^\W_]|[ ,'()-]|(?<=\w)_(?=[^\W_])|[.:](?![^\d ]))*", words)
    return words if is_plain else code(words)


def code(words: str) -> str:
    words = one_line(words)
    fence, space = _fence(words, 1), " " * ("`" in words or not words)
    return f"{fence}{space}{words}{space}{fence}"


def fenced(lines: str, language: str = "") -> str:
    fence = _fence(lines, 3)
    return f"{fence}{language}\n{printable(lines)}\n{fence}"


def _values(entry: Change) -> list[str]:
    lines = []
    for name, (old, new) in [*entry.values.items()][:_MOST_VALUES]:
        sides = {"added": [new], "changed": [old, new], "removed": [old]}[entry.kind]
        values = " → ".join(map(_value, sides))
        lines.append(values if (entry.type, name) == ("setting", "value") else f"{text(name)}: {values}")
    more = len(entry.values) - len(lines)
    return lines + [f"and {more:,} more"] * bool(more)


def _value(value: object) -> str:
    if value is None:
        return "default"
    if len(whole := shown(value)) <= _LONGEST_VALUE:
        return code(whole)
    if isinstance(value, dict) and isinstance(kind := value.get("type"), str):
        return text(kind)
    return code(f"{whole[:_LONGEST_VALUE]}...")


def _cell(content: str) -> str:
    """A bar ends a cell even inside a code span. Readers disagree on a backslash before an escaped bar."""
    return content.replace("\\|", "\\\u200b|").replace("|", "\\|")


def _fence(words: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", words))])
