"""Undo and checkpoints. They last until the editor is closed, and a failed script takes its own back."""

from dataclasses import dataclass

from hybrid.editor.tools.common import Count
from hybrid.editor.tools.group import EditorState, Group

tools = Group("history")


@dataclass
class HistoryInfo:
    undo_steps: int
    redo_steps: int
    checkpoints: list[str]


@tools.read
def get_history(state: EditorState) -> HistoryInfo:
    """How many steps can be undone and redone, and a list of the saved checkpoints."""
    now = state.history.current()
    return HistoryInfo(len(now.undo), len(now.redo), list(now.checkpoints))


@tools.edit
def undo(state: EditorState, steps: Count = 1) -> HistoryInfo:
    """Take back the last change. A step is one whole script, or what this script has changed so far."""
    state.history.travel(steps, forward=False)
    return get_history(state)


@tools.edit
def redo(state: EditorState, steps: Count = 1) -> HistoryInfo:
    """Reapply what was undone, if nothing has changed since."""
    state.history.travel(steps, forward=True)
    return get_history(state)


@tools.edit
def create_checkpoint(state: EditorState, name: str) -> HistoryInfo:
    """Save a named snapshot of the current state in memory: a backup to return to or compare with later."""
    state.history.set_checkpoint(name)
    return get_history(state)


@tools.edit
def restore_checkpoint(state: EditorState, name: str) -> HistoryInfo:
    """Revert the level: go back to an earlier saved version. This can itself be undone."""
    state.scene.restore(state.history.checkpoint(name))
    return get_history(state)
