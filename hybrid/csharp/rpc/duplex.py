"""What the two ends of a call have in common."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from importlib import import_module
from typing import Any, Protocol

INNER_LAYER_CHANGED = (ImportError, AttributeError, TypeError)


class Duplex(Protocol):
    def send(self, message: bytes) -> None:
        """Any thread may call it."""

    def receive(self) -> bytes | None:
        """One thread at a time may call it. None once the call has ended, for whatever reason."""

    def close(self) -> None: ...


def next_message(messages: Iterator[bytes]) -> bytes | None:
    """`Duplex.receive`, on the public interface."""
    import grpc

    try:
        return next(messages, None)
    except grpc.RpcError:
        return None


def inner_layer() -> Any:
    return import_module("grpc._cython.cygrpc")


class DrivenDuplex(ABC):
    """A call on the inner layer. Each batch of operations ends in an event, which `receive` takes itself."""

    def __init__(self) -> None:
        self._core = inner_layer()
        self._sending, self._receiving = self._core.SendMessageOperation, self._core.ReceiveMessageOperation
        self._lock = threading.Lock()
        self._unsent: deque[tuple[object, ...]] = deque()
        self._due: set[str] = set()

    @abstractmethod
    def _operate(self, operations: tuple[object, ...], tag: str) -> bool:
        """Start a batch. False if the call is over."""

    @abstractmethod
    def _wait(self) -> Any:
        """The next event."""

    def send(self, message: bytes) -> None:
        self._queue(self._sending(message, 0))

    def receive(self) -> bytes | None:
        with self._lock:
            self._start((self._receiving(0),), "receive")
        while "receive" in self._due:
            event = self._take(self._wait())
            if event.tag == "receive":
                message: bytes | None = event.batch_operations[0].message()
                return message
        return None

    def drain(self) -> None:
        """A call is freed only once every event has been taken."""
        while self._due:
            self._take(self._wait())

    def _queue(self, *operations: object) -> None:
        with self._lock:
            self._unsent.append(operations)
            self._send_next()

    def _take(self, event: Any) -> Any:
        with self._lock:
            self._due.discard(event.tag)
            self._send_next()
        return event

    def _send_next(self) -> None:
        """gRPC takes one message at a time."""
        if self._unsent and "send" not in self._due:
            self._start(self._unsent.popleft(), "send")

    def _start(self, operations: tuple[object, ...], tag: str) -> None:
        if self._operate(operations, tag):
            self._due.add(tag)
