"""Reading and comparing Godot's text files, and `hybrid diff` on them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from hybrid.cli import app
from hybrid.sources.attach.godot.scenes.document import DamagedError, read
from tests.scenes.samples import LEVEL, SETTINGS, differences, varied, with_node, with_tiles
from tests.support import ROOT, require

BRIGHTER = varied(LEVEL, ("light_energy = 2.0", "light_energy = 5.0"))


@pytest.fixture
def diff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def diff(old, new, *options):
        Path("a.tscn").write_bytes(old.encode()), Path("b.tscn").write_bytes(new.encode())
        return CliRunner().invoke(app, ["diff", "a.tscn", "b.tscn", *options], catch_exceptions=False)

    return diff


@pytest.mark.parametrize(("text", "name"), [(LEVEL, "a.tscn"), (SETTINGS, "project.godot")])
def test_a_file_with_crlf_and_a_bom_reads_like_a_clean_one_and_is_written_as_it_came(text, name):
    windows = "\ufeff" + text.replace("\n", "\r\n")
    assert differences(text, windows, name) == {}
    for form in (text, windows):
        assert read(form.encode(), name).to_bytes() == form.encode()


def test_ids_and_spellings_are_no_difference():
    renumbered = varied(
        re.sub(r"unique_id=(\d)", r"unique_id=9\1", LEVEL),
        ("1_coin", "7"),
        ("BoxMesh_floor", "1"),
        ("StandardMaterial3D_paint", "BoxMesh_floor"),
        ("format=3", "load_steps=7 format=4"),
        ("Vector3(20, 1, 20)", "Vector3( 20.0,1, 2e1 ) ; as before"),
        (
            "PackedByteArray(0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)",
            'PackedByteArray("AAABAAAAAAAAAAAAAAA=")',
        ),
    )
    assert differences(LEVEL, renumbered) == {}


@pytest.mark.parametrize(
    ("change", "name", "values"),
    [
        (("1, 0, 3, 0)", "1, 0, 4.5, 0)"), "Props/Lamp", {"position": ([0, 3, 0], [0, 4.5, 0])}),
        (
            ("(1, 0, 0, 0, 1, 0, 0, 0, 1,", "(0, 0, 2, 0, 2, 0, -2, 0, 0,"),
            "Props/Lamp",
            {"rotation_degrees": ([0, 0, 0], [0, 90, 0]), "scale": ([1, 1, 1], [2, 2, 2])},
        ),
        (
            ("light_energy = 2.0", "visible = false"),
            "Props/Lamp",
            {"light_energy": (2, None), "visible": (None, False)},
        ),
        (("Color(1, 0", "Color(0, 1"), "Floor", {"mesh:material:albedo_color": ([1, 0, 0, 1], [0, 1, 0, 1])}),
        (("res://hero.gd", "res://foe.gd"), "Hero", {"script": ("res://hero.gd", "res://foe.gd")}),
        (('["ground"]', '["ground", "ice"]'), "Floor", {"groups": (["ground"], ["ground", "ice"])}),
        (('"OmniLight3D"', '"SpotLight3D"'), "Props/Lamp", {"type": ("OmniLight3D", "SpotLight3D")}),
        (
            ('"on_coin"', '"on_coin" binds= [2]'),
            "Props/Coin",
            {"signal taken": (["Hero/on_coin()"], ["Hero/on_coin(), binds [2]"])},
        ),
        (with_tiles((1, 4), (2, 0)), "Tiles", {"cells": ("1 cell", "2 cells (1 added, 1 changed)")}),
        (
            with_node('name="Mesh" parent="Props/Coin/Body" index="0"', "visible = false"),
            "Props/Coin/Body/Mesh",
            {"visible": (None, False)},
        ),
        (('name="Level"', 'name="World"'), ".", {"name": ("Level", "World")}),
    ],
)
def test_a_change_has_readable_values(change, name, values):
    assert differences(LEVEL, varied(LEVEL, change)) == {("changed", name): values}


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_renamed_parent_is_one_change(has_ids):
    old = LEVEL if has_ids else re.sub(r" unique_id=\d", "", LEVEL)
    new = re.sub(r'(name|parent|from)="Props', r'\1="Stuff', old)
    assert differences(old, new) == {("changed", "Stuff"): {"name": ("Props", "Stuff")}}


def test_settings_and_resources_are_compared_too():
    settings = varied(SETTINGS, ('"Game"', '"Quest"')) + '\n[autoload]\n\nScore="*res://score.gd"\n'
    assert differences(SETTINGS, settings, "project.godot") == {
        ("changed", "application/config/name"): {"value": ("Game", "Quest")},
        ("added", "autoload/Score"): {"value": (None, "*res://score.gd")},
    }
    shader = '[gd_resource type="Shader" format=3]\n\n[resource]\ncode = "a\nb\nc\nd\ne\nf\ng"\n'
    assert differences(shader, shader.replace("\nd", "\nD"), "a.tres") == {
        ("changed", "."): {"code": ("from line 4: d", "from line 4: D")}
    }


@pytest.mark.parametrize(
    ("damage", "line", "cause"),
    [
        (("Vector3(20, 1, 20)", "Vector3(20, 1, 20"), 11, "expected ',' or ')'"),
        (("light_energy = 2.0", "<<<<<<< HEAD\nlight_energy = 2.0"), 31, "merge conflict"),
        (("light_energy = 2.0", "light_energy 2.0"), 31, "name = value"),
        (("light_energy = 2.0", "light_energy = two"), 31, "expected a value"),
        (("light_energy = 2.0", "light_energy =\n"), 31, "no value"),
        (('= "value"', '= "value'), 14, "end of the line"),
        (('mesh = SubResource("BoxMesh_floor")', 'mesh = SubResource("x")'), 25, "not declared"),
        (("unique_id=3]", "unique_id=3"), 27, "closing"),
        (('name="Player"', 'name="Hero"'), 41, "second node"),
        (('parent="Props" unique_id=4', 'parent="Nowhere"'), 29, "no node 'Nowhere'"),
        ((LEVEL[LEVEL.index('glow": Sub') :], ""), 19, "closing quote"),
        ((LEVEL, "version https://git-lfs.github.com/spec/v1"), 1, "name = value"),
        ((LEVEL, ""), 1, "gd_scene"),
        (("2.0", "[" * 5000), 31, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_gets_its_line(diff, damage, line, cause):
    result = diff(LEVEL, varied(LEVEL, damage))
    assert result.exit_code == 2 and f"b.tscn, line {line}: " in result.stderr and cause in result.stderr


def test_a_file_that_is_cut_anywhere_is_read_or_refused():
    refused = 0
    for end in range(len(LEVEL)):
        try:
            differences(LEVEL, LEVEL[:end])
        except DamagedError:
            refused += 1
    assert refused > len(LEVEL) * 0.9


def test_the_command_prints_text_json_and_markdown(diff):
    assert diff(LEVEL, LEVEL).stdout == "no changes\n"
    shown = diff(LEVEL, BRIGHTER).stdout
    assert shown == "1 changed\n~ Props/Lamp (OmniLight3D)\n    light_energy: 2.0 -> 5.0\n"
    assert shown in (ROOT / "docs" / "pull-requests.md").read_text(encoding="utf-8")
    assert json.loads(diff(LEVEL, BRIGHTER, "--json").stdout)["changed"] == [
        {"name": "Props/Lamp", "type": "OmniLight3D", "values": {"light_energy": {"old": 2, "new": 5}}}
    ]
    assert "hybrid report" in diff(LEVEL, BRIGHTER, "--picture", "a.png").stderr


def test_names_and_values_stay_text(diff):
    name = r"a|b \\| `<img src=x>` [c](d) @all \u001b[31m"
    new = varied(LEVEL, with_node(f'name="{name}" type="<b>" parent="."', f'"<i>|" = "{name}\n# x"'))
    html = MarkdownIt().enable("table").render(diff(LEVEL, new, "--markdown").stdout)
    assert html.count("<td>") == 3 and html.count("&lt;img src=x&gt;") == 2
    assert set(re.findall(r"<(\w+)", html)) == {
        "h3",
        "p",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "code",
    }
    assert "\x1b" not in html + diff(LEVEL, new).stdout


def test_git_uses_it_as_a_diff_driver_and_goes_on_past_a_damaged_file(tmp_path, monkeypatch):
    require(shutil.which("git"), "git")
    monkeypatch.chdir(tmp_path)
    hybrid = f'"{Path(sys.executable).as_posix()}" -m hybrid diff'

    def git(*arguments):
        options = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *options, *arguments], text=True, timeout=120)

    git("init", "-q")
    Path(".gitattributes").write_text("*.tscn diff=hybrid\n")
    Path("broken.tscn").write_text(LEVEL), Path("level.tscn").write_text(LEVEL)
    git("add", "."), git("commit", "-qm", "Start", "--no-gpg-sign")
    Path("broken.tscn").write_text(LEVEL + "oops\n")
    Path("level.tscn").write_text(varied(BRIGHTER, ("BoxMesh_floor", "1")))
    shown = git("-c", f"diff.hybrid.command={hybrid}", "diff")
    assert "broken.tscn, line 48" in shown and "+oops" in shown and "level.tscn: 1 changed" in shown
    shown = git("-c", f"diff.hybrid.textconv={hybrid}", "diff", "-U0").partition("b/level.tscn")[2]
    assert re.findall(r"^[-+]\w.*", shown, re.MULTILINE) == [
        "-Props/Lamp:light_energy = 2.0",
        "+Props/Lamp:light_energy = 5.0",
    ]
