import enum
import functools
import json
from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import BaseModel, Field, field_validator

from hybrid import Executor, Registry, Source
from hybrid.catalog.tool import tool_from_schema


def spec(name, description="", **properties):
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties},
    }


class Side(enum.Enum):
    LEFT = "left"


class Door(BaseModel):
    side: Side
    at: tuple[float, float]

    @field_validator("at", mode="before")
    @classmethod
    def unchanged(cls, value):
        return value


def test_a_function_gives_its_schema_and_gets_its_own_types():
    registry = Registry()
    got = []

    @dataclass
    class Local:
        size: int

    @registry.tool
    def build(door: Door, room: "Local", kind: Literal["a", "b"] = "a", floors: int = Field(2, ge=1)) -> None:
        """Build a room.

        Args:
            door: Where to get in.
        """
        got.extend([door, room, kind, floors])

    tool = registry["build"]
    assert (tool.description, tool.effect, tool.input_schema["required"]) == (
        "Build a room.",
        "irreversible",
        ["door", "room"],
    )
    assert tool.input_schema["properties"]["door"]["description"] == "Where to get in."
    with Executor(registry) as executor:
        executor.call("build", {"door": {"side": "left", "at": [1, 2]}, "room": '{"size": 3.0}'})
    assert got == [Door(side=Side.LEFT, at=(1, 2)), Local(3), "a", 2]


def test_partials_hide_what_they_bind():
    def scale(scene: object, by: float, *, unit: str) -> str:
        return f"{scene} {by} {unit}"

    registry = Registry()
    registry.tool(functools.partial(scale, "s", unit="m"))
    assert registry.definitions() == "def scale(by: float) -> str: ..."
    with Executor(registry) as executor:
        assert executor.call("scale", {"by": 2}) == "s 2.0 m"


def takes_a_socket(connection: Executor): ...
def takes_any_number(*values: int): ...
def takes_an_unknown(value: "Nowhere"): ...  # noqa: F821


@pytest.mark.parametrize(
    ("register", "said"),
    [
        (lambda r: r.tool(takes_a_socket), "takes_a_socket: its types cannot be described"),
        (lambda r: r.tool(takes_any_number), "named arguments"),
        (lambda r: r.tool(takes_an_unknown), "Nowhere"),
        (lambda r: r.tool(lambda: 1), "pass name="),
        (lambda r: r.tool("name"), "pass name="),
        (lambda r: r.add_schema(spec("a"), print, effect="write"), "effect must be one of"),
        (lambda r: r.add_schema({"inputSchema": {}}, print), "'name'"),
        (lambda r: r.add_schema({"name": "a", "inputSchema": []}, print), "inputSchema must be"),
        (lambda r: r.add_schema(spec("a"), None), "callable"),
        (lambda r: r.add_schema(spec("get-node"), print), "already registered"),
        (lambda r: r.add_schema(spec("get_node"), print), "clashes with 'get-node'"),
        (lambda r: r.add_transaction(object()), "rollback"),
        (lambda r: r.add_source(object()), "derive from hybrid.Source"),
        (lambda r: r.definitions(["get-nod"]), "Did you mean 'get-node'"),
        (lambda r: r.definitions(language="rust"), "'python', 'csharp' or 'json'"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(register, said):
    registry = Registry()
    registry.add_schema(spec("get-node"), print)
    with pytest.raises((TypeError, ValueError), match=said):
        register(registry)
    assert [tool.name for tool in registry] == ["get-node"]


def test_a_tool_answers_to_all_its_names():
    registry = Registry()
    tool = registry.add_schema(spec("get-node") | {"annotations": {"readOnlyHint": True}}, print)
    assert tool.effect == "read"
    for name in ("get-node", "get_node", "GetNode", "GetNodeAsync"):
        assert registry[name] is tool and registry.search(name) == [tool]
        assert json.loads(registry.definitions([name], "json")) == [spec("get-node")]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("scatter trees", "scatterTree"),
        ("SCATTER", "scatterTree"),
        ("scater", "scatterTree"),
        ("remove lights", "delete_light"),
        ("brightness", "set-light"),
        ("forests", "scatterTree"),
        ("lihgt intensity", "set-light"),
    ],
)
def test_search_forgives_case_plurals_and_typos(query, best):
    registry = Registry()
    registry.add_schema(spec("delete_light", "Delete a light."), print)
    registry.add_schema(
        spec("set-light", "Change a light.", intensity={"description": "Its brightness"}), print
    )
    registry.add_schema(spec("scatterTree", "Plant a forest."), print)
    assert registry.search(query, limit=1)[0].name == best
    assert registry.search("xylophone") == registry.search("") == []


def test_a_sources_tools_follow_its_list_and_are_prefixed_only_on_a_clash():
    class Server(Source):
        def __init__(self, group, *names):
            self.tools = [tool_from_schema(spec(name), lambda _: group, group=group) for name in names]

        def list_tools(self):
            return self.tools

        def close(self):
            self.tools = []

    registry = Registry()
    registry.add_source(Server("unity", "save", "play"))
    registry.add_source(Server("godot", "save"))
    assert [tool.name for tool in registry] == ["unity_save", "play", "godot_save"]
    with Executor(registry) as executor, Executor(registry, deny=["save"]) as wary:
        assert executor.run("godot_save()").value == "godot"
        assert wary.run("godot_save()").error.kind == "denied"
    registry.close()
    assert len(registry) == 0
