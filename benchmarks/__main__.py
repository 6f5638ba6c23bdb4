"""Measures Hybrid beside its peers and floors, and prints tables: `python -m benchmarks [GROUP...]`.

It needs the extras `dev` and `peers`, .NET SDK 10 for `dotnet run`, and Godot. Use an idle machine.
"""

import functools
import multiprocessing
import os
import platform
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from benchmarks import (
    authoring,
    csharp,
    editor,
    godot,
    godot_ai,
    history,
    playing,
    python,
    scenes,
    servers,
    shell,
)
from benchmarks.scripts import CALLS, MAZE, POISSON
from benchmarks.table import Ratio, beside_one, beside_peers, heading, row

_ONE_OTHER = heading("Work", "Hybrid", "Beside", "Ratio")


def python_scripts() -> Iterator[str]:
    yield heading("Python script", "Hybrid", "Beside `exec`", "Beside Monty", "Beside smolagents")
    for count, rounds in ((200, 200), (20_000, 9)):
        # The slow peers leave time for few rounds, so the close contest has a turn of its own.
        code, work = CALLS.replace("COUNT", str(count)), f"{count:,} calls"
        near, far = python.script(code, 200, ("hybrid", "exec")), python.script(code, rounds)
        peers = (Ratio(far["hybrid"], far[peer]) for peer in ("Monty", "smolagents"))
        yield beside_peers(work, Ratio(near["hybrid"], near["exec"]), *peers)
        worker = Ratio(far["worker"], far["Monty"])
        yield beside_peers(f"{work}, in a worker", None, worker, None)
    for work, code in (("A maze", MAZE), ("Poisson-disc sampling", POISSON)):
        near = python.script(code, 40, ("hybrid", "exec", "Monty"))
        far = python.script(code, 3, ("hybrid", "smolagents"))
        ours = near["hybrid"]
        slowest = Ratio(far["hybrid"], far["smolagents"])
        yield beside_peers(work, Ratio(ours, near["exec"]), Ratio(ours, near["Monty"]), slowest)


def csharp_snippets() -> Iterator[str]:
    yield heading("C# snippet", "Hybrid", "Beside `dotnet run`", "Beside a bare compile")
    times = csharp.new_snippet()
    ours = times["hybrid"]
    yield beside_peers("A new one", Ratio(ours, times["dotnet run"]), Ratio(ours, times["bare compile"]))
    times = csharp.snippet_with_calls()
    ours, floor = times["hybrid"], times["bare compile and gRPC"]
    yield beside_peers("A new one with 200 calls", Ratio(ours, times["dotnet run"]), Ratio(ours, floor))
    times = csharp.first_run()
    yield beside_peers("The first of a process", Ratio(times["hybrid"], times["dotnet run"]), None)


def lasting() -> Iterator[str]:
    yield _ONE_OTHER
    times = python.after_earlier_work()
    for burden in python.BURDENS:
        yield beside_one(f"The script `1`, {burden}", "A new executor", Ratio(times[burden], times["new"]))


def mcp() -> Iterator[str]:
    yield _ONE_OTHER
    times = servers.through_serve()
    ratio = Ratio(times["hybrid"], times["direct"])
    yield beside_one("200 calls through `hybrid serve --mcp`", "The official client's own calls", ratio)


def live_godot() -> Iterator[str]:
    yield _ONE_OTHER
    times = godot.placing()
    ratio = Ratio(times["200"], times["floor"])
    yield beside_one("200 calls in Godot, with history on", "GDScript and 200 round trips", ratio)
    yield beside_one("2,000 calls in Godot", "200 calls", Ratio(times["2000"], times["200"]))


def change_sets() -> Iterator[str]:
    yield _ONE_OTHER
    for nodes in (200, 4000):
        times = scenes.change_sets(nodes)
        ratio = Ratio(times["create_node, with the history"], times["create_node, without the history"])
        yield beside_one(f"200 new nodes among {nodes:,}, with their change set", "Without it", ratio)


def from_the_shell() -> Iterator[str]:
    yield _ONE_OTHER
    times = shell.empty_script()
    for key, how in (("attach", "`--attach`"), ("init", "the settings of `hybrid init`")):
        ratio = Ratio(times[key], times["floor"])
        yield beside_one(f"`hybrid run` on an open Godot, with {how}", "Importing pydantic", ratio)


def beside_godot_ai() -> Iterator[str]:
    yield _ONE_OTHER
    if not godot_ai.CHECKOUT:
        yield row("200 nodes in Godot", "", "`godot-ai`", "Not measured: HYBRID_BENCH_GODOT_AI is not set")
        return
    times = godot_ai.placing()
    ratio = Ratio(times["hybrid"], times["calls"])
    yield beside_one("200 nodes in Godot, beside separate calls", "400 calls to `godot-ai`", ratio)
    ratio = Ratio(times["hybrid"], times["batch"])
    yield beside_one("200 nodes in Godot, beside a batch", "One `batch_execute` of `godot-ai`", ratio)


def built_in_editor() -> Iterator[str]:
    yield _ONE_OTHER
    times = editor.autosave()
    ratio = Ratio(times["hybrid"], times["floor"])
    yield beside_one("One edit with autosave, among 50,000 objects", "`json.dumps` and writing", ratio)
    for work, (small, large) in editor.scaling().items():
        yield beside_one(work, "A tenth of the objects", Ratio(large, small))


def recording() -> Iterator[str]:
    yield _ONE_OTHER
    times = history.recording()
    ratio = Ratio(times["recorded"], times["unrecorded"])
    yield beside_one("200 calls in the built-in editor, recorded", "Not recorded", ratio)
    times = history.opening()
    for name, work in (("log", "`hybrid log`"), ("page", "Opening the review page")):
        yield beside_one(
            f"{work}, with 10,000 runs", "With one run", Ratio(times[name], times[f"{name}, one run"])
        )
    for work, by_runs in history.looking_back().items():
        few, many = by_runs.values()
        yield beside_one(f"{work}, with 10,000 runs", "With 100 runs", Ratio(many, few))


def catalogs() -> Iterator[str]:
    yield _ONE_OTHER
    times = python.catalog() | csharp.bindings()
    for key, work in (
        ("", "Registering and searching"),
        ("bindings, ", "C# bindings for"),
        ("snippet, ", "A new C# snippet among"),
    ):
        ratio = Ratio(times[f"{key}1,000 tools"], times[f"{key}100 tools"])
        yield beside_one(f"{work} 1,000 tools", "100 tools", ratio)


def start_up() -> Iterator[str]:
    yield _ONE_OTHER
    times = python.start_up()
    for work in ("hybrid --help", "import hybrid"):
        yield beside_one(f"`{work}`", "Importing pydantic", Ratio(times[work], times["import pydantic"]))


def growth() -> Iterator[str]:
    yield heading("After 500 runs, and after 5,000", "Memory, MB", "Threads", "Handles")
    for name, measure in (
        ("Python", functools.partial(python.growth, "inprocess")),
        ("Python in a worker", functools.partial(python.growth, "process")),
        ("C#", csharp.growth),
    ):
        # In this process, what the other groups have left would count too.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as new_process:
            figures = new_process.submit(measure).result()
        pairs = (
            [figures[f"{what} after {runs}"] for runs in (500, 5000)] for what in ("MB", "threads", "handles")
        )
        yield row(name, *(f"{early:.0f}, {late:.0f}" for early, late in pairs))


GROUPS = (
    python_scripts,
    csharp_snippets,
    live_godot,
    change_sets,
    godot.large_project,
    authoring.small_edits,
    playing.playing_godot,
    from_the_shell,
    beside_godot_ai,
    mcp,
    lasting,
    built_in_editor,
    recording,
    catalogs,
    start_up,
    growth,
)

if __name__ == "__main__":
    groups = {group.__name__: group for group in GROUPS}
    if set(sys.argv[1:]) - groups.keys():
        raise SystemExit(f"The groups are: {', '.join(groups)}")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}")
    latest_heading = ""
    for name in sys.argv[1:] or groups:
        titles = next(lines := groups[name]())
        if titles != latest_heading:
            print(latest_heading := titles)
        for line in lines:
            print(line, flush=True)
