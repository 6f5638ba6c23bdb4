"""Hybrid as an MCP server. Start at `gateway`."""
