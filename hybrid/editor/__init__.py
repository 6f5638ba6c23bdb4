"""The built-in level editor: tools that build a glTF scene."""

from hybrid.editor.editor import Editor
from hybrid.editor.errors import SceneError

__all__ = ["Editor", "SceneError"]
