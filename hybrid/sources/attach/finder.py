"""Keeps a connection to whichever editor has a project open."""

import contextlib
import threading
import time
from pathlib import Path

from hybrid.catalog.context import RunContext
from hybrid.changes.journal import recover
from hybrid.csharp.sdk.cache import announce
from hybrid.dispatch.errors import HostError
from hybrid.sources.attach.connection import Connection
from hybrid.sources.attach.godot.disk import is_importing
from hybrid.sources.attach.godot.launcher import Launcher, advice
from hybrid.sources.attach.handshake import ENDPOINT_FILE, IncompatibleError
from hybrid.sources.attach.request import POLL_SECONDS

_BRIEF_SECONDS = 2
_LAUNCH_SECONDS = 600  # the first start imports every asset
_SEARCH_SECONDS = 0.5
_IMPORTING = "Godot is still reading and importing the project's files"


class Finder:
    def __init__(self, project_dir: Path, wait_seconds: float, launcher: Launcher | None) -> None:
        self.found: Connection | None = None
        """The latest connection, which may have ended. It is None until an editor has turned up."""
        self._project_dir = project_dir
        self._wait_seconds = _LAUNCH_SECONDS if launcher else wait_seconds
        self._launcher = launcher
        self._connecting = threading.Lock()
        self._closed = threading.Event()
        self._patience: tuple[RunContext, float] | None = None
        self._told_of_import = 0.0
        self._cause = "it has not answered yet"
        if said := recover(project_dir):
            announce(said)

    @property
    def latest(self) -> Connection:
        assert self.found
        return self.found

    @property
    def problem(self) -> str:
        """Why no editor has been found."""
        problem = f"Cannot attach to an editor in {self._project_dir}: {self._cause}."
        hint = advice(self._project_dir) or "The project must be open in an editor that runs Hybrid's runner."
        return problem if self._launcher or self._cause == _IMPORTING else f"{problem} {hint}"

    def wait_for_first(self) -> None:
        """Raises OSError if no editor turns up."""
        started = time.monotonic()
        try:
            try:
                self._connect(started + min(_BRIEF_SECONDS, self._wait_seconds), None)
            except OSError as error:
                # Where no editor has ever run, none is reloading.
                expected = self._launcher or (self._project_dir / ENDPOINT_FILE).parent.is_dir()
                if not expected or isinstance(error, IncompatibleError) or not self._wait_seconds:
                    raise
                if self._launcher:
                    announce(f"Starting Godot for {self._project_dir}.")
                elif self._wait_seconds > _BRIEF_SECONDS:
                    announce(f"Waiting up to {self._wait_seconds:g} s for the editor of {self._project_dir}.")
                self._connect(started + self._wait_seconds, None)
        except OSError as error:
            raise ConnectionError(self.problem) from error

    def search_in_background(self) -> None:
        """Returns once an open editor has had the time to answer."""
        tried = threading.Event()

        def search() -> None:
            launch = True
            while not self.found and not self._closed.is_set():
                with contextlib.suppress(OSError, HostError):
                    self._try(launch)
                launch = False
                tried.set()
                self._closed.wait(_SEARCH_SECONDS)

        threading.Thread(target=search, name="hybrid-editor-search", daemon=True).start()
        tried.wait(_SEARCH_SECONDS)

    def refresh(self, run: RunContext | None) -> None:
        """Reconnect if need be. A run waits for a launch or a recent reload, to see the new tools."""
        if (self.found.ending if self.found else run) is None:
            return
        until = self._deadline(run)
        if not self._launcher:
            until = min(until, self.found.ended_at + self._wait_seconds) if self.found else 0
        with contextlib.suppress(OSError, HostError):
            self._connect(until, run, waits_for_import=run is not None)

    def wait_for_import(self, run: RunContext | None) -> bool:
        """Returns whether Godot was importing. It takes no call meanwhile."""
        started = time.monotonic()
        while is_importing(self._project_dir) and time.monotonic() - started < _LAUNCH_SECONDS:
            if time.monotonic() - max(started, self._told_of_import) > _BRIEF_SECONDS:
                if self._told_of_import < started:
                    (run.note if run else announce)(f"{_IMPORTING}, so Hybrid waits for that.")
                if run:
                    run.progress(_IMPORTING)
                self._told_of_import = time.monotonic()
            (run.sleep if run else time.sleep)(POLL_SECONDS)
        return POLL_SECONDS <= time.monotonic() - started < _LAUNCH_SECONDS

    def connection(self, run: RunContext) -> Connection:
        """A live connection. Raises HostError, or Stopped if the run is stopped while it waits."""
        if self.latest.ending:
            try:
                with run.clock_paused():
                    self._connect(self._deadline(run), run)
            except OSError as error:
                raise HostError(
                    f"{self.latest.announcement.name} did not come back within {self._wait_seconds:g} s: "
                    f"{error}. Is {self._project_dir} still open in it?"
                ) from error
        return self.latest

    def close(self) -> None:
        with self._connecting:
            self._closed.set()
            if self._launcher:
                self._launcher.close(self.found)
            if self.found:
                self.found.close()

    def _deadline(self, run: RunContext | None) -> float:
        """However often a run asks, it waits only once for each reload."""
        if run is None:
            return 0
        if self._patience is None or self._patience[0] is not run:
            self._patience = run, time.monotonic() + self._wait_seconds
        return self._patience[1]

    def _connect(self, until: float, run: RunContext | None, waits_for_import: bool = True) -> None:
        while True:
            try:
                return self._try(launch=until > 0)
            except OSError as error:
                if isinstance(error, IncompatibleError):
                    raise
                if waits_for_import and self._wait_seconds and self.wait_for_import(run):
                    until = max(until, time.monotonic() + _BRIEF_SECONDS)
                if time.monotonic() >= until:
                    raise
            (run.sleep if run else time.sleep)(POLL_SECONDS)

    def _try(self, launch: bool) -> None:
        with self._connecting:
            if self._closed.is_set():
                raise HostError("The attached editor's link has been closed.")
            if self.found and not self.found.ending:
                return
            try:
                self.found, self._patience = self._open(self._launcher if launch else None), None
            except OSError as error:
                self._cause = _IMPORTING if is_importing(self._project_dir) else str(error)
                raise
            if self._launcher:
                self._launcher.connected()

    def _open(self, launcher: Launcher | None) -> Connection:
        try:
            return Connection(self._project_dir)
        except OSError as error:
            if launcher and not isinstance(error, IncompatibleError) and not is_importing(self._project_dir):
                launcher.keep_running()
            raise
