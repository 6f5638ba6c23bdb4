"""The mode that sizes its offer to the catalog, and pins."""

import json

import pytest

from hybrid import Editor, Registry, Source, Toolkit
from tests.agent.test_toolkit import coplay, dotnet, registry_of  # noqa: F401


def names(toolkit):
    return [tool["name"] for tool in toolkit.tools()]


def described(toolkit):
    return {tool["name"]: tool["description"] for tool in toolkit.tools()}


def catalog_of(count, words=3):
    return registry_of({"name": f"tool{n}", "description": "Word " * words} for n in range(count))


def test_a_small_catalog_is_direct_tools_beside_one_short_script_tool(make_executor, world):
    executor = make_executor()
    auto, plain = Toolkit(executor, "auto"), Toolkit(executor, "json")
    assert names(auto) == [*names(plain), "run_python"]
    assert [t["input_schema"] for t in auto.tools()[:-1]] == [t["input_schema"] for t in plain.tools()]
    assert len(auto.prompt) + len(described(auto)["run_python"]) < 600
    assert auto.call("place", {"prefab": "a"}).text == '{"id":"o1","name":"a"}'
    assert auto.call("run_python", {"code": '[place(prefab="b").id for _ in "12"]'}).value == ["o2", "o3"]
    assert "def place(" in auto.call("read_tools", {"names": ["place"]}).text


def test_a_direct_tool_says_what_a_script_must_know_besides_its_schema(make_executor, world):
    spec = {"name": "walk-path", "inputSchema": {"properties": {"from": {"type": "string"}}}}
    world.registry.add_schema(spec, lambda arguments: arguments)
    toolkit = Toolkit(make_executor(), "auto")
    told = described(toolkit)
    assert told["place"] == "Place a prefab.\nReturns {id, name}" and told["find"] == "Returns [{id, name}]"
    assert told["walk-path"] == "In scripts, walk-path is walk_path, from is from_."
    assert toolkit.call("run_python", {"code": 'walk_path(from_="a")'}).value == {"from": "a"}


def test_a_tool_may_have_the_name_of_the_script_tool(make_executor):
    toolkit = Toolkit(make_executor(registry_of([{"name": "run_python"}])), "auto")
    assert toolkit.call("run_python_2").value == {"result": "run_python"}
    assert toolkit.call("run_python", {"code": "1 + 1"}).value == 2


def test_many_short_definitions_come_up_front_as_python(make_executor):
    registry = catalog_of(17)
    toolkit = Toolkit(make_executor(registry), "auto")
    assert names(toolkit) == ["read_tools", "run_python"] and registry.definitions() in toolkit.prompt


@pytest.mark.parametrize(("count", "words"), [(200, 3), (3, 1000), (0, 0)])
def test_a_large_catalog_is_read_on_demand(make_executor, count, words):
    toolkit = Toolkit(make_executor(catalog_of(count, words)), "auto")
    assert names(toolkit) == ["read_tools", "run_python"] and "def " not in toolkit.prompt


def test_the_source_and_the_owner_pin_tools_but_never_a_denied_one(make_executor):
    executor = make_executor(Editor().registry, deny=["delete_*"])
    toolkit = Toolkit(executor, "auto", pins=["create_light"])
    assert {"place_object", "create_light"} < set(names(toolkit)) and len(names(toolkit)) < 12
    assert "delete_objects" not in json.dumps(toolkit.tools())
    assert toolkit.call("place_object", {"prefab": "well", "position": [0, 0, 0]}).ok
    assert toolkit.call("run_python", {"code": "find_objects().total"}).value == 1
    assert names(Toolkit(executor, "python")) == ["read_tools", "run_python"]


@pytest.mark.parametrize("mode", ["python", "json-search", "skills"])
def test_the_owner_s_pins_count_in_the_other_lazy_modes(make_executor, mode):
    def up_front(**options):
        toolkit = Toolkit(make_executor(), mode, **options)
        return toolkit.prompt + json.dumps(toolkit.tools())

    assert "Place a prefab" in up_front(pins="pla*") and "Place a prefab" not in up_front()


def test_a_pin_that_matches_nothing_is_pointed_out(make_executor, caplog):
    Toolkit(make_executor(), "auto", pins=["plce", "find"])
    assert caplog.messages == ["The pin 'plce' matches no tool so far. Did you mean 'place'?"]


def test_what_comes_up_front_for_98_tools_is_short_and_stable(make_executor):
    def up_front():
        return toolkit.prompt + json.dumps(toolkit.tools("mcp"))

    toolkit = Toolkit(make_executor(coplay()), "auto")
    before = up_front()
    assert toolkit.call("read_tools", {"query": "create"}).ok and up_front() == before
    toolkit = Toolkit(make_executor(coplay()), "auto")
    assert up_front() == before and len(before) < 6000


def test_csharp_is_offered_where_an_editor_runs_it(make_executor, dotnet):  # noqa: F811
    class RunsCSharp(Source):
        def list_tools(self):
            return []

        def csharp_engine(self, allow):
            return self

    registry = Registry()
    registry.add_schema({"name": "look"}, print, effect="read")
    assert names(Toolkit(make_executor(registry), "auto")) == ["look", "run_python"]
    registry.add_source(RunsCSharp())
    assert names(Toolkit(make_executor(registry), "auto")) == [
        "look",
        "run_python",
        "run_csharp",
        "read_tools",
    ]
