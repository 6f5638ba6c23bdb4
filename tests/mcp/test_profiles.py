"""A server that has moved on since its profile was written, and the settings that a server keeps."""

import json
from fnmatch import fnmatchcase

import pytest
from typer.testing import CliRunner

from hybrid import Limits, McpServers, Registry
from hybrid.cli import app
from hybrid.sources.mcp.profiles import profiles
from tests.mcp.real_servers import START_SECONDS, Island


def switching(name, *actions):
    return {"name": name, "inputSchema": {"properties": {"op": {"enum": list(actions)}}}}


TOOLS = [
    "node_create",
    "node_paint",
    "shell_run",
    switching("editor_manage", "game_eval", "quit", "editor_eval"),
    switching("script_manage", "detach", "overwrite"),
]


@pytest.fixture
def run(unruly, tmp_path):
    """Whether `hybrid run`, with nobody to ask, makes the call."""

    def run(name, call, *flags):
        (config := tmp_path / "servers.json").write_text(
            json.dumps({"a": unruly.having(name=name, tools=TOOLS)})
        )
        arguments = ["run", "-", "--language=python", "--mcp", str(config), *flags]
        result = CliRunner().invoke(app, arguments, input=call, catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        return result.exit_code == 0

    return run


@pytest.mark.parametrize(
    ("name", "call", "plain", "under_review"),
    [
        ("Godot AI attach", "node_paint(); script_manage(op='detach'); editor_manage(op='quit')", True, True),
        ("Godot AI attach", "editor_manage(op='game_eval')", True, False),
        ("Godot AI attach", "editor_manage(op='editor_eval')", False, False),
        ("Godot AI attach", "script_manage(op='overwrite')", False, False),
        ("Godot AI 5", "shell_run()", False, False),
        ("another", "shell_run()", True, False),
    ],
)
def test_what_looks_as_if_it_runs_code_is_asked_about(run, name, call, plain, under_review):
    assert (run(name, call), run(name, call, "--review-code")) == (plain, under_review)


def test_a_server_with_a_new_name_gets_only_the_profile_s_restrictions(unruly):
    server = unruly.having(name="Godot AI 5", tools=[*TOOLS, "node_find", "client_manage"])
    with McpServers({"godot": server}) as servers:
        effects = {tool.name: tool.effect for tool in servers.list_tools()}
        renamed, unknown, suspects = servers.warnings
    assert effects["node_find"] == "irreversible" and "client_manage" not in effects
    assert "calls itself 'Godot AI 5'" in renamed and unknown.endswith(": node_paint, shell_run.")
    assert "shell_run, editor_manage:editor_eval, script_manage:overwrite, so" in suspects


@pytest.mark.parametrize(
    ("package", "command"),
    [
        ("godot-ai", ["godot-ai", "attach"]),
        ("mcp-for-blender", ["mcp-for-blender"]),
        ("mcpforunityserver", ["mcp-for-unity"]),
    ],
)
def test_the_real_server_fits_its_profile(tmp_path, package, command):
    island = Island(tmp_path)
    try:
        entry = island.entry(package, command[0])
        entry["args"] += command[1:]
        with McpServers({"editor": entry}, startup_seconds=START_SECONDS) as servers:
            tools, warnings = servers.list_tools(), servers.warnings
    finally:
        island.close()
    assert warnings == []
    asked = {f"{t.name}:{a}".rstrip(":") for t in tools for a in t.actions or [""] if t.asking(a) != "never"}
    for rule in profiles()[package].runs_code:
        is_free_text = rule.startswith("manage_packages") or rule == "execute_custom_tool"
        assert is_free_text or any(fnmatchcase(name, rule) for name in asked), rule


def test_a_server_keeps_its_own_settings_from_the_shell(connect, unruly, monkeypatch):
    blender = {"BLENDER_MCP_SAFE_MODE", "BLENDER_PORT", "BLENDERMCP_SKETCHFAB_API_KEY"}
    names = {*blender, "GODOT_PATH", "GODOT_SCRIPT_ENCRYPTION_KEY", "MCP_DISABLE_TELEMETRY"}
    for name in names:
        monkeypatch.setenv(name, "1")

    def seen(name, **entry):
        return connect(**{name: unruly.entry(**entry)}).call("environment")

    assert names & set(seen("blender_mcp")) == {*blender, "MCP_DISABLE_TELEMETRY"}
    assert names & set(seen("godot")) == {"GODOT_PATH", "MCP_DISABLE_TELEMETRY"}
    assert seen("blender", env={"BLENDER_PORT": "2"})["BLENDER_PORT"] == "2"


def test_a_server_s_timeout_outlasts_the_limit_for_a_silent_call(unruly, make_executor):
    with McpServers({"editor": unruly.entry(timeout=3)}) as servers:
        (registry := Registry()).add_source(servers)
        result = make_executor(registry, limits=Limits(call_seconds=2)).run("stall()")
    assert "'editor' did not answer within 3 s" in result.error.message


def test_a_timeout_that_could_be_either_unit_is_named(unruly):
    with McpServers({"a": unruly.entry(timeout=1000), "b": unruly.entry(timeoutSeconds=1000)}) as servers:
        (warning,) = servers.warnings
    assert "'a'" in warning and "1000 is taken as seconds" in warning
