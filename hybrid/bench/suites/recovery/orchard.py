"""Three bulk calls, one of which fails when it has done half its work."""

import itertools
from typing import Any

from hybrid.bench.suites.editor.stage import Stage
from hybrid.bench.suites.recovery.faults import SIGN, Fault, scripts
from hybrid.bench.suites.recovery.tally import Tally
from hybrid.bench.task import JsonTurns, Scenario, Task, call

_GRID: dict[str, Any] = {"prefab": "tree", "columns": 6, "rows": 5, "spacing": [3, 3]}


def _build(seed: int) -> Scenario:
    stage = Stage("orchard", seed)
    stage.ground(110)
    corners = [[x + stage.rng.randint(-3, 3), 0, stage.rng.randint(-30, 15)] for x in (-40, -10, 20)]
    for corner in corners:
        stage.call("create_group", name="corner", position=corner)
    steps = list(itertools.product(range(0, 18, 3), range(0, 15, 3)))
    tally = Tally(stage, "tree", [[x + dx, 0, z + dz] for x, _, z in corners for dx, dz in steps])
    prompt = (
        'Plant an orchard of the prefab "tree" at each object named "corner": 6 columns along +X and 5 rows '
        'along +Z, 3 m apart, with the first tree on the corner. Leave the trees named "tree".'
    )
    scenario = stage.scenario(prompt, tally.check)
    return Fault(stage, "failure", "tree", stage.rng.randint(38, 52)).in_scenario(scenario)


_PYTHON = """\
for corner in find_objects("corner").objects:
    place_grid("tree", corner.position, 6, 5, [3, 3])"""
_PYTHON_CLEARING = 'delete_objects([tree.id for tree in find_objects("tree").objects])\n'
_CSHARP = """\
foreach (var corner in FindObjects("corner").Objects)
    PlaceGrid("tree", corner.Position, 6, 5, [3, 3]);"""
_CSHARP_CLEARING = 'DeleteObjects(FindObjects("tree").Objects.Select(tree => tree.Id).ToList());\n'


def _json(_prompt: str) -> JsonTurns:
    (corners,) = yield [call("find_objects", name="corner")]
    planting = [call("place_grid", origin=corner["position"], **_GRID) for corner in corners["objects"]]
    if SIGN in str((yield planting)):
        yield [call("delete_objects", ids=["tree*"]), *planting]


TASK = Task(
    "orchard",
    _build,
    python=scripts(_PYTHON, _PYTHON_CLEARING + _PYTHON),
    csharp=scripts(_CSHARP, _CSHARP_CLEARING + _CSHARP),
    json=_json,
)
