"""Starts and steps copies of Godot projects: python -m benchmarks.real_games PROJECT..."""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from hybrid import AttachedEditor, Executor, Limits, Registry
from tests.godot.editors import install_plugin

SCRIPT = """
start_game()
step_game(60)
step_game(60, hold=["key:Right", "key:D"])
step_game(60, hold=["key:Space"], mouse=[100, 100])
nodes = find_game_nodes(limit=50)
for node in nodes.nodes:
    get_game_node(node.path)
f"frame {step_game(120).frame}, {nodes.total} nodes, {get_game_stats().mean_ms} ms a frame"
"""


def play(original: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Registry()) as registry:
        project = install_plugin(shutil.copytree(original, Path(folder, original.name)))
        registry.add_source(AttachedEditor(project, launch=True, reload_seconds=180, stall_seconds=120))
        with Executor(registry, limits=Limits(seconds=180)) as executor:
            result = executor.run(SCRIPT)
    print(f"{original}: {result.value if result.ok else result.text}", flush=True)
    return result.ok


if __name__ == "__main__":
    outcomes = [play(Path(name)) for name in sys.argv[1:]]
    print(f"{sum(outcomes)} of {len(outcomes)} played without an error")
    sys.exit(not all(outcomes))
