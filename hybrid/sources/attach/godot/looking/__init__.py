"""Looking at a Godot project: pictures of its scenes, images as data, and the text of its files."""
