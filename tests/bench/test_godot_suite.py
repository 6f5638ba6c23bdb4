"""The `godot` tasks in a real editor. It is slow to start, so all but one test share it."""

import contextlib

import pytest

from hybrid import AttachedEditor, Executor, Registry, Scenario, ToolError
from hybrid.bench.suites import godot
from hybrid.bench.task import problems_of
from tests.bench.helpers import bench, lines, play
from tests.godot.editors import PATIENCE_SECONDS, GodotEditor, find_godot, make_project
from tests.support import require

TASKS = {task.name: task for task in godot.tasks()}
# Each is run after a correct solution. The texts are what the check must then say.
NEAR_MISSES = {
    "coins": (
        'a, b = ["Coins/" + name for name in get_node("Coins").children[:2]]\n'
        'set_groups([a], remove=["pickups"])\n'
        'set_properties(b, {"position:y": get_node(b).properties.position[1] + 0.2})',
        ["platforms have no coin (1)", "coins are not in the group (1)"],
    ),
    "colliders": (
        'new = [n.path for n in find_nodes(type="CollisionShape3D").nodes if n.name != "Shape"]\n'
        'set_properties(new[0], {"shape:size": [9, 9, 9]}); set_properties(new[1], {"disabled": True})',
        ["bodies have no fitting shape (2)"],
    ),
    "wiring": (
        'for door in ("Door0", "Door1"):\n'
        '    connect_signal("Plates/Plate0", "body_entered", f"Doors/{door}", "open")',
        ["nodes are wired wrongly (1)"],
    ),
    "lights": (
        'set_properties("Sun", {"light_energy": 0.5, "shadow_enabled": False})',
        ["lights have the wrong energy (1)", "lights have the wrong shadows (1)"],
    ),
    "rooms": (
        'a, b = [n.path for n in find_nodes("Prop*").nodes if "/" in n.path][:2]\n'
        'reparent_node(a, "."); set_properties(b, {"position:y": 5})',
        ["props are not under the right node (1)", "nodes were changed (1)"],
    ),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Gives a task's scenario for a seed, in place of the one before."""
    require(find_godot(), "Godot")
    project = tmp_path_factory.mktemp("godot")
    godot.LEVELS["coins"](0).assignment.write(project)
    with contextlib.ExitStack() as stack:
        editor = GodotEditor(make_project(project))
        stack.callback(editor.kill)
        editor.start()
        registry = stack.enter_context(contextlib.closing(Registry()))
        registry.add_source(AttachedEditor(project, stall_seconds=PATIENCE_SECONDS))

        def world(name, seed):
            editor.user("EditorInterface.close_scene()\nreturn true")
            assignment = godot.LEVELS[name](seed).assignment
            settings = (project / "project.godot").read_bytes()
            assignment.write(project)
            (project / "project.godot").write_bytes(settings)
            return Scenario(registry, assignment.prompt, lambda _: assignment.judge(project))

        yield world


@pytest.mark.parametrize("name", TASKS)
def test_solutions_pass_and_nothing_a_guess_and_a_near_miss_fail(name, world, dotnet):
    for seed, mode in enumerate(("csharp", "json-search", "python")):
        scenario = world(name, seed)
        assert seed or problems_of(scenario, [])
        _, calls = play(TASKS[name], scenario, mode)
        assert problems_of(scenario, calls) == [], mode
    with Executor(scenario.registry) as executor:
        spoiler, complaints = NEAR_MISSES[name]
        assert (result := executor.run(f"{spoiler}\nsave_scene()")).ok, result.text
        assert problems_of(scenario, []) == complaints
        scenario = world(name, 3)
        for call in calls:  # all that solved another seed
            with contextlib.suppress(ToolError):
                executor.call(call.tool, call.arguments)
        assert (problems := problems_of(scenario, [])) and "raised" not in problems[0]


def test_work_that_is_not_saved_fails(world):
    scenario = world("coins", 0)
    with Executor(scenario.registry) as executor:
        assert executor.run(TASKS["coins"].python.removesuffix("save_scene()")).ok
        assert "platforms have no coin (30)" in problems_of(scenario, [])
        executor.call("save_scene")


def test_the_benchmark_starts_a_godot_of_its_own():
    require(find_godot(), "Godot")
    assert bench("run", "godot/wiring", "--mode", "python", "--out", "out").exit_code == 0
    assert [(trial["suite"], trial["outcome"]) for trial in lines("out")] == [("godot", "passed")]
