"""The loop that lets a model work, with its providers and its cost."""
