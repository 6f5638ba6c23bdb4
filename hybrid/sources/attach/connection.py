"""One connection to an editor, which lasts until the editor reloads."""

import contextlib
import itertools
import selectors
import socket
import threading
import time
from collections import deque
from pathlib import Path

from hybrid.catalog.context import RunContext
from hybrid.sources.attach.frames import Frame
from hybrid.sources.attach.handshake import shake_hands

_HEARTBEAT_SECONDS = 0.5
_CHUNK_BYTES = 1 << 16
_ANSWERS = ("result", "error", "irreversible", "withdrawn")

Inbox = deque[Frame]


class Connection:
    """Sorts the editor's frames by request. When it ends, each open request gets its `ending`.

    Whoever waits for a frame reads the socket, since handing it over from another thread would take longer
    than most calls. While nobody waits, the thread of the heartbeat reads it.
    """

    def __init__(self, project_dir: Path) -> None:
        self._socket, self.announcement = shake_hands(project_dir)
        self.ended_at = 0.0
        self.silent_seconds = 0.0
        """Counted in unanswered pings, so that a pause of this process is not blamed on the editor."""
        self.bindings_sent: set[str] = set()
        self.changed_by: RunContext | None = None
        """The latest run to change something. It cannot outlive the connection, even to wait for a review."""
        self._ending: Frame | None = None
        self._ids = itertools.count(1)
        self._inboxes: dict[int, Inbox] = {}
        self._received = bytearray()
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._reading = threading.Lock()
        self._sorting = threading.Lock()
        self._sending = threading.Lock()
        self._over = threading.Event()
        threading.Thread(target=self._beat, name="hybrid-editor-link", daemon=True).start()

    @property
    def ending(self) -> Frame | None:
        """A `closing` frame if the editor said goodbye, one of type `lost` if it did not, or None so far."""
        self.read(0)
        return self._ending

    @property
    def why_it_ended(self) -> str:
        assert self._ending
        name = self.announcement.name
        if self._ending.type == "closing":
            return f"{name} reloaded or closed while the script was running."
        cause = self._ending.text or "It has crashed, or was closed or restarted."
        return f"The connection to {name} was lost while the script was running. {cause}"

    def open_inbox(self, inbox: Inbox) -> int:
        """A new request's number. Its frames go to `inbox`, up to its answer."""
        with self._sorting:
            id_ = next(self._ids)
            if self._ending:
                inbox.append(self._ending)
            else:
                self._inboxes[id_] = inbox
        return id_

    def send(self, frame: Frame) -> None:
        """A failure shows as the end of the connection, once all that the editor sent has been read."""
        with self._sending, contextlib.suppress(OSError):
            self._socket.sendall(frame.encode())

    def read(self, seconds: float, wanted: Inbox | None = None) -> None:
        """Sort the frames that have come, or that come within so many seconds, until one is in `wanted`."""
        if not self._reading.acquire(timeout=seconds):
            return
        try:
            while not (wanted or self._ending) and self._selector.select(seconds):
                self._receive()
                seconds = 0
        except OSError:
            self._end(Frame.of("lost"))
        finally:
            self._reading.release()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self.read(0)

    def _receive(self) -> None:
        if not (chunk := self._socket.recv(_CHUNK_BYTES)):
            raise ConnectionError("it closed the connection")
        self._received += chunk
        self.silent_seconds = 0
        while frame := Frame.take(self._received):
            kind, id_ = frame.type, frame.header["id"]
            if kind in ("closing", "refused"):
                self._end(frame if kind == "closing" else Frame.of("lost", 0, frame.body))
                return
            inbox = self._inboxes.pop(id_, None) if kind in _ANSWERS else self._inboxes.get(id_)
            if inbox is not None:
                inbox.append(frame)

    def _end(self, ending: Frame) -> None:
        with self._sorting:
            self.ended_at, self._ending = time.monotonic(), ending
            waiting = list(self._inboxes.values())
        for inbox in waiting:
            inbox.append(ending)
        if self.changed_by and not waiting:
            self.changed_by.abort(self.why_it_ended)
        self._over.set()
        self.close()
        with self._sending:
            self._selector.close()
            self._socket.close()

    def _beat(self) -> None:
        """The editor stops the script of a client that has frozen, so show that this one has not."""
        while not self._over.wait(_HEARTBEAT_SECONDS):
            self.read(0)
            self.silent_seconds += _HEARTBEAT_SECONDS
            if not self._sending.locked():  # it must go on reading while a long frame is being sent
                self.send(Frame.of("ping"))
