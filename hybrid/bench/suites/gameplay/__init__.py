"""Tasks in one small platformer, graded by playing it. The game and the solutions are model-written."""

import json
import os
import random
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hybrid.bench.godot.program import import_project, run_godot
from hybrid.bench.godot.workshop import Assignment, godot_task
from hybrid.bench.suites.gameplay import levels
from hybrid.bench.suites.gameplay.jobs import JOBS, Job, script_of
from hybrid.bench.task import Task

_HERE = Path(__file__).parent
_MOST_FRAMES = 200_000


def tasks() -> list[Task]:
    return [godot_task(job.name, partial(assignment, job), python=script_of(job.solution)) for job in JOBS]


def assignment(job: Job, seed: int) -> Assignment:
    scenes = levels.scenes(random.Random(seed))

    def write(folder: Path) -> None:
        shutil.copytree(_HERE / "game", folder, dirs_exist_ok=True)
        for name, text in scenes.items():
            (folder / name).write_text(text, encoding="utf-8")

    return Assignment(job.prompt, write, partial(_judge, job, seed, scenes))


def _judge(job: Job, seed: int, scenes: dict[str, str], project: Path) -> Iterator[str]:
    if job.level:
        yield from levels.moved(scenes[job.level], (project / job.level).read_bytes(), job.level)
    if {path.name for path in project.iterdir()} - {
        *scenes,
        *os.listdir(_HERE / "game"),
    }:  # new classes or assets
        import_project(project)
    shutil.copytree(_HERE / "judges", project / ".judges")
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "faults.json")
        trial = ["--script", ".judges/trials.gd", "--", str(seed), job.trial or job.name, str(answer)]
        output = run_godot(project, ["--fixed-fps", "60", "--quit-after", str(_MOST_FRAMES), *trial])
        errors = [line for line in output.splitlines() if line.startswith("SCRIPT ERROR")]
        yield from errors[:1]
        yield from json.loads(answer.read_bytes()) if answer.exists() else ["the game could not be played"]
