"""Opens the MCP servers that the flags name."""

from typing import Any

import hybrid
from hybrid import Source
from hybrid.cli.flags import SourceFlags


def open_servers(flags: SourceFlags) -> Source:
    """Raises OSError or ValueError."""
    assert flags.mcp
    effects: Any = dict(rule.partition("=")[::2] for rule in flags.effect or ())
    return hybrid.McpServers(flags.mcp, effects=effects)
