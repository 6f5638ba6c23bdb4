"""Resources in their readable forms, resource files, the engine's methods, and the links between nodes."""

import json
import re

import pytest

from hybrid import Toolkit
from tests.godot import round_trip
from tests.support import ROOT

SQUARE = [[-8, -8], [8, -8], [8, 8], [-8, 8]]
ATLAS = {"type": "AtlasTexture", "atlas": "res://tiles.tres", "region": {"position": [0, 0], "size": [8, 8]}}
TRACKS = [
    {
        "path": "Floor:position",
        "value_type": "Vector3",
        "update": "continuous",
        "keys": [{"time": 0, "value": [0, 0, 0]}, {"time": 0.5, "value": [1, 2, 3], "transition": 2}],
    },
    {"type": "rotation_3d", "path": "Props", "keys": [{"time": 0.1, "value": [0, 0.6, 0, 0.8]}]},
    {"type": "method", "path": "Hero", "keys": [{"time": 1, "method": "set_meta", "args": ["a", 1]}]},
    {"type": "bezier", "path": "Hero:real", "keys": [{"time": 0, "value": 2, "out_handle": [0.25, 1]}]},
    {"type": "audio", "path": "Sound", "keys": [{"time": 0, "stream": {"type": "AudioStreamGenerator"}}]},
    {"type": "animation", "path": "Animations", "enabled": False, "keys": [{"time": 0, "animation": "bob"}]},
]
ANIMATION = {"type": "Animation", "length": 2, "markers": [{"name": "hit", "time": 0.5}], "tracks": TRACKS}
IDLE = {"type": "AnimationNodeAnimation", "animation": "idle"}
TILE = {
    "atlas": [1, 0],
    "terrain_set": 0,
    "terrain": 0,
    "physics_layer_0/polygon_0/points": SQUARE,
    "terrains_peering_bit/right_side": 0,
    "custom_data_0": [1, 2],
}
TILE_SET = {
    "type": "TileSet",
    "physics_layer_0/collision_layer": 2,
    "terrain_set_0/mode": 2,
    "terrain_set_0/terrain_0/name": "Grass",
    "custom_data_layer_0/name": "push",
    "custom_data_layer_0/type": 5,
    "sources": {"3": {"type": "TileSetAtlasSource", "texture": "res://tiles.tres", "tiles": [TILE]}},
}
SHADER = {
    "type": "Shader",
    "code": "shader_type canvas_item; uniform vec4 tint : source_color; uniform int n;",
}
RESOURCES = {
    "curve": {"type": "Curve", "max_value": 3, "points": [[0, 1], {"position": [0.5, 3], "left_tangent": 2}]},
    "path": {"type": "Curve3D", "points": [[0, 0, 0], {"position": [1, 0, 0], "in": [0, 1, 0], "tilt": 1}]},
    "gradient": {"type": "Gradient", "points": [{"offset": 0.2, "color": [1, 0, 0, 1]}]},
    "library": {"type": "AnimationLibrary", "animations": {"all": ANIMATION}},
    "frames": {
        "type": "SpriteFrames",
        "animations": [
            {"name": "run", "speed": 8, "loop": False, "frames": [{"texture": ATLAS, "duration": 2}]}
        ],
    },
    "machine": {
        "type": "AnimationNodeStateMachine",
        "states": {"idle": IDLE},
        "states/idle/position": [5, 6],
        "transitions": [{"from": "Start", "to": "idle", "xfade_time": 0.2}],
    },
    "tree": {
        "type": "AnimationNodeBlendTree",
        "nodes": {"idle": IDLE},
        "connections": [{"from": "idle", "to": "output", "port": 0}],
    },
    "theme": {
        "type": "Theme",
        "Button/colors/font_color": [1, 0, 0, 1],
        "Button/styles/normal": {"type": "StyleBoxFlat", "corner_detail": 2},
    },
    "tiles": TILE_SET,
    "hull": {"type": "ConvexPolygonShape3D", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]},
    "blend": {"type": "AnimationNodeBlendSpace2D", "points": [{"position": [0, 1], "node": IDLE}]},
    "material": {
        "type": "ShaderMaterial",
        "shader": SHADER,
        "shader_parameter/tint": [0, 1, 0, 1],
        "shader_parameter/n": 2,
    },
}
METADATA = {f"metadata/{name}": {"type": "Object", "value": value} for name, value in RESOURCES.items()}
METADATA["metadata/list"] = {"type": "Array[Vector2]", "value": [[1, 2]]}
METADATA["metadata/table"] = {"type": "Dictionary[int, Color]", "value": [[1, [0, 0, 0, 1]]]}
NODES = """
create_node('Node', name='Holder', properties=args['metadata'])
create_node('TileMapLayer', name='Map', properties={'tile_set': args['tiles']})
set_tile_cells('Map', [[0, 0], [1, 0]], 3, [1, 0])
create_node('ItemList', name='List', properties={'item_0/text': 'Sword', 'item_count': 1})
group = {'button_group': {'type': 'ButtonGroup', 'resource_id': 'level'}}
create_node('CheckBox', name='Easy', properties={'button_pressed': True, **group})
create_node('CheckBox', name='Hard', properties=group)
"""


def holds(whole, part):
    """Whether `whole` has all that `part` has. Godot adds values of its own, such as a state's place."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(holds(whole.get(key), part[key]) for key in part)
    if isinstance(part, list):
        return isinstance(whole, list) and len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def refusal(executor, code, **args):
    result = executor.run(code, args=args)
    assert not result.ok, code
    return result.error.message


@pytest.fixture
def furnished(godot, run):
    """The level with one of each resource in it. Gives the text of its file."""
    run(NODES, args={"metadata": METADATA, "tiles": TILE_SET})
    return godot.saved()


def test_each_form_is_read_as_it_was_written_also_after_a_reload(godot, run, furnished):
    godot.user('EditorInterface.reload_scene_from_path("res://level.tscn")')
    found = run("get_node('Holder', full=True).properties")
    assert {key: found[key] for key in METADATA if not holds(found[key], METADATA[key])} == {}
    assert '"values": [Vector3(0, 0, 0), Vector3(1, 2, 3)]' in furnished
    assert "1:0/0/custom_data_0 = Vector2(1, 2)" in furnished


def test_every_node_of_the_level_is_made_again_as_a_fresh_godot_sees_it(
    before, godot, executor, run, furnished
):
    run(
        "set_properties('Hero', {'prices': {'a': [1, 2]}, 'materials': [{'type': 'FogMaterial'}]})"
        "\nsave_scene()"
    )
    outcomes = list(round_trip.remake(executor, godot.project, ["res://level.tscn"]))
    assert [outcome for outcome in outcomes if outcome[2] != "same"] == [] and len(outcomes) == 21


def test_a_shared_resource_is_named_and_a_change_lists_all_its_users(executor, run):
    run("duplicate_node('Floor', 'Twin')")
    mesh = run("get_node('Twin', full=True).properties['mesh']")
    assert mesh["resource_id"] and "resource_id" not in str(run("get_node('Grid', full=True)"))
    make = "create_node('MeshInstance3D', name=args['name'], properties={'mesh': args['mesh']})"
    run(make, args={"name": "Third", "mesh": mesh})
    run(make, args={"name": "Other", "mesh": mesh | {"size": [1, 1, 1]}})
    result = executor.run("set_properties('Twin', {'mesh:size': [2, 2, 2]})", dry_run=True)
    assert [name in str(result.changes) for name in ("Floor", "Twin", "Third", "Other")] == [
        True,
        True,
        True,
        False,
    ]


def test_godots_own_keys_and_shorter_forms_work_too(run):
    xs = [0, 0.2, 0.45, 0.7, 1]
    found = run(
        """
points = {f'point_{n}/position': [x, 0.5] for n, x in enumerate(args['xs'])}
create_node('Line2D', name='Once', properties={'width_curve': {'type': 'Curve', 'point_count': 5, **points}})
create_node('Line2D', name='Apart', properties={'width_curve': {'point_count': 5}})
for key in points: set_properties('Apart', {'width_curve:' + key: points[key]})
set_properties('Hud/Tiles', {'tile_set': {'physics_layer_0': {'collision_layer': 1},
    'custom_data_layer_0': {'name': 'damage', 'type': 'int'}}})
set_properties('Hud/Tiles', {'tile_set:sources/0:0:0/0/physics_layer_0/polygon_0/points': args['square']})
set_properties('Hud/Tiles:tile_set:sources/0:1:0/0', {'custom_data': {'damage': 3}})
set_properties('Animations', {'animations/bob': {'tracks/1/type': 'value', 'tracks/1/path': 'Floor:scale',
    'tracks/1/keys': {'times': [0], 'values': [[1, 2, 3]]}},
    'animations': {'fade': {'tracks': [{'path': 'Hud/Panel:modulate', 'keys': [[1, 'red'], [0, '#fff']]}]}}})
set_properties('Hud/Panel', {'theme': {'Label': {'colors': {'font_color': 'red'}}}})
set_properties('Hud/Panel/Title', {'anchors_preset': 15})
keys = ['0:0/0/physics_layer_0/polygon_0/points', '1:0/0/custom_data_0']
def xs(name): return [x for x, y in get_node(name + ':width_curve', ['points']).properties['points']]
[xs('Once'), xs('Apart'),
    *get_node('Hud/Tiles:tile_set:sources/0', keys).properties.values(),
    *get_node('Animations', ['animations/bob:tracks/1/keys', 'animations/fade:tracks']).properties.values(),
    *get_node('Hud/Panel', ['theme:Label/colors']).properties.values(),
    *get_node('Hud/Panel/Title', ['anchor_right']).properties.values()]
""",
        args={"xs": xs, "square": SQUARE},
    )
    fade = found.pop(5)[0]
    assert found.pop(4)["values"] == [{"type": "Vector3", "value": [1, 2, 3]}]
    assert found == [xs, xs, SQUARE, 3, {"font_color": [1, 0, 0, 1]}, 1]
    assert fade["value_type"] == "Color" and [key["value"] for key in fade["keys"]] == [[1] * 4, [1, 0, 0, 1]]


WRONG = [
    ({"type": "Curve", "points": [[0, 1, 2]]}, '"points": [[0, 0]'),
    ({"type": "Curve2D", "points": [{"pos": [0, 1]}]}, "position, in, out"),
    ({"type": "Gradient", "points": ["red"]}, '"offset": 0'),
    ({"type": "Animation", "tracks": [{"path": "Nobody:position", "keys": [[0, [1, 2]]]}]}, '"Vector2"'),
    ({"type": "Animation", "tracks": [{"path": "Floor:position", "keys": [[0, 1]]}]}, "takes Vector3"),
    ({"type": "Animation", "track": []}, '"tracks": [{"path"'),
    ({"type": "AnimationLibrary", "animations": {"a": 1}}, '"walk": {"length"'),
    ({"type": "SpriteFrames", "animations": [{"name": "a", "frames": ["res://no.png"]}]}, '"frames": ['),
    ({"type": "AnimationNodeStateMachine", "transitions": [{"from": "Start", "to": "x"}]}, '"states": {'),
    ({"type": "Theme", "Button/color/font_color": "red"}, '"Button": {"colors"'),
    ({"type": "Theme", "Button/colors/font_color": 3}, "takes Color"),
    (
        {"type": "ShaderMaterial", "shader": SHADER, "shader_parameter/tints": "red"},
        "'shader_parameter/tint'",
    ),
    ({"type": "ShaderMaterial", "shader": {"type": "Shader", "code": "shader_type spatial;\nfloat x"}}, ":2"),
    (TILE_SET | {"sources/3": {"tiles": [{"atlas": [9, 9]}]}}, "no room"),
    (TILE_SET | {"sources/3": {"tiles": [TILE | {"physics_layer_0/polygon_0/points": [1, 2]}]}}, "[[-8, -8]"),
    (TILE_SET | {"sources/3:1:0/0/physics_layer_1/polygon_0/points": SQUARE}, "must have that layer"),
    ({"resource_id": "nothing"}, "in full"),
]


def test_a_wrong_value_gets_the_right_form(godot, executor):
    godot.expected_errors = ["SHADER ERROR", "Shader compilation failed"]
    for resource, form in WRONG:
        code = "set_properties('.', {'metadata/r': {'type': 'Object', 'value': args['resource']}})"
        assert form in refusal(executor, code, resource=resource), resource
    godot.assert_saves_as(godot.baseline)


@pytest.mark.parametrize("mode", ["python", "csharp"])
def test_read_tools_shows_the_forms(executor, mode):
    names = ["AnimationPlayer", "TileSet", "Theme", "Curve", "SpriteFrames", "AnimationNodeStateMachine"]
    text = Toolkit(executor, mode).call("read_tools", {"names": names}).text
    for part in ("animations = {", "sources = {", "Button = {", "points = [[0, 0]", "transitions = [{"):
        assert part in text
    assert "add_physics_layer(to_position?: int)" in text


EDITS = """
def held(name): return read_method('Holder', 'get_meta', [name])['path']
set_properties('List', {'item_0/selectable': False})
set_properties('Hard', {'button_pressed': True})
call_method('List', 'add_item', ['Axe'])
call_method('Floor', 'translate', [[0, 1, 0]])
call_method('Floor', 'create_trimesh_collision')
call_method('Hud/Panel', 'add_theme_color_override', ['font_color', 'red'])
call_method('Grid', 'clear')
call_method('Map', 'erase_cell', [[0, 0]])
call_method('Animations', 'add_animation_library', ['more', {'type': 'AnimationLibrary'}])
bob = read_method('Animations', 'get_animation', ['bob'])['path']
track = call_method(bob, 'add_track', ['TYPE_VALUE'])
call_method(bob, 'track_set_path', [track, 'Floor:position'])
call_method(bob, 'track_insert_key', [track, 0.5, [7, 8, 9]])
call_method(bob, 'remove_track', [0])
tile = read_method('Map', 'get_cell_tile_data', [[1, 0]])['path']
call_method(tile, 'add_collision_polygon', [0])
call_method(tile, 'set_collision_polygon_points', [0, 1, [[0, 0], [5, 0], [0, 5]]])
call_method(tile, 'set_custom_data', ['push', [3, 4]])
call_method('Map', 'tile_set:add_physics_layer', [0])
call_method('Map', 'tile_set:sources/3:create_tile', [[0, 0]])
call_method('Hud/Tiles', 'tile_set:sources/0:remove_tile', [[0, 0]])
call_method(held('curve'), 'add_point', [[0.2, 2]])
call_method(held('theme'), 'set_constant', ['h_separation', 'Button', 3])
call_method(held('theme'), 'clear_color', ['font_color', 'Button'])
call_method(held('machine'), 'remove_node', ['idle'])
call_method(held('tree'), 'add_node', ['more', {'type': 'AnimationNodeTimeScale'}])
call_method(held('frames'), 'add_frame', ['run', 'res://tiles.tres'])
call_method(held('material'), 'set_shader_parameter', ['tint', 'blue'])
call_method(held('library'), 'animations/all:add_marker', ['late', 1])
shape = call_method('Floor', 'mesh:create_convex_shape')
set_properties('Hero', {'metadata/shape': {'type': 'Object', 'value': shape}})
"""


def test_the_engines_methods_need_no_leave_and_are_undone_exactly(godot, executor, run, furnished):
    run(EDITS, dry_run=True)
    godot.assert_saves_as(furnished)
    run(EDITS)
    changed = godot.saved()
    for part in (
        '"values": [Vector3(7, 8, 9)]',
        "1:0/0/physics_layer_1/polygon_1/points = PackedVector2Array(0, 0, 5, 0, 0, 5)",
        "1:0/0/custom_data_0 = Vector2(3, 4)",
        "shader_parameter/tint = Color(0, 0, 1, 1)",
        'type="StaticBody3D" parent="Floor"',
        'type="ConvexPolygonShape3D"',
    ):
        assert part in changed
    godot.user('user.choose("Undo")')
    godot.assert_saves_as(furnished)
    godot.user('user.choose("Redo")')
    godot.assert_saves_as(changed)


def test_a_method_that_may_do_more_counts_as_irreversible(godot, executor, run):
    run("create_node('HTTPRequest'); create_node('Timer')")
    run("set_properties('.', {'metadata/i': {'type': 'Object', 'value': {'type': 'Image'}}})")
    for call in (
        "call_method('Animations', 'play', ['bob'])",
        "call_method('Floor', 'call', ['hide'])",
        "call_method('Floor', 'propagate_call', ['hide'])",
        "call_method('Floor', 'mesh:take_over_path', ['res://a.tres'])",
        "call_method('HTTPRequest', 'cancel_request')",
        "call_method('crate.tscn', 'instantiate')",
        "call_method('.', 'metadata/i:save_png', ['res://a.png'])",
    ):
        result = executor.run(call, dry_run=True)
        assert not result.ok and "more than Hybrid can undo" in result.text, (call, result.text)
    code = "read_method('.', 'metadata/i:save_png', ['res://a.png'])"
    assert "Use call_method" in refusal(executor, code)
    assert [call.tool for call in executor.run("call_method('Timer', 'stop'); 1 / 0").not_undone] == [
        "call_method"
    ]
    assert "Use reparent_node" in refusal(executor, "call_method('Floor', 'reparent', ['Props'])")
    assert "add_track(type: Animation.TrackType" in refusal(
        executor, "call_method('Animations', 'animations/bob:add_track', [99])"
    )
    code = "box = read_method('Hud/Panel', 'get_theme_stylebox', ['panel'])\n"
    code += "call_method(box['path'], 'set_content_margin_all', [3])"
    assert "not part of the open scene" in refusal(executor, code)


def test_a_resources_file_is_edited_by_its_path_and_rolled_back(before, godot, executor, run):
    run("save_resource('shared/set.tres', args['set'])", args={"set": TILE_SET})
    run("set_properties('Hud/Tiles', {'tile_set': 'shared/set.tres'})")
    file = godot.project / "shared" / "set.tres"
    first = file.read_text(), run("get_node('res://shared/set.tres', full=True)")
    edits = """
set_properties('res://shared/set.tres', {'uv_clipping': True})
try: set_properties('res://shared/set.tres', {'tile_size': [4, 4], 'nope': 1})
except ToolError: pass
source = read_method('res://shared/set.tres', 'get_source', [3])['path']
call_method(read_method(source, 'get_tile_data', [[1, 0], 0])['path'], 'set_z_index', [4])
add_tile_source('res://shared/set.tres', 'tiles.tres', [16, 16])
"""
    assert executor.run(edits + "1 / 0").rolled_back
    assert (file.read_text(), run("get_node('res://shared/set.tres', full=True)")) == first
    run(edits)
    text = file.read_text()
    assert all(part in text for part in ("uv_clipping = true", "1:0/0/z_index = 4", "sources/4"))
    assert "tile_size" not in text
    result = executor.run("add_tile_source('Hud/Tiles', 'tiles.tres', [8, 8])")
    assert "private copy of res://shared/set.tres" in result.text and file.read_text() == text
    assert len(run("get_node('res://shared/set.tres', ['sources']).properties['sources']")) == 2
    assert "cannot be changed this way" in refusal(
        executor, "call_method('Props/Crate/Box', 'mesh:set_size', [[1, 1, 1]])"
    )


def test_a_handle_changes_the_file_that_its_object_is_in(before, godot, executor, run):
    run("save_resource('shared/moves.tres', {'type': 'AnimationLibrary', 'animations': {'a': {}}})")
    run("set_properties('Animations', {'libraries': {'moves': 'shared/moves.tres'}})")
    handle = run("read_method('Animations', 'get_animation', ['moves/a'])")
    result = executor.run("call_method(args['path'], 'set_length', [4])", args=handle)
    assert "changes the file res://shared/moves.tres" in result.text
    assert "length = 4.0" in (godot.project / "shared" / "moves.tres").read_text()
    run("set_properties('shared/moves.tres', {'animations': {'a': None}})")
    assert "not part of" in refusal(executor, "call_method(args['path'], 'set_length', [5])", **handle)


def test_links_follow_in_dictionaries_metadata_polygons_and_files(before, godot, run):
    run("""
write_file('shared/room.gd', 'extends Node3D\\n@export var doors: Dictionary[String, Node]\\n'
    '@export var exits: Dictionary[int, NodePath]\\n')
track = {'path': 'Floor:visible', 'keys': [[0, True]]}
save_resource('shared/open.tres', {'type': 'Animation', 'tracks': [track]})
set_properties('Animations', {'animations/open': 'res://shared/open.tres'})
set_properties('Props', {'script': 'shared/room.gd', 'doors': {'a': 'Props/Lamp'}, 'exits': {1: '../Floor'},
    'metadata/way': {'type': 'NodePath', 'value': '../Floor:position'}})
create_node('Bone2D', name='Hip', parent=create_node('Skeleton2D', name='Rig').path,
    properties={'auto_calculate_length_and_angle': False, 'rest': [[1, 0], [0, 1], [0, 0]]})
create_node('Polygon2D', name='Skin', properties={'skeleton': '../Rig'})
call_method('Skin', 'add_bone', ['Hip', []])
""")
    found = run("""
duplicate_node('Props', 'Copy', parent='Hero')
rename_node('Floor', 'Ground'); rename_node('Rig/Hip', 'Root'); reparent_node('Skin', 'Hud')
delete_nodes(['Props/Lamp'])
[get_node('Hero/Copy', ['doors', 'exits', 'metadata/way']).properties,
 get_node('Props', ['doors']).properties,
 get_node('Hud/Skin', ['skeleton']).properties, read_method('Hud/Skin', 'get_bone_path', [0]),
 read_method('Animations', 'animations/bob:get_track_count')]
""")
    way = {"type": "NodePath", "value": "../../Ground:position"}
    assert found == [
        {"doors": {"a": "Hero/Copy/Lamp"}, "exits": [[1, "../../Ground"]], "metadata/way": way},
        {"doors": {"a": None}},
        {"skeleton": "../../Rig"},
        "Root",
        0,
    ]
    assert 'NodePath("Ground:visible")' in (godot.project / "shared" / "open.tres").read_text()


def test_a_property_may_name_a_node_that_is_made_later(executor, run):
    name_it = "create_node('Actor', name='Dog', properties={'target': 'Bone'})\n"
    assert "There is no node 'Bone'" in refusal(executor, name_it)
    assert "takes a Node3D" in refusal(executor, name_it + "create_node('Node', name='Bone')")
    code = name_it + "create_node('Node3D', name='Bone'); get_node('Dog', ['target']).properties"
    assert run(code) == {"target": "Bone"}


def test_another_script_keeps_the_values_that_both_have(before, executor, run):
    run("write_file('shared/boss.gd', 'extends Actor\\n@export var medals := 0\\n')")
    run("set_properties('Hero', {'health': 75}); attach_script('Hero', 'shared/boss.gd')")
    assert run("get_node('Hero', ['health', 'target']).properties") == {"health": 75, "target": "Props/Lamp"}
    result = executor.run("set_properties('Hero', {'medals': 2}); attach_script('Hero', 'actor.gd')")
    assert "values of medals" in result.text


def test_a_signal_is_connected_only_to_a_method_that_can_take_it(godot, executor, run):
    for method in ("on_event", "set_position"):
        assert "hurt(amount: int) do not fit" in refusal(
            executor, f"connect_signal('Hero', 'hurt', 'Hero', '{method}')"
        )
    run("connect_signal('Hero', 'hurt', 'Hero', 'on_event', unbinds=1, deferred=True)")
    run("connect_signal('Hero', 'ready', 'Floor', 'set_position', binds=[[1, 2, 3]])")
    saved = godot.saved()
    assert 'method="on_event" flags=3 unbinds=1' in saved and "binds= [Vector3(1, 2, 3)]" in saved
    assert run("[c.unbinds for c in get_node('Hero').connections if c.signal_name == 'hurt']") == [1]


def test_collision_and_navigation_are_worked_out_from_meshes(executor, run):
    assert run("[node.path for node in add_collision('Props/Crate', shape='box')]") == [
        "Props/Crate/StaticBody3D/CollisionShape3D"
    ]
    box = run("get_node('Props/Crate/StaticBody3D/CollisionShape3D', ['position', 'shape:size']).properties")
    assert box == {"position": pytest.approx([0, 0.5, 0], abs=1e-5), "shape:size": pytest.approx([1, 1, 1])}
    run("create_node('NavigationRegion3D', name='Nav', properties={'position': [100, 0, 0]})")
    assert run("bake_navigation('Nav', source='Floor')") > 0
    corners = run("get_node('Nav', ['navigation_mesh:vertices']).properties['navigation_mesh:vertices']")
    assert all(-110 < x < -90 for x, _, _ in corners)
    assert "No floor" in refusal(executor, "bake_navigation('Nav', source='Hero')")


def test_the_manuals_examples_run(run):
    page = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    examples = re.findall(r"```(\w+) godot\n(.*?)```", page, re.S)
    code = "\n".join(code for language, code in examples if language == "python")
    assert run(code + "\nget_node('res://docs/ground.tres').type", dry_run=True) == "TileSet"
    for cell in re.findall(r"^\| `(\w+)` \| `(\{.*?\})` \|", page, re.M):
        value = {"type": "Object", "value": {"type": cell[0], **json.loads(cell[1])}}
        run("set_properties('.', {'metadata/r': args['r']})", args={"r": value}, dry_run=True)
