"""Watches a process's memory from outside the script. It cannot see inside one long operation."""

import functools
import os
import sys
from collections.abc import Callable

from hybrid.dispatch.result import Failure
from hybrid.dispatch.run import Run
from hybrid.python.activity import Activity

_UNCLEAR_SHARE = 1 / 16


class MemoryWatch:
    """A run's `probe`. It stops the run once `size`, in bytes, has grown by more than the limit."""

    def __init__(self, run: Run, size: Callable[[], int]) -> None:
        self._run = run
        self._size = size
        self._first: int | None = None

    def __call__(self) -> None:
        size = self._size()
        self._first = self._first or size
        if size - self._first > (limit := self._run.limits.memory_mb) * 2**20:
            self._run.stop(Failure("limit", f"The script took more than {limit:,} MB of memory."))


class ScriptsShare:
    """The memory of this process, less what the tools have added to it.

    What it grows by between two looks, with a tool call in between, may be either's. Once that is more than
    a little, it looks before and after every call, which is too slow to do from the start.
    """

    def __init__(self, run: Run, activity: Activity) -> None:
        self._calls = run.journal.calls
        self._activity = activity
        self._most_unclear = run.limits.memory_mb * 2**20 * _UNCLEAR_SHARE
        self._size = own_size()
        self._seen = -1  # the count of calls at the last look, or -1 if one was running
        self._tools = 0

    def __call__(self, reply_bytes: int = 0) -> int:
        size, calls = own_size(), self._calls
        seen = -1 if calls and calls[-1].status == "running" else len(calls)
        if seen < 0 or seen != self._seen:
            growth = size - self._size
            self._tools = max(0, self._tools + growth - min(reply_bytes, max(0, growth)))
            if self._tools > self._most_unclear:
                self._activity.wrap_calls(self._look_around)
        self._size, self._seen = size, seen
        return size - self._tools

    def _look_around(self, call: Callable[..., bytes], *arguments: object) -> bytes:
        self()
        reply = b""
        try:
            reply = call(*arguments)
        finally:
            self(len(reply))
        return reply


def own_size() -> int:
    return _size_reader(os.getpid())()


def size_with_children(pid: int) -> int:
    """0 if the process is gone."""
    import psutil

    try:
        process = psutil.Process(pid)
        # On Windows a venv's python is only a launcher, with the worker and a console as its children.
        launched = process.children() if sys.platform == "win32" else []
        return sum(each.memory_info().rss for each in (process, *launched))
    except psutil.Error:
        return 0


@functools.cache
def _size_reader(pid: int) -> Callable[[], int]:
    """It keeps the interpreter lock. Each time that it let go, the script could double its memory again."""
    if sys.platform == "linux":
        import ctypes

        read = ctypes.PyDLL(None).pread  # psutil reads the same file, but lets go several times
        read.argtypes = [ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_long]
        file, page = os.open("/proc/self/statm", os.O_RDONLY), os.sysconf("SC_PAGE_SIZE")
        text = ctypes.create_string_buffer(128)

        def size() -> int:
            read(file, text, len(text), 0)
            return int(text.raw.split()[1]) * page

        return size
    import psutil

    process = psutil.Process(pid)
    return lambda: process.memory_info().rss
