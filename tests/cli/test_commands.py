"""The commands, as a user runs them."""

import json
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from hybrid import Editor, Executor
from hybrid.cli import app
from tests.editor.helpers import validator_errors
from tests.support import ROOT, shared_data

TOOLS = '''
from hybrid import Registry
registry = Registry()
@registry.tool(effect="read")
def greet(name: str) -> str:
    """Say hello. Politely."""
    print("noise")
    return "hello " + name
'''


@pytest.fixture
def hybrid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(*arguments, status=0, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_bytes(
                text if isinstance(text, bytes) else text.encode()
            )
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def names_in(scene):
    with Executor(Editor(scene).registry) as executor:
        return executor.run("[o.name for o in find_objects(limit=500).objects]").value


def test_the_demo_builds_a_village_in_both_languages(hybrid, tmp_path):
    output = hybrid("demo", "--out", "a földer").stdout
    assert "not a model's live work" in output and "Python:" in output and "C#:" in output
    assert len(names_in(tmp_path / "a földer" / "village.glb")) > 190
    assert validator_errors(tmp_path / "a földer" / "village.glb") == []
    assert Image.open(tmp_path / "a földer" / "village.png").width > 1000


def test_the_kit_gives_the_same_valid_level_from_both_languages(hybrid, tmp_path):
    for suffix in ("py", "cs"):
        hybrid(
            "run",
            ROOT / "examples" / f"platformer.{suffix}",
            "--assets",
            shared_data("platformer-kit"),
            "--out",
            f"{suffix}.glb",
        )
        assert validator_errors(tmp_path / f"{suffix}.glb") == []
    assert names_in(tmp_path / "py.glb") == names_in(tmp_path / "cs.glb") != []


def test_a_scene_is_saved_only_after_success(hybrid, tmp_path):
    place = "place_object('cube', [0, 0, 0], name='box')"
    assert "Not saved" in hybrid("run", "a.py", a_py=place).stderr
    assert "1 added: box" in hybrid("run", "a.py", "--out", "level.glb").stdout
    saved = (tmp_path / "level.glb").read_bytes()
    assert "line 2" in hybrid("run", "b.py", "--scene", "level.glb", b_py=f"{place}\n1 / 0", status=1).stdout
    assert (
        "1 added"
        in hybrid("run", "a.py", "--scene", "level.glb", "--dry-run", "--preview", "p/diff.png").stdout
    )
    assert (tmp_path / "level.glb").read_bytes() == saved
    assert Image.open(tmp_path / "p" / "diff.png").format == "PNG"
    hybrid("run", "a.py", "--scene", "level.glb")
    assert len(names_in(tmp_path / "level.glb")) == 2


def test_a_failed_save_does_not_speak_of_its_draft(hybrid, tmp_path):
    (tmp_path / "level.glb").mkdir()
    said = hybrid("run", "a.py", "--out", "level.glb", a_py="1", status=2).stderr
    assert "cannot save level.glb" in said and ".tmp" not in said


def test_json_is_all_that_is_printed(hybrid):
    printed = hybrid("run", "a.py", "--tools", "mine.py", "--json", a_py="greet('é')", mine_py=TOOLS).stdout
    assert json.loads(printed)["value"] == "hello é"
    failed = hybrid("run", "a.py", "--timeout", 0.2, "--json", a_py="while True: pass", status=1).stdout
    assert json.loads(failed)["error"]["kind"] == "limit"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scripts_as_windows_saves_them(hybrid, encoding):
    assert hybrid("run", "A.PY", A_PY='if 1:\r\n\tprint("é")\r\n'.encode(encoding)).stdout.startswith("é\n")


def test_a_rule_that_matches_no_tool_is_pointed_out(hybrid):
    warnings = hybrid("run", "a.py", "--deny", "delte_*", "--deny", "clear_*", a_py="1").stderr
    assert "--deny delte_* matches none" in warnings and "clear_" not in warnings


def test_reading_the_catalog(hybrid):
    assert (
        "greet  Say hello\n"
        in hybrid("tools", "list", "--tools", "mytools:registry", mytools_py=TOOLS).stdout
    )
    assert "blue, yellow...\n" in hybrid("tools", "search", "set_color").stdout
    assert len(json.loads(hybrid("tools", "list", "--json").stdout)) >= 80
    assert (
        json.loads(hybrid("tools", "search", "delete objects", "--json").stdout)[0]["name"]
        == "delete_objects"
    )
    assert "PlaceObject(" in hybrid("tools", "show", "place_object", "--language", "csharp").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run none.py", "cannot read none.py"),
        ("run a.txt", "pass --language"),
        ("run latin.py", "line 2 is not UTF-8 text"),
        ("run a.py --scene none.glb", "none.glb"),
        ("run a.py --assets none", "asset folder"),
        ("run a.py --out level.fbx", ".glb or .gltf"),
        ("run a.py --out a.txt/level.glb", "cannot save"),
        ("run a.py --timeout 0", "--timeout"),
        ("run a.py --preview a.jpg", ".png"),
        ("run a.py --tools mine.py --out a.glb", "built-in editor"),
        ("run a.py --tools none:registry", "No module named 'none'"),
        ("run a.py --tools mine.py:other", "Try mine.py:registry"),
        ("tools show place_objct", "Did you mean 'place_object'"),
        ("demo --out a.txt", "cannot make the folder"),
    ],
)
def test_bad_input_names_its_cause(hybrid, arguments, said):
    files = {"a_py": "1", "a_txt": "1", "latin_py": b"1\n'\xe9'", "mine_py": TOOLS}
    assert said in hybrid(*arguments.split(), status=2, **files).stderr


@pytest.mark.parametrize(
    "code", ["from hybrid import Executor, Registry; Executor(Registry()).run('1')", "import hybrid.cli"]
)
def test_nothing_heavy_is_loaded_unasked(code):
    output = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not {"grpc", "clr", "pythonnet", "numpy", "anthropic", "openai", "mcp", "rattler"} & set(
        output.split()
    )


def test_arguments_reach_both_languages_as_json_or_as_text(hybrid):
    given = ["--arg", "count=3", "--arg", "name=a=b", "--arg", "odd=NaN", "--json"]
    for file in ("a.py", "a.cs"):
        printed = hybrid("run", file, *given, a_py="args", a_cs="Args").stdout
        assert json.loads(printed)["value"] == {"count": 3, "name": "a=b", "odd": "NaN"}
    assert "KEY=VALUE" in hybrid("run", "a.py", "--arg", "count", status=2).stderr


def test_escape_codes_are_shown_as_text(hybrid):
    assert "a\\x1b[2Jb" in hybrid("run", "a.py", a_py="print('a\\x1b[2Jb')").stdout


def test_what_another_program_saves_during_a_run_is_kept(hybrid, tmp_path):
    tools = """
import shutil, hybrid
registry = hybrid.Registry()
registry.tool(lambda: shutil.copy("theirs.glb", "a.glb"), name="meanwhile", effect="read")
"""
    hybrid("run", "a.py", "--out", "theirs.glb", a_py="place_object('tree', [0, 0, 0])")
    Editor().save("a.glb")
    flags = ["--scene", "a.glb", "--editor", "--tools", "other.py"]
    result = hybrid(
        "run", "a.py", *flags, a_py="meanwhile(); place_object('rock', [0, 0, 0])", other_py=tools
    )
    assert "Another program has changed a.glb" in result.output and not list(tmp_path.glob("*backup*"))
    assert sorted(node.name for node in Editor("a.glb").snapshot().nodes.values()) == ["rock", "tree"]
