"""A whole 2D level, made from both languages with no resource written as text. A fresh Godot judges."""

import json
import subprocess
from pathlib import Path

import PIL.Image
import PIL.ImageDraw
import pytest

from tests.godot.editors import PATIENCE_SECONDS, files_of, find_godot

FOLDER = Path(__file__).with_name("meadow")
SCRIPTS = {"python": FOLDER / "meadow.py.txt", "csharp": FOLDER / "meadow.cs.txt"}
FAILURES = {"python": "assert False, 'on purpose'", "csharp": 'throw new Exception("on purpose");'}


def draw_art(folder):
    """A slime of eight frames, and wall tiles whose numbers have a bit for each side that joins."""
    folder.mkdir(exist_ok=True)
    walls, slime = PIL.Image.new("RGBA", (128, 128)), PIL.Image.new("RGBA", (128, 64))
    for n in range(16):
        x, y = n % 4 * 32, n // 4 * 32
        right, bottom, left, top = (0 if n >> bit & 1 else 4 for bit in range(4))
        PIL.ImageDraw.Draw(walls).rectangle((x, y, x + 31, y + 31), "#3f7d3a")
        PIL.ImageDraw.Draw(walls).rectangle((x + left, y + top, x + 31 - right, y + 31 - bottom), "#8a6d4b")
    for n in range(8):
        x, y = n % 4 * 32, n // 4 * 32
        PIL.ImageDraw.Draw(slime).ellipse((x + 4, y + 8 + n % 4 * 2, x + 27, y + 29), "#58c4dd")
    walls.save(folder / "walls.png")
    slime.save(folder / "slime.png")


@pytest.mark.parametrize("language", SCRIPTS)
def test_a_fresh_godot_confirms_each_part_and_a_failure_leaves_no_trace(
    before, godot, executor, run, language
):
    draw_art(godot.project / "art")
    run("get_node('res://art/walls.png')")
    code, args = SCRIPTS[language].read_text(encoding="utf-8"), {"folder": f"res://meadow_{language}"}
    first = files_of(godot.project)
    failed = executor.run(code + FAILURES[language], language=language, args=args)
    assert "on purpose" in failed.text and failed.rolled_back and not failed.not_undone, failed.text
    assert files_of(godot.project) == first and run("get_editor_state().open_scenes") == ["res://level.tscn"]

    run(code, language=language, args=args)
    command = [find_godot(), "--headless", "--fixed-fps", "60", "--path", godot.project]
    command += ["--script", FOLDER / "judge.gd", "--", f"{args['folder']}/level.tscn"]
    played = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True)
    assert "ERROR" not in played.stderr, played.stderr
    assert json.loads(played.stdout.splitlines()[-1]) == {
        "corner tile": [3, 0],
        "damage": 2,
        "wall at": 32,
        "frames": [4, 4],
        "last frame at": [96, 32],
        "frame moves": True,
        "coin moves": True,
        "button color": "#ffd700",
        "button corners": 8,
        "glow": 0.5,
        "way avoids the wall": True,
    }
