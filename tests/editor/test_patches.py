"""Taking one script back, after the scene has been saved, reopened and edited."""

import json

import numpy as np
import pytest

from hybrid import Editor, SceneError
from hybrid.editor.patches.patch import Patch
from tests.editor.helpers import draw_in, pixels, read_glb, revert_in, validator_errors
from tests.pictures import marks

START = """
place_object("cube", [0, 0, 0], name="crate"); place_object("tree", [4, 0, 0], [10, 270, 33.3], name="oak")
create_group("yard", ["o2"]); create_material("brass", "gold")
"""


@pytest.fixture
def level(tmp_path):
    return tmp_path / "level.gltf"


@pytest.fixture
def script(open_editor, level):
    """Runs a script in an editor of its own, as after a restart, and returns the patch."""

    def script(code, **options):
        ed = open_editor(*filter(lambda path: path.exists(), [level]), **options)
        patch = ed.record(code)
        ed.editor.save(level)
        return patch

    return script


@pytest.fixture
def revert(level):
    def revert(patch):
        editor = Editor(level)
        undone = revert_in(editor, patch)
        editor.save(level)
        return Patch.from_bytes(undone.to_bytes())

    return revert


def names(level):
    return sorted(node.name for node in Editor(level).snapshot().nodes.values())


def test_a_revert_leaves_later_unrelated_work_alone(script, revert, level):
    script(START)
    edit = script("""
move_objects(["o2"], [1, 0, 0]); delete_objects(["o1"])
set_color([place_object("rock", [0, 0, 9]).id], "red")
set_environment(sky="black"); create_prefab("o2", "big oak")
""")
    assert str(edit.difference).splitlines()[:3] == ["1 added: rock", "1 changed: oak", "1 removed: crate"]
    script("""
place_object("lamp", [0, 0, 0]); set_environment(fog=9); create_prefab("o3", "a yard")
move_objects(["o3"], [0, 5, 0]); create_material("a", "blue")
""")
    undone = revert(edit)
    scene = Editor(level).snapshot()
    assert names(level) == ["crate", "lamp", "oak", "yard"]
    assert scene.nodes["o2"].position == (4, 0, 0) and scene.nodes["o3"].position == (0, 5, 0)
    assert scene.nodes["o1"].mesh.bounds == ((-0.5, 0, -0.5), (0.5, 1, 0.5))
    assert sorted(scene.materials) == ["a", "brass"] and scene.settings["prefabs"] == {"a yard": "o3"}
    assert (scene.settings["environment"].sky, scene.settings["environment"].fog) == ("#6db3f2", 9)
    with pytest.raises(SceneError, match="taken back already"):
        revert(edit)
    revert(undone)
    assert names(level) == ["lamp", "oak", "rock", "yard"]


def test_a_reverted_file_differs_only_in_its_id_counter(script, revert, level):
    script(START)
    before = level.read_text().splitlines()
    revert(script('move_objects(["o1"], [1, 0, 0]); set_color(["o2"], "red"); create_light([0, 3, 0])'))
    after = level.read_text().splitlines()
    assert [line.replace('"last_serial":4', '"last_serial":3') for line in after] == before


@pytest.mark.parametrize(
    ("edit", "later", "message"),
    [
        (
            'add_tags(["o1"], ["a"])',
            'move_objects(["o1"], [1, 0, 0])',
            r"crate \(o1\) was changed \(position",
        ),
        ('add_tags(["o1"], ["a"])', 'rename_object("o1", "box")', r"crate \(o1\), now box \(o1\),"),
        ('set_property(["o1"], "a", 1)', 'set_property(["o1"], "a", True)', r"\(properties\)"),
        ('add_tags(["o1"], ["a"])', 'delete_objects(["o1"])', r"crate \(o1\) was deleted"),
        ('create_group("shelf")', 'set_parent(["o1"], "o4")', r"crate \(o1\) was put under shelf"),
        ('create_material("a", "red")', 'assign_material(["o1"], "a")', "crate .* needs the material a"),
        ('update_material("brass", "red")', 'update_material("brass", metallic=1)', "material brass"),
        ('delete_objects(["o2"])', 'delete_objects(["o3"])', "the parent of oak"),
        ('set_parent(["o2"])', 'set_parent(["o3"], "o2")', "former parent of oak"),
        ('create_group("gate")', 'create_trigger([0] * 3, [1] * 3, "open", "o4")', "refers to gate"),
        ('create_group("hut")', 'create_prefab("o4", "shed")', "prefab shed was made from hut"),
        ("set_environment(fog=1)", "set_environment(fog=2)", "environment.fog"),
    ],
)
def test_later_work_on_the_same_things_is_named_and_nothing_changes(open_editor, level, edit, later, message):
    ed = open_editor()
    _, patch, _ = map(ed.record, (START, edit, later))
    ed.editor.save(level)
    for editor in (ed.editor, Editor(level)):
        before = editor.snapshot()
        with pytest.raises(SceneError, match=message):
            revert_in(editor, patch)
        assert editor.snapshot() == before


@pytest.mark.parametrize("deleted", ["rig", "body", "rug", "lamp", "eye"])
def test_a_deleted_model_comes_back_with_its_skin_animation_and_material(
    script, revert, rigged, level, tmp_path, deleted
):
    def summary():
        Editor(level).save(tmp_path / "look.glb")
        document = read_glb(tmp_path / "look.glb").json
        living = [node for node in document["nodes"] if node["name"] != "(deleted)"]
        name = [node["name"] for node in document["nodes"]].__getitem__
        return (
            {kind: len(document[kind]) for kind in ("meshes", "materials", "images", "accessors", "cameras")},
            [list(map(name, skin["joints"])) for skin in document["skins"]],
            {a["name"]: [name(c["target"]["node"]) for c in a["channels"]] for a in document["animations"]},
            {n["name"]: [n.get(key) for key in ("mesh", "camera", "extensions")] for n in living},
        )

    Editor(rigged).save(level)
    before = summary()
    revert(script(f"delete_objects([find_objects({deleted!r}).objects[0].id])"))
    assert summary() == before
    assert validator_errors(tmp_path / "look.glb") == []


def test_an_asset_comes_back_without_its_folder(script, revert, rigged, level):
    script('place_object("rigged", [1, 2, 3])', assets=rigged.parent)
    before = names(level)
    removal = script("clear_scene()")
    assert str(removal.difference) == "1 removed: rigged" and "images" not in json.loads(level.read_text())
    revert(removal)
    assert names(level) == before and len(json.loads(level.read_text())["images"]) == 1


def test_a_patch_holds_the_change_and_not_the_scene(open_editor):
    ed = open_editor()
    ed.place_grid("tree", [0, 0, 0], 40, 40, [3, 3])
    assert len(ed.record('move_objects(["o7"], [1, 0, 0])').to_bytes()) < 1000
    assert ed.record('move_objects(["o7"], [0, 0, 0])') is None


def test_a_revert_is_one_undo_step_and_frees_no_id(open_editor):
    ed = open_editor()
    revert_in(ed.editor, ed.record(START))
    assert ed.find_objects().total == 0
    ed.undo()
    assert ed.find_objects().total == 3 and ed.cube() == "o4"


def test_a_damaged_or_newer_patch_is_refused(open_editor):
    ed = open_editor()
    ed.record(START)
    data = ed.record('delete_objects(["o1"])').to_bytes()
    for damaged in (b"", data[:50], data[:-9], b"[]", data.replace(b'"crate"', b"7", 1)):
        with pytest.raises(SceneError, match="cannot read the patch"):
            Patch.from_bytes(damaged)
    with pytest.raises(SceneError, match="version 2"):
        Patch.from_bytes(data.replace(b'"version":1', b'"version":2', 1))


def test_a_past_script_is_drawn_as_the_scene_then_was(open_editor, level):
    ed = open_editor()
    ed.record(START)
    edit = ed.record('delete_objects(["o1"]); place_object("house", [0, 0, 9])')
    then = draw_in(ed.editor, edit)
    later = ed.record("clear_scene()")
    ed.editor.save(level)
    drawn = pixels(draw_in(Editor(level), edit, [later]))
    assert abs(drawn - pixels(then)).mean() < 0.5
    before, after = np.split(drawn, 2, axis=1)
    assert marks(before) == marks(after) == {"added", "removed"}
