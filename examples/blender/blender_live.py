"""Hybrid in a Blender that has its window open, where the main thread must not wait for a script."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import bpy
from blender_tools import undo

from hybrid import Executor

Result = TypeVar("Result")
_PUMP_SECONDS = 0.02
_LONGEST_HOLD_SECONDS = 1


def start(executor: Executor, work: Callable[[], Result]) -> Future[Result]:
    """Do `work`, such as an agent's task, on another thread. A timer serves its tools until it ends."""
    pool = ThreadPoolExecutor(1, "hybrid-blender")
    working = pool.submit(work)
    pool.shutdown(wait=False)

    def pump() -> float | None:
        # Staying while a script runs saves a redraw for each call, and keeps user edits out of its step.
        until = time.monotonic() + _LONGEST_HOLD_SECONDS
        undo.after_frame()
        executor.pump()
        while undo.in_script and time.monotonic() < until:
            time.sleep(0.001)
            executor.pump()
        if working.done():
            return None
        undo.before_frame()
        return _PUMP_SECONDS

    bpy.app.timers.register(pump, persistent=True)
    return working
