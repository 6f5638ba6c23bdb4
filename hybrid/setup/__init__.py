"""Sets a project up for its editor and for MCP clients, takes that back, and checks it."""
