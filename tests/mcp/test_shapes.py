"""Learning the shapes of results, and keeping them."""

import functools
import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid.sources.mcp.shape_store import MOST_SHAPES, ShapeStore, Subject
from hybrid.sources.mcp.shapes import LONGEST, is_shape, learn, render

CREATE = Subject("godot", "node_create", "", "first")


def shown(*values, arguments=None, language="python"):
    return render(functools.reduce(lambda known, v: learn(known, v, arguments), values, None), language)


def test_results_widen_the_shape():
    first = {"path": "/Main", "at": {"x": 1, "y": 2}, "tags": [], "parent": None}
    second = {"path": "/Main/A", "at": {"x": 0.5, "y": 2}, "tags": ["lamp"], "parent": "/Main", "hot": True}
    assert (
        shown(first, second)
        == "{path: str, at: {x: float, y: int}, tags: [str], parent: str | None, hot?: bool}"
    )
    assert shown(first, language="csharp") == "{path: string, at: {x: long, y: long}, tags: [], parent: null}"
    assert shown({"min": {"x": 0}, "max": {"x": 1}, "uv2": 1}) == "{min: {x: int}, max: {x: int}, uv2: int}"
    assert shown({"Name": "a", "Count": 2}) == "{Name: str, Count: int}"


@pytest.mark.parametrize(
    ("values", "shape"),
    [
        ([{"Player": 1, "Boss": 2}], "{<key>: int}"),
        ([{"Main Camera": 1, "lamp": 2}], "{<key>: int}"),
        ([{"res://a.gd": "x"}], "{<key>: str}"),
        ([{"tree_1": 1, "tree_2": 1}], "{<key>: int}"),
        ([{"a3f9c2e1": True}], "{<key>: bool}"),
        ([{"ann": {"hp": 1}, "bob": {"hp": 2}}], "{<key>: {hp: int}}"),
        ([{"lamp": {"name": "lamp"}}], "{<key>: {name: str}}"),
        ([{"asked_for": 1}], "{<key>: int}"),
        ([{"oak": 1}, {"elm": 2}, {"ash": 3}], "{<key>: int}"),
        ([{"count": 1, "ok": True, "Player": [1]}], "{count: int, ok: bool, <key>: [int]}"),
        ([{"n" * length: 1 for length in range(1, 40)}], "{<key>: int}"),
    ],
)
def test_keys_that_are_data_are_not_kept(values, shape):
    assert shown(*values, arguments={"params": {"name": "asked_for"}}) == shape


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(
        st.recursive(
            st.sampled_from([None, True, 987, 98.7, "secret"]),
            lambda parts: (
                st.lists(parts, max_size=4)
                | st.dictionaries(st.sampled_from(["a", "b", "c", "Secret", "secret 1"]), parts)
            ),
            max_leaves=12,
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_shape_fits_all_that_it_has_seen_and_holds_none_of_it(values):
    shape = functools.reduce(learn, values, None)
    assert is_shape(shape) and "secret" not in json.dumps(shape) and "98" not in json.dumps(shape)
    for value in values:
        jsonschema.validate(value, shape)


def test_a_shape_is_bounded():
    wide = {"end": 1}
    for _ in range(3):
        wide = {"count": 1} | {"f" * length: wide for length in range(1, 20)}
    deep = functools.reduce(lambda inner, _: [inner], range(150), 1)
    assert len(json.dumps(learn(None, wide))) <= LONGEST and shown(wide).startswith("{count: int, f: ")
    assert shown(deep) == "[[[[[[any]]]]]]"


def kept(path, *observations):
    store = ShapeStore(path)
    for subject, value in observations:
        store.observe(subject, value, {})
    store.save()
    return {action: render(shape, "python") for action, shape in ShapeStore(path).of_tool(CREATE).items()}


def test_shapes_are_kept_for_each_action_until_the_tool_changes(tmp_path):
    path = tmp_path / "shapes.json"
    assert kept(path, (CREATE, {"path": "/Secret"})) == {"": "{path: str}"}
    assert kept(path, (CREATE._replace(action="list"), [1])) == {"": "{path: str}", "list": "[int]"}
    assert json.loads(path.read_bytes())["version"] == 1 and b"Secret" not in path.read_bytes()
    assert kept(path, (CREATE._replace(definition="second"), 1)) == {}


def test_two_processes_keep_each_other_s_shapes_within_the_bound(tmp_path):
    early = ShapeStore(path := tmp_path / "shapes.json")
    kept(path, *((CREATE._replace(action=f"a{n}"), 1) for n in range(MOST_SHAPES)))
    early.observe(CREATE, 1, {})
    early.save()
    assert list(kept(path)) == [*(f"a{n}" for n in range(1, MOST_SHAPES)), ""]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff",
        b"[]",
        b'{"version": 1, "shapes": [3]}',
        b'{"version": 1, "shapes": [{"shape": {"type": 1}}]}',
    ],
)
def test_a_damaged_file_is_learned_again(tmp_path, content):
    (path := tmp_path / "shapes.json").write_bytes(content)
    assert kept(path, (CREATE, 1)) == {"": "int"}


def test_a_newer_file_or_an_unwritable_place_costs_only_a_warning(tmp_path, caplog):
    (path := tmp_path / "shapes.json").write_bytes(b'{"version": 2}')
    assert kept(path, (CREATE, 1)) == {} and path.read_bytes() == b'{"version": 2}'
    assert kept(path / "below a file", (CREATE, 1)) == {}
    assert "newer Hybrid" in caplog.text and "cannot be" in caplog.text
