"""Starts worker processes. It imports little, so that a command can start one before it has loaded."""

import contextlib
from subprocess import Popen

from hybrid.remote.child import start_child

_ahead: "list[Popen[bytes]]" = []


def start_ahead() -> None:
    """Start the process that the next `worker_process` gives. If nobody takes it, it ends when we do."""
    with contextlib.suppress(OSError):  # `worker_process` will meet the same error, and report it
        _ahead.append(worker_process())


def worker_process() -> "Popen[bytes]":
    """Raises OSError."""
    with contextlib.suppress(IndexError):
        return _ahead.pop()
    # One arena, or each thread's reserve would count against the memory limit.
    return start_child("hybrid.python.worker.main", {"MALLOC_ARENA_MAX": "1"})
