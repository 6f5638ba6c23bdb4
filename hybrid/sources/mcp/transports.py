"""The streams between the SDK's client and one server. No request waits for a reply that is lost."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import IO, Any, Self

import anyio
import httpx2
from mcp import types
from mcp.shared.message import SessionMessage

from hybrid.catalog.prose import one_line
from hybrid.sources.mcp.config import ServerEntry
from hybrid.sources.mcp.decoding import whole_number
from hybrid.sources.mcp.envelopes import normalise
from hybrid.sources.mcp.process import process_streams
from hybrid.sources.mcp.web import web_streams


class Wire:
    """One connection's transport. `on_notification` gets each one's method, before the client sees it."""

    def __init__(
        self, entry: ServerEntry, on_notification: Callable[[str], None], on_end: Callable[[], None]
    ) -> None:
        self._entry = entry
        self._on_notification = on_notification
        self._on_end = on_end
        self._waiting: dict[str, str] = {}
        """The method of each request that has no reply yet, by its id."""
        self._log: IO[bytes] | None = None
        self._last_words = ""
        self.error_status = 0
        """That of the latest HTTP request, if it failed."""

    @property
    def last_words(self) -> str:
        """The end of what the process wrote to standard error, or the last refusal over HTTP."""
        if self._log and not self._log.closed:
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
            self._last_words = one_line(self._log.read().decode(errors="replace"))
        return self._last_words

    @asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[Any, Any]]:
        async with AsyncExitStack() as stack:
            incoming, outgoing = await stack.enter_async_context(self._transport(stack))
            send, receive = anyio.create_memory_object_stream[Any](float("inf"))

            async def forward() -> None:
                with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError), send:
                    async for item in incoming:
                        for passed in self._received(item):
                            send.send_nowait(passed)
                self._on_end()

            async with anyio.create_task_group() as tasks, receive:
                tasks.start_soon(forward)
                yield receive, _Outgoing(outgoing, self._waiting)
                tasks.cancel_scope.cancel()

    def _transport(self, stack: AsyncExitStack) -> Any:
        if not self._entry.command:
            return web_streams(self._entry, self._note_refusal)
        self._log = stack.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        stack.callback(lambda: self.last_words)
        return process_streams(self._entry, sys.stderr if os.environ.get("HYBRID_MCP_LOG") else self._log)

    def _received(self, item: SessionMessage | Exception) -> list[SessionMessage | Exception]:
        match message := getattr(item, "message", None):
            case types.JSONRPCNotification(method=method, params=params):
                if params and "progressToken" in params:
                    params["progressToken"] = whole_number(params["progressToken"])
                self._on_notification(method)
            case types.JSONRPCError(id=None):  # it may be the answer to any of them
                failed = [id for id, method in self._waiting.items() if method != "subscriptions/listen"]
                replies = (SessionMessage(message.model_copy(update={"id": id})) for id in failed)
                return [passed for reply in replies for passed in self._received(reply)]
            case types.JSONRPCError(id=id):
                self._waiting.pop(str(id), None)
            case types.JSONRPCResponse(id=id, result=result):
                normalise(self._waiting.pop(str(id), ""), result)
        return [item]

    def _note_refusal(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.error_status = response.status_code * response.is_error
            self._last_words = f"HTTP {response.status_code} {response.reason_phrase}" * response.is_error


class _Outgoing:
    """The stream that the client writes to. It notes which requests wait for a reply."""

    def __init__(self, stream: Any, waiting: dict[str, str]) -> None:
        self._stream, self._waiting = stream, waiting

    async def send(self, item: SessionMessage) -> None:
        match item.message:
            case types.JSONRPCRequest(id=id, method=method):
                self._waiting[str(id)] = method
            case types.JSONRPCNotification(method="notifications/cancelled", params={"requestId": id}):
                self._waiting.pop(str(id), None)
        await self._stream.send(item)

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
