"""Plays the game in a process of its own. Start at `source`."""
