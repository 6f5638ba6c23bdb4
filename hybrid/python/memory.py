"""Watches a process's memory from outside the script."""

import sys

from hybrid.dispatch.result import Failure
from hybrid.dispatch.run import Run


class MemoryWatch:
    """A run's `probe`. It stops a script that keeps growing, but cannot see inside one long operation."""

    def __init__(self, run: Run, pid: int, shares_process_with_tools: bool) -> None:
        self._run = run
        self._pid = pid
        self._shared = shares_process_with_tools
        self._last: tuple[int, int] | None = None
        self._growth = 0

    def __call__(self) -> None:
        import psutil

        try:
            process = psutil.Process(self._pid)
            # On Windows a venv's python is only a launcher, with the worker and a console as its children.
            launched = process.children() if sys.platform == "win32" and not self._shared else []
            size = sum(each.memory_info().rss for each in (process, *launched))
        except psutil.Error:
            return
        journal, limit = self._run.journal.calls, self._run.limits.memory_mb
        # What the tools allocate is not the script's, so a stretch with a call in it does not count.
        in_tool = self._shared and bool(journal) and journal[-1].status == "running"
        if self._last and not (self._shared and len(journal) != self._last[1]):
            self._growth += size - self._last[0]
        self._last = None if in_tool else (size, len(journal))
        if self._growth > limit * 2**20:
            self._run.stop(Failure("limit", f"The script took more than {limit:,} MB of memory."))
