"""Starts a Godot editor for a project, and ends it."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hybrid.csharp.sdk.cache import announce
from hybrid.sources.attach.connection import Connection
from hybrid.sources.attach.frames import Frame
from hybrid.sources.attach.godot.installation import PROJECT_FILE, is_installed
from hybrid.sources.attach.handshake import IncompatibleError

_QUIT_SECONDS = 15
_SHOWN_LOG_LINES = 8


class Launcher:
    def __init__(self, project_dir: Path) -> None:
        """Raises OSError if there is no Godot, or no project with the plug-in."""
        if not (project_dir / PROJECT_FILE).is_file():
            raise FileNotFoundError(f"Only Godot can be launched, and {project_dir} has no {PROJECT_FILE}.")
        if not is_installed(project_dir):
            raise FileNotFoundError(advice(project_dir))
        program = find_program()
        window = [] if _has_display() else ["--headless"]
        self._command = [program, "--editor", "--path", str(project_dir), *window, "--", "--hybrid-launched"]
        self._process: subprocess.Popen[bytes] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._starting = False

    def keep_running(self) -> None:
        """Start Godot unless ours is running. Raises IncompatibleError if that ended as it started."""
        if self._process and self._process.poll() is None:
            return
        if self._process and self._starting:
            self._starting = False
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").splitlines()[-_SHOWN_LOG_LINES:]
            raise IncompatibleError(
                "\n".join([f"Godot ended with status {self._process.returncode}", *lines])
            )
        self._log.truncate(self._log.seek(0))
        self._starting = True
        # In a session of its own, Ctrl-C reaches only Hybrid, which rolls back and then ends the editor.
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )

    def connected(self) -> None:
        self._starting = False

    def close(self, connection: Connection | None) -> None:
        """An editor that the user had open is left running."""
        if self._process and self._process.poll() is None:
            if connection and not connection.ending:
                for scene in connection.unsaved:
                    announce(
                        f"Godot is ending, and the changes to {scene} are lost: no script called save_scene."
                    )
                connection.send(Frame.of("quit"))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_QUIT_SECONDS)
            self._process.kill()
            self._process.wait()
        self._log.close()


def find_program() -> str:
    """Raises OSError if there is no Godot."""
    name = os.environ.get("HYBRID_GODOT") or "godot"
    if (program := shutil.which(os.path.expanduser(name))) is None:
        raise FileNotFoundError(
            f"Cannot find the program {name}. Put Godot on the path, or set HYBRID_GODOT to its file."
        )
    return program


def advice(project_dir: Path) -> str:
    """What to do when no editor answers, if the project is Godot's."""
    if not (project_dir / PROJECT_FILE).is_file():
        return ""
    if not is_installed(project_dir):
        return f"The project lacks Hybrid's plug-in. Add it with: hybrid install godot {project_dir}"
    return "Open the project in Godot 4.5 or later, or add --launch."


def _has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return not os.environ.get("CI")
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
