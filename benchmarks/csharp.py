"""Measures C# snippets beside their floors.

Each function returns medians, in seconds unless the key names another unit. Within a function the
contenders take turns, so that a busy machine slows them alike.
"""

import statistics
import sys
from collections.abc import Callable

import psutil

from benchmarks.csharp_floors import bare_compile, bare_grpc, dotnet_run
from benchmarks.scripts import SNIPPET, WITH_CALLS, WITH_ONE_CALL, WITHOUT_CALLS
from benchmarks.work import catalog_of, first_snippet, fresh, timed_bindings, timed_snippet
from hybrid import Executor, Limits
from hybrid.csharp.client.pool import hosts
from hybrid.csharp.sdk.download import require_sdk


def new_snippet(rounds: int = 10) -> dict[str, float]:
    """A new snippet on a warm host, `dotnet run` of the same code, and a bare compile of it."""
    sdk = require_sdk()
    with Executor(catalog_of()) as executor, dotnet_run(sdk) as run_file, bare_compile(sdk) as compile_:
        return _interleaved(
            rounds,
            quick={
                "hybrid": lambda: timed_snippet(executor, SNIPPET),
                "bare compile": lambda: compile_(fresh(SNIPPET)),
            },
            slow={"dotnet run": lambda: run_file(fresh(SNIPPET))},
        )


def snippet_with_calls(rounds: int = 10) -> dict[str, float]:
    """A snippet with 200 calls, `dotnet run` of its loop alone, and a bare compile plus 200 round trips."""
    sdk = require_sdk()
    with (
        Executor(catalog_of()) as executor,
        dotnet_run(sdk) as run_file,
        bare_compile(sdk) as compile_,
        bare_grpc() as round_trips,
    ):
        return _interleaved(
            rounds,
            quick={
                "hybrid": lambda: timed_snippet(executor, WITH_CALLS),
                "bare compile and gRPC": lambda: compile_(fresh(WITHOUT_CALLS)) + round_trips(200),
            },
            slow={"dotnet run": lambda: run_file(fresh(WITHOUT_CALLS))},
        )


def first_run(rounds: int = 7) -> dict[str, float]:
    """The first snippet of a new Python process, with the host already built, and a warm `dotnet run`."""

    with dotnet_run(require_sdk()) as run_file:
        slow = {"hybrid": first_snippet, "dotnet run": lambda: run_file(fresh(SNIPPET))}
        return _interleaved(rounds, quick={}, slow=slow)


def bindings(rounds: int = 5) -> dict[str, float]:
    """Generating and compiling bindings for 100 and 1,000 tools, and a new snippet with each."""

    with Executor(catalog_of(100)) as small, Executor(catalog_of(1000)) as large:
        return _interleaved(
            rounds,
            quick={
                "snippet, 100 tools": lambda: timed_snippet(small, WITH_ONE_CALL),
                "snippet, 1,000 tools": lambda: timed_snippet(large, WITH_ONE_CALL),
            },
            slow={
                "bindings, 100 tools": lambda: timed_bindings(100),
                "bindings, 1,000 tools": lambda: timed_bindings(1000),
            },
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
    with Executor(catalog_of()) as executor:
        for done in range(1, runs + 1):
            timed_snippet(executor, code)
            if done in (runs // 10, runs):
                figures[f"MB after {done}"] = sum(each.memory_info().rss for each in processes) / 2**20
                figures[f"threads after {done}"] = sum(each.num_threads() for each in processes)
                figures[f"handles after {done}"] = sum(map(handles, processes))
    return figures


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
