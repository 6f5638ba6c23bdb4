"""Opens the MCP servers that the flags name."""

from pathlib import Path
from typing import Any

import hybrid
from hybrid import Source
from hybrid.cli.flags import SourceFlags
from hybrid.project.folder import private_folder

_BRIEF_SECONDS = 2
_FULL_SECONDS = 15


def open_servers(flags: SourceFlags, *, wait: bool = True) -> Source:
    """Without `wait`, a server that is slow to start joins later. Raises OSError or ValueError."""
    assert flags.mcp
    effects: Any = dict(rule.partition("=")[::2] for rule in flags.effect or ())
    seconds = _FULL_SECONDS if wait else _BRIEF_SECONDS
    return hybrid.McpServers(flags.mcp, effects=effects, startup_seconds=seconds, shapes=_shapes_file(flags))


def _shapes_file(flags: SourceFlags) -> Path | None:
    try:
        return private_folder(flags.project) / "shapes.json"
    except OSError:  # in a read-only project they are learned anew at each start
        return None
