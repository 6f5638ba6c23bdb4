import json
import shutil
import sys

from hybrid.csharp.sdk import toolchain
from hybrid.setup import doctor
from tests.godot.editors import find_godot
from tests.support import require

SERVER = """
from mcp.server import MCPServer
server = MCPServer("modeller")
server.tool(name="execute_code")(lambda: "done")
server.run()
"""


def test_a_project_that_init_has_set_up_is_healthy(hybrid, project, without_csharp):
    (project / "server.py").write_text(SERVER)
    servers = {"blender": {"command": sys.executable, "args": ["server.py"]}}
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    hybrid("init", "--yes", "--client", "claude-code")
    output = hybrid("doctor")
    assert "starts Hybrid as 'hybrid'" in output and "1 from blender" in output


def test_every_fault_is_named_with_its_remedy(hybrid, project, without_csharp):
    for folder in ("Assets", "ProjectSettings"):
        (project / folder).mkdir()
    (project / ".mcp.json").write_text('{"mcpServers": {"blender": {"command": "no-such-program"}}}')
    hybrid("init", "--yes", "--client=claude-code", "--client=cursor", "--client=gemini")
    shutil.rmtree(project / "Packages")
    (project / ".cursor/mcp.json").write_text("{")
    entry = {"command": str(project / "gone/hybrid"), "args": ["serve", "--project", str(project)]}
    (project / ".gemini/settings.json").write_text(json.dumps({"mcpServers": {"hybrid": entry}}))
    output = hybrid("doctor", status=1)
    for expected in (
        "mcp.json: Expecting",
        "Run `hybrid init --client gemini`",
        "no-such-program",
        "add-on is missing",
        "Open the project in its editor",
        "has 5 faults",
    ):
        assert expected in output


def test_godot_s_own_error_is_shown_when_the_plugin_cannot_load(hybrid, project, without_csharp):
    require(find_godot(), "Godot")
    (project / "project.godot").write_text("config_version=5\n")
    hybrid("init", "--yes", "--client=cursor")
    assert "compiles Hybrid's plug-in" in hybrid("doctor")
    (project / "addons/hybrid/runner.gd").write_text("extends Missing\n")
    output = hybrid("doctor", status=1)
    assert "of another version" in output and "Parse Error" in output


def test_a_server_that_has_outgrown_its_profile_is_reported(hybrid, project, without_csharp):
    (project / "server.py").write_text(SERVER.replace("modeller", "MCP for Blender 3"))
    servers = {"blender": {"command": sys.executable, "args": ["server.py"]}}
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    hybrid("init", "--yes", "--client", "claude-code")
    output = hybrid("doctor")
    assert "calls itself 'MCP for Blender 3'" in output and "may run code with execute_code" in output


def test_a_broken_settings_file_is_a_finding(hybrid, project, without_csharp):
    (project / "hybrid.toml").write_text('mode = "atuo"')
    assert "Did you mean 'auto'?" in hybrid("doctor", status=1)


def test_dotnet_for_another_processor_is_named(hybrid, monkeypatch):
    require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")
    monkeypatch.setattr(doctor, "_PROCESSORS", dict.fromkeys(doctor._PROCESSORS, "riscv64"))
    output = hybrid("doctor", status=1)
    assert "Install the riscv64 .NET SDK" in output and "C# is not ready" in output
