"""A user's project: its `hybrid.toml`, its private folder, and setting it up for editors and MCP clients."""
