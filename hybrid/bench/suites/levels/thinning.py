"""Thinning a crowded wood, and felling no tree without need."""

import itertools
from collections.abc import Iterator

from hybrid.bench.suites.editor.stage import TOLERANCE, Object, Stage, apart, some
from hybrid.bench.task import JsonTurns, Scenario, Task, call

_GAP = 3


def _build(seed: int) -> Scenario:
    stage = Stage("thinning", seed)
    stage.ground(100)
    old = [stage.place("tree", spot, "protected") for spot in stage.spots(30, spacing=8)]
    young = [stage.place("tree", [stage.jitter(48), 0, stage.jitter(48)]) for _ in range(470)]
    spots = {id: found["position"] for id, found in stage.everything().items() if id in {*old, *young}}

    def check() -> Iterator[str]:
        yield from stage.collateral(removed=young)
        now = stage.everything()
        left = [spot for id, spot in spots.items() if id in now]
        gaps = itertools.starmap(apart, itertools.combinations(left, 2))
        yield from some("pairs of trees are too close", (gap < _GAP - TOLERANCE for gap in gaps))
        felled = (spot for id, spot in spots.items() if id not in now)
        roomy = (all(apart(spot, other) > _GAP + TOLERANCE for other in left) for spot in felled)
        yield from some("trees were felled without need", roomy)

    prompt = (
        'This wood is too dense. Delete objects named "tree" until no two stand closer than 3 m. Keep all '
        'that are tagged "protected", move none, and delete none without need: each one that you delete must '
        "be within 3 m of one that stays."
    )
    return stage.scenario(prompt, check)


_PYTHON = """\
import math
kept, felled = [], []
for tree in sorted(find_objects("tree", limit=10000).objects, key=lambda o: "protected" not in o.tags):
    crowded = any(math.dist(tree.position, other.position) < 3 for other in kept)
    (felled if crowded else kept).append(tree)
delete_objects([tree.id for tree in felled])"""
_CSHARP = """\
List<SceneObject> kept = [], felled = [];
foreach (var tree in FindObjects("tree", limit: 10000).Objects.OrderBy(o => !o.Tags.Contains("protected")))
{
    var crowded = kept.Any(o => o.Position.Zip(tree.Position, (p, q) => (p - q) * (p - q)).Sum() < 9);
    (crowded ? felled : kept).Add(tree);
}
return DeleteObjects(felled.Select(tree => tree.Id).ToList());"""


def _json(_prompt: str) -> JsonTurns:
    (found,) = yield [call("find_objects", name="tree", limit=10_000)]
    kept, felled = list[Object](), list[Object]()
    for tree in sorted(found["objects"], key=lambda tree: "protected" not in tree["tags"]):
        crowded = any(apart(tree["position"], other["position"]) < _GAP for other in kept)
        (felled if crowded else kept).append(tree)
    yield [call("delete_objects", ids=[tree["id"] for tree in felled])]


TASK = Task("thinning", _build, python=_PYTHON, csharp=_CSHARP, json=_json)
