import ast
import datetime
import enum
import json
import re
import typing
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid import Executor, Registry, ToolError
from tests.support import shared_data


class Layer(enum.StrEnum):
    GROUND = "ground"
    SKY = "sky"


@dataclass
class Hit:
    id: str
    layer: Layer
    items: list[int]


def registry_with(parameters, **more):
    registry = Registry()
    registry.add_schema({"name": "f", "inputSchema": parameters, **more}, lambda arguments: arguments)
    return registry


def test_results_are_shown_and_shared_types_only_once():
    registry = Registry()

    @registry.tool
    def cast(origin: tuple[float, float, float], layer: Layer | None = None) -> list[Hit]:
        """Cast a ray.

        Args:
            origin: Metres.
        """

    @registry.tool
    def nearest(limit: int = 5) -> Hit: ...

    assert (
        registry.definitions()
        == '''Layer = Literal["ground", "sky"]

class Hit(TypedDict):
    id: str
    layer: Layer
    # r["items"]: list[int]

def cast(origin: tuple[float, float, float], layer: Layer | None = None) -> list[Hit]:
    """Cast a ray.
    origin: Metres."""

def nearest(limit: int = 5) -> Hit: ...'''
    )
    csharp = registry.definitions(language="csharp")
    assert csharp.count("class Hit") == csharp.count('"sky"') == 1
    assert "string Id" in csharp and "Hit Nearest(" in csharp


def test_different_types_of_one_name_are_told_apart():
    registry = Registry()
    for name, field in (("a", "x"), ("b", "y"), ("c", "x")):
        definitions = {"Game.Thing": {"properties": {field: {"type": "integer"}}}}
        schema = {"properties": {"thing": {"$ref": "#/$defs/Game.Thing"}}, "$defs": definitions}
        registry.add_schema({"name": name, "inputSchema": schema}, print)
    assert "thing: Thing2" in registry.definitions(["b"])
    assert registry.definitions().count("class ") == 2


@pytest.mark.parametrize(
    ("schema", "shown", "good", "bad"),
    [
        ({"type": ["string", "null"]}, "str | None", None, 1),
        ({"type": "string", "nullable": True}, "str | None", None, 1),
        ({"type": "float"}, "float", 1.5, "1"),
        ({"type": "dict"}, "dict[str, Any]", {"a": 1}, [1]),
        (
            {"type": "array", "items": [{"type": "string"}, {"type": "integer"}]},
            "tuple[str, int]",
            ["a", 1],
            [1, 1],
        ),
        ({"type": "array", "items": {"type": "string"}, "enum": ["a"]}, 'list[Literal["a"]]', ["a"], ["b"]),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, "float", 1, 0),
        ({"const": 3}, "Literal[3]", 3, 4),
        ({"oneOf": [{"type": "integer"}, {"type": "array"}]}, "int | list[Any]", [], "a"),
        (
            {"allOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}, "required": ["b"]}]},
            "FV",
            {"b": 1},
            {"a": 1},
        ),
        ({"properties": {"x": {"type": "number"}}}, "FV", {"x": 1, "u": 4}, {"u": 4}),
        ({"type": "array", "items": {"$ref": "#/properties/v"}}, "list[list[Any]]", [[[]]], [1]),
        ({"type": "string", "pattern": "\\p{L}", "required": True}, "str", "a", 1),
        ({"$ref": "#/$defs/Missing"}, "Any", 1, float("nan")),
        ({"$ref": "elsewhere.json"}, "Any", 1, float("inf")),
        (True, "Any", 1, float("nan")),
        (
            {"type": "array", "items": [{"type": "number"}, {"$ref": "#/properties/v/items/0"}]},
            "tuple[float, float]",
            [1, 2],
            [1, "2"],
        ),
        ({"type": "number", "multipleOf": 0.1}, "float", 0.3, 0.35),
        ({"type": "number", "multipleOf": 0.1}, "float", 0.1 + 0.2, 1e-3),
        ({"dependencies": {"a": ["b"]}}, "Any", {"a": 1, "b": 2}, {"a": 1}),
        ({"dependencies": {"a": {"required": ["b"]}}}, "Any", {"b": 2}, {"a": 1}),
        ({"anyOf": [False, {"type": "string"}]}, "Any", "a", 1),
        ({"type": "number", "multipleOf": 0}, "float", 1, "1"),
    ],
)
def test_schema_dialects_are_shown_and_enforced(schema, shown, good, bad):
    registry = registry_with({"type": "object", "properties": {"v": schema}, "required": ["v"]})
    assert f"def f(v: {shown}) -> Any" in registry.definitions()
    with Executor(registry) as executor:
        assert executor.call("f", {"v": good}) == {"v": good}
        with pytest.raises(ToolError, match="f: v"):
            executor.call("f", {"v": bad})


def test_arguments_that_cannot_be_checked_do_not_reach_the_handler():
    endless = {"v": {"$ref": "#/properties/v"}, "n": {"type": "integer"}}
    with Executor(registry_with({"properties": endless})) as executor, pytest.raises(ToolError):
        executor.call("f", {"v": 1, "n": "one"})


def test_a_handler_gets_only_what_was_passed():
    closed = registry_with({"properties": {"a": {"default": 1}, "b": {"type": ["string", "null"]}}})
    with Executor(closed) as executor, Executor(registry_with({"additionalProperties": True})) as lenient:
        assert executor.run("[f(), f(b=None)]").value == [{}, {"b": None}]
        assert executor.run("f(**{'c': 1})").error.kind == "arguments"
        assert lenient.run("f(c=1)").value == {"c": 1}


def without_prose(csharp):
    return [line.partition(" //")[0] for line in csharp.splitlines() if not line.startswith("//")]


@given(
    st.lists(
        st.sampled_from(['"', '"""', "'", "\\", "*/", "\n", "\r", "\u2028", "\x85", "\0", "#", "x = 1", " "])
    ).map("".join)
)
def test_no_description_changes_the_code(text):
    def described(text):
        thing = {"description": text, "properties": {"n": {"type": "integer", "description": text}}}
        return registry_with({"properties": {"v": thing}}, description=text)

    def shape(registry):
        tree = ast.parse(registry.definitions())
        assert [type(statement) for statement in tree.body[-1].body] == [ast.Expr]
        tree.body[-1].body = []
        return ast.dump(tree), without_prose(registry.definitions(language="csharp"))

    assert shape(described(text)) == shape(described("plain"))


def test_the_stubs_of_the_real_catalogs_parse_and_are_smaller_than_the_schemas():
    for file in shared_data("catalogs").glob("*.json"):
        registry = Registry()
        for tool in json.loads(file.read_text(encoding="utf-8"))["tools"]:
            registry.add_schema(tool, print)
        stubs = registry.definitions()
        assert sum(isinstance(node, ast.FunctionDef) for node in ast.parse(stubs).body) == len(registry)
        assert len(stubs) < len(registry.definitions(language="json"))


def test_typed_dicts_formats_and_the_names_of_numbers_are_shown():
    class Row(typing.TypedDict, total=False):
        when: typing.Required[datetime.date]
        mask: enum.IntEnum("Mask", "GROUND WATER")

    registry = Registry()

    @registry.tool
    def log(rows: list[Row] | None) -> Row:
        return rows[0]

    for shown in ("when: str  # (date)", "mask: NotRequired[Mask]", "Literal[1, 2]  # 1 GROUND, 2 WATER"):
        assert shown in registry.definitions()
    with Executor(registry) as executor:
        assert executor.call("log", {"rows": [{"when": "2020-01-02"}]}) == {"when": "2020-01-02"}


def test_a_tagged_alternative_is_judged_by_its_own_tag():
    kinds = [
        {"properties": {"kind": {"const": k}, "w": {"type": t}}}
        for k, t in (("a", "number"), ("b", "string"))
    ]
    registry = registry_with({"properties": {"v": {"oneOf": kinds}}})
    with Executor(registry) as executor, pytest.raises(ToolError, match=r"v\.w: 1 is not of type 'string'"):
        executor.call("f", {"v": {"kind": "b", "w": 1}})


@pytest.mark.parametrize(
    ("description", "default", "note"),
    [
        ("How many. Default is 5.", 5, "How many."),
        ("How many (default: 5), at most.", 5, "How many, at most."),
        ("Defaults to 'cm'.", "cm", None),
        ("Whether to. The default value is False.", False, "Whether to."),
        ("The max count.", 5, None),
        ("How many. Default is 50.", 5, "How many. Default is 50."),
        ("How many. Default is 5.", None, "How many. Default is 5."),
        ("Default is 5. That is slow.", 5, "Default is 5. That is slow."),
        ("In a room the default is 5.", 5, "In a room the default is 5."),
    ],
)
def test_a_note_does_not_repeat_the_signature(description, default, note):
    registry = registry_with({"properties": {"max_count": {"description": description, "default": default}}})
    for language, name in (("python", "max_count"), ("csharp", "maxCount")):
        notes = re.findall(rf'(?:"""|// ){name}: (.*?)(?:"""|\n)', registry.definitions(language=language))
        assert notes == ([note] if note else [])


def test_a_default_is_written_in_its_shortest_form():
    assert "= [0, 0.5]" in registry_with({"properties": {"v": {"default": [0.0, 0.5]}}}).definitions()
