"""A script beside a user who goes on working: edits, tabs, saves and closed scenes."""

import pytest


def position(run, path):
    return run(f"get_node({path!r}).properties['position']")


def test_a_script_is_one_named_action_and_a_read_is_none(godot, run):
    run("find_nodes(); set_properties('Floor', {'visible': True})")
    assert not godot.user("return user.is_unsaved()")
    run("for _ in range(3): create_node('Node3D')\nset_properties('Floor', {'visible': False})")
    assert godot.user("return [user.actions(), user.is_unsaved()]") == [["Hybrid: 3 added, 1 changed"], True]
    labels = "user.get_tree().root.find_children('*', 'Label', true, false).map(func(l): return l.text)"
    assert "● Hybrid: connected (3 added, 1 changed)" in godot.user(f"return {labels}")


def test_a_dry_run_lists_its_changes_and_leaves_none(godot, executor):
    code = """
create_node(scene='res://crate.tscn', name='New')
delete_nodes([create_node('Node3D').path, 'Hud/Panel/Title'])
set_properties('Floor', {'position': [1, 0, 0], 'mesh:size': [1, 1, 1]})
rename_node('Grid', 'Blocks')
"""
    result = executor.run(code, dry_run=True)
    assert result.changes.added == ["New (crate.tscn)"] and result.changes.removed == [
        "Hud/Panel/Title (Label)"
    ]
    assert {entry.name for entry in result.changes.entries if entry.kind == "changed"} == {"Floor", "Blocks"}
    assert result.ok and not godot.user("return user.is_unsaved()")
    godot.assert_saves_as(godot.baseline)


@pytest.mark.parametrize("ending", ["while True: create_node('Node3D')", "cancel()\nwhile True: pass"])
def test_a_limit_or_a_cancel_rolls_back(godot, attach, ending):
    executor = attach(godot, limits={"calls": 50})

    @executor.registry.tool(effect="read")
    def cancel() -> None:
        executor.cancel()

    assert executor.run(f"delete_nodes(['Props'])\n{ending}").rolled_back
    godot.assert_saves_as(godot.baseline)


def test_rolling_back_a_description_does_not_crash_the_editor(godot, executor):
    code = """
create_node('Node3D', name='New'); as_user('await user.get_tree().process_frame')
set_properties('New', {'editor_description': 'Noted'}); 1 / 0
"""
    assert executor.run(code).rolled_back
    godot.reopen()
    godot.user("await user.get_tree().create_timer(1).timeout")
    godot.assert_saves_as(godot.baseline)


def test_a_failed_call_leaves_nothing_even_if_the_script_goes_on(godot, run):
    run("""
for call in (
    lambda: set_properties('Props/Crate/Box', {'position': [5, 5, 5], 'mesh:size': [2, 2, 2], 'nope': 1}),
    lambda: create_node('OmniLight3D', properties={'light_energy': 'bright'}),
    lambda: delete_nodes(['Floor', 'Props/Crate/Box']),
):
    try: call()
    except ToolError: pass
    else: assert False
""")
    assert godot.user("return user.actions()") == []
    godot.assert_saves_as(godot.baseline)


def test_a_rollback_keeps_the_users_edits_and_says_where_they_collide(executor, run):
    result = executor.run("""
set_properties('Floor', {'position': [1, 1, 1], 'visible': False})
create_node('Node3D', name='Home')
create_node('Node3D', name='Sibling', parent='Home')
create_node('Node3D', name='Unused')
as_user('''
user.edit(root.get_node("Floor"), "position", Vector3(7, 7, 7))
user.edit(root.get_node("Props/Lamp"), "light_energy", 9.0)
user.drag(root.get_node("Grid"), root.get_node("Home"))
''')
1 / 0
""")
    assert result.rolled_back and "transform of 'Floor'" in result.text and "new node 'Home'" in result.text
    assert position(run, "Floor") == [7, 7, 7] and run("get_node('Floor').properties['visible']")
    assert run("get_node('Props/Lamp').properties['light_energy']") == 9
    assert run("get_node('Home').children") == ["Grid"] and run("find_nodes('Unused').total") == 0


def test_the_users_value_also_survives_a_later_write_and_an_undo(godot, executor, run):
    result = executor.run("""
set_properties('Floor', {'position': [1, 1, 1]})
as_user('user.edit(root.get_node("Floor"), "position", Vector3(7, 7, 7))')
set_properties('Floor', {'position': [2, 2, 2], 'visible': False})
""")
    assert result.ok and "The user changed transform of 'Floor'" in result.text
    godot.user('user.choose("Undo")')
    assert position(run, "Floor") == [7, 7, 7] and run("get_node('Floor').properties['visible']")


def test_a_new_node_that_the_user_has_edited_is_kept(executor, run):
    result = executor.run("""
select_nodes([create_node('OmniLight3D', name='Theirs').path])
as_user('user.edit(root.get_node("Theirs"), "light_energy", 4.0)')
1 / 0
""")
    assert "'Theirs', so it was kept" in result.text
    assert run("get_node('Theirs').properties['light_energy']") == 4


def test_cells_that_the_user_painted_are_kept(executor, run):
    executor.run("""
set_grid_cells('Grid', [[7, 0, 0], [8, 0, 0]], 0)
as_user('root.get_node("Grid").set_cell_item(Vector3i(9, 0, 0), 0); user.edit(root, "visible", true)')
1 / 0
""")
    assert sorted(run("[c.cell[0] for c in get_grid_cells('Grid').cells]")) == [1, 2, 3, 9]


@pytest.mark.parametrize("ending", ["", "1 / 0"])
def test_a_script_stays_with_its_scene_when_the_user_switches_tabs(godot, executor, ending):
    leave = """as_user('EditorInterface.open_scene_from_path("res://crate.tscn")')"""
    result = executor.run(f"create_node('Node3D')\n{leave}\ndelete_nodes(['Grid'])\n{leave}\n{ending}")
    assert result.ok == (not ending)
    assert godot.user("return [root.get_child_count(), user.actions()]") == [2, []]
    godot.user('EditorInterface.open_scene_from_path("res://level.tscn")')
    if not ending:
        assert godot.user("return user.actions()") == ["Hybrid: 1 added, 1 removed"]
        godot.user('user.choose("Undo")')
    godot.assert_saves_as(godot.baseline)


def test_a_failure_rolls_back_every_scene_that_the_script_changed(godot, executor, run):
    code = "delete_nodes(['Floor']); open_scene('res://crate.tscn'); delete_nodes(['Box']); 1 / 0"
    assert executor.run(code).rolled_back
    assert run("get_editor_state().open_scenes") == ["res://level.tscn"]
    godot.assert_saves_as(godot.baseline)
    run("open_scene('crate.tscn'); open_scene('level.tscn')")
    assert executor.run(code).rolled_back and run("get_editor_state().scene") == "res://level.tscn"
    assert run("open_scene('crate.tscn'); get_node('.').children") == ["Box", "Timer"]


@pytest.mark.parametrize("ending", ["", "create_node('Node3D')"])
def test_a_closed_scene_fails_the_script(godot, executor, run, ending):
    result = executor.run(f"delete_nodes(['Floor']); as_user('EditorInterface.close_scene()'); {ending}")
    assert "closed or reloaded" in result.error.message and result.rolled_back
    assert "No scene is open" in executor.run("find_nodes()").error.message
    run("open_scene('res://level.tscn')")
    godot.assert_saves_as(godot.baseline)


def test_a_rollback_takes_back_the_scripts_save_but_not_the_users(godot, executor):
    level = godot.project / "level.tscn"
    result = executor.run("create_node('Node3D', name='Saved'); save_scene(); 1 / 0")
    assert not result.not_undone and level.read_text() == godot.baseline
    assert not godot.user("return user.is_unsaved()")
    result = executor.run(
        "create_node('Node3D', name='Saved'); "
        "as_user('EditorInterface.save_scene_as(root.scene_file_path, false)'); 1 / 0"
    )
    assert "Its file keeps" in result.text
    assert '"Saved"' in level.read_text() and godot.user("return user.is_unsaved()")
    godot.assert_saves_as(godot.baseline)


@pytest.mark.parametrize("earlier", ["", "create_node('Node')"])
def test_an_undo_takes_back_a_save_and_leaves_the_tabs_mark_true(godot, run, earlier):
    run(earlier)
    run("create_node('Node3D'); save_scene()")
    assert not godot.user("return user.is_unsaved()")
    godot.choose("Undo")
    assert (godot.project / "level.tscn").read_text() == godot.baseline
    assert godot.user("return user.is_unsaved()") == bool(earlier)


def test_changes_inside_an_instance_last_and_spare_its_own_file(godot, run):
    crate = (godot.project / "crate.tscn").read_bytes()
    run("""
set_properties('Props/Crate/Box', {'position': [0, 9, 0], 'mesh:material:albedo_color': 'blue'})
create_node('Marker3D', name='Inside', parent='Props/Crate/Box')
duplicate_node('Props/Crate', name='Twin')
create_node(scene='res://crate.tscn', name='Plain')
save_scene()
as_user('EditorInterface.reload_scene_from_path("res://level.tscn")')
""")
    read = "get_node({!r}, ['position', 'mesh:material:albedo_color'])"
    for path in ("Props/Crate/Box", "Props/Twin/Box"):
        box = run(read.format(path))
        assert list(box["properties"].values()) == [[0, 9, 0], [0, 0, 1, 1]] and box["children"] == ["Inside"]
    assert run(read.format("Plain/Box"))["properties"]["mesh:material:albedo_color"] == [0.6, 0.4, 0.2, 1]
    assert (godot.project / "crate.tscn").read_bytes() == crate


@pytest.mark.parametrize(
    "code",
    [
        "delete_nodes(['Props/Crate/Box'])",
        "rename_node('Props/Crate/Box', 'Other')",
        "reparent_node('Props/Crate/Box', '.')",
        "set_groups(['Props/Crate'], remove=['props'])",
        "disconnect_signal('Props/Crate/Timer', 'timeout', 'Props/Crate', 'hide')",
        "write_file('heir.tscn', args['heir'], True); open_scene('heir.tscn'); delete_nodes(['Box'])",
    ],
)
def test_what_another_scene_defines_cannot_be_taken_away(executor, code):
    heir = '[gd_scene format=3]\n[ext_resource type="PackedScene" path="res://crate.tscn" id="1"]\n'
    heir += '[node name="Heir" instance=ExtResource("1")]\n'
    assert "instanced or inherited scene" in executor.run(code, args={"heir": heir}).error.message


def test_paths_and_tracks_follow_a_node(godot, run):
    run("rename_node('Props', 'Things'); reparent_node('Things/Lamp', 'Floor'); rename_node('Follower', 'F')")
    saved = godot.saved()
    for path in ("Floor/Lamp:light_energy", "../Floor/Lamp", "../Things/Crate", "../../F"):
        assert f'NodePath("{path}")' in saved
    run("delete_nodes(['Floor'])")
    assert run("get_node('Hero', ['target', 'route']).properties") == {
        "target": None,
        "route": ["../Things/Crate", ""],
    }


def test_a_second_client_waits_for_the_first(godot, executor, attach):
    second = attach(godot, limits={"seconds": 0.5})
    seen = []

    @executor.registry.tool(effect="read")
    def let_the_second_try() -> None:
        seen.append(second.run("delete_nodes(['Props'])"))

    assert executor.run("create_node('Node3D'); let_the_second_try(); 1 / 0").rolled_back
    assert seen[0].error.kind == "limit"
    godot.assert_saves_as(godot.baseline)
