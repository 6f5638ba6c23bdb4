"""The built-in level editor: tools that build a glTF scene."""

from hybrid.editor.editor import Editor
from hybrid.editor.errors import SceneError
from hybrid.editor.model.changes import Changes
from hybrid.editor.patches.patch import Patch
from hybrid.editor.tracked import TrackedEditor

__all__ = ["Changes", "Editor", "Patch", "SceneError", "TrackedEditor"]
