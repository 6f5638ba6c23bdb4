"""Reads every node of every scene with `get_node(full=True)`, makes it again, and lets a fresh Godot compare.

    python -m tests.godot.round_trip FOLDER...

Each folder holds Godot projects, at any depth. They are copied, and stay as they are. The exit status is 1 if
a node came out different and no error or remark said so, or if less than 99% of the nodes came out the same.
"""

import collections
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hybrid import AttachedEditor, Executor, Limits, Registry
from tests.godot.editors import PATIENCE_SECONDS, find_godot, install_plugin

JUDGE = Path(__file__).with_name("stored_values.gd")
REMAKE = """
open_scene(args["scene"])
nodes = [get_node(node.path, full=True) for node in get_scene_tree(limit=1_000_000).nodes]
create_scene(args["copy"], nodes[0].type)
refused, instances = {}, []
for node in nodes:
    parent = node.path.rpartition("/")[0] or "."
    kind = {"scene": node.scene} if node.scene else {"type": node.type}
    is_inside = node.path.startswith(tuple(instances))
    exists = node.path == "." or (is_inside and node.name in get_node(parent, ["name"]).children)
    if node.scene and not exists:
        instances.append(node.path + "/")
    try:
        if exists:
            set_properties(node.path, node.properties)
        else:
            create_node(name=node.name, parent=parent, properties=node.properties, **kind)
    except ToolError as error:
        refused[node.path] = str(error)
        if not exists:
            create_node(name=node.name, parent=parent, **kind)
save_scene()
{"paths": [node.path for node in nodes], "refused": refused}
"""


def stored_values(project, scenes):
    """What a fresh Godot finds stored: by scene, by node, and by property."""
    answer = project / ".stored.json"
    command = [find_godot(), "--headless", "--path", project, "--script", JUDGE, "--", answer, *scenes]
    subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS, check=False)
    return json.loads(answer.read_bytes(), strict=False)  # Godot leaves control characters as they are


def differences(one, other, place=""):
    if isinstance(one, dict) and isinstance(other, dict):
        keys = sorted(one.keys() | other.keys())
        return [line for key in keys for line in differences(one.get(key), other.get(key), f"{place}:{key}")]
    return [] if one == other else [f"{place[1:]} was {str(one)[:70]}, and is {str(other)[:70]}"]


def keys_of(lines):
    return {line.partition(" was ")[0] for line in lines}


def remake(executor, project, scenes):
    """Yields each node's scene and path, its outcome, and what was wrong."""
    copies = {scene: scene.removesuffix(".tscn") + ".copy.tscn" for scene in scenes}
    runs = {scene: executor.run(REMAKE, args={"scene": scene, "copy": copies[scene]}) for scene in scenes}
    stored = stored_values(project, [*scenes, *copies.values()])
    for scene, run in runs.items():
        if not run.ok or stored[scene] is None:
            yield scene, "", "unread scenes", run.error.message if run.error else "A game cannot load it."
            continue
        made = stored[copies[scene]] or {}
        found = {path: differences(stored[scene].get(path), made.get(path)) for path in run.value["paths"]}
        restless = set()
        if any(found[path] for path in found.keys() - run.value["refused"].keys()):
            # Godot itself changes some values as it opens a scene, as when it lays out Controls.
            executor.run("open_scene(args['scene']); save_scene()", args={"scene": scene})
            resaved = stored_values(project, [scene])[scene] or {}
            found = {path: found[path] and differences(resaved.get(path), made.get(path)) for path in found}
            moved = {path: differences(stored[scene].get(path), resaved.get(path)) for path in found}
            restless = {path for path in found if keys_of(found[path]) <= keys_of(moved[path])}
        for path, lines in found.items():
            if path in run.value["refused"]:
                yield scene, path, "refused", run.value["refused"][path]
            elif lines and path in restless:  # as when an AnimationTree plays in the editor
                yield scene, path, "changing in the editor", "; ".join(lines[:4])
            elif lines:
                told = all(f"Godot made {key.rpartition(':')[2]} " in run.text for key in keys_of(lines))
                told = told or f"{stored[scene][path]['script']} runs in the editor" in run.text
                yield scene, path, "remarked on" if told else "silently different", "; ".join(lines[:4])
            else:
                yield scene, path, "same", ""


def sweep(original, counts):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Path(shutil.copytree(original, Path(folder, "game"), copy_function=shutil.copyfile))
        for directory in [project, *filter(Path.is_dir, project.rglob("*"))]:
            directory.chmod(0o700)
        scenes = [f"res://{path.relative_to(project).as_posix()}" for path in sorted(project.rglob("*.tscn"))]
        install_plugin(project)
        with contextlib.closing(Registry()) as registry:
            patience = {"reload_seconds": PATIENCE_SECONDS, "stall_seconds": PATIENCE_SECONDS}
            registry.add_source(AttachedEditor(project, launch=True, **patience))
            limits = Limits(seconds=600, call_seconds=PATIENCE_SECONDS, calls=1_000_000)
            with Executor(registry, limits=limits) as executor:
                for scene, path, outcome, reason in remake(executor, project, scenes):
                    counts[outcome] += 1
                    counts["scenes"] += path == "."
                    if reason:
                        print(f"{outcome}: {original.name} {scene} {path}: {reason[:400]}", flush=True)


def main(folders):
    counts = collections.Counter()
    for folder in folders:
        for settings in sorted(Path(folder).rglob("project.godot")):
            try:
                sweep(settings.parent, counts)
            except subprocess.TimeoutExpired:
                counts["unread scenes"] += len(list(settings.parent.rglob("*.tscn")))
                print(
                    f"unread: a fresh Godot took too long to list the values of {settings.parent}", flush=True
                )
    print(json.dumps(counts))
    nodes = counts.total() - counts["scenes"] - counts["unread scenes"]
    return int(nodes == 0 or counts["silently different"] > 0 or counts["same"] < 0.99 * nodes)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
