"""Keeps a connection to whichever editor has a project open."""

import contextlib
import threading
import time
from pathlib import Path

from hybrid.attach.connection import Connection
from hybrid.attach.handshake import ENDPOINT_FILE, IncompatibleError
from hybrid.attach.request import POLL_SECONDS
from hybrid.catalog.context import RunContext
from hybrid.csharp.sdk.cache import announce
from hybrid.dispatch.errors import HostError

_BRIEF_SECONDS = 2


class Finder:
    def __init__(self, project_dir: Path, wait_seconds: float) -> None:
        """Raises OSError if no editor turns up."""
        self._project_dir = project_dir
        self._wait_seconds = wait_seconds
        self._connecting = threading.Lock()
        self._closed = False
        self._patience: tuple[RunContext, float] | None = None
        self.latest = self._connect_first()

    def refresh(self, run: RunContext | None) -> None:
        """Reconnect if need be. A run waits for a reload that has just begun, to see the new tools."""
        if self.latest.ending:
            with contextlib.suppress(HostError):
                until = min(self._deadline(run), self.latest.ended_at + self._wait_seconds) if run else 0
                self._reconnect(until, run)

    def connection(self, run: RunContext | None) -> Connection:
        """A live connection. Raises HostError, or Stopped if the run is stopped while it waits."""
        if self.latest.ending:
            with run.clock_paused() if run else contextlib.nullcontext():
                self._reconnect(self._deadline(run), run)
        return self.latest

    def close(self) -> None:
        with self._connecting:
            self._closed = True
            self.latest.close()

    def _deadline(self, run: RunContext | None) -> float:
        """However often a run asks, it waits only once for each reload."""
        if run is None:
            return 0
        if self._patience is None or self._patience[0] is not run:
            self._patience = run, time.monotonic() + self._wait_seconds
        return self._patience[1]

    def _connect_first(self) -> Connection:
        started, told = time.monotonic(), False
        while True:
            try:
                return Connection(self._project_dir)
            except OSError as error:
                waited = time.monotonic() - started
                # Where no editor has ever run, none is reloading.
                hopeless = (
                    waited >= _BRIEF_SECONDS and not (self._project_dir / ENDPOINT_FILE).parent.is_dir()
                )
                if hopeless or waited >= self._wait_seconds or isinstance(error, IncompatibleError):
                    raise ConnectionError(
                        f"Cannot attach to an editor in {self._project_dir}: {error}. "
                        "The project must be open in an editor that runs Hybrid's runner."
                    ) from error
                if waited >= _BRIEF_SECONDS and not told:
                    announce(f"Waiting up to {self._wait_seconds:g} s for the editor of {self._project_dir}.")
                    told = True
            time.sleep(POLL_SECONDS)

    def _reconnect(self, until: float, run: RunContext | None) -> None:
        while True:
            try:
                with self._connecting:
                    if self._closed:
                        raise HostError("The attached editor's link has been closed.")
                    if self.latest.ending:
                        self.latest, self._patience = Connection(self._project_dir), None
                    return
            except OSError as error:
                if time.monotonic() >= until or isinstance(error, IncompatibleError):
                    raise HostError(
                        f"{self.latest.announcement.name} did not come back within {self._wait_seconds:g} s: "
                        f"{error}. Is {self._project_dir} still open in it?"
                    ) from error
            (run.sleep if run else time.sleep)(POLL_SECONDS)
