"""GameDevBench (Chi et al., 2026), read from the user's own checkout and graded by its own tests."""

import contextlib
import json
import re
import tempfile
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from hybrid.bench.errors import BenchError
from hybrid.bench.godot.program import import_project, run_godot
from hybrid.bench.godot.workshop import Assignment, godot_task, judged
from hybrid.bench.task import Task
from hybrid.sources.attach.godot.launcher import has_display

_CONFIG = "task_config.json"
_TESTS = ("scripts/test.gd", "scripts/test.gd.uid", "scenes/test.tscn")
_TEST_SECONDS = 120
_ALONE = "You must complete the full task without any further assistance."


def tasks(data: Path | None) -> list[Task]:
    if data is None:
        raise BenchError("The suite gamedev needs --data DIR, the top of your own checkout of GameDevBench.")
    names = (re.fullmatch(r"task_(\d+)(?:\.zip)?", path.name) for path in data.glob("tasks/*"))
    found = {int(name[1]): f"task_{name[1]}" for name in names if name}
    if not found:
        raise BenchError(
            f"{data} has no tasks/task_0002.zip or the like, so it is no checkout of GameDevBench."
        )
    return [
        godot_task(
            str(number), partial(_assignment, data / "tasks" / name), excuse=partial(_excuse, data, name)
        )
        for number, name in sorted(found.items())
    ]


def _assignment(task: Path, _seed: int) -> Assignment:
    files = _files_of(task)
    return Assignment(
        f"{_config(files, task)['instruction']}\n{_ALONE}",
        partial(_write, _visible(files)),
        partial(_judge, files, task),
    )


@cache
def _excuse(data: Path, name: str) -> str:
    """A task says nothing about a solver if the authors' own solution fails here."""
    task, reference = data / "tasks" / name, data / "tasks_gt" / name
    files = _files_of(task)
    if _config(files, task).get("requires_display") and not has_display():
        return "its test needs a display"
    if not (reference.is_dir() or reference.with_suffix(".zip").is_file()):
        return "the checkout has no reference solution for it"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _write(_visible(_files_of(reference)), Path(folder))
        faults = judged(Path(folder), partial(_judge, files, task))
    return f"its reference solution fails under this Godot: {faults[0]}" if faults else ""


def _judge(files: dict[str, bytes], task: Path, project: Path) -> Iterator[str]:
    _write({name: files[name] for name in _TESTS if name in files}, project)
    import_project(project)
    window = bool(_config(files, task).get("requires_display"))
    output = run_godot(project, ["res://scenes/test.tscn"], window=window, seconds=_TEST_SECONDS)
    verdict = re.search(r"VALIDATION_(PASSED|FAILED):? *(.*)", output)
    if not verdict:
        yield f"the test gave no verdict. {' '.join(output.split())[:300]}"
    elif verdict[1] == "FAILED":
        yield verdict[2].strip() or "the test failed"


def _files_of(task: Path) -> dict[str, bytes]:
    """By their paths in the project. A zip holds the project as `tasks/task_0002/`."""
    if task.is_dir():
        paths = (path for path in task.rglob("*") if path.is_file())
        return {path.relative_to(task).as_posix(): path.read_bytes() for path in paths}
    try:
        with zipfile.ZipFile(task.with_suffix(".zip")) as archive:
            names = (name for name in archive.namelist() if not name.endswith("/"))
            return {name.partition(f"{task.name}/")[2] or name: archive.read(name) for name in names}
    except (OSError, zipfile.BadZipFile) as error:
        raise BenchError(f"Cannot read {task.with_suffix('.zip')}: {error}") from error


def _config(files: dict[str, bytes], task: Path) -> dict[str, object]:
    with contextlib.suppress(KeyError, ValueError):
        if isinstance(config := json.loads(files[_CONFIG]), dict) and "instruction" in config:
            return config
    raise BenchError(f"{task.name} has no {_CONFIG} with an instruction.")


def _visible(files: dict[str, bytes]) -> dict[str, bytes]:
    """Leaves out what the authors' harness hides from a solver, and any path that leads out of a project."""

    def is_hidden(path: str) -> bool:
        parts = re.split(r"[/\\]", path.lower())
        name = parts[-1]
        if any(part.startswith(".") or ":" in part or not part for part in parts):
            return True
        return name.startswith("test") or name.endswith((".md", ".log")) or name == _CONFIG

    return {path: content for path, content in files.items() if not is_hidden(path)}


def _write(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
