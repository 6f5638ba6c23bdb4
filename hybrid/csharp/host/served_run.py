"""The host's end of one run's stream."""

import ctypes
import functools
import json
import threading
from collections.abc import Callable
from typing import Any

from hybrid.csharp.rpc.duplex import Duplex
from hybrid.csharp.rpc.protocol import finished_of
from hybrid.remote.run_pb2 import Down, Output, Started, Up

_QUIET_SECONDS = 0.02


class ServedRun:
    """Thread hand-offs are most of a call's cost, so the snippet's thread sends a call and reads its reply.

    The thread in `serve` reads only for overlapped calls, and for a stop while the snippet makes no calls.
    """

    def __init__(self, stream: Duplex) -> None:
        self._stream = stream
        self._reading = threading.Lock()
        self._needed = threading.Event()
        self._finished = threading.Event()
        self._entrusted: set[int] = set()
        """The calls whose replies the thread in `serve` is to read."""
        self._last_call = 0
        self._open = True

    def serve(self, start: Callable[[], Any]) -> None:
        """`start` gives the .NET `SnippetRun`, whose thread then calls `call` and `report`."""
        with self._reading:
            self._run = start()
        while self._open:
            self._needed.clear()
            if self._open and not self._entrusted:
                seen = self._last_call
                if self._needed.wait(_QUIET_SECONDS) or self._last_call != seen:
                    continue
            with self._reading:
                message = self._read()
            self._deliver(message)  # after letting go, so that the snippet can read its next reply itself
        self._finished.wait()
        # Each side's collector sees only its half of the cycle between this object and the run.
        del self._run, self._stream

    def call(self, id_: int, tool: str, arguments: str, line: int, overlap: bool) -> None:
        self._last_call = id_
        up = Up()
        call = up.call
        call.id, call.tool, call.arguments_json = id_, tool, arguments.encode()
        call.line, call.overlap = line, overlap
        if overlap or self._entrusted or not self._reading.acquire(blocking=False):
            self._entrusted.add(id_)
            self._send(up)
            self._needed.set()
            return
        try:
            self._send(up)
            self._deliver(self._read())
        finally:
            self._reading.release()

    def report(self, kind: str, text: str) -> None:
        match kind:
            case "started":
                _keep_thread_state(threading.get_ident())
                self._send(Up(started=Started()))
            case "output":
                self._send(Up(output=Output(text=text)))
            case "finished":
                self._send(Up(finished=finished_of(json.loads(text))))
                self._stream.close()
                self._open = False
                self._finished.set()
                self._needed.set()

    def _send(self, message: Up) -> None:
        self._stream.send(message.SerializeToString())

    def _read(self) -> Down:
        """The end of the stream reads as an empty message."""
        message = Down.FromString((self._open and self._stream.receive()) or b"")
        if message.HasField("reply"):
            self._entrusted.discard(message.reply.id)
        else:
            self._open = False
        return message

    def _deliver(self, message: Down) -> None:
        reply = message.reply
        if not message.HasField("reply"):
            self._run.Stop()
        elif reply.HasField("failure"):
            self._run.Refuse(reply.id, reply.failure.kind, reply.failure.message, reply.failure.tool)
        else:
            self._run.Reply(reply.id, reply.value_json.decode())


@functools.cache
def _keep_thread_state(thread: int) -> None:
    """Otherwise Python makes a state for the snippets' thread at every call, and maps memory for it."""
    ctypes.pythonapi.PyGILState_Ensure()
