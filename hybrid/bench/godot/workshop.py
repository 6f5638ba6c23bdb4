"""A task that is done in a Godot project, and judged by the files that it leaves."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hybrid.bench.godot.files import PlainFiles
from hybrid.bench.task import Scenario, Task, Workshop
from hybrid.catalog.registry import Registry
from hybrid.dispatch.limits import Limits
from hybrid.sources.attach.editor import AttachedEditor
from hybrid.sources.attach.godot.installation import install_files

_LIMITS = Limits(seconds=600, script_seconds=30)


@dataclass(frozen=True)
class Assignment:
    prompt: str
    write: Callable[[Path], None]
    """Fills an empty folder with the project as the solver gets it."""
    judge: Callable[[Path], Iterable[str]]
    """Is given a copy of the finished project, and says what is wrong with it."""


def godot_task(name: str, assign: Callable[[int], Assignment], **more: Any) -> Task:
    workshop = GodotWorkshop(assign)
    return Task(name, partial(workshop.open, files=False, folder=None), workshop=workshop, **more)


class GodotWorkshop(Workshop):
    def __init__(self, assign: Callable[[int], Assignment]) -> None:
        self._assign = assign

    def open(self, seed: int, *, files: bool, folder: Path | None) -> Scenario:
        assignment, registry = self._assign(seed), Registry()
        with contextlib.ExitStack() as stack:
            project = folder or Path(
                stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            )
            project.mkdir(exist_ok=True)
            assignment.write(project)
            registry.add_source(PlainFiles(project) if files else _editor(project))
            close = stack.pop_all().close

        return Scenario(
            registry,
            assignment.prompt,
            lambda _: judged(project, assignment.judge),
            close=close,
            limits=_LIMITS,
        )

    def judge(self, seed: int, folder: Path) -> list[str]:
        return judged(folder, self._assign(seed).judge)


def _editor(project: Path) -> AttachedEditor:
    for path, content in install_files(project).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return AttachedEditor(project, launch=True)


def judged(folder: Path, judge: Callable[[Path], Iterable[str]]) -> list[str]:
    """The judge gets a copy, so that the solver's folder never holds its tests."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        project = Path(scratch, "project")
        shutil.copytree(folder, project, ignore=shutil.ignore_patterns(".hybrid"))
        return list(judge(project))
