"""How one check of a script's changes came out."""

from dataclasses import dataclass

from hybrid.catalog.image import Image


@dataclass(frozen=True)
class Verdict:
    """One that has not `passed` fails the script, and the model reads its `name` and `text`."""

    name: str
    passed: bool
    text: str = ""
    film: Image | None = None
    """What a person can watch of it, such as an animation of a play-test."""
