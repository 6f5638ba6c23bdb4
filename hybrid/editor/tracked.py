"""What the commands need of an editor to save it after each script, and to revert past scripts."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hybrid.editor.editor import Editor, StrPath
from hybrid.editor.errors import SceneError
from hybrid.editor.files.save import Encoder
from hybrid.editor.model.scene import Scene
from hybrid.editor.patches import revert
from hybrid.editor.patches.patch import Patch
from hybrid.editor.render import picture


class TrackedEditor(Editor):
    """It is not part of the public interface."""

    def before_commit(self, callback: Callable[[], object]) -> None:
        """Call it just before each script that changed the scene commits. If it raises, the script fails."""
        self._transaction.before_commit.append(callback)

    def reload(self, path: StrPath) -> None:
        """Replace the scene by a file's, between scripts. The undo steps and checkpoints are forgotten."""
        document, scene = self._read(Path(path))
        self._state.document, self._state.opened = document, scene.snapshot()
        self._scene.restore(self._state.opened)
        self._scene.last_serial = max(self._scene.last_serial, scene.last_serial)
        self._state.history.clear()
        self._encoder = Encoder(document, self._state.opened.nodes)

    def pending_patch(self) -> Patch | None:
        """What the running script has changed so far, if anything. Ask before the script commits."""
        return self._transaction.patch()

    def revert(self, patch: Patch) -> Patch:
        """Take back a script's changes, between scripts and as one undo step. Returns what that changed.

        The scene may have been saved, reopened and edited since.

        Raises:
            SceneError: Later work touched the same objects, which it names. Nothing was changed.
        """
        revert.revert(self._scene, patch)
        if not (undone := self.pending_patch()):
            raise SceneError("cannot revert: that would make no difference to the scene")
        self._state.history.commit()
        return undone

    def draw_patch(self, patch: Patch, later: Sequence[Patch] = ()) -> bytes:
        """The `preview` of a past script.

        `later` are the patches since, oldest first. They are rewound on a copy, to show the scene as it was.
        """
        after = Scene.of(self.snapshot())
        for each in reversed(later):
            revert.rewind(after, each)
        before = Scene.of(after.snapshot())
        revert.rewind(before, patch)
        return picture.preview(before, after, patch.changes)
