"""Calls in a live Godot editor, beside the same edits in GDScript and as many bare round trips."""

import contextlib
import itertools
import os
import socket
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.table import Ratio, beside_one, heading
from benchmarks.timing import medians, medians_of_turns, seconds_of
from benchmarks.work import value_of
from hybrid import AttachedEditor, Executor, History, Registry
from tests.godot.editors import GodotEditor, find_godot, make_project

SCRIPT = """
for n in range({count}):
    create_node("MeshInstance3D", name=f"House{{n}}", properties={{"position": [n, 0, 2]}})
"""
_SAME_EDITS = """
var started := Time.get_ticks_usec()
for n: int in 200:
    var node := MeshInstance3D.new()
    node.name = "House%d" % n
    root.add_child(node)
    node.owner = root
    node.position = Vector3(n, 0, 2)
return (Time.get_ticks_usec() - started) / 1e6
"""
_ECHO = """
var peer := StreamPeerTCP.new()
peer.connect_to_host("127.0.0.1", {port})
while peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
    pass
peer.set_no_delay(true)
for _trip: int in 200:
    peer.put_data(peer.get_data(100)[1])
"""


@contextlib.contextmanager
def live_editor(
    project: Path, environment: dict[str, str] | None = None
) -> Iterator[tuple[GodotEditor, Callable[[str], object]]]:
    """Godot on a new project in that folder, and a function that runs a script in it with history on."""
    if not find_godot():
        raise SystemExit("This group needs Godot, on the path or in HYBRID_GODOT.")
    with contextlib.ExitStack() as stack:
        stack.callback((godot := GodotEditor(make_project(project), environment=environment).start()).kill)
        history = stack.enter_context(contextlib.closing(History(project / ".hybrid" / "history.sqlite3")))
        registry = stack.enter_context(contextlib.closing(Registry()))
        registry.add_source(AttachedEditor(project))
        executor = stack.enter_context(Executor(registry, listeners=[history]))
        yield godot, lambda code: value_of(executor, code)


def placing(rounds: int = 15) -> dict[str, float]:
    """Median seconds for 200 and 2,000 calls, and for the floor. Each has a freshly opened scene."""
    with tempfile.TemporaryDirectory() as folder, live_editor(Path(folder)) as (godot, run):

        def calls(count: int) -> float:
            godot.reopen()
            return seconds_of(lambda: run(SCRIPT.format(count=count)))

        def floor() -> float:
            godot.reopen()
            return godot.user(_SAME_EDITS) + _round_trips(godot)

        turns = {"200": lambda: calls(200), "2000": lambda: calls(2000), "floor": floor}
        return medians_of_turns(rounds, turns)


def two_hundred_calls() -> Iterator[Callable[[], float]]:
    """A turn for `benchmarks.compare`."""
    with tempfile.TemporaryDirectory() as folder, live_editor(Path(folder)) as (godot, run):

        def turn() -> float:
            godot.reopen()
            return seconds_of(lambda: run(SCRIPT.format(count=200)))

        yield turn


def among_files(count: int, rounds: int = 9) -> dict[str, float]:
    """Median seconds for a script that only reads, for a bare walk, and for one more write in a script."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            (file := Path(folder, f"part{number // 100}", f"{number}.tres")).parent.mkdir(exist_ok=True)
            file.write_text('[gd_resource type="Resource" format=3]\n\n[resource]\n')
        with live_editor(Path(folder)) as (godot, run):
            godot.reopen()
            serial = itertools.count()

            def writes(times: int) -> float:
                code = f"for n in range({times}): write_file(f'{{n}}.gd', 'var a := {next(serial)}', True)"
                seconds = seconds_of(lambda: run(code))
                run("get_editor_state()")  # meanwhile Godot lists all files in its FileSystem dock again
                return seconds

            times = medians(
                rounds, {"idle": lambda: run("get_editor_state()"), "walk": lambda: _walk(folder)}
            )
            written = medians_of_turns(rounds, {"one": lambda: writes(1), "many": lambda: writes(21)})
            return times | {"write": (written["many"] - written["one"]) / 20, "one write": written["one"]}


def _walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith("."):
                _walk(entry.path) if entry.is_dir() else entry.stat()


def _round_trips(godot: GodotEditor) -> float:
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:

        def measure() -> float:
            with server.accept()[0] as peer:
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return seconds_of(lambda: [(peer.sendall(b"x" * 100), peer.recv(100)) for _ in range(200)])

        measured = pool.submit(measure)
        godot.user(_ECHO.format(port=server.getsockname()[1]))
        return measured.result()


def large_project() -> Iterator[str]:
    small, large = among_files(200), among_files(20_000)
    yield heading("Work", "Hybrid", "Beside", "Ratio")
    yield beside_one(
        "A script that only reads, among 20,000 files",
        "A bare walk of their times",
        Ratio(large["idle"], large["walk"]),
    )
    yield beside_one(
        "Each further write, among 20,000 files", "Among 200 files", Ratio(large["write"], small["write"])
    )
    yield beside_one(
        "A script of one write, among 20,000 files",
        "Among 200 files",
        Ratio(large["one write"], small["one write"]),
    )
