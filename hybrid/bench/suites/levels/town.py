"""A town's streets from a road kit, whose tiles must join up."""

import string
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from hybrid.bench.suites.editor.stage import Object, Stage, near, some
from hybrid.bench.suites.levels.grid import SIDES, Cell, as_rows, cell_at, maze, neighbours
from hybrid.bench.task import JsonTurns, Scenario, Task, call
from hybrid.editor import Editor
from hybrid.executor import Executor

_SIZE = 4
_KIT = {
    "road_end": (0,),
    "road_straight": (0, 2),
    "road_corner": (0, 1),
    "road_tee": (0, 1, 2),
    "road_cross": (0, 1, 2, 3),
}
"""The sides on which each tile is open, as places in SIDES."""


def _write_kit(folder: Path) -> None:
    editor = Editor()
    with Executor(editor.registry) as executor:
        for name, sides in _KIT.items():
            executor.call("clear_scene")
            for x, z in [(0, 0), *(SIDES[side] for side in sides)]:
                arm = {"center": [1.6 * x, 0.1, 1.6 * z], "size": [2.4 - 1.6 * abs(x), 2.4 - 1.6 * abs(z)]}
                executor.call("create_floor", {**arm, "thickness": 0.1})
            editor.save(folder / f"{name}.glb")


def _open_sides(cell: Cell, streets: Collection[Cell]) -> frozenset[int]:
    return frozenset(side for side, other in enumerate(neighbours(cell)) if other in streets)


def _turned(prefab: str, turns: int) -> frozenset[int]:
    return frozenset((side + turns) % 4 for side in _KIT[prefab])


def _build(seed: int) -> Scenario:
    kit = tempfile.TemporaryDirectory()
    _write_kit(Path(kit.name))
    stage = Stage("town", seed, assets=kit)
    streets = maze(stage.rng, 12, 10, loops=25)
    stage.call("create_terrain", size=[100, 84], center=[44, 0, 36], cells=4, name="ground")
    plan = stage.make("create_group", name="plan")
    stage.call("set_property", ids=[plan], key="map", value=as_rows(dict.fromkeys(streets, "#")))

    def joins(tile: Object) -> bool:
        (x, z), turns = cell_at(tile["position"], _SIZE), round(tile["rotation"][1] / 90)
        pose = {"position": [_SIZE * x, 0, _SIZE * z], "rotation": [0, 90 * turns, 0], "scale": [1, 1, 1]}
        stands = tile["prefab"] in _KIT and all(near(tile[key], value) for key, value in pose.items())
        return stands and _turned(tile["prefab"], turns) == _open_sides((x, z), streets)

    def check() -> Iterator[str]:
        yield from stage.collateral(added=len(streets))
        tiles = stage.added()
        paved = {cell_at(tile["position"], _SIZE) for tile in tiles}
        yield from some("street cells have no tile", (cell not in paved for cell in streets))
        yield from some("tiles do not join their neighbours", (not joins(tile) for tile in tiles))

    prompt = (
        'The property "map" of the object "plan" is a street map. Put one road tile on each "#": that of row '
        "r and column c goes at [4c, 0, 4r]. Every tile must be open towards each neighbouring street cell, "
        "and nowhere else. Unturned, road_end is open to +Z, road_straight to +Z and -Z, road_corner to +Z "
        "and +X, road_tee to +Z, +X and -Z, and road_cross to all four. A yaw of 90 degrees turns +Z to +X."
    )
    return stage.scenario(prompt, check)


_PYTHON = """\
rows = get_object("plan").properties["map"]
streets = {(x, z) for z, row in enumerate(rows) for x, c in enumerate(row) if c == "#"}
kit = {"end": [0], "straight": [0, 2], "corner": [0, 1], "tee": [0, 1, 2], "cross": [0, 1, 2, 3]}
fits = {frozenset((s + t) % 4 for s in sides): (k, t) for k, sides in kit.items() for t in range(4)}
for x, z in streets:
    around = [(x, z + 1), (x + 1, z), (x, z - 1), (x - 1, z)]
    kind, turns = fits[frozenset(i for i, c in enumerate(around) if c in streets)]
    place_object("road_" + kind, [4 * x, 0, 4 * z], [0, 90 * turns, 0])
len(streets)"""
_CSHARP = """\
string[] rows = GetObject("plan").Properties["map"].As<string[]>();
bool Street(int x, int z) => z >= 0 && z < rows.Length && x >= 0 && x < rows[z].Length && rows[z][x] == '#';
var fits = new Dictionary<int, (string, int)>();
foreach (var (kind, sides) in new[] { ("end", 1), ("straight", 5), ("corner", 3), ("tee", 7), ("cross", 15) })
    for (var t = 0; t < 4; t++) fits[(sides << t | sides >> 4 - t) & 15] = (kind, t);
for (var z = 0; z < rows.Length; z++)
    for (var x = 0; x < rows[z].Length; x++)
    {
        if (!Street(x, z)) continue;
        bool[] around = [Street(x, z + 1), Street(x + 1, z), Street(x, z - 1), Street(x - 1, z)];
        var (kind, turns) = fits[around.Select((open, i) => open ? 1 << i : 0).Sum()];
        PlaceObject("road_" + kind, [4 * x, 0, 4 * z], [0, 90 * turns, 0]);
    }"""


def _json(_prompt: str) -> JsonTurns:
    """The cheapest way without code: redraw the map with a letter for each tile and turn."""
    (plan,) = yield [call("get_object", id="plan")]
    rows = plan["properties"]["map"]
    streets = {(x, z) for z, row in enumerate(rows) for x, sign in enumerate(row) if sign == "#"}
    fits = {_turned(prefab, turns): (prefab, turns) for prefab in _KIT for turns in (3, 2, 1, 0)}
    letters = dict(zip(fits, string.ascii_lowercase, strict=False))
    yield [
        call(
            "place_tiles",
            rows=as_rows({cell: letters[_open_sides(cell, streets)] for cell in streets}),
            legend={letters[sides]: prefab for sides, (prefab, _) in fits.items()},
            tile_size=_SIZE,
            yaws={letters[sides]: 90 * turns for sides, (_, turns) in fits.items() if turns},
        )
    ]


TASK = Task("town", _build, python=_PYTHON, csharp=_CSHARP, json=_json)
