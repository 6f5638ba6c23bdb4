"""Installs Hybrid as a user would, and tries it: `python .ci/install.py wheel|sdist|git ...`.

Each form goes into a fresh environment outside the checkout, in a path with spaces and accents. Needs uv.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

ROOT = Path(__file__).resolve().parent.parent
GODOT_SCRIPT = 'create_scene("res://town.tscn"); create_node("OmniLight3D", name="Lamp"); save_scene()'


def check(form: str, folder: Path) -> None:
    if form == "git":
        source = f"git+{ROOT.as_uri()}"
    else:
        subprocess.run(["uv", "build", "-q", f"--{form}", "--out-dir", folder / "dist", ROOT], check=True)
        source = str(next((folder / "dist").glob("hybrid_executor-*")))
    environment = folder / "environment"
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, environment], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", environment, source], check=True)
    command = environment / ("Scripts" if os.name == "nt" else "bin") / "hybrid"
    subprocess.run([command, "demo"], cwd=folder, check=True)
    if not (folder / "hybrid-demo" / "village.glb").is_file():
        raise SystemExit(f"the demo saved no level when installed from the {form}")
    check_editors(command, folder)


def check_editors(command: Path, folder: Path) -> None:
    """Both editors' ends come from the package. With Godot, its entry and its skill are then used."""
    for name in ("unity/Assets", "unity/ProjectSettings", "godot", "home"):
        (folder / name).mkdir(parents=True)
    subprocess.run([command, "install", "unity", folder / "unity"], check=True)
    project = folder / "godot"
    (project / "project.godot").write_text("config_version=5\n", encoding="utf-8")
    homes = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"), str(folder / "home"))
    env = os.environ | homes | {"HYBRID_DATA_DIR": str(folder / "data")}
    subprocess.run([command, "init", "--yes", "--client", "cursor"], cwd=project, env=env, check=True)
    if not os.environ.get("HYBRID_GODOT"):
        print("HYBRID_GODOT is not set, so no script was run in Godot.")
        return
    entry = json.loads((project / ".cursor/mcp.json").read_bytes())["mcpServers"]["hybrid"]
    if not Path(entry["command"]).is_relative_to(command.parent):
        raise SystemExit(f"the entry starts {entry['command']}, which is not the installed Hybrid")
    server = StdioServerParameters(command=entry["command"], args=[*entry["args"], "--launch"], env=env)

    async def converse() -> None:
        async with Client(server) as client:
            print((await client.call_tool("run_python", {"code": GODOT_SCRIPT})).content)

    asyncio.run(converse())
    if 'name="Lamp"' not in (project / "town.tscn").read_text(encoding="utf-8"):
        raise SystemExit("the script did not change the scene in Godot")
    follow_skill(command, project, env)


def follow_skill(command: Path, project: Path, env: dict[str, str]) -> None:
    """The skill's own commands add a feature and test it. One takes a picture, which needs a screen."""
    skill = (project / ".agents/skills/hybrid/SKILL.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", skill, re.DOTALL))
    screen = ["xvfb-run", "-a"] * (sys.platform == "linux")
    env = env | {"PATH": f"{command.parent}{os.pathsep}{env['PATH']}"}
    subprocess.run([*screen, "bash", "-ec", script], cwd=project, env=env, input=b"", check=True)
    if "runner.gd" not in (project / "track.tscn").read_text(encoding="utf-8"):
        raise SystemExit("the skill's commands did not add their feature")


if __name__ == "__main__":
    if not sys.argv[1:] or set(sys.argv[1:]) - {"wheel", "sdist", "git"}:
        raise SystemExit(__doc__)
    for form in sys.argv[1:]:
        with tempfile.TemporaryDirectory(prefix="hybrid café ", ignore_cleanup_errors=True) as folder:
            check(form, Path(folder))
