"""`hybrid report` with a real Godot, on a small change to a large level."""

import os
import random
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.godot.editors import find_godot
from tests.scenes.test_report import commit, git
from tests.support import ROOT, require

SETTINGS = 'config_version=5\n\n[application]\n\nrun/main_scene="res://town.tscn"\n\n'
SETTINGS += '[rendering]\n\nrenderer/rendering_method="gl_compatibility"\n'
COIN = "extends Node3D\n\nconst TURNS_PER_SECOND = 0.5\n\n\nfunc _process(delta: float) -> void:\n"
COIN += "\trotate_y(TAU * TURNS_PER_SECOND * delta)\n"
PARTS = {  # mesh, its size, its colour, and how high its middle is
    "Ground": ("BoxMesh", "size = Vector3(200, 1, 200)", "0.42, 0.6, 0.36", -0.5),
    "House": ("BoxMesh", "size = Vector3(5, 3, 4)", "0.9, 0.84, 0.72", 1.5),
    "Roof": ("PrismMesh", "size = Vector3(5.6, 2, 4.6)", "0.66, 0.3, 0.24", 4),
    "Tree": ("CylinderMesh", "top_radius = 0.0\nbottom_radius = 1.3\nheight = 4.5", "0.16, 0.4, 0.22", 2.25),
    "Coin": ("SphereMesh", "radius = 0.4\nheight = 0.8", "1, 0.8, 0.15", 1),
}


def town():
    """200 m square, with 1,026 nodes."""
    rng, blocks = random.Random(1), ["[gd_scene format=3]"]
    blocks.append('[ext_resource type="Script" path="res://coin.gd" id="coin"]')
    for name, (mesh, size, colour, _) in PARTS.items():
        blocks.append(
            f'[sub_resource type="StandardMaterial3D" id="{name}Paint"]\nalbedo_color = Color({colour}, 1)'
        )
        blocks.append(
            f'[sub_resource type="{mesh}" id="{name}"]\nmaterial = SubResource("{name}Paint")\n{size}'
        )
    blocks.append('[node name="Town" type="Node3D"]')

    def place(part, number, x, z):
        blocks.append(
            f'[node name="{part}{number}" type="MeshInstance3D" parent="."]\n'
            f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {x}, {PARTS[part][3]}, {z})\n"
            f'mesh = SubResource("{part}")' + '\nscript = ExtResource("coin")' * (part == "Coin")
        )

    place("Ground", "", 0, 0)
    for number in range(256):
        x, z = number % 16 * 12 - 90, number // 16 * 12 - 90
        place("House", number, x, z), place("Roof", number, x, z), place("Coin", number, x, z + 4)
        place("Tree", number, x + rng.choice([5, 6]), z + rng.randrange(-3, 3))
    return "\n\n".join(blocks) + "\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    require(find_godot(), "Godot")
    (folder := tmp_path / "game").mkdir()
    monkeypatch.chdir(folder)
    files = {"project.godot": SETTINGS, "town.tscn": town(), "coin.gd": COIN}
    for name, text in files.items():
        (folder / name).write_text(text)
    git("init", "-q", "--initial-branch=main"), commit()
    level = re.sub(r'\[node name="Coin137".*?\n\n', "", town(), flags=re.DOTALL)
    level = re.sub(r'(name="Tree136".*\n.*, )\d+(, 2.25, )\d+', r"\g<1>12\g<2>11", level)
    (folder / "town.tscn").write_text(level)
    (folder / "coin.gd").write_text(COIN.replace("0.5", "0.8"))
    (folder / "tests").mkdir()
    return folder


def report(project, *before):
    """Runs the command of the docs. Returns the text and the progress."""

    def files():
        return {p: p.read_bytes() for p in project.rglob("*") if p.is_file() and p.parent.name != "report"}

    command = re.search(r"^hybrid (report .*)", (ROOT / "docs" / "pull-requests.md").read_text("utf-8"), re.M)
    unchanged = files()
    done = subprocess.run(
        [*before, sys.executable, "-m", "hybrid", *command[1].split()],
        env={key: value for key, value in os.environ.items() if "DISPLAY" not in key} | {"CI": "1"},
        capture_output=True,
        text=True,
        timeout=230,
    )
    assert done.returncode == 0, done.stderr
    assert files() == unchanged
    return (project / "report" / "report.md").read_text("utf-8"), done.stderr


def test_it_has_pictures_and_films_and_leaves_the_project_alone(project):
    require(shutil.which("xvfb-run"), "xvfb-run")
    (project / "tests" / "test_spin.py").write_text(
        'start_game()\nassert step_game(10, watch=["Coin0:rotation"]).values["Coin0:rotation"][1] > 0\n'
    )
    text, progress = report(project, "xvfb-run", "-a")
    assert "Drawing res://town.tscn" in progress and "test_spin.py passed" in progress
    assert "![Before and after](town.png)" in text and "**Passed:** `test_spin.py`\n\n![" in text
    rows = [line for line in text.splitlines() if line.startswith("| ")]
    assert len(rows) == 3 and all(
        row in (ROOT / "docs" / "pull-requests.md").read_text("utf-8") for row in rows
    )
    before, after = np.hsplit(np.asarray(Image.open(project / "report" / "town.png").convert("RGB"), int), 2)
    assert (abs(before - after).max(axis=2) > 40).mean() > 0.01
    assert Image.open(project / "report" / "test_spin.webp").format == "WEBP"


def test_without_a_display_it_has_the_text_and_the_results(project):
    (project / "tests" / "test_gone.py").write_text('start_game()\nassert False, "no coin <b>"\n')
    text, _ = report(project)
    assert "There are no pictures" in text and "display" in text and "![" not in text
    assert "`Coin137`" in text and "**Failed:** `test_gone.py`" in text and "no coin <b>" in text
