"""Reads and edits TOML, keeping its comments where they are."""

import contextlib
import difflib
import functools
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        return tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise ValueError(str(error)) from None


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value that `keys` lead to, making the tables on the way."""
    # A new table goes at the end. tomlkit would put it between the next heading and that heading's comment.
    addition = tomlkit.dumps(
        functools.reduce(lambda inner, key: {key: inner}, keys[-2::-1], {keys[-1]: value})
    )
    appended = f"{text}\n{addition}" if text.strip() else addition
    with contextlib.suppress(ValueError):  # it exists, or its parent is an inline table
        if isinstance(value, dict) and parse(appended):
            return appended
    document = tomlkit.parse(text)
    _parent(document, keys)[keys[-1]] = value
    return _with_comments_of(text, document.as_string())


def remove(text: str, keys: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    del _parent(document, keys)[keys[-1]]
    return _with_comments_of(text, document.as_string())


def _parent(table: Any, keys: Sequence[str]) -> Any:
    for key in keys[:-1]:
        table = table[key]
    return table


def _with_comments_of(old: str, new: str) -> str:
    """To tomlkit, the comment above a heading belongs to the table before it, and goes when that does."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    kept = []
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        kept += after[new_start:new_end]
        if kind != "equal":
            kept += [line for line in before[start:end] if line.lstrip().startswith("#")]
    return "".join(kept)
