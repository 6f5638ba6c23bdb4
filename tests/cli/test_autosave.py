import contextlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hybrid import Editor
from hybrid.workspace.options import RunOptions
from hybrid.workspace.workspace import open_workspace
from tests.world import WAIT

PLACE = 'place_object("cube", [0, 0, 0])'


@pytest.fixture
def saving():
    with contextlib.ExitStack() as opened:

        def saving(path, scene=None):
            options = RunOptions(scene=scene, out=path, history=False)
            return opened.enter_context(open_workspace(options, lasting=True)).executor

        yield saving


def count(path):
    return len(Editor(path).snapshot().nodes)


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


def names(path):
    return sorted(node.name for node in Editor(path).snapshot().nodes.values())


def pausing(executor):
    """Gives its scripts `pause()`. Returns an event that says that it was called, and one that ends it."""
    reached, go_on = threading.Event(), threading.Event()

    @executor.registry.tool(effect="read")
    def pause() -> None:
        reached.set()
        assert go_on.wait(WAIT)

    return reached, go_on


def test_two_servers_on_one_scene_keep_each_other_s_work(saving, tmp_path):
    saving(out := tmp_path / "a.glb").run(PLACE)
    ours, theirs = saving(out, scene=out), saving(out, scene=out)
    for _ in range(3):
        assert theirs.run('place_object("tree", [0, 0, 0])').ok
        assert "Another program has changed a.glb" in ours.run('place_object("rock", [0, 0, 0])').text
    assert names(out) == ["cube", *["rock"] * 3, *["tree"] * 3] and list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(("moved", "collides"), [("o1", True), ("o2", False)])
def test_of_two_scripts_that_overlap_the_later_fails_only_if_they_collide(saving, tmp_path, moved, collides):
    saving(out := tmp_path / "a.glb").run(f"{PLACE}; {PLACE}")
    ours, theirs = saving(out, scene=out), saving(out, scene=out)
    reached, go_on = pausing(ours)
    with ThreadPoolExecutor() as pool:
        later = pool.submit(ours.run, f"pause(); set_transform('{moved}', position=[1, 0, 0]); {PLACE}")
        assert reached.wait(WAIT) and theirs.run(f"set_transform('o1', position=[0, 5, 0]); {PLACE}").ok
        go_on.set()
    assert ("another script changed cube (o1)" in later.result().text) == collides != later.result().ok
    assert Editor(out).snapshot().nodes["o1"].position == (0, 5, 0) and count(out) == 4 - collides


def test_a_script_waits_for_one_that_has_begun_to_change_the_scene(saving, tmp_path):
    ours, theirs = saving(out := tmp_path / "a.glb"), saving(out)
    reached, go_on = pausing(ours)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ours.run, f"{PLACE}; pause()")
        assert reached.wait(WAIT)
        second = pool.submit(theirs.run, 'place_object("tree", [0, 0, 0]).id')
        go_on.set()
    assert first.result().ok and second.result().value == "o2" and names(out) == ["cube", "tree"]


def test_a_save_by_a_program_that_takes_no_turn_fails_the_script(saving, tmp_path):
    ours = saving(out := tmp_path / "a.glb")
    ours.registry.tool(lambda: Editor().save(out), name="intrude", effect="read")
    result = ours.run(f"{PLACE}; intrude()")
    assert "another program changed a.glb" in result.text and result.rolled_back and count(out) == 0
    assert ours.run(PLACE).ok and count(out) == 1


def test_with_no_file_named_the_work_goes_to_the_user_s_data(saving, tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRID_DATA_DIR", str(tmp_path))
    text = saving(None).run(PLACE).text
    (saved,) = tmp_path.glob("scenes/*.glb")
    assert str(saved) in text and count(saved) == 1


def test_what_the_file_held_at_first_goes_to_a_backup_and_none_is_ever_dropped(saving, tmp_path):
    out = tmp_path / "a.glb"
    for number in range(8):
        assert ("held other work" in saving(out).run(f"for _ in range({number + 1}): {PLACE}").text) == bool(
            number
        )
    kept = {path: path.read_bytes() for path in tmp_path.glob("*.glb")}
    assert sorted(map(count, kept)) == list(range(1, 9))
    out.chmod(0o444)
    assert "read-only" in saving(out).run(PLACE).text
    assert {path: path.read_bytes() for path in tmp_path.glob("*.glb")} == kept


def test_the_draft_of_a_killed_process_is_cleared_away(saving, tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    dead, alive = (tmp_path / f".hybrid-{pid}-{'0' * 12}.tmp" for pid in (ended.pid, os.getpid()))
    dead.touch(), alive.touch()
    assert saving(tmp_path / "a.glb").run(PLACE).ok
    assert list(tmp_path.glob(".*")) == [alive]
