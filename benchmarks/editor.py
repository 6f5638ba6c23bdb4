"""How the built-in editor scales, and what saving after each script costs."""

import functools
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks.scripts import EDIT_AND_UNDO, PLACE, QUERIES
from benchmarks.timing import medians
from benchmarks.work import value_of
from hybrid import Editor, Executor, Limits

REPEATS = 2
SMALL, LARGE = 2_000, 20_000


def seconds(work: Callable[[], object]) -> float:
    """Processor time, which other programs disturb far less than the clock."""
    started = time.process_time()
    work()
    return time.process_time() - started


def placing(count: int, query: str) -> tuple[float, float]:
    """The time to build a scene, and then that of a script with one edit and its undo."""
    with Executor(Editor().registry, limits=Limits(seconds=300, calls=3 * LARGE)) as executor:
        value_of(executor, "get_scene_info()")
        building = seconds(lambda: value_of(executor, PLACE.format(count=count, query=query)))
        return building, seconds(lambda: [value_of(executor, EDIT_AND_UNDO) for _ in range(200)]) / 200


def scaling() -> dict[str, tuple[float, float]]:
    """For each piece of work, its mean processor time in the small scene and in the large one."""
    figures = {}
    for name, query in QUERIES.items():
        # Both sizes get equally long, or the short runs would escape the machine's slow spells.
        samples: dict[int, list[tuple[float, float]]] = {SMALL: [], LARGE: []}
        for count in [*[SMALL] * (LARGE // SMALL), LARGE] * REPEATS:
            samples[count].append(placing(count, query))
        small, large = (fmean(times[0] for times in size) for size in samples.values())
        figures[f"{LARGE:,} placements, each with `{name}`"] = small, large
    small, large = (fmean(times[1] for times in size) for size in samples.values())
    return figures | {f"One edit and its undo, among {LARGE:,} objects": (small, large)}


def autosave(rounds: int = 9) -> dict[str, float]:
    """One edit as `hybrid serve` saves it, and dumping and writing the same document."""
    with tempfile.TemporaryDirectory() as folder:
        editor, path = Editor(), Path(folder, "level.gltf")
        with Executor(editor.registry, limits=Limits(seconds=300, calls=50_000)) as executor:
            value_of(executor, PLACE.format(count=50_000, query=""))
            editor.autosave(path)
            edit = functools.partial(value_of, executor, "move_objects(['o1'], [1, 0, 0])")
            edit()
            document = json.loads(path.read_bytes())
            plain = Path(folder, "plain.json")
            return medians(rounds, {"hybrid": edit, "floor": lambda: plain.write_text(json.dumps(document))})
