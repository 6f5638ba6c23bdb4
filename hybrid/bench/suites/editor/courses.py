"""A course of platforms that a player can jump along."""

import itertools
import math
from collections.abc import Collection, Iterator

from hybrid.bench.suites.editor.stage import Stage, apart, near, some
from hybrid.bench.task import JsonTurns, Scenario, Task, call


def _jumps(seed: int) -> Scenario:
    stage = Stage("jumps", seed)
    start = [stage.jitter(10), 0, stage.jitter(10)]
    places, heading = [start], stage.rng.uniform(0, math.tau)
    for _ in range(3):
        (x, y, z), length = places[-1], stage.rng.uniform(30, 40)
        heading += stage.rng.uniform(0.6, 1.2)
        step = [length * math.cos(heading), stage.rng.randint(1, 4), length * math.sin(heading)]
        places.append([round(x + step[0]), y + step[1], round(z + step[2])])
    islands = [stage.place("platform", at, name=f"island {n}") for n, at in enumerate(places, 1)]

    def check() -> Iterator[str]:
        yield from stage.collateral(added=None)
        added = stage.added()
        yield from some(
            "additions are not plain platforms",
            (new["prefab"] != "platform" or not near(new["scale"], [1, 1, 1]) for new in added),
        )
        spots = {new["id"]: new["position"] for new in [*added, *map(stage.get, islands)]}
        pairs = [(a, b) for a, b in itertools.permutations(spots, 2) if math.dist(spots[a], spots[b]) < 12]
        jumps = {(a, b): stage.call("check_jump", from_id=a, to_id=b) for a, b in pairs}
        yield from some("platforms are too close", (a < b and j["gap"] < 1.45 for (a, b), j in jumps.items()))

        def reached(start: str, without: Collection[str] = ()) -> set[str]:
            moves = [(a, b) for (a, b), jump in jumps.items() if jump["feasible"] and b not in without]
            found = {start}
            while further := {b for a, b in moves if a in found} - found:
                found |= further
            return found

        legs = list(itertools.pairwise(islands))
        yield from some(
            "islands cannot be reached from the one before", (b not in reached(a) for a, b in legs)
        )
        # A jump may cut the corner at an island, so the platforms beside it count as the island.
        beside = {a: [id for id in spots if apart(spots[id], spots[a]) < 8] for a, _ in legs}
        skipped = (b in reached(islands[0], without=beside[a]) for a, b in legs[1:])
        yield from some("islands can be reached out of order", skipped)

    prompt = (
        'Link "island 1" to "island 4", in order, by a jump course of the 2 x 2 m prefab "platform", '
        "unscaled. Leave a gap of at least 1.5 m between any two, seen from above. Every jump must be "
        "feasible for the editor's default player, who clears a gap of 3.6 m while rising 1 m."
    )
    return stage.scenario(prompt, check)


_PYTHON = """\
import math
islands = sorted(find_objects(name="island *").objects, key=lambda o: o.name)
for a, b in zip(islands, islands[1:]):
    n = math.ceil(math.dist(a.position, b.position) / 5.4)
    duplicate_object(a.id, [(q - p) / n for p, q in zip(a.position, b.position)], n - 1, name="step")"""
_CSHARP = """\
var islands = FindObjects(name: "island *").Objects.OrderBy(o => o.Name).ToArray();
foreach (var (a, b) in islands.Zip(islands.Skip(1)))
{
    var way = a.Position.Zip(b.Position, (p, q) => q - p).ToArray();
    var n = (int)Math.Ceiling(Math.Sqrt(way.Sum(d => d * d)) / 5.4);
    DuplicateObject(a.Id, way.Select(d => d / n), n - 1, name: "step");
}"""


def _json(_prompt: str) -> JsonTurns:
    (found,) = yield [call("find_objects", name="island *")]
    calls = []
    for a, b in itertools.pairwise(sorted(found["objects"], key=lambda island: island["name"])):
        count = math.ceil(math.dist(a["position"], b["position"]) / 5.4)
        offset = [round((q - p) / count, 2) for p, q in zip(a["position"], b["position"], strict=True)]
        calls.append(call("duplicate_object", id=a["id"], offset=offset, count=count - 1, name="step"))
    yield calls


TASKS = [
    Task(
        "jumps",
        _jumps,
        python=_PYTHON,
        csharp=_CSHARP,
        json=_json,
        reads=["find_objects", "duplicate_object"],
    )
]
