"""What the history costs with 10,000 runs stored."""

import contextlib
import functools
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.timing import medians, medians_of_turns, seconds_of
from hybrid import Editor, Executor, History
from hybrid.history.store import FILE_NAME, Store

STORED_RUNS = 10_000
SCRIPT = """# Plant a wood
for n in range(200):
    place_object("tree", [n % 20 * 3.1, 0, n // 20 * 2.7], rotation=[0, n * 37 % 360, 0])
"""
HYBRID = [sys.executable, "-m", "hybrid"]


@contextlib.contextmanager
def _executor(project: Path | None) -> Iterator[tuple[Executor, Editor]]:
    """It records as the commands do, if there is a project. It does not save, which would hide the cost."""
    editor, listeners = Editor(), []
    if project:
        listeners.append(History(project / ".hybrid" / FILE_NAME))
    with Executor(editor.registry, listeners=listeners) as executor:
        yield executor, editor
    for listener in listeners:
        listener.close()


@contextlib.contextmanager
def _project(runs: int) -> Iterator[Path]:
    """A project whose history holds copies of one real run of the script."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        with _executor(project) as (executor, _):
            executor.run(SCRIPT)
        with contextlib.closing(Store(project / ".hybrid" / FILE_NAME)) as store:
            first = store.entry(1)
            parts = {name: store.part(1, name) for name in store.details(1).parts}
            for _ in range(runs - 1):
                store.write(replace(first, id=0), parts)
            assert len(store.entries(2 * runs)) == runs
        yield project


@contextlib.contextmanager
def _page(project: Path, *flags: str) -> Iterator[Callable[[str], Any]]:
    """Gives a function that reads a path of `hybrid review`."""
    command = [*HYBRID, "review", "--no-browser", "--project", str(project), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        link = server.stdout.readline().strip()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            yield lambda path: direct.open(link + path).read()
        finally:
            server.kill()


def recording() -> dict[str, float]:
    """The mean time of the script, so that the store's occasional flush to disk counts too."""
    totals, rounds = {"recorded": 0.0, "unrecorded": 0.0}, 300
    with _project(STORED_RUNS) as project, _executor(project) as recorded, _executor(None) as plain:
        for round in range(-1, rounds):
            for name, (executor, _) in (("recorded", recorded), ("unrecorded", plain)):
                started = time.perf_counter()
                result = executor.run(SCRIPT)
                totals[name] += (time.perf_counter() - started) * (round >= 0)
                assert result.ok and executor.run("clear_scene()").ok
    return {name: total / rounds for name, total in totals.items()}


def opening() -> dict[str, float]:
    """`hybrid log`, and `hybrid review` until it has sent the timeline and the newest run."""

    def log(project: Path) -> None:
        subprocess.run([*HYBRID, "log", "--project", project], check=True, capture_output=True)

    def page(project: Path, newest: int) -> None:
        with _page(project) as get:
            for path in ("", "state", f"runs/{newest}"):
                get(path)

    with _project(STORED_RUNS) as full, _project(1) as small:
        contenders = {
            "log": lambda: log(full),
            "log, one run": lambda: log(small),
            "page": lambda: page(full, STORED_RUNS),
            "page, one run": lambda: page(small, 1),
        }
        return medians(7, contenders)


def looking_back() -> dict[str, dict[int, float]]:
    """Two searches on the page, and the first picture of the oldest run, by the number of runs."""
    with contextlib.ExitStack() as stack:
        turns: dict[str, Callable[[], float]] = {}
        for runs in (100, STORED_RUNS):
            project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            with _executor(project) as (executor, editor):
                assert executor.run(f'{SCRIPT}place_object("well", [9, 0, -5], name="Sundial")').ok
                for n in range(1, runs):
                    assert executor.run(f'move_objects(["o{n % 200 + 1}"], [0.01, 0, 0])').ok
                editor.save(project / "level.glb")
            get = stack.enter_context(_page(project, "--scene", str(project / "level.glb")))
            store = stack.enter_context(contextlib.closing(Store(project / ".hybrid" / FILE_NAME)))
            turns |= {
                f"rare word/{runs}": functools.partial(_search, get, "sundial", 1),
                f"common word/{runs}": functools.partial(_search, get, "tree", 50),
                f"picture/{runs}": functools.partial(_first_picture, get, store),
            }
        times = medians_of_turns(9, turns)
    works = {
        "rare word": "Searching for a rare word",
        "common word": "Searching for a common word",
        "picture": "The first picture of the oldest run",
    }
    return {
        work: {runs: times[f"{key}/{runs}"] for runs in (100, STORED_RUNS)} for key, work in works.items()
    }


def _search(get: Callable[[str], Any], word: str, hits: int) -> float:
    assert len(json.loads(get(f"state?search={word}"))["runs"]) == hits
    return seconds_of(lambda: get(f"state?search={word}"))


def _first_picture(get: Callable[[str], Any], store: Store) -> float:
    with store.database.transaction(write=True) as sql:
        sql.execute("DELETE FROM parts WHERE run = 1 AND name LIKE 'picture %'")
    return seconds_of(lambda: get(json.loads(get("runs/1/pictures"))["drawn"][0][1]))
