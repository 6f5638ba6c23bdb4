"""The `gameplay` tasks are judged by playing, in a Godot without Hybrid."""

import pytest

from hybrid.bench.godot.workshop import judged
from hybrid.bench.suites import gameplay
from hybrid.bench.suites.gameplay.jobs import JOBS
from tests.agent.model_server import ModelServer, Say
from tests.bench.helpers import MODEL, bench, lines
from tests.godot.editors import find_godot
from tests.support import require


@pytest.fixture(autouse=True)
def godot():
    require(find_godot(), "Godot")


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.name)
def test_the_solution_passes_and_doing_nothing_and_a_near_miss_fail(job, tmp_path):
    assignment, faults = gameplay.assignment(job, seed=len(job.name)), []
    for number, edits in enumerate([[], job.near_miss, job.solution]):
        assignment.write(project := tmp_path / str(number))
        for name, old, new in edits:
            text = (project / name).read_text(encoding="utf-8") if (project / name).exists() else ""
            assert not old or text.count(old) == 1
            (project / name).write_text(text.replace(old, new) if old else text + new, encoding="utf-8")
        faults.append(judged(project, assignment.judge))
    assert faults[0] and faults[1] and "SCRIPT ERROR" not in faults[1][0] and faults[2] == []


def test_moving_the_goal_is_no_solution(tmp_path):
    assignment = gameplay.assignment(JOBS[0], seed=0)
    assignment.write(tmp_path / "game")
    course = tmp_path / "game" / "course.tscn"
    head, _, _ = course.read_text(encoding="utf-8").rpartition("position = ")
    course.write_text(head + "position = Vector2(60, -16)\n", encoding="utf-8")
    assert "Goal was changed" in judged(tmp_path / "game", assignment.judge)


def test_a_scripted_model_does_a_task_with_hybrid_and_with_files():
    [(path, old, new)] = next(job for job in JOBS if job.name == "patrol").solution
    edit = {"path": path, "old": old, "new": new}
    played = f"edit_file(**{edit!r}); start_game(); step_game(300, watch=['Walker:position']).values"

    def model(body):
        if len(body["messages"]) > 1:
            return Say("Done.")
        if "run_godot" in [tool["name"] for tool in body["tools"]]:
            return Say(calls=[("edit_file", edit), ("run_godot", {"frames": 5})])
        return Say(calls=[("run_python", {"code": played})])

    with ModelServer(model) as server:
        url = server.base_url("anthropic")
        flags = [
            "--model",
            MODEL,
            "--base-url",
            url,
            "--mode",
            "auto,files",
            "--concurrency",
            1,
            "--out",
            "out",
        ]
        ran = bench("run", "gameplay/patrol", *flags)
    assert [(trial["mode"], trial["problems"]) for trial in lines("out")] == [("auto", []), ("files", [])]
    assert ran.exit_code == 0 and "points over files" in ran.stdout
