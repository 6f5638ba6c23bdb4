import os
import subprocess
import sys

import pytest

from hybrid.cli.autosave import save_after_each_script
from hybrid.cli.workspace import Workspace
from hybrid.editor import TrackedEditor

PLACE = 'place_object("cube", [0, 0, 0])'


@pytest.fixture
def saving(make_executor):
    def saving(path, opened=None):
        editor = TrackedEditor(opened)
        executor = make_executor(editor.registry)
        save_after_each_script(Workspace(executor, editor, path))
        return executor

    return saving


def count(path):
    return len(TrackedEditor(path).snapshot().nodes)


def test_only_a_successful_change_is_saved(saving, tmp_path):
    executor = saving(out := tmp_path / "a.glb")
    executor.run("find_objects()"), executor.run(f"{PLACE}; 1/0"), executor.run(PLACE, dry_run=True)
    assert not out.exists()
    assert str(out) in executor.run(PLACE).text
    assert executor.run(PLACE).ok and count(out) == 2
    assert executor.run("undo()").ok and count(out) == 1
    assert list(tmp_path.iterdir()) == [out]


def test_a_script_that_cannot_be_saved_fails_and_rolls_back(saving, tmp_path):
    (tmp_path / "file").touch()
    executor = saving(tmp_path / "file" / "a.glb")
    result = executor.run(PLACE)
    assert "cannot save" in result.error.message and result.rolled_back
    assert executor.call("find_objects")["total"] == 0


def test_another_program_s_work_is_kept(saving, tmp_path):
    saving(out := tmp_path / "a.glb").run(PLACE)
    ours, theirs = saving(out, opened=out), saving(out, opened=out)
    assert "kept" not in theirs.run(f"{PLACE}; {PLACE}").text
    assert "kept as a.backup1.glb" in ours.run(PLACE).text
    assert (count(out), count(tmp_path / "a.backup1.glb")) == (2, 3)


def test_with_no_file_named_the_work_goes_to_the_user_s_data(saving, tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRID_DATA_DIR", str(tmp_path))
    text = saving(None).run(PLACE).text
    (saved,) = tmp_path.glob("scenes/*.glb")
    assert str(saved) in text and count(saved) == 1


def test_backups_are_bounded_and_a_read_only_file_gets_none(saving, tmp_path):
    ours = saving(out := tmp_path / "a.glb")
    for others in range(8):
        ours.run(PLACE)
        saving(other := tmp_path / "other" / "a.glb").run(f"for _ in range({others + 20}): {PLACE}")
        out.write_bytes(other.read_bytes())
    kept = {path: path.read_bytes() for path in tmp_path.glob("*.glb")}
    assert len(kept) == 6
    out.chmod(0o444)
    assert "read-only" in ours.run(PLACE).text
    assert {path: path.read_bytes() for path in tmp_path.glob("*.glb")} == kept


def test_the_draft_of_a_killed_process_is_cleared_away(saving, tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    dead, alive = (tmp_path / f".hybrid-{pid}-{'0' * 12}.tmp" for pid in (ended.pid, os.getpid()))
    dead.touch(), alive.touch()
    assert saving(tmp_path / "a.glb").run(PLACE).ok
    assert list(tmp_path.glob(".*")) == [alive]
