"""An extension that the editor does not know may hold the numbers of nodes."""

import json

import pytest

from hybrid import Editor, Executor
from tests.editor.helpers import validator_errors


def saved_after(code, path):
    editor = Editor(path)
    with Executor(editor.registry) as executor:
        assert executor.run(code).ok
    editor.save(path)
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("extension", ["ACME_rig", "KHR_materials_variants"])
def test_deleting_a_node_renumbers_the_others_only_if_all_extensions_are_known(tmp_path, extension):
    path, data = tmp_path / "rig.gltf", {"variants": [{"name": "a"}]} if "KHR" in extension else {"head": 2}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2, 3]}],
        "nodes": [{"name": name} for name in ("Foot", "Knee", "Head", "Hat")],
        "extensionsUsed": [extension],
        "extensions": {extension: data},
    }
    path.write_text(json.dumps(document), encoding="utf-8")
    delete = "delete_objects([each.id for name in {} for each in find_objects(name=name).objects])"
    saved_after(delete.format(["Foot"]), path)
    saved = saved_after(delete.format(["Hat"]) + "; place_object('cube', [0, 0, 0], name='New')", path)
    names = [node["name"] for node in saved["nodes"]]
    assert [names[index] for index in saved["scenes"][0]["nodes"]] == ["Knee", "Head", "New"]
    assert saved["extensions"][extension] == data
    holes = ["(deleted)", "Knee", "Head", "(deleted)", "New"]
    assert names == (["Knee", "Head", "New"] if "KHR" in extension else holes)
    assert not validator_errors(path)
