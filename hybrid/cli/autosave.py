"""How every command saves the built-in editor's scene."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

import typer

from hybrid import Listener, RunContext
from hybrid.cli.errors import refuse
from hybrid.cli.scene_file import SceneFile
from hybrid.cli.workspace import Workspace
from hybrid.executor import session_of


def save_after_each_script(workspace: Workspace) -> SceneFile | None:
    """With nowhere named to save, a new file among the user's data keeps the work from being lost."""
    if workspace.editor is None:
        return None
    from hybrid.project.folder import private_folder

    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.glb"
    file = SceneFile(workspace.editor, workspace.destination or private_folder(None) / "scenes" / name)
    Autosave(workspace, file, f"The scene is saved to {file.path} after each change.")
    return file


@contextlib.contextmanager
def saving_one_script(workspace: Workspace, *, scene: Path | None, out: Path | None) -> Iterator[None]:
    """For `hybrid run`: the block runs a script, and raises typer.Exit if that fails."""
    editor, destination = workspace.editor, workspace.destination
    if not (editor and destination):
        yield
        if editor and editor.changes():
            typer.echo("Not saved: pass --out FILE.glb to keep the scene.", err=True)
        return
    file = SceneFile(editor, destination, overwrite=not scene or scene.resolve() != destination.resolve())
    autosave = Autosave(workspace, file)
    try:
        yield
    finally:
        if autosave.failure:
            refuse(autosave.failure)
    if out and not autosave.saved:  # the script changed nothing, and the file is wanted all the same
        try:
            for sentence in file.save():
                typer.echo(sentence, err=True)
        except OSError as error:
            refuse(error)
    if out or autosave.saved:
        typer.echo(f"Saved {destination}", err=True)


class Autosave(Listener):
    """Saves as part of each script's commit, so that a script which cannot be saved fails and rolls back.

    Args:
        announcement: Goes into the result of the first script that is saved.
    """

    def __init__(self, workspace: Workspace, file: SceneFile, announcement: str | None = None) -> None:
        self._file, self._untold = file, [announcement] if announcement else []
        self._run: RunContext | None = None
        self.saved = False
        self.failure: OSError | None = None
        session = session_of(workspace.executor)
        session.own_listeners = session.own_listeners.plus(self)
        file.editor.before_commit(self._save)
        if workspace.history:
            workspace.history.follow(file)

    def run_pending(self, run: RunContext) -> None:
        self._run = run

    def _save(self) -> None:
        try:
            sentences = self._file.save() + self._untold
        except OSError as error:
            self.failure = error
            raise
        self.saved, self._untold = True, []
        for sentence in sentences:
            if self._run:
                self._run.note(sentence)
