import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hybrid import Editor, Executor
from hybrid.cli import app
from tests.editor.helpers import pixels
from tests.editor.samples import rigged_document
from tests.support import require

START = """
place_grid("tree", [0, 0, 0], 3, 1, [4, 4]); place_object("rock", [0, 0, 5], [10, 270, 33.3])
create_wall([0, 0, 9], [6, 0, 9]); create_light([0, 3, 0], "spot", spot_angle=100 / 3)
create_terrain([9, 9], cells=4)
"""
EDIT = """
move_objects(["o2"], [0, 0, 1.5]); delete_objects(["o1"]); place_object("tree", [0, 0, 0])
cut_opening("wall")
set_environment(fog=50)
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def edit(source, code, target):
    editor = Editor(source)
    with Executor(editor.registry) as executor:
        assert (result := executor.run(code)).ok, result.text
    editor.save(target)


def diff(*arguments):
    return CliRunner().invoke(app, ["diff", *arguments], catch_exceptions=False)


def summary(*files):
    found = json.loads(diff(*files, "--json").stdout)
    return [
        [(c["name"], *c.get("fields", ())) for c in found[kind]] for kind in ("added", "changed", "removed")
    ]


def test_two_files_are_compared_as_text_and_as_json():
    edit(None, START, "a.glb"), edit("a.glb", EDIT, "b.gltf"), edit("a.glb", "1", "same.gltf")
    assert diff("a.glb", "same.gltf").stdout == "no changes\n"
    assert diff("a.glb", "b.gltf").stdout.splitlines() == [
        "1 added, 2 changed, 1 removed, 1 settings changed",
        "~ tree (o2): position [4, 0, 0] -> [4, 0, 1.5]",
        "~ wall (o5): shape",
        '- tree (o1): prefab "tree", position [0, 0, 0]',
        '+ tree (o8): prefab "tree", position [0, 0, 0]',
        "~ environment",
    ]
    assert summary("a.glb", "b.gltf") == [[("tree",)], [("tree", "position"), ("wall", "shape")], [("tree",)]]


def test_files_without_ids_are_matched_by_name(tmp_path):
    document = rigged_document(tmp_path)
    Path("a.gltf").write_text(json.dumps(document))
    edit("a.gltf", 'rename_object("rug", "mat"); delete_objects(["lamp"])', "ours.glb")
    assert summary("a.gltf", "ours.glb") == [[], [("mat", "name")], [("lamp",)]]
    nodes = document["nodes"]
    nodes[0], nodes[1], nodes[5] = nodes[5], {**nodes[1], "mesh": 1}, {"name": "new"}
    Path("b.gltf").write_text(json.dumps(document))
    assert summary("a.gltf", "b.gltf") == [[("new",)], [("rug", "mesh")], [("junk",)]]


def test_markdown_has_a_picture_and_names_stay_text():
    name = "a|b <img src=x> [c](d) @everyone\n\x1b[31m"
    edit(None, START, "a.glb"), edit("a.glb", f"rename_object('rock', {name!r})", "my level.glb")
    text = diff("a.glb", "my level.glb", "--markdown").stdout
    assert "![Before and after](my%20level-diff.png)" in text
    assert pixels(Path("my level-diff.png").read_bytes()).shape[1] == 1280
    assert r"| changed | a\|b \<img src=x> \[c\](d) @&#8203;everyone\\n\\x1b\[31m (o4) |" in text
    assert "\x1b" not in diff("a.glb", "my level.glb").stdout + diff("my level.glb").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.glb", "gone.glb"], "cannot open gone.glb"),
        (["a.glb", "--json"], "two scene files"),
        (["a.glb"] * 3, "two scene files"),
        (["a.glb", "a.glb", "--picture", "a.glb"], ".png file"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    Editor().save("a.glb")
    result = diff(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_git_shows_the_objects_in_place_of_binary_files_differ(tmp_path):
    require(shutil.which("git"), "git")
    hybrid = f'"{Path(sys.executable).as_posix()}" -m hybrid diff'

    def git(*arguments):
        options = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *options, *arguments], text=True, timeout=120)

    git("init", "-q")
    Path(".gitattributes").write_text("*.glb diff=hybrid\n")
    edit(None, START, "level.glb")
    git("add", "."), git("commit", "-qm", "Start", "--no-gpg-sign")
    edit("level.glb", EDIT, "level.glb"), edit(None, "place_object('well', [0, 0, 0])", "new.glb")
    git("add", "-N", "new.glb")
    shown = git("-c", f"diff.hybrid.command={hybrid}", "diff")
    assert "level.glb: 1 added, 2 changed" in shown and "new.glb: 1 added\n+ well (o1)" in shown
    shown = git("-c", f"diff.hybrid.textconv={hybrid}", "diff", "level.glb")
    assert '+tree (o2): prefab "tree", position [4, 0, 1.5]' in shown
