"""What a model is told of Godot up front is short, and true."""

import json
import re

from hybrid import Toolkit
from hybrid.history.recorder import History
from hybrid.history.tools import HistoryTools
from hybrid.present.prompts import CLIENT_CUT
from hybrid.sources.attach.godot import guide


def test_it_is_short_enough_for_every_client(executor, tmp_path):
    executor.registry.add_source(HistoryTools(History(tmp_path / "history.sqlite3")))
    toolkit = Toolkit(executor, "auto")
    tools = toolkit.tools()
    assert {tool["name"] for tool in tools} == {"read_tools", "run_python", *guide.PINNED}
    assert len(toolkit.prompt) + len(json.dumps(tools, separators=(",", ":"))) < 7000
    assert max(len(toolkit.prompt), *(len(tool["description"]) for tool in tools)) <= CLIENT_CUT


def test_each_short_form_is_true_and_is_in_the_index(executor):
    index = Toolkit(executor, "auto").tools()[0]["description"]
    for name, form in guide.SHORT_FORMS.items():
        tool = executor.registry[name]
        shown, result = (re.findall("[a-z_]+", part) for part in form.split(")"))
        assert [parameter.name for parameter in tool.parameters[: len(shown)]] == shown
        assert not any(parameter.required for parameter in tool.parameters[len(shown) :])
        assert all(f'"{field}"' in json.dumps(tool.output_schema) for field in result)
        assert name + form in index
