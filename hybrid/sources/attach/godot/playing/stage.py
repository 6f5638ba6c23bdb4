"""The folder from which a game runs: a copy of the project, with what is unsaved in its place.

So the game sees the editor's present state and gets settings of its own, and the project is not touched.
It is below Godot's data folder, because only there can a project's settings put `user://`. Between two games
the copy waits there under the project's name. A stage takes it by renaming it, so no two games share one.
"""

import contextlib
import hashlib
import itertools
import json
import os
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.godot.installation import PLUGIN_FOLDER, PROJECT_FILE
from hybrid.sources.attach.godot.playing import mirror
from hybrid.sources.attach.godot.program import find_program
from hybrid.sources.attach.link import Link

_HOME = "hybrid-play"
_SPARE = "copy."
_SPARE_SECONDS = 7 * 24 * 3600
_OVERRIDES = "override.cfg"
_MAIN = f"res://{PLUGIN_FOLDER.as_posix()}/play/main.gd"
_SETTINGS = {
    "application/config/use_custom_user_dir": True,
    "application/boot_splash/show_image": False,
    "application/boot_splash/minimum_display_time": 0,
    "application/run/disable_stdout": False,
    "application/run/disable_stderr": False,
    "application/run/low_processor_mode": False,
    "debug/file_logging/enable_file_logging.pc": False,
    "display/window/size/mode": 0,
    "display/window/size/no_focus": True,
    "display/window/size/borderless": True,
    "display/window/size/always_on_top": False,
    "display/window/subwindows/embed_subwindows": True,
    "rendering/driver/threads/thread_model": 1,
}
_WINDOW = ("--windowed", "--resolution", "1x1", "--disable-vsync")
"""Godot makes a window only on a screen. It is tiny until the game's end of the link has moved it away."""


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]
    user_folder: str
    """Where `user://` must be, below Godot's data folder."""


class Stage:
    """Raises ToolError if the editor has no such scene, or the folder cannot be made."""

    def __init__(self, link: Link, scene: str, context: RunContext) -> None:
        self._name = f"{_HOME}/{os.getpid()}-{secrets.token_hex(4)}"
        editor = link.call("prepare_game", {"scene": scene, "folder": f"{self._name}/unsaved"}, context)
        self.scene: str = editor["scene"]
        self.rate: int = editor["rate"]
        """Physics frames in a second."""
        self._project, self._unsaved = link.project.absolute(), Path(editor["folder"])
        self.folder = self._unsaved.parent
        self._copy = self.folder / "project"
        self._mirror = mirror.Mirror([self._project, self._unsaved], self._copy)
        self._spare = self.folder.with_name(_SPARE + hashlib.sha256(bytes(self._project)).hexdigest()[:16])
        self._title: str = editor["title"]
        self._window_options: list[str] = editor["window_options"]
        self._launches = itertools.count(1)
        try:
            _remove_abandoned(self.folder.parent)
            self._program, self._environment = _program_of(editor["process"], editor["executable"])
            self._settings = {PROJECT_FILE: (self._unsaved / PROJECT_FILE).read_bytes()}
            if (self._project / _OVERRIDES).is_file():
                self._settings[_OVERRIDES] = (self._project / _OVERRIDES).read_bytes()
            with contextlib.suppress(OSError):
                self._spare.rename(self._copy)
            self._copy.mkdir(exist_ok=True)
        except OSError as error:
            self.remove()
            raise ToolError(f"The game cannot be prepared: {error}") from error

    @property
    def can_draw(self) -> bool:
        """On Linux there can be a display though the editor does not use it."""
        return bool(self._window_options or self._environment.get("DISPLAY"))

    def launch(self, window: bool) -> Launch:
        """Each launch gets an empty `user://`, and none of what an earlier one wrote to `res://`."""
        user = f"user-{next(self._launches)}"
        settings = _SETTINGS | {
            "application/config/name": self._title or "Game",  # without a name, Godot ignores the next one
            "application/config/custom_user_dir_name": f"{self._name}/{user}",
        }
        parts = [
            (*key.split("/", 1), json.dumps(value, ensure_ascii=False)) for key, value in settings.items()
        ]
        text = "".join(f"\n[{section}]\n{key}={value}\n" for section, key, value in parts)
        for name, original in self._settings.items():
            (self._unsaved / name).write_bytes(original + text.encode())
        self._mirror.update()
        if window:  # compiling the shaders again would add seconds to each start
            (cache := self.folder.parent / "shader_cache").mkdir(exist_ok=True)
            (self.folder / user).mkdir()
            mirror.link(cache, self.folder / user / cache.name)
        display = [*_WINDOW, *self._window_options] if window else ["--headless"]
        options = ["--fixed-fps", str(self.rate), "--audio-driver", "Dummy", "--script", _MAIN]
        command = [*self._program, "--path", str(self._copy), *display, *options]
        return Launch(command, self._environment, f"{self._name}/{user}")

    def overwritten(self) -> list[str]:
        """The project's files that have changed during the play, of those that the game can reach."""
        files = (file for file in self._mirror.written_through() if file.is_relative_to(self._project))
        return [f"res://{file.relative_to(self._project).as_posix()}" for file in files]

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            os.utime(self._copy)
            self._copy.rename(self._spare)
        shutil.rmtree(self.folder, ignore_errors=True)  # it follows neither links nor junctions


def _program_of(process_id: int, executable: str) -> tuple[list[str], dict[str, str]]:
    """How the editor was started, and its environment, which knows the display even if Hybrid's does not."""
    with contextlib.suppress(psutil.Error, OSError, ValueError):
        editor = psutil.Process(process_id)
        if os.path.samefile(editor.exe(), executable):
            program = [executable]
            if Path(executable).name.startswith("ld-"):  # a loader, whose options come before Godot's file
                arguments = editor.cmdline()[1:]
                files = [Path(editor.cwd(), argument).is_file() for argument in arguments]
                program += arguments[: files.index(True) + 1]
            return program, editor.environ()
    return [find_program()], dict(os.environ)  # the editor is in a sandbox, such as Flatpak's


def _remove_abandoned(home: Path) -> None:
    """Remove the folders of Hybrids that were killed, and the copies that nobody is going to use."""
    for folder in home.glob("*-*"):
        if (owner := folder.name.partition("-")[0]).isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    for folder in home.glob(f"{_SPARE}*"):
        with contextlib.suppress(OSError):
            has_project = (folder / mirror.IMPORTS).exists()  # that is a link
            if not has_project or time.time() - folder.stat().st_mtime > _SPARE_SECONDS:
                shutil.rmtree(folder)
