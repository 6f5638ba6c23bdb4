"""Changing what a Godot level already holds: its lights, and the shape of its tree."""

import math
from collections.abc import Iterator

from hybrid.bench.suites.editor.stage import some
from hybrid.bench.suites.godot.project import (
    SCENE,
    Level,
    Nodes,
    SceneText,
    collateral,
    level_task,
    parent_of,
)
from hybrid.bench.task import JsonTurns, call


def _lights(seed: int) -> Level:
    text, wanted = SceneText("lights", seed), dict[str, tuple[float, bool]]()
    text.node("Player", "Marker3D", player := text.spot(8))
    text.node("Sun", "DirectionalLight3D", properties={"shadow_enabled": "true"})
    for wing in ("East", "West", "Yard"):
        text.node(wing, "Node3D", base := text.spot(12))
        for number in range(12):
            at, energy = text.spot(14, 4), text.rng.randint(2, 16) / 2
            away = math.dist([a + b for a, b in zip(base, at, strict=True)], player)
            if abs(away - 12) > 0.2:  # a light on the line would test rounding
                settings = {"light_energy": energy, "shadow_enabled": text.rng.choice(["true", "false"])}
                wanted[text.node(f"{wing}/Lamp{number}", "OmniLight3D", at, settings)] = energy / 2, away < 12

    def check(before: Nodes, after: Nodes) -> Iterator[str]:
        yield from collateral(before, after, free=["light_energy", "shadow_enabled"])
        lights = [(after[path]["properties"], *aim) for path, aim in {**wanted, "Sun": (1, True)}.items()]
        yield from some(
            "lights have the wrong energy", (abs(now["light_energy"] - e) > 0.01 for now, e, _ in lights)
        )
        yield from some(
            "lights have the wrong shadows", (now["shadow_enabled"] != on for now, _, on in lights)
        )

    job = (
        "The level is too bright, and too slow. Halve the energy of every OmniLight3D. Those within 12 m of "
        'the node "Player" must cast shadows, and the other OmniLight3D nodes must not.'
    )
    return Level(text, job, check)


_LIGHTS_PYTHON = f"""\
import math
open_scene("{SCENE}")
player = get_node("Player", ["global_position"]).properties["global_position"]
for light in find_nodes(type="OmniLight3D").nodes:
    now = get_node(light.path, ["global_position", "light_energy"]).properties
    close = math.dist(now["global_position"], player) < 12
    set_properties(light.path, {{"light_energy": now["light_energy"] / 2, "shadow_enabled": close}})
save_scene()"""
_LIGHTS_CSHARP = f"""\
OpenScene("{SCENE}");
var player = GetNode("Player", ["global_position"]).Properties["global_position"].As<double[]>();
foreach (var light in FindNodes(type: "OmniLight3D").Nodes)
{{
    var now = GetNode(light.Path, ["global_position", "light_energy"]).Properties;
    var close = now["global_position"].As<double[]>().Zip(player, (p, q) => (p - q) * (p - q)).Sum() < 144;
    var half = (double)now["light_energy"] / 2;
    SetProperties(light.Path, new {{ light_energy = half, shadow_enabled = close }});
}}
SaveScene();"""


def _lights_json(_prompt: str) -> JsonTurns:
    _, player, found = yield [
        call("open_scene", path=SCENE),
        call("get_node", path="Player", properties=["global_position"]),
        call("find_nodes", type="OmniLight3D"),
    ]
    wanted = ["global_position", "light_energy"]
    calls = []
    for light in (yield [call("get_node", path=n["path"], properties=wanted) for n in found["nodes"]]):
        now = light["properties"]
        close = math.dist(now["global_position"], player["properties"]["global_position"]) < 12
        settings = {"light_energy": now["light_energy"] / 2, "shadow_enabled": close}
        calls.append(call("set_properties", path=light["path"], properties=settings))
    yield [*calls, call("save_scene")]


def _rooms(seed: int) -> Level:
    text, wanted = SceneText("rooms", seed), {}
    centres = text.rng.sample([[x, 0, z] for x in (-12, 0, 12) for z in (-12, 0, 12)], 6)
    for number, centre in enumerate(centres):
        room = text.node(f"Room{number}", "Node3D", centre)
        text.node(f"{room}/Floor", "MeshInstance3D", properties={"mesh": text.box("BoxMesh", [10, 0.2, 10])})
    for number in range(40):
        place = text.rng.randrange(len(centres) + 1)
        centre = centres[place] if place < len(centres) else [30, 0, 0]
        at = [round(a + b, 1) for a, b in zip(centre, text.spot(4.5, 1), strict=True)]
        prop = text.node(f"Prop{number}", "CSGBox3D", at)
        wanted[prop] = f"Room{place}/{prop}" if place < len(centres) else prop

    def check(before: Nodes, after: Nodes) -> Iterator[str]:
        yield from some("props are not under the right node", (path not in after for path in wanted.values()))
        flat = {
            p.rpartition("/")[2] if "Prop" in p and parent_of(p) else p: node for p, node in after.items()
        }
        yield from collateral(before, flat)
        if len(flat) != len(after):
            yield "a prop is there twice"

    job = (
        'Tidy the tree: move each node named "Prop..." under the "Room..." node whose child "Floor" it '
        "stands over, keeping its name and its place in the world. A prop that is over no floor stays where "
        "it is."
    )
    return Level(text, job, check)


_ROOMS_PYTHON = f"""\
open_scene("{SCENE}")
floors = {{room.path: get_bounds([room.path + "/Floor"]) for room in find_nodes("Room*").nodes}}
for prop in find_nodes("Prop*").nodes:
    x, _, z = get_node(prop.path, ["global_position"]).properties["global_position"]
    for room, box in floors.items():
        if box.min[0] <= x <= box.max[0] and box.min[2] <= z <= box.max[2]:
            reparent_node(prop.path, room)
save_scene()"""
_ROOMS_CSHARP = f"""\
OpenScene("{SCENE}");
var floors = FindNodes("Room*").Nodes.ToDictionary(r => r.Path, r => GetBounds([r.Path + "/Floor"]));
foreach (var prop in FindNodes("Prop*").Nodes)
{{
    var at = GetNode(prop.Path, ["global_position"]).Properties["global_position"].As<double[]>();
    foreach (var (room, box) in floors)
        if (box.Min[0] <= at[0] && at[0] <= box.Max[0] && box.Min[2] <= at[2] && at[2] <= box.Max[2])
            ReparentNode(prop.Path, room);
}}
SaveScene();"""


def _rooms_json(_prompt: str) -> JsonTurns:
    searches = (call("find_nodes", name=name) for name in ("Room*", "Prop*"))
    _, *pages = yield [call("open_scene", path=SCENE), *searches]
    rooms, props = ([node["path"] for node in page["nodes"]] for page in pages)
    answers = yield [
        *(call("get_bounds", paths=[f"{room}/Floor"]) for room in rooms),
        *(call("get_node", path=prop, properties=["global_position"]) for prop in props),
    ]
    moves = [
        call("reparent_node", path=prop["path"], parent=room)
        for prop in answers[len(rooms) :]
        for room, box in zip(rooms, answers, strict=False)
        if all(box["min"][k] <= prop["properties"]["global_position"][k] <= box["max"][k] for k in (0, 2))
    ]
    yield [*moves, call("save_scene")]


LEVELS = {"lights": _lights, "rooms": _rooms}
TASKS = [
    level_task("lights", _lights, python=_LIGHTS_PYTHON, csharp=_LIGHTS_CSHARP, json=_lights_json),
    level_task("rooms", _rooms, python=_ROOMS_PYTHON, csharp=_ROOMS_CSHARP, json=_rooms_json),
]
