"""One piece of work for the editor's main thread, and the ways in which it can fail to come back."""

import math
import time
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.dispatch.errors import HostError
from hybrid.sources.attach.connection import Connection, Inbox
from hybrid.sources.attach.frames import Frame

POLL_SECONDS = 0.05
_CHECK_SECONDS = 1
_NOTABLE_IDLE_SECONDS = 0.4
_NOTABLE_SILENCE_SECONDS = 1
_LEAST_FATAL_SILENCE_SECONDS = 3


class NotStartedError(HostError):
    """The editor has promised that the request has not started."""


class ReloadedError(NotStartedError):
    """The editor closed the connection in good order."""


class LostError(HostError):
    """The connection broke, so the request may or may not have been carried out."""


class Request:
    """It is sent once, by `send`. If a `run` is given, that hears of its progress, and can stop it."""

    def __init__(self, connection: Connection, stall_seconds: float, run: RunContext | None = None) -> None:
        self.connection = connection
        self._stall_seconds = stall_seconds
        self._run = run
        self._stopping = False
        self._inbox = Inbox()
        self._id = 0
        self._check_at = time.monotonic() + min(_CHECK_SECONDS, stall_seconds)
        self._stalled_at = time.monotonic() + stall_seconds
        self._waits_for_turn = False

    def send(self, type_: str, body: bytes = b"", /, **fields: Any) -> None:
        """Send the request itself, or a frame that belongs to it."""
        self._id = self._id or self.connection.open_inbox(self._inbox)
        self.connection.send(Frame.of(type_, self._id, body, **fields))

    def check_at_once(self) -> None:
        """The main thread has been waited for already."""
        self._check_at = self._stalled_at = 0

    def receive(self, patience: float = math.inf) -> Frame:
        """The next frame about this request. Raises NotStartedError or LostError.

        If the request has not started after `patience` seconds, it is withdrawn.
        """
        frame, name = self._wait(time.monotonic() + patience), self.connection.announcement.name
        match frame.type:
            case "withdrawn":
                raise NotStartedError(_hindrance(name, frame))
            case "closing":
                raise ReloadedError(self.connection.why_it_ended)
            case "lost":
                raise LostError(self.connection.why_it_ended)
        return frame

    def _wait(self, withdraw_at: float) -> Frame:
        while True:
            if self._run and self._waits_for_turn:
                with self._run.clock_paused():  # the time that another client takes is not this one's doing
                    self.connection.read(POLL_SECONDS, self._inbox)
            else:
                self.connection.read(POLL_SECONDS, self._inbox)
            while self._inbox:
                match (frame := self._inbox.popleft()).type:
                    case "progress" | "checked":
                        self._hear(frame)
                    case _:
                        self._waits_for_turn = False
                        return frame
            self._follow_up()
            if time.monotonic() >= withdraw_at:
                withdraw_at = math.inf
                self.send("stop")

    def _hear(self, news: Frame) -> None:
        waited, self._waits_for_turn = self._waits_for_turn, news.header.get("taken", False)
        if self._run and news.type == "progress":
            self._run.progress(news.text)
        elif self._run and self._waits_for_turn and not waited:
            name = self.connection.announcement.name
            self._run.progress(f"Waiting for {name}, which is busy with another client's script.")

    def _follow_up(self) -> None:
        silence, name = self.connection.silent_seconds, self.connection.announcement.name
        frozen = f"{name} is frozen: its main thread is not pumping, and it answers nothing at all."
        if silence > max(self._stall_seconds, _LEAST_FATAL_SILENCE_SECONDS):
            self.connection.close()  # on waking, it will see this and roll back
            raise LostError(frozen)
        if self._run and self._run.stopped and not self._stopping:
            if silence >= _NOTABLE_SILENCE_SECONDS:
                self._run.note(frozen)
            self._stopping = True
            self.send("stop")
        elif (now := time.monotonic()) >= self._check_at:
            self._check_at = now + min(_CHECK_SECONDS, self._stall_seconds) / 4
            self.send("check", stall_seconds=self._stall_seconds if now >= self._stalled_at else None)


def _hindrance(name: str, withdrawn: Frame) -> str:
    if (idle := withdrawn.header["idle_seconds"]) >= _NOTABLE_IDLE_SECONDS:
        return (
            f"The main thread of {name} has not pumped for {idle:.1f} s. "
            "It may be showing a dialog, importing, or paused in a debugger."
        )
    return (
        f"{name} is busy with another client's script." if withdrawn.header["taken"] else f"{name} is busy."
    )
