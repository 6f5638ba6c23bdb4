"""Starts a Godot editor for a project, and ends it."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from hybrid.changes.journal import recover
from hybrid.csharp.sdk.cache import announce
from hybrid.dispatch.errors import HostError
from hybrid.project.folder import private_folder
from hybrid.sources.attach.connection import Connection
from hybrid.sources.attach.godot.installation import PROJECT_FILE, is_installed
from hybrid.sources.attach.godot.program import DETACHED, find_program
from hybrid.sources.attach.handshake import IncompatibleError
from hybrid.sources.attach.request import POLL_SECONDS, Request

_KEPT_FILE = Path(".hybrid", "kept")
_QUIT_SECONDS = 15
_CHECK_SECONDS = 60
_SHOWN_LOG_LINES = 8
_OWN_ENDINGS = (0, 1)  # any other status is a crash
_PLUGIN = "res://addons/hybrid/"
_PLUGIN_ERROR = re.compile(
    rf"^.*(?:Parse|Compile) Error: .*\n.*\({_PLUGIN}.*|^.*(?:Failed|Unable) to load .*{_PLUGIN}.*",
    re.MULTILINE,
)


class Launcher:
    def __init__(self, project_dir: Path, keep: bool = False) -> None:
        """With `keep`, the editor stays for later commands.

        Raises OSError if there is no Godot, or no project with the plug-in.
        """
        if not (project_dir / PROJECT_FILE).is_file():
            raise FileNotFoundError(f"Only Godot can be launched, and {project_dir} has no {PROJECT_FILE}.")
        if not is_installed(project_dir):
            raise FileNotFoundError(advice(project_dir))
        window = [] if has_display() else ["--headless"]
        own = ["--hybrid-launched", *(["--hybrid-kept"] if keep else [])]
        self._command = [find_program(), "--editor", "--path", str(project_dir), *window, "--", *own]
        self._project_dir = project_dir
        self._keep = keep
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = (private_folder(project_dir) if keep else Path(self._scratch.name)) / "godot.log"
        self._starting = False
        self._has_crashed = False

    def keep_running(self) -> None:
        """Start Godot unless ours is running. Raises IncompatibleError if that failed as it started."""
        if self._process and self._starting:
            self._check_start(self._process)
        if self._process and self._process.poll() is None:
            return
        # What a script left behind may be what ended the last editor.
        if said := recover(self._project_dir):
            announce(said)
        self._starting = True
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **DETACHED
            )
        if self._keep:
            with contextlib.suppress(OSError, psutil.Error):
                mark = _mark(psutil.Process(self._process.pid))
                (self._project_dir / _KEPT_FILE).write_text(mark, encoding="ascii")

    def connected(self) -> None:
        self._starting = self._has_crashed = False

    def close(self, connection: Connection | None) -> None:
        """An editor that the user had open is left running, and so is a window with unsaved work."""
        process = self._process if self._process and self._process.poll() is None else None
        if not self._keep:
            if connection and not connection.ending:
                with contextlib.suppress(psutil.Error):
                    if ours := psutil.Process(process.pid) if process else self._kept(connection):
                        process = process if _quit(connection, ours) else None
            if process:
                process.kill()
                process.wait()
        self._scratch.cleanup()

    def _kept(self, connection: Connection) -> psutil.Process | None:
        """The editor, if an earlier command has left it running."""
        with contextlib.suppress(OSError, ValueError):
            mark = (self._project_dir / _KEPT_FILE).read_text(encoding="ascii")
            process = psutil.Process(int(mark.partition(" ")[0]))
            if "kept" in connection.announcement.features and _mark(process) == mark:
                return process
        return None

    def _check_start(self, process: subprocess.Popen[bytes]) -> None:
        has_ended = process.poll() is not None
        output = self._log.read_text(encoding="utf-8", errors="replace")
        if errors := _plugin_errors(output):
            process.kill()
            process.wait()
            lines = [f"Godot cannot load Hybrid's plug-in. `hybrid install godot` puts it right.\n{errors}"]
        elif has_ended and process.returncode not in _OWN_ENDINGS and not self._has_crashed:
            # On a busy machine, Godot 4.6's threads for script documentation can abort a start by chance.
            announce(f"Godot crashed as it started (status {process.returncode}), so Hybrid tries once more.")
            self._has_crashed = True
            return
        elif has_ended:
            lines = [
                f"Godot ended with status {process.returncode}",
                *output.splitlines()[-_SHOWN_LOG_LINES:],
            ]
        else:
            return
        self._starting = self._has_crashed = False
        raise IncompatibleError("\n".join(lines))


def load_error(project_dir: Path) -> str:
    """Godot's own words if the plug-in does not compile there. Raises OSError if there is no Godot."""
    command = [find_program(), "--headless", "--path", str(project_dir), "--check-only", "--script"]
    try:
        done = subprocess.run(
            [*command, f"{_PLUGIN}plugin.gd"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_CHECK_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"Godot did not compile the plug-in within {_CHECK_SECONDS} s."
    return _plugin_errors(done.stderr.decode(errors="replace"))


def advice(project_dir: Path) -> str:
    """What to do when no editor answers, if the project is Godot's."""
    if not (project_dir / PROJECT_FILE).is_file():
        return ""
    if not is_installed(project_dir):
        return f"The project lacks Hybrid's plug-in. Add it with: hybrid install godot {project_dir}"
    return "Open the project in Godot 4.5 or later, or add --launch."


def _plugin_errors(output: str) -> str:
    lines = "\n".join(_PLUGIN_ERROR.findall(output)).splitlines()
    return "\n".join(lines[:_SHOWN_LOG_LINES])


def _mark(process: psutil.Process) -> str:
    """A process's number alone may have gone to another since."""
    return f"{process.pid} {process.create_time()}"


def _quit(connection: Connection, process: psutil.Process) -> bool:
    """Returns False if Godot stays, because its window has unsaved work."""
    with contextlib.suppress(HostError):
        request = Request(connection, _QUIT_SECONDS)
        request.send("quit")
        if (frame := request.receive(_QUIT_SECONDS)).type == "result":
            answer = json.loads(frame.body)
            if answer["stays"]:
                announce(f"Godot stays open, since it has unsaved changes to {', '.join(answer['unsaved'])}.")
                return False
            for path in answer["unsaved"]:
                announce(f"Godot is ending, and the unsaved changes to {path} are lost.")
    deadline = time.monotonic() + _QUIT_SECONDS
    while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    process.kill()
    return True


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return not os.environ.get("CI")
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
