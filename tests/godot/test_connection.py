"""Godot dies, or comes late. tests/attach/test_every_editor.py has what every editor must do."""

from hybrid import Toolkit
from tests.godot.editors import wait_until


def test_killing_godot_gives_a_clear_result_and_a_restart_is_found(godot, attach):
    executor = attach(godot)
    executor.registry.tool(lambda: godot.kill(), name="crash", effect="read")
    result = executor.run("create_node('Node3D', name='Lost'); crash(); create_node('Node3D')")
    assert result.error.kind == "host" and "Godot" in result.error.message
    assert not result.rolled_back and "what it last saved" in result.text
    godot.start()
    code = "open_scene('res://level.tscn'); create_node('Node3D'); find_nodes(name='Lost').total"
    assert executor.run(code).value == 0


def test_an_editor_that_starts_after_hybrid_joins(godot, attach):
    godot.kill()
    executor = attach(godot, source={"wait": False})
    assert "Open the project in Godot" in Toolkit(executor).call("run_python", {"code": "find_nodes()"}).text
    godot.start()
    wait_until(lambda: "find_nodes" in executor.registry, "the editor's tools")
    assert executor.run("open_scene('res://level.tscn'); get_node('Floor').type").value == "MeshInstance3D"
