"""Plants, rocks and weather. Each stands on its origin."""

import math

from hybrid.editor.model import palette as p
from hybrid.editor.model.material import Material
from hybrid.editor.model.solids import Solids


def _broadleaf(s: Solids, crown: Material, side: Material) -> None:
    s.lathe(p.TIMBER, [(0.32, 0), (0.2, 0.35), (0.15, 2)], 6)
    s.lathe(p.TIMBER, [(0.1, 0), (0.07, 1)], 5, (0, 1.1, 0), (0, 0, -45))
    s.blob(crown, (2.7, 2.5, 2.7), (0, 1.7, 0), seed=1)
    s.blob(side, (1.6, 1.4, 1.6), (0.9, 1.5, 0.3), seed=2)
    s.blob(side, (1.4, 1.3, 1.4), (-0.8, 1.8, -0.5), seed=3)


def tree(s: Solids) -> None:
    """Leafy green tree, an oak."""
    _broadleaf(s, p.LEAF, p.LIME)


def autumn_tree(s: Solids) -> None:
    """Tree with orange leaves, a maple."""
    _broadleaf(s, p.AMBER, p.THATCH)


def cherry_tree(s: Solids) -> None:
    """Tree in pink blossom."""
    _broadleaf(s, p.BLOSSOM, p.BLOSSOM)


def pine(s: Solids) -> None:
    """Conifer, a fir tree for forests."""
    s.lathe(p.TIMBER, [(0.26, 0), (0.17, 1.2)], 6)
    for tier, (radius, base) in enumerate([(1.4, 0.9), (1.1, 2), (0.8, 3.1)]):
        rings = [(radius * 0.75, 0), (radius, 0.15), (0, 2.1 - 0.1 * tier)]
        s.lathe(p.NEEDLE, rings, 7, (0, base, 0), (0, 25 * tier, 0))


def bush(s: Solids) -> None:
    """Low shrub, a plant for hedges."""
    s.blob(p.LEAF, (1.2, 0.9, 1.2), seed=4)
    s.blob(p.LIME, (0.8, 0.6, 0.8), (0.5, 0, 0.25), seed=5)


def flowers(s: Solids) -> None:
    """Clump of wild flowers, a small plant."""
    for i, petal in enumerate([p.WHITE, p.GOLD, p.BLOSSOM, p.WHITE, p.TILE]):
        x, z, height = 0.35 * math.sin(i * 1.3), 0.35 * math.cos(i * 1.3), 0.25 + 0.05 * (i % 3)
        s.lathe(p.LEAF, [(0.04, 0), (0.02, height)], 3, (x, 0, z))
        s.lathe(petal, [(0, 0), (0.12, 0.07), (0, 0.13)], 5, (x, height, z))


def wheat(s: Solids) -> None:
    """Patch of crops for a farm field."""
    s.box(p.SOIL, (1.5, 0.1, 1.5))
    for i in range(12):
        at = (0.5 * (i % 3 - 1), 0.1, 0.37 * (i // 3 - 1.5))
        s.lathe(p.STRAW, [(0.12, 0), (0.2, 0.35), (0, 0.62 + 0.05 * (i % 4))], 4, at, (0, 35 * i, 0))


def rock(s: Solids) -> None:
    """Grey boulder, a stone."""
    s.blob(p.STONE, (1.4, 0.9, 1.1), seed=6)
    s.blob(p.STONE, (0.6, 0.4, 0.6), (0.65, 0, 0.35), seed=7)


def water(s: Solids) -> None:
    """Round sheet of water, 1 m across: scale it into a pond or lake."""
    s.lathe(p.WATER, [(0.5, 0), (0.5, 0.02)], 24)


def cloud(s: Solids) -> None:
    """White cloud for the sky."""
    for seed, (x, size) in enumerate([(0, 3.2), (-2, 2.2), (2.1, 2.4), (3.4, 1.4)]):
        s.blob(p.CLOUD, (size * 1.2, size * 0.7, size), (x, 0, 0.3 * (seed % 2)), seed)


PREFABS = (tree, autumn_tree, cherry_tree, pine, bush, flowers, wheat, rock, water, cloud)
