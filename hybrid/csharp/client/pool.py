"""Lends hosts out, one run at a time, and keeps a few warm in between. A host holds no executor's data."""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hybrid.csharp.client.connection import Host
from hybrid.csharp.sdk.download import require_sdk

_MOST_IDLE = 2


class HostPool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Host] = []

    @contextmanager
    def borrow(self, memory_mb: int) -> Iterator[Host]:
        """A host with this heap cap, for the caller alone. Raises HostError if none can be started."""
        host = self._take(memory_mb) or Host(require_sdk(), memory_mb)
        try:
            yield host
        finally:
            with self._lock:
                self._idle.append(host)
                living = [idle for idle in self._idle if idle.process.alive][-_MOST_IDLE:]
                spare, self._idle = [idle for idle in self._idle if idle not in living], living
            for idle in spare:
                idle.close()

    def close(self) -> None:
        """End the idle hosts."""
        with self._lock:
            idle, self._idle = self._idle, []
        for host in idle:
            host.close()

    def forget(self) -> None:
        """After a fork, the hosts are still the parent's."""
        self._lock, self._idle = threading.Lock(), []

    def _take(self, memory_mb: int) -> Host | None:
        with self._lock:
            for host in reversed(self._idle):
                if host.memory_mb == memory_mb and host.process.alive:
                    self._idle.remove(host)
                    return host
        return None


hosts = HostPool()
atexit.register(hosts.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=hosts.forget)
