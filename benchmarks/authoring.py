"""How the cost of a small edit grows with the scene."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.godot import live_editor
from benchmarks.table import Ratio, beside_one, heading
from benchmarks.timing import medians, medians_of_turns
from tests.godot.editors import GodotEditor

_NODES = """
for n: int in {count}:
    var node := Node3D.new()
    node.name = "N%d" % n
    root.get_node("Props" if n < 100 else "Props/N%d" % (n % 100)).add_child(node)
    node.owner = root
"""
_CELLS = """
for n: int in {count}:
    root.get_node("Hud/Tiles").set_cell(Vector2i(n % 400, n / 400), 0, Vector2i.ZERO)
"""
_RENAME = "rename_node('Floor', 'Ground'); rename_node('Ground', 'Floor')"
_UNDO = """
var started := Time.get_ticks_usec()
user.choose("Undo")
return (Time.get_ticks_usec() - started) / 1e6
"""


def small_edits(rounds: int = 7) -> Iterator[str]:
    yield heading("Work", "Hybrid", "Beside", "Ratio")
    with tempfile.TemporaryDirectory() as folder, live_editor(Path(folder)) as (godot, run):
        small, large = (_renaming(godot, run, count, rounds) for count in (2_000, 20_000))
        yield beside_one("Renaming among 20,000 nodes", "Among 2,000", Ratio(large, small))
        small, large = (_undoing(godot, run, count, rounds) for count in (10_000, 100_000))
        yield beside_one("Undoing one painted cell of 100,000", "One of 10,000", Ratio(large, small))


def _renaming(godot: GodotEditor, run: Callable[[str], object], count: int, rounds: int) -> float:
    godot.reopen()
    godot.user(_NODES.format(count=count))
    return medians(rounds, {"rename": lambda: run(_RENAME)})["rename"]


def _undoing(godot: GodotEditor, run: Callable[[str], object], count: int, rounds: int) -> float:
    def paint_and_undo() -> float:
        run("set_tile_cells('Hud/Tiles', [[5, 5]], 0, [1, 0])")
        return float(godot.user(_UNDO))

    godot.reopen()
    godot.user(_CELLS.format(count=count))
    return medians_of_turns(rounds, {"undo": paint_and_undo})["undo"]
