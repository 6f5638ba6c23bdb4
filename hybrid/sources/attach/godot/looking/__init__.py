"""Pictures, and what can be measured in them. Start at `source`."""
