"""`hybrid log`, `show`, `revert` and `save`."""

import io
import json
import shutil

import pytest
from markdown_it import MarkdownIt
from PIL import Image
from typer.testing import CliRunner

from hybrid.cli import app
from hybrid.editor import autosave
from tests.history.conftest import eventually

BUILD = '# Build a farm\nplace_object("barn", [0, 0, 0])\nplace_object("tree", [9, 0, 0])'
MOVE_TREE = 'move_objects([find_objects(name="tree").objects[0].id], [0, 0, 5])'
WELL = 'place_object("well", [-9, 0, 0])'


def test_the_log_lists_every_outcome_newest_first(project):
    assert "No runs" in project.hybrid("log").stdout and project.log() == []
    (
        project.run(BUILD),
        project.run("1 / 0"),
        project.run(WELL, "--dry-run"),
        project.run(WELL, "--no-history"),
    )
    assert [(run["id"], run["ok"], run["language"], run["status"]) for run in project.log()] == [
        (3, True, "python", "dry run"),
        (2, False, "python", "failed"),
        (1, True, "python", "done"),
    ]
    oldest = project.hybrid("log").stdout.splitlines()[-1]
    assert oldest.split()[3:] == ["done", "2", "+2", "hybrid", "run", "Build", "a", "farm"]
    for flags, ids in (("-n 1", [3]), ("--since 2", [3, 2]), ("--search BARN", [1]), ("--search %", [])):
        assert [run["id"] for run in project.log(*flags.split())] == ids


def test_with_no_project_the_history_is_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYBRID_DATA_DIR", str(tmp_path / "data"))
    runner = CliRunner()
    runner.invoke(app, ["run", "-", "--language", "python", "--no-history"], input="1")
    assert not (tmp_path / "data" / "history.sqlite3").exists()
    runner.invoke(app, ["run", "-", "--language", "python", "--out", "a.glb"], input=WELL)
    monkeypatch.chdir(tmp_path / "data")
    assert runner.invoke(app, ["revert", "last"]).exit_code == 0
    assert [run["removed"] for run in json.loads(runner.invoke(app, ["log", "--json"]).stdout)] == [1, 0]


def test_show_has_the_script_the_changes_the_calls_and_the_picture(project, tmp_path):
    project.run(BUILD)
    shown = project.show("last")
    assert shown["code"] == BUILD and [call["result"]["name"] for call in shown["calls"]] == ["barn", "tree"]
    text = project.hybrid("show", 1, "--picture", tmp_path / "a.png").stdout
    assert "Run 1: Build a farm" in text and "+ barn" in text and "line 3: place_object(" in text
    picture = Image.open(io.BytesIO((tmp_path / "a.png").read_bytes()))
    before, after = (picture.crop((x, 0, x + 640, 400)) for x in (0, 640))
    assert len(after.getcolors(10**6)) > len(before.getcolors(10**6))


@pytest.mark.parametrize(
    ("run", "cause"), [("7", "no run 7"), ("x", "not 'x'"), ("9" * 20, "no run"), ("last", "no runs")]
)
def test_a_run_that_does_not_exist_is_refused(project, run, cause):
    for command in ("show", "revert"):
        ran = project.hybrid(command, run)
        assert ran.exit_code == 2 and cause in ran.stderr


def test_nothing_in_a_run_steers_the_terminal(project):
    project.run('# a\x1b[2Jb\nprint(place_object("cube", [0, 0, 0], name="\\x9b2J\\u202e").name)')
    for command in (["log"], ["show", 1, "--all"]):
        text = project.hybrid(*command).stdout
        assert "a\\x1b[2Jb" in text and text.replace("\n", "").isprintable()


def test_a_revert_leaves_later_work_alone_and_can_be_reverted(project):
    project.run(BUILD), project.run(MOVE_TREE), project.run(WELL)
    assert "Reverted run 2 in level.glb: 1 changed" in project.hybrid("revert", 2).stdout
    assert project.objects() == {"barn": [0, 0, 0], "tree": [9, 0, 0], "well": [-9, 0, 0]}
    assert "run 4 has reverted it already" in project.hybrid("revert", 2).stderr
    assert "reverted by 4" in project.hybrid("log").stdout
    assert project.hybrid("revert", 4).exit_code == 0 and project.objects()["tree"] == [9, 0, 5]
    assert [run["reverted_by"] for run in project.log()] == [None, 5, None, None, None]


def test_a_revert_names_the_objects_that_later_work_touched(project):
    project.run(BUILD), project.run(MOVE_TREE)
    before, refused = project.scene.read_bytes(), project.hybrid("revert", 1)
    assert refused.exit_code == 1 and "tree" in refused.stderr and "barn" not in refused.stderr
    assert project.scene.read_bytes() == before and len(project.log()) == 2


def test_only_a_change_that_was_kept_can_be_reverted(project):
    project.run(f"{WELL}; 1 / 0"), project.run(WELL, "--dry-run"), project.run("1"), project.run(WELL)
    project.scene.unlink()
    for run, cause in enumerate(['"failed"', '"dry run"', "changed nothing", "level.glb"], 1):
        refused = project.hybrid("revert", run)
        assert refused.exit_code == 1 and cause in refused.stderr
    assert not project.scene.exists()


def test_a_revert_in_a_copy_of_the_project_changes_the_copy(project, tmp_path):
    project.run(WELL)
    shutil.copytree(project.folder, tmp_path / "copy")
    assert CliRunner().invoke(app, ["revert", "1", "--project", str(tmp_path / "copy")]).exit_code == 0
    assert (
        "well" in project.objects()
        and (tmp_path / "copy/level.glb").read_bytes() != project.scene.read_bytes()
    )


def test_a_revert_under_a_running_server_is_neither_lost_nor_overwrites(project, monkeypatch):
    monkeypatch.setattr(autosave, "_REVERT_PATIENCE_SECONDS", 0.1)
    with project.serving("--ask", "clear_scene") as model:
        model.run(BUILD), model.run(MOVE_TREE)
        assert project.hybrid("revert", 2).exit_code == 0
        assert "the user changed the scene: Revert run 2" in model.run(WELL)
        assert project.objects() == {"barn": [0, 0, 0], "tree": [9, 0, 0], "well": [-9, 0, 0]}
        assert "the user changed" not in model.run("1")

        waiting = model.start(f"{MOVE_TREE}; clear_scene()")
        eventually(project.opened_links)
        assert "a script is running on that scene" in project.hybrid("revert", 4).stderr
        waiting.cancel()
    assert "well" in project.objects() and not list(project.folder.glob("*backup*"))


def test_markdown_has_the_lasting_changes_and_keeps_text_as_text(project, tmp_path):
    name = "``` <img src=x> @team"
    project.run(BUILD), project.run(WELL), project.hybrid("revert", 2), project.run("get_scene_info()")
    project.run(
        f'# <b>[a](http://a) `*x*\nplace_object("cube", [0, 0, 9], name="{name}")\n"""\n```\n</details>"""'
    )
    assert project.hybrid("log", "--markdown", tmp_path / "pull request.md").exit_code == 0
    html = MarkdownIt().render((tmp_path / "pull request.md").read_text(encoding="utf-8"))
    assert html.count("<h3>") == html.count("<img") == html.count("</details>") == 2
    assert html.index("Build a farm") < html.index("&lt;b&gt;[a](http://a) `*x*") and "well" not in html
    assert 'src="pull%20request-5.png"' in html and (tmp_path / "pull request-5.png").exists()


def test_a_saved_run_is_a_tool(project):
    project.run(BUILD), project.run("1 / 0")
    assert "farm.py" in project.hybrid("save", 1, "farm").stdout
    assert "Build a farm" in project.hybrid("tools", "show", "farm").stdout
    assert project.run("farm()").exit_code == 0 and project.log()[0]["added"] == 2
    for run, name, cause in (
        (2, "x", "not a script that succeeded"),
        (1, "../x", "../x"),
        (1, "farm", "farm"),
    ):
        refused = project.hybrid("save", run, name)
        assert refused.exit_code == 2 and cause in refused.stderr


def test_the_tools_that_many_runs_call_are_suggested_for_pinning(project):
    assert "No tool" in project.hybrid("log", "--pins").stdout
    for code in (WELL, WELL, BUILD, "for _ in range(99): get_scene_info()"):
        project.run(code)
    text = project.hybrid("log", "--pins").stdout
    assert "75% of recent runs call place_object" in text and 'pin = ["place_object"]' in text
