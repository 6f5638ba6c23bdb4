"""The editor's part in a run: one undo step, whose change set it can later revert and draw."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from hybrid import Changes, Image, RunContext, Source, Tool, ToolError, Transaction
from hybrid.editor.autosave import Autosave
from hybrid.editor.errors import SceneError
from hybrid.editor.model.scene import Scene
from hybrid.editor.patches import revert
from hybrid.editor.patches.compare import differing_fields
from hybrid.editor.patches.patch import Patch, record
from hybrid.editor.render import picture
from hybrid.editor.tools.group import EditorState
from hybrid.editor.tools.references import EXPLANATION

HISTORY_NAME = "built-in editor"
_MOST_REWOUND = 100
_MOST_NAMED = 20


class EditorSource(Source, Transaction):
    """Its tools are the registry's own, so that they keep their names beside any server's."""

    instructions = EXPLANATION
    history_name = HISTORY_NAME

    def __init__(self, state: EditorState) -> None:
        self.autosave: Autosave | None = None
        self._state = state
        self._run: RunContext | None = None
        self._overtaken: dict[str, str] = {}
        """The names, by id, of objects that another process changed after the script may have read them."""
        self._recorded: tuple[object, Patch | None] = None, None  # the last write, and the patch up to it

    @property
    def history_place(self) -> Path | None:
        return self.autosave.path if self.autosave else None

    def list_tools(self) -> Sequence[Tool]:
        return ()

    def prepare(self, context: RunContext) -> None:
        self._run = context
        if self.autosave and self.autosave.is_behind:
            try:
                self.autosave.catch_up(context)
            except ToolError as error:
                context.abort(str(error))

    def begin(self) -> None:
        self._state.history.commit()
        self._overtaken = {}
        self._state.scene.written.clear()
        if not (self.autosave and self._run):
            return
        self.autosave.hold(self._run)
        if self.autosave.is_behind:
            before = self._state.scene.snapshot()
            try:
                self.autosave.catch_up(self._run)
            except ToolError:
                self._release()
                raise
            now = self._state.scene.nodes
            self._overtaken = {
                id: old.name
                for id, old in before.nodes.items()
                if id not in now or differing_fields(old, now[id])
            }
            self._state.scene.written.clear()

    def prepare_commit(self) -> None:
        if both := sorted(self._overtaken.keys() & self._state.scene.written)[:_MOST_NAMED]:
            names = ", ".join(f"{self._overtaken[id]} ({id})" for id in both)
            raise ToolError(f"another script changed {names} while this one ran. Look again, and repeat it.")

    def commit(self) -> None:
        if self.autosave and self._run and self._patch():
            for sentence in self.autosave.save():
                self._run.note(sentence)
        self._state.history.commit()
        self._release()

    def rollback(self) -> None:
        self._state.history.rollback()
        self._release()

    def changes(self) -> Changes:
        place = self.history_place
        return patch.change_set(place.name if place else "") if (patch := self._patch()) else Changes()

    def revert_changes(self, changes: Changes, later: Iterable[Changes], context: RunContext) -> None:
        with _as_tool_error():
            patch = Patch.from_bytes(changes.record)
            revert.revert(self._state.scene, patch, (Patch.from_bytes(each.record) for each in later))
        if not self._patch():
            raise ToolError("cannot revert: that would make no difference to the scene")

    def draw_changes(
        self, changes: Changes, later: Iterable[Changes], context: RunContext
    ) -> dict[str, Image]:
        """The latest runs are rewound on a copy. An older one is drawn amid the scene as it is now."""
        with _as_tool_error():
            patch, after = Patch.from_bytes(changes.record), Scene.of(self._state.scene.snapshot())
            since = list(islice(later, _MOST_REWOUND + 1))
            for each in since if len(since) <= _MOST_REWOUND else ():
                revert.rewind(after, Patch.from_bytes(each.record))
            revert.replay(after, patch)
            before = Scene.of(after.snapshot())
            revert.rewind(before, patch)
        return {next(iter(changes.scenes), ""): Image(picture.preview(before, after, patch.difference))}

    def _patch(self) -> Patch | None:
        scene = self._state.scene
        if not scene.writes:
            return None
        if self._recorded[0] is not scene.writes[-1]:
            self._recorded = scene.writes[-1], record(scene, self._state.document)
        return self._recorded[1]

    def _release(self) -> None:
        if self.autosave:
            self.autosave.release()


@contextlib.contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except SceneError as error:
        raise ToolError(str(error)) from None
