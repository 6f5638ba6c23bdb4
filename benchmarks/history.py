"""What the history costs with 10,000 runs stored."""

import contextlib
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import medians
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
        command = [*HYBRID, "review", "--no-browser", "--project", str(project)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            assert server.stdout
            link = server.stdout.readline().strip()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path in ("", "state", f"runs/{newest}"):
                direct.open(link + path).read()
            server.kill()

    with _project(STORED_RUNS) as full, _project(1) as small:
        contenders = {
            "log": lambda: log(full),
            "log, one run": lambda: log(small),
            "page": lambda: page(full, STORED_RUNS),
            "page, one run": lambda: page(small, 1),
        }
        return medians(7, contenders)
