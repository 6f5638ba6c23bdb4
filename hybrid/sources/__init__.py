"""Where tools come from: attached editors, MCP servers and saved scripts."""
