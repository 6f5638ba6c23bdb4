"""Blender's undo as Hybrid's transaction."""

from collections.abc import Callable

import bpy

from hybrid import ToolError

_HANDLERS = bpy.app.handlers
_SIGNS_OF_AN_EDIT = (
    _HANDLERS.depsgraph_update_post,
    _HANDLERS.undo_post,
    _HANDLERS.redo_post,
    _HANDLERS.load_post,
)


class BlenderUndo:
    """It starts at a script's first change, so a script that only looks leaves the user's history alone."""

    def __init__(self) -> None:
        self.in_script = False
        self._changed = False
        self._user_edited = False
        self._notice = _HANDLERS.persistent(lambda *_: setattr(self, "_user_edited", True))

    def begin(self) -> None:
        self.in_script, self._changed, self._user_edited = True, False, False

    def before_frame(self) -> None:
        """The user is about to get the window back. What changes until `after_frame` is their edit."""
        if self._changed:
            bpy.context.view_layer.update()  # or the script's own changes would be reported in the frame
            for handlers in _SIGNS_OF_AN_EDIT:
                handlers.append(self._notice)

    def after_frame(self) -> None:
        if self._notice in _SIGNS_OF_AN_EDIT[0]:
            bpy.context.view_layer.update()
            for handlers in _SIGNS_OF_AN_EDIT:
                handlers.remove(self._notice)

    def before_change(self) -> None:
        if self._changed:
            return
        settings = bpy.context.preferences.edit
        if not settings.use_global_undo or settings.undo_steps < 2:
            raise ToolError("Turn on Global Undo with two steps or more, or a failure could not be undone.")
        if bpy.context.mode != "OBJECT":
            raise ToolError(
                "Blender must be in Object Mode: the other modes have undo histories of their own."
            )
        # What Python changed since the last step is in no step yet, and a rollback must keep it.
        _in_window(bpy.ops.ed.undo_push, message="Before Hybrid script")
        self._changed = True

    def commit(self) -> None:
        self.in_script = False
        if self._changed:
            bpy.context.view_layer.update()  # once a script: after each new object it would take minutes
            _in_window(bpy.ops.ed.undo_push, message="Hybrid script")
            self._changed = False

    def rollback(self) -> None:
        """Undo goes from one step to the one before, so the failed work must become a step first."""
        changed = self._changed
        self.commit()
        if self._user_edited:
            raise ToolError(
                "the user edited while the script was running, and an undo would take that back too. "
                "So nothing was undone. Look at the scene before going on."
            )
        if changed:
            _in_window(bpy.ops.ed.undo)


def _in_window(operator: Callable[..., object], **arguments: str) -> None:
    """The undo operators need a window, which the context lacks just after a file was opened."""
    if bpy.context.window:  # under an override, an operator can crash while another Python thread runs
        operator(**arguments)
        return
    with bpy.context.temp_override(window=next(iter(bpy.context.window_manager.windows), None)):
        operator(**arguments)
