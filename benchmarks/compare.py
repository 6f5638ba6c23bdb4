"""Shows what has become slower or faster since a commit: `python -m benchmarks.compare COMMIT [WORK...]`.

Two tables from different days say little on a machine whose speed drifts. Here the commit and the working
tree take turns at the same work, each in processes of its own. WORK is any part of a row's name.
"""

import compileall
import contextlib
import functools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import hybrid
from benchmarks import godot, scripts, work
from benchmarks.table import Ratio, duration, heading, row
from benchmarks.timing import seconds_of

Turn = Callable[[], float]
"""Does the work once, and returns its seconds."""

_PROJECT = Path(__file__).resolve().parent.parent
_PAIRS = 3  # of processes, since one may be a few percent off for all of its life
_SECONDS_A_PAIR = 8
_LEAST_TURNS = 4
_WARM_UP_SECONDS = 3  # .NET needs that long to settle
_SERVE = "--serve"


def _script(code: str, isolation: str = "inprocess") -> Iterator[Turn]:
    with work.runner(isolation) as run:
        yield lambda: seconds_of(lambda: run(code))


def _snippet(code: str, tools: int = 1) -> Iterator[Turn]:
    with hybrid.Executor(work.catalog_of(tools)) as executor:
        yield lambda: work.timed_snippet(executor, code)


def _placing(query: str) -> float:
    with hybrid.Executor(
        hybrid.Editor().registry, limits=hybrid.Limits(seconds=300, calls=40_000)
    ) as executor:
        return seconds_of(lambda: work.value_of(executor, scripts.PLACE.format(count=20_000, query=query)))


def _edit_and_undo() -> Iterator[Turn]:
    with hybrid.Executor(
        hybrid.Editor().registry, limits=hybrid.Limits(seconds=300, calls=20_000)
    ) as executor:
        work.value_of(executor, scripts.PLACE.format(count=20_000, query=""))
        yield lambda: seconds_of(lambda: work.value_of(executor, scripts.EDIT_AND_UNDO))


def _python(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    return seconds_of(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def _each_time(turn: Callable[..., float], *arguments: object) -> Iterator[Turn]:
    yield functools.partial(turn, *arguments)


# Generators, so that nothing is set up until one is asked for its turn.
_WORK: dict[str, Iterator[Turn]] = {
    **{
        f"Python, {count:,} calls{where}": _script(scripts.CALLS.replace("COUNT", str(count)), isolation)
        for count in (200, 20_000)
        for isolation, where in (("inprocess", ""), ("process", ", in a worker"))
    },
    "Python, a maze": _script(scripts.MAZE),
    "Python, Poisson-disc sampling": _script(scripts.POISSON),
    "A new C# snippet": _snippet(scripts.SNIPPET),
    "A new C# snippet with 200 calls": _snippet(scripts.WITH_CALLS),
    "A new C# snippet among 1,000 tools": _snippet(scripts.WITH_ONE_CALL, 1000),
    "The first C# snippet of a process": _each_time(work.first_snippet),
    "C# bindings for 1,000 tools": _each_time(work.timed_bindings, 1000),
    "Registering and searching 1,000 tools": _each_time(seconds_of, lambda: work.register_and_search(1000)),
    **{
        f"20,000 placements, each with `{name}`": _each_time(_placing, query)
        for name, query in scripts.QUERIES.items()
    },
    "One edit and its undo, among 20,000 objects": _edit_and_undo(),
    "200 calls in Godot": godot.two_hundred_calls(),
    "`hybrid --help`": _each_time(_python, "-m", "hybrid", "--help"),
    "`import hybrid`": _each_time(_python, "-c", "import hybrid"),
}


def _serve(name: str, checkout: str) -> None:
    """Take a turn for each line of input."""
    if Path(hybrid.__file__).parent.parent != Path(checkout):
        raise SystemExit(f"Hybrid was imported from {hybrid.__file__}, and not from {checkout}.")
    for turn in _WORK[name]:
        turn()
        warm_at = time.monotonic() + _WARM_UP_SECONDS
        while time.monotonic() < warm_at:
            turn()
        print(0, flush=True)
        for _ in sys.stdin:
            print(turn(), flush=True)


@contextlib.contextmanager
def _contender(name: str, checkout: Path, folder: Path) -> Iterator[Turn]:
    """It runs the `benchmarks` in `folder` with the `hybrid` in `checkout`."""
    command, pipe = [sys.executable, "-m", "benchmarks.compare", _SERVE, name, checkout], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, text=True) as child:

        def answer() -> float:
            if not (line := child.stdout.readline()):
                raise SystemExit(f"{checkout} could not do this work: {name}")
            return float(line)

        def turn() -> float:
            print(file=child.stdin, flush=True)
            return answer()

        answer()
        yield turn


def _compared(name: str, earlier: Path, folder: Path) -> str:
    old: list[float] = []
    new: list[float] = []
    for _ in range(_PAIRS):
        with _contender(name, earlier, folder) as then, _contender(name, _PROJECT, folder) as now:
            order = [(old, then), (new, now)]
            until, least = time.monotonic() + _SECONDS_A_PAIR, len(new) + _LEAST_TURNS
            while time.monotonic() < until or len(new) < least:
                for times, turn in order:
                    times.append(turn())
                order.reverse()
    typical = Ratio(statistics.median(b / a for a, b in zip(old, new, strict=True)), 1)
    shown = [duration(statistics.median(times)) for times in (old, new)]
    return row(name, f"{len(new):,}", *shown, str(typical), str(Ratio(sum(new), sum(old))))


def main(commit: str, *wanted: str) -> None:
    names = [name for name in _WORK if not wanted or any(part in name for part in wanted)]
    if not names:
        raise SystemExit(f"The pieces of work are: {'; '.join(_WORK)}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        archive, earlier = folder / "earlier.zip", folder / "earlier"
        if subprocess.run(["git", "archive", "--output", archive, commit], cwd=_PROJECT).returncode:
            raise SystemExit(f"Git could not give the files of {commit!r}.")
        shutil.unpack_archive(archive, earlier)
        shutil.copytree(_PROJECT / "benchmarks", folder / "benchmarks")
        for checkout in (earlier, _PROJECT):
            compileall.compile_dir(checkout / "hybrid", quiet=1)
        print(heading("Work", "Turns", f"At {commit}", "Now", "Median ratio", "Ratio of the sums"))
        for name in names:
            print(_compared(name, earlier, folder), flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    _serve(*sys.argv[2:]) if sys.argv[1] == _SERVE else main(*sys.argv[1:])
