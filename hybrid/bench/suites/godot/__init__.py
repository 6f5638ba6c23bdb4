"""Tasks in a real Godot editor, checked on the saved scene. The solutions are model-written."""

from hybrid.bench.suites.godot import building, upkeep
from hybrid.bench.task import Task

LEVELS = {**building.LEVELS, **upkeep.LEVELS}


def tasks() -> list[Task]:
    return [*building.TASKS, *upkeep.TASKS]
