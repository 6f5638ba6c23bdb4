"""Buildings. Each stands on its origin, with its front towards +Z."""

import math

from hybrid.editor.model import palette as p
from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import Vec3, add, compose, transform
from hybrid.editor.model.solids import Solids


def _roof(s: Solids, material: Material, width: float, rise: float, depth: float, at: Vec3) -> None:
    """Two slopes of overlapping courses, with the ridge along Z."""
    half = width / 2
    pitch, slope = math.degrees(math.atan2(rise, half)), math.hypot(rise, half)
    for side in (-1, 1):
        for course in range(4):
            t = (course + 0.5) / 4 * 1.16
            centre = add(at, (side * half * t, rise * (1 - t), 0))
            s.box(material, (slope * 0.33, 0.14, depth), centre, (0, 0, -side * (pitch - 5)))
    s.box(material, (0.3, 0.2, depth + 0.1), add(at, (0, rise - 0.02, 0)))


def _window(s: Solids, at: Vec3, yaw: float = 0, shutters: Material | None = None) -> None:
    turn = (0.0, yaw, 0.0)
    s.box(p.TIMBER, (0.76, 0.86, 0.12), at, turn)
    for x in (-0.16, 0.16):
        s.box(p.GLOW, (0.26, 0.68, 0.16), transform(compose(at, turn), (x, 0.09, 0)), turn)
        if shutters:
            s.box(shutters, (0.26, 0.86, 0.1), transform(compose(at, turn), (x * 3.3, 0, 0)), turn)


def _door(s: Solids, at: Vec3, width: float = 0.9, height: float = 1.7) -> None:
    arch = [(-0.5, 0), (0.5, 0), (0.5, 0.8), (0.28, 1), (-0.28, 1), (-0.5, 0.8)]
    s.profile(p.TIMBER, [(x * (width + 0.2), y * (height + 0.1)) for x, y in arch], 0.16, at)
    s.profile(p.WOOD, [(x * width, y * height) for x, y in arch], 0.22, at)


def _hall(s: Solids, walls: Material, roof: Material, trim: Material, size: Vec3, rise: float) -> None:
    width, height, depth = size
    x, z = width / 2, depth / 2
    s.box(p.STONE, (width + 0.25, 0.35, depth + 0.25))
    s.profile(walls, [(-x, 0.35), (x, 0.35), (x, height), (0, height + rise), (-x, height)], depth)
    for corner in [(-x, -z), (-x, z), (x, z), (x, -z)]:
        s.box(trim, (0.22, height - 0.35, 0.22), (corner[0], 0.35, corner[1]))
    s.box(trim, (width + 0.1, 0.18, depth + 0.12), (0, height - 0.18, 0))
    _roof(s, roof, width, rise, depth + 0.8, (0, height, 0))


def _home(s: Solids, walls: Material, roof: Material, size: Vec3, rise: float) -> None:
    width, height, depth = size
    _hall(s, walls, roof, p.TIMBER, size, rise)
    _door(s, (-width / 4.5, 0.35, depth / 2))
    s.box(p.STONE, (1.3, 0.18, 0.7), (-width / 4.5, 0, depth / 2 + 0.3))
    _window(s, (width / 4.5, 1.1, depth / 2))
    for side in (-1, 1):
        _window(s, (0, height + 0.2, side * depth / 2))
        for level in (1.1, 3.1)[: 1 + (height > 4)]:
            for z in (-depth / 4.2, depth / 4.2):
                _window(s, (side * width / 2, level, z), 90, p.NEEDLE)
    s.box(p.STONE, (0.6, rise + 0.5, 0.6), (width / 4, height, -depth / 5))
    s.box(p.IRON, (0.74, 0.14, 0.74), (width / 4, height + rise + 0.5, -depth / 5))


def house(s: Solids) -> None:
    """Timber-framed home with a red roof, a building."""
    _home(s, p.PLASTER, p.TILE, (4, 2.7, 4.8), 2)


def cottage(s: Solids) -> None:
    """Small thatched house, a hut, a building."""
    _home(s, p.PLASTER, p.THATCH, (3.6, 2.4, 4), 1.9)


def inn(s: Solids) -> None:
    """Two-storey house with a blue roof, a tavern, a building."""
    _home(s, p.OCHRE, p.SLATE, (4.6, 4.5, 5.4), 2.2)
    s.box(p.TIMBER, (4.74, 0.2, 5.54), (0, 2.45, 0))
    for x in (-1.1, 1.1):
        _window(s, (x, 3.1, 2.7), shutters=p.TILE)


def barn(s: Solids) -> None:
    """Red farm building."""
    _hall(s, p.BARN, p.SLATE, p.PLASTER, (5, 3, 6.4), 2)
    s.box(p.PLASTER, (2.5, 2.3, 0.12), (0, 0.35, 3.2))
    for side in (-1, 1):
        s.box(p.BARN, (1.04, 2.05, 0.16), (side * 0.58, 0.45, 3.2))
        s.box(p.PLASTER, (0.12, 2.25, 0.2), (side * 1.08, 0.46, 3.2), (0, 0, side * 26))
    _window(s, (0, 3.3, 3.2))


def tower(s: Solids) -> None:
    """Round stone watchtower with a spire, a castle building."""
    s.lathe(p.STONE, [(2.1, 0), (1.8, 1), (1.65, 6), (2.1, 6.6)])
    s.lathe(p.PLASTER, [(2, 6.6), (2, 8.2)])
    s.lathe(p.SLATE, [(2.6, 8.1), (1.3, 9.6), (0, 12.4)])
    s.lathe(p.IRON, [(0.05, 12), (0.05, 13.6)], 4)
    s.profile(p.TILE, [(0, 12.8), (1.4, 13.2), (0, 13.6)], 0.05)
    _door(s, (0, 0, 1.86))
    for yaw in range(0, 360, 90):
        for radius, level in ((1.85, 7), (1.58, 3.8)):
            _window(s, transform(compose(rotation=(0, yaw, 0)), (0, level, radius)), yaw)


def windmill(s: Solids) -> None:
    """Mill with four sails, a farm building."""
    s.lathe(p.STONE, [(2.3, 0), (2.15, 1.2)])
    s.lathe(p.PLASTER, [(2.05, 1.2), (1.4, 6)])
    s.lathe(p.TIMBER, [(1.95, 3), (1.95, 3.2)])
    s.lathe(p.TILE, [(1.8, 5.9), (1.3, 7.1), (0, 8.2)])
    _door(s, (0, 0, 2.05))
    _window(s, (0, 3.6, 1.58))
    s.lathe(p.TIMBER, [(0.25, 0), (0.25, 1.2), (0, 1.45)], 6, (0, 6.3, 1.1), (90, 0, 0))
    for roll in range(25, 360, 90):
        hub, turn = (0, 6.3, 2.15), (0, 0, roll)
        s.box(p.TIMBER, (0.16, 4.4, 0.16), hub, turn)
        s.profile(p.CANVAS, [(0, 0.9), (0.8, 0.9), (1.15, 4.3), (0, 4.3)], 0.04, hub, turn)
        for y in (0.9, 2, 3.15, 4.25):
            s.profile(
                p.WOOD, [(0, y), (0.75 + y / 10, y), (0.75 + y / 10, y + 0.08), (0, y + 0.08)], 0.1, hub, turn
            )


def well(s: Solids) -> None:
    """Stone water well with a little roof."""
    s.lathe(p.STONE, [(1, 0), (0.9, 0.7), (1, 0.72), (1, 0.9), (0.7, 0.9), (0.7, 0.6)], 10)
    s.lathe(p.WATER, [(0.72, 0.6), (0.72, 0.7)], 10)
    for z in (-0.82, 0.82):
        s.box(p.TIMBER, (0.15, 1.9, 0.15), (0, 0.8, z))
    s.box(p.WOOD, (0.12, 0.12, 1.8), (0, 1.75, 0))
    s.lathe(p.WOOD, [(0.14, 1.2), (0.19, 1.5)], 6)
    _roof(s, p.TILE, 1.6, 0.6, 2.1, (0, 2.15, 0))


def stall(s: Solids) -> None:
    """Market stand with a striped awning, a shop."""
    s.box(p.WOOD, (2.3, 0.8, 0.9), (0, 0, 0.3))
    for x in (-1.15, 1.15):
        for z, height in ((-0.7, 2.4), (0.75, 1.95)):
            s.box(p.TIMBER, (0.1, height, 0.1), (x, 0, z))
    for i in range(7):
        cloth, x = (p.TILE, p.WHITE)[i % 2], (i - 3) * 0.38
        s.box(cloth, (0.38, 0.06, 2), (x, 2.15, 0.05), (17, 0, 0))
        s.box(cloth, (0.38, 0.22, 0.04), (x, 1.7, 1.02))
    for i, goods in enumerate([p.AMBER, p.LIME, p.BARN]):
        s.blob(goods, (0.6, 0.3, 0.55), ((i - 1) * 0.72, 0.78, 0.35), i)


PREFABS = (house, cottage, inn, barn, tower, windmill, well, stall)
