"""A client's settings file, in either format, as bytes in and bytes out."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from hybrid.project import jsonc
from hybrid.project.text import decode, rewrite
from hybrid.setup import toml


def parse(path: Path, raw: bytes | None) -> dict[str, Any]:
    """`raw` is None for a file that does not exist. Raises ValueError."""
    try:
        document: dict[str, Any] = _format(path).parse(decode(raw or b""))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return document


def value_at(document: Any, keys: Sequence[str]) -> Any:
    """None if there is none."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def with_value(path: Path, raw: bytes | None, keys: Sequence[str], value: object) -> bytes:
    """The file with one value set, or removed if `value` is None. Raises ValueError rather than harm it."""
    expected = parent = parse(path, raw)
    for key in keys[:-1]:
        if not isinstance(parent := parent.setdefault(key, {}), dict):
            raise ValueError(f"its {key!r} should hold named entries")
    if value is None:
        del parent[keys[-1]]
        edited = rewrite(raw or b"", lambda text: _format(path).remove(text, keys))
    else:
        parent[keys[-1]] = value
        edited = rewrite(raw or b"", lambda text: _format(path).put(text, keys, value))
    with contextlib.suppress(ValueError):
        if _without_empty_tables(parse(path, edited)) == _without_empty_tables(expected):
            return edited
    raise ValueError(f"{'.'.join(keys)} is given twice, or in a way that Hybrid cannot edit safely")


def is_empty(raw: bytes | None, keys: Sequence[str]) -> bool:
    """Whether it holds nothing but an empty list of servers, not even a comment."""
    return set(re.findall(r"\w+", decode(raw or b""))) <= set(keys)


def _format(path: Path) -> ModuleType:
    return toml if path.suffix == ".toml" else jsonc


def _without_empty_tables(value: object) -> object:
    """In TOML, a table goes with its last member."""
    if not isinstance(value, dict):
        return value
    return {key: kept for key, member in value.items() if (kept := _without_empty_tables(member)) != {}}
