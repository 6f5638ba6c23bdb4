"""Generated bindings compile for any catalog, agree with the definitions shown, and carry values exactly."""

import json

import pytest

from hybrid import Executor, Limits, Registry
from hybrid.csharp.client.bindings import bindings_source
from hybrid.csharp.client.compilation import Compilation
from hybrid.csharp.client.pool import hosts
from hybrid.csharp.sdk import build
from hybrid.dispatch.errors import HostError
from hybrid.remote.messages import start_message
from tests.support import shared_data

AWKWARD = '"); } /* \\ \n\u2028 */ é😀 {0}'


def record(properties, **more):
    return {"type": "object", "properties": properties, **more}


def run_with(specs, code):
    """Each tool returns its arguments."""
    registry = Registry()
    for spec in specs:
        registry.add_schema(spec, dict)
    with Executor(registry) as executor:
        result = executor.run(code, "csharp")
    assert result.ok, result.text
    return result


def test_awkward_tool_and_parameter_names():
    names = ["get-node", "class", "_ping", "3d.view", "state", "to_string", "load", "load_async", "日本"]
    schema = record({"from": {}, "params": {}, "my-id": {}, "myId": {}, AWKWARD: {}})
    calls = "GetNode Class Ping _3dView State_ ToString_ Load LoadAsync_ 日本".split()  # noqa: SIM905
    code = "".join(f"{call}(from: 1, @params: 2, myId_: 3, myId: 4, é0: 5);" for call in calls)
    result = run_with([{"name": name, "inputSchema": schema} for name in names], code)
    arguments = {"from": 1, "params": 2, "my-id": 3, "myId": 4, AWKWARD: 5}
    assert [(call.tool, call.arguments) for call in result.calls] == [(name, arguments) for name in names]


def test_names_in_other_scripts():
    fields = {"名前": {"type": "string"}, "размер_поля": {"type": "integer"}, "काम": {}, "कम": {}}
    specs = [
        {"name": name, "inputSchema": record(fields), "outputSchema": record(fields)}
        for name in ("创建对象", "создать_объект")
    ]
    code = """
        var made = 创建对象(名前: "木", размерПоля: 2, काम: 3, कम: 4);
        var again = await Tools.СоздатьОбъектAsync(名前: made.名前, размерПоля: made.РазмерПоля + 1);
        var loose = Json.From(made);
        return [again.名前, again.РазмерПоля, made.कम, loose.Member("काम"), loose.Member("कम_")];
    """
    result = run_with(specs, code)
    assert [call.tool for call in result.calls] == ["创建对象", "создать_объект"]
    assert result.value == ["木", 3, 4, 3, 4]


POINT = record({axis: {"type": "number"} for axis in "xyz"})
NUMBERS = {"type": "array", "items": {"type": "number"}}
XYZ = {"x": 1, "y": 2, "z": 3}


@pytest.mark.parametrize(
    ("schema", "anonymous", "vector"),
    [
        ({"anyOf": [POINT, NUMBERS]}, XYZ, [1, 2, 3]),
        ({"type": ["array", "object"]}, XYZ, [1, 2, 3]),
        ({"anyOf": [NUMBERS, {"type": "object"}, {"type": "null"}]}, XYZ, [1, 2, 3]),
        ({}, XYZ, [1, 2, 3]),
        (POINT, XYZ, XYZ),
        (NUMBERS, [1, 2, 3], [1, 2, 3]),
    ],
)
def test_an_anonymous_object_is_an_object_unless_only_an_array_will_do(schema, anonymous, vector):
    spec = {"name": "go", "inputSchema": record({"at": schema, "all": {"type": "array", "items": schema}})}
    calls = run_with(
        [spec],
        "Go(at: new { x = 1, y = 2, z = 3 }, all: [new { x = 1, y = 2, z = 3 }, new Vector3(1, 2, 3)]);",
    ).calls
    assert calls[0].arguments == {"at": anonymous, "all": [anonymous, vector]}


def test_args_beside_a_tool_of_that_name():
    registry = Registry()
    registry.add_schema({"name": "args"}, lambda _: 5)
    with Executor(registry) as executor:
        code = 'Args["n"] = 1 + Args["n"].GetValue<int>(); return [Args["n"], Args["none"] ?? 0, Args()];'
        assert [executor.run(code, "csharp", args={"n": 2}).value for _ in range(2)] == [[3, 0, 5]] * 2
        assert executor.run('Args["n"] ?? "none"', "csharp").value == "none"


def test_tools_named_like_what_snippets_use():
    names = [
        "list",
        "random",
        "convert",
        "json",
        "path",
        "range",
        "enumerable",
        "system",
        "string",
        "vector3",
    ]
    code = """
        List(); Random(); Convert(); Path(); Range(); Enumerable(); System(); String(); Vector3();
        Tools.Json();
        return new List<object> {
            new Random(1).Next(1), Random.Shared.Next(1), Convert.ToInt32("1"), Json.Parse("2"),
            Enumerable.Range(3, 1).Sum(), System.Math.Abs(4), String.Concat("5"), Vector3.One.X,
        };
    """
    assert run_with([{"name": name} for name in names], code).value == [0, 0, 1, 2, 3, 4, "5", 1]


@pytest.mark.parametrize("title", ["Bag<Coin>", "Dictionary", "System", "Hybrid", "String", "Go"])
def test_recursive_and_awkwardly_named_types(title):
    fields = {"get": {"type": "string"}, "item": {"type": "integer"}, "toString": {"type": "boolean"}}
    node = record(
        {**fields, "next": {"$ref": f"#/$defs/{title}"}, "map": {"additionalProperties": fields["get"]}}
    )
    schema = record({"root": {"$ref": f"#/$defs/{title}"}}, **{"$defs": {title: node}})
    code = 'var r = Go(new { Next = new { Get = "g", Item = 2 } }).Root.Next; [r.Get, r.Item, r.Next]'
    assert run_with([{"name": "go", "inputSchema": schema, "outputSchema": schema}], code).value == [
        "g",
        2,
        None,
    ]


def test_descriptions_never_reach_the_source():
    def source(text):
        registry = Registry()
        schema = record(
            {"a": {"description": text, "default": text}, "b": {"enum": [text]}}, description=text
        )
        registry.add_schema(
            {"name": "t", "description": text, "inputSchema": schema, "outputSchema": schema}, dict
        )
        return bindings_source(registry.catalog())

    assert source(AWKWARD) == source("plain")


def test_a_record_passed_back_keeps_undeclared_absent_and_null_fields():
    maybe = {"type": ["integer", "null"]}
    schema = record({"r": record({"a": maybe, "b": maybe, "c": maybe})})
    code = 'var r = Go(new { a = null, c = 1, extra = [1] }).R; r.C++; return Go(r)["r"];'
    result = run_with([{"name": "go", "inputSchema": schema, "outputSchema": schema}], code)
    assert result.value == {"a": None, "c": 2, "extra": [1]}


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        ("9007199254740993", 9007199254740993),
        ("long.MinValue", -(2**63)),
        ("ulong.MaxValue", 2**64 - 1),
        ("BigInteger.Pow(10, 30)", 10**30),
        ("0.1f", 0.1),
        ("0.1 + 0.2", 0.1 + 0.2),
        ("1e300", 1e300),
        ("3.0", 3.0),
        ("1.25m", 1.25),
        ("null", None),
        (json.dumps(AWKWARD + "\0"), AWKWARD + "\0"),
        ("DayOfWeek.Monday", "Monday"),
        ("new Dictionary<int, char> { [1] = 'a' }", {"1": "a"}),
    ],
)
def test_values_arrive_and_return_unchanged(run, literal, value):
    result = run(f'State["v"] = Echo(value: {literal})["value"]; return State;')
    assert repr((result.calls[0].arguments["value"], result.value["v"])) == repr((value, value))


def test_null_is_not_absent(run):
    calls = run('Place("a", [0]); Place("a", [0], name: null);').calls
    assert ["name" in call.arguments for call in calls] == [False, True]


def test_a_result_that_breaks_its_schema_is_noted():
    result = run_with([{"name": "ready", "outputSchema": record({"result": {"type": "boolean"}})}], "Ready()")
    assert result.value is False
    assert "not its declared type" in result.text


def test_a_changed_catalog_gets_new_bindings(world):
    with Executor(world.registry) as executor:
        assert executor.run("Later()", "csharp").error.kind == "syntax"
        world.registry.add_schema({"name": "later"}, lambda arguments: 1)
        assert executor.run("Later()", "csharp").value == 1


def test_the_bindings_of_real_catalogs_compile():
    paths = sorted(shared_data("catalogs").glob("*.json"))
    counts = []
    for path in paths:
        specs = json.loads(path.read_text(encoding="utf-8"))["tools"]
        counts.append(len(specs) * run_with(specs, "1").value)
    assert sum(counts) == 337


def test_compiling_for_another_process(sdk, world, tmp_path):
    source, library = tmp_path / "Game.cs", tmp_path / "Game.dll"
    source.write_text(
        "namespace Game { public static class Random { public static int Six => 6; } }", "utf-8"
    )
    framework = sorted(sdk.references.glob("*.dll"))
    build.compile_csharp(sdk, library, [source], framework)
    references = [*map(str, framework), str(library), str(build.build_host(sdk) / build.RUNTIME_ASSEMBLY)]
    catalog = world.registry.catalog()
    start = start_message("return Random.Six + new Random(1).Next() + Find().Total;", b"", Limits())

    with hosts.borrow(Limits().memory_mb) as host:
        allowed, refused = (Compilation.of(catalog, allow, references, ["Game"]) for allow in (["Game"], []))
        assert host.bind(allowed).startswith(b"MZ")
        assert json.loads(host.compile(allowed, start).snippet_json)["version"] == 1
        assert "Game.Random" in host.compile(refused, start).refusal.failure.message
        with pytest.raises(HostError, match="bindings do not compile"):
            host.bind(Compilation.of(catalog, references=references[:-1]))
