"""Messages over a pair of pipes: each is its length, in four bytes, and then its bytes.

`dotnet-host/Host/Serving/FramedPipe.cs` is the same for .NET.
"""

import os
import sys
import weakref
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from subprocess import Popen

_CHUNK_BYTES = 1 << 16


class Pipe:
    """One thread at a time may send, and one may receive."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming = incoming
        self.outgoing = outgoing
        self._buffer = bytearray()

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
            try:
                chunk = os.read(self.incoming, _CHUNK_BYTES)
            except OSError as error:
                raise EOFError from error
            if not chunk:
                raise EOFError
            buffer += chunk
        message = bytes(buffer[4:end])
        del buffer[:end]
        return message
