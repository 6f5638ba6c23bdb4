"""Messages over a pair of pipes: each is its length, in four bytes, and then its bytes.

`dotnet-host/Host/Serving/FramedPipe.cs` is the same for .NET.
"""

import os
import select
import sys
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from subprocess import Popen

_CHUNK_BYTES = 1 << 16
_SPIN_SECONDS = 0.0002
_CROWDED_SECONDS = 0.001
_REST_SECONDS = 0.05


class Pipe:
    """One thread at a time may send, and one may receive."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming = incoming
        self.outgoing = outgoing
        self._buffer = bytearray()
        self._rests_until = 0.0
        self._is_ready: Callable[[int], object] | None = None
        if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
            poll = select.poll()
            poll.register(incoming, select.POLLIN)
            self._is_ready = poll.poll

    @classmethod
    def to_child(cls, child: "Popen[bytes]") -> Self:
        """Its ends close only once nobody can be using them, lest their numbers be reused meanwhile."""
        assert child.stdin and child.stdout
        pipe = cls(child.stdout.fileno(), child.stdin.fileno())
        for end in (child.stdin, child.stdout):
            weakref.finalize(pipe, end.close)
        return pipe

    @classmethod
    def to_parent(cls) -> Self:
        """On copies of the standard input and output. The caller must lead what is printed elsewhere."""
        pipe = cls(os.dup(0), os.dup(1))
        if sys.platform == "win32":
            import msvcrt

            for descriptor in (pipe.incoming, pipe.outgoing):
                msvcrt.setmode(descriptor, os.O_BINARY)
        return pipe

    def send(self, message: bytes) -> None:
        """Does nothing if the other side is gone, which the next `receive` reports."""
        frame = len(message).to_bytes(4) + message
        try:
            sent = os.write(self.outgoing, frame)
            while sent < len(frame):
                sent += os.write(self.outgoing, memoryview(frame)[sent:])
        except OSError:
            pass

    def receive(self) -> bytes:
        """Raises EOFError once the other side is gone."""
        buffer = self._buffer
        while len(buffer) < 4 or len(buffer) < (end := 4 + int.from_bytes(buffer[:4])):
            if (is_ready := self._is_ready) and not is_ready(0):
                self._spin(is_ready)
            try:
                chunk = os.read(self.incoming, _CHUNK_BYTES)
            except OSError as error:
                raise EOFError from error
            if not buffer and len(chunk) == 4 + int.from_bytes(chunk[:4]):
                return chunk[4:]
            if not chunk:
                raise EOFError
            buffer += chunk
        message = bytes(buffer[4:end])
        del buffer[:end]
        return message

    def _spin(self, is_ready: Callable[[int], object]) -> None:
        """Between two calls the answer comes sooner than a sleeping core could be woken for it.

        On a crowded machine each yield gives a whole time slice away, so after one that did, this rests.
        """
        began = now = time.perf_counter()
        if sys.platform == "linux" and began > self._rests_until:
            while now - began < _SPIN_SECONDS and not is_ready(0):
                os.sched_yield()
                now = time.perf_counter()
            if now - began > _CROWDED_SECONDS:
                self._rests_until = now + _REST_SECONDS
