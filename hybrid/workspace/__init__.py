"""All that the commands can do, with their defaults. Start at `workspace`."""
