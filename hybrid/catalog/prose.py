"""Makes a tool author's text short, and safe to stand in a comment or docstring."""

import inspect
import json
import re
from typing import Any

from hybrid.catalog.names import split_words
from hybrid.catalog.types import Field

_ABOUT_DEFAULT = re.compile(
    r"(?:^|(?<=[.!?]) | ?(?P<bracket>\())(?:the )?defaults?(?: value)?(?: is| to| ?[:=])? "
    r"""(?P<quote>['"`]?)(?P<value>[^'"`()]*?)(?P=quote)(?(bracket)\)|\.?$)""",
    re.IGNORECASE,
)


def lines_of(text: str) -> list[str]:
    """The lines that are not blank. None holds a character that any compiler takes for a line break."""
    lines = inspect.cleandoc(text).splitlines()
    printable = ("".join(c if c.isprintable() else " " for c in line).rstrip() for line in lines)
    return [line for line in printable if line]


def one_line(text: str) -> str:
    return " ".join(" ".join(lines_of(text)).split())


def parameter_note(parameter: Field) -> str:
    """A parameter's description, without what a signature already shows: its name and its default."""
    default = parameter.default
    shown = "" if parameter.required or not isinstance(default, str | int | float) else _spelling(default)

    def unless_shown(match: re.Match[str]) -> str:
        value = match["value"].lower() if isinstance(default, bool) else match["value"]
        return "" if shown and value == shown else match[0]

    note = _ABOUT_DEFAULT.sub(unless_shown, one_line(parameter.description)).strip()
    said = note.lower().removesuffix(".").removeprefix("the ")
    return "" if said == " ".join(split_words(parameter.name)).lower() else note


def _spelling(default: str | float) -> str:
    return default if isinstance(default, str) else json.dumps(default)


def json_literal(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if text.isprintable() else json.dumps(value, default=str)
