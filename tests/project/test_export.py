"""Nothing of Hybrid's goes into an exported game."""

import subprocess
import zipfile

from tests.godot.editors import find_godot
from tests.project.files import write
from tests.support import require

PRESETS = b"""\
[preset.0]
name="All"
platform="Linux"
export_filter="all_resources"
include_filter="*.json, *.toml, *.md, *.py, *.cfg"
exclude_filter=""

[preset.0.options]
"""


def test_a_game_is_exported_without_the_plugin_or_any_settings(hybrid, project, tmp_path):
    write(project / "project.godot", b'config_version=5\n[application]\nrun/main_scene="res://a.tscn"\n')
    write(project / "a.tscn", b'[gd_scene format=3]\n[node name="A" type="Node"]\n')
    write(project / "export_presets.cfg", PRESETS)
    for name in ("levels.json", "opencode.json", ".mcp.json"):
        write(project / name, {})
    hybrid("init", "--yes", "--client=opencode", "--client=cursor", "--client=claude-code")
    command = [require(find_godot(), "Godot"), "--headless", "--path", project, "--export-pack", "All"]
    subprocess.run([*command, pack := tmp_path / "game.zip"], check=True, timeout=120)
    with zipfile.ZipFile(pack) as game:
        names = game.namelist()
        with_paths = [name for name in names if tmp_path.name.encode() in game.read(name)]
    assert "levels.json" in names and not with_paths
    assert [name for name in names if any(word in name for word in ("hybrid", "mcp", "opencode"))] == []
