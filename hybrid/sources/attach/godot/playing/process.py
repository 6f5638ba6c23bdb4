"""One process of the game, and its limits. The other end is the plug-in's `play/link.gd`."""

import contextlib
import hmac
import json
import secrets
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from typing import Any, NoReturn

import psutil

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.godot.playing.stage import Launch
from hybrid.sources.attach.godot.program import DETACHED

MOST_MEMORY_MB = 4096
LONGEST_FRAME_SECONDS = 5
"""Of processor time, so that a busy machine is not taken for an endless loop."""
LONGEST_SLOW_SECONDS = 20
"""The same for loading, and for drawing, which compiles shaders."""
LONGEST_WAIT_SECONDS = 60

_POLL_SECONDS = 0.05
_REPORT_SECONDS = 2
_LAST_WORDS_SECONDS = 2
_SHOWN_LOG_LINES = 8


class GameEndedError(ToolError):
    """The game's process is gone."""


class GameProcess:
    """The game connects to a port on loopback, which is open only until then, and proves who it is."""

    def __init__(self, launch: Launch, options: Mapping[str, Any], context: RunContext) -> None:
        self.ending = ""
        """Why it is gone, if it is."""
        self._context = context
        self._frame = 0
        self._checked_at = self._reported_at = time.monotonic()
        self._progress: tuple[float, float] | None = None
        """The clock and the processor time when it was first seen in this frame of this request."""
        self._resources = contextlib.ExitStack()
        self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        secret = secrets.token_hex(32)
        with socket.create_server(("127.0.0.1", 0)) as server:
            told = {"port": server.getsockname()[1], "secret": secret, "user_folder": launch.user_folder}
            self._process = psutil.Popen(
                launch.command,
                env=launch.environment | {"HYBRID_GAME": json.dumps({**options, **told})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                **DETACHED,
            )
            try:
                self._requests, self._lifeline = self._accept(server, secret.encode())
            except BaseException:
                self.close()
                raise

    def exchange(self, request: bytes, slow: bool) -> bytes:
        """The answer to the request. The first answer comes unasked, so its request is empty."""
        if self.ending:
            raise GameEndedError(self.ending)
        self._progress = None
        try:
            if request:
                self._requests.sendall(len(request).to_bytes(4, "little") + request)
            while True:
                ready = select.select([self._requests, self._lifeline], [], [], _POLL_SECONDS)[0]
                if self._lifeline in ready:
                    self._hear()
                self._check(LONGEST_SLOW_SECONDS if slow else LONGEST_FRAME_SECONDS)
                if self._requests in ready:
                    return _read(self._requests)
        except OSError:
            self._explain_exit()

    def close(self) -> None:
        """Ends the programs that the game started, too."""
        self.ending = self.ending or "The game has ended."
        if self._process.returncode is None:
            with contextlib.suppress(psutil.Error):
                for process in [*self._process.children(recursive=True), self._process]:
                    with contextlib.suppress(psutil.Error):
                        process.kill()
            self._process.wait()
        self._resources.close()

    def _accept(self, server: socket.socket, secret: bytes) -> list[socket.socket]:
        """The first two connections that send the secret, in the order in which they were made."""
        heard: dict[socket.socket, bytes] = {}
        while len(proved := [peer for peer in heard if hmac.compare_digest(heard[peer], secret)]) < 2:
            self._check(LONGEST_SLOW_SECONDS)
            unfinished = [peer for peer in heard if len(heard[peer]) < len(secret)]
            ready = select.select([server, *unfinished], [], [], _POLL_SECONDS)[0]
            if not ready and self._process.poll() is not None:
                self._end(f"Godot ended as it started, with status {self._status()}.{self._log_tail()}")
            for peer in ready:
                if peer is server:
                    heard[self._resources.enter_context(server.accept()[0])] = b""
                    continue
                try:
                    heard[peer] += _exactly(peer, 1)
                except OSError:
                    del heard[peer]
        for peer in heard.keys() - proved:
            peer.close()
        for peer in proved:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            peer.settimeout(LONGEST_WAIT_SECONDS)
        return proved[:2]

    def _hear(self) -> None:
        frame, cause, detail = json.loads(_read(self._lifeline))
        if frame != self._frame:
            self._frame, self._progress = frame, None
            if (now := time.monotonic()) - self._reported_at > _REPORT_SECONDS:
                self._reported_at = now
                self._context.progress(f"The game is at frame {frame:,}")
        match cause:
            case "quit":
                self._end(f"The game quit {self._when}, with status {self._status()}.")
            case "crash":
                self._end(f"The game crashed {self._when}{_at(detail)}.{self._log_tail()}")
            case "flood":
                self._end(f'The game was ended {self._when}, for a flood of output. The last was "{detail}".')
            case "stray":
                self._end(f"The game was not started, because its settings keep user:// at {detail}.")

    def _check(self, longest_seconds: float) -> None:
        if (now := time.monotonic()) - self._checked_at < _POLL_SECONDS:
            return
        self._checked_at = now
        if self._context.stopped:
            self.close()
            self._context.sleep(0)  # raises what unwinds the script
            raise GameEndedError(self.ending)
        try:
            memory_mb, busy = self._process.memory_info().rss >> 20, self._busy_seconds()
        except psutil.Error:  # it has just ended, which the connection is about to show
            return
        since, busy_before = self._progress = self._progress or (now, busy)
        if memory_mb > MOST_MEMORY_MB:
            self._interrupt(f"it took more than {MOST_MEMORY_MB:,} MB of memory")
        if busy - busy_before > longest_seconds:
            self._interrupt(f"it computed for {longest_seconds:g} s without finishing, as in an endless loop")
        if now - since > LONGEST_WAIT_SECONDS:
            self._interrupt(f"it did not go on for {LONGEST_WAIT_SECONDS} s")

    def _busy_seconds(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def _interrupt(self, reason: str) -> NoReturn:
        """A crash is the only way to make Godot say which line it is running. Windows cannot cause one."""
        place = ""
        if sys.platform != "win32" and hasattr(self, "_lifeline"):
            self._lifeline.settimeout(_LAST_WORDS_SECONDS)
            with contextlib.suppress(OSError, psutil.Error):
                self._process.send_signal(signal.SIGFPE)
                cause = ""
                while not cause:
                    self._frame, cause, place = json.loads(_read(self._lifeline))
        self._end(f"The game was ended {self._when}{_at(place)}, because {reason}.")

    def _explain_exit(self) -> NoReturn:
        self._lifeline.settimeout(_LAST_WORDS_SECONDS)
        with contextlib.suppress(OSError):
            while True:
                self._hear()
        when = f"in or after frame {self._frame}"
        self._end(f"The game's process ended {when}, with status {self._status()}.{self._log_tail()}")

    @property
    def _when(self) -> str:
        return f"in frame {self._frame}" if self._frame else "as it started"

    def _status(self) -> object:
        try:
            return int(self._process.wait(_LAST_WORDS_SECONDS) or 0)
        except psutil.TimeoutExpired:
            return "unknown"

    def _log_tail(self) -> str:
        self._log.seek(max(0, self._log.seek(0, 2) - 2000))
        lines = self._log.read().decode(errors="replace").splitlines()[-_SHOWN_LOG_LINES:]
        return "".join(f"\n{line}" for line in lines if line.strip("= "))

    def _end(self, reason: str) -> NoReturn:
        self.ending = reason
        self.close()
        raise GameEndedError(reason)


def _read(peer: socket.socket) -> bytes:
    return _exactly(peer, int.from_bytes(_exactly(peer, 4), "little"))


def _exactly(peer: socket.socket, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        if not (more := peer.recv(min(count - len(data), 1 << 20))):
            raise ConnectionError("the game closed the connection")
        data += more
    return bytes(data)


def _at(place: str) -> str:
    return f", at {place}" if place else ""
