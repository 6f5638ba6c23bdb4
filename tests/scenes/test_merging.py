"""A run's change is taken out of files that have changed since. No editor is needed to work that out."""

import itertools
import re
import zlib

import pytest

from hybrid import ToolError
from hybrid.changes.changeset import Changes
from hybrid.changes.files import FileChange
from hybrid.sources.attach.godot.scenes.present import Present
from hybrid.sources.attach.godot.scenes.record import Record, change_set
from hybrid.sources.attach.godot.scenes.reverting import Plan
from tests.scenes.samples import LEVEL, SETTINGS, differences, varied, with_node, with_tiles

SCRIPT = "extends Node\n\nvar speed = 1\n\n\nfunc _ready():\n\tprint(speed)\n"
CRATE = with_node('name="Crate" type="Node3D" parent="." unique_id=20')
RENAME = ("Props", "Stuff")
NO_FLOOR = (LEVEL[LEVEL.index('[node name="Floor"') : LEVEL.index('[node name="Props"')], "")
NO_MESH = (LEVEL[LEVEL.index("[sub_resource") : LEVEL.index('[sub_resource type="Animation"')], "")
NO_HERO = (LEVEL[LEVEL.index('[node name="Hero"') : LEVEL.index('[node name="Player"')], "")

# Any two of these are independent.
EDITS = {
    "value": [("light_energy = 2.0", "light_energy = 5.0")],
    "position": [("1, 0, 3, 0)", "1, 0, 9, 0)")],
    "scale": [("Transform3D(1, 0, 0, 0, 1", "Transform3D(2, 0, 0, 0, 2")],
    "colour": [("Color(1, 0", "Color(0, 1")],
    "roughness": [("0, 1)\n\n[sub", "0, 1)\nroughness = 0.5\n\n[sub")],
    "group": [('["ground"', '["ground", "ice"')],
    "other group": [('"]]', '", "wet"]]')],
    "rename": [RENAME],
    "node": [CRATE],
    "other node": [
        with_node('name="Door" type="Node3D" parent="." unique_id=21', 'to = NodePath("../Floor")')
    ],
    "cell": [("0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0", "0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0")],
    "animation": [("_data = {\n", '_data = {\n&"again": SubResource("Animation_glows"),\n')],
    "connection": [('method="on_coin"]\n', 'method="on_coin"]\n\n[editable path="Hero"]\n')],
    "root": [('name="Level"', 'name="World"')],
}


@pytest.fixture
def revert(tmp_path):
    def revert(before, after, now):
        """Each is a project, as texts by file name. Gives the project after the revert, or the collisions."""
        files = [
            FileChange(
                f"res://{name}", *(side[name].encode() if name in side else None for side in (before, after))
            )
            for name in before | after
            if before.get(name) != after.get(name)
        ]
        record = Record.of(change_set([], files))
        folder = tmp_path / str(len([*tmp_path.iterdir()]))
        folder.mkdir()
        for name, text in {"coin.tscn": "", "hero.gd": "", **now}.items():
            (folder / name).write_bytes(text.encode())
        plan = Plan(record, Present(folder, {}))
        result = now | {path[6:]: new and new.decode() for path, new in plan.contents.items()}
        return "\n".join(plan.collisions) or {name: text for name, text in result.items() if text is not None}

    return revert


@pytest.fixture
def revert_scene(revert):
    def revert_scene(run, later, start=LEVEL):
        after = varied(start, *run)
        result = revert(*({"a.tscn": text} for text in (start, after, varied(after, *later))))
        return result if isinstance(result, str) else result["a.tscn"]

    return revert_scene


def test_later_work_in_the_scene_stays_to_the_byte(revert_scene):
    for run, later in itertools.permutations(EDITS, 2):
        assert revert_scene(EDITS[run], EDITS[later]) == varied(LEVEL, *EDITS[later]), (run, later)


def test_a_deleted_node_returns_to_its_place_with_its_resources(revert_scene):
    assert revert_scene([NO_FLOOR, NO_MESH], [CRATE]) == varied(LEVEL, CRATE)


def test_later_cells_stay(revert_scene):
    run, later = with_tiles((1, 0), (2, 5)), with_tiles((1, 0), (2, 5), (3, 6))
    result = revert_scene([run], [(run[1], later[1])])
    assert differences(result, varied(LEVEL, with_tiles((1, 0), (3, 6)))) == {}


def test_later_paths_follow_a_node_that_gets_its_name_back(revert_scene):
    def later(name):
        track = f'tracks/1/type = "value"\ntracks/1/path = NodePath("{name}/Coin:visible")\n'
        door = with_node('name="Door" type="Node3D" parent="." unique_id=21', f'to = NodePath("../{name}")')
        return [door, ('light_energy")\n', f'light_energy")\n{track}')]

    assert revert_scene([RENAME], later("Stuff")) == varied(LEVEL, *later("Props"))


def test_renumbered_ids_and_windows_line_ends_are_no_collision(revert_scene):
    later = [
        ("StandardMaterial3D_paint", "1"),
        ("BoxMesh_floor", "2"),
        ("unique_id=", "unique_id=7"),
        ("\n", "\r\n"),
    ]
    assert revert_scene([*EDITS["colour"], CRATE], later) == varied(LEVEL, *later)


@pytest.mark.parametrize(
    ("run", "later", "named"),
    [
        (EDITS["value"], [("= 5.0", "= 6.0")], "light_energy of 'Props/Lamp'"),
        (EDITS["position"], [("0, 9, 0)", "0, 9, 1)")], "transform of 'Props/Lamp'"),
        (EDITS["colour"], [("Color(0, 1", "Color(1, 1")], "albedo_color of the StandardMaterial3D"),
        (EDITS["cell"], [("0, 7, 0", "0, 8, 0")], "cells of 'Tiles'"),
        ([CRATE], [with_node('name="Lid" type="Node" parent="Crate"')], "'Crate/Lid'"),
        ([CRATE], [("unique_id=20]", "unique_id=20]\nvisible = false")], "visible of 'Crate'"),
        ([CRATE], [('"Crate"', '"Box"')], "'Box'"),
        ([CRATE], [("../Props/Lamp", "../Crate")], "target of 'Hero' now leads to 'Crate'"),
        ([CRATE], [('to="Hero"', 'to="Crate"')], "taken of 'Props/Coin'"),
        ([RENAME], [("Stuff", "Things")], "'Things'"),
        ([RENAME], [with_node('name="Props" type="Node" parent="." unique_id=30')], "'Props' has been taken"),
        ([NO_FLOOR], [with_node('name="Floor" type="Node" parent="."')], "'Floor' has been taken"),
        (
            [("../Props/Lamp", "..")],
            [(NO_HERO[0].replace("../Props/Lamp", ".."), "")],
            "'Hero' is no longer there",
        ),
        (
            [
                ('[node name="Coin"', '[node name="Coin2"'),
                ('name="Coin2" parent="Props"', 'name="Coin" parent="."'),
            ],
            [(LEVEL[LEVEL.index('[node name="Props"') : LEVEL.index('[node name="Coin"')], "")],
            "'Props', which held 'Coin'",
        ),
    ],
)
def test_a_collision_is_named(revert_scene, run, later, named):
    result = revert_scene(run, later)
    assert result.startswith("res://a.tscn: ") and named in result, result


def test_a_later_change_to_a_resource_that_would_go_is_a_collision(revert_scene):
    start = varied(LEVEL, NO_FLOOR, NO_MESH)
    assert "size of the BoxMesh" in revert_scene([(start, LEVEL)], [("20, 1, 20", "9, 1, 9")], start)


def test_settings_are_merged_by_their_names(revert):
    run = [
        ('plugin.cfg"', 'plugin.cfg", "b"'),
        ("[editor_", '[autoload]\n\nScore="*res://score.gd"\n\n[editor_'),
    ]
    later = [('"Game"', '"Quest" ; the title\nconfig/icon="a.png"'), ('Array("', 'Array("c", "')]
    states = [SETTINGS, varied(SETTINGS, *run), varied(SETTINGS, *run, *later)]
    assert revert(*({"project.godot": text} for text in states)) == {
        "project.godot": varied(SETTINGS, *later)
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_scripts_are_merged_by_lines(revert, newline):
    after = varied(SCRIPT, ("= 1", "= 2")) + "\n\nfunc jump():\n\tpass\n"

    def reverted(*later):
        return revert({"a.gd": SCRIPT}, {"a.gd": after}, {"a.gd": varied(after, *later, ("\n", newline))})

    later = ("Node\n\n", "Node3D\n\nvar health = 3\n")
    assert reverted(later) == {"a.gd": varied(SCRIPT, later, ("\n", newline))}
    assert reverted(later, ("= 2", "= 3")) == "res://a.gd: line 3 has been changed since"
    assert "line 12" in reverted(("\tpass\n", "\tpass\n\tprint(1)\n"))


def test_new_deleted_and_binary_files(revert):
    before, after = (
        {"old.png": "\0old", "b.png": "\0one"},
        {"b.png": "\0two", "a.gd": SCRIPT, "a.gd.uid": "uid://a"},
    )
    assert revert(before, after, after) == before
    assert "b.png has been changed since" in revert(before, after, after | {"b.png": "\0three"})
    assert "old.png has been made anew" in revert(before, after, after | {"old.png": "\0new"})
    assert "a.gd, which the run made" in revert(before, after, after | {"a.gd": SCRIPT + "# mine\n"})
    for use in ('preload("res://a.gd")', 'load("uid://a")'):
        assert "user.gd now uses res://a.gd" in revert(before, after, after | {"user.gd": use})


def test_a_new_scene_goes_though_godot_has_saved_it_again(revert):
    saved = varied(LEVEL, ("1_coin", "5"), ("unique_id=3]", "unique_id=3]\nmetadata/_edit_lock_ = true"))
    assert revert({}, {"a.tscn": LEVEL}, {"a.tscn": saved}) == {}
    assert "at 'Crate'" in revert({}, {"a.tscn": LEVEL}, {"a.tscn": varied(saved, CRATE)})


def test_a_moved_file_goes_back_with_its_later_edits_and_users(revert):
    before, after = ({name: SCRIPT, f"{name}.uid": "uid://a"} for name in ("a.gd", "b.gd"))
    now = after | {"b.gd": SCRIPT + "# mine\n", "user.gd": 'preload("res://b.gd")'}
    assert revert(before, after, now) == before | {
        "a.gd": SCRIPT + "# mine\n",
        "user.gd": 'preload("res://a.gd")',
    }


def test_a_node_does_not_return_without_its_file(revert):
    before = {"a.tscn": varied(LEVEL, ("res://hero.gd", "res://gone.gd"))}
    after = {"a.tscn": re.sub(r".*2_hero.*\n", "", LEVEL)}
    assert "would use res://gone.gd" in revert(before, after, after)


def test_a_record_has_a_version():
    with pytest.raises(ToolError, match="newer release"):
        Record.of(Changes(record=zlib.compress(b'{"version": 2}')))
    with pytest.raises(ToolError, match="no record"):
        Record.of(Changes(["a node"]))
