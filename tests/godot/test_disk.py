"""The disk is shared with the user and with other programs."""


def test_a_script_with_an_error_does_not_replace_the_old_one(godot, executor):
    godot.expected_errors = ["Parse Error", "Parse error"]
    before = (godot.project / "actor.gd").read_bytes()
    result = executor.run("write_file('actor.gd', 'extends Node\\nfunc (', overwrite=True)")
    assert "actor.gd:2" in result.error.message
    assert (godot.project / "actor.gd").read_bytes() == before


def test_saving_a_scene_does_not_put_back_the_text_of_a_scripts_tab(godot, executor, run):
    run("write_file('tabbed.gd', 'extends Node\\n')")
    godot.user('EditorInterface.edit_script(load("res://tabbed.gd"))')
    result = executor.run("write_file('tabbed.gd', 'extends Node2D\\n', overwrite=True)")
    run("save_scene()")
    assert ("Node2D" in (godot.project / "tabbed.gd").read_text()) == result.ok


def test_a_save_does_not_erase_what_another_program_wrote(godot, executor):
    level = godot.project / "level.tscn"
    level.write_text(level.read_text().replace('name="Grid"', 'name="Theirs"'))
    executor.run("create_node('Node3D'); save_scene()")
    assert 'name="Theirs"' in level.read_text()
