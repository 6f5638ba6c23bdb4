"""The editor's part in a run: one undo step, which can tell and draw what it holds."""

from collections.abc import Callable

from hybrid import Changes, Image, Transaction
from hybrid.editor.model.scene import Scene
from hybrid.editor.patches import revert
from hybrid.editor.patches.patch import Patch, record
from hybrid.editor.render import picture
from hybrid.editor.tools.group import EditorState


class EditorTransaction(Transaction):
    def __init__(self, state: EditorState) -> None:
        self._state = state
        self.before_commit: list[Callable[[], object]] = []
        self._recorded: tuple[object, Patch | None] = None, None  # the last write, and the patch up to it

    def begin(self) -> None:
        self._state.history.commit()

    def commit(self) -> None:
        for callback in self.before_commit if self.before_commit and self.patch() else ():
            callback()
        self._state.history.commit()

    def rollback(self) -> None:
        self._state.history.rollback()

    def patch(self) -> Patch | None:
        scene = self._state.scene
        if not scene.writes:
            return None
        if self._recorded[0] is not scene.writes[-1]:
            self._recorded = scene.writes[-1], record(scene, self._state.document)
        return self._recorded[1]

    def changes(self) -> Changes:
        return patch.lines() if (patch := self.patch()) else Changes()

    def picture(self) -> Image | None:
        if not (patch := self.patch()):
            return None
        before = Scene.of(self._state.scene.snapshot())
        revert.rewind(before, patch)
        return Image(picture.preview(before, self._state.scene, patch.changes))
