"""The game's three levels, whose measures a seed chooses."""

import random
from collections.abc import Iterator

from hybrid.sources.attach.godot.scenes.comparison import compare
from hybrid.sources.attach.godot.scenes.document import read

_HUD = """[node name="Hud" type="CanvasLayer" parent="."]
script = ExtResource("hud")

[node name="Coins" type="Label" parent="Hud"]
offset_left = 16.0
offset_top = 12.0"""


class _Level:
    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._shapes: list[str] = []
        self._nodes = ['[node name="Level" type="Node2D"]']

    def put(self, name: str, x: int, y: int) -> None:
        """An instance of the scene whose file is named as `name` is without its number."""
        file = name.rstrip("0123456789").lower()
        self._files[file] = f'type="PackedScene" path="res://{file}.tscn"'
        self._nodes.append(
            f'[node name="{name}" parent="." instance=ExtResource("{file}")]\nposition = Vector2({x}, {y})'
        )

    def block(self, name: str, left: int, top: int, width: int, height: int = 200) -> None:
        x, y = width / 2, height / 2
        self._shapes.append(
            f'[sub_resource type="RectangleShape2D" id="{name}"]\nsize = Vector2({width}, {height})'
        )
        self._nodes += [
            f'[node name="{name}" type="StaticBody2D" parent="."]\n'
            f"position = Vector2({left + x:g}, {top + y:g})",
            f'[node name="Shape" type="CollisionShape2D" parent="{name}"]\nshape = SubResource("{name}")',
            f'[node name="Look" type="Polygon2D" parent="{name}"]\ncolor = Color(0.4, 0.4, 0.45, 1)\n'
            f"polygon = PackedVector2Array({-x:g}, {-y:g}, {x:g}, {-y:g}, {x:g}, {y:g}, {-x:g}, {y:g})",
        ]

    def add_hud(self) -> None:
        self._files["hud"] = 'type="Script" path="res://hud.gd"'
        self._nodes.append(_HUD)

    def __str__(self) -> str:
        files = [f'[ext_resource {about} id="{id}"]' for id, about in self._files.items()]
        return "\n\n".join(["[gd_scene format=3]", "\n".join(files), *self._shapes, *self._nodes]) + "\n"


def scenes(chance: random.Random) -> dict[str, str]:
    levels = {"level.tscn": _playground(chance), "course.tscn": _course(chance), "chasm.tscn": _chasm(chance)}
    return {name: str(level) for name, level in levels.items()}


def _playground(chance: random.Random) -> _Level:
    level = _Level()
    level.block("Ground", -300, 0, 1000)
    level.block("FarGround", 1100, 0, 700)
    level.block("Ledge", 260, -70, chance.randrange(160, 220, 2), 16)
    level.block("Fence", 1400, -48, 4, 48)
    level.put("Player", 0, -16)
    for number in range(3):
        level.put(f"Coin{number + 1}", 100 + 50 * number, -16)
    level.put("Spikes", chance.randrange(540, 600), -6)
    level.put("Walker", 320, -82)
    level.put("Lift", 750, 8)
    level.put("Goal", 1700, -32)
    level.add_hud()
    return level


def _course(chance: random.Random) -> _Level:
    level, step, gap = _Level(), chance.randint(90, 102), chance.randrange(250, 270, 2)
    level.block("Ground", -400, 0, 700)
    level.block("Balcony", -340, -130, 120, 16)
    level.block("Step", 300, -step, 300, 200 + step)
    level.block("Island", 600 + gap, -step, 200, 200 + step)
    level.put("Player", 0, -16)
    level.put("Goal", 770 + gap, -step - 32)
    return level


def _chasm(chance: random.Random) -> _Level:
    level, width, rise = _Level(), chance.randrange(800, 850, 2), chance.randint(170, 200)
    level.block("Ground", -200, 0, 400)
    level.block("Cliff", 200 + width, -rise, 160, 200 + rise)
    level.put("Player", 0, -16)
    level.put("Goal", 330 + width, -rise - 32)
    return level


def moved(before: str, after: bytes, name: str) -> Iterator[str]:
    """Faults a change to what the level held. The player's jump may be set on its instance."""
    for change in compare(read(before.encode(), name), read(after, name)):
        keys = set(change.values) - {"jump_speed", "gravity"}
        if change.kind == "removed" or (change.kind == "changed" and keys):
            yield f"{change.name} was {change.kind}"
        elif change.kind == "added" and name == "course.tscn":
            yield f"{change.name} was added"
