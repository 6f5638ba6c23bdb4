"""Real MCP clients change a Godot project and play it, through what `hybrid init` wrote. Too big for CI.

    npm install --prefix DIR @anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai
    npm install --prefix DIR/2 @opencode/cli
    python -m tests.project.real_clients DIR [claude|codex|gemini|opencode|opencode2]...

For Linux. Each client gets an empty environment and a scratch home, in a network namespace that has only
loopback. Its model is a server there, which asks for one script and then ends the turn. The project is in a
git repository whose tracked files list a server of the team's.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.godot.editors import GodotEditor
from tests.support import ROOT

SCRIPT = """\
create_scene("res://town.tscn")
create_node("Camera3D", name="Eye", properties={"position": [0, 0, 4]})
create_node("CSGBox3D", name="Crate")
start_game("res://town.tscn")
print("Played", 7070 * step_game(6).frame)
capture_game()
"""
PRINTED = "Played 42420"
TASK = "Add a crate, and play the game."
TEAM_TOOL = "team_tool"


def claude(home, project, url):
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
    off = ("AUTOUPDATER", "TELEMETRY", "ERROR_REPORTING")
    env |= {f"DISABLE_{each}": "1" for each in off} | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return ["--print", TASK, "--allowedTools", "mcp__hybrid__run_python"], env


def codex(home, project, url):
    settings = f"""\
model = "gpt-6.2-sol"  # one that Codex gives nothing but its own code mode
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[projects."{project}"]
trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
"""
    write(home / ".codex/config.toml", settings)
    # `codex exec` has nobody to ask, and starts its turn without a server that takes over a second to start.
    unattended = ['default_tools_approval_mode="approve"', "required=true"]
    return ["exec", *(f"--config=mcp_servers.hybrid.{key}" for key in unattended), TASK], {}


def gemini(home, project, url):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    env = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    allowed = ["--allowed-tools", "mcp_hybrid_run_python,activate_skill"]
    return ["--model", "gemini-2.5-pro", *allowed, "--prompt", TASK], env


def opencode(home, project, url):
    model = {"attachment": True, "modalities": {"input": ["text", "image"], "output": ["text"]}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"m": model},
    }
    settings = {
        "autoupdate": False,
        "share": "disabled",
        "model": "scripted/m",
        "provider": {"scripted": provider},
    }
    write(home / ".config/opencode/opencode.json", json.dumps(settings))
    switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE", "CLAUDE_CODE")
    return ["run", TASK], {f"OPENCODE_DISABLE_{switch}": "true" for switch in switches}


def opencode2(home, project, url):
    arguments, env = opencode(home, project, url)
    return [*arguments, "--standalone"], env


CLIENTS = {  # its name for `hybrid init`, and its program below DIR
    claude: ("claude-code", "node_modules/@anthropic-ai/claude-code-linux-*/claude"),
    codex: ("codex", "node_modules/.bin/codex"),
    gemini: ("gemini", "node_modules/.bin/gemini"),
    opencode: ("opencode", "node_modules/opencode-linux-*/bin/opencode"),
    opencode2: ("opencode", "2/node_modules/@opencode/cli-linux-*/bin/opencode"),
}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.dumps(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.server.requests.append(request)
        offered = re.search(r'"name": "([\w-]*run_python)"', request)
        name = offered[1] if offered and "7070" not in request else None
        if not offered and '"name": "glob"' in request and len(self.server.requests) < 30:
            time.sleep(1)  # OpenCode 2 begins before its servers are up, so the model looks around first
            name = "glob"
        forms = {"responses": responses, "chat": chat, "messages": messages, "": generate_content}
        reply = next(form for word, form in forms.items() if word in self.path)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in reply(name):
            heading = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{heading}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def messages(name):
    block = (
        {"type": "tool_use", "id": "1", "name": name, "input": {}} if name else {"type": "text", "text": ""}
    )
    call = {"type": "input_json_delta", "partial_json": json.dumps({"code": SCRIPT})}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message | {"id": name or "2"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": call if name else {"type": "text_delta", "text": "Done."},
        },
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if name else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def responses(name):
    call = {"type": "function_call", "call_id": "1", "namespace": "mcp__hybrid", "name": name}
    text = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    item = call | {"arguments": json.dumps({"code": SCRIPT})} if name else text
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "1"}},
    ]


def chat(name):
    arguments = {"pattern": f"*.{uuid.uuid4()}"} if name == "glob" else {"code": SCRIPT}
    call = {
        "index": 0,
        "id": str(uuid.uuid4()),
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    delta = {"tool_calls": [call]} if name else {"content": "Done."}
    return [{"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if name else "stop"}]}]


def generate_content(name):
    part = {"functionCall": {"name": name, "args": {"code": SCRIPT}}} if name else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def make_project(project, scratch):
    write(
        tools := scratch / "tools.json",
        json.dumps({"tools": [{"name": TEAM_TOOL, "inputSchema": {"type": "object"}}]}),
    )
    arguments = ["-IS", str(ROOT / "tests/mcp/unruly_server.py"), str(scratch / "calls"), f"with:{tools}"]
    write(project / "project.godot", "config_version=5\n")
    write(project / "level.tscn", '[gd_scene format=3]\n[node name="Level" type="Node"]\n')
    write(
        project / ".mcp.json",
        json.dumps({"mcpServers": {"godot": {"command": sys.executable, "args": arguments}}}),
    )
    write(
        project / "opencode.json",
        json.dumps({"mcp": {"godot": {"type": "local", "command": [sys.executable, *arguments]}}}),
    )
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", "-C", project, *command], check=True)


def converse(client, packages, scratch):
    """Returns the client's version, what it printed, and the requests that its model got."""
    home, project = scratch / "home", scratch / "my gäme"
    home.mkdir()
    make_project(project, scratch)
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        model.requests = []
        threading.Thread(target=model.serve_forever, daemon=True).start()
        arguments, env = client(home, project, f"http://127.0.0.1:{model.server_port}")
        env |= {"HOME": str(home), "PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"}

        def run(*command, **more):
            options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            return subprocess.run(
                command, cwd=project, env=env | more, text=True, timeout=200, **options
            ).stdout

        name, pattern = CLIENTS[client]
        program = min(packages.glob(pattern), key=lambda path: len(str(path)))
        output = run(sys.executable, "-m", "hybrid", "init", "--client", name, "--yes")
        version = re.search(r"\d+\.\d+\.\d+", run(program, "--version"))[0]
        godot = GodotEditor(project, display=True).start()
        try:
            output += run(program, *arguments)
        finally:
            godot.kill()
        model.shutdown()
    return version, output, model.requests


def passes(client, packages, scratch):
    version, output, requests = converse(client, packages, scratch)
    heard, scene = "".join(requests), scratch / "my gäme" / "town.tscn"
    checks = {
        "scene saved": scene.exists() and 'name="Crate"' in scene.read_text(encoding="utf-8"),
        "game played": PRINTED in heard,
        "picture reached the model": "iVBORw0KGgo" in heard or "/9j/" in heard,  # PNG or JPEG, in base64
        "skill listed": "then play the game" in heard or "hybrid/SKILL.md" in heard,
        "team's server only behind Hybrid": not re.search(f"godot[._]+{TEAM_TOOL}", heard),
    }
    print(
        f"{client.__name__} {version}: " + ", ".join(f"{check}: {holds}" for check, holds in checks.items())
    )
    if not all(checks.values()):
        print(output, requests[-1][-1500:] if requests else "")
    return all(checks.values())


def enter_own_network():
    """Start again in a network namespace that has only loopback. All that starts there ends with us."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        own = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvp("unshare", ["unshare", *own, *sys.orig_argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    enter_own_network()
    results = []
    for client in CLIENTS:
        if client.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                results.append(passes(client, Path(sys.argv[1]).resolve(), Path(scratch)))
    sys.exit(not all(results))
