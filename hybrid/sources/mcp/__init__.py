"""MCP servers as a source of tools. Start at `servers`."""
