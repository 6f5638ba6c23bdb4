"""Lets a run's thread make requests of a server, whose connection lives on another thread's event loop."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.dispatch.errors import Stopped, StoppedWaiting
from hybrid.sources.mcp.connection import UpstreamConnection
from hybrid.sources.mcp.upstream import Send, Upstream

T = TypeVar("T")

_REMINDER_SECONDS = 1


class UpstreamLink:
    def __init__(self, upstream: Upstream, loop: asyncio.AbstractEventLoop) -> None:
        self.upstream = upstream
        self.closed = False
        self._loop = loop

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """The work runs in a copy of this thread's context, so a request carries the current trace."""
        if self.closed:
            work.close()
            raise ToolError(f"{self.upstream.label} has been closed.")
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def connection(self, run: RunContext) -> UpstreamConnection:
        """Raises ToolError if there is none, even after a new try."""
        if connection := self.upstream.connection:
            return connection
        coming = self.submit(self.upstream.connected())
        try:
            return run.wait(coming)
        except (StoppedWaiting, CancelledError):
            coming.cancel()
            run.note(f"{self.upstream.label} was still being reconnected.")
            raise Stopped from None

    def request(
        self,
        run: RunContext,
        what: str,
        send: Send[T],
        *,
        changing: bool = False,
        abandoned: list[Future[Any]] | None = None,
    ) -> T:
        """If the run is stopped first, the request is cancelled, or else left running in `abandoned`."""
        self.connection(run)
        coming = self.submit(self.upstream.request(send, changing=changing))
        try:
            # The entry's own limit takes the place of the one for a silent call, which progress restarts.
            while self.upstream.entry.timeout_seconds and not coming.done():
                try:
                    return run.wait(coming, _REMINDER_SECONDS)
                except TimeoutError:
                    run.progress(f"Waiting for {what}")
            return run.wait(coming)
        except (StoppedWaiting, CancelledError):
            if abandoned is not None:
                abandoned.append(coming)
                raise StoppedWaiting from None
            if not coming.cancel():
                return coming.result()
        error = self.upstream.unanswered(f"had not answered {what}, and was asked to cancel it", changing)
        run.note(str(error))
        raise error
