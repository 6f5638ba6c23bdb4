"""Levels of 200 to 1,000 objects, with rules that no bulk tool knows. The solutions are model-written."""

from hybrid.bench.suites.levels import depths, fences, stacks, thinning, town
from hybrid.bench.task import Task


def tasks() -> list[Task]:
    return [module.TASK for module in (town, fences, thinning, stacks, depths)]
