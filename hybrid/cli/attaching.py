"""Attaches to the editor that the flags name."""

import hybrid
from hybrid import Source
from hybrid.cli.flags import SourceFlags


def attach(flags: SourceFlags) -> Source:
    """Raises OSError or ValueError."""
    assert flags.attach
    return hybrid.AttachedEditor(flags.attach)
