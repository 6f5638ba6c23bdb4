"""Runs the real MCP servers of the editors: with no telemetry, in a scratch home, and off the network.

HYBRID_TEST_SERVERS names a folder that holds a virtual environment for each, named after its package.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil

from tests.support import require

START_SECONDS = 120
# The add-on looks for a command every 50 ms, and each tool call takes several. So that a test's hundreds of
# calls take seconds and not minutes, this looks more often, and shows no viewport to be drawn in software.
_START_BLENDER = """
import addon_utils, bpy
for area in bpy.context.screen.areas:
    area.type = "INFO"
addon_utils.enable("addon", default_set=True)
bpy.context.scene.blendermcp_port = {port}
def hurry():
    if getattr(getattr(bpy.types, "blendermcp_server", None), "running", False):
        open({ready!r}, "w").close()
        bpy.types.blendermcp_server._drain_command_queue()
    return 0.001
bpy.app.timers.register(hurry, persistent=True)
"""


def installed(package):
    folder = os.environ.get("HYBRID_TEST_SERVERS")
    require(folder and Path(folder, package).is_dir(), f"{package} (in HYBRID_TEST_SERVERS)")
    return Path(folder, package)


class Island:
    """Programs that reach only one another. Where the system has no network namespaces, they use ours."""

    def __init__(self, home):
        self.home, self._processes, self._enter = home, [], []
        places = dict.fromkeys(("HOME", "APPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "TMPDIR"), str(home))
        quiet = {
            "DISABLE_TELEMETRY": "true",
            "BLENDERMCP_NO_UPDATE_CHECK": "1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        self.env = places | quiet
        if shutil.which("unshare") and shutil.which("nsenter"):
            hold = ["unshare", "-rn", "sh", "-c", "ip link set lo up && echo up && exec cat"]
            holder = self.start(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            if holder.stdout.readline():
                self._enter = ["nsenter", "-t", str(holder.pid), "-U", "-n", "--preserve-credentials"]

    def entry(self, package, program, **more):
        command, *args = [*self._enter, str(installed(package) / "bin" / program)]
        return {"command": command, "args": args, **more, "env": self.env | more.get("env", {})}

    def start(self, command, env=None, **options):
        env = {
            "PATH": os.pathsep.join(["/usr/bin", "/usr/sbin", os.environ["PATH"]]),
            **self.env,
            **(env or {}),
        }
        options.setdefault("stdout", subprocess.DEVNULL)
        self._processes.append(subprocess.Popen([*self._enter, *command], env=env, **options))
        return self._processes[-1]

    def close(self):
        for process in reversed(self._processes):
            with process, contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
        for detached in psutil.process_iter():  # godot-ai leaves a backend running
            with contextlib.suppress(psutil.Error):
                if detached.environ().get("HOME") == str(self.home):
                    detached.terminate()


class Blender:
    """Blender with the server's add-on, on a virtual screen: the add-on does not work in the background."""

    def __init__(self, home):
        (self._addon,) = installed("mcp-for-blender").glob("lib/*/site-packages/blender_mcp/bundled")
        self._program = require(shutil.which("blender"), "Blender")
        screen = [require(shutil.which("Xvfb"), "Xvfb"), "-displayfd", "1", "-screen", "0", "640x480x24"]
        self._screen = subprocess.Popen([*screen, "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True)
        self._display = f":{self._screen.stdout.readline().strip()}"
        self._island = Island(home)
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self._port = unused.getsockname()[1]

    def entry(self, **more):
        address = {"BLENDER_HOST": "localhost", "BLENDER_PORT": str(self._port)}
        return self._island.entry("mcp-for-blender", "mcp-for-blender", env=address, **more)

    def start(self):
        ready, addons = self._island.home / "ready", self._island.home / "scripts" / "addons"
        ready.unlink(missing_ok=True)
        addons.mkdir(parents=True, exist_ok=True)
        shutil.copy(self._addon / "addon.py", addons)
        script = _START_BLENDER.format(port=self._port, ready=str(ready))
        self._process = self._island.start(
            [self._program, "--factory-startup", "-noaudio", "--python-expr", script],
            env={"DISPLAY": self._display, "BLENDER_USER_SCRIPTS": str(addons.parent)},
        )
        deadline = time.monotonic() + START_SECONDS
        while not ready.exists():
            assert self._process.poll() is None and time.monotonic() < deadline, "Blender did not start"
            time.sleep(0.1)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self._island.close()
        with self._screen:
            self._screen.terminate()
