"""What joins the history to the built-in editor: a run's patch, its picture, and taking it back.

The store also keeps a revert and a script from overlapping on one scene, in whichever processes they run.
Each adds its row first, and then waits for the rows of the other kind that came before its own.
"""

import json
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from hybrid.catalog.context import RunContext
from hybrid.cli.scene_file import SceneFile
from hybrid.history import describing
from hybrid.history.recorder import History
from hybrid.history.records import REVERT, Entry, HistoryError
from hybrid.history.store import Store

_WAIT_FOR_SCRIPT_SECONDS = 5
_WAIT_FOR_REVERT_SECONDS = 60
_drawing = threading.Lock()


class SceneHistory(History):
    """Stores each run's patch too, and reads the scene again after a revert has changed its file."""

    def __init__(
        self,
        path: Path,
        project: Path | None,
        secrets: Iterable[tuple[str, str]],
        pictures: bool,
        client: str,
    ) -> None:
        """Make it before the scene is opened, so that no revert falls between the two."""
        super().__init__(path, secrets=secrets, pictures=pictures)
        self._root, self._client = project and project.resolve(), client
        self._file: SceneFile | None = None
        self._read_at = time.time()

    def follow(self, file: SceneFile) -> None:
        """Say where the built-in editor's scene is saved."""
        self._file, scene = file, file.path.resolve()
        # A path within the project still names the right file after the project is moved or copied.
        if self._root and scene.is_relative_to(self._root):
            scene = scene.relative_to(self._root)
        self._scene = scene.as_posix()

    def run_started(self, run: RunContext) -> None:
        run.client = run.client or self._client
        super().run_started(run)
        if self._file and run.data[self].entry.id:
            self._attempt(self._follow_reverts, run, self._file)

    def run_pending(self, run: RunContext) -> None:
        if self._file and (patch := self._file.editor.pending_patch()):
            run.data[self].parts["patch"] = patch.to_bytes()
        super().run_pending(run)

    def _follow_reverts(self, run: RunContext, file: SceneFile) -> None:
        from hybrid.editor import SceneError

        entry: Entry = run.data[self].entry

        def is_reverting() -> bool:
            return not run.stopped and any(other.reverts for other in self._store.running_before(entry))

        if not _wait_while(is_reverting, _WAIT_FOR_REVERT_SECONDS):
            return run.abort("The user is reverting an earlier script, and that has not finished.")
        reverts = self._store.reverts_since(self._read_at, entry)
        if reverts and not run.stopped:
            try:
                file.reload()
            except SceneError as error:
                return run.abort(f"The user has reverted an earlier script, but then: {error}")
            self._read_at = time.time()
            titles = "; ".join(revert.title for revert in reverts)
            run.note(f"Before this script the user changed the scene: {titles}. Old ids may be gone.")
        return None


def revert(store: Store, project: Path | None, entry: Entry, client: str) -> tuple[Entry, list[str]]:
    """Take a run back and save its scene. Returns the revert's own run, and any remarks for the user."""
    from hybrid.editor import Patch, SceneError, TrackedEditor

    stored = _patch_to_revert(store, entry)
    title = f"Revert run {entry.id}" + ("" if entry.reverts else f", {entry.title}")
    own = Entry(language=REVERT, client=client, title=title, scene=entry.scene, reverts=entry.id)
    store.write(own, {})
    try:
        if not _wait_while(lambda: bool(store.running_before(own)), _WAIT_FOR_SCRIPT_SECONDS):
            raise HistoryError("a script is running on that scene, or waiting for review. Try again after it")
        _patch_to_revert(store, store.entry(entry.id))  # that wait may have been for the same revert
        path = _scene_path(project, entry)
        undone, remarks = SceneFile(TrackedEditor(path), path).revert(Patch.from_bytes(stored))
    except (SceneError, OSError, HistoryError) as error:
        store.delete(own)
        raise HistoryError(str(error)) from error
    own.status, own.seconds = "done", time.time() - own.started
    changes = undone.lines()
    describing.count_changes(own, changes)
    outcome = json.dumps({"changes": describing.first_lines(changes)}).encode()
    try:
        store.write(own, {"patch": undone.to_bytes(), "outcome": outcome})
    except HistoryError as error:
        remarks.append(f"The scene was reverted and saved, but that is not recorded: {error}.")
    return own, remarks


def picture(store: Store, project: Path | None, entry: Entry) -> bytes | None:
    """The scene before and after a run. That of a patch is drawn the first time, and then kept."""
    with _drawing:
        if drawn := store.part(entry.id, "picture"):
            return drawn
        if not (stored := store.part(entry.id, "patch")):
            return None
        from hybrid.editor import Patch, SceneError, TrackedEditor

        try:
            later = [Patch.from_bytes(data) for data in store.later_patches(entry)]
            drawn = TrackedEditor(_scene_path(project, entry)).draw_patch(Patch.from_bytes(stored), later)
        except SceneError as error:
            raise HistoryError(f"cannot draw run {entry.id}: {error}") from error
        store.write(entry, {"picture": drawn})
        return drawn


def _patch_to_revert(store: Store, entry: Entry) -> bytes:
    patch = store.part(entry.id, "patch")
    if entry.reverted_by:
        reason = f"run {entry.reverted_by} has reverted it already"
    elif entry.status != "done":
        reason = f'only a run that is "done" can be, and this one is "{entry.status}"'
    elif not entry.scene:
        reason = "it saved no scene of the built-in editor. In another editor, use that editor's own undo"
    elif patch:
        return patch
    elif "patch" in store.details(entry.id).left_out:
        reason = "its changes were too large to store"
    else:
        reason = "it changed nothing in the scene"
    raise HistoryError(f"run {entry.id} cannot be reverted: {reason}")


def _scene_path(project: Path | None, entry: Entry) -> Path:
    return (project or Path()) / (entry.scene or "")


def _wait_while(condition: Callable[[], bool], seconds: float) -> bool:
    """Whether it became false in time."""
    deadline = time.monotonic() + seconds
    while condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
