"""Whole levels: built from both languages, saved, played by a fresh Godot, and drawn."""

import io
import json
import os
import shutil
import subprocess
import sys

import PIL.Image
import pytest

from tests.godot.editors import PATIENCE_SECONDS, GodotEditor, find_godot, make_project
from tests.support import ROOT, require, shared_data

LEVELS = {
    "python": """
create_scene("res://python.tscn")
models = [file.path for file in find_files("kit/*.glb").files]
for n in range(200):
    create_node(scene=models[n % len(models)], properties={"position": [n % 20 * 3, 0, n // 20 * 3]})
save_scene()
""",
    "csharp": """
CreateScene("res://csharp.tscn");
var models = FindFiles("kit/*.glb").Files.Select(file => file.Path).ToList();
for (var n = 0; n < 200; n++)
    CreateNode(scene: models[n % models.Count],
        properties: new { position = new Vector3(n % 20 * 3, 0, n / 20 * 3) });
SaveScene();
""",
}
LISTS_THE_LEVEL = """extends SceneTree
func _initialize() -> void:
\tvar level: Node = load(OS.get_cmdline_user_args()[0]).instantiate()
\troot.add_child(level)
\tfor _frame: int in 10:
\t\tawait process_frame
\tvar list := func(node: Node3D) -> Array: return [node.scene_file_path, node.position.x, node.position.z]
\tprint(JSON.stringify(level.get_children().map(list)))
\tquit()
"""


def play(project, *arguments):
    command = [find_godot(), "--headless", "--path", project, *arguments]
    played = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True)
    assert "ERROR" not in played.stderr and "WARNING" not in played.stderr, played.stderr
    return played.stdout


@pytest.mark.parametrize("language", LEVELS)
def test_200_instances_are_saved_and_a_fresh_godot_plays_them(godot, run, language, tmp_path):
    shared_data("platformer-kit")
    run(LEVELS[language], language=language)
    (tmp_path / "list.gd").write_text(LISTS_THE_LEVEL)
    scene = f"res://{language}.tscn"
    play(godot.project, scene, "--quit-after", "10")
    nodes = json.loads(play(godot.project, "--script", tmp_path / "list.gd", "--", scene).splitlines()[-1])
    assert [place for _, *place in nodes] == [[n % 20 * 3, n // 20 * 3] for n in range(200)]
    assert len({model for model, *_ in nodes}) == 15


def test_install_and_launch_as_a_user_types_them(tmp_path):
    require(find_godot(), "Godot")
    settings = b'; Mine\r\nconfig_version=5\r\n\r\n[application]\r\n\r\nconfig/name="Town"\r\n'
    (tmp_path / "project.godot").write_bytes(settings)
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"CI": "1"}

    def hybrid(*arguments, **options):
        command = [sys.executable, "-m", "hybrid", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, **options)

    code = 'create_scene("res://town.tscn"); create_node("OmniLight3D", name="Lamp")'
    launch = ["run", "-", "--language", "python", "--attach", ".", "--launch"]
    assert "hybrid install godot" in hybrid(*launch, input=code).stderr
    assert hybrid("install", "godot", ".").returncode == 0
    assert (tmp_path / "project.godot").read_bytes().startswith(settings)
    ran = hybrid(*launch, input=code)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert '[node name="Lamp" type="OmniLight3D"' in (tmp_path / "town.tscn").read_text()
    assert not (tmp_path / ".hybrid" / "editor.json").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="it draws on a virtual screen")
def test_the_example_is_drawn(tmp_path, attach):
    require(find_godot() and shutil.which("xvfb-run"), "Godot with Xvfb")
    shutil.copytree(shared_data("platformer-kit"), make_project(tmp_path) / "kit")
    godot = GodotEditor(tmp_path, display=True).start()
    try:
        result = attach(godot).run((ROOT / "examples/godot/sky_islands.py").read_text(encoding="utf-8"))
        assert result.ok, result.text
    finally:
        godot.kill()
    assert len(set(picture(result.images[0]).getdata())) > 5000


def picture(image):
    return PIL.Image.open(io.BytesIO(image.data)).convert("RGB")
