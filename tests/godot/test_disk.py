"""The disk is shared with the user and with other programs, and it can be full."""

import os
import shutil

import pytest

from tests.godot.editors import changed_files, wait_until
from tests.godot.test_files import SVG, refusal

MATERIAL = '[gd_resource type="StandardMaterial3D" format=3]\n\n[resource]\n'


def rewrite(file, old, new):
    """Changes a file within the second that it was written in, which Godot itself would not notice."""
    times = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_the_next_script_sees_what_other_programs_wrote(godot, before, run):
    project = godot.project
    rewrite(project / "actor.gd", "extends Node3D", "extends Node3D\n@export var wheels := 4")
    rewrite(project / "crate.tscn", 'name="Box"', 'name="Lid"')
    rewrite(project / "project.godot", '"Tests"', '"Renamed"')
    (project / "new").mkdir()
    (project / "new/toll.gd").write_text("class_name Toll\nextends Node3D\n")
    (project / "new/dot.svg").write_text(SVG.format(8))
    assert run("""
create_node('Toll')
create_node('Sprite2D', properties={'texture': 'new/dot.svg'})
[get_node('Hero').properties['wheels'], get_node('Props/Crate').children[0], get_editor_state().project_name]
""") == [4, "Lid", "Renamed"]
    godot.reopen()
    shutil.rmtree(project / "new")
    assert run("['Toll' in get_editor_state().script_classes, find_files('new/').total]") == [False, 0]


def test_a_clean_scene_is_reloaded_and_a_conflict_is_refused(godot, before, executor, run):
    level = godot.project / "level.tscn"
    rewrite(level, 'name="Grid"', 'name="Theirs"')
    run("create_node('Node3D', name='Ours'); save_scene()")
    assert 'name="Theirs"' in level.read_text() and 'name="Ours"' in level.read_text()

    godot.user('user.edit(root.get_node("Floor"), "visible", false)')
    rewrite(level, 'name="Theirs"', 'name="Again"')
    for code in ("create_node('Node3D')", "save_scene()"):
        assert "Reload Saved Scene" in refusal(executor, code)
    assert 'name="Again"' in level.read_text() and not run("get_node('Floor').properties['visible']")


def test_a_scene_whose_file_has_gone_is_not_said_to_be_saved(godot, before, executor, run):
    run("create_scene('levels/one.tscn')")
    shutil.rmtree(godot.project / "levels")
    assert "has deleted res://levels/one.tscn" in refusal(executor, "save_scene()")
    run("save_scene('two.tscn')")
    assert (godot.project / "two.tscn").exists()


def test_a_change_in_the_middle_of_a_script_is_never_written_over(godot, before, executor):
    notes = godot.project / "notes.txt"
    notes.write_text("first")

    @executor.registry.tool(effect="read")
    def meddle() -> None:
        notes.write_text(notes.read_text() + " theirs")

    code = "text = read_file('notes.txt'); meddle(); write_file('notes.txt', text + '!', True)"
    assert "another program" in refusal(executor, code)
    result = executor.run("write_file('notes.txt', 'ours', True); write_file('b.txt', ''); meddle(); 1 / 0")
    assert "res://notes.txt was changed by someone else" in result.text
    assert notes.read_text() == "ours theirs" and changed_files(godot.project, before) == ["notes.txt"]

    executor.run("write_file('notes.txt', 'ours', True); write_file('b.txt', '')")
    notes.write_text("later")
    godot.choose("Undo")
    assert notes.read_text() == "later" and changed_files(godot.project, before) == ["notes.txt"]


def test_a_scripts_tab_follows_its_file_and_keeps_the_users_typing(godot, before, executor, run):
    run("write_file('one.gd', 'extends Node\\n'); write_file('two.gd', 'extends Node\\n')")
    godot.user('user.tab_of("res://one.gd")\nuser.tab_of("res://two.gd").insert_text("# mine", 1, 0)')
    run("write_file('one.gd', 'extends Node2D\\n', overwrite=True); save_scene()")
    assert "unsaved changes" in refusal(executor, "edit_file('two.gd', 'Node', 'Node3D')")
    assert (godot.project / "two.gd").read_text() == "extends Node\n"
    godot.saved()
    assert (godot.project / "one.gd").read_text() == "extends Node2D\n"
    assert (godot.project / "two.gd").read_text().startswith("extends Node\n# mine")


def test_a_loaded_resource_holds_what_its_file_holds(godot, before, executor, run):
    wall = godot.project / "wall.tres"
    wall.write_text(MATERIAL + "albedo_color = Color(1, 0, 0, 1)\n")
    run("set_properties('Floor', {'material_override': 'wall.tres'})")
    keys = ["material_override:albedo_color", "material_override:roughness"]
    read = f"list(get_node('Floor', {keys}).properties.values())"
    replace = (
        "save_resource('wall.tres', {'type': 'StandardMaterial3D', 'roughness': 0.25}, overwrite=True)\n"
    )
    assert run(replace + read, dry_run=True) == [[1, 1, 1, 1], 0.25]
    assert run(read) == [[1, 0, 0, 1], 1]
    rewrite(wall, "albedo_color = Color(1, 0, 0, 1)", "roughness = 0.5")
    assert run(read) == [[1, 1, 1, 1], 0.5]

    godot.user("""
        var wall := load("res://wall.tres")
        user.get_undo_redo().create_action("Set metallic", UndoRedo.MERGE_DISABLE, wall)
        user.get_undo_redo().add_do_property(wall, "metallic", 1.0)
        user.get_undo_redo().commit_action()
    """)
    run("save_scene()")
    assert "metallic" not in wall.read_text() and "unsaved changes" in refusal(executor, replace)
    godot.saved()
    assert "metallic = 1.0" in wall.read_text()


@pytest.mark.parametrize(
    "code", ["write_file('notes.txt', 'n' * 9000, True)", "create_node('Node'); save_scene()"]
)
def test_a_full_disk_is_an_error_and_cuts_nothing_short(godot, before, executor, code):
    """A limit on the size of files stands in for it."""
    resource = pytest.importorskip("resource")
    godot.expected_errors = ["ERROR"]
    limits = resource.prlimit(godot.process.pid, resource.RLIMIT_FSIZE)
    classes = godot.project / ".godot" / "global_script_class_cache.cfg"
    known = classes.read_bytes()

    @executor.registry.tool(effect="read")
    def fill_disk() -> None:
        resource.prlimit(godot.process.pid, resource.RLIMIT_FSIZE, (100, limits[1]))

    try:
        result = executor.run(
            f"edit_file('actor.gd', 'extends', '# first\\nextends'); find_files(); fill_disk()\n{code}"
        )
    finally:
        resource.prlimit(godot.process.pid, resource.RLIMIT_FSIZE, limits)
        classes.write_bytes(known)  # Godot cuts its own cache short, and later tests need it
    assert "disk may be full" in result.error.message and result.rolled_back, result.text
    assert changed_files(godot.project, before) == []
    godot.assert_saves_as(godot.baseline)


def test_godot_does_not_ask_about_files_that_a_script_wrote(godot, before, executor):
    godot.user("await user.get_tree().create_timer(1.1).timeout")  # Godot compares whole seconds
    assert executor.run("set_input_action('jump'); create_node('Node'); save_scene(); 1 / 0").rolled_back
    assert (
        godot.user("""
        user.get_tree().root.propagate_notification(Node.NOTIFICATION_APPLICATION_FOCUS_IN)
        for _frame in 3:
            await user.get_tree().process_frame
        var dialogs := user.get_tree().root.find_children("*", "AcceptDialog", true, false)
        return dialogs.filter(func(dialog): return dialog.visible).map(func(dialog): return dialog.title)
    """)
        == []
    )


@pytest.mark.parametrize("in_front", [True, False])
@pytest.mark.parametrize("map_path", [".", "Map"])
def test_the_grid_map_panel_lets_go_of_a_map_that_is_built_anew(godot, before, run, map_path, in_front):
    """Godot would crash at the next map that the user selects."""
    root_type = "GridMap" if map_path == "." else "Node3D"
    run(f"create_scene('grid.tscn', '{root_type}'); create_node('GridMap', name='Map'); save_scene()")
    run("create_node(scene='crate.tscn', name='Crate')")
    select = f'EditorInterface.edit_node(root.get_node("{map_path}"))\nawait user.get_tree().process_frame\n'
    panel = 'user.get_tree().root.find_children("*", "GridMapEditorPlugin", true, false)[0]'
    for turn in range(2):
        assert godot.user(f'{select}return {panel}.get_current_grid_map() == root.get_node("{map_path}")')
        if not in_front:
            godot.user('EditorInterface.open_scene_from_path("res://level.tscn")')
        with (godot.project / "crate.tscn").open("a") as scene:
            scene.write(f'\n[node name="Later{turn}" type="Node" parent="."]\n')
        assert run(f"open_scene('grid.tscn'); get_node('Crate/Later{turn}').type") == "Node"


def test_a_scene_whose_file_was_gone_for_a_while_holds_no_unsaved_work(godot, before, attach):
    """As after a visit to another branch. Godot marks such a tab."""
    executor, level = attach(godot, source={"autosave": True}), godot.project / "level.tscn"
    level.unlink()
    assert "has deleted" in executor.run("create_node('Node')").text
    wait_until(lambda: godot.user("return user.is_unsaved()"), "the mark")
    level.write_bytes(before["level.tscn"])
    assert executor.run("create_node('Node', name='Kept')").ok and '"Kept"' in level.read_text()

    level.unlink()
    executor.run("get_editor_state()")
    godot.user('user.edit(root.get_node("Floor"), "visible", false)')
    level.write_bytes(before["level.tscn"])
    assert "holds unsaved changes" in executor.run("create_node('Node')").text
    assert not godot.user('return root.get_node("Floor").visible')


def test_a_resource_whose_file_is_damaged_is_not_saved_over_it(godot, before, executor, run):
    godot.expected_errors = ["slab.tres"]
    run("save_resource('slab.tres', {'type': 'BoxMesh'}); set_properties('Floor', {'mesh': 'slab.tres'})")
    sound = (file := godot.project / "slab.tres").read_bytes()
    conflicted = sound + b"<<<<<<< HEAD\nsubdivide_width = 1\n=======\nsubdivide_width = 2\n>>>>>>> other\n"
    file.write_bytes(conflicted)
    edit = "set_properties('res://slab.tres', {'flip_faces': True})"
    assert "Godot cannot load that" in refusal(executor, edit) and file.read_bytes() == conflicted
    file.write_bytes(sound)
    run(edit)


def test_a_class_that_went_just_after_a_script_made_it_is_gone(godot, before, executor, run):
    run("write_file('brief.gd', 'class_name Brief\\nextends Node')")
    for name in ("brief.gd", "brief.gd.uid"):
        (godot.project / name).unlink()
    assert "There is no class 'Brief'" in refusal(executor, "create_node('Brief')")
