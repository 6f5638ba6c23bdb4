"""`hybrid report`, as far as it goes without Godot."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from hybrid import Editor, Executor
from hybrid.cli import app
from tests.scenes.samples import LEVEL, SETTINGS, varied, with_node
from tests.support import require


def git(*arguments):
    options = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run([require(shutil.which("git"), "git"), *options, *arguments], check=True, timeout=60)


def commit():
    git("add", "."), git("commit", "-qm", "Start")


def report(ref="HEAD", *options, status=0):
    arguments = ["report", ref, "--out", "report", "--reload-seconds", "0.01", *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return Path("report/report.md").read_text(encoding="utf-8") if status == 0 else result.stderr


def write(**files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_bytes(text.encode())


@pytest.fixture(autouse=True)
def in_a_folder_of_a_repository(tmp_path, monkeypatch):
    git("init", "-q", str(tmp_path))
    (tmp_path / "My Gäme").mkdir()
    monkeypatch.chdir(tmp_path / "My Gäme")


def test_it_covers_all_that_differs_and_writes_nothing_else(tmp_path):
    write(project_godot=SETTINGS, level_tscn=LEVEL, hero_gd="var speed = 1\n", old_gd="pass\n", bad_tres="")
    commit()
    write(
        project_godot=varied(SETTINGS, ('"Game"', '"Quest"')),
        level_tscn=varied(LEVEL, ("= 2.0", "= 5.0")),
        hero_gd="var speed = 2\n",
        bad_tres="[gd_resource",
        _env="KEY=secret",
    )
    Path("old.gd").rename("new.gd"), Path("link.gd").symlink_to(".env"), (tmp_path / "beside.gd").touch()

    def files():
        return {p: p.read_bytes() for p in tmp_path.rglob("*") if p.is_file() and p.parent.name != "report"}

    before, text = files(), report()
    assert files() == before and report() == text
    assert "This changes 1 scene, 1 resource, 3 code files, 1 setting and 1 other file." in text
    assert "| changed | `Props/Lamp` (OmniLight3D) | light_energy: `2.0` → `5.0` |" in text
    assert '`"Game"` → `"Quest"`' in text and "-var speed = 1\n+var speed = 2" in text
    assert "`new.gd` was moved from `old.gd`" in text and "bad.tres, line 1" in text
    assert "There are no pictures: Godot is not open" in text
    assert "`.env` was added" in text and "secret" not in text and "beside" not in text


def test_names_and_code_stay_text():
    write(project_godot=SETTINGS, level_tscn=LEVEL)
    commit()
    Path("`[a](b) @all #1.gd").write_text("```\n</details><script>\n# heading\n" * 20)
    write(level_tscn=varied(LEVEL, with_node('name="<img src=x>|" type="Node" parent="."', 'text = "`<b>`"')))
    tags = set(re.findall(r"<(\w+)", MarkdownIt().enable("table").render(report())))
    assert tags == {
        "h2",
        "h3",
        "p",
        "pre",
        "code",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "details",
        "summary",
    }


def test_a_huge_change_still_fits_and_names_every_file():
    write(project_godot=SETTINGS)
    commit()
    write(**{f"s{n}_gd": f"print({n}, 'a line that is not short at all')\n" * 500 for n in range(30)})
    text = report()
    assert len(text) < 65_536 and text.count(".gd` was added") == 30 and "leaves out" in text


def test_gltf_scenes_are_drawn_without_an_editor():
    def edit(source, code):
        editor = Editor(source)
        with Executor(editor.registry) as executor:
            assert executor.run(code).ok
        editor.save("level.glb")

    (
        edit(None, "place_object('tree', [0, 0, 0])"),
        commit(),
        edit("level.glb", "move_objects(['o1'], [2, 0, 0])"),
    )
    text = report("HEAD", "--link", "https://example.invalid/a b/")
    assert "(https://example.invalid/a%20b/level.png)" in text and "`[0, 0, 0]` → `[2, 0, 0]`" in text
    assert Path("report/level.png").read_bytes().startswith(b"\x89PNG")


def test_bad_input_is_refused():
    write(project_godot=SETTINGS)
    commit()
    assert "Nothing has changed." in report()
    assert "no commit 'nowhere'" in report("nowhere", status=2)
    assert "a folder of its own" in report("HEAD", "--out", "..", status=2)
