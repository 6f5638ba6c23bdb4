"""No script runs away: each of these ends in a `limit` error, and the next run works."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from hybrid import Executor, Limits, Registry
from tests.support import ROOT
from tests.world import WAIT, World

ANYWHERE = [
    "while True: pass",
    "while True:\n try:\n  while True: pass\n except: pass",
    "while True:\n try:\n  while True: pass\n finally: continue",
    "def f(): f()\nf()",
    "def f():\n try: f()\n except RecursionError: f()\nf()",
    "def f():\n place('a'); f()\nf()",
    "10**10**8",
    "7 ** 9 ** 9",
    "try: pow(7, 9 ** 9)\nexcept BaseException: pass",
    "1 << 10**10",
    "n = 10\nn **= 10**8",
    "import math; math.factorial(10**7)",
    "[0]*10**10",
    "row = [0]; n = 10**10; row * n",
    "'x'.ljust(10**10)",
    "sum(range(10**12))",
    "n = 2\nwhile True: n *= n",
    "s = 'x'\nwhile True: s += s",
    "[0 for i in range(10**12) if False]",
    "any(iter(lambda: 0, 1))",
    "import itertools; list(itertools.count())",
    "import itertools; max(itertools.permutations(range(20)))",
    "while True: print('x' * 100)",
    "import time; time.sleep(1000)",
    "import asyncio; await asyncio.sleep(1000)",
    "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()",
    "from concurrent.futures import *\ndef spin():\n while True: pass\nThreadPoolExecutor().submit(spin)",
    "a = []\nfor i in range(80): a = [a, a]\na",
    "import re; re.match('(a|aa)+$', 'a' * 60 + 'b')",
    "s = str(1)\nwhile True: s = ''.join([s, s])",
    "sum(iter(int, 1))",
]
ONLY_IN_A_WORKER = ["t = ()\nfor i in range(80): t = (t, t)\nhash(t)"]


SECTIONS = Path(__file__).with_name("mistakes.txt").read_text(encoding="utf-8").split("## ")[1:]
MISTAKES = dict(section.split("\n", 1) for section in SECTIONS)
IN_PROCESS = """
import json, sys
from hybrid import Executor, Limits
from tests.world import World
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
with Executor(World().registry, limits=Limits(seconds=0.15, memory_mb=100)) as executor:
    for name, code in json.load(sys.stdin).items():
        result, after = executor.run(code), executor.run("1")
        print(json.dumps([name, result.error and result.error.kind, result.text, after.ok]), flush=True)
"""


@pytest.fixture(scope="module")
def outcomes_of_mistakes():
    """In a child with a cap on its memory, since a guard that fails would freeze the process or fill it."""
    command, text = [sys.executable, "-c", IN_PROCESS], json.dumps(MISTAKES).encode()
    try:
        lines = subprocess.run(command, input=text, stdout=subprocess.PIPE, cwd=ROOT, timeout=200).stdout
    except subprocess.TimeoutExpired as frozen:
        lines = frozen.stdout or b""
    return {name: outcome for name, *outcome in map(json.loads, lines.splitlines())}


@pytest.mark.parametrize("name", MISTAKES)
def test_in_process_holds_against_a_mistake(outcomes_of_mistakes, name):
    kind, text, next_run_works = outcomes_of_mistakes[name]
    assert (kind, next_run_works) == ("limit", True), text
    assert "ran out of memory" not in text, "only the child's own cap stopped it"


@pytest.fixture(scope="module")
def executors():
    limits = Limits(seconds=0.3, memory_mb=200)
    with (
        Executor(World().registry, limits=limits) as inprocess,
        Executor(World().registry, limits=limits, isolation="process") as process,
    ):
        yield {"inprocess": inprocess, "process": process}


@pytest.mark.parametrize(
    ("isolation", "code"),
    [
        *(("inprocess", code) for code in ANYWHERE),
        *(("process", code) for code in ANYWHERE + ONLY_IN_A_WORKER),
    ],
)
def test_it_is_stopped(executors, isolation, code):
    result = executors[isolation].run(code)
    assert result.error and result.error.kind == "limit", result.text
    assert result.rolled_back
    assert all(call.ok for call in result.calls)
    assert executors[isolation].run("find()").value == []


@pytest.mark.parametrize("isolation", ["inprocess", "process"])
def test_a_stop_names_its_line_and_keeps_earlier_variables(executors, isolation):
    executors[isolation].run("kept = 1")
    assert executors[isolation].run("n = 0\nwhile True: n += 1").error.line == 2
    assert executors[isolation].run("kept").value == 1


@pytest.mark.parametrize("isolation", ["inprocess", "process"])
def test_steady_growth_meets_the_memory_limit(make_executor, isolation):
    executor = make_executor(isolation=isolation, limits=Limits(memory_mb=100))
    code = "import time\nrows = []\nfor i in range(1500): rows.append('x' * 10**6); time.sleep(0.001)"
    assert "100 MB" in executor.run(code).error.message


@pytest.mark.parametrize("growth", ["[0] * 100_000; find()", "echo('x' * 500_000)"])
def test_growth_between_tool_calls_is_the_scripts(make_executor, growth):
    code = f"rows = []\nfor i in range(1000):\n    row = {growth}\n    rows.append(row)"
    result = make_executor(limits=Limits(memory_mb=100, seconds=200)).run(code)
    assert "100 MB" in result.error.message and result.rolled_back


def test_what_tools_allocate_is_not_the_scripts():
    registry, loaded = Registry(), []
    registry.add_schema({"name": "load"}, lambda _: loaded.append(b"x" * 2**20))
    with Executor(registry, limits=Limits(memory_mb=30)) as executor:
        assert executor.run("for i in range(300): load(); sum(range(20_000))").ok


def test_an_interrupt_never_lands_in_a_tool():
    registry, finished = Registry(), []

    @registry.tool
    def shuffle() -> None:
        executor.cancel()
        until = time.monotonic() + 0.3
        while time.monotonic() < until:
            random.choices([1, 2], k=10_000)
        finished.append(True)

    with Executor(registry) as executor:
        assert executor.run("shuffle()").error.kind == "cancelled"
        while not executor.run("1").ok:  # a slow machine may have given up waiting for the tool
            pass
    assert finished == [True]


@pytest.mark.parametrize("isolation", ["inprocess", "process"])
def test_the_regular_expression_that_froze_re_gets_its_answer(make_executor, isolation):
    code = r'import re; [re.match(r"(\w+\s?)+$", "Big_oak_tree_by_the_old_village_well_01!")]'
    assert make_executor(isolation=isolation).run(code).value == [None]


@pytest.mark.parametrize(
    "code", ["raise ValueError(grid)", "assert False, grid", "box = types.SimpleNamespace(grid=grid)"]
)
def test_shared_rows_are_left_out_of_what_is_shown(make_executor, code):
    result = make_executor().run(f"import types\ngrid = [[[0] * 1000] * 1000] * 1000\n{code}")
    assert "too long to show" in result.text or "<SimpleNamespace>" in result.text


def test_a_killed_worker_says_that_its_variables_are_gone(executors):
    executors["process"].run("kept = 1; state['kept'] = 1")
    assert "variables of earlier scripts are gone" in executors["process"].run(ONLY_IN_A_WORKER[0]).text
    assert executors["process"].run("state['kept']").value == 1


def test_the_worker_has_none_of_the_parents_secrets(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hidden")
    before = set(psutil.Process().children())
    with Executor(Registry(), isolation="process") as executor:
        assert executor.run("1").ok
        (worker,) = set(psutil.Process().children()) - before
        assert "PATH" in worker.environ() and "SOME_API_KEY" not in worker.environ()
    assert not worker.is_running()


def test_the_worker_dies_with_its_parent():
    code = """
import hybrid
registry = hybrid.Registry()
registry.add_schema({"name": "ready"}, lambda _: print(flush=True))
hybrid.Executor(registry, isolation="process").run("ready()\\nwhile True: pass")"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    for _ in range(WAIT * 10):
        alive = [
            child for child in psutil.wait_procs(children, 0.1)[1] if child.status() != psutil.STATUS_ZOMBIE
        ]
        if not alive:
            break
    assert children and not alive
