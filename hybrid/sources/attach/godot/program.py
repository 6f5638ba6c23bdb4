"""Finds the Godot program on this machine."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_NEW_PROCESS_GROUP = 0x200  # `subprocess` has this constant only on Windows

DETACHED: dict[str, Any] = (
    {"creationflags": _NEW_PROCESS_GROUP} if sys.platform == "win32" else {"start_new_session": True}
)
"""Keywords for `Popen` with which Ctrl-C reaches only Hybrid, which rolls back and then ends Godot."""

_NAMES = ("godot", "godot4", "godot-mono")
_STEAM = "steamapps/common/Godot Engine"
_PLACES = {
    "win32": (
        "$LOCALAPPDATA/Microsoft/WinGet/Packages/GodotEngine.*/**/Godot*.exe",
        "~/scoop/apps/godot*/current/godot*.exe",
        "$ProgramData/chocolatey/lib/godot*/tools/**/Godot*.exe",
        "$ProgramFiles/Godot*/Godot*.exe",
        f"${{ProgramFiles(x86)}}/Steam/{_STEAM}/godot*.exe",
    ),
    "darwin": (
        "/Applications/Godot*.app",
        "~/Applications/Godot*.app",
        f"~/Library/Application Support/Steam/{_STEAM}/Godot*.app",
    ),
    "linux": (
        "~/.local/share/flatpak/exports/bin/org.godotengine.Godot*",
        "/var/lib/flatpak/exports/bin/org.godotengine.Godot*",
        "/snap/bin/godot*",
        f"~/.local/share/Steam/{_STEAM}/godot*",
    ),
}
"""Where installers put it. Downloads is not among them, since nobody has chosen to run what lies there."""


def find_program() -> str:
    """The one that HYBRID_GODOT names, or that is on the path, or else the newest that is installed.

    Raises OSError if there is none.
    """
    if named := os.environ.get("HYBRID_GODOT"):
        if program := _program_at(os.path.expanduser(named.strip('"'))):
            return program
        raise FileNotFoundError(f"Cannot find the program {named}. Set HYBRID_GODOT to Godot's file.")
    if program := next(filter(None, map(shutil.which, _NAMES)), None) or max(
        _installed(), key=_version, default=None
    ):
        return program
    raise FileNotFoundError(
        "Cannot find Godot on the path, or where installers put it. Set HYBRID_GODOT to its file."
    )


def _program_at(name: str) -> str | None:
    """On macOS, what looks like the program is a folder."""
    bundled = Path(name, "Contents", "MacOS", "Godot")
    return shutil.which(str(bundled) if bundled.is_file() else name)


def _installed() -> Iterator[str]:
    for place in _PLACES.get(sys.platform, _PLACES["linux"]):
        start, _, rest = place.partition("/")
        folder = glob.escape(os.path.expanduser(os.path.expandvars(start)))
        for path in glob.glob(f"{folder}/{rest}", recursive=True):
            # Windows's console wrapper starts the editor as a child, which would outlive it.
            if "console" not in Path(path).name and (program := _program_at(path)):
                yield program


def _version(program: str) -> list[int]:
    """A name with no version, as Steam and Homebrew give it, is taken for the oldest that Hybrid supports."""
    found = re.search(r"godot\D{0,8}(\d+(?:\.\d+)+)", program, re.IGNORECASE)
    return [int(number) for number in found[1].split(".")] if found else [4, 5]
