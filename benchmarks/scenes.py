"""What the change set adds to 200 calls in Godot, in a small scene and in a large one."""

import contextlib
import functools
import tempfile
from pathlib import Path

from benchmarks.godot import SCRIPT, live_editor
from benchmarks.timing import medians_of_turns, seconds_of
from benchmarks.work import value_of
from hybrid import AttachedEditor, Executor, Registry

_SCRIPTS = {
    "create_node": SCRIPT.format(count=200),
    "set_properties": 'for n in range(200):\n    set_properties(f"Block0/Node{n}", {"position": [n, 1, 2]})',
}
_BLOCK = 200


def _level(nodes: int) -> str:
    lines = ["[gd_scene format=3]", '[node name="Level" type="Node3D"]']
    for block in range(nodes // _BLOCK):
        lines.append(f'[node name="Block{block}" type="Node3D" parent="."]')
        lines += [f'[node name="Node{n}" type="MeshInstance3D" parent="Block{block}"]' for n in range(_BLOCK)]
    return "\n\n".join(lines) + "\n"


def change_sets(nodes: int, rounds: int = 7) -> dict[str, float]:
    """Median seconds for each script: with the history, which asks for the change set, and without."""
    with contextlib.ExitStack() as stack:
        project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        godot, recorded = stack.enter_context(live_editor(project))
        registry = stack.enter_context(contextlib.closing(Registry()))
        registry.add_source(AttachedEditor(project))
        plain = functools.partial(value_of, stack.enter_context(Executor(registry)))
        (project / "large.tscn").write_text(_level(nodes))
        recorded('open_scene("res://large.tscn")')

        undo = functools.partial(godot.choose, "Undo")

        def turn(code: str, is_recorded: bool) -> float:
            seconds = seconds_of(lambda: (recorded if is_recorded else plain)(code))
            undo()
            return seconds

        turns = {
            f"{name}, {'with' if is_recorded else 'without'} the history": functools.partial(
                turn, code, is_recorded
            )
            for name, code in _SCRIPTS.items()
            for is_recorded in (False, True)
        }
        return medians_of_turns(rounds, turns)
