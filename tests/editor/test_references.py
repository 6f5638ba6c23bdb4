"""Names, tags and globs in place of ids, and what a listing can include."""

import pytest

from hybrid import ToolError
from hybrid.editor.tools.references import PARAMETERS
from tests.editor.helpers import near


@pytest.fixture
def yard(ed):
    made = [ed.cube(x, name=name) for x, name in enumerate(["gate", "post", "post", "post [old]"])]
    ed.add_tags(made[1:3], ["wood"])
    return made


def test_a_unique_name_stands_for_an_id(ed, yard):
    assert ed.set_transform("gate", [0, 5, 0]).id == yard[0]
    lamp = ed.place_object("lamp", [0, 0, 0], parent="gate").id
    trigger = ed.create_trigger([0, 0, 0], [1, 1, 1], "open", target="gate").id
    assert ed.get_object(lamp).parent == ed.get_object(trigger).components.trigger.target == yard[0]
    ed.rename_object("gate", yard[1])
    assert ed.get_object(yard[1]).name == "post", "an id comes before a name"
    with pytest.raises(ToolError, match="no object has the id 'gate', or that name"):
        ed.get_object("gate")
    ed.undo()
    assert ed.get_object("gate").id == yard[0]


@pytest.mark.parametrize(
    ("references", "moved"),
    [
        (["tag:wood"], [1, 2]),
        (["post*"], [1, 2, 3]),
        (["post [old]"], [3]),
        (["gate", "*", "p?st"], range(4)),
    ],
)
def test_a_list_takes_tags_and_globs_and_acts_once_on_each(ed, yard, references, moved):
    assert ed.move_objects(references, [0, 1, 0]).count == len(moved)
    assert [ed.at(id)[1] for id in yard] == [index in moved for index in range(4)]


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("post", r"2 objects are named 'post' \(o\d+, o\d+\): use ids, or a glob such as 'post\*'"),
        ("wood", "write 'tag:wood'"),
        ("tag:stone", "no object has the tag 'stone'"),
        ("Post*", "no object's name matches"),
    ],
)
def test_an_unclear_reference_changes_nothing(ed, yard, reference, message):
    with pytest.raises(ToolError, match=message):
        ed.delete_objects(["gate", reference])
    assert ed.find_objects().total == 4


def test_every_parameter_that_refuses_an_unknown_id_takes_names(ed):
    strings = {
        name
        for tool in ed.editor.registry
        for name, schema in tool.input_schema["properties"].items()
        if '"string"' in str(schema).replace("'", '"') and "enum" not in str(schema)
    }
    others = {
        "name",
        "tag",
        "tags",
        "prefab",
        "prefabs",
        "query",
        "legend",
        "rows",
        "checkpoint",
        "type",
        "key",
    }
    others |= {"color", "emissive", "sky", "horizon", "sun_color", "material", "component"}
    assert strings - others - {"team", "event", "item"} == PARAMETERS


def test_listings_include_the_fields_that_are_asked_for(ed, yard):
    ed.set_property(["gate"], "locked", True)
    assert "bounds" not in ed.find_objects("gate").objects[0]
    include = ["bounds", "material", "properties", "components"]
    details = ed.get_object("gate")
    for page in (
        ed.find_objects("gate", include=include),
        ed.filter_objects(properties={"locked": True}, include=include),
        ed.overlap_sphere([-0.4, 0, 0], 0.1, include=include),
        ed.overlap_box([-0.4, 0, 0], [0.1] * 3, include=include),
    ):
        (found,) = page.objects
        assert found.items() <= details.items() and found.keys() >= {*include}


def test_a_page_that_is_cut_off_unasked_is_told_once_in_the_result(ed):
    ed.place_grid("cube", [0, 0, 0], 21, 10, [2, 2])
    text = ed.run("for _ in range(2): found = find_objects().objects").text
    assert text.count("find_objects listed only 200 of 210 in its first page. limit=210 lists them all.") == 1
    assert "get_hierarchy listed only 50 of 210" in ed.run("get_hierarchy().total").text
    assert "listed only" not in ed.run("find_objects(limit=5); find_objects(limit=210); 1").text


def test_tiles_are_turned_by_their_character(ed):
    tiles = ed.place_tiles(["-|"], {"-": "fence", "|": "fence"}, tile_size=4, yaws={"|": 90}).ids
    across, along = (ed.get_bounds([id]).size for id in tiles)
    assert across[0] != across[2] and along == near(across[::-1])
    with pytest.raises(ToolError, match="the legend lacks 'L'"):
        ed.place_tiles(["-"], {"-": "fence"}, yaws={"L": 90})
