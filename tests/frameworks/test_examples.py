"""Each example, with the real framework and the real SDK, against the scripted model."""

import importlib.util
import json
import runpy
import sys

import pytest

from hybrid import Editor, Executor
from tests.agent.model_server import ModelServer, Say
from tests.support import ROOT, require

BUILD = 'houses = [place_object("house", [8 * i, 0, 0]) for i in range(house_budget("hamlet"))]'


@pytest.mark.parametrize(
    ("example", "package"),
    [("pydantic_ai", "pydantic_ai"), ("langchain", "langchain"), ("openai_agents", "agents")],
)
def test_the_example_builds_remembers_and_shows(example, package, tmp_path, monkeypatch, capsys):
    require(importlib.util.find_spec(package), package)
    steps = [
        Say(calls=[("run_python", {"code": BUILD + "\n1 / 0"})]),
        Say(calls=[("run_python", {"code": BUILD})]),
        Say("Built."),
        Say(calls=[("run_python", {"code": "capture_view(width=64, height=64)\nlen(houses) * 1111"})]),
        Say("Here it is."),
    ]
    monkeypatch.setenv("MODEL", "openai:scripted")  # LangChain then uses Chat Completions
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example", "Build a hamlet", "Show it"])
    with ModelServer(steps) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url("openai"))
        runpy.run_path(str(ROOT / "examples" / "frameworks" / f"with_{example}.py"), run_name="__main__")
    requests = list(map(json.dumps, server.requests))
    assert server.rejections == []
    assert capsys.readouterr().out.splitlines() == ["Built.", "Here it is."]
    assert "house_budget" in requests[0] and "read_tools" in requests[0]
    assert "ZeroDivisionError" in requests[1]
    assert "3333" in requests[4], "the second message sees the variables of the first"
    assert "iVBORw0KGgo" in requests[4], "the picture reaches the model"
    with Executor(Editor("scene.glb").registry) as executor:
        assert executor.run("len(find_objects(name='house*').objects)").value == 3
