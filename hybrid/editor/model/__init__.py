"""The scene in memory: its records, geometry, undo and spatial queries."""
