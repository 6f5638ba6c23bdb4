"""The history that commit 4d60718 wrote, in `released/`, opens whole.

Its runs: 1 places a barn and a tree, 2 moves the tree, 3 deletes the barn, 4 places a well, 5 reverts that,
6 fails, and 7 prints a secret. The picture of run 1 had been drawn.
"""

import contextlib
import shutil
import sqlite3
import zlib
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def old(project):
    (project.folder / ".hybrid").mkdir(exist_ok=True)
    shutil.copy(RELEASED / "history.sqlite3", project.folder / ".hybrid")
    shutil.copy(RELEASED / "level.glb", project.scene)
    return project


def test_every_run_is_there_with_its_changes_and_its_reverts(old):
    assert [(run["id"], run["status"], run["reverts"], run["reverted_by"]) for run in old.log()] == [
        (7, "done", None, None),
        (6, "failed", None, None),
        (5, "done", 4, None),
        (4, "done", None, 5),
        *((id, "done", None, None) for id in (3, 2, 1)),
    ]
    first = old.show(1)
    assert first["title"] == "Build a farm" and first["changes"]["added"] == ["barn (o1)", "tree (o2)"]
    assert [call["result"]["id"] for call in first["calls"]] == ["o1", "o2"]
    assert old.store.part(2, "image 0").startswith(b"\x89PNG")
    assert [run["id"] for run in old.log("--search", "barn")] == [3, 1]
    assert "held a secret" in old.hybrid("save", 7, "shop").stderr


def test_its_pictures_are_kept_and_its_patches_can_be_drawn(old, tmp_path):
    shutil.copy(RELEASED / "history.sqlite3", copy := tmp_path / "copy.sqlite3")
    with contextlib.closing(sqlite3.connect(copy)) as sql:
        [(stored,)] = sql.execute("SELECT data FROM parts WHERE name = 'picture'")
    for run in (1, 3):
        assert old.hybrid("show", run, "--picture", tmp_path / f"{run}.png").exit_code == 0
    assert (tmp_path / "1.png").read_bytes() == zlib.decompress(stored) != (tmp_path / "3.png").read_bytes()


def test_its_patches_can_be_reverted(old):
    assert "reverted it already" in old.hybrid("revert", 4).stderr
    assert "tree (o2) was changed" in old.hybrid("revert", 1).stderr
    for run in (3, 2, 5):
        assert old.hybrid("revert", run).exit_code == 0
    assert old.objects() == {"barn": [0, 0, 0], "tree": [4, 0, 0], "well": [9, 0, 0]}
