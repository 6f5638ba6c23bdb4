"""Runs Godot by itself on a project, for the judges and for the mode `files`."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hybrid.sources.attach.godot.program import find_program

_HOMES = ("HOME", "APPDATA", "XDG_DATA_HOME")
_MOST_OUTPUT_BYTES = 1_000_000


def run_godot(project: Path, arguments: Sequence[str], *, window: bool = False, seconds: float = 300) -> str:
    """All that it printed. Its `user://` is a new folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, tempfile.TemporaryFile() as log:
        screen = ["--audio-driver", "Dummy"] if window else ["--headless"]
        ending = ""
        try:
            subprocess.run(
                [find_program(), "--no-header", "--path", str(project), *screen, *arguments],
                env=os.environ | dict.fromkeys(_HOMES, home),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            ending = f"\nGodot was ended after {seconds:g} s."
        log.seek(0)
        return log.read(_MOST_OUTPUT_BYTES).decode(errors="replace") + ending


def import_project(project: Path) -> None:
    run_godot(project, ["--import"])
