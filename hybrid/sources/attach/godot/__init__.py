"""What Hybrid does for Godot from outside it: installing the plug-in, and starting the editor."""

from hybrid.sources.attach.godot.installation import PLUGIN_FOLDER, install_files, stale_files

__all__ = ["PLUGIN_FOLDER", "install_files", "stale_files"]
