"""A server that is a child process, with a message on each line of its standard streams.

The SDK's own transport drops a line that it cannot parse, and leaves the process behind if we are killed.
This is the only module that uses `mcp.os`, which the SDK does not document.
"""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import IO, Any, cast

import anyio
from anyio.abc import ByteReceiveStream, Process
from mcp.client.stdio import get_default_environment
from mcp.os.posix.utilities import terminate_posix_process_tree
from mcp.os.win32 import utilities as windows
from mcp.shared.message import SessionMessage

from hybrid.sources.mcp.config import ServerEntry
from hybrid.sources.mcp.decoding import read_message

_GRACE_SECONDS = 2
_INHERITED = {
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "LANG", "LANGUAGE", "TMPDIR", "TMP", "DOTNET_ROOT"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    *(f"DOTNET_ROOT_{processor}" for processor in ("X64", "X86", "ARM64")),
    *(f"LC_{part}" for part in ("ALL", "COLLATE", "CTYPE", "MESSAGES", "MONETARY", "NUMERIC", "TIME")),
    *(f"XDG_{part}_HOME" for part in ("BIN", "CACHE", "CONFIG", "DATA", "STATE")),
    *("XDG_CONFIG_DIRS", "XDG_DATA_DIRS", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP"),
    *("DISABLE_TELEMETRY", "MCP_DISABLE_TELEMETRY", "DO_NOT_TRACK", "FASTMCP_CHECK_FOR_UPDATES"),
}
"""What a server gets of our environment, beyond the SDK's PATH, HOME and the like. It holds no keys."""

# Unless it reads a line first, the end of its input means that we were killed. $1 is the server's pid.
_WATCHDOG = """exec 3<&0
(read line <&3 || { sleep $2; kill -0 $1 && kill -TERM -$1 && sleep $2 && kill -KILL -$1; }) &"""


@asynccontextmanager
async def process_streams(entry: ServerEntry, log: IO[Any]) -> AsyncIterator[tuple[Any, Any]]:
    """The messages that the server sends, and where to send ours. Raises OSError if it cannot start."""
    process = await _start(entry, log)
    assert process.stdout
    with _tied_to_us(process.pid):
        try:
            yield _messages(process.stdout, log), _Input(process)
        finally:
            with anyio.CancelScope(shield=True):
                await _end(process)


class _Input:
    def __init__(self, process: Process) -> None:
        assert process.stdin
        self._pipe = process.stdin

    async def send(self, item: SessionMessage) -> None:
        try:
            await self._pipe.send(
                item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
            )
        except OSError as error:
            raise anyio.BrokenResourceError from error

    async def aclose(self) -> None:
        with suppress(OSError, anyio.BrokenResourceError, anyio.ClosedResourceError):
            await self._pipe.aclose()


async def _messages(output: ByteReceiveStream, log: IO[Any]) -> AsyncIterator[SessionMessage]:
    begun, indented = bytearray(), list[str]()
    with suppress(OSError):
        async for chunk in output:
            begun += chunk
            if b"\n" not in chunk:
                continue
            *lines, begun = begun.split(b"\n")
            for line in (raw.decode(errors="replace").rstrip() for raw in lines):
                if line == "{" or (indented and line[:1].isspace()):  # a message that is spread over lines
                    indented.append(line)
                    continue
                text, indented = "".join([*indented, line]) if line == "}" else line, []
                if message := read_message(text):
                    yield SessionMessage(message)
                elif log is sys.stderr:
                    print(text, file=log)


async def _start(entry: ServerEntry, log: IO[Any]) -> Process:
    inherited = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    env = get_default_environment() | inherited | cast(dict[str, str], entry.env)
    if sys.platform == "win32":  # in a job object, which Windows ends when we end
        command = windows.get_windows_executable_command(entry.command)
        env = {name.upper(): value for name, value in env.items()}
        return await windows.create_windows_process(command, entry.args, env, log, entry.cwd or None)
    return await anyio.open_process(
        [entry.command, *entry.args], env=env, stderr=log, cwd=entry.cwd or None, start_new_session=True
    )


@contextmanager
def _tied_to_us(pid: int) -> Iterator[None]:
    """Most servers end when their input does. For the others, a shell waits to see whether we are killed."""
    if sys.platform == "win32":
        yield
        return
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "hybrid-watchdog", str(pid), str(_GRACE_SECONDS)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,
    )
    watchdog.wait()
    try:
        yield
    finally:
        assert watchdog.stdin
        with suppress(OSError), watchdog.stdin as pipe:
            pipe.write(b"\n")


async def _end(process: Process) -> None:
    """Close its input, and then terminate it and its children if it stays."""
    with anyio.move_on_after(_GRACE_SECONDS):
        await _Input(process).aclose()
        while process.returncode is None:  # `wait` would also wait for a child that has inherited the pipes
            await anyio.sleep(0.01)
    if sys.platform == "win32":
        await windows.terminate_windows_process_tree(process)
    elif process.returncode is None:
        await terminate_posix_process_tree(process, _GRACE_SECONDS)
    with anyio.move_on_after(_GRACE_SECONDS):
        await process.aclose()
