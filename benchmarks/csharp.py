"""Measures C# snippets beside their floors.

Each function returns medians, in seconds unless the key names another unit. Within a function the
contenders take turns, so that a busy machine slows them alike.
"""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from benchmarks.csharp_floors import bare_compile, bare_grpc, dotnet_run
from hybrid import Executor, Limits, Registry
from hybrid.csharp.client.pool import hosts
from hybrid.csharp.sdk.download import require_sdk

SNIPPET = "var xs = Enumerable.Range(0, 50).Select(i => i * NUMBER).ToList(); Console.WriteLine(xs.Sum());"
LOOP = """
var ids = new List<string>();
for (var i = 0; i < 200; i++) ids.Add(CALL);
Console.WriteLine(ids.Count + NUMBER);
"""
WITH_CALLS = LOOP.replace("CALL", 'Place(prefab: "tree", position: [i, 0, i * 0.5]).Id')
WITHOUT_CALLS = LOOP.replace("CALL", '"tree" + new[] { i, 0, i * 0.5 }.Length')

_FIRST_RUN = """
import time, hybrid
with hybrid.Executor(hybrid.Registry()) as executor:
    started = time.perf_counter()
    assert executor.run({code!r}, "csharp").ok
    print(time.perf_counter() - started)
"""
_numbers = itertools.count(1)


@dataclass
class Placed:
    id: str
    name: str


def new_snippet(rounds: int = 10) -> dict[str, float]:
    """A new snippet on a warm host, `dotnet run` of the same code, and a bare compile of it."""
    sdk = require_sdk()
    with Executor(_registry()) as executor, dotnet_run(sdk) as run_file, bare_compile(sdk) as compile_:
        return _interleaved(
            rounds,
            quick={
                "hybrid": lambda: _timed_run(executor, SNIPPET),
                "bare compile": lambda: compile_(_fresh(SNIPPET)),
            },
            slow={"dotnet run": lambda: run_file(_fresh(SNIPPET))},
        )


def snippet_with_calls(rounds: int = 10) -> dict[str, float]:
    """A snippet with 200 calls, `dotnet run` of its loop alone, and a bare compile plus 200 round trips."""
    sdk = require_sdk()
    with (
        Executor(_registry()) as executor,
        dotnet_run(sdk) as run_file,
        bare_compile(sdk) as compile_,
        bare_grpc() as round_trips,
    ):
        return _interleaved(
            rounds,
            quick={
                "hybrid": lambda: _timed_run(executor, WITH_CALLS),
                "bare compile and gRPC": lambda: compile_(_fresh(WITHOUT_CALLS)) + round_trips(200),
            },
            slow={"dotnet run": lambda: run_file(_fresh(WITHOUT_CALLS))},
        )


def first_run(rounds: int = 7) -> dict[str, float]:
    """The first snippet of a new Python process, with the host already built, and a warm `dotnet run`."""

    def in_new_process() -> float:
        return float(subprocess.check_output([sys.executable, "-c", _FIRST_RUN.format(code=_fresh(SNIPPET))]))

    with dotnet_run(require_sdk()) as run_file:
        slow = {"hybrid": in_new_process, "dotnet run": lambda: run_file(_fresh(SNIPPET))}
        return _interleaved(rounds, quick={}, slow=slow)


def bindings(rounds: int = 5) -> dict[str, float]:
    """Generating and compiling bindings for 100 and 1,000 tools, and a new snippet with each."""

    def bind(count: int) -> float:
        with Executor(_registry(count)) as executor:
            return _timed_run(executor, "return NUMBER;")

    with Executor(_registry(100)) as small, Executor(_registry(1000)) as large:
        code = 'return Place("tree", [NUMBER, 0, 0]).Id;'
        return _interleaved(
            rounds,
            quick={
                "snippet, 100 tools": lambda: _timed_run(small, code),
                "snippet, 1,000 tools": lambda: _timed_run(large, code),
            },
            slow={"bindings, 100 tools": lambda: bind(100), "bindings, 1,000 tools": lambda: bind(1000)},
        )


def growth(runs: int = 5000) -> dict[str, float]:
    """Memory, threads and handles of this process plus its host, after a tenth and after all the runs."""
    code = (
        'record R(int N); State["r"] = new R(NUMBER); return (await PlaceAsync("tree", [NUMBER, 0, 0])).Id;'
    )
    with hosts.borrow(Limits().memory_mb) as host:
        processes = [psutil.Process(), psutil.Process(host.process.pid)]
    handles = psutil.Process.num_handles if sys.platform == "win32" else psutil.Process.num_fds
    figures = {}
    with Executor(_registry()) as executor:
        for done in range(1, runs + 1):
            _timed_run(executor, code)
            if done in (runs // 10, runs):
                figures[f"MB after {done}"] = sum(each.memory_info().rss for each in processes) / 2**20
                figures[f"threads after {done}"] = sum(each.num_threads() for each in processes)
                figures[f"handles after {done}"] = sum(map(handles, processes))
    return figures


def _registry(tools: int = 1) -> Registry:
    """`place`, and as many other tools as it takes, each with a name and a result type never seen before."""
    registry = Registry()

    @registry.tool(effect="read")
    def place(prefab: str, position: list[float], name: str | None = None) -> Placed:
        return Placed("o1", name or prefab)

    for number in itertools.islice(_numbers, tools - 1):
        fields = {f"name{number}": {"type": "string"}, "at": {"type": "array", "items": {"type": "number"}}}
        schema = {"type": "object", "properties": fields}
        registry.add_schema({"name": f"tool{number}", "inputSchema": schema, "outputSchema": schema}, dict)
    return registry


def _fresh(code: str) -> str:
    return code.replace("NUMBER", str(next(_numbers)))


def _timed_run(executor: Executor, code: str) -> float:
    started = time.perf_counter()
    result = executor.run(_fresh(code), language="csharp")
    seconds = time.perf_counter() - started
    if not result.ok:
        raise RuntimeError(result.text)
    return seconds


def _interleaved(
    rounds: int, quick: dict[str, Callable[[], float]], slow: dict[str, Callable[[], float]]
) -> dict[str, float]:
    """Each round has ten turns of the quick ones and one of the slow. Two rounds of warm-up do not count."""
    samples: dict[str, list[float]] = {name: [] for name in quick | slow}
    for round_ in range(-2, rounds):
        for name, measure in [*quick.items()] * 10 + [*slow.items()]:
            seconds = measure()
            if round_ >= 0:
                samples[name].append(seconds)
    return {name: statistics.median(times) for name, times in samples.items()}
