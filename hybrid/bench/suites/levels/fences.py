"""Fences around fields of any shape."""

from collections.abc import Collection, Iterator

from hybrid.bench.suites.editor.stage import Object, Stage, near, some
from hybrid.bench.suites.levels.grid import SIDES, Cell, as_rows, cell_at, neighbours
from hybrid.bench.task import JsonTurns, Scenario, Task, call


def _edges(plots: Collection[Cell]) -> set[Cell]:
    """The middle of each outer edge, in metres. A plot is 2 m wide."""
    return {(2 * x + dx, 2 * z + dz) for x, z in plots for dx, dz in SIDES if (x + dx, z + dz) not in plots}


def _build(seed: int) -> Scenario:
    stage = Stage("fences", seed)
    stage.call("create_terrain", size=[60, 60], center=[25, 0, 25], cells=4, name="ground")
    plots = [
        (x + stage.rng.randrange(3), z + stage.rng.randrange(3)) for x in (3, 11, 19) for z in (3, 11, 19)
    ]
    while len(plots) < 170:
        cell = stage.rng.choice(neighbours(stage.rng.choice(plots)))
        if cell not in plots and all(0 < at < 25 for at in cell):
            plots.append(cell)
    stage.call("place_tiles", rows=as_rows(dict.fromkeys(plots, "#")), legend={"#": "wheat"}, tile_size=2)
    edges = _edges(plots)

    def edge_of(fence: Object) -> Cell | None:
        (x, z), turns = cell_at(fence["position"], 1), round(fence["rotation"][1] / 90)
        pose = {"position": [x, 0, z], "rotation": [0, 90 * turns, 0], "scale": [1, 1, 1]}
        stands = fence["prefab"] == "fence" and all(near(fence[key], value) for key, value in pose.items())
        return (x, z) if stands and turns % 2 == z % 2 else None

    def check() -> Iterator[str]:
        yield from stage.collateral(added=len(edges))
        fenced = set(map(edge_of, stage.added()))
        yield from some("edges have no fence along them", (edge not in fenced for edge in edges))

    prompt = (
        'Each object named "wheat" is the middle of a 2 x 2 m plot, and plots that share an edge form a '
        'field. Fence the fields: put one "fence" on the middle of each edge of a plot that no other plot '
        "shares, running along that edge. The prefab is 2 m long, and runs along Z."
    )
    return stage.scenario(prompt, check)


_PYTHON = """\
plots = {(round(o.position[0]), round(o.position[2])) for o in find_objects("wheat", limit=10000).objects}
for x, z in plots:
    for dx, dz in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        if (x + 2 * dx, z + 2 * dz) not in plots:
            place_object("fence", [x + dx, 0, z + dz], [0, 90 * dz, 0])"""
_CSHARP = """\
var plots = FindObjects("wheat", limit: 10000).Objects
    .Select(o => (o.Position[0], o.Position[2])).ToHashSet();
foreach (var (x, z) in plots)
    foreach (var (dx, dz) in new[] { (1, 0), (-1, 0), (0, 1), (0, -1) })
        if (!plots.Contains((x + 2 * dx, z + 2 * dz)))
            PlaceObject("fence", [x + dx, 0, z + dz], [0, 90 * dz, 0]);"""


def _json(_prompt: str) -> JsonTurns:
    """The cheapest way without code: draw the edges as one text map."""
    (found,) = yield [call("find_objects", name="wheat", limit=10_000)]
    edges = _edges({cell_at(plot["position"], 2) for plot in found["objects"]})
    rows = [row.rstrip(".") for row in as_rows({edge: "|-"[edge[1] % 2] for edge in edges})]
    yield [call("place_tiles", rows=rows, legend={"|": "fence", "-": "fence"}, yaws={"-": 90})]


TASK = Task("fences", _build, python=_PYTHON, csharp=_CSHARP, json=_json)
