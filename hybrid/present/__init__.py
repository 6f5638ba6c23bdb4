"""What a model is shown in each mode, and how its uses of that become runs. Start at `presenter`."""
