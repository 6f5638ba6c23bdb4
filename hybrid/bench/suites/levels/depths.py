"""Loot that gets better the further a player must walk for it."""

from collections import defaultdict
from collections.abc import Iterator

from hybrid.bench.suites.editor.stage import Stage, some
from hybrid.bench.suites.levels.grid import Cell, as_rows, cell_at, maze, steps_from
from hybrid.bench.task import JsonTurns, Scenario, Task, call


def _build(seed: int) -> Scenario:
    stage = Stage("depths", seed)
    cells = maze(stage.rng, 13, 13, loops=10)
    stage.call("place_tiles", rows=as_rows(dict.fromkeys(cells, "#")), legend={"#": "platform"}, tile_size=2)
    start, *spots = stage.rng.sample(sorted(cells), 51)
    stage.place("flag", [2 * start[0], 0.5, 2 * start[1]], name="entrance")
    steps = steps_from(start, cells)
    tiers = {stage.place("chest", [2 * x, 0.5, 2 * z]): 1 + steps[x, z] // 10 for x, z in spots}

    def check() -> Iterator[str]:
        yield from stage.collateral(changed=tiers, only="properties")
        wrong = (stage.get(id)["properties"] != {"tier": tier} for id, tier in tiers.items())
        yield from some("chests have the wrong tier", wrong)

    prompt = (
        'This maze is made of 2 x 2 m tiles named "platform". The player starts on the tile of the object '
        '"entrance", and a step leads to a tile that shares an edge. Set the property "tier" of each "chest" '
        "by the fewest steps to its tile: the number 1 for 0 to 9 steps, 2 for 10 to 19, and so on."
    )
    return stage.scenario(prompt, check)


_PYTHON = """\
def cell(o): return round(o.position[0] / 2), round(o.position[2] / 2)
tiles = {cell(o) for o in find_objects("platform", limit=10000).objects}
queue = [cell(get_object("entrance"))]
steps = {queue[0]: 0}
for x, z in queue:
    for other in ((x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)):
        if other in tiles and other not in steps:
            steps[other] = steps[x, z] + 1
            queue.append(other)
for chest in find_objects("chest").objects:
    set_property([chest.id], "tier", 1 + steps[cell(chest)] // 10)"""
_CSHARP = """\
(int, int) Cell(double[] p) => ((int)Math.Round(p[0] / 2), (int)Math.Round(p[2] / 2));
var tiles = FindObjects("platform", limit: 10000).Objects.Select(o => Cell(o.Position)).ToHashSet();
var steps = new Dictionary<(int, int), int> { [Cell(GetObject("entrance").Position)] = 0 };
for (var queue = new Queue<(int, int)>(steps.Keys); queue.Count > 0;)
{
    var (x, z) = queue.Dequeue();
    foreach (var other in new[] { (x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1) })
        if (tiles.Contains(other) && steps.TryAdd(other, steps[(x, z)] + 1)) queue.Enqueue(other);
}
foreach (var chest in FindObjects("chest").Objects)
    SetProperty([chest.Id], "tier", 1 + steps[Cell(chest.Position)] / 10);"""


def _json(_prompt: str) -> JsonTurns:
    (found,) = yield [call("find_objects", limit=10_000)]
    named, tiers = defaultdict[str, dict[Cell, str]](dict), defaultdict[int, list[str]](list)
    for thing in found["objects"]:
        named[thing["name"]][cell_at(thing["position"], 2)] = thing["id"]
    steps = steps_from(next(iter(named["entrance"])), named["platform"])
    for cell, id in named["chest"].items():
        tiers[1 + steps[cell] // 10].append(id)
    yield [call("set_property", ids=ids, key="tier", value=tier) for tier, ids in tiers.items()]


TASK = Task("depths", _build, python=_PYTHON, csharp=_CSHARP, json=_json)
