"""A server that is reached over HTTP. Its replies are corrected before the SDK reads them."""

import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from hybrid.sources.mcp.config import ServerEntry
from hybrid.sources.mcp.decoding import read_message

_CONNECT_SECONDS = 10
_LARGEST_EVENT_BYTES = 64 * 2**20  # the default, 1 MB, is less than a screenshot
_EVENT_END = re.compile(rb"\r?\n\r?\n")


@asynccontextmanager
async def web_streams(
    entry: ServerEntry, on_response: Callable[[httpx2.Response], None]
) -> AsyncIterator[tuple[Any, Any]]:
    """The messages that the server sends, and where to send ours."""

    async def intercept(response: httpx2.Response) -> None:
        on_response(response)
        kind = response.headers.get("content-type", "").lower()
        if isinstance(response.stream, httpx2.AsyncByteStream) and "content-encoding" not in response.headers:
            response.stream = _Corrected(response.stream, events=kind.startswith("text/event-stream"))

    def client(**_: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers={"Accept-Encoding": "identity"} | entry.headers,
            timeout=httpx2.Timeout(_CONNECT_SECONDS, read=None),
            event_hooks={"response": [intercept]},
            trust_env=httpx2.URL(entry.url).host not in ("localhost", "127.0.0.1", "::1"),
        )

    if entry.type == "sse" or (not entry.type and entry.url.partition("?")[0].rstrip("/").endswith("/sse")):
        factory: Any = client
        async with sse_client(
            entry.url, httpx_client_factory=factory, max_sse_event_size=_LARGEST_EVENT_BYTES
        ) as streams:
            yield streams
        return
    async with (
        client() as http,
        streamable_http_client(
            entry.url,
            http_client=http,
            max_sse_event_size=_LARGEST_EVENT_BYTES,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


class _Corrected(httpx2.AsyncByteStream):
    """A body that is one message, or a stream of events that each hold one."""

    def __init__(self, body: httpx2.AsyncByteStream, *, events: bool) -> None:
        self._body, self._events = body, events

    async def __aiter__(self) -> AsyncIterator[bytes]:
        begun = bytearray()
        async for chunk in self._body:
            begun += chunk
            if self._events and b"\n" in chunk:
                *events, rest = _EVENT_END.split(begun)
                begun = bytearray(rest)
                for event in events:
                    yield _event(event)
            if self._events and len(begun) > _LARGEST_EVENT_BYTES:
                break  # the SDK reports it
        if begun:
            yield _event(begun) if self._events else _message(begun)

    async def aclose(self) -> None:
        await self._body.aclose()


def _event(event: bytes | bytearray) -> bytes:
    lines = event.splitlines()
    data = [line[5:].lstrip() for line in lines if line.startswith(b"data:")]
    others = [line for line in lines if not line.startswith(b"data:")]
    return b"\n".join([*others, *[b"data: " + _message(b" ".join(data))] * bool(data), b"\n"])


def _message(body: bytes | bytearray) -> bytes:
    message = read_message(body.decode(errors="replace"))
    if message is None:
        return bytes(body)
    # Not by pydantic, which would write an infinity as null.
    return json.dumps(message.model_dump(by_alias=True, exclude_unset=True)).encode()
