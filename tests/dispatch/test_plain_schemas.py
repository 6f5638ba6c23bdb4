"""The quick test of arguments agrees with jsonschema."""

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from hybrid.dispatch.arguments.plain import surely_fits

KEYS = st.sampled_from("ab")
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 1.0, 2.5, "a", "b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=4,
)


def schemas_of(inner):
    keywords = {
        "type": st.sampled_from(["null", "boolean", "integer", "number", "string", "array", "object"]),
        "enum": st.lists(VALUES, min_size=1, max_size=2),
        **dict.fromkeys(["minimum", "maximum", "minItems", "maxItems", "minLength"], st.integers(0, 2)),
        **dict.fromkeys(["items", "additionalProperties"], inner),
        "anyOf": st.lists(inner, min_size=1, max_size=2),
        "required": st.lists(KEYS, unique=True),
        "properties": st.dictionaries(KEYS, inner),
    }
    entries = st.one_of([st.tuples(st.just(key), values) for key, values in keywords.items()])
    return st.lists(entries, max_size=3).map(dict)


@settings(max_examples=300)
@given(st.recursive(st.booleans(), schemas_of, max_leaves=4), st.lists(VALUES, min_size=8, max_size=8))
def test_it_accepts_nothing_that_jsonschema_refuses(schema, values):
    assert all(map(Draft202012Validator(schema).is_valid, filter(surely_fits(schema), values)))


def test_it_accepts_an_editors_usual_call():
    at = {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3, "description": "Where."}
    name = {"anyOf": [{"type": "string"}, {"type": "null"}], "default": None}
    schema = {"properties": {"at": at, "name": name}, "required": ["at"], "additionalProperties": False}
    fits = surely_fits(schema)
    assert fits({"at": [1, 2.5, 3], "name": None})
    assert not any(map(fits, [{}, {"at": [1, 2]}, {"at": [1, 2, True]}, {"at": [1, 2, 3], "more": 1}]))
