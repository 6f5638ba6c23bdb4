"""The checks that need `bpy`. test_blender.py runs this file in an interpreter that has it."""

import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest import mock

import blender_live
import bpy
from blender_tools import registry

from hybrid import Executor, Limits, Listener

executor = Executor(registry, limits=Limits(seconds=200))
used = set()
PLACE = {
    "python": 'for i in range(1, 201):\n    place_object("cone" if i != BAD else "dragon", [i, 0, 0])',
    "csharp": 'for (var i = 1; i <= 200; i++) PlaceObject(i != BAD ? "cone" : "dragon", [i, 0, 0]);',
}
EDITS = """
set_transform("Cube", [1, 2, 3], [0, 0, 90], [2, 2, 2])
bevel_edges("Cube", 0.1)
set_material([duplicate_object("Cube", [9, 0, 0]).name], [1, 0, 0], metallic=1)
set_parent(rename_object("Cube.001", "Twin"), "Cube")
move_to_collection(["Twin"], "Props")
add_light("spot", [0, 0, 9], 500, color=[0, 0, 1])
add_camera([0, -9, 0], look_at=[0, 0, 0], lens_mm=20)
delete_objects(["Light"])
"""


def run(code, language="python"):
    result = executor.run(code, language)
    used.update(call.tool for call in result.calls if call.ok)
    return result


def contents():
    objects = {
        each.name: (
            [list(row) for row in each.matrix_basis],
            each.parent and each.parent.name,
            [slot.name for slot in each.material_slots],
            [modifier.type for modifier in each.modifiers],
            [collection.name for collection in each.users_collection],
        )
        for each in bpy.data.objects
    }
    blocks = [
        getattr(bpy.data, kind).keys() for kind in ("meshes", "materials", "lights", "cameras", "collections")
    ]
    scene = bpy.context.scene
    return (
        objects,
        blocks,
        scene.camera.name,
        scene.render.engine,
        scene.render.resolution_x,
        scene.render.filepath,
    )


def check_both_languages_place_200_objects_as_one_undo_step():
    for language, code in PLACE.items():
        before = contents()
        assert run(code.replace("BAD", "0"), language).ok
        cones = [each.location.x for each in bpy.data.objects if each.name.startswith("cone")]
        assert sorted(cones) == list(range(1, 201))
        assert run("find_objects('cone*', limit=2)").value["total"] == 200  # reading adds no step
        bpy.ops.ed.undo()
        assert contents() == before


def check_a_failure_restores_the_file_and_keeps_the_users_edit():
    bpy.data.objects["Light"].location.x = 77
    before = contents()
    for language, code in [*PLACE.items(), ("python", EDITS + PLACE["python"])]:
        result = run(code.replace("BAD", "120"), language)
        assert (result.ok, result.rolled_back, result.not_undone) == (False, True, []), result.text
        assert len(result.calls) >= 120
        assert contents() == before


def check_a_rollback_works_in_a_file_that_was_just_opened():
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder, "a.blend")))
        bpy.ops.wm.open_mainfile(filepath=str(Path(folder, "a.blend")))
        before = contents()
        assert run(EDITS + "1 / 0").rolled_back
        assert contents() == before


def check_each_tool_has_its_effect():
    assert run(EDITS).ok
    objects = bpy.data.objects
    twin, spot, camera = objects["Twin"], objects["spot"].data, bpy.context.scene.camera
    assert (twin.parent.name, twin.users_collection[0].name, twin.data.name) == ("Cube", "Props", "Cube")
    assert twin.active_material.diffuse_color[:] == (1, 0, 0, 1) and twin.modifiers[0].type == "BEVEL"
    assert objects["Cube"].active_material.name == "Material"
    assert (spot.type, spot.energy, spot.color[:]) == ("SPOT", 500, (0, 0, 1))
    assert (camera.name, camera.data.lens, "Light" in objects) == ("camera", 20, False)
    assert run("find_objects('cam*').objects[0].rotation").value == [90, 0, 0]
    assert run("get_bounds('Cube')").value == {"min": [-1, 0, 1], "max": [3, 4, 5]}
    assert run("ray_cast([1, 2, 50])").value == {"name": "Cube", "position": [1, 2, 5], "normal": [0, 0, 1]}
    assert run("ray_cast([500, 0, 50])").value is None
    for shape in ("cube", "sphere", "cylinder", "cone", "plane"):
        assert run(f"get_bounds(place_object({shape!r}, [0, 0, 0]).name).max[:2]").value == [0.5, 0.5]
    before = contents()
    assert run("render_view(16, 16)").images[0].data.startswith(b"\x89PNG")
    assert contents() == before
    assert used == {tool.name for tool in registry}


def check_bad_calls_name_their_cause_and_change_nothing():
    before = contents()
    for code, message in {
        "delete_objects(['Cube', 'Cubr'])": "no object named 'Cubr'",
        "set_material(['Cube', 'Light'], [1, 1, 1])": "not a mesh",
        "set_parent('Cube', 'Cube')": "under itself",
    }.items():
        assert message in run(f"try:\n    {code}\nexcept ToolError as error:\n    print(error)").stdout
        assert contents() == before
    bpy.ops.object.mode_set(mode="EDIT")
    assert "Object Mode" in run("place_object('cube', [0, 0, 0])").text
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.preferences.edit.use_global_undo = False
    assert "Global Undo" in run("place_object('cube', [0, 0, 0])").text
    bpy.context.preferences.edit.use_global_undo = True


def check_a_timer_serves_a_script_from_another_thread():
    """Without a window Blender runs no timers, so this stands in for its main loop."""
    page = (Path(__file__).parents[2] / "docs/blender.md").read_text(encoding="utf-8")
    example = {}
    with mock.patch.object(bpy.app.timers, "register") as register:
        exec(page.split("```python fragment")[1].split("```")[0], example)
    while (pause := register.call_args.args[0]()) is not None:
        time.sleep(pause)
    assert example["working"].result().ok and bpy.data.objects["cube"].location.z == 3


def fail_after_a_frame(in_the_frame):
    go_on = threading.Event()

    class Waiter(Listener):
        def call_ended(self, run, call):
            assert go_on.wait(60)

    slow = Executor(registry, limits=Limits(seconds=200), listeners=[Waiter()])
    with slow, mock.patch.object(bpy.app.timers, "register") as register:
        working = blender_live.start(slow, lambda: slow.run("place_object('cone', [0, 0, 0]); 1 / 0"))
        pump = register.call_args.args[0]
        while "cone" not in bpy.data.objects:
            time.sleep(pump())
        in_the_frame()
        go_on.set()
        while (pause := pump()) is not None:
            time.sleep(pause)
        return working.result()


def check_the_users_edit_between_two_calls_survives():
    before = contents()
    assert fail_after_a_frame(bpy.context.view_layer.update).rolled_back
    assert contents() == before
    result = fail_after_a_frame(lambda: setattr(bpy.data.objects["Light"].location, "x", 77))
    assert not result.rolled_back and "nothing was undone" in result.text, result.text
    assert bpy.data.objects["Light"].location.x == 77 and "cone" in bpy.data.objects
    assert run("place_object('cube', [0, 0, 0]); 1 / 0").rolled_back


for name, check in list(globals().items()):
    if name.startswith("check_"):
        bpy.ops.wm.read_factory_settings()
        check()
        print(f"passed {name}", file=sys.stderr)
