"""Schemas that are hostile to a reader by accident: each is used, or quickly refused with its reason."""

import contextlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hybrid import Executor, Registry
from hybrid.csharp.client.bindings import bindings_source
from tests.world import every_route


def nested(levels, wrap):
    schema = {"type": "integer"}
    for _ in range(levels):
        schema = wrap(schema)
    return {"properties": {"a": schema}}


def chained(count, link):
    definitions = {f"d{i}": link({"$ref": f"#/$defs/d{i + 1}"}) for i in range(count)}
    return {
        "$defs": definitions | {f"d{count}": {"properties": {"z": {}}}},
        "properties": {"a": {"$ref": "#/$defs/d0"}},
    }


@pytest.mark.parametrize("key", ["inputSchema", "outputSchema"])
@pytest.mark.parametrize(
    ("schema", "said"),
    [
        (nested(200, lambda inner: {"properties": {"a": inner}}), "100 levels"),
        (nested(2000, lambda inner: {"default": inner}), "100 levels"),
        (chained(500, lambda ref: {"properties": {"a": ref}}), "100 levels"),
        (chained(24, lambda ref: {"allOf": [ref, dict(ref)]}), "20,000 parts"),
        (chained(24, lambda ref: {"allOf": [ref, dict(ref)], "properties": {}}), "20,000 parts"),
        (
            chained(20, lambda ref: {"anyOf": [{"items": ref}, {"additionalProperties": dict(ref)}]}),
            "20,000 parts",
        ),
        (chained(24, lambda ref: {"anyOf": [ref, dict(ref)], "properties": {}}), "20,000 parts"),
    ],
    ids=range(7),
)
def test_a_schema_past_the_limits_is_refused_by_itself(key, schema, said):
    with pytest.raises(ValueError, match=f"odd: its {key} cannot be used, because .*{said}"):
        Registry().add_schema({"name": "odd", key: schema}, print)


def test_records_that_are_used_many_times_are_no_burden():
    registry = Registry()
    schema = chained(24, lambda ref: {"properties": {"left": ref, "right": dict(ref)}})
    registry.add_schema({"name": "tree", "inputSchema": schema}, lambda _: 1)
    with Executor(registry) as executor:
        assert executor.run("tree(a={'left': {}})").value == 1


KEYS = """type properties required items prefixItems additionalProperties anyOf oneOf allOf not enum const
default $ref $defs title description minimum maximum exclusiveMinimum multipleOf minItems maxItems pattern
format nullable patternProperties dependencies dependentRequired uniqueItems if then $id $anchor $dynamicRef
minProperties contains minContains propertyNames unevaluatedProperties a action""".split()  # noqa: SIM905
LEAVES = [
    None,
    True,
    False,
    0,
    -1,
    2.5,
    "",
    "a",
    "(",
    "object",
    "array",
    "string",
    "integer",
    "#",
    "#/$defs/a",
    "#/properties/a",
]
JUNK = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=12,
)
SCHEMAS = st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=4)


def use(schema, value):
    registry = Registry()
    with contextlib.suppress(ValueError):
        registry.add_schema({"name": "odd", "inputSchema": schema, "outputSchema": schema}, lambda _: None)
    for language in ("python", "csharp", "json"):
        registry.definitions(language=language)
    bindings_source(registry.catalog())
    with Executor(registry) as executor:
        result = executor.run_tool("odd", {"a": value})
    assert result.ok or result.error.kind == "arguments", result.text


@example({"exclusiveMinimum": "("}, True, -1)
@example({"$ref": "#/$defs/a"}, True, "a")
@example({"required": [["a"]], "dependencies": {"a": [{}]}}, True, {"a": 1})
@example({"$id": 0, "$dynamicRef": None, "$anchor": []}, True, {})
@example({"properties": {"b": None}, "$ref": "#"}, True, {})
@example({"properties": {key: {"allOf": [{"$ref": "#/$defs/a"}, {}]} for key in "bcdefghijklm"}}, True, {})
@settings(max_examples=200)
@given(SCHEMAS, st.booleans(), JUNK)
def test_any_junk_is_read_and_judges_a_call_without_crashing(schema, inside, value):
    use({"properties": {"a": schema}, "$defs": {"a": schema}} if inside else schema, value)


@every_route
def test_names_in_any_script_are_kept(make_executor, route):
    registry = Registry()
    for name, parameter in [("创建节点", "名称"), ("删除节点", "größe"), ("नया-घर", "имя")]:
        registry.add_schema(
            {"name": name, "inputSchema": {"properties": {parameter: {"type": "integer"}}}}, dict
        )
    code = route.pick(
        "[创建节点(名称=1), 删除节点(größe=2), नया_घर(имя=3)]",
        "return new[] { 创建节点(名称: 1), 删除节点(größe: 2), नयाघर(имя: 3) };",
    )
    result = make_executor(registry, isolation=route.isolation).run(code, route.language)
    assert result.value == [{"名称": 1}, {"größe": 2}, {"имя": 3}], result.text
