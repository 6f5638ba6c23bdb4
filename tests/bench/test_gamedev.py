"""The suite `gamedev` and the mode `files`, on two tiny tasks of our own in GameDevBench's form."""

import asyncio
import json
import subprocess
import sys
import zipfile

import PIL.Image
import pytest
from mcp import Client

from hybrid import Executor, Registry, ToolError
from hybrid.bench.godot.files import PlainFiles
from hybrid.bench.suites import select
from hybrid.bench.task import opened
from tests.agent.model_server import ModelServer, Say
from tests.bench.helpers import MODEL, bench, lines
from tests.godot.editors import find_godot
from tests.support import require

MAIN = '[gd_scene format=3]\n\n[node name="Main" type="Node2D"]\n'
WITH_LAMP = MAIN + '\n[node name="Lamp" type="PointLight2D" parent="."]\n'
TEST = """extends Node

func _ready():
	var found = load("res://scenes/main.tscn").instantiate().has_node("Lamp")
	print("VALIDATION_PASSED: lit" if found else "VALIDATION_FAILED: there is no Lamp")
	get_tree().quit()
"""
TEST_SCENE = """[gd_scene format=3]

[ext_resource type="Script" path="res://scripts/test.gd" id="1"]

[node name="Test" type="Node"]
script = ExtResource("1")
"""
TASK = {
    "project.godot": "config_version=5\n",
    "task_config.json": json.dumps({"instruction": "Add a PointLight2D named Lamp.", "metadata": "a hint"}),
    "scenes/main.tscn": MAIN,
    "scenes/test.tscn": TEST_SCENE,
    "scripts/test.gd": TEST,
    "notes.md": "a hint",
    ".backup/main.tscn": WITH_LAMP,
    "../../escaped.txt": "only in the zip",
}


@pytest.fixture
def data(tmp_path):
    """Task 2 is zipped. Task 4 is not, and its reference solution is wrong."""
    require(find_godot(), "Godot")
    for folder, main in (("tasks", MAIN), ("tasks_gt", WITH_LAMP)):
        (tmp_path / "data" / folder).mkdir(parents=True)
        with zipfile.ZipFile(tmp_path / "data" / folder / "task_0002.zip", "w") as archive:
            for name, text in (TASK | {"scenes/main.tscn": main}).items():
                archive.writestr(f"{folder}/task_0002/{name}", text)
        for name, text in list(TASK.items())[:-1]:
            (path := tmp_path / "data" / folder / "task_0004" / name).parent.mkdir(
                parents=True, exist_ok=True
            )
            path.write_text(text, encoding="utf-8")
    return tmp_path / "data"


def test_the_solver_sees_no_test_and_no_hint(data, tmp_path):
    assert bench("list", "gamedev", "--data", data).stdout.split() == ["gamedev/2", "gamedev/4"]
    for case in select(["gamedev"], data):
        with opened(case.task, 0, "files", folder=(folder := tmp_path / case.task.name)) as scenario:
            assert "Lamp" in scenario.prompt and "hint" not in scenario.prompt
        seen = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        assert seen == ["project.godot", "scenes/main.tscn"]
    assert not list(tmp_path.parent.rglob("escaped.txt"))


@pytest.mark.parametrize(("flags", "cause"), [([], "needs --data"), (["--data", "."], "no checkout")])
def test_a_missing_checkout_is_named(flags, cause):
    refused = bench("list", "gamedev", *flags)
    assert refused.exit_code == 2 and cause in refused.stderr


def test_a_scripted_model_is_graded_in_both_modes_and_a_broken_task_is_set_apart(data):
    def model(body):
        if len(body["messages"]) > 1:
            return Say("Done.")
        if "run_godot" in [tool["name"] for tool in body["tools"]]:
            return Say(calls=[("write_file", {"path": "scenes/main.tscn", "text": MAIN})])
        code = "open_scene('res://scenes/main.tscn'); create_node('PointLight2D', name='Lamp')"
        return Say(calls=[("run_python", {"code": code})])

    with ModelServer(model) as server:
        flags = [
            "--model",
            MODEL,
            "--base-url",
            server.base_url("anthropic"),
            "--concurrency",
            1,
            "--out",
            "out",
        ]
        ran = bench("run", "gamedev", "--data", data, "--mode", "auto,files", *flags)
    trials = [(trial["task"], trial["mode"], trial["problems"]) for trial in lines("out")]
    assert trials == [("2", "auto", []), ("2", "files", ["there is no Lamp"])]
    assert "Set apart: gamedev/4, because its reference solution fails" in ran.stderr


def test_an_outside_agent_s_attempt_is_graded_from_its_files_and_put_in_a_table(data):
    command = [
        sys.executable,
        "-m",
        "hybrid",
        "bench",
        "serve",
        "gamedev/2",
        "--data",
        data,
        "--mode",
        "files",
    ]
    with subprocess.Popen(
        [*command, "--out", "a"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as server:
        url = next(line for line in server.stderr if "Serving" in line).split()[-1]

        async def attempt():
            async with Client(url) as client:
                await client.call_tool("write_file", {"path": "res://scenes/main.tscn", "text": WITH_LAMP})

        try:
            asyncio.run(attempt())
        finally:
            server.kill()
    table = bench("table", "a", "--data", data).stdout.splitlines()
    assert table[2].startswith("| `gamedev` (1) | `files` | 1 (21% to 100%) |") and table[2].endswith(
        "| 2.0 |"
    )


def test_the_plain_tools_read_search_edit_look_and_run_inside_the_project_only(tmp_path):
    require(find_godot(), "Godot")
    (project := tmp_path / "game").mkdir()
    (project / "project.godot").write_bytes(b"config_version=5\r\n")
    (tmp_path / "secret.txt").write_text("outside", encoding="utf-8")
    PIL.Image.new("RGB", (8, 4), "red").save(project / "tile.png")
    registry = Registry()
    registry.add_source(PlainFiles(project))
    with Executor(registry) as executor:
        call = executor.call
        call(
            "write_file",
            {"path": "src/hero.gd", "text": "class_name Hero\nconst LIVES = 1\nconst KEYS = 1\n"},
        )
        with pytest.raises(ToolError, match="2 times"):
            call("edit_file", {"path": "src/hero.gd", "old": "1", "new": "3"})
        call("edit_file", {"path": "src/hero.gd", "old": "LIVES = 1", "new": "LIVES = 3"})
        assert call("search_files", {"pattern": "LIV.S", "glob": "*.gd"}) == "src/hero.gd:2: const LIVES = 3"
        assert (
            call("read_file", {"path": "src/hero.gd", "first_line": 2, "lines": 1})
            == "const LIVES = 3\n[1 more lines]"
        )
        assert call("read_file", {"path": "*.gd"}).startswith("==> src/hero.gd\nclass_name Hero\n")
        assert executor.run_tool("view_image", {"path": "tile.png"}).images
        script = "extends SceneTree\nfunc _init():\n\tprint(Hero.LIVES, load('res://tile.png').get_size())\n\tquit()"
        assert call("run_godot", {"script": script}) == "3(8.0, 4.0)"
        assert call("list_files").split() == ["project.godot", "src/hero.gd", "tile.png"]
        with pytest.raises(ToolError, match="outside the project"):
            call("read_file", {"path": "../secret.txt"})
