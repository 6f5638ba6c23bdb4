"""Values on their way to Godot and back, and the descriptions that they are checked against."""

import random

import pytest

from hybrid import Toolkit

TEXT = "".join(map(chr, range(1, 160))) + "\\v \\\v \\u0000 \\\\ é 日本語 \u2028 \ufeff 🎮 \U0010ffff"
TRANSFORM = {"basis": {"x": [0, 1, 0], "y": [-1, 0, 0], "z": [0, 0, 2.5]}, "origin": [0.1, -2, 3]}
TYPED = {
    "Vector2": [0.1, -2.5],
    "Vector2i": [-(2**31), 2**31 - 1],
    "Vector3": [1e-7, 123456.7, -3],
    "Vector3i": [1, 2, 3],
    "Vector4": [1, 2, 3, 4.5],
    "Vector4i": [1, 2, 3, 4],
    "Quaternion": [0, 0.6, 0, 0.8],
    "Color": [0.1, 0.2, 2.5, 0.4],
    "Rect2": {"position": [1, 2], "size": [3.5, 4]},
    "Rect2i": {"position": [1, 2], "size": [3, 4]},
    "AABB": {"position": [1, 2, 3], "size": [4, 5, 6]},
    "Plane": {"normal": [0, 1, 0], "d": 0.1},
    "Transform2D": {"x": [1, 0], "y": [0, 2], "origin": [5, 6]},
    "Basis": TRANSFORM["basis"],
    "Transform3D": TRANSFORM,
    "Projection": {"x": [1, 2, 3, 4], "y": [5, 6, 7, 8], "z": [0, 0, 1, 0], "w": [0, 0, 0, 1]},
    "StringName": "ünï",
    "NodePath": "../A/B:position:x",
    "float": "-inf",
    "Object": "res://tiles.tres",
    "Dictionary": [[1, "one"], [{"type": "Vector2i", "value": [1, 2]}, [None]]],
    "PackedByteArray": [0, 255],
    "PackedInt32Array": [-5, 2**31 - 1],
    "PackedInt64Array": [2**63 - 1],
    "PackedFloat32Array": [0.1],
    "PackedFloat64Array": [0.1, 1e300],
    "PackedStringArray": ["a", ""],
    "PackedVector2Array": [[1, 2.5]],
    "PackedVector3Array": [[1, 2, 3]],
    "PackedVector4Array": [[1, 2, 3, 4]],
    "PackedColorArray": [[1, 0, 0, 1]],
}


def trip(godot, run, values):
    """What is read back at once, and after a save and a reload."""
    read = "get_node('Hero', list(args)).properties"
    first = run(f"set_properties('Hero', dict(args)); {read}", args=values)
    run("save_scene()")
    godot.user('EditorInterface.reload_scene_from_path("res://level.tscn")')
    return [first, run(read, args=values)]


def test_each_variant_type_survives_the_trip_and_a_save(godot, run):
    values = {f"metadata/{name}": {"type": name, "value": value} for name, value in TYPED.items()}
    assert trip(godot, run, values) == [values, values]
    for_godot = (
        "Array(root.get_node('Hero').get_meta_list()).map(func(k): return root.get_node('Hero').get_meta(k))"
    )
    types = godot.user(f"return {for_godot}.map(func(value): return type_string(typeof(value)))")
    assert types == list(TYPED)


def test_text_integers_and_typed_collections_survive(godot, run):
    values = {
        "text": TEXT,
        "whole": 2**63 - 1,
        "real": 0.1 + 0.2,
        "transform": TRANSFORM,
        "mood": 5,
        "target": "Floor",
        "waypoints": [[1, 2, 3], [0.1, 0, 0]],
        "prices": {"ä": [1, 2]},
        "metadata/json": {"least": -(2**63), "odd": 2**53 + 1, "kinds": [1, 1.0, True, None, "1"], TEXT: {}},
    }
    for found in trip(godot, run, values):
        assert found == values and repr(found["metadata/json"]["kinds"]) == "[1, 1.0, True, None, '1']"
    held = godot.user(
        "var hero := root.get_node('Hero')\nreturn [str(hero.whole), hero.text.to_utf8_buffer().hex_encode()]"
    )
    assert held == [str(2**63 - 1), TEXT.encode().hex()]


def test_floats_keep_13_digits(run):
    """Godot's parser loses the last few, in its own files too."""
    rng = random.Random(1)
    numbers = [rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30) for _ in range(200)]
    code = "set_properties('.', {'metadata/n': args['n']}); get_node('.').properties['metadata/n']"
    assert run(code, args={"n": numbers}) == pytest.approx(numbers, rel=1e-13, abs=0)


def test_csharp_carries_the_same_values(run):
    code = """
SetProperties("Hero", new { whole = long.MinValue, text = "\\u0001\\v🎮",
    position = new { x = 1, y = 2, z = 3 } });
var found = GetNode("Hero").Properties;
return new { whole = (long)found["whole"], text = (string)found["text"], position = found["position"] };
"""
    assert run(code, language="csharp") == {"whole": -(2**63), "text": "\x01\v🎮", "position": [1, 2, 3]}


def test_the_forms_that_people_write_are_understood(run):
    found = run("""
node = create_node('MeshInstance3D', properties={
    'mesh': {'type': 'CylinderMesh', 'material': {'type': 'StandardMaterial3D', 'albedo_color': '#ff000080'}},
    'cast_shadow': 'SHADOW_CASTING_SETTING_DOUBLE_SIDED', 'gi_mode': 'dynamic',
    'position:y': 2, 'layers': 3.0,
})
set_properties(node.path, {'mesh': {'height': 5}, 'mesh:material:albedo_texture': 'res://tiles.tres'})
get_node(node.path).properties
""")
    assert [found[key] for key in ("cast_shadow", "gi_mode", "position", "layers")] == [2, 2, [0, 2, 0], 3]
    material = found["mesh"]["material"]
    assert (found["mesh"]["type"], found["mesh"]["height"]) == ("CylinderMesh", 5)
    assert material["albedo_texture"] == "res://tiles.tres"
    assert material["albedo_color"] == pytest.approx([1, 0, 0, 128 / 255])


def test_what_get_node_gives_can_be_set_again(godot, run):
    run("for path in ('Floor', 'Props/Lamp', 'Hero'): set_properties(path, get_node(path).properties)")


REFUSALS = [
    ("Props/Lamp", {"energy": 2}, "OmniLight3D has no property 'energy'. Did you mean 'light_energy'?"),
    ("Props/Lamp", {"LightEnergy": 2}, "Did you mean 'light_energy'?"),
    ("Props/Lamp", {"position": [1, 2]}, "position takes Vector3: [x, y, z]. It got [1,2]."),
    ("Props/Lamp", {"position": {"x": 1, "y": 2, "w": 3}}, "takes Vector3"),
    ("Props/Lamp", {"position": [1, 2, "3"]}, "position.z takes float"),
    ("Props/Lamp", {"position": [1e300, 0, 0]}, "finite numbers"),
    ("Props/Lamp", {"position": None}, "takes Vector3"),
    ("Props/Lamp", {"position:w": 1}, "no part 'w'"),
    ("Props/Lamp", {"visible": 1}, "takes bool"),
    ("Props/Lamp", {"light_color": "reddish"}, "takes Color"),
    ("Props/Lamp", {"shadow_opacity": 2}, "from 0 to 1"),
    ("Props/Lamp", {"light_energy": "nan"}, "light_energy takes"),
    ("Props/Lamp", {"omni_shadow_mode": 7}, "one of 0 (Dual Paraboloid), 1 (Cube)"),
    ("Props/Lamp", {"name": "New"}, "Use rename_node"),
    ("Hero", {"health": 101}, "from 0 to 100"),
    ("Hero", {"health": 1.5}, "takes int"),
    ("Hero", {"whole": 2**63}, "64-bit"),
    ("Hero", {"text": "a\0b"}, "U+0000"),
    ("Hero", {"unsaved": 1}, "no property 'unsaved'"),
    ("Hero", {"target": "Hud"}, "takes a Node3D, not a CanvasLayer"),
    ("Hero", {"waypoints": [[1, 2, 3], 4]}, "waypoints[1] takes Vector3"),
    ("Hero", {"materials": [{"type": "BoxMesh"}]}, "takes a Material, not a BoxMesh"),
    ("Hero", {"metadata/b": {"type": "PackedByteArray", "value": [256]}}, "fit a PackedByteArray"),
    ("Hero", {"metadata/drops": {"boss": {1: "coin"}}}, '{"type": "Dictionary", "value": [[1, ...], ...]}'),
    ("Hero", {"script": {"type": "GDScript", "source_code": "@tool"}}, "must be a file"),
    ("Hud", {"script": "res://actor.gd"}, "extends Node3D"),
    ("Floor", {"mesh": {"type": "BoxMash"}}, "Did you mean 'BoxMesh'?"),
    ("Floor", {"mesh": {"type": "MissingResource"}}, "a class that this Godot lacks"),
    ("Floor", {"mesh": "res://crate.tscn"}, "takes a Mesh, not a PackedScene"),
    ("Floor", {"material_override": {"albedo_color": "red"}}, "StandardMaterial3D"),
    ("Animations", {"assigned_animation": "bob"}, "does not save"),
    ("Hud/Menu/Play", {"position": [5, 5]}, "container would overwrite"),
]


def test_a_value_that_does_not_fit_is_refused_with_the_reason(godot, executor):
    godot.expected_errors = ["Animation not found"]  # as assigned_animation gets its empty value back
    for path, properties, reason in REFUSALS:
        result = executor.run(
            "set_properties(args['path'], args['new'])", args={"path": path, "new": properties}
        )
        assert not result.ok and reason in result.error.message, (properties, result.text)
    godot.assert_saves_as(godot.baseline)


def test_a_number_and_its_text_are_two_keys(godot, run):
    pairs = {"type": "Dictionary", "value": [[1, "number"], ["1", "text"]]}
    texts = {"type": "Dictionary", "value": [["2", 0]]}
    given = {"metadata/both": pairs, "metadata/texts": texts, "metadata/codes": {"007": 0, "1e3": 0}}
    code = "set_properties('Hero', args); get_node('Hero', list(args)).properties"
    assert run(code, args=given) == given
    look = "var both = root.get_node('Hero').get_meta('both')\nreturn [both[1], both['1']]"
    assert godot.user(look) == ["number", "text"]


def test_a_misspelt_item_of_a_theme_gets_a_remark(executor):
    def text(items):
        code = "create_node('Panel', properties={'theme': {'type': 'Theme', **args}})"
        result = executor.run(code, args=items)
        assert result.ok, result.text
        return result.text

    assert "Did you mean 'font_color'?" in text({"CheckBox": {"colors": {"font_colour": "red"}}})
    fine = {"colors": {"font_color": "red", "icon_normal_color": "red"}, "font_sizes": {"font_size": 9}}
    assert "default theme" not in text({"CheckBox": fine, "Gauge": {"colors": {"font_colour": "red"}}})


def test_the_engines_own_objections_reach_the_script(godot, executor):
    godot.expected_errors = ["p_frame"]
    assert "Godot refused" in executor.run("create_node('Sprite2D', properties={'frame': 3})").error.message
    assert "Godot made value 100" in executor.run("create_node('HSlider', properties={'value': 150})").text


@pytest.mark.parametrize(
    ("mode", "lines"),
    [
        (
            "python",
            [
                "class OmniLight3D(Light3D):",
                "omni_shadow_mode: int = 1  # one of 0 Dual Paraboloid, 1 Cube",
                "shadow_opacity: float = 1.0  # >= 0, <= 1",
                "position: tuple[float, float, float] = [0.0, 0.0, 0.0]",
                "class Actor(Node3D):",
                "mood: int = 0  # one of 0 Calm, 5 Angry",
                "materials: list[Material]",
                "# signals: hurt(amount: int)",
                "Did you mean 'SpotLight3D'?",
            ],
        ),
        (
            "csharp",
            ["class OmniLight3D : Light3D {", "double omni_range = 5.0; // >= 0", "long health = 10;"],
        ),
    ],
)
def test_read_tools_describes_classes_in_the_scripts_language(executor, mode, lines):
    names = ["OmniLight3D", "Actor", "Spotlight3D"]
    text = Toolkit(executor, mode).call("read_tools", {"names": names}).text
    assert [line for line in lines if line not in text] == [], text
