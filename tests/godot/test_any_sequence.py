"""Whatever a script does with the undoable tools, a rollback or one Undo gives back the very same file."""

import os
import random

import pytest

SEEDS = range(int(os.environ.get("HYBRID_TEST_SEEDS", "12")))
CALLS = 60
PROJECT_TOOLS = {
    "write_file",
    "edit_file",
    "delete_file",
    "move_file",
    "save_resource",
    "create_scene",
    "save_scene",
}
PROJECT_TOOLS |= {"set_project_settings", "set_input_action", "set_autoload"}
"""test_any_day.py mixes these in."""

# A pick is a number that the script turns into one of the nodes of a class that exist by then.
SCRIPT = """
made = {}
def resolve(value):
    if isinstance(value, list):
        return [resolve(item) for item in value]
    if isinstance(value, dict) and "pick" in value:
        nodes = find_nodes(type=value["among"], inside_instances=True, limit=1000).nodes
        return nodes[value["pick"] % len(nodes)].path if nodes else "Missing"
    return {key: resolve(item) for key, item in value.items()} if isinstance(value, dict) else value
for name, arguments in args["calls"]:
    try:
        TOOLS[name](**resolve(arguments))
        made[name] = 1
    except ToolError as error:
        assert "plug-in" not in str(error), error
assert not args["fail"], "on purpose"
sorted(made)
"""

TYPES = ["Node3D", "MeshInstance3D", "RemoteTransform3D", "Camera3D", "CSGBox3D", "Actor", "Node2D", "Label"]
TYPES += ["HBoxContainer", "Panel", "ItemList", "AnimatedSprite2D", "NavigationRegion2D"]


def generators(rng):
    def pick(among="Node"):
        return {"pick": rng.randrange(1000), "among": among}

    def vector(size=3):
        return [round(rng.uniform(-4, 4), 3) for _ in range(size)]

    def cells(size):
        return [[rng.randrange(4), *(rng.randrange(2) for _ in range(size - 1))] for _ in range(3)]

    def some_properties():
        among, choices = rng.choice(
            [
                ("Node3D", {"position": vector(), "rotation": vector(), "global_position": vector()}),
                (
                    "Node3D",
                    {"rotation_degrees": vector(), "scale": [1, 2, 3], "top_level": True, "visible": False},
                ),
                ("Node3D", {"script": rng.choice(["res://actor.gd", None]), "position:y": 2, "nonsense": 1}),
                ("Node2D", {"global_position": vector(2), "rotation_degrees": 33, "skew": 0.2}),
                (
                    "Control",
                    {"anchors_preset": rng.choice([0, 8, 15]), "position": vector(2), "size": [50, 60]},
                ),
                (
                    "Control",
                    {"layout_mode": rng.randrange(2), "anchor_right": 0.5, "custom_minimum_size": [99, 9]},
                ),
                ("Label", {"text": "Wider than before", "theme_override_colors/font_color": "red"}),
                ("ItemList", {"item_count": rng.randrange(3), "item_0/text": "one"}),
                (
                    "MeshInstance3D",
                    {"mesh": rng.choice([None, {"type": "SphereMesh"}]), "mesh:size": [1, 2, 3]},
                ),
                ("MeshInstance3D", {"mesh:material:albedo_color": "teal", "cast_shadow": "Off"}),
                ("MeshInstance3D", {"surface_material_override/0": {"type": "StandardMaterial3D"}}),
                ("MeshInstance3D", {"metadata/first": None, "metadata/third": [1, {"a": 2.5}]}),
                ("Actor", {"target": pick("Node3D"), "health": 50, "waypoints": [vector()], "script": None}),
                (
                    "RemoteTransform3D",
                    {"remote_path": rng.choice(["../Floor", "../../Floor", "../Follower"])},
                ),
                ("Camera3D", {"current": True, "fov": 50}),
                ("Node", {"unique_name_in_owner": True, "editor_description": "Noted"}),
            ]
        )
        keys = rng.sample(sorted(choices), rng.randint(1, min(2, len(choices))))
        return {"path": pick(among), "properties": {key: choices[key] for key in keys}}

    def connection():
        known = {"path": "Hud/Menu/Play", "signal_name": "pressed", "target": "Hero", "method": "on_event"}
        return rng.choice(
            [known, {"path": pick(), "signal_name": "ready", "target": pick(), "method": "get_name"}]
        )

    def what():
        return rng.choice([{"type": rng.choice(TYPES)}] * 3 + [{"scene": "res://crate.tscn"}])

    return {
        "create_node": lambda: {**what(), "parent": rng.choice([".", pick()])},
        "duplicate_node": lambda: {"path": pick()},
        "reparent_node": lambda: {"path": pick(), "parent": pick(), "index": rng.choice([-1, 0])},
        "rename_node": lambda: {"path": pick(), "name": rng.choice(["A", "B", "Lamp", "Ünï"])},
        "delete_nodes": lambda: {"paths": [pick() for _ in range(rng.randint(1, 2))]},
        "set_groups": lambda: {"paths": [pick()], rng.choice(["add", "remove"]): ["ground", "props"]},
        "connect_signal": connection,
        "disconnect_signal": connection,
        "set_properties": some_properties,
        "attach_script": lambda: {"path": pick("Node3D"), "script": rng.choice(["res://actor.gd", ""])},
        "add_grid_item": lambda: {"path": pick("GridMap"), "scene": "res://crate.tscn"},
        "set_grid_cells": lambda: {"path": pick("GridMap"), "cells": cells(3), "item": rng.choice([-1, 0])},
        "add_tile_source": lambda: {
            "path": pick("TileMapLayer"),
            "texture": "tiles.tres",
            "tile_size": [16, 16],
        },
        "set_tile_cells": lambda: {
            "path": pick("TileMapLayer"),
            "cells": cells(2),
            "source": rng.choice([-1, 0]),
        },
        "call_method": lambda: {"path": pick("Node3D"), "method": "translate", "arguments": [vector()]},
        "add_collision": lambda: {"path": pick("MeshInstance3D"), "shape": "box"},
        "cut_sheet": lambda: {
            "path": pick("AnimatedSprite2D"),
            "texture": "tiles.tres",
            "frame_size": [8, 8],
            "animations": {"a": [0, 1]},
        },
        "bake_navigation": lambda: {
            "path": pick("NavigationRegion2D"),
            "outline": [[0, 0], [99, 0], [0, 99]],
        },
        "paint_terrain": lambda: {"path": pick("TileMapLayer"), "cells": cells(2), "terrain": -1},
        "look_at": lambda: {"path": pick("Node3D"), "target": vector()},
        "select_nodes": lambda: {"paths": [pick()]},
        "get_bounds": lambda: {"paths": ["."]},  # this lets Godot do its deferred work between two changes
    }


def random_calls(seed):
    rng = random.Random(seed)
    makers = generators(rng)
    names = rng.choices([*makers, *["set_properties"] * 10, *["create_node"] * 4, "reparent_node"], k=CALLS)
    return [["rename_node", {"path": ".", "name": "Changed"}], *([name, makers[name]()] for name in names)]


def script(more=()):
    return f"TOOLS = {{{', '.join(f'{name!r}: {name}' for name in [*generators(None), *more])}}}{SCRIPT}"


def test_the_sequences_use_every_undoable_tool(executor):
    undoable = {tool.name for tool in executor.registry if tool.effect == "undoable"}
    assert undoable - PROJECT_TOOLS == generators(None).keys() - {"get_bounds"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rollback_and_an_undo_are_exact_and_a_redo_brings_all_back(godot, executor, seed):
    godot.expected_errors = ["p_surface = 0"]  # as Redo clears the material of a mesh that it has removed
    calls = random_calls(seed)

    failed = executor.run(script(), args={"calls": calls, "fail": True})
    assert "on purpose" in failed.error.message and failed.rolled_back, failed.text
    godot.assert_saves_as(godot.baseline)
    assert godot.user("return user.actions()") == []

    done = executor.run(script(), args={"calls": calls, "fail": False})
    assert done.ok and len(done.value) >= 5, done.text
    changed = godot.saved()
    assert changed != godot.baseline
    assert len(godot.user("return user.actions()")) == 1

    godot.user('user.choose("Undo")')
    godot.assert_saves_as(godot.baseline)
    godot.user('user.choose("Redo")')
    godot.assert_saves_as(changed)
