"""`hybrid serve`, as a client starts it."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from mcp import Client, StdioServerParameters, types
from typer.testing import CliRunner

from hybrid import Editor, Executor
from hybrid.cli import app
from hybrid.csharp.sdk import toolchain
from tests.mcp.conftest import asynchronous, both_protocols
from tests.support import node_package, require
from tests.world import WAIT

SERVE = [sys.executable, "-m", "hybrid", "serve"]
NOISY_TOOLS = """
import os, subprocess, sys
from hybrid import Registry
os.write(1, b"loading\\n")
registry = Registry()

@registry.tool
def shout() -> int:
    print("from Python")
    sys.__stdout__.write("from a buffer")
    subprocess.run([sys.executable, "-c", "print('from a child')"])
    return 7
"""


def started(*flags):
    return StdioServerParameters(command=SERVE[0], args=[*SERVE[1:], *map(str, flags)], env=dict(os.environ))


def opening(code, **more):
    """The lines with which a client connects and runs a script."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "run_python", "arguments": {"code": code}, **more},
        },
    ]
    return [json.dumps({"jsonrpc": "2.0", **request}) + "\n" for request in requests]


async def run(client, code, language="python"):
    return (await client.call_tool(f"run_{language}", {"code": code})).content[0].text


@both_protocols
@asynchronous
async def test_both_languages_drive_the_real_filesystem_server(tmp_path, protocol):
    require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")
    server = node_package("@modelcontextprotocol/server-filesystem") / "dist" / "index.js"
    (folder := tmp_path.resolve() / "mes données").mkdir()
    config = tmp_path / "mcp.json"
    servers = {
        "files": {"command": shutil.which("node"), "args": [str(server), str(folder)]},
        "hybrid": {"command": "hybrid", "args": ["serve", "--mcp", str(config)]},
    }
    config.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
    async with Client(started("--mcp", config, "--deny", "move_*"), mode=protocol) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["read_tools", "run_python", "run_csharp"]
        assert "write_file" in tools[0].description and "move_file" not in tools[0].description
        stubs = await client.call_tool("read_tools", {"names": ["write_file"], "language": "csharp"})
        assert "WriteFile(string path, string content)" in stubs.content[0].text
        python = f"""state["folder"] = folder = {str(folder)!r}
for n in range(20): write_file(path=f"{{folder}}/{{n}}.txt", content=str(n))"""
        assert "write_file x20" in await run(client, python)
        csharp = """var folder = (string)State["folder"];
var sum = Enumerable.Range(0, 20).Sum(n => int.Parse(ReadTextFile(path: $"{folder}/{n}.txt").Content));
WriteFile(path: $"{folder}/sum.txt", content: $"Σ {sum}");"""
        assert "21 calls" in await run(client, csharp, "csharp")
        failed = await run(
            client, 'create_directory(path=folder + "/new"); read_text_file(path=folder + "/no")'
        )
        assert "ENOENT" in failed and "Not undone, so do not repeat: create_directory" in failed
    assert (folder / "sum.txt").read_text(encoding="utf-8") == "Σ 190"


def test_nothing_strays_onto_stdout_and_a_missing_dotnet_is_explained(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY_TOOLS, encoding="utf-8")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    env = os.environ | {"HYBRID_DOTNET": str(tmp_path)}
    with subprocess.Popen([*SERVE, "--tools", tmp_path / "noisy.py"], text=True, env=env, **pipes) as process:
        process.stdin.writelines(opening("shout()"))
        process.stdin.flush()
        greeting, answer = (json.loads(process.stdout.readline())["result"] for _ in range(2))
        rest, log = process.communicate(timeout=WAIT)
    assert (process.returncode, rest) == (0, "") and answer["content"][0]["text"].startswith("7\n")
    assert "Only Python is offered" in greeting["instructions"]
    for words in (
        "loading",
        "from Python",
        "from a buffer",
        "from a child",
        "Offering only Python. HYBRID_DOTNET",
    ):
        assert words in log


@asynchronous
async def test_a_slow_server_joins_after_initialize_and_its_shapes_are_kept_in_the_project(unruly, tmp_path):
    (config := tmp_path / "mcp.json").write_text(json.dumps({"slow": unruly.entry()}), encoding="utf-8")
    (held := unruly.journal.with_suffix(".held")).touch()
    changed = asyncio.Event()

    async def notice(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    command = started("--mcp", config, "--mode", "python", "--project", tmp_path, "--editor")
    async with Client(command, mode="legacy", message_handler=notice) as client:
        assert "'slow' is unavailable: it has not answered yet" in client.instructions
        assert "not answered yet" in await run(client, "peek()")
        held.unlink()
        await asyncio.wait_for(changed.wait(), WAIT)
        text = await run(client, 'place_object("cube", [0, 0, 0]); peek().tool')
        assert text.startswith('"peek"') and "slow: Save often." in text
    assert '"peek"' in (tmp_path / ".hybrid" / "shapes.json").read_text(encoding="utf-8")


def test_a_client_that_leaves_in_mid_call_gets_no_traceback_and_leaves_no_server(unruly, tmp_path):
    (config := tmp_path / "mcp.json").write_text(
        json.dumps({"a": unruly.entry("stubborn")}), encoding="utf-8"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SERVE, "--mcp", config, "--mode", "python"], text=True, **pipes) as process:
        process.stdin.writelines(opening("stall()", _meta={"progressToken": 1}))
        process.stdin.flush()
        assert any("baking" in line for line in process.stdout)
        servers = psutil.Process(process.pid).children(recursive=True)
        process.stdin.close()
        assert any("cancelled" in unruly.calls or time.sleep(0.05) for _ in range(20 * WAIT))
        if sys.platform != "win32":
            process.terminate()  # as clients do when it has not ended at once
        log = process.stderr.read()
    assert "Traceback" not in log and "loop is closed" not in log and process.returncode == 0
    assert servers and psutil.wait_procs(servers, WAIT)[1] == []


@asynchronous
async def test_over_http_the_editor_resumes_its_file_and_saves_each_script(tmp_path):
    editor, out = Editor(), tmp_path / "level.glb"
    with Executor(editor.registry) as executor:
        executor.run('place_object("tree", [0, 0, 0])')
    editor.save(out)
    command = [*SERVE, "--http", "0", "--out", out, "--mode", "python"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            async with Client(re.search(r"http://\S+", process.stderr.readline())[0]) as client:
                await run(client, 'place_object("cube", [1, 0, 0])')
                await run(client, 'place_object("cube", [2, 0, 0]); 1/0')
                assert sorted(node.name for node in Editor(out).snapshot().nodes.values()) == ["cube", "tree"]
        finally:
            process.terminate()
        assert "Traceback" not in process.communicate(timeout=WAIT)[1]
    assert process.returncode == 0 or sys.platform == "win32"
    assert [path.name for path in tmp_path.iterdir()] == ["level.glb"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--host", "studio.example"], "needs a token"),
        (["--mcp", "missing.json"], "cannot read"),
        (["--mcp", "missing.json", "--effect", "get_*"], "the effect of 'get_*' must be one of"),
        (["--mode", "python"], "cannot listen on 127.0.0.1"),
    ],
)
def test_bad_usage_exits_2(flags, words, monkeypatch):
    monkeypatch.delenv("HYBRID_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = CliRunner().invoke(app, ["serve", "--http", str(taken.getsockname()[1]), *flags])
    assert ran.exit_code == 2 and words in ran.output
