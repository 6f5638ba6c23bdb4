"""A user's project: its `hybrid.toml`, its private folder, and the text files that people edit."""
