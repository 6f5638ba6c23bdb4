"""Rollback, undo and checkpoints, all at a cost that follows the change."""

from typing import NamedTuple

from hybrid.editor.errors import SceneError
from hybrid.editor.model.scene import Scene, Snapshot, Step

_MOST_STEPS = 100


class _State(NamedTuple):
    undo: tuple[Step, ...]
    redo: tuple[Step, ...]
    checkpoints: dict[str, Snapshot]


class UndoHistory:
    """The state is one immutable value, so a rollback also takes back the run's undos and checkpoints."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.clear()

    def clear(self) -> None:
        self._scene.writes.clear()
        self._state = self._at_begin = _State((), (), {})
        self._sealed = 0  # the scene's writes up to here are accounted for in the stacks

    def commit(self) -> None:
        self._state = self._at_begin = self.current()
        self._scene.writes.clear()
        self._sealed = 0

    def rollback(self) -> None:
        self._scene.roll_back(0)
        self._state, self._sealed = self._at_begin, 0

    def current(self) -> _State:
        """The state, with what the running script has changed so far as the newest step."""
        if step := self._scene.difference(self._sealed):
            return self._state._replace(undo=(*self._state.undo, step)[-_MOST_STEPS:], redo=())
        return self._state

    def travel(self, steps: int, forward: bool) -> None:
        undo, redo, checkpoints = self.current()
        source, target = (redo, undo) if forward else (undo, redo)
        if steps > len(source):
            verb = "redo" if forward else "undo"
            raise SceneError(f"cannot {verb} {steps} step(s): there are {len(source)} to {verb}")
        taken = source[: -steps - 1 : -1]
        for step in taken:
            for (table, key), values in step.items():
                self._scene.write(table, key, values[forward])
        source, target = source[:-steps], target + taken
        self._state = _State(target, source, checkpoints) if forward else _State(source, target, checkpoints)
        self._sealed = len(self._scene.writes)

    def set_checkpoint(self, name: str) -> None:
        checkpoints = {**self._state.checkpoints, name: self._scene.snapshot()}
        self._state = self._state._replace(checkpoints=checkpoints)

    def checkpoint(self, name: str) -> Snapshot:
        if name not in self._state.checkpoints:
            known = ", ".join(self._state.checkpoints) or "none"
            raise SceneError(f"no checkpoint is named {name!r}; there are: {known}")
        return self._state.checkpoints[name]
