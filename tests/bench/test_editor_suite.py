"""Every editor task, on three seeds. A world is costly to make, so a checkpoint restores it between tries."""

import contextlib

import pytest

from hybrid import Executor, ToolError
from hybrid.bench.suites import editor
from hybrid.bench.task import opened, problems_of
from tests.bench.helpers import play

TASKS = {task.name: task for task in editor.tasks()}
HELPERS = """
def ids(**query): return [o.id for o in find_objects(limit=9999, **query).objects]
def last(**query): return ids(**query)[-1:]
"""
# Each is run after a correct solution, and spoils one thing. The text is what the check must then say.
NEAR_MISSES = {
    "well": {'move_objects(last(name="well"), [0.2, 0, 0])': "no well"},
    "torch": {'update_light(last(name="light")[0], range=11)': "no such light"},
    "nudge": {
        'move_objects(ids(name="chest royal"), [0, 0, 0.2])': "not 2 m",
        'scale_objects(ids(name="chest royal"), 3)': "more than their position",
    },
    "debris": {'delete_objects(last(tag="cover"))': "removed that should not be"},
    "note": {
        "scale_objects([o.id for o in find_objects().objects if o.scale[0] > 1], 1.1)": "times its size",
        "move_objects([o.id for o in find_objects().objects if o.scale[0] > 1], [1, 0, 0])": "more than",
    },
    "trail": {'add_tags(ids(name="start flag"), ["treasure"])': "changed that should not be"},
    "forest": {
        'delete_objects(last(name="tree"))': "149 trees",
        'place_object("rock", [0, 0, 0])': "151 objects were added",
        'a, b = find_objects(name="tree").objects[:2]\n'
        "set_transform(a.id, [b.position[0] + 2.8, 0, b.position[2]])": "too close",
        'stop = sample_spline(last(name="centre line")[0], count=3).points[1].position\n'
        'set_transform(last(name="tree")[0], [stop[0], 0, stop[2] + 4.8])': "too near the road",
    },
    "arena": {
        'update_component(last(name="spawn"), "spawn", {"team": "red"})': "no proper twin",
        'add_tags(last(tag="east"), ["west"])': "wrong tags",
    },
    "lamps": {
        'move_objects(last(name="light"), [0, 0.3, 0])': "have no light",
        'move_objects(last(name="lamp") + last(name="light"), [0.5, 0, 0.5])': "lack a lamp",
    },
    "keys": {
        'update_component(last(tag="pickup"), "pickup", {"item": "other"})': "cannot be reached",
        'move_objects(last(tag="door"), [1.5, 0, 1.5])': "no door blocks",
        'door = get_object(last(tag="door")[0])\n'
        "create_door(door.position, door.rotation[1])\n"
        "move_objects([door.id], [50, 0, 0])": "four different keys",
    },
    "dungeon": {
        'delete_objects(ids(tag="corridor")[:3])': "cannot be walked to",
        'delete_objects(ids(tag="corridor")); create_floor([0, 0, 0], [99, 99])': "open on nothing",
        'room = min(find_objects(tag="room").objects, key=lambda o: o.position[0])\n'
        'delete_objects([o.id for o in filter_objects(under=room.id).objects if o.name == "west wall"])': (
            "open on nothing"
        ),
    },
    "jumps": {
        'delete_objects(ids(name="step")[2:3])': "cannot be reached",
        'duplicate_object(last(name="step")[0], [0, 0.1, 0])': "too close",
        'set_visible(last(name="step"), False)': "hidden",
        'delete_objects(["step*"])\n'
        "for a, b in ((1, 3), (3, 2), (3, 4)):\n"
        '    p, q = (get_object(f"island {n}").position for n in (a, b))\n'
        "    n = int(sum((u - v) ** 2 for u, v in zip(p, q)) ** 0.5 / 5.4) + 1\n"
        '    duplicate_object(f"island {a}", [(v - u) / n for u, v in zip(p, q)], n - 1, name="step")': (
            "out of order"
        ),
    },
    "placeholders": {
        'replace_prefab(last(name="PH_*"), "cone")': "right prefab",
        'set_visible(["PH_*"], False)': "hidden",
        'set_visible([create_group("done", ["PH_*"]).id], False)': "hidden",
    },
    "repair": {
        'moved = [o.id for o in diff_scene().objects if o.change == "changed"]\n'
        "move_objects(moved[:1], [0, 0.2, 0])": "still faulty"
    },
    "cover": {
        'remove_tags(last(tag="hidden"), ["hidden"])': "lack the tag",
        'move_objects(last(tag="hidden"), [3, 0, 0])': "more than their tags",
    },
    "slopes": {'add_tags(ids(name="cottage"), ["steep"])': "changed that should not be"},
    "skyline": {'scale_objects(last(name="block"), [1, 1.1, 1])': "wrong scale"},
}


def test_the_suite_is_large_enough_and_every_task_has_a_near_miss():
    assert len(TASKS) >= 15
    assert NEAR_MISSES.keys() == TASKS.keys()


@pytest.mark.parametrize("name", TASKS)
def test_solutions_pass_and_nothing_a_guess_and_near_misses_fail(name, dotnet):
    task, guess = TASKS[name], []
    for seed in range(3):
        with opened(task, seed) as scenario, Executor(scenario.registry) as executor:
            executor.call("create_checkpoint", {"name": "start"})
            # The guess is all that solved the seed before; on the first seed, doing nothing.
            for call in guess:
                with contextlib.suppress(ToolError):
                    executor.call(call.tool, call.arguments)
            assert problems_of(scenario, [])
            for mode in ("csharp", "python", "json-search"):
                executor.call("restore_checkpoint", {"name": "start"})
                moves, guess = play(task, scenario, mode)
                assert problems_of(scenario, guess) == [], (seed, mode)
                assert set(task.reads) in (set(), {call.tool for call in guess})
                assert sum(move[0][0] in ("read_tools", "load_tools") for move in moves) == 1
            for spoiler, complaint in NEAR_MISSES[name].items() if seed == 0 else ():
                assert (result := executor.run(HELPERS + spoiler)).ok, result.text
                assert complaint in " ".join(problems_of(scenario, []))
                executor.call("undo")


@pytest.mark.parametrize(
    ("name", "flourish"),
    [
        ("jumps", 'create_group("course", ids(name="step"))'),
        ("arena", 'create_group("east side", ids(tag="east"))'),
        ("forest", 'create_group("forest", ids(name="tree"))'),
        ("dungeon", 'for o in find_objects(tag="corridor").objects: create_door(o.position, o.rotation[1])'),
    ],
)
def test_a_harmless_addition_still_passes(name, flourish):
    with opened(TASKS[name], 0) as scenario, Executor(scenario.registry) as executor:
        assert executor.run(f"{HELPERS}{TASKS[name].python}\n{flourish}").ok
        assert problems_of(scenario, []) == []


def test_undo_cannot_reach_into_how_the_world_was_made():
    with opened(TASKS["debris"], 0) as scenario, Executor(scenario.registry) as executor:
        assert executor.call("get_history")["undo_steps"] == 0
        assert executor.call("diff_scene")["total"] == 0
