"""A real Godot editor on a copy of `project/`, and a way to act as its user."""

import difflib
import json
import os
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

import psutil

from hybrid.sources.attach.godot import install_files

TEMPLATE = Path(__file__).parent / "project"
PATIENCE_SECONDS = 200


def find_godot():
    return shutil.which(os.environ.get("HYBRID_GODOT") or "godot")


def make_project(folder):
    shutil.copytree(TEMPLATE, folder, dirs_exist_ok=True)
    return install_plugin(folder)


def install_plugin(folder):
    for path, content in install_files(folder).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return folder


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)


def difference(before, after):
    """Empty for equal texts. It reads better than pytest's own comparison of two scene files."""
    return "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True)))


def files_of(project):
    """Each of the project's own files with its bytes, and each folder with None."""
    found = {}
    for folder, folders, names in os.walk(project):
        top = Path(folder).relative_to(project)
        folders[:] = [name for name in folders if name not in (".godot", ".hybrid", ".git")]
        found |= {(top / name).as_posix(): None for name in folders}
        own = [name for name in names if name not in (".log", ".answer")]
        found |= {(top / name).as_posix(): Path(folder, name).read_bytes() for name in own}
    return found


def changed_files(project, before):
    now = files_of(project)
    return sorted(path for path in now | before if now.get(path, False) != before.get(path, False))


def put_back(project, before):
    for path in reversed(changed_files(project, before)):
        file = project / path
        if path not in before:
            file.unlink() if file.is_symlink() or file.is_file() else file.rmdir()
        elif before[path] is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(before[path])


class GodotEditor:
    def __init__(self, project, *, display=False, environment=None):
        self.project = project
        self._environment = environment or {}
        self.baseline = (project / "level.tscn").read_bytes().decode()
        self._log = project / ".log"
        self._command = [find_godot(), "--editor", "--path", project, "--headless"]
        if display:
            self._command = ["xvfb-run", "-a", *self._command[:-1], "--audio-driver", "Dummy"]

    def start(self, tries=2):
        endpoint = self.project / ".hybrid" / "editor.json"
        endpoint.unlink(missing_ok=True)
        with self._log.open("ab") as log:
            start = len(self.log)
            self.process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | self._environment,
                restore_signals=False,  # so a write past a limit on file sizes fails, as on a full disk
            )
        broken = 'Failed to load script "res://addons/hybrid/'
        wait_until(
            lambda: endpoint.exists() or self.process.poll() is not None or broken in self.log[start:],
            "the plug-in",
        )
        if not endpoint.exists():
            self.kill()
            if tries > 1 and "std::system_error" in self.log[start:]:  # the race that launcher.py names
                return self.start(tries - 1)
            raise AssertionError(self.log[start:][:3000])
        return self

    def kill(self):
        if self.process.poll() is None:
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.terminate()
            self.process.kill()
        self.process.wait()

    @property
    def endpoint(self):
        return json.loads((self.project / ".hybrid" / "editor.json").read_bytes())

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def user(self, code):
        """Runs the body of a GDScript function, which has `root` and `user` (see user.gd)."""
        answer, draft = self.project / ".answer", self.project / ".draft"
        answer.unlink(missing_ok=True)
        draft.write_text(textwrap.dedent(code).strip().replace("    ", "\t"), encoding="utf-8")
        draft.rename(self.project / ".request")
        self._wait_for(answer)
        outcome = json.loads(answer.read_bytes())
        assert "value" in outcome, self.log[-2000:]
        return outcome["value"]

    def choose(self, item):
        """Chooses Undo or Redo, and waits until the editor has followed."""
        self.user(f"""
            user.choose("{item}")
            while load("res://addons/hybrid/undo/action.gd").busy:
                await user.get_tree().process_frame
        """)

    def saved(self):
        """Saves the open scene as the user would, and returns the file's text."""
        path = self.user("""
            await user.get_tree().process_frame
            EditorInterface.save_scene_as(root.scene_file_path, false)
            return root.scene_file_path
        """)
        return (self.project / path.removeprefix("res://")).read_bytes().decode()

    def assert_saves_as(self, expected):
        differences = difference(expected, self.saved())
        assert not differences, differences

    def reopen(self):
        """Closes all scenes, and opens level.tscn as it was at first."""
        self.user("""
            while EditorInterface.get_edited_scene_root():
                EditorInterface.close_scene()
        """)
        (self.project / "level.tscn").write_bytes(self.baseline.encode())
        self.user('EditorInterface.open_scene_from_path("res://level.tscn")')

    def _wait_for(self, path):
        wait_until(lambda: path.exists() or self.process.poll() is not None, path.name)
        assert path.exists(), self.log[-3000:]
