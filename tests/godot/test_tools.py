"""Each group of tools, on the tests' small level."""

import re

import pytest

from tests.support import ROOT


def refusal(executor, code):
    result = executor.run(code)
    assert not result.ok, code
    return result.error.message


def test_every_tool_is_typed_and_says_what_cannot_be_undone(executor):
    tools = [tool for tool in executor.registry if tool.name != "as_user"]
    untyped = {tool.name for tool in tools if not tool.description or tool.output_schema is None}
    assert untyped <= {"call_game_method"}  # a game's method may return anything
    irreversible = {tool.name for tool in tools if tool.effect == "irreversible"}
    assert irreversible == set()


def test_nodes_are_found_and_listed_in_pages(run):
    assert run("[n.path for n in find_nodes(type='Light3D').nodes]") == ["Props/Lamp"]
    assert run("[n.path for n in find_nodes(type='Actor', name='H*').nodes]") == ["Hero"]
    assert run("[n.path for n in find_nodes(group='props').nodes]") == ["Props/Crate"]
    assert run("[find_nodes('Box').total, find_nodes('Box', inside_instances=True).total]") == [0, 1]
    assert run("find_nodes(limit=0)") == {"total": 16, "nodes": [], "next_offset": 0}
    page = run("get_scene_tree(limit=2, offset=3)")
    assert [(n["path"], n["depth"], n["scene"]) for n in page["nodes"]] == [
        ("Props/Lamp", 2, None),
        ("Props/Crate", 2, "res://crate.tscn"),
    ]
    assert page["next_offset"] == 5 and run("get_scene_tree('Hud', depth=1).total") == 4
    assert run("get_scene_tree(offset=99)")["nodes"] == [] and run("get_node('%Lamp').path") == "Props/Lamp"


def test_names_are_numbered_or_refused_and_never_changed_in_silence(executor, run):
    assert run("[create_node('Node3D').path for _ in range(3)]") == ["Node3D", "Node3D2", "Node3D3"]
    assert run("duplicate_node('Props/Lamp').path") == "Props/Lamp2"
    assert run("create_node('Actor', name='敵 1', parent='Props')")["path"] == "Props/敵 1"
    assert "already" in refusal(executor, "create_node('Node', name='Floor')")
    assert "cannot name a node" in refusal(executor, "rename_node('Floor', 'a.b')")


def test_mistakes_get_the_likely_meaning(executor):
    for code, reason in [
        ("get_node('Lamp')", "Did you mean 'Props/Lamp'?"),
        ("get_node('Level/Floor')", "root, which is '.'"),
        ("get_node('..')", "no node"),
        ("get_node('/root')", "no node"),
        ("create_node('Omnilight')", "Did you mean 'OmniLight3D'?"),
        ("create_node('Light3D')", "abstract. Use one of: DirectionalLight3D, OmniLight3D"),
        ("create_node('BoxMesh')", "not a Node"),
        ("create_node('EditorPlugin')", "only in the editor"),
        ("create_node()", "either"),
        ("create_node(scene='res://crates.tscn')", "Did you mean 'res://crate.tscn'?"),
        ("create_node(scene='res://level.tscn')", "cannot contain itself"),
        ("open_scene('crate.tscn'); create_node(scene='level.tscn')", "cannot contain itself"),
        ("open_scene('level.tscn'); delete_nodes(['.'])", "root cannot"),
        ("reparent_node('Props', 'Props/Lamp')", "under itself"),
        ("connect_signal('Hero', 'hurts', '.', 'hide')", "Did you mean 'hurt'?"),
        ("connect_signal('Hero', 'ready', 'Hero', 'on_events')", "Did you mean 'on_event'?"),
        ("set_grid_cells('Grid', [[0, 0, 0]], 4)", "[0 block]"),
        ("set_grid_cells('Grid', [[40000, 0, 0]], 0)", "16 bits"),
        ("set_tile_cells('Hud/Tiles', [[0, 0]], 0, [5, 5])", "no tile"),
        ("get_grid_cells('Floor')", "not a GridMap"),
    ]:
        assert reason in refusal(executor, code), code


def test_reparenting_keeps_the_place_in_the_world(run):
    before = run("get_node('Props/Crate', ['global_position']).properties['global_position']")
    assert run("reparent_node('Props/Crate', 'Floor', 0).path") == "Floor/Crate"
    assert run("get_node('Floor/Crate', ['global_position']).properties['global_position']") == pytest.approx(
        before
    )
    assert run("reparent_node('Hud', '.', 0); get_node('.').children[0]") == "Hud"


def test_groups_and_signals_are_saved(godot, run):
    run(
        "set_groups(['Floor'], add=['new'], remove=['ground'])\n"
        "connect_signal('Hero', 'hurt', 'Floor', 'hide', unbinds=1)"
    )
    assert run("get_node('Floor').groups") == ["new"]
    assert run("get_node('Hero').connections") == [
        {"signal_name": "hurt", "target": "Floor", "method": "hide", "unbinds": 1}
    ]
    run("disconnect_signal('Hud/Menu/Play', 'pressed', 'Hero', 'on_event')")
    saved = godot.saved()
    assert 'groups=["new"]' in saved and 'signal="hurt"' in saved and 'signal="pressed"' not in saved


def test_bounds_and_rays_see_meshes_instances_cells_and_fresh_csg(run):
    assert run("get_model_info('crate.tscn').bounds")["max"] == [0.5, 1, 0.5]
    assert run("get_bounds(['Floor']).size") == [20, 1, 20] and run("get_bounds(['Hero'])") is None
    assert run("get_bounds(['Hud/Tiles']).size") == [32, 16, 0]
    hit = run("raycast([1.1, 5, 2.3], [0, -2, 0])")
    assert (hit["path"], hit["normal"], hit["distance"]) == ("Props/Crate", [0, 1, 0], 4)
    assert run("raycast([1.1, 5, 2.3], [0, -1, 0], ignore=['Props']).path") == "Floor"
    assert (
        run("raycast([3, 5, 1], [0, -1, 0]).path") == "Grid" and run("raycast([0, 5, 0], [0, 1, 0])") is None
    )
    code = "create_node('CSGBox3D', properties={'position': [-5, 2, 0]})\n"
    code += "raycast([-5, 9, 0], [0, -1, 0]).position"
    assert run(code) == [-5, 2.5, 0]


def test_cells_are_filled_from_models_and_textures(run):
    cells = run("""
path = create_node('GridMap').path
set_grid_cells(path, [[0, 0, 0], [1, 0, -1]], add_grid_item(path, 'crate.tscn'), yaw=90)
set_grid_cells(path, [[0, 0, 0]], -1)
get_grid_cells(path).cells
""")
    assert cells == [{"cell": [1, 0, -1], "item": 0, "name": "crate", "orientation": 16}]
    cells = run("""
set_tile_cells('Hud/Tiles', [[0, 0]], add_tile_source('Hud/Tiles', 'tiles.tres', [8, 8]), [3, 1])
get_tile_cells('Hud/Tiles').cells
""")
    assert sorted((cell["source"], cell["atlas"]) for cell in cells) == [(0, [0, 0]), (1, [3, 1])]


def test_methods_that_only_read_are_told_from_the_rest(executor, run):
    assert run("read_method('Floor', 'to_global', [[1, 0, 0]])", dry_run=True) == [1, -0.5, 0]
    assert run("read_method('Floor', 'mesh:get_aabb')")["size"] == [20, 1, 20]
    assert (
        run("call_method('Floor', 'translate', [[0, 1, 0]]); get_node('Floor').properties['position'][1]")
        == 0.5
    )
    for code, reason in [
        ("read_method('Floor', 'hide')", "Use call_method"),
        ("read_method('Floor', 'duplicate')", "Use call_method"),
        ("read_method('Floor', 'to_global')", "takes (local_point)"),
        ("read_method('Floor', 'to_global', ['x'])", "takes Vector3"),
        ("call_method('Hero', 'on_event')", "no @tool"),
        ("call_method('Floor', 'queue_free')", "delete_nodes"),
    ]:
        assert reason in refusal(executor, code), code


def test_files_are_written_found_and_used(godot, before, executor, run):
    godot.expected_errors = ["Parse Error", "Parse error"]
    run("""
write_file('res://made/spin.gd', 'class_name Spinner\\nextends Node3D\\n@export var speed := 1.0\\n')
save_resource('made/red.tres', {'type': 'StandardMaterial3D', 'albedo_color': 'red'})
create_scene('res://made/new_level.tscn')
create_node('Spinner', properties={'speed': 3})
create_node('CSGBox3D', properties={'material': 'res://made/red.tres'})
save_scene()
""")
    saved = run("read_file('made/new_level.tscn')")
    assert all(part in saved for part in ('name="NewLevel"', "speed = 3.0", "res://made/red.tres"))
    assert run("[f.path for f in find_files('MADE/', 'Material').files]") == ["res://made/red.tres"]
    assert "Spinner" in run("get_editor_state().script_classes")
    assert "exists already" in refusal(executor, "create_scene('level.tscn')")
    assert "bad.gd:2" in refusal(executor, "write_file('made/bad.gd', 'extends Node\\nfunc (')")
    assert "Parse Error" in run("read_log('error')[-2].text")
    run("write_file('made/bad.gd', 'extends Node\\n@export var n := 4', overwrite=True)")
    assert (
        run("get_node(create_node('Node', properties={'script': 'made/bad.gd'}).path).properties['n']") == 4
    )


def test_no_file_outside_the_project_or_hidden_in_it_can_be_named(executor):
    for path in (
        "../outside.txt",
        "res://a/../../b",
        "/absolute",
        "user://x",
        "C:\\x",
        ".hybrid/editor.json",
    ):
        for call in (f"read_file({path!r})", f"write_file({path!r}, '')"):
            assert "not the path of a visible file" in refusal(executor, call)
    assert "own plug-in" in refusal(executor, "write_file('addons/hybrid/plugin.gd', '', True)")


def test_the_selection_is_read_set_and_rolled_back(executor, run):
    run("select_nodes(['Floor'])")
    executor.run("select_nodes(['Hero']); 1 / 0")
    state = run("get_editor_state()")
    assert (state["scene"], state["selection"], state["can_draw"]) == ("res://level.tscn", ["Floor"], False)


def test_the_manual_lists_every_tool_and_its_examples_run(before, executor, run):
    page = (ROOT / "docs" / "godot.md").read_text(encoding="utf-8")
    manual = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert {tool.name for tool in executor.registry} - set(re.findall(r"`(\w+)", manual)) == {"as_user"}
    for language, code in re.findall(r"```(\w+) godot\n(.*?)```", page, re.S):
        run(code, language=language)
    assert run("get_node('Post7/OmniLight3D').properties['light_energy']") == 2.5
