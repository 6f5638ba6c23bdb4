"""Starting and stepping a game, beside a bare headless Godot on the same scene."""

import contextlib
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.table import Ratio, beside_one, heading, row
from benchmarks.timing import medians_of_turns, seconds_of
from hybrid import AttachedEditor, Executor, History, Limits, Registry
from tests.godot.editors import GodotEditor, find_godot
from tests.godot.games import EXAMPLES, make_hop

FRAMES = 3600
_BOT = 'for _ in range({frames}):\n    step_game(hold=["jump"], watch=["Player:position"])'
_BARE = """extends SceneTree
var peer := StreamPeerTCP.new()
var frames := int(OS.get_cmdline_user_args()[1])

func _initialize() -> void:
	root.add_child(load("res://level.tscn").instantiate())
	await root.ready
	peer.connect_to_host("127.0.0.1", int(OS.get_cmdline_user_args()[0]))
	while peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		pass
	peer.set_no_delay(true)
	Input.action_press("jump")

func _process(_delta: float) -> bool:
	if Engine.get_physics_frames() == frames:
		peer.put_u8(1)
		for _trip: int in frames:
			peer.put_data(peer.get_data(100)[1])
	return Engine.get_physics_frames() >= frames
"""


def playing_godot() -> Iterator[str]:
    """The game is the example `hop`, with its course built and saved. History is on."""
    if not find_godot():
        raise SystemExit("This group needs Godot, on the path or in HYBRID_GODOT.")
    yield heading("Work", "Hybrid", "Beside", "Ratio")
    times = _measure()
    floor = times["bare frames"] + times["bare trips"]
    yield beside_one("Starting a game", "A bare start", Ratio(times["start"], times["bare start"]))
    yield beside_one("3,600 frames in one call", "Bare frames", Ratio(times["one"], times["bare frames"]))
    yield beside_one("3,600 calls of a frame", "Bare frames and round trips", Ratio(times["bot"], floor))
    yield beside_one("36,000 frames in one call", "3,600", Ratio(times["one, long"], times["one"]))
    yield beside_one("36,000 calls of a frame", "3,600", Ratio(times["bot, long"], times["bot"]))
    yield row(
        "The game's memory after those", f"{times['MB, long']:.0f} MB", f"3,600: {times['MB']:.0f} MB", ""
    )


def _measure(rounds: int = 5) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        project = make_hop(Path(folder, "hop"))
        (project / ".bare.gd").write_text(_BARE)
        stack.callback(GodotEditor(project).start().kill)
        history = stack.enter_context(contextlib.closing(History(project / ".hybrid" / "history.sqlite3")))
        registry = stack.enter_context(contextlib.closing(Registry()))
        registry.add_source(AttachedEditor(project))
        last: dict[str, float] = {}

        @registry.tool(effect="read")
        def mark(name: str) -> None:
            last[name] = time.perf_counter()

        @registry.tool(effect="read")
        def weigh() -> None:
            (game,) = (child for child in psutil.Process().children() if "--fixed-fps" in child.cmdline())
            last["MB"] = game.memory_info().rss / 2**20

        limits = Limits(seconds=600, calls=100_000)
        executor = stack.enter_context(Executor(registry, limits=limits, listeners=[history]))

        def run(code: str) -> None:
            if not (result := executor.run(code)).ok:
                raise SystemExit(result.text)

        def play(steps: str) -> float:
            run(f'mark("before")\nstart_game()\nmark("started")\n{steps}\nmark("played")\nweigh()')
            return last["played"] - last["started"]

        def bare() -> float:
            last.update(_bare(project))
            return last["bare start"]

        run((EXAMPLES / "course.py").read_text() + "\nsave_scene()")
        turns = {  # some read what the turn before them measured
            "bare start": bare,
            "bare frames": lambda: last["bare frames"],
            "bare trips": lambda: last["bare trips"],
            "one": lambda: play(f'step_game({FRAMES}, hold=["jump"])'),
            "start": lambda: last["started"] - last["before"],
            "one, long": lambda: play(f'step_game({10 * FRAMES}, hold=["jump"])'),
            "bot": lambda: play(_BOT.format(frames=FRAMES)),
            "MB": lambda: last["MB"],
            "bot, long": lambda: play(_BOT.format(frames=10 * FRAMES)),
            "MB, long": lambda: last["MB"],
        }
        return medians_of_turns(rounds, turns)


def _bare(project: Path) -> dict[str, float]:
    """Seconds until the scene is ready, for the frames, and for as many round trips."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        options = ["--headless", "--fixed-fps", "60", "--path", project, "--script", project / ".bare.gd"]
        command = [find_godot(), *options, "--", str(server.getsockname()[1]), str(FRAMES)]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL), server.accept()[0] as peer:
            times = {"bare start": time.perf_counter() - started}
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            times["bare frames"] = seconds_of(lambda: peer.recv(1))
            trips = seconds_of(lambda: [(peer.sendall(b"x" * 100), peer.recv(100)) for _ in range(FRAMES)])
    return times | {"bare trips": trips}
