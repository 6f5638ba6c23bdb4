"""The scene, query, objects, assets and components groups."""

import re
from pathlib import Path

import pytest

from hybrid import ToolError
from hybrid.editor import Editor
from tests.editor.helpers import ids, near
from tests.support import ROOT


def test_every_tool_is_described_typed_and_tested(ed):
    tools = list(ed.editor.registry)
    assert 80 <= len(tools) <= 100
    assert all(tool.description and tool.output_schema and tool.effect != "irreversible" for tool in tools)
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert {tool.name for tool in tools} - set(re.findall(r"\b(\w+)\(", tests)) == set()


def test_no_result_field_is_hidden_by_a_dict_method(ed):
    for tool in ed.editor.registry:
        for schema in (tool.output_schema, *tool.output_schema.get("$defs", {}).values()):
            assert not schema.get("properties", {}).keys() & dir(dict), tool.name


def test_place_object(ed):
    placed = ed.place_object("cube", [1, 2, 3], [0, 270, 0], [2, 3, 4], "Kiste ü")
    found = ed.get_object(placed.id)
    assert (placed.name, found.prefab) == ("Kiste ü", "cube")
    assert (found.position, found.rotation, found.scale) == ([1, 2, 3], [0, 270, 0], [2, 3, 4])
    assert ed.box(placed.id) == near([-1, 2, 2, 3, 5, 4])


def test_a_child_is_placed_in_its_parents_space_and_reported_in_the_world(ed):
    parent = ed.cube(10, rotation=[0, 90, 0], scale=2)
    child = ed.get_object(ed.cube(0, 0, 1, parent=parent))
    assert (child.position, child.rotation, child.scale) == ([12, 0, 0], [0, 90, 0], [2, 2, 2])
    assert child.local_position == [0, 0, 1]
    assert ed.get_object(parent).children == [child.id]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prefab": "tre"}, "did you mean 'tree'"),
        ({"prefab": "../secret"}, "no prefab"),
        ({"parent": "o0"}, "no object has the id 'o0'"),
        ({"scale": 0}, "cannot be zero"),
        ({"position": [1e300, 0, 0]}, "must stay below"),
        ({"position": [1, 2]}, "position"),
    ],
)
def test_bad_placements_name_the_cause(ed, arguments, message):
    with pytest.raises(ToolError, match=message):
        ed.place_object(**{"prefab": "cube", "position": [0, 0, 0], **arguments})
    assert ed.find_objects().total == 0


def test_a_name_given_for_an_id_is_taken_or_answered_with_the_ids(ed):
    id = ed.cube(name="crate")
    assert ed.get_object("crate").id == id
    other = ed.cube(name="crate")
    with pytest.raises(ToolError, match=f"2 objects are named 'crate' .{id}, {other}"):
        ed.get_object("crate")


def test_a_size_that_gltf_cannot_hold_is_refused_before_it_can_spoil_a_save(ed):
    with pytest.raises(ToolError, match="must stay below"):
        ed.create_floor([0, 0, 0], [1e39, 1])


def test_find_objects_globs_tags_and_pages(ed):
    trees = [ed.cube(i, name=f"tree_{i}") for i in range(5)]
    odd = ed.cube(name="odd[1]")
    ed.add_tags([trees[1], odd], ["enemy", "enemy"])
    first = ed.find_objects("tree_*", limit=3)
    last = ed.find_objects("tree_*", limit=3, offset=first.next_offset)
    assert (first.total, ids(first) + ids(last), last.next_offset) == (5, trees, None)
    assert ids(ed.find_objects("odd[1]")) == [odd]
    assert ids(ed.find_objects("tree*", tag="enemy")) == [trees[1]]
    ed.remove_tags([odd], ["enemy"])
    assert ed.count_objects("tag") == {"enemy": 1}


def test_filter_objects(ed):
    a, b = ed.cube(), ed.place_object("tree", [0, 0, 0]).id
    child = ed.cube(parent=a)
    ed.add_component([b], "health")
    ed.set_property([child], "loot", [1, 2])
    ed.set_color([b], "red")
    assert ids(ed.filter_objects(prefab="cube")) == [a, child]
    assert ids(ed.filter_objects(component="health")) == ids(ed.filter_objects(material="#ff0000")) == [b]
    assert ids(ed.filter_objects(properties={"loot": [1, 2]})) == ids(ed.filter_objects(under=a)) == [child]
    assert ed.count_objects() == {"cube": 2, "tree": 1}


def test_get_hierarchy(ed):
    top = ed.cube(name="top")
    ed.cube(name="other")
    ed.cube(name="leaf", parent=ed.cube(name="middle", parent=top))
    outline = [(row.name, row.depth, row.children) for row in ed.get_hierarchy().objects]
    assert outline == [("top", 0, 1), ("middle", 1, 1), ("leaf", 2, 0), ("other", 0, 0)]
    assert ed.get_hierarchy(top, max_depth=1).total == 2


def test_printing_a_huge_hierarchy_gives_one_page_and_says_so(ed):
    ed.place_grid("cube", [0, 0, 0], 100, 50, [2, 2])
    result = ed.run("print(get_hierarchy())")
    assert "'total': 5000, 'next_offset': 50" in result.text
    assert len(result.stdout) < 4000


def test_measuring(ed):
    a, b = ed.cube(), ed.cube(3, 12, 4)
    assert ed.get_bounds([a, b]).size == [4, 13, 5]
    measured = ed.measure_distance(a, b)
    assert (measured.distance, measured.horizontal, measured.offset) == (13, 5, [3, 12, 4])
    assert measured.gap == near((2**2 + 11**2 + 3**2) ** 0.5)
    info = ed.get_scene_info()
    assert (info.objects, info.bounds.max) == (2, [3.5, 13, 4.5])


def test_delete_objects_takes_children_and_is_all_or_nothing(ed):
    parent, other = ed.cube(), ed.cube()
    child = ed.cube(parent=parent)
    with pytest.raises(ToolError, match="nope"):
        ed.delete_objects([other, "nope"])
    assert ed.delete_objects([child, parent, parent]).count == 2
    assert ids(ed.find_objects()) == [other]
    assert ed.clear_scene().count == 1
    assert ed.get_scene_info().bounds is None


def test_duplicate_and_rename(ed):
    parent = ed.cube(1)
    ed.cube(0, 1, 0, parent=parent)
    copies = ed.duplicate_object(parent, [0, 0, 3], count=2, name="copy").ids
    assert [ed.box(id) for id in copies] == [[0.5, 0, 2.5, 1.5, 2, 3.5], [0.5, 0, 5.5, 1.5, 2, 6.5]]
    ed.rename_object(copies[0], "first")
    assert ids(ed.find_objects("copy")) == copies[1:]


def test_parenting_keeps_objects_where_they_are(ed):
    holder, cube = ed.cube(5, 1, 0, rotation=[10, 40, 0], scale=2), ed.cube(1, 2, 3, rotation=[0, 30, 0])
    before = ed.box(cube)
    ed.set_parent([cube], holder)
    assert (ed.get_object(cube).parent, ed.box(cube)) == (holder, near(before))
    with pytest.raises(ToolError, match="its own ancestor"):
        ed.set_parent([holder], cube)
    group = ed.create_group("props", [cube], [7, 0, 0]).id
    assert (ed.get_object(cube).local_position, ed.box(cube)) == (near([-6, 2, 3]), near(before))
    assert ed.ungroup(group).count == 1
    assert (ed.find_objects().total, ed.get_object(cube).parent, ed.box(cube)) == (2, None, near(before))
    with pytest.raises(ToolError, match="not an empty group"):
        ed.ungroup(cube)


def test_search_prefabs(ed):
    assert ed.search_prefabs("trees").prefabs[0].name == "tree"
    assert ed.search_prefabs("tavern").prefabs[0].name == "inn"
    assert ed.search_prefabs("zeppelin").total == 0


def test_every_built_in_prefab_stands_on_its_origin(ed):
    for prefab in ed.search_prefabs().prefabs:
        info = ed.get_prefab_info(prefab.name)
        assert info.triangles >= 12 and abs(info.bounds.min[1]) < 0.05, prefab.name
    assert ed.get_prefab_info("cube").bounds.size == [1, 1, 1]


def test_replace_prefab_keeps_everything_but_the_model(ed):
    id = ed.cube(1, 2, 3, rotation=[0, 45, 0], scale=2, name="todo")
    child = ed.cube(parent=id)
    ed.add_tags([id], ["cover"])
    ed.set_property([id], "hp", 5)
    before = ed.get_object(id)
    ed.replace_prefab([id], "pine")
    after = ed.get_object(id)
    assert {key for key in before if before[key] != after[key]} == {"prefab", "bounds"}
    assert after.children == [child]


def test_a_prefab_made_in_the_scene_is_one_object_until_unpacked(ed):
    group = ed.create_group("stack", [ed.cube(), ed.cube(0, 1)]).id
    assert ed.create_prefab(group, "stack").bounds.size == [1, 2, 1]
    copy = ed.place_object("stack", [9, 0, 0]).id
    assert (ed.find_objects().total, ed.box(copy)) == (4, [8.5, 0, -0.5, 9.5, 2, 0.5])
    assert ed.raycast([9, 5, 0], [0, -1, 0]).id == copy
    assert ed.unpack_prefab(copy).ids == ed.get_object(copy).children
    assert ed.find_objects().total == 6
    ed.delete_objects([group])
    with pytest.raises(ToolError, match="has been deleted"):
        ed.place_object("stack", [0, 0, 0])


def test_components(ed):
    id = ed.cube()
    ed.add_component([id], "rigidbody", {"mass": 2, "drag": 0.1})
    ed.update_component([id], "rigidbody", {"mass": 5})
    assert ed.get_object(id).components == {"rigidbody": {"mass": 5, "drag": 0.1}}
    with pytest.raises(ToolError, match="already has"):
        ed.add_component([id], "rigidbody")
    ed.remove_component([id], "rigidbody")
    assert ed.get_object(id).components == {}


def test_properties_keep_their_json_type(ed):
    id = ed.cube()
    for value in (1, True, None, 2**63 - 1, {"m_Hit_Points": ["é"]}):
        ed.set_property([id], "value", value)
        assert repr(ed.get_object(id).properties) == repr({"value": value})
    assert ed.remove_property([id, ed.cube()], "value").count == 1
    assert ed.get_object(id).properties == {}
    with pytest.raises(ToolError, match="editor's own"):
        ed.set_property([id], "hybrid", 1)


def test_a_script_cannot_change_the_scene_through_a_result(ed):
    id = ed.cube()
    ed.set_property([id], "list", [1])
    assert ed.run(f"get_object({id!r}).properties['list'].append(2)").ok
    assert ed.get_object(id).properties == {"list": [1]}


def test_changes_since_a_snapshot(ed):
    moved, gone, _ = ed.cube(name="moved"), ed.cube(name="gone"), ed.cube()
    marker = ed.editor.snapshot()
    ed.move_objects([moved], [1, 0, 0])
    ed.delete_objects([gone, ed.cube(name="passing")])
    new = [ed.cube(name="new\x1b[2J") for _ in range(2)]
    changes = ed.editor.changes(marker)
    assert [change["id"] for change in changes.to_dict()["added"]] == new
    assert str(changes) == "2 added: 'new\\x1b[2J' x2\n1 changed: moved\n1 removed: gone"
    assert changes and not Editor().changes()


def test_the_manual_lists_every_tool_and_prefab(ed):
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "editor.md").read_text(encoding="utf-8")))
    names = [tool.name for tool in ed.editor.registry] + [
        prefab.name for prefab in ed.search_prefabs().prefabs
    ]
    assert set(names) <= listed
