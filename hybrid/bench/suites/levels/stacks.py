"""Restacking a warehouse's crates, so that physics does not topple them."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hybrid.bench.suites.editor.stage import Object, Stage, near, some
from hybrid.bench.task import JsonTurns, Scenario, Task, call

_LISTING = {"name": "crate", "limit": 10_000, "include": ["properties"]}


def _restacked(crates: Iterable[Object]) -> dict[str, list[float]]:
    """Each crate's right position."""
    stacks = defaultdict(list)
    places: dict[str, list[float]] = {}
    for crate in sorted(crates, key=lambda crate: -crate["properties"]["mass"]):
        stacks[tuple(crate["position"][::2])].append(crate)
    for (x, z), stack in stacks.items():
        levels = itertools.accumulate((crate["scale"][1] for crate in stack), initial=0)
        places |= {crate["id"]: [x, round(y, 2), z] for crate, y in zip(stack, levels, strict=False)}
    return places


def _build(seed: int) -> Scenario:
    stage = Stage("stacks", seed)
    stage.call("create_floor", center=[0, 0, 0], size=[36, 36])
    for x, _, z in stage.spots(60, spacing=3):
        level = 0.0
        for mass in stage.rng.sample(range(5, 200), stage.rng.randint(3, 5)):
            height = stage.rng.choice([0.4, 0.6, 0.8, 1.2])
            crate = stage.place("cube", [x, round(level, 1), z], name="crate", scale=[1, height, 1])
            stage.call("set_property", ids=[crate], key="mass", value=mass)
            level += height
    crates = stage.call("find_objects", **_LISTING)["objects"]
    wanted = _restacked(crates)

    def check() -> Iterator[str]:
        yield from stage.collateral(changed=wanted, only="position")
        now = stage.everything()
        misplaced = (id in now and not near(now[id]["position"], place) for id, place in wanted.items())
        yield from some("crates are not where they belong", misplaced)

    prompt = (
        'The objects named "crate" stand in stacks on the floor, and each has a property "mass". Restack '
        "each stack where it is, by moving its crates: heaviest at the bottom, lightest on top, and each "
        "resting on the one below. A crate's origin is at its base, and its height is its Y scale."
    )
    return stage.scenario(prompt, check)


_PYTHON = """\
tops = {}
crates = find_objects("crate", limit=10000, include=["properties"]).objects
for crate in sorted(crates, key=lambda o: -o.properties["mass"]):
    x, _, z = crate.position
    y = tops.get((x, z), 0)
    set_transform(crate.id, [x, y, z])
    tops[x, z] = y + crate.scale[1]"""
_CSHARP = """\
var crates = FindObjects("crate", limit: 10000, include: ["properties"]).Objects;
foreach (var stack in crates.GroupBy(o => (o.Position[0], o.Position[2])))
{
    var y = 0.0;
    foreach (var crate in stack.OrderByDescending(o => (double)o.Properties["mass"]))
    {
        SetTransform(crate.Id, [stack.Key.Item1, y, stack.Key.Item2]);
        y += crate.Scale[1];
    }
}"""


def _json(_prompt: str) -> JsonTurns:
    """The cheapest way without code: one call for all the crates that move by the same distance."""
    (found,) = yield [call("find_objects", **_LISTING)]
    wanted, rises = _restacked(found["objects"]), defaultdict(list)
    for crate in found["objects"]:
        rises[round(wanted[crate["id"]][1] - crate["position"][1], 1)].append(crate["id"])
    yield [call("move_objects", ids=ids, offset=[0, rise, 0]) for rise, ids in rises.items() if rise]


TASK = Task("stacks", _build, python=_PYTHON, csharp=_CSHARP, json=_json)
