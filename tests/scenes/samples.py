"""A small scene as text, and ways to vary it."""

from hybrid.sources.attach.godot.scenes.comparison import compare
from hybrid.sources.attach.godot.scenes.document import read

LEVEL = """[gd_scene format=3 uid="uid://level"]

[ext_resource type="PackedScene" uid="uid://coin" path="res://coin.tscn" id="1_coin"]
[ext_resource type="Script" path="res://hero.gd" id="2_hero"]

[sub_resource type="StandardMaterial3D" id="StandardMaterial3D_paint"]
albedo_color = Color(1, 0, 0, 1)

[sub_resource type="BoxMesh" id="BoxMesh_floor"]
material = SubResource("StandardMaterial3D_paint")
size = Vector3(20, 1, 20)

[sub_resource type="Animation" id="Animation_glows"]
tracks/0/type = "value"
tracks/0/path = NodePath("Props/Lamp:light_energy")

[sub_resource type="AnimationLibrary" id="AnimationLibrary_moves"]
_data = {
&"glow": SubResource("Animation_glows")
}

[node name="Level" type="Node3D" unique_id=1]

[node name="Floor" type="MeshInstance3D" parent="." unique_id=2 groups=["ground"]]
mesh = SubResource("BoxMesh_floor")

[node name="Props" type="Node3D" parent="." unique_id=3]

[node name="Lamp" type="OmniLight3D" parent="Props" unique_id=4]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 3, 0)
light_energy = 2.0

[node name="Coin" parent="Props" unique_id=5 instance=ExtResource("1_coin")]

[node name="Hero" type="Node3D" parent="." unique_id=6]
script = ExtResource("2_hero")
editor_description = "Two lines,
[node name=\\"Not\\"] SubResource(\\"real\\")"
target = NodePath("../Props/Lamp")

[node name="Player" type="AnimationPlayer" parent="." unique_id=7]
libraries/ = SubResource("AnimationLibrary_moves")

[node name="Tiles" type="TileMapLayer" parent="." unique_id=8]
tile_map_data = PackedByteArray(0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

[connection signal="taken" from="Props/Coin" to="Hero" method="on_coin"]
"""

SETTINGS = """; A comment of Godot's.

config_version=5

[application]

config/name="Game"

[editor_plugins]

enabled=PackedStringArray("res://addons/a/plugin.cfg")
"""


def varied(text, *replacements):
    for old, new in replacements:
        assert old in text, old
        text = text.replace(old, new)
    return text


def with_node(heading, *values):
    """A replacement that adds a last node."""
    return "\n[connection", "\n".join(["", f"[node {heading}]", *values, "", "[connection"])


def with_tiles(*columns):
    cells = "".join(f", {column}, 0, 0, 0, 0, 0, {tile}, 0, 0, 0, 0, 0" for column, tile in columns)
    return "PackedByteArray(0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0", f"PackedByteArray(0, 0{cells}"


def document(text, name="level.tscn"):
    return read(text.encode(), name)


def differences(old, new, name="level.tscn"):
    return {(e.kind, e.name): dict(e.values) for e in compare(document(old, name), document(new, name))}
