"""Runs the sample editor as a user would, with the scripts beside this file in its project."""

import json
import queue
import runpy
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

from hybrid.csharp.sdk import toolchain
from tests.support import ROOT, require

PATIENCE = 60


class EditorProcess:
    """A program that takes one command a line, and answers each with a line of JSON."""

    def __init__(self, project, *command):
        self.project = project
        self._command = command

    def start(self):
        with (self.project / "log").open("w") as log:
            self.process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, encoding="utf-8"
            )
        self._lines = queue.SimpleQueue()
        threading.Thread(target=_copy_lines, args=[self.process.stdout, self._lines], daemon=True).start()
        self.expect("Ready", seconds=240)
        return self

    def expect(self, start, seconds=PATIENCE):
        """The next line of output that starts so."""
        while not (line := self._lines.get(timeout=seconds)).startswith(start):
            assert line, f"the editor has ended: {self.log}"
        return line

    def type(self, command):
        print(command, file=self.process.stdin, flush=True)
        answer = json.loads(self.expect("{"))
        assert "error" not in answer
        return answer

    def scene(self):
        """The objects and the number of undo steps, seen without Hybrid."""
        shown = self.type("show")
        return shown["objects"], shown["undo_steps"]

    def names(self):
        return [each["Name"] for each in self.scene()[0]]

    @property
    def log(self):
        return (self.project / "log").read_text(encoding="utf-8", errors="replace")

    @property
    def endpoint(self):
        return json.loads((self.project / ".hybrid/editor.json").read_bytes())

    def kill(self):
        if self.process.poll() is None:
            for editor in psutil.Process(self.process.pid).children(recursive=True):  # on Windows
                editor.kill()
        self.process.kill()
        self.process.wait(PATIENCE)
        self.process.stdin.close()


class SampleEditor(EditorProcess):
    def __init__(self, project, runtime, *options):
        start = ROOT / "examples/sample_editor/start.py"
        super().__init__(project, sys.executable, start, project, "--runtime", runtime, *options)
        shutil.copytree(Path(__file__).parent / "scripts", project / "Scripts", dirs_exist_ok=True)


def new_sample_editor(project, runtime, *options):
    require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")
    require(runtime != "mono" or shutil.which("mono"), "Mono")
    return SampleEditor(project, runtime, *options)


def require_mono():
    """The SDK, Mono's program, and its assemblies."""
    sdk = require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")
    require(shutil.which("mono"), "Mono")
    return sdk, *runpy.run_path(str(ROOT / "examples/sample_editor/start.py"))["find_mono"]()


def eventually(holds, seconds=PATIENCE):
    """Wait for what another process does in its own time."""
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def _copy_lines(stream, lines):
    with stream:
        for line in stream:
            lines.put(line)
    lines.put("")
