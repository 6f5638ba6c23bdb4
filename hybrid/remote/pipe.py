"""Messages over a pair of pipes: each is its length, in four bytes, and then its bytes."""

import os
import select
import sys
import time
from collections.abc import Callable

_CHUNK_BYTES = 1 << 16
_SPIN_SECONDS = 0.0001


class Pipe:
    """One thread at a time may send, and one may receive. Both raise EOFError once the other side is gone."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._buffer = bytearray()
        self._is_ready: Callable[[int], object] | None = None
        if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
            poll = select.poll()
            poll.register(incoming, select.POLLIN)
            self._is_ready = poll.poll

    def send(self, message: bytes) -> None:
        frame = len(message).to_bytes(4) + message
        try:
            sent = os.write(self._outgoing, frame)
            while sent < len(frame):
                sent += os.write(self._outgoing, memoryview(frame)[sent:])
        except OSError as error:
            raise EOFError from error

    def receive(self) -> bytes:
        buffer = self._buffer
        while len(buffer) < 4 or len(buffer) < (end := 4 + int.from_bytes(buffer[:4])):
            self._spin()
            try:
                chunk = os.read(self._incoming, _CHUNK_BYTES)
            except OSError as error:
                raise EOFError from error
            if not chunk:
                raise EOFError
            buffer += chunk
        message = bytes(buffer[4:end])
        del buffer[:end]
        return message

    def _spin(self) -> None:
        """Between two calls the answer comes sooner than a sleeping core could be woken for it."""
        if sys.platform == "linux" and (is_ready := self._is_ready):
            until = time.perf_counter() + _SPIN_SECONDS
            while not is_ready(0) and time.perf_counter() < until:
                os.sched_yield()
