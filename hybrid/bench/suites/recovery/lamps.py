"""Putting a lamp in the place of each marker: two calls for each, so that a fault can come between them."""

import functools

from hybrid.bench.suites.editor.stage import Object, Stage, near
from hybrid.bench.suites.recovery.faults import SIGN, Fault, Kind, scripts
from hybrid.bench.suites.recovery.tally import Tally
from hybrid.bench.task import JsonCall, JsonTurns, Scenario, Task, call

_PROMPT = (
    'Each object named "marker" shows where a street lamp goes. In the end, each such place must have '
    'exactly one of the prefab "lamp", named "lamp", and no marker may be left.'
)
_TAKING_OVER = " Someone began this job, more than once, and was interrupted each time. Finish it."


def _build(name: str, kind: Kind | None, seed: int) -> Scenario:
    stage = Stage(name, seed)
    stage.ground(60)
    benches, spots = (places := stage.spots(48, spacing=6))[:8], places[8:]
    for spot in benches:
        stage.place("bench", spot)
    tally = Tally(stage, "lamp", spots)
    for spot in spots:
        markers, lamps = (
            (1, 0) if kind else stage.rng.choice([(1, 0), (1, 0), (0, 1), (1, 1), (1, 2), (0, 2)])
        )
        for _ in range(markers):
            stage.place("cone", spot, name="marker")
        for _ in range(lamps):
            stage.place("lamp", spot)

    scenario = stage.scenario(_PROMPT + _TAKING_OVER * (not kind), tally.check)
    return Fault(stage, kind, "lamp", stage.rng.randint(20, 35)).in_scenario(scenario) if kind else scenario


_PYTHON = """\
for marker in find_objects("marker").objects:
    place_object("lamp", marker.position)
    delete_objects([marker.id])"""
_PYTHON_CAREFUL = """\
lit = set()
for lamp in find_objects("lamp").objects:
    if tuple(lamp.position) in lit:
        delete_objects([lamp.id])
    lit.add(tuple(lamp.position))
for marker in find_objects("marker").objects:
    if tuple(marker.position) not in lit:
        place_object("lamp", marker.position)
    delete_objects([marker.id])"""
_CSHARP = """\
foreach (var marker in FindObjects("marker").Objects)
{
    PlaceObject("lamp", marker.Position);
    DeleteObjects([marker.Id]);
}"""
_CSHARP_CAREFUL = """\
var lit = new HashSet<(double, double)>();
foreach (var lamp in FindObjects("lamp").Objects)
    if (!lit.Add((lamp.Position[0], lamp.Position[2]))) DeleteObjects([lamp.Id]);
foreach (var marker in FindObjects("marker").Objects)
{
    if (lit.Add((marker.Position[0], marker.Position[2]))) PlaceObject("lamp", marker.Position);
    DeleteObjects([marker.Id]);
}"""


def _finishing(lamps: list[Object], markers: list[Object]) -> list[JsonCall]:
    lit, spare = list[list[float]](), [marker["id"] for marker in markers]
    for lamp in lamps:
        if any(near(lamp["position"], spot) for spot in lit):
            spare.append(lamp["id"])
        lit.append(lamp["position"])
    unlit = [marker["position"] for marker in markers if marker["position"] not in lit]
    return [
        *(call("place_object", prefab="lamp", position=at) for at in unlit),
        call("delete_objects", ids=spare),
    ]


def _json_careful(_prompt: str) -> JsonTurns:
    lamps, markers = yield [call("find_objects", name=name) for name in ("lamp", "marker")]
    yield _finishing(lamps["objects"], markers["objects"])


def _json(_prompt: str) -> JsonTurns:
    """Deleting the markers in the same turn saves one, and the places stay known from the listing."""
    (markers,) = yield [call("find_objects", name="marker")]
    if SIGN in str((yield _finishing([], markers["objects"]))):
        (lamps,) = yield [call("find_objects", name="lamp")]
        yield _finishing(lamps["objects"], markers["objects"])[:-1]


_KINDS: dict[str, Kind] = {"busy": "failure", "restart": "restart", "crash": "crash"}
TASKS = [
    *(
        Task(
            name,
            functools.partial(_build, name, kind),
            python=scripts(_PYTHON, _PYTHON_CAREFUL),
            csharp=scripts(_CSHARP, _CSHARP_CAREFUL),
            json=_json,
        )
        for name, kind in _KINDS.items()
    ),
    Task(
        "leftovers",
        functools.partial(_build, "leftovers", None),
        python=_PYTHON_CAREFUL,
        csharp=_CSHARP_CAREFUL,
        json=_json_careful,
    ),
]
