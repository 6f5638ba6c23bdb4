"""Attaches to the editor that the flags name."""

import hybrid
from hybrid import Source
from hybrid.cli.flags import SourceFlags


def attach(flags: SourceFlags, *, wait: bool = True) -> Source:
    """Without `wait`, an editor that is not open yet joins later. Raises OSError or ValueError."""
    assert flags.attach
    waits = {"reload_seconds": flags.reload_seconds, "stall_seconds": flags.stall_seconds}
    given = {name: seconds for name, seconds in waits.items() if seconds is not None}
    return hybrid.AttachedEditor(flags.attach, launch=flags.launch, wait=wait, **given)
