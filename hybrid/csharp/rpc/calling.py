"""The client's end of a call."""

import queue
from typing import Any

from hybrid.csharp.rpc.duplex import INNER_LAYER_CHANGED, DrivenDuplex, Duplex, next_message

Metadata = tuple[tuple[str, str], ...]


def open_call(channel: Any, method: str, metadata: Metadata) -> Duplex:
    try:
        return DrivenCall(channel, method, metadata)
    except INNER_LAYER_CHANGED:
        return ThreadedCall(channel, method, metadata)


class DrivenCall(DrivenDuplex):
    def __init__(self, channel: Any, method: str, metadata: Metadata) -> None:
        super().__init__()
        core = self._core
        greetings = core.SendInitialMetadataOperation(metadata, 0), core.ReceiveInitialMetadataOperation(0)
        opening = [(greetings, "open"), ((core.ReceiveStatusOnClientOperation(0),), "status")]
        self._due.update(tag for _, tag in opening)
        self._call = channel._channel.segregated_call(0, method.encode(), None, None, metadata, None, opening)

    def close(self) -> None:
        with self._lock:
            self._unsent.clear()
            self._call.cancel(self._core.StatusCode.cancelled, "")
        self.drain()

    def _operate(self, operations: tuple[object, ...], tag: str) -> bool:
        return bool(self._call.operate(operations, tag))

    def _wait(self) -> Any:
        return self._call.next_event()


class ThreadedCall:
    def __init__(self, channel: Any, method: str, metadata: Metadata) -> None:
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming = channel.stream_stream(method)(iter(self._outgoing.get, None), metadata=metadata)

    def send(self, message: bytes) -> None:
        self._outgoing.put(message)

    def receive(self) -> bytes | None:
        return next_message(self._incoming)

    def close(self) -> None:
        self._outgoing.put(None)
        self._incoming.cancel()
