"""Files as other programs, and the first release, write them."""

import copy
import json
import random
from pathlib import Path

import pytest

from hybrid import Editor, SceneError, ToolError
from tests.editor.helpers import near, read_glb, validator_errors

RELEASED = Path(__file__).parent / "released"
QUAD = [-1, 0, -1, 1, 0, 1]
CORNERS, ZERO_AND_ONE = 0, 7
"""Two of the sample's accessors: the quad's four corners, and the vectors (0, 0, 0) and (1, 1, 1)."""


@pytest.fixture
def with_nodes(rigged):
    """Writes a file that has the sample's quad as mesh 0, and these nodes, of which the first is the root."""

    def with_nodes(*nodes, **more):
        document = json.loads(rigged.read_bytes())
        kept = {key: document[key] for key in ("asset", "accessors", "bufferViews", "buffers")}
        quad = {"primitives": [{"attributes": {"POSITION": CORNERS}, "indices": 4}]}
        kept |= {"meshes": [quad], "nodes": nodes, "scenes": [{"nodes": [0]}], "scene": 0}
        (path := rigged.with_name("model.gltf")).write_text(json.dumps(kept | more), encoding="utf-8")
        return path

    return with_nodes


def test_a_released_scene_opens_whole(open_editor, tmp_path):
    """Commit 4f376ad wrote level.glb, and level.json is what its tools said of that scene."""
    expected, again = json.loads((RELEASED / "level.json").read_bytes()), tmp_path / "again.gltf"
    Editor(RELEASED / "level.glb").save(again)
    for ed in (open_editor(RELEASED / "level.glb"), open_editor(again)):
        assert (
            ed.get_scene_info() == expected["info"] and ed.list_materials().materials == expected["materials"]
        )
        assert [ed.get_object(each["id"]) for each in expected["objects"]] == expected["objects"]
        assert ed.cube() == "o23"  # o22 had been deleted, and no id is used twice


def test_godots_single_root_is_declared_only_while_it_is_true(with_nodes, open_editor, tmp_path):
    model, out = with_nodes({"mesh": 0}, extensionsUsed=["GODOT_single_root"]), tmp_path / "out.glb"

    def declared(ed):
        ed.editor.save(out)
        return "GODOT_single_root" in read_glb(out).json.get("extensionsUsed", [])

    opened, placing = open_editor(model), open_editor(assets=model.parent)
    assert declared(opened)
    opened.cube()
    placing.place_object("model", [5, 0, 0])
    assert not declared(opened) and not declared(placing)


def test_gpu_instances_count_in_bounds_and_rays(with_nodes, open_editor):
    name = "EXT_mesh_gpu_instancing"
    node = {"mesh": 0, "extensions": {name: {"attributes": {"TRANSLATION": ZERO_AND_ONE}}}}
    ed = open_editor(with_nodes(node, extensionsUsed=[name]))
    assert ed.box("o1") == near([-1, 0, -1, 2, 1, 2])
    assert ed.get_ground_height(1.5, 1.7) == near(1)


@pytest.mark.parametrize(("of_node", "reach"), [({}, 1.5), ({"weights": [1]}, 2)])
def test_default_morph_weights_count_in_bounds_and_rays(with_nodes, open_editor, of_node, reach):
    doubling = {"attributes": {"POSITION": CORNERS}, "indices": 4, "targets": [{"POSITION": CORNERS}]}
    mesh = {"primitives": [doubling], "weights": [0.5]}
    ed = open_editor(with_nodes({"mesh": 0, **of_node}, meshes=[mesh]))
    assert ed.box("o1") == near([reach * side for side in QUAD])
    assert ed.get_ground_height(1.4, 1.2) == near(0)


def test_a_sheared_node_keeps_its_shape_when_moved(with_nodes, open_editor, tmp_path):
    ed = open_editor(with_nodes({"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1, 0, 0, 0, 0, 1]}))
    ed.move_objects(["o1"], [0, 5, 0])
    ed.editor.save(tmp_path / "out.glb")
    assert ed.box("o1") == open_editor(tmp_path / "out.glb").box("o1") == near([-3, 5, -1, 3, 5, 1])


def test_a_name_of_null_is_no_name(with_nodes, open_editor, tmp_path):
    ed = open_editor(with_nodes({"mesh": 0, "name": None}))
    ed.editor.save(tmp_path / "out.glb")
    assert ed.get_object("o1").name == "" and validator_errors(tmp_path / "out.glb") == []


def test_a_kits_model_without_its_folder_names_the_flag(with_nodes, open_editor, tmp_path):
    ed = open_editor(assets=with_nodes({"mesh": 0}).parent)
    ed.place_object("model", [0, 0, 0])
    ed.editor.save(tmp_path / "out.glb")
    with pytest.raises(ToolError, match="--assets"):
        open_editor(tmp_path / "out.glb").place_object("model", [1, 0, 0])


def test_extras_past_the_limit_of_depth_are_refused_at_the_opening(with_nodes):
    with pytest.raises(SceneError, match="nested more than 128 levels"):
        Editor(with_nodes({"extras": json.loads('{"a":' * 600 + "1" + "}" * 600)}))


def test_a_saved_gltf_changes_by_one_line_for_one_edit(open_editor, tmp_path):
    ed, path = open_editor(), tmp_path / "out.gltf"
    cubes = [ed.cube(x) for x in range(5)]
    ed.editor.save(path)
    before, ed = path.read_text(encoding="utf-8").splitlines(), open_editor(path)
    ed.move_objects([cubes[2]], [0, 1, 0])
    ed.editor.save(path)
    after = path.read_text(encoding="utf-8").splitlines()
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 1


ODD = [None, True, -1, 0, 1, 2, 99, 2**40, 1.5, 1e39, "", "x", [], [0], [[]], [None], [0] * 16, {}, {"a": 1}]


def places(value):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(part, dict | list):
            yield from places(part)


@pytest.mark.parametrize("saved_by_us", [False, True])
def test_a_file_that_is_damaged_at_random_is_refused_or_can_be_saved_and_opened(rigged, saved_by_us):
    if saved_by_us:
        Editor(RELEASED / "level.glb").save(rigged)
    original, chance, opened = json.loads(rigged.read_bytes()), random.Random(1), 0
    for _ in range(250):
        document = copy.deepcopy(original)
        holder, key = chance.choice(list(places(document)))
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = chance.choice(ODD)
        rigged.write_text(json.dumps(document), encoding="utf-8")
        try:
            editor = Editor(rigged)
        except SceneError:
            continue
        editor.save(rigged.with_name("out.glb"))
        assert len(Editor(rigged.with_name("out.glb")).snapshot().nodes) == len(editor.snapshot().nodes)
        opened += 1
    assert 0 < opened < 250
