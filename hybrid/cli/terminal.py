"""Keeps text from a script or a tool from steering the terminal."""

import re


def printable(text: str) -> str:
    """`text` with its control characters spelt out, apart from tabs and line ends."""
    steering = r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return re.sub(steering, lambda found: ascii(found[0])[1:-1], text)
