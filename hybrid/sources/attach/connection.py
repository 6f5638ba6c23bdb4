"""One connection to an editor, which lasts until the editor reloads."""

import contextlib
import itertools
import queue
import socket
import threading
import time
import weakref
from collections.abc import Sequence
from pathlib import Path

from hybrid.sources.attach.frames import Frame
from hybrid.sources.attach.handshake import shake_hands

_HEARTBEAT_SECONDS = 0.5

Inbox = queue.SimpleQueue[Frame]


class Connection:
    """Sorts the editor's frames by request. When it ends, each open request gets its `ending`."""

    def __init__(self, project_dir: Path) -> None:
        self._socket, self._incoming, self.announcement = shake_hands(project_dir)
        self.ending: Frame | None = None
        """A `closing` frame if the editor said goodbye, or else one of type `lost`."""
        self.ended_at = 0.0
        self.silent_seconds = 0.0
        """Counted in unanswered pings, so that a pause of this process is not blamed on the editor."""
        self.bindings_sent: set[str] = set()
        self.unsaved: Sequence[str] = ()
        """The scenes that scripts have changed and nobody has saved, if the editor says so."""
        self._ids = itertools.count(1)
        self._inboxes: weakref.WeakValueDictionary[int, Inbox] = weakref.WeakValueDictionary()
        self._sorting = threading.Lock()
        self._sending = threading.Lock()
        self._over = threading.Event()
        for work in (self._read, self._beat):
            threading.Thread(target=work, name="hybrid-editor-link", daemon=True).start()

    def open_inbox(self) -> tuple[int, Inbox]:
        """A new request's number, and where its answers go for as long as somebody keeps that."""
        inbox = Inbox()
        with self._sorting:
            id_ = next(self._ids)
            self._inboxes[id_] = inbox
            if self.ending:
                inbox.put(self.ending)
        return id_, inbox

    def send(self, frame: Frame) -> None:
        """A failure shows as the end of the connection, once all that the editor sent has been read."""
        with self._sending, contextlib.suppress(OSError):
            self._socket.sendall(frame.encode())

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _read(self) -> None:
        try:
            while (frame := Frame.read(self._incoming)).type not in ("closing", "refused"):
                self.silent_seconds = 0
                with self._sorting:
                    if inbox := self._inboxes.get(frame.header["id"]):
                        inbox.put(frame)
        except OSError:
            frame = Frame.of("lost")
        with self._sorting:
            self.ended_at = time.monotonic()
            self.ending = frame if frame.type == "closing" else Frame.of("lost", 0, frame.body)
            for inbox in self._inboxes.values():
                inbox.put(self.ending)
        self._over.set()
        self.close()
        with self._sending:
            self._incoming.close()
            self._socket.close()

    def _beat(self) -> None:
        """The editor stops the script of a client that has frozen, so show that this one has not."""
        while not self._over.wait(_HEARTBEAT_SECONDS):
            self.silent_seconds += _HEARTBEAT_SECONDS
            self.send(Frame.of("ping"))
