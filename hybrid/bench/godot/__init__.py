"""What the Godot suites share: a project for each attempt, with Hybrid's tools or with plain files."""
