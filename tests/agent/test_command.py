"""`hybrid agent`, and the example of a loop of one's own."""

import json
import re
import runpy
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from hybrid import Editor, Executor
from hybrid.cli import app
from tests.agent.conftest import KEYS, MODELS
from tests.agent.model_server import Fault, ModelServer, Say
from tests.support import ROOT
from tests.world import WAIT

PLANT = Say("Planting [red]\x1b[2J.", [("run_python", {"code": 'place_object("tree", [0, 0, 0]).name'})])


def agent(server, provider, *more):
    model = ["--model", MODELS[provider], "--base-url", server.base_url(provider)]
    return ["agent", "Plant a tree", *model, "--mode", "python", *map(str, more)]


def objects_in(path):
    with Executor(Editor(path).registry) as executor:
        return [thing["name"] for thing in executor.call("find_objects")["objects"]]


def test_it_shows_the_work_saves_it_and_reports_the_cost(provider, tmp_path):
    with ModelServer([Fault("rate_limit"), PLANT, Say("Done.")]) as server:
        ran = CliRunner().invoke(app, agent(server, provider, "--out", tmp_path / "a.glb"))
    assert ran.exit_code == 0 and objects_in(tmp_path / "a.glb") == ["tree"]
    for words in (
        "Trying again",
        "Planting [red][2J.",
        "place_object(",
        '"tree"',
        "1 added",
        "cache read",
        "$0.0",
    ):
        assert words in ran.stdout


def test_a_spent_budget_exits_1_with_the_transcript(tmp_path):
    with ModelServer([PLANT]) as server:
        ran = CliRunner().invoke(
            app, agent(server, "openai", "--out", tmp_path / "a.glb", "--max-turns=1", "--json")
        )
    assert (ran.exit_code, json.loads(ran.stdout)["stop"]) == (1, "max_turns")


def test_a_missing_key_is_one_line(provider, monkeypatch):
    variable = KEYS[provider]
    monkeypatch.delenv(variable)
    ran = CliRunner().invoke(app, ["agent", "Plant a tree", "--model", MODELS[provider]])
    (line,) = ran.output.splitlines()
    assert ran.exit_code == 2 and variable in line


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_at_a_question_rolls_back_that_script_and_keeps_the_earlier_one(tmp_path):
    second = Say(calls=[("run_python", {"code": 'place_object("cube", [1, 0, 0]); clear_scene()'})])
    with ModelServer([PLANT, second]) as server:
        flags = agent(server, "openai", "--out", tmp_path / "a.glb", "--ask", "clear_*")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-m", "hybrid", *flags], text=True, **pipes) as process:
            assert "Allow the call clear_scene()?" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(WAIT) == 130
            shown = process.stdout.read()
    assert "Scene: 1 added: tree\n" in shown and "2 turns" in shown
    assert objects_in(tmp_path / "a.glb") == ["tree"]


def test_the_example_of_one_s_own_loop(tmp_path, monkeypatch, capsys):
    look = Say(calls=[("run_python", {"code": "capture_view(width=64, height=64)"})], thinking="Look.")
    with ModelServer([PLANT, look, Say("Done.")]) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.base_url("anthropic"))
        runpy.run_path(str(ROOT / "examples" / "own_loop.py"))["main"]("any", "Plant", tmp_path / "a.glb")
    assert capsys.readouterr().out == "Done.\n" and objects_in(tmp_path / "a.glb") == ["tree"]
    assert server.requests[-1]["messages"][-1]["content"][0]["content"][1]["type"] == "image"


def test_the_example_in_the_docs(monkeypatch, capsys):
    page = (ROOT / "docs" / "agent.md").read_text(encoding="utf-8")
    with ModelServer([PLANT, Say("Planted.")]) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.base_url("anthropic"))
        exec(re.search(r"```python fragment\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("done Planted. Usage(uncached=")
