"""How every command saves the built-in editor's scene."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from hybrid.dispatch.job import current_job

if TYPE_CHECKING:
    from hybrid.cli.workspace import Workspace
    from hybrid.editor import Editor, Patch


class SceneFile:
    """The file that a command keeps the scene in. What another program has saved there goes to a backup.

    Args:
        overwrite: The file is only an output, so whatever it holds is replaced.
    """

    def __init__(self, editor: "Editor", path: Path, *, overwrite: bool = False) -> None:
        self.editor, self.path, self._overwrite = editor, path.absolute(), overwrite

    def save(self) -> list[str]:
        """Returns what the user must be told. Raises OSError."""
        try:
            backup = self.editor.save(self.path, keep_other_work=not self._overwrite)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise OSError(f"cannot save {self.path}: {reason}") from error
        return [f"{self.path.name} held other work, which is kept as {backup.name}."] if backup else []

    def revert(self, patch: "Patch") -> tuple["Patch", list[str]]:
        """`Editor.revert`, and then `save`. If the save fails, the scene is put back."""
        undone = self.editor.revert(patch)
        try:
            return undone, self.save()
        except OSError:
            self.editor.revert(undone)
            raise

    def reload(self) -> None:
        """Take over what another process has saved."""
        self.editor.reload(self.path)


def save_after_each_script(workspace: "Workspace", *, opened: Path | None = None) -> SceneFile | None:
    """With nowhere named to save, a new file among the user's data keeps the work from being lost."""
    if workspace.editor is None:
        return None
    from hybrid.project.folder import private_folder

    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.glb"
    file = SceneFile(workspace.editor, workspace.destination or private_folder(None) / "scenes" / name)
    workspace.executor.registry.add_transaction(
        Autosave(file, f"The scene is saved to {file.path} after each change.")
    )
    return file


class Autosave:
    """Being the last transaction, it commits first: if the save fails, the script fails and rolls back.

    Args:
        announcement: Goes into the result of the first script that is saved.
    """

    def __init__(self, file: SceneFile, announcement: str | None = None) -> None:
        self._file, self._untold = file, [announcement] if announcement else []

    def begin(self) -> None:
        """Nothing is written until the commit."""

    rollback = begin

    def commit(self) -> None:
        if not self._file.editor.pending_patch():
            return
        sentences, self._untold = self._file.save() + self._untold, []
        if job := current_job.get():
            job.run.journal.notes.extend(sentences)
