"""Scenes and resources as text: reading, comparing and merging them."""
