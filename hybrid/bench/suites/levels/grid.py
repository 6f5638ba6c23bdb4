"""Cells of a square grid, as (x, z)."""

import random
from collections.abc import Collection

Cell = tuple[int, int]
SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""+Z, +X, -Z and -X: each is the one before, turned by a yaw of 90 degrees."""


def neighbours(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dz) for dx, dz in SIDES]


def maze(rng: random.Random, columns: int, rows: int, loops: int) -> set[Cell]:
    """Connected paths one cell wide, with junctions at even coordinates."""
    cells, trail = {(0, 0)}, [(0, 0)]
    links = [((x, z), (x + dx, z + dz)) for x in range(columns) for z in range(rows) for dx, dz in SIDES[:2]]
    while trail:
        x, z = trail[-1]
        ahead = [(a, b) for a, b in neighbours((x, z)) if 0 <= a < columns and 0 <= b < rows]
        if unseen := [(a, b) for a, b in ahead if (2 * a, 2 * b) not in cells]:
            trail.append(step := rng.choice(unseen))
            cells |= {(2 * step[0], 2 * step[1]), (x + step[0], z + step[1])}
        else:
            trail.pop()
    inside = [(x + a, z + b) for (x, z), (a, b) in links if a < columns and b < rows]
    return cells | set(rng.sample([cell for cell in inside if cell not in cells], loops))


def as_rows(signs: dict[Cell, str]) -> list[str]:
    """A text map that starts at (0, 0)."""
    width, depth = (max(axis) + 1 for axis in zip(*signs, strict=True))
    return ["".join(signs.get((x, z), ".") for x in range(width)) for z in range(depth)]


def cell_at(position: list[float], size: float) -> Cell:
    return round(position[0] / size), round(position[2] / size)


def steps_from(start: Cell, cells: Collection[Cell]) -> dict[Cell, int]:
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for other in neighbours(cell):
            if other in cells and other not in steps:
                steps[other] = steps[cell] + 1
                queue.append(other)
    return steps
