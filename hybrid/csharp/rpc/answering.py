"""The host's end of a call."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn, Protocol

import grpc

from hybrid.csharp.rpc.duplex import INNER_LAYER_CHANGED, DrivenDuplex, Duplex, inner_layer, next_message
from hybrid.csharp.rpc.protocol import CHANNEL_OPTIONS


class CallError(Exception):
    """Ends a call with a status."""

    def __init__(self, status: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.status = status


Handler = Callable[[str, Mapping[str, Any], Duplex], None]
"""Gets a call's method and metadata before any message has been read. The call ends when it returns."""


class Server(Protocol):
    port: int

    def serve(self) -> NoReturn:
        """Answer calls, one at a time."""


def listen(address: str, handler: Handler) -> Server:
    try:
        return DrivenServer(address, handler)
    except INNER_LAYER_CHANGED:
        return ThreadedServer(address, handler)


class DrivenServer:
    def __init__(self, address: str, handler: Handler) -> None:
        self._core, self._handler = inner_layer(), handler
        self._arrivals = self._core.CompletionQueue()
        self._server = self._core.Server(CHANNEL_OPTIONS, False)
        self._server.register_completion_queue(self._arrivals)
        self.port: int = self._server.add_http2_port(address.encode())
        if not self.port:
            raise OSError(f"cannot listen on {address}")
        self._server.start()

    def serve(self) -> NoReturn:
        events = self._core.CompletionQueue()
        while True:
            self._server.request_call(events, self._arrivals, None)
            arrival = self._arrivals.poll()
            answer = DrivenAnswer(arrival.call, events)
            method = arrival.call_details.method.decode(errors="replace")
            try:
                self._handler(method, dict(arrival.invocation_metadata), answer)
            except CallError as error:  # this waits for nothing, so a stranger cannot hold up the owner
                arrival.call.cancel(error.status.value[0], str(error).encode(errors="replace"))
            answer.close()
            answer.drain()


class DrivenAnswer(DrivenDuplex):
    def __init__(self, call: Any, events: Any) -> None:
        super().__init__()
        self._call, self._events = call, events
        self._driving = threading.Lock()
        self._open = True
        self._greeting: tuple[object, ...] = (self._core.SendInitialMetadataOperation((), 0),)

    def send(self, message: bytes) -> None:
        # The last message's event holds this one up, and with nobody receiving it would not be taken.
        if self._due and self._driving.acquire(blocking=False):
            try:
                if (event := self._events.poll(0)).tag:
                    self._take(event)
            finally:
                self._driving.release()
        super().send(message)

    def receive(self) -> bytes | None:
        with self._driving:
            return super().receive()

    def close(self) -> None:
        if self._open:
            self._open = False
            self._queue(self._core.SendStatusFromServerOperation((), self._core.StatusCode.ok, b"", 0))

    def _operate(self, operations: tuple[object, ...], tag: str) -> bool:
        if tag == "send":
            operations, self._greeting = self._greeting + operations, ()
        return bool(self._call.start_server_batch(operations, tag) == self._core.CallError.ok)

    def _wait(self) -> Any:
        return self._events.poll()


class ThreadedServer(grpc.GenericRpcHandler):
    def __init__(self, address: str, handler: Handler) -> None:
        self._handler = handler
        self._server = grpc.server(ThreadPoolExecutor(1), [self], options=CHANNEL_OPTIONS)
        self.port: int = self._server.add_insecure_port(address)
        self._server.start()

    def serve(self) -> NoReturn:
        while True:
            self._server.wait_for_termination()

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        def answer(messages: Iterator[bytes], context: Any, send: Callable[[bytes | None], None]) -> None:
            duplex = ThreadedAnswer(messages, send)
            try:
                self._handler(handler_call_details.method, dict(context.invocation_metadata()), duplex)
            except CallError as error:
                context.abort(error.status, str(error))
            duplex.close()

        # grpcio then passes `send`, which any thread may call, instead of expecting a generator.
        answer.experimental_non_blocking = True  # type: ignore[attr-defined]
        return grpc.stream_stream_rpc_method_handler(answer)


class ThreadedAnswer:
    def __init__(self, messages: Iterator[bytes], send: Callable[[bytes | None], None]) -> None:
        self._messages, self._send = messages, send
        self._open = True

    def send(self, message: bytes) -> None:
        self._send(message)

    def receive(self) -> bytes | None:
        return next_message(self._messages)

    def close(self) -> None:
        if self._open:
            self._open = False
            self._send(None)
