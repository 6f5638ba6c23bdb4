"""Reads the text files that people edit, and writes them back as they were saved."""

import json
from collections.abc import Callable


def decode(raw: bytes) -> str:
    """Raises ValueError with the line that is not text."""
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def rewrite(raw: bytes, edit: Callable[[str], str]) -> bytes:
    """Apply `edit`, which need only know of LF, and keep the encoding and the line endings."""
    text = decode(raw)
    newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
    return edit(text.replace(newline, "\n")).replace("\n", newline).encode(json.detect_encoding(raw))
