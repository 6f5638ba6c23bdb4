"""Serves a gateway on standard input and output."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator
from typing import Any, cast

import anyio
from mcp.server.stdio import stdio_server

from hybrid.serve.gateway import Gateway


class Stdio:
    """Takes the two streams for the protocol alone, for the rest of the process's life.

    Make it before any tool is loaded: from then on what Python, a C library or a child process prints goes to
    standard error, and what they read is empty.
    """

    def __init__(self) -> None:
        sys.stdout.flush()
        self._input, self._output = os.dup(0), os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    async def serve(self, gateway: Gateway) -> None:
        """Until the client closes the input, or the process is told to end."""
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()

        def pass_on(line: str) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(lines.put_nowait, line)

        def read() -> None:
            with (
                contextlib.suppress(OSError),
                open(self._input, encoding="utf-8-sig", errors="replace") as stream,
            ):
                for line in stream:
                    pass_on(line)
            pass_on("")

        async def received() -> AsyncIterator[str]:
            while line := await lines.get():
                if line.strip():
                    yield line

        # The SDK's own reader cannot be interrupted, so Ctrl-C would wait for another line.
        threading.Thread(target=read, name="hybrid-stdin", daemon=True).start()
        # Clients close the input and then send this too, so it stays harmless while the servers are ended.
        signal.signal(signal.SIGTERM, lambda *_: pass_on(""))
        try:
            with open(self._output, "w", encoding="utf-8", newline="\n") as output:
                async with stdio_server(cast(Any, received()), anyio.wrap_file(output)) as (
                    incoming,
                    outgoing,
                ):
                    await gateway.server.run(
                        incoming, outgoing, gateway.server.create_initialization_options()
                    )
        except* BrokenPipeError:
            pass  # the client has gone
        finally:
            await gateway.aclose()
