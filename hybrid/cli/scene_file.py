"""The file in which a command keeps the built-in editor's scene."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hybrid.editor import Patch, TrackedEditor


class SceneFile:
    """What another program has saved there goes to a backup.

    Args:
        overwrite: The file is only an output, so whatever it holds is replaced.
    """

    def __init__(self, editor: "TrackedEditor", path: Path, *, overwrite: bool = False) -> None:
        self.editor, self.path = editor, path.absolute()
        self._as_given, self._overwrite = path, overwrite

    def save(self) -> list[str]:
        """Returns what the user must be told. Raises OSError."""
        try:
            backup = self.editor.save(self.path, keep_other_work=not self._overwrite)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise OSError(f"cannot save {self._as_given}: {reason}") from error
        return [f"{self.path.name} held other work, which is kept as {backup.name}."] if backup else []

    def revert(self, patch: "Patch") -> tuple["Patch", list[str]]:
        """`TrackedEditor.revert`, and then `save`. If the save fails, the scene is put back."""
        undone = self.editor.revert(patch)
        try:
            return undone, self.save()
        except OSError:
            self.editor.revert(undone)
            raise

    def reload(self) -> None:
        """Take over what another process has saved."""
        self.editor.reload(self.path)
