"""Stops a script that is busy in a library's Python code, such as `random.choices`, which has no checks."""

from types import FrameType

from hybrid.dispatch.errors import Stopped
from hybrid.python.activity import Activity
from hybrid.python.internals import frame_of, raise_in

# A tool must not be interrupted, nor code that holds a lock which others need.
_HANDS_OFF = ("hybrid.dispatch", "importlib", "threading", "concurrent", "queue")
_SCRIPTS_START_IN = {("hybrid.python.sandbox", "_run"), ("hybrid.python.stdlib.futures", "_work")}


def interrupt(activity: Activity) -> None:
    """Call it from another thread, again and again, once the run has been stopped."""
    with activity.interrupting:
        for thread in (activity.first_thread, *activity.threads):
            if thread.ident and _is_in_library(frame_of(thread.ident)):
                raise_in(thread.ident, Stopped)


def _is_in_library(frame: FrameType | None) -> bool:
    """The run has been stopped, so a thread that is in no tool now will not enter one."""
    if frame and _module_of(frame).startswith("hybrid."):
        return False  # our own code looks for the stop, or is already reporting it
    while frame and not _module_of(frame).startswith(_HANDS_OFF):
        if (_module_of(frame), frame.f_code.co_name) in _SCRIPTS_START_IN:
            return True
        frame = frame.f_back
    return False


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
