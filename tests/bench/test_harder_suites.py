"""The `levels` and `recovery` tasks: each solution passes; doing nothing, a guess and a near miss fail."""

import contextlib

import pytest

from hybrid import Executor, ToolError
from hybrid.bench.suites import select
from hybrid.bench.task import opened, problems_of
from tests.bench.helpers import play

TASKS = {case.task.name: case.task for case in select(["levels", "recovery"])}
FAULTY = {"busy", "restart", "crash", "orchard"}
HELPERS = "def last(name): return find_objects(name, limit=9999).objects[-1]\n"
LAMPS = {
    'duplicate_object(last("lamp").id)': "duplicates (1)",
    'delete_objects([last("lamp").id])': "places are empty (1)",
    'place_object("cone", last("lamp").position, name="marker")': "leftovers (1)",
    'move_objects([last("bench").id], [1, 0, 0])': "other objects were changed (1)",
}
# Each is run after a correct solution, and spoils one thing. The text is what the check must then say.
NEAR_MISSES = {
    "town": {
        'rotate_objects([last("road_corner").id], 90)': "do not join their neighbours (1)",
        'replace_prefab([last("road_straight").id], "road_cross")': "do not join their neighbours (1)",
        'move_objects([last("road_end").id], [0, 0, 400])': "have no tile (1)",
    },
    "fences": {
        'rotate_objects([last("fence").id], 90)': "no fence along them (1)",
        'duplicate_object(last("fence").id)': "were added",
    },
    "thinning": {
        'delete_objects([last("tree").id])': "without need",
        'delete_objects([find_objects(tag="protected").objects[0].id])': "removed that should not be",
    },
    "stacks": {
        'move_objects([last("crate").id], [0, 0.2, 0])': "not where they belong (1)",
        'scale_objects([last("crate").id], [2, 1, 2])': "more than their position",
    },
    "depths": {
        'id = last("chest").id; set_property([id], "tier", get_object(id).properties.tier + 1)': "tier (1)",
        'move_objects([last("chest").id], [2, 0, 0])': "more than their properties",
    },
    **dict.fromkeys(("busy", "restart", "crash", "leftovers"), LAMPS),
    "orchard": {
        'duplicate_object(last("tree").id)': "duplicates (1)",
        'set_visible(["tree*"], False)': "hidden",
    },
}


@pytest.mark.parametrize("name", TASKS)
def test_solutions_pass_and_nothing_a_guess_and_near_misses_fail(name, dotnet):
    task = TASKS[name]
    for seed, mode in enumerate(("csharp", "python", "json-search")):
        with opened(task, seed) as scenario, Executor(scenario.registry) as executor:
            assert problems_of(scenario, [])
            _, calls = play(task, scenario, mode, failures=int(name in FAULTY))
            assert problems_of(scenario, calls) == [], mode
            for spoiler, complaint in NEAR_MISSES[name].items() if seed == 0 else ():
                assert (result := executor.run(HELPERS + spoiler)).ok, result.text
                assert complaint in " ".join(problems_of(scenario, []))
                executor.call("undo")
    # The guess is all that solved another seed.
    with opened(task, 3) as scenario, Executor(scenario.registry) as executor:
        for call in calls:
            with contextlib.suppress(ToolError):
                executor.call(call.tool, call.arguments)
        assert problems_of(scenario, [])


@pytest.mark.parametrize("name", sorted(FAULTY))
@pytest.mark.parametrize("mode", ["python", "json-search"])
def test_the_solutions_also_recover_where_nothing_rolls_back(name, mode):
    with opened(TASKS[name], 0, third_party=True) as scenario:
        play(TASKS[name], scenario, mode, failures=1)
        assert problems_of(scenario, []) == []


@pytest.mark.parametrize(
    ("name", "third_party", "problems"),
    [
        ("orchard", False, []),
        ("orchard", True, ["duplicates"]),
        ("busy", False, []),
        ("restart", False, ["duplicates"]),
        ("crash", False, ["duplicates"]),
    ],
)
def test_simply_running_the_script_again_works_only_after_a_rollback(name, third_party, problems):
    script = next(TASKS[name].python(""))
    with opened(TASKS[name], 0, third_party=third_party) as scenario, Executor(scenario.registry) as executor:
        failed = executor.run(script)
        assert not failed.ok and failed.rolled_back == (not problems)
        assert executor.run(script).ok
        assert [problem.split()[2] for problem in problems_of(scenario, [])] == problems
