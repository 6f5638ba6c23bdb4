"""Playing solutions without the loop, running the command, and a loopback model that plays them."""

import json
from pathlib import Path

from typer.testing import CliRunner

from hybrid import Executor, Toolkit
from hybrid.bench.replay.moves import Player
from hybrid.cli import app
from tests.agent.model_server import Say
from tests.support import ROOT

OWN = (ROOT / "examples" / "own_task.py").as_posix()
MODEL = "anthropic:claude-sonnet-4-5"


def play(task, scenario, mode, failures=0):
    """Plays a reference solution, of which exactly `failures` steps fail. Returns its moves and calls."""
    played, calls, failed, texts = [], [], [], None
    with Executor(scenario.registry) as executor:
        toolkit = Toolkit(executor, mode)
        moves = Player(task, toolkit._presenter).moves(scenario.prompt)
        while move := _next(moves, texts):
            results = [toolkit.call(name, arguments) for name, arguments in move]
            failed += [result.text for result in results if not result.ok]
            assert len(failed) <= failures, failed
            played.append(move)
            calls += [call for result in results for call in result.calls]
            texts = [result.text for result in results]
    assert len(failed) == failures
    return played, calls


def _next(moves, texts):
    try:
        return moves.send(texts)
    except StopIteration:
        return None


def bench(*arguments):
    return CliRunner().invoke(app, ["bench", *map(str, arguments)], catch_exceptions=False)


def lines(folder, type="trial"):
    whole = Path(folder, "results.jsonl").read_bytes().split(b"\n")[:-1]
    return [line for line in map(json.loads, whole) if line["type"] == type]


def competent_model(task):
    """Answers an Anthropic request as the task's reference solution would, in whatever mode it is."""
    executor = Executor(task.build(0).registry)

    def step(body):
        first, *later = [message["content"] for message in body["messages"] if message["role"] == "user"]
        moves = Player(task, Toolkit(executor, mode_of(body))._presenter).moves(first[0]["text"])
        move = next(moves)
        for results in later:
            move = _next(moves, [result["content"][0].get("text", "") for result in results])
        return Say(calls=move) if move else Say("Done.")

    return step


def mode_of(body):
    offered = {tool["name"] for tool in body["tools"]}
    if "run_python" in offered and "read_tools" not in offered:
        return "auto"
    if {"run_python", "run_csharp"} <= offered:
        return "hybrid-eager" if "def " in body["system"][0]["text"] else "hybrid"
    signs = {"run_python": "python", "run_csharp": "csharp", "skills": "skills", "load_tools": "json-search"}
    return next((mode for name, mode in signs.items() if name in offered), "json")
