"""One connection to an MCP server, from its handshake to its end."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

from mcp import Client, MCPError, types
from mcp.client.subscriptions import SubscriptionLost
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from hybrid.sources.mcp.config import ServerEntry
from hybrid.sources.mcp.envelopes import Json
from hybrid.sources.mcp.transports import Wire

_HANDSHAKE_SECONDS = 120  # `npx` and `uvx` may have to download the server first
_LISTING_SECONDS = 30
_LISTEN_SECONDS = 2


class UpstreamConnection:
    client: Client

    def __init__(self, entry: ServerEntry, on_change: Callable[[], None]) -> None:
        self.wire = Wire(entry, self._notice, self.drop)
        self.lost = False
        self.stirred = asyncio.Event()
        """Set when the tools or resources have changed, or the connection is lost."""
        self._on_change = on_change

    @asynccontextmanager
    async def open(self, protocol: str) -> AsyncIterator[None]:
        us = types.Implementation(name="hybrid", version=version("hybrid-executor"))
        # A result that does not fit its schema is still the result of a call that has taken effect.
        client = Client(
            self.wire.open(), mode=protocol, client_info=us, cache=None, validate_tool_results=False
        )
        async with AsyncExitStack() as stack:
            async with asyncio.timeout(_HANDSHAKE_SECONDS):
                self.client = await stack.enter_async_context(client)
            offered = client.server_capabilities
            changing = any(kind and kind.list_changed for kind in (offered.tools, offered.resources))
            if changing and client.protocol_version in MODERN_PROTOCOL_VERSIONS:
                listening = asyncio.Event()
                stack.callback(asyncio.create_task(self._listen(listening)).cancel)
                with suppress(TimeoutError):
                    await asyncio.wait_for(listening.wait(), _LISTEN_SECONDS)
            yield

    def drop(self) -> None:
        self.lost = True
        self.stirred.set()

    def _notice(self, method: str) -> None:
        if method in ("notifications/tools/list_changed", "notifications/resources/list_changed"):
            self._on_change()
            self.stirred.set()

    async def _listen(self, listening: asyncio.Event) -> None:
        """In the current protocol, changes are announced only while this request is open."""
        while True:
            with suppress(MCPError, SubscriptionLost):
                async with self.client.listen(
                    tools_list_changed=True, resources_list_changed=True
                ) as changes:
                    if listening.is_set():  # some may have been missed
                        self.stirred.set()
                    listening.set()
                    async for _ in changes:
                        pass  # `_notice` has seen it
            listening.set()
            await asyncio.sleep(_LISTEN_SECONDS)


async def list_tools(client: Client) -> list[Json]:
    return await _every_page(client.list_tools, "tools", "name")


async def list_resources(client: Client) -> list[Json]:
    """With their templates, but not the pages that a server has for a client's own display."""
    if client.server_capabilities.resources is None:
        return []
    found: list[Json] = []
    with suppress(MCPError, TimeoutError, ValueError):  # its tools are of use without them
        found += await _every_page(client.list_resources, "resources", "uri")
        templates = await _every_page(client.list_resource_templates, "resource_templates", "uriTemplate")
        found += [{"uri": template.pop("uriTemplate"), **template} for template in templates]
    return [resource for resource in found if not resource["uri"].startswith("ui://")]


async def _every_page(ask: Callable[..., Awaitable[Any]], field: str, identity: str) -> list[Json]:
    items: dict[str, Json] = {}
    cursor, seen = None, {None, ""}
    async with asyncio.timeout(_LISTING_SECONDS):
        while True:
            try:
                page = await ask(cursor=cursor)
            except MCPError as error:
                if error.code == types.METHOD_NOT_FOUND:
                    return []
                raise
            for item in getattr(page, field):
                listed = item.model_dump(by_alias=True, exclude_none=True)
                items[listed[identity]] = listed
            if (cursor := page.next_cursor) in seen:
                return list(items.values())
            seen.add(cursor)
