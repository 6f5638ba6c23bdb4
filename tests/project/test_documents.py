import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid.setup import documents

_TEXT = st.text('ab"\\/*,{}é\n', max_size=4)
_OBJECTS = st.dictionaries(_TEXT, st.dictionaries(_TEXT, st.lists(_TEXT, max_size=2), max_size=3), max_size=3)
_GAPS = st.lists(st.sampled_from(["", " ", "\n\t", "/* <, } */", ' // <"\n']), min_size=1)


def with_comments(document, gaps, trailing_comma):
    used = iter(gaps * 1000)

    def written(value):
        if not isinstance(value, dict):
            return json.dumps(value)
        members = [
            f"{next(used)}{json.dumps(key)}:{written(inner)}{next(used)}" for key, inner in value.items()
        ]
        return "{" + ",".join(members) + "," * (trailing_comma and bool(members)) + next(used) + "}"

    return written(document).encode()


@given(_OBJECTS, _GAPS, st.booleans(), _TEXT, _TEXT)
def test_any_json_takes_an_entry_and_gives_it_up_with_its_comments_kept(document, gaps, comma, outer, name):
    path, raw = Path("a.json"), with_comments(document, gaps, comma)
    added = documents.with_value(path, raw, (outer, name), {"x": [1]})
    assert documents.parse(path, added) == document | {outer: document.get(outer, {}) | {name: {"x": [1]}}}
    for key in list(documents.parse(path, added)[outer]):
        added = documents.with_value(path, added, (outer, key), None)
    assert documents.parse(path, added) == document | {outer: {}}
    assert added.count(b"<") == raw.count(b"<")
    if not comma and b"<" not in raw:
        json.loads(added)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a remark",
        'mcp_servers = { a = { command = "x" } } # remark',
        'mcp_servers.a.command = "x" # remark\n[other]',
        '[mcp_servers] # remark\na = { command = "x" }',
        '[mcp_servers.hybrid]\ncommand = "old"\n\n# remark\n[other]\n[mcp_servers.a]\ncommand = "x"',
    ],
)
def test_toml_takes_an_entry_however_its_table_is_written(text):
    path, entry = Path("a.toml"), {"command": 'C:\\a "b"', "env": {"A": "b"}}
    added = documents.with_value(path, text.encode(), ("mcp_servers", "hybrid"), entry)
    assert documents.parse(path, added)["mcp_servers"]["hybrid"] == entry
    assert added.count(b"remark") == text.count("remark")


def test_an_entry_that_is_given_twice_is_not_half_removed():
    with pytest.raises(ValueError, match="given twice"):
        documents.with_value(Path("a.json"), b'{"s": {"a": 1, "a": 2}}', ("s", "a"), None)
