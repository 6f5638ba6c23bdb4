"""The same nodes placed by a script and through the MCP server `godot-ai`, in one editor with both plug-ins.

HYBRID_BENCH_GODOT_AI names a checkout of `godot-ai` 2.4.2, which is installed in that folder's `.venv`.
"""

import contextlib
import functools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client

from benchmarks.godot import SCRIPT, live_editor
from benchmarks.timing import medians_of_turns, seconds_of
from tests.godot.editors import GodotEditor, wait_until

CHECKOUT = os.environ.get("HYBRID_BENCH_GODOT_AI", "")

Call = Callable[[str, dict[str, Any]], Any]

_NODES = 200
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_SETTINGS = {
    "GODOT_AI_ALLOW_HEADLESS": "1",
    "GODOT_AI_MODE": "dev",  # or else the plug-in asks the internet for updates
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}
_ENABLE = """
EditorInterface.get_editor_settings().set_setting("godot_ai/http_port", {http})
EditorInterface.get_editor_settings().set_setting("godot_ai/ws_port", {ws})
EditorInterface.set_plugin_enabled("godot_ai", true)
"""
_PLACES = 'return root.find_children("House*").map(func(node: Node3D) -> float: return node.position.x)'


def placing(rounds: int = 5) -> dict[str, float]:
    """Median seconds for a script, for separate calls and for one batch. Each has a freshly opened scene."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "home").mkdir()
        environment = dict.fromkeys(_HOMES, str(folder / "home")) | _SETTINGS
        shutil.copytree(Path(CHECKOUT, "plugin", "addons"), folder / "project" / "addons")
        godot, run = stack.enter_context(live_editor(folder / "project", environment))
        call = stack.enter_context(_server(godot, environment))
        godot.reopen()
        root = godot.user("return root.name")
        contenders = {
            "hybrid": lambda: run(SCRIPT.format(count=_NODES)),
            "calls": lambda: _separately(call),
            "batch": lambda: _as_batch(call, root),
        }

        def turn(name: str) -> float:
            godot.reopen()
            seconds = seconds_of(contenders[name])
            if godot.user(_PLACES) != list(range(_NODES)):
                raise RuntimeError(f"The contender {name!r} did not place the nodes.")
            return seconds

        return medians_of_turns(rounds, {name: functools.partial(turn, name) for name in contenders})


def _separately(call: Call) -> None:
    for number in range(_NODES):
        call("node_set_property", _position(call("node_create", _node(number))["path"], number))


def _as_batch(call: Call, root: str) -> None:
    commands = []
    for number in range(_NODES):
        commands.append({"command": "create_node", "params": _node(number)})
        commands.append({"command": "set_property", "params": _position(f"/{root}/House{number}", number)})
    call("batch_execute", {"commands": commands})


def _node(number: int) -> dict[str, Any]:
    return {"type": "MeshInstance3D", "name": f"House{number}"}


def _position(path: str, number: int) -> dict[str, Any]:
    return {"path": path, "property": "position", "value": {"x": number, "y": 0, "z": 2}}


@contextlib.contextmanager
def _server(godot: GodotEditor, environment: dict[str, str]) -> Iterator[Call]:
    """Over HTTP, as its plug-in would start it, but on free ports, so that it meets no other server."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        http, ws = one.getsockname()[1], other.getsockname()[1]
    program = Path(CHECKOUT, ".venv", "Scripts" if sys.platform == "win32" else "bin", "godot-ai")
    command = [program, "--transport", "streamable-http", "--port", str(http), "--ws-port", str(ws)]
    with contextlib.ExitStack() as stack:
        quiet = subprocess.DEVNULL
        server = subprocess.Popen(command, env=os.environ | environment, stdout=quiet, stderr=quiet)
        stack.enter_context(server)
        stack.callback(server.kill)
        wait_until(lambda: _listens(http), "godot-ai's server")
        godot.user(_ENABLE.format(http=http, ws=ws))
        portal = stack.enter_context(start_blocking_portal())
        client = stack.enter_context(
            portal.wrap_async_context_manager(Client(f"http://127.0.0.1:{http}/mcp"))
        )

        def call(tool: str, arguments: dict[str, Any]) -> Any:
            if (result := portal.call(client.call_tool, tool, arguments)).is_error:
                raise RuntimeError(result.content)
            return result.structured_content

        wait_until(lambda: call("session_manage", {"op": "list"})["sessions"], "godot-ai's plug-in")
        yield call


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
