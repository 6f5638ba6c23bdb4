"""Change sets of runs in a real Godot, and reverting them."""

import contextlib
import os
import re
import subprocess
import sys

import pytest

from hybrid import History
from hybrid.history.records import HistoryError
from hybrid.sources.attach.godot.scenes.record import Record
from tests.godot.editors import GodotEditor, files_of, find_godot, make_project
from tests.godot.test_any_sequence import random_calls, script
from tests.scenes.samples import differences, document
from tests.support import require

SEEDS = range(
    int(os.environ.get("HYBRID_TEST_FIRST_SEED", "0")), int(os.environ.get("HYBRID_TEST_SEEDS", "4"))
)

FEATURE = """
write_file("res://dash/score.gd", "extends Node\\n\\nvar points := 0\\n")
set_autoload("Score", "res://dash/score.gd")
set_input_action("dash", keys=["Shift"])
edit_file("res://actor.gd", "extends Node3D\\n", "extends Node3D\\n\\nconst DASH := 2.0\\n")
create_scene("res://dash/pad.tscn")
create_node("MeshInstance3D", name="Plate", properties={"mesh": {"type": "BoxMesh"}})
save_scene()
open_scene("res://level.tscn")
for x in range(3):
    create_node(scene="res://dash/pad.tscn", properties={"position": [x, 0, 0]})
set_properties("Props/Lamp", {"light_energy": 4})
save_scene()
"""


class Runs:
    def __init__(self, executor, history):
        self._executor, self._history = executor, history

    def __call__(self, code, **options):
        result = self._executor.run(code, **options)
        assert result.ok, result.text
        return self._history.store.entries(1)[0].id

    def changes(self, run):
        return self._history.store.change_sets(run)[0][1]

    def revert(self, run):
        self.notes = self._history.revert(run, self._executor.registry).notes
        return self._history.store.entries(1)[0].id


@pytest.fixture
def runs(godot, attach, before, tmp_path):
    with contextlib.closing(History(tmp_path / "history.sqlite3")) as history:
        yield Runs(attach(godot, listeners=[history]), history)


def test_the_change_set_has_old_and_new_values_and_only_an_excerpt_of_the_scene(runs):
    changes = runs.changes(
        runs("""
set_properties("Props/Lamp", {"light_energy": 3})
set_properties("Floor", {"mesh:size": [5, 1, 5], "position": [0, 1, 0]})
rename_node("Follower", "Shadow")
create_node(scene="res://crate.tscn", name="Box", parent="Props", properties={"position": [1, 2, 3]})
delete_nodes([create_node("Node").path])
""")
    )
    assert {
        (entry.kind, entry.name): {k: tuple(v) for k, v in entry.values.items()} for entry in changes.entries
    } == {
        ("changed", "Props/Lamp"): {"light_energy": (1, 3)},
        ("changed", "Floor"): {"position": ([0, -0.5, 0], [0, 1, 0]), "mesh:size": ([20, 1, 20], [5, 1, 5])},
        ("changed", "Shadow"): {"name": ("Follower", "Shadow")},
        ("changed", "Hero/Remote"): {"remote_path": ("../../Follower", "../../Shadow")},
        ("added", "Props/Box"): {"position": (None, [1, 2, 3])},
    }
    assert changes.scenes == ["res://level.tscn"] and not changes.files
    assert b"Hud/Menu" not in Record.of(changes).edits[0].after


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_any_run_is_reverted_and_so_is_its_revert(godot, runs, seed, is_saved):
    godot.expected_errors = ["p_surface = 0"]
    # A RemoteTransform3D moves its target whenever a scene is loaded, whatever the file says.
    runs('delete_nodes(["Hero/Remote"])')
    first = godot.saved()
    calls = [call for call in random_calls(seed) if not re.search("Remote|'path': 'res://", str(call))]
    run = runs(script(), args={"calls": calls, "fail": False})
    changed = godot.saved()
    runs('create_node("Marker3D", name="Later")' + "\nsave_scene()" * is_saved)

    def differences_from(text):
        live = godot.user('return load("res://addons/hybrid/project/tabs.gd").text_of(root)')
        found = differences(text, live)
        assert found.pop(("added", "Later")) == {}
        return found

    revert = runs.revert(run)
    assert differences_from(first) == {}
    assert godot.user("return user.is_unsaved()") != is_saved
    runs.revert(revert)
    assert differences_from(changed) == {}


def test_the_users_unsaved_work_stays_unsaved_and_one_undo_takes_the_revert_back(godot, runs):
    run = runs('set_properties("Props/Lamp", {"light_energy": 3})\ndelete_nodes(["Hud/Menu"])\nsave_scene()')
    on_disk = files_of(godot.project)
    godot.user('user.edit(root.get_node("Props/Lamp"), "omni_range", 9.0)')
    godot.user('EditorInterface.open_scene_from_path("res://crate.tscn")')
    runs.revert(run)
    assert files_of(godot.project) == on_disk and "until the scene is saved" in runs.notes[0]
    assert godot.user("return root.scene_file_path") == "res://crate.tscn"
    godot.user('EditorInterface.open_scene_from_path("res://level.tscn")')
    assert differences(godot.baseline, godot.saved()) == {
        ("changed", "Props/Lamp"): {"omni_range": (None, 9)}
    }
    godot.choose("Undo")
    assert differences(on_disk["level.tscn"].decode(), godot.saved()).keys() == {("changed", "Props/Lamp")}


def test_saving_the_users_work_does_not_make_it_the_runs(godot, runs):
    godot.user('user.edit(root.get_node("Props/Lamp"), "omni_range", 9.0)')
    runs.revert(runs('create_node("Node3D")\nsave_scene()'))
    saved = (godot.project / "level.tscn").read_text()
    assert differences(godot.baseline, saved) == {("changed", "Props/Lamp"): {"omni_range": (None, 9)}}


def test_a_collision_is_named_and_changes_nothing(godot, runs):
    before = files_of(godot.project)
    run = runs('write_file("res://note.txt", "a")\nset_properties("Props/Lamp", {"light_energy": 3})')
    godot.user('user.edit(root.get_node("Props/Lamp"), "light_energy", 4.0)')
    with pytest.raises(HistoryError, match=r"level\.tscn: light_energy of 'Props/Lamp'"):
        runs.revert(run)
    assert files_of(godot.project) == before | {"note.txt": b"a"}
    godot.choose("Undo")
    runs.revert(run)
    assert files_of(godot.project) == before
    godot.assert_saves_as(godot.baseline)


def test_a_run_that_was_never_saved_is_not_said_to_be_reverted(godot, runs):
    run = runs(
        'create_node(scene="res://crate.tscn")\nrename_node("Floor", "Ground")\ndelete_nodes(["Grid"])'
    )
    godot.reopen()
    with pytest.raises(HistoryError, match="never saved"):
        runs.revert(run)


@pytest.mark.parametrize(
    "code",
    [
        FEATURE,
        FEATURE.replace("save_scene()\n", ""),
        'move_file("res://crate.tscn", "res://props/box.tscn")\nmove_file("res://actor.gd", "res://hero.gd")',
        'delete_nodes(["Props/Crate"])\nsave_scene()\ndelete_file("res://crate.tscn")',
        'set_properties("res://tiles.tres", {"resource_name": "Tiles"})',
        'set_project_settings({"display/window/size/viewport_width": 640})',
    ],
    ids=["feature", "unsaved feature", "moves", "deletion", "resource", "setting"],
)
def test_files_return_to_the_byte(godot, runs, code):
    before = files_of(godot.project)
    run = runs(code)
    after = files_of(godot.project)
    revert = runs.revert(run)
    assert files_of(godot.project) == before != after
    again = runs.revert(revert)
    assert files_of(godot.project).keys() == after.keys()
    runs.revert(again)
    assert files_of(godot.project) == before
    godot.user('EditorInterface.open_scene_from_path("res://level.tscn")')
    assert differences(godot.baseline, godot.saved()) == {}


def test_a_feature_is_reverted_after_a_restart_and_a_later_node_stays(tmp_path):
    require(find_godot(), "Godot")
    project = make_project(tmp_path)

    def hybrid(*arguments, code=None):
        command = [sys.executable, "-m", "hybrid", *arguments, "--project", project]
        done = subprocess.run(command, input=code, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    godot = GodotEditor(project).start()
    try:
        godot.reopen()
        baseline, before = godot.saved(), files_of(project)
        hybrid("run", "-", "--language", "python", "--attach", project, code=FEATURE)
        godot.user("""
            var node := Marker3D.new()
            node.name = "Later"
            root.add_child(node)
            node.owner = root
        """)
        assert "pad3" in document(godot.saved()).nodes
    finally:
        godot.kill()
    assert "Reverted run 1" in hybrid("revert", "1", "--launch")
    after = files_of(project)
    assert differences(baseline, after["level.tscn"].decode()) == {("added", "Later"): {}}
    assert after | {"level.tscn": b""} == before | {"level.tscn": b""}


@pytest.mark.parametrize(
    "later",
    ["create_node('Node', name='Kid', parent='Props/Crate/New')", "set_groups(['Props/Crate/New'], ['a'])"],
)
def test_work_in_another_scene_that_builds_on_an_added_node_collides(godot, runs, later):
    added = runs("open_scene('crate.tscn'); create_node('Node3D', name='New'); save_scene()")
    built = runs(f"open_scene('level.tscn'); {later}; save_scene()")
    with pytest.raises(HistoryError, match=r"level\.tscn now builds on 'Props/Crate/New'"):
        runs.revert(added)
    runs.revert(built), runs.revert(added)
    assert "New" not in (godot.project / "crate.tscn").read_text()
