"""The shell as a way in, and the skills that teach it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from tests.godot.editors import find_godot
from tests.support import require


def test_a_script_needs_no_file(hybrid):
    assert "42" in hybrid("run", "-c", "6 * 7")
    assert "42" in hybrid("run", "-", answers="print(6 * 7)")
    assert "give one script" in hybrid("run", status=2)
    assert "give one script" in hybrid("run", "-", "-c", "1", status=2)


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("1 / 0", 1)])
def test_pictures_are_saved_and_their_paths_printed(hybrid, project, ending, status):
    (project / "hybrid.toml").touch()
    said = hybrid("run", "-c", f'place_object("crate", [0, 0, 0]); capture_view(); {ending}', status=status)
    (path,) = (
        Path(line.removeprefix("Picture: ")) for line in said.splitlines() if line.startswith("Picture: ")
    )
    assert path.parent == project / ".hybrid" / "pictures"
    with Image.open(path) as picture:
        assert picture.format == "PNG"


def test_only_the_private_folder_of_pictures_is_pruned(hybrid, project):
    (project / "hybrid.toml").touch()
    for folder, flags, left in ((".hybrid/pictures", [], 201), ("shots", ["--pictures=shots"], 301)):
        (project / folder).mkdir(parents=True)
        for number in range(300):
            (project / folder / f"{number}.png").touch()
        (path,) = json.loads(hybrid("run", "-c", "capture_view()", "--json", *flags))["pictures"]
        assert Path(path).stat().st_size and len(list((project / folder).iterdir())) == left


def follow_skill(project, *wrapper):
    """Runs the commands of the skill that `hybrid init` has installed, and returns what they print."""
    skill = (project / ".agents/skills/hybrid/SKILL.md").read_text(encoding="utf-8")
    (command,) = re.findall(r"in its place: `(.*)`", skill)
    script = "".join([f'hybrid() {{ {command} "$@"; }}\n', *re.findall(r"```sh\n(.*?)```", skill, re.DOTALL)])
    shell = require(os.name != "nt" and shutil.which("bash"), "bash")
    done = subprocess.run(
        [*wrapper, shell, "-ec", script], input="", capture_output=True, text=True, timeout=250
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_general_skill_s_commands_work(hybrid, project):
    hybrid("init", "--yes", "--client=codex")
    assert "42" in follow_skill(project)


def test_the_godot_skill_s_commands_add_a_feature_and_test_it(hybrid, project):
    require(find_godot(), "Godot")
    (project / "project.godot").write_text("config_version=5\n")
    hybrid("init", "--yes", "--client=codex")
    said = follow_skill(project, require(shutil.which("xvfb-run"), "xvfb-run"), "-a")
    assert "Picture: " in said and "1 passed, 0 failed" in said
    assert "runner.gd" in (project / "track.tscn").read_text()
    assert "run={" in (project / "project.godot").read_text()
    assert not (project / ".hybrid" / "editor.json").exists(), (
        "the editor that was kept open is still running"
    )
