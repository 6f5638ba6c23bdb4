import json

import pytest
from mcp import types

from hybrid import ToolError
from hybrid.sources.mcp.results import unpack


def value_of(*texts, changing=True, **more):
    content = [types.TextContent(text=text if isinstance(text, str) else json.dumps(text)) for text in texts]
    return unpack(types.CallToolResult(content=content, **more), changing=changing)[0]


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        ([], None),
        ([' {"a": [1]}\n'], {"a": [1]}),
        (["42"], 42),
        (["true"], True),
        *(([text], text) for text in ("007", "1.10", "1e5", "NaN", '"quoted"', "[not json", "")),
        (['{"a": 1}', '{"a": 2}'], [{"a": 1}, {"a": 2}]),
        (["Found:", "[1]"], "Found:\n[1]"),
    ],
)
def test_text_is_data_only_where_nothing_is_lost(texts, value):
    assert value_of(*texts) == value and type(value_of(*texts)) is type(value)


def test_structured_content_wins_over_text():
    assert value_of("Placed it.", structured_content={"id": 1}) == {"id": 1}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"success": False, "error": "gone", "message": "gone", "data": None}, "^gone$"),
        ({"Success": False, "Message": "gone", "hint": "retry"}, 'gone {"hint": "retry"}'),
        ({"success": False}, "gave no reason"),
        ({"result": {"success": False, "error": "gone"}}, "gone"),
        ({"result": '{"success": false, "error": "gone"}'}, "gone"),
        ({"ok": False, "error": {"code": 4}}, '"code": 4'),
        ({"status": "error", "message": "gone"}, "gone"),
        ({"error": "gone"}, "gone"),
        ("Error executing code: gone", "gone"),
    ],
)
def test_a_failure_in_the_body_raises(body, message):
    with pytest.raises(ToolError, match=message):
        value_of(body)


@pytest.mark.parametrize(
    "body",
    [
        {"success": True, "error": None},
        {"success": True, "message": "done"},
        {"success": 0, "failure": 3},
        {"status": "error", "message": "CS1002", "build": 7},
        {"error": 0.25},
        {"error": "last one", "count": 3},
        {"ok": False},
        [{"success": False}],
        "Errors: 0",
    ],
)
def test_data_about_failures_is_data(body):
    assert value_of(body) == body


def test_the_error_flag_raises_and_a_read_may_return_any_text():
    with pytest.raises(ToolError, match=r"^gone$"):
        value_of("gone", is_error=True)
    assert value_of("Error: from the log", changing=False) == "Error: from the log"
