"""Opening and saving: nothing is lost, and what cannot be opened is explained."""

import json
import os
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

from hybrid import ToolError
from hybrid.editor import Editor, SceneError
from tests.editor.helpers import ids, near, read_glb, validator_errors
from tests.support import shared_data


def saved(ed, path):
    ed.editor.save(path)
    return read_glb(path).json


def names(document, indices):
    return [document["nodes"][index]["name"] for index in indices]


def driven(document):
    return {
        a["name"]: names(document, [c["target"]["node"] for c in a["channels"]])
        for a in document["animations"]
    }


def without_ours(item):
    if isinstance(item.get("extras"), dict):
        item["extras"].pop("hybrid", None)
    return {key: value for key, value in item.items() if value != {}}


def test_an_unedited_file_is_saved_as_it_was(rigged, tmp_path):
    original, out = json.loads(rigged.read_text(encoding="utf-8")), tmp_path / "new" / "folder" / "out.glb"
    Editor(rigged).save(out)
    file = read_glb(out)
    document = without_ours({**file.json, "nodes": [without_ours(node) for node in file.json["nodes"]]})
    storage = {"buffers", "bufferViews", "images"}
    assert {key for key in {*original, *document} if original.get(key) != document.get(key)} <= storage
    binary = (rigged.parent / "rigged.bin").read_bytes()
    for index, view in enumerate(original["bufferViews"]):
        assert file.view(index) == binary[view["byteOffset"] :][: view["byteLength"]]
    assert file.view(document["images"][0]["bufferView"]) == (rigged.parent / "red and blue.png").read_bytes()
    assert validator_errors(out) == []


def test_skins_animations_and_scenes_follow_deleted_and_copied_nodes(rigged, open_editor, tmp_path):
    ed = open_editor(rigged)
    for refused in (ed.delete_objects, ed.set_parent):
        with pytest.raises(ToolError, match="is a joint of"):
            refused([ed.named("knee")])
    with pytest.raises(ToolError, match="skeleton"):
        ed.duplicate_object(ed.named("body"))
    ed.delete_objects([ed.named("junk"), ed.named("lamp")])
    ed.duplicate_object(ed.named("rig"), [5, 0, 0])
    ed.move_objects([ed.named("rug")], [0, 1, 0])
    document = saved(ed, tmp_path / "out.glb")
    first, second = (skin["joints"] for skin in document["skins"])
    assert names(document, first) == names(document, second) == ["hip", "knee"] and not {*first} & {*second}
    assert driven(document) == {"kick": ["knee", "knee"]}
    assert names(document, document["scenes"][1]["nodes"]) == ["logo"]
    rug = without_ours(document["nodes"][1])  # it keeps its number, which the extension may use
    assert (rug["translation"], rug["scale"], rug["extras"]) == ([10, 1, 0], [2, 2, 2], {"hp": 3})
    assert rug["extensions"] == {"ACME_thing": {"level": 2}}
    assert validator_errors(tmp_path / "out.glb") == []


def test_an_asset_is_one_object_and_its_copies_share_their_data(rigged, open_editor, tmp_path):
    ed = open_editor(assets=rigged.parent)
    assert ed.get_prefab_info("rigged").animations == ["kick", "flicker"]
    placed = [ed.place_object("rigged", [0, y, 0]).id for y in (0, 5)]
    assert ids(ed.find_objects()) == placed
    ed.editor.save(tmp_path / "out.glb")
    again = open_editor(tmp_path / "out.glb", assets=rigged.parent)
    again.place_object("rigged", [0, 9, 0])
    document = saved(again, tmp_path / "out.glb")
    assert [len(document[kind]) for kind in ("meshes", "images", "skins", "animations")] == [2, 1, 3, 2]
    assert driven(document) == {"kick": ["knee"] * 3, "flicker": ["lamp"] * 3}
    assert validator_errors(tmp_path / "out.glb") == []


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_a_reopened_level_stays_editable_and_does_not_grow(ed, open_editor, tmp_path, suffix):
    path = tmp_path / f"level{suffix}"
    land, wall = ed.create_terrain([20, 20], cells=8).id, ed.create_wall([0, 0, 0], [6, 0, 0]).id
    tree = ed.place_object("tree", [5, 0, 5], [0, 270, 0]).id
    ed.set_color([tree], "red")
    ed.editor.save(path)
    sizes = []
    for turn in range(3):
        again = open_editor(path)
        again.raise_terrain(land, [-5, -5], 4, 1)
        again.editor.save(path)
        sizes.append(path.stat().st_size)
        assert again.sample_terrain(land, -5, -5).height == turn + 1
    assert max(sizes) - min(sizes) < 100
    assert again.get_object(tree) | {"bounds": None} == ed.get_object(tree) | {"bounds": None}
    again.cut_opening(wall)
    assert again.line_of_sight([3, 1, -1], [3, 1, 1]).visible
    again.assign_material([tree])
    again.place_object("tree", [0, 0, 0])
    document = saved(again, tmp_path / "final.glb")
    assert len({node["mesh"] for node in document["nodes"] if node["name"] == "tree"}) == 1
    assert validator_errors(path, tmp_path / "final.glb") == []


def test_equal_vertex_data_under_different_accessors_stays_valid(rigged, open_editor, tmp_path):
    document = json.loads(rigged.read_text(encoding="utf-8"))
    document["accessors"][0]["name"] = "renamed"
    rigged.with_name("twin.gltf").write_text(json.dumps(document), encoding="utf-8")
    ed = open_editor(rigged, assets=rigged.parent)
    ed.place_object("twin", [0, 0, 0])
    ed.editor.save(tmp_path / "out.glb")
    assert validator_errors(tmp_path / "out.glb") == []


def test_every_built_in_prefab_and_an_empty_scene_are_valid(ed, tmp_path):
    ed.editor.save(tmp_path / "empty.glb")
    for prefab in ed.search_prefabs().prefabs:
        ed.place_object(prefab.name, [0, 0, 0])
    ed.editor.save(tmp_path / "all.glb")
    assert validator_errors(tmp_path / "empty.glb", tmp_path / "all.glb") == []


def test_every_model_of_a_real_kit_survives_editing(tmp_path, open_editor):
    models = sorted(shared_data("platformer-kit").glob("*.glb"))
    assert len(models) == 15
    for model in models:
        ed, out = open_editor(model), tmp_path / model.name
        ed.move_objects([ed.find_objects().objects[0].id], [1, 2, 3])
        ed.cube()
        ed.editor.save(out)
        old, new = read_glb(model), read_glb(out)
        for kind in ("accessors", "meshes", "materials", "textures", "samplers", "animations"):
            assert new.json.get(kind, [])[: len(old.json.get(kind, []))] == old.json.get(kind, [])
        assert all(old.view(index) == new.view(index) for index in range(len(old.json["bufferViews"])))
        assert (
            new.view(new.json["images"][0]["bufferView"])
            == (model.parent / "Textures/colormap.png").read_bytes()
        )
        assert new.json["nodes"][0]["translation"] == near([1, 2, 3])
    assert len(read_glb(tmp_path / "character.glb").json["animations"]) == 4
    assert validator_errors(*tmp_path.glob("*.glb")) == []


@pytest.mark.parametrize(
    ("where", "value", "message"),
    [
        ("asset.version", "1.0", "version 1.0"),
        ("extensionsRequired", ["KHR_draco_mesh_compression"], "unsupported extension KHR_draco"),
        ("nodes.8.children", [2], "cycle"),
        ("nodes.0.children", [0], "cycle"),
        ("nodes.0.children", [8], "more than one parent"),
        ("nodes.0.mesh", 99, r"nodes\[0\] refers to meshes\[99\]"),
        ("nodes.0.mesh", -1, r"meshes\[-1\]"),
        ("nodes.0.mesh", 0.5, r"meshes\[0.5\]"),
        ("nodes.0.translation", [1, 2], r"nodes\[0\].translation .* must be 3 numbers"),
        ("materials.0.emissiveFactor", [1, 1], r"materials\[0\].emissiveFactor"),
        ("accessors.1.componentType", "float", r"accessors\[1\].componentType .* one of 5120"),
        ("bufferViews.1.byteLength", None, r"bufferViews\[1\].byteLength"),
        ("images.0", {}, r"images\[0\] has neither"),
        ("images.0.uri", "data:image/png;base64,AAAAA", "data URI of a texture is truncated"),
        ("nodes.1.extras", {"hybrid": True}, "extra named 'hybrid'"),
        ("nodes.0.translation", [float("nan"), 0, 0], "NaN"),
        ("nodes", {}, "'nodes' is not a list"),
        ("nodes.1.extras", {"hybrid": {"version": 99}}, "version 99"),
        ("nodes.1.extras", {"hybrid": {"version": 1, "tags": 5}}, "extras.hybrid.tags"),
        ("images.0.uri", "gone.png", "texture 'gone.png' is missing"),
        ("images.0.uri", "../secret.png", "lies outside"),
        ("images.0.uri", "https://example.invalid/a.png", "only local files"),
        ("buffers.0.byteLength", 10**6, "truncated"),
        ("bufferViews.0.byteLength", 10**6, "past the end"),
        ("accessors.0.count", 10**6, r"accessors\[0\] does not fit"),
        ("accessors.0.count", 2, "index beyond"),
        ("animations.0.channels", None, "malformed"),
        ("skins.0.joints", None, "malformed"),
    ],
)
def test_a_malformed_file_is_refused_with_its_cause(rigged, where, value, message):
    (rigged.parent.parent / "secret.png").write_bytes(b"secret")
    document = holder = json.loads(rigged.read_text(encoding="utf-8"))
    *path, last = [int(key) if key.isdigit() else key for key in where.split(".")]
    for key in path:
        holder = holder[key]
    holder[last] = value
    rigged.write_text(json.dumps(document), encoding="utf-8")
    with pytest.raises(SceneError, match=f"rigged.gltf: .*{message}"):
        Editor(rigged)


def test_truncated_and_foreign_files_are_refused(rigged, tmp_path):
    path = tmp_path / "out.glb"
    Editor(rigged).save(path)
    whole = path.read_bytes()
    cases = {whole[:size]: "truncated" for size in (10, 100, len(whole) - 1)}
    cases |= {
        b"": "empty",
        b"\x89PNG\r\n": "not a GLB",
        b"[1]": "not glTF",
        b"version https://git-lfs": "LFS",
    }
    for content, message in cases.items():
        path.write_bytes(content)
        with pytest.raises(SceneError, match=message):
            Editor(path)
    with pytest.raises(SceneError, match=r"nowhere\.glb"):
        Editor(tmp_path / "nowhere.glb")
    with pytest.raises(SceneError, match="asset folder"):
        Editor(assets=tmp_path / "nowhere")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_text_editor_opens(rigged, encoding):
    rigged.write_text(rigged.read_text(encoding="utf-8"), encoding=encoding)
    assert len(Editor(rigged).snapshot().nodes) == 8


def test_whole_numbers_with_a_fraction_and_plain_data_uris_open(rigged, tmp_path):
    Editor(rigged).save(tmp_path / "expected.glb")
    document = json.loads(rigged.read_text(encoding="utf-8"), parse_int=float)
    document["buffers"][0]["uri"] = "data:," + quote((rigged.parent / "rigged.bin").read_bytes())
    rigged.write_text(json.dumps(document), encoding="utf-8")
    Editor(rigged).save(tmp_path / "out.glb")
    out, expected = (read_glb(tmp_path / name) for name in ("out.glb", "expected.glb"))
    assert (out.json, out.view(0)) == (expected.json, expected.view(0))


def test_a_skinned_mesh_is_where_its_joints_put_it(rigged, open_editor, tmp_path):
    """As Blender exports a rig in centimetres: the mesh's node has a scale that glTF says to ignore."""
    document = json.loads(rigged.read_text(encoding="utf-8"))
    document["nodes"][3]["scale"] = [0.01] * 3
    document["nodes"][4] |= {"rotation": [0, 0, 0, 1], "translation": [1, 0, 0]}
    document["nodes"][8]["translation"] = [0, 4, 0]
    rigged.write_text(json.dumps(document), encoding="utf-8")
    ed = open_editor(rigged)
    rig = ed.named("rig")
    assert ed.box(rig) == near([0, 2, -1, 2, 2, 1])
    (twin,) = ed.mirror_objects([rig], at=5).ids
    nodes = saved(ed, tmp_path / "out.glb")["nodes"]
    assert [node["translation"] for node in nodes if node["name"] == "hip"] == [[1, 0, 0]] * 2
    assert open_editor(tmp_path / "out.glb").box(twin) == near(ed.box(twin))


def test_objects_are_found_by_the_materials_of_their_file(rigged, open_editor):
    ed = open_editor(rigged)
    assert ids(ed.filter_objects(material="cloth")) == [ed.named("rug")]
    assert ed.count_objects("material") == {"cloth": 1}


def test_a_failed_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    path = tmp_path / "level.glb"
    path.write_bytes(b"old")
    with pytest.raises(SceneError, match=r"\.glb or \.gltf"):
        Editor().save(tmp_path / "level.fbx")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        Editor().save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_read_only_file_is_not_replaced(tmp_path):
    """Version control marks so the files that are not checked out."""
    path = tmp_path / "level.glb"
    path.write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        Editor().save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_scripts_reach_only_the_asset_folders(rigged, open_editor, tmp_path):
    outside = Path(shutil.copytree(rigged.parent, tmp_path / "private")) / "rigged.gltf"
    leaking = rigged.read_text(encoding="utf-8").replace('"rigged.bin"', '"../private/rigged.bin"')
    (rigged.parent / "leak.gltf").write_text(leaking, encoding="utf-8")
    (rigged.parent / "broken.glb").write_bytes(b"glTF")
    if os.name != "nt":
        (rigged.parent / "link.gltf").symlink_to(outside)
    ed = open_editor(assets=[rigged.parent])
    refusals = {"../private/rigged": "no prefab", str(outside): "no prefab", "link": "no prefab"}
    for prefab, message in {**refusals, "leak": "lies outside", "broken": "broken.glb.*truncated"}.items():
        with pytest.raises(ToolError, match=message):
            ed.place_object(prefab, [0, 0, 0])
    assert ed.place_object("rigged", [0, 0, 0]).name == "rigged"


def test_an_id_that_another_program_copied_is_given_anew(rigged):
    document = json.loads(rigged.read_text(encoding="utf-8"))
    for node in document["nodes"][:2]:
        node["extras"] = {"hybrid": {"version": 1, "id": "o3"}}
    rigged.write_text(json.dumps(document), encoding="utf-8")
    nodes = Editor(rigged).snapshot().nodes
    assert (len(nodes), nodes["o3"].name) == (8, "junk")
