"""One MCP server, kept connected for as long as it is wanted. Its coroutines all run on one event loop."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import httpx2
from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from hybrid.catalog.errors import OutcomeUnknownError, ToolError
from hybrid.catalog.prose import one_line
from hybrid.sources.mcp.config import ServerEntry
from hybrid.sources.mcp.connection import UpstreamConnection, list_resources, list_tools
from hybrid.sources.mcp.envelopes import Json
from hybrid.sources.mcp.profiles import Match, match_profile

_RECONNECT_SECONDS = 15
_RETRY_SECONDS = (1, 2, 4, 8, 15, 30)
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)
_log = logging.getLogger("hybrid")

T = TypeVar("T")
Send = Callable[[Client], Awaitable[T]]


class Upstream:
    """`specs` outlives a connection, so that a call to a dead server gets an error that names it.

    A server whose description holds `own_mark` is the gateway that these tools feed, and is left alone.
    """

    def __init__(self, name: str, entry: ServerEntry, own_mark: str) -> None:
        self.name = name
        self.entry = self._given = entry
        """Once the server has said its name, this has its profile's defaults too."""
        self.match: Match | None = None
        self.label = f"The MCP server {name!r}"
        self.specs: list[Json] = []
        self.resources: list[Json] = []
        self.instructions = ""
        self.problem = "it has not answered yet"
        self.tried = threading.Event()
        self.listed = threading.Event()
        """Clear from the announcement of new tools until they have been fetched."""
        self.listed.set()
        self._own_mark = own_mark
        self._connection: UpstreamConnection | None = None
        self._needed = asyncio.Event()
        self._attempt_ended = asyncio.Event()

    @property
    def connection(self) -> UpstreamConnection | None:
        connection = self._connection
        return None if connection is None or connection.lost else connection

    async def maintain(self) -> None:
        failures, warned = 0, False
        protocols = ["auto", "legacy"]  # some old servers die of the current protocol's first question
        while True:
            started = time.monotonic()
            problem = await self._hold(protocols[0])
            if problem and not await self._hold(protocols[1]):
                problem, protocols = "", protocols[::-1]
            if problem:
                self.problem = problem
                if not warned:
                    _log.warning("%s is unavailable: %s", self.label, problem)
                self._end_attempt()
            warned = bool(problem)
            failures = 0 if time.monotonic() - started > _RETRY_SECONDS[-1] else failures + 1
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)]):
                    await self._needed.wait()

    async def _hold(self, protocol: str) -> str:
        """Connect, and follow the tools until the connection ends. Returns why it could not, if so."""
        connection, problem = UpstreamConnection(self.entry, self.listed.clear), ""
        try:
            async with connection.open(protocol):
                info = connection.client.server_info
                if not (info and self._own_mark in (info.description or "")):
                    self._identify(info.name if info else "")
                    self.instructions = connection.client.instructions or ""
                    await self._fetch_lists(connection.client)
                self._connection, self.problem = connection, ""
                self._end_attempt()
                await self._follow_changes(connection)
        except* Exception as errors:
            problem = self._explain(errors)
        finally:
            connection.drop()
            self.listed.set()
        if self._connection is connection:
            return ""
        return problem + _aside(connection.wire.last_words)

    async def _follow_changes(self, connection: UpstreamConnection) -> None:
        while await connection.stirred.wait() and not connection.lost:
            connection.stirred.clear()
            with suppress(MCPError, TimeoutError, ValueError):  # the old list is better than none
                await self._fetch_lists(connection.client)
            if not connection.stirred.is_set():
                self.listed.set()

    def _identify(self, name: str) -> None:
        given = self._given
        self.match = match_profile(name, [given.command, *given.args], given.profile)
        self.entry = given.over(self.match.defaults if self.match else None)
        if self.entry.transaction is True:
            _log.warning('%s has "transaction": true, but no profile gives it hooks.', self.label)

    async def _fetch_lists(self, client: Client) -> None:
        """A list stays the same object until it changes."""
        specs, resources = await list_tools(client), await list_resources(client)
        if resources != self.resources:
            self.resources = resources
        if specs != self.specs:
            self.specs = specs

    def _end_attempt(self) -> None:
        self._needed.clear()
        self._attempt_ended.set()
        self._attempt_ended = asyncio.Event()
        self.tried.set()

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return "it did not answer"
        if isinstance(error, OSError) and self.entry.command:
            return f"cannot start {self.entry.command}: {error.strerror or error}"
        if isinstance(error, _NEVER_SENT) or isinstance(error.__cause__, _NEVER_SENT):
            return f"cannot connect to {httpx2.URL(self.entry.url).netloc.decode()}"
        if isinstance(error, ConnectionClosedError) and self.entry.command:
            return "its process ended"
        return one_line(str(error))[:300] or type(error).__name__

    async def connected(self) -> UpstreamConnection:
        """Raises ToolError if it is not, even after a new try."""
        if not self.connection:
            self._needed.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._attempt_ended.wait(), _RECONNECT_SECONDS)
        if not (connection := self.connection):
            problem = self.problem or "it has not come back"
            raise ToolError(f"{self.label} is unavailable, so the call was not sent: {problem}")
        return connection

    async def request(self, send: Send[T], *, changing: bool, last: bool = False) -> T:
        """A call is tried again, once, only if it changes nothing or surely never reached the tool."""
        connection, seconds = await self.connected(), self.entry.timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                return await send(connection.client)
        except TimeoutError:
            raise self.unanswered(f"did not answer within {seconds:g} s", changing) from None
        except (ConnectionClosedError, SessionNotFoundError) as error:
            connection.drop()
            arrived = not isinstance(error, SessionNotFoundError) and not isinstance(
                error.__cause__, _NEVER_SENT
            )
            if last or (changing and arrived):
                what = f"broke off{_aside(connection.wire.last_words)}"
                raise self.unanswered(what, changing and arrived) from None
        except MCPError as error:
            status = connection.wire.error_status
            if status == 400 and error.code not in _REFUSALS:  # how some servers refuse a forgotten session
                connection.drop()
            what = f"answered with an error: {error.message}{f' (HTTP {status})' if status else ''}"
            garbled = status >= 500 or error.code in (types.PARSE_ERROR, types.REQUEST_TIMEOUT)
            raise self.unanswered(what, changing and garbled) from None
        except (ValueError, RuntimeError) as error:
            raise self.unanswered(f"sent a malformed answer: {self._explain(error)}", changing) from None
        return await self.request(send, changing=changing, last=True)

    def unanswered(self, what: str, may_have_acted: bool) -> ToolError:
        message = f"{self.label} {what.rstrip('.')}."
        if may_have_acted:
            return OutcomeUnknownError(f"{message} The call may have taken effect, and was not sent again.")
        return ToolError(message)


def _aside(words: str) -> str:
    return f" ({words})" if words else ""
