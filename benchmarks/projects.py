"""Tries rollbacks on real Godot projects: `python -m benchmarks.projects FOLDER`.

Each project below the folder is copied, given the plug-in, and opened. Scripts then change its scenes,
files and settings at random, and fail. Every file must be as it was, and the scene must save as before.
"""

import argparse
import contextlib
import random
import shutil
import sys
import tempfile
from pathlib import Path

from hybrid import AttachedEditor, Executor, Limits, Registry
from tests.godot.editors import changed_files, difference, files_of, install_plugin

_SCENES = "[file.path for file in find_files('*.tscn', limit=1000).files]"
_AS_SAVED = "open_scene(args['scene']); save_scene(); read_file(args['scene'])"
_EDITS = """
def pick(items, number):
    if not items:
        raise ToolError("there is none")
    return items[number % len(items)]
def node(number):
    return pick(find_nodes(limit=1000).nodes, number).path
def file(glob, number):
    return pick(find_files(glob, limit=1000).files, number).path
def moved(path, n):
    move_file(path, f"moved{n % 2}/{n}{path.rsplit('/', 1)[1]}")
def append(path, text):
    write_file(path, read_file(path) + text, overwrite=True)
edits = [
    lambda n: create_node("Node", parent=node(n)),
    lambda n: duplicate_node(node(n)),
    lambda n: rename_node(node(n), f"Renamed{n}"),
    lambda n: reparent_node(node(n), node(n // 7)),
    lambda n: delete_nodes([node(n)]),
    lambda n: set_properties(node(n), {"visible": False}),
    lambda n: create_node(scene=file("*.tscn", n)),
    lambda n: save_scene(),
    lambda n: save_scene(),
    lambda n: open_scene(file("*.tscn", n)),
    lambda n: create_scene(f"made/scene{n}.tscn", "Node"),
    lambda n: append(file("*.gd", n), f"\\n@export var added{n} := 1\\n"),
    lambda n: write_file(file("*.gd", n), "extends Node\\n", overwrite=True),
    lambda n: append(file("*.tres", n), "\\n"),
    lambda n: moved(file("*", n), n),
    lambda n: delete_file(file("*", n)),
    lambda n: set_input_action(f"action{n}", ["K"]),
    lambda n: set_project_settings({"display/window/size/viewport_width": 1 + n % 999}),
    lambda n: [write_file(f"g{n}.gd", "extends Node"), set_autoload(f"Global{n}", f"g{n}.gd")],
]
open_scene(args["scene"])
done = 0
for kind, number in args["edits"]:
    try:
        edits[kind % len(edits)](number)
        done += 1
    except ToolError as error:
        assert "plug-in for Godot failed" not in str(error), str(error)
raise ValueError(f"{done} edits")
"""


def try_project(source: Path, rounds: int, edits: int) -> str:
    """Returns how many edits were made. Raises AssertionError or OSError with what went wrong."""
    chance, made = random.Random(source.name), 0
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Registry()) as registry:
        project = install_plugin(shutil.copytree(source, Path(folder, "game"), copy_function=shutil.copyfile))
        registry.add_source(AttachedEditor(project, launch=True, stall_seconds=120))
        with Executor(registry, limits=Limits(seconds=180)) as executor:
            scenes = executor.run(_SCENES).value
            before = files_of(project)
            for scene in chance.sample(scenes, min(rounds, len(scenes))):
                picks = [[chance.randrange(10_000), chance.randrange(10_000)] for _ in range(edits)]
                args = {"scene": scene, "edits": picks}
                if not executor.run("open_scene(args['scene'])", args=args).ok:
                    continue
                saved = executor.run(_AS_SAVED, args=args, dry_run=True).value or ""
                result = executor.run(_EDITS, args=args)
                assert result.error and result.error.message.endswith(" edits"), result.text
                assert result.rolled_back, result.text
                assert not (changed := changed_files(project, before)), f"{scene}: {changed}\n{result.text}"
                again = executor.run(_AS_SAVED, args=args, dry_run=True).value or ""
                assert saved == again, f"{scene}:\n{difference(saved, again)[:1500]}\n{result.text}"
                made += int(result.error.message.split()[-2])
    return f"{made} edits were taken back"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=2, help="scripts for each project")
    parser.add_argument("--edits", type=int, default=15, help="edits in each script")
    options = parser.parse_args()
    projects = sorted(file.parent for folder in options.folders for file in folder.rglob("project.godot"))
    failures = 0
    for project in projects:
        try:
            print(f"ok      {project}: {try_project(project, options.rounds, options.edits)}", flush=True)
        except (AssertionError, OSError, ValueError) as error:
            print(f"FAILED  {project}: {error}", flush=True)
            failures += 1
    print(f"{len(projects) - failures} of {len(projects)} projects passed.")
    return int(failures > 0 or not projects)


if __name__ == "__main__":
    sys.exit(main())
