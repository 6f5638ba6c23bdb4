"""Finds tasks by name: a built-in suite, a Python file, or `SUITE/TASK` with an optional glob."""

import contextlib
import importlib
import runpy
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from hybrid.bench.errors import BenchError
from hybrid.bench.task import Task
from hybrid.catalog.names import did_you_mean

SUITES = {
    "editor": ("editor:tasks", "level editing, from one call to over 200, among 100 tools"),
    "levels": ("levels:tasks", "levels of 200 to 1,000 objects, with rules that no bulk tool knows"),
    "recovery": ("recovery:tasks", "simple jobs, in which a call fails halfway or the editor restarts"),
    "godot": ("godot:tasks", "in a real Godot editor, checked on the saved scene; it needs Godot"),
    "gameplay": ("gameplay:tasks", "changes to a small Godot game, graded by playing it; it needs Godot"),
    "gamedev": ("gamedev:tasks", "GameDevBench, from your own checkout in --data; it needs Godot"),
    "support": ("support:tasks", "e-mail, tickets, logs, known issues and configuration files"),
    "bfcl": ("bfcl.tasks:tasks", "BFCL v4's eight Python categories, in one turn"),
    "bfcl-chain": ("bfcl.chain:tasks", "chains of 2 to 20 calls, each needing the last result"),
    "bfcl-fanout": ("bfcl.fanout:tasks", "up to 100 independent calls"),
    "bfcl-control": ("bfcl.rot:control_tasks", "100 BFCL entries, to compare the next two suites with"),
    "bfcl-decoys": ("bfcl.rot:decoy_tasks", "those entries among 128 decoy schemas"),
    "bfcl-preamble": ("bfcl.rot:preamble_tasks", "those entries after a long irrelevant text"),
}
"""Where each suite is, and what it holds."""

DEFAULT_SUITES = ("editor", "support", "bfcl-chain", "bfcl-fanout")


@dataclass(frozen=True)
class Case:
    suite: str
    task: Task

    @property
    def id(self) -> str:
        return f"{self.suite}/{self.task.name}"


def select(selectors: Iterable[str], data: Path | None = None) -> list[Case]:
    """`data` is the checkout that the suite `gamedev` reads."""
    cases: dict[str, Case] = {}
    for selector in selectors:
        whole = selector in SUITES or selector.endswith(".py") or "/" not in selector
        suite, _, pattern = (selector, "", "*") if whole else selector.rpartition("/")
        offered = _suite(suite, data)
        found = [case for case in offered if fnmatchcase(case.task.name, pattern)]
        if not found:
            hint = did_you_mean(pattern, (case.task.name for case in offered))
            raise BenchError(f"{suite} has no task {pattern!r}.{hint}")
        cases |= {case.id: case for case in found}
    return list(cases.values())


def _suite(name: str, data: Path | None) -> list[Case]:
    if name.endswith(".py"):
        return [Case(Path(name).as_posix(), task) for task in _from_file(Path(name))]
    if name not in SUITES:
        raise BenchError(
            f"There is no suite {name!r}.{did_you_mean(name, SUITES)} "
            f"Give one of {', '.join(SUITES)}, a .py file of tasks, or SUITE/TASK."
        )
    module, _, function = SUITES[name][0].partition(":")
    tasks = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    return [Case(name, task) for task in (tasks(data) if name == "gamedev" else tasks())]


def _from_file(path: Path) -> list[Task]:
    sys.path.append(str(path.resolve().parent))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            tasks = runpy.run_path(str(path), run_name="hybrid_tasks").get("tasks")
    except Exception as error:
        raise BenchError(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    if not isinstance(tasks, list | tuple) or not tasks or not all(isinstance(task, Task) for task in tasks):
        raise BenchError(f"{path} must define `tasks`, a list of hybrid.Task.")
    for name, count in Counter(task.name for task in tasks).items():
        if count > 1:
            raise BenchError(f"{path} has {count} tasks named {name!r}.")
    return list(tasks)
