"""Keeps text from a script or a tool from steering the terminal."""

import re


def printable(text: str) -> str:
    """`text` with its control characters spelt out, apart from tabs and line ends."""
    return re.sub(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", lambda c: f"\\x{ord(c[0]):02x}", text)
