"""Real MCP clients run a script through the entry that `hybrid init` wrote. For Linux; too big for CI.

    npm install --prefix DIR @openai/codex @google/gemini-cli opencode-ai
    python -m tests.project.real_clients DIR [CLIENT...]

Each gets an empty environment and a scratch home, in a network namespace that has only loopback.
Its model is a server there, which asks for one script and then ends the turn.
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
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from hybrid import Editor, Executor

SCRIPT = 'for i in range(20): place_object("crate", [2 * i, 0, 0], name=f"Crate{i}")\nprint(6 * 7070)'
PRINTED = "42420"
TASK = "Place twenty crates."


def codex(home, project, url):
    settings = f"""\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
"""
    write(home / ".codex/config.toml", settings)
    # `codex exec` has nobody to ask, and starts its turn without a server that takes over a second to start.
    unattended = ['default_tools_approval_mode="approve"', "required=true"]
    return [
        "exec",
        "--skip-git-repo-check",
        *(f"--config=mcp_servers.hybrid.{key}" for key in unattended),
        TASK,
    ], {}


def gemini(home, project, url):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    env = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["--model", "gemini-2.5-pro", "--allowed-tools", "mcp_hybrid_run_python", "--prompt", TASK], env


def opencode(home, project, url):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"m": {}}}
    settings = {
        "autoupdate": False,
        "share": "disabled",
        "model": "scripted/m",
        "provider": {"scripted": provider},
    }
    write(home / ".config/opencode/opencode.json", json.dumps(settings))
    switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE", "CLAUDE_CODE")
    return ["run", TASK], {f"OPENCODE_DISABLE_{switch}": "true" for switch in switches}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(json.dumps(body))
        offered = re.search(r'"name": "([\w-]*run_python)"', json.dumps(body.get("tools")))
        name = offered[1] if offered and "Crate{i}" not in json.dumps(body) else None
        reply = responses if "responses" in self.path else chat if "chat" in self.path else generate_content
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in reply(name)).encode())

    def log_message(self, *arguments):
        pass


def responses(name):
    call = {"type": "function_call", "call_id": "1", "namespace": "mcp__hybrid", "name": name}
    text = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    item = call | {"arguments": json.dumps({"code": SCRIPT})} if name else text
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "1"}},
    ]


def chat(name):
    call = {"index": 0, "id": "1", "function": {"name": name, "arguments": json.dumps({"code": SCRIPT})}}
    delta = {"tool_calls": [call]} if name else {"content": "Done."}
    return [{"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if name else "stop"}]}]


def generate_content(name):
    part = {"functionCall": {"name": name, "args": {"code": SCRIPT}}} if name else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def passes(client, packages, scratch):
    home, project = scratch / "home", scratch / "my gäme"
    project.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        model.requests = []
        threading.Thread(target=model.serve_forever, daemon=True).start()
        arguments, env = client(home, project, f"http://127.0.0.1:{model.server_port}")
        env |= {"HOME": str(home), "PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"}

        def run(*command):
            options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            return subprocess.run(command, cwd=project, env=env, text=True, timeout=300, **options).stdout

        program = packages / "node_modules" / ".bin" / client.__name__
        output = run(sys.executable, "-m", "hybrid", "init", "--client", client.__name__, "--yes")
        version = run(program, "--version").split()[-1]
        output += run(program, *arguments)
        model.shutdown()
    with Executor(Editor(project / "hybrid-scene.glb").registry) as executor:
        saved = executor.run("len(find_objects(limit=50).objects)").value
    heard = any(PRINTED in request for request in model.requests)
    print(
        f"| {client.__name__} {version} | {saved} of 20 objects saved | the model got the result: {heard} |"
    )
    if not (passed := heard and saved == 20):
        print(output)
    return passed


def enter_own_network():
    """Start again in a network namespace that has only loopback."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *sys.orig_argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    enter_own_network()
    results = []
    for client in (codex, gemini, opencode):
        if client.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                results.append(passes(client, Path(sys.argv[1]).resolve(), Path(scratch)))
    sys.exit(not all(results))
