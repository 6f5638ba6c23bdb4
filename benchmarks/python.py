"""Measures Python scripts beside plain `exec` and the peers. Each function returns medians, in seconds.

Every contender is warm, gets the script as text, and calls the same tool with its arguments validated.
"""

import contextlib
import functools
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

import psutil
from pydantic import validate_call

from benchmarks.timing import medians
from benchmarks.work import Run, place, register_and_search, runner

BURDENS = {
    "with 1 MB of `state`": ["state['ids'] = {f'object {n}': [n, 0, 0] for n in range(37_000)}"],
    "with a million-entry variable": ["seen = dict.fromkeys(range(10**6))"],
    "after 2,000 scripts": [f"def f{n}(): return [{n}]\nv{n} = f{n}()" for n in range(2000)],
}


def script(
    code: str, rounds: int, names: tuple[str, ...] = ("hybrid", "worker", "exec", "Monty", "smolagents")
) -> dict[str, float]:
    with contextlib.ExitStack() as stack:
        runs = {name: stack.enter_context(_CONTENDERS[name]()) for name in names}
        values = {name: run(code) for name, run in runs.items()}
        if len(set(values.values())) != 1:
            raise RuntimeError(f"the contenders disagree: {values}")
        return medians(rounds, {name: functools.partial(run, code) for name, run in runs.items()})


def after_earlier_work(rounds: int = 500) -> dict[str, float]:
    """The script `1` on a new executor, and on those that have run each of `BURDENS`."""
    with contextlib.ExitStack() as stack:
        runs = {name: stack.enter_context(runner("inprocess")) for name in ("new", *BURDENS)}
        for name, scripts in BURDENS.items():
            for code in scripts:
                runs[name](code)
        return medians(rounds, {name: functools.partial(run, "1") for name, run in runs.items()})


def catalog(rounds: int = 7) -> dict[str, float]:
    """Registering typed functions, and the first search among them."""

    return medians(rounds, {f"{n:,} tools": functools.partial(register_and_search, n) for n in (100, 1000)})


def start_up(rounds: int = 15) -> dict[str, float]:
    commands = {
        "hybrid --help": ["-m", "hybrid", "--help"],
        "import hybrid": ["-c", "import hybrid"],
        "import pydantic": ["-c", "from pydantic import BaseModel"],
    }
    run = functools.partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    return medians(
        rounds, {name: functools.partial(run, [sys.executable, *c]) for name, c in commands.items()}
    )


def growth(isolation: str, runs: int = 5000) -> dict[str, float]:
    """Memory, threads and handles of this process and its worker, after a tenth and after all of the runs."""
    code = "class C{0}:\n def f(self): return place('tree', [{0}, 0, 0])\nstate['r'] = C{0}().f()\ndel C{0}"
    handles = psutil.Process.num_handles if sys.platform == "win32" else psutil.Process.num_fds
    figures = {}
    others = set(psutil.Process().children())
    with runner(isolation) as run:
        for done in range(1, runs + 1):
            run(code.format(done))
            if done in (runs // 10, runs):
                processes = [psutil.Process(), *(set(psutil.Process().children()) - others)]
                figures[f"MB after {done}"] = sum(each.memory_info().rss for each in processes) / 2**20
                figures[f"threads after {done}"] = sum(each.num_threads() for each in processes)
                figures[f"handles after {done}"] = sum(map(handles, processes))
    return figures


@contextlib.contextmanager
def _exec() -> Iterator[Run]:
    variables = {"place": validate_call(place)}

    def run(code: str) -> Any:
        statements, _, last = code.strip().rpartition("\n")
        exec(statements, variables)
        return eval(last, variables)

    yield run


@contextlib.contextmanager
def _monty() -> Iterator[Run]:
    """At its fastest: the synchronous interface, one session kept open, no type check and no time limit."""
    from pydantic_monty import Monty

    with Monty() as pool, pool.checkout(limits={"max_suspensions": 10**9}) as session:
        yield functools.partial(session.feed_run, external_lookup={"place": validate_call(place)})


@contextlib.contextmanager
def _smolagents() -> Iterator[Run]:
    """At its fastest: the local executor, with no time limit and so no thread."""
    from smolagents.local_python_executor import LocalPythonExecutor

    executor = LocalPythonExecutor([], timeout_seconds=None)
    executor.send_tools({"place": validate_call(place)})
    yield lambda code: executor(code).output


_CONTENDERS: dict[str, Callable[[], contextlib.AbstractContextManager[Run]]] = {
    "hybrid": functools.partial(runner, "inprocess"),
    "worker": functools.partial(runner, "process"),
    "exec": _exec,
    "Monty": _monty,
    "smolagents": _smolagents,
}
