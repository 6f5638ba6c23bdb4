"""Simple jobs in an editor that fails in the middle. The solutions are model-written.

No solution foresees its fault. Each first does the plain thing, and on an error looks at what is there.
"""

from hybrid.bench.suites.recovery import lamps, orchard
from hybrid.bench.task import Task


def tasks() -> list[Task]:
    return [*lamps.TASKS, orchard.TASK]
