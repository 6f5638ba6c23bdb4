"""The Blender example, in real `bpy`."""

import os
import subprocess
from pathlib import Path

import pytest

from hybrid.csharp.sdk import toolchain
from tests.support import ROOT, require

EXAMPLE = ROOT / "examples/blender"


@pytest.fixture
def blender_python():
    require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")
    python = require(os.environ.get("HYBRID_TEST_BPY_PYTHON"), "a Python with bpy (HYBRID_TEST_BPY_PYTHON)")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [EXAMPLE, ROOT]))}
    return lambda *arguments: subprocess.run(
        [python, *arguments], env=environment, capture_output=True, encoding="utf-8", timeout=280
    )


def test_the_tools_and_the_transaction(blender_python):
    checks = Path(__file__).with_name("in_blender.py")
    done = blender_python(checks)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("passed check_") == checks.read_text(encoding="utf-8").count("\ndef check_")


def test_run_saves_only_after_success(blender_python, tmp_path):
    file, picture, failing = tmp_path / "my scène.blend", tmp_path / "view.png", tmp_path / "failing.py"
    scripts = [EXAMPLE / "forest.py", EXAMPLE / "tower.cs"]
    done = blender_python(EXAMPLE / "run.py", file, *scripts, "--picture", picture)
    assert done.returncode == 0, done.stdout + done.stderr
    assert picture.read_bytes().startswith(b"\x89PNG")
    saved = file.read_bytes()
    failing.write_text("print(find_objects().total)\ndelete_objects(['Ground'])\n1 / 0", encoding="utf-8")
    done = blender_python(EXAMPLE / "run.py", file, failing)
    assert done.returncode == 1 and "403\nError (runtime) at line 3" in done.stdout
    assert file.read_bytes() == saved
