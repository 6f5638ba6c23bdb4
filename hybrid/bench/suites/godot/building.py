"""Adding to a Godot level: instances, collision shapes and signal connections."""

from collections.abc import Iterator

from hybrid.bench.suites.editor.stage import near, some
from hybrid.bench.suites.godot.project import (
    SCENE,
    Level,
    Nodes,
    SceneText,
    collateral,
    level_task,
    new_nodes,
    parent_of,
)
from hybrid.bench.task import JsonTurns, call

_UNTURNED = [1, 0, 0, 0, 1, 0, 0, 0, 1]


def _coins(seed: int) -> Level:
    text, wanted = SceneText("coins", seed), []
    text.node("Coins", "Node3D")
    for area in ("Meadow", "Cliffs", "Cave"):
        text.node(area, "Node3D", base := text.spot(60, 10))
        for number in range(10):
            at, height = text.spot(20, 6), text.rng.choice([0.5, 1, 2, 4])
            mesh = {"mesh": text.box("BoxMesh", [3, height, 3])}
            text.node(f"{area}/Platform{number}", "MeshInstance3D", at, mesh)
            wanted.append([base[0] + at[0], base[1] + at[1] + height / 2 + 1, base[2] + at[2]])

    def check(before: Nodes, after: Nodes) -> Iterator[str]:
        yield from collateral(before, after, added=len(wanted))
        coins = [
            node
            for path, node in new_nodes(before, after).items()
            if parent_of(path) == "Coins"
            and node["scene"] == "res://coin.tscn"
            and near(node["axes"], _UNTURNED)
        ]
        bare = (not any(near(coin["position"], spot) for coin in coins) for spot in wanted)
        yield from some("platforms have no coin", bare)
        yield from some("coins are not in the group", ("pickups" not in coin["groups"] for coin in coins))

    job = (
        "Put an instance of res://coin.tscn 1 m above the middle of the top of each node whose name starts "
        'with "Platform". The coins go under the node "Coins", and into the group "pickups".'
    )
    return Level(text, job, check)


_COINS_PYTHON = f"""\
open_scene("{SCENE}")
coins = []
for platform in find_nodes("Platform*").nodes:
    box = get_bounds([platform.path])
    at = [box.center[0], box.max[1] + 1, box.center[2]]
    coins.append(create_node(scene="res://coin.tscn", parent="Coins", properties={{"position": at}}).path)
set_groups(coins, add=["pickups"])
save_scene()"""
_COINS_CSHARP = f"""\
OpenScene("{SCENE}");
var coins = new List<string>();
foreach (var platform in FindNodes("Platform*").Nodes)
{{
    var box = GetBounds([platform.Path]);
    double[] position = [box.Center[0], box.Max[1] + 1, box.Center[2]];
    coins.Add(CreateNode(scene: "res://coin.tscn", parent: "Coins", properties: new {{ position }}).Path);
}}
SetGroups(coins, add: ["pickups"]);
SaveScene();"""


def _coins_json(_prompt: str) -> JsonTurns:
    _, found = yield [call("open_scene", path=SCENE), call("find_nodes", name="Platform*")]
    boxes = yield [call("get_bounds", paths=[platform["path"]]) for platform in found["nodes"]]
    spots = ([round(v, 2) for v in (box["center"][0], box["max"][1] + 1, box["center"][2])] for box in boxes)
    coin = {"scene": "res://coin.tscn", "parent": "Coins"}
    yield [
        *(
            call("create_node", **coin, name=f"C{n}", properties={"position": at})
            for n, at in enumerate(spots)
        ),
        call("set_groups", paths=[f"Coins/C{n}" for n in range(len(boxes))], add=["pickups"]),
        call("save_scene"),
    ]


def _colliders(seed: int) -> Level:
    text, sizes = SceneText("colliders", seed), {}
    for number in range(36):
        body = text.node(f"Block{number}", "StaticBody3D", text.spot(40))
        size = [text.rng.randint(2, 16) / 2 for _ in range(3)]
        text.node(f"{body}/Mesh", "MeshInstance3D", properties={"mesh": text.box("BoxMesh", size)})
        if text.rng.random() < 0.4:
            text.node(f"{body}/Shape", "CollisionShape3D", properties={"shape": text.box("BoxShape3D", size)})
        else:
            sizes[body] = size

    def check(before: Nodes, after: Nodes) -> Iterator[str]:
        yield from collateral(before, after, added=len(sizes))
        fitted = {
            body
            for path, node in new_nodes(before, after).items()
            if (body := parent_of(path)) in sizes
            and (node["type"], node["properties"].get("disabled")) == ("CollisionShape3D", False)
            and (shape := node["properties"]["shape"] or {}).get("class") == "BoxShape3D"
            and near(shape["size"], sizes[body])
            and near(node["position"] + node["axes"], before[body]["position"] + _UNTURNED)
        }
        yield from some("bodies have no fitting shape", (body not in fitted for body in sizes))

    job = (
        "The player falls through some blocks. Give each StaticBody3D that has no CollisionShape3D one, with "
        'a BoxShape3D of the same size as the BoxMesh of its child "Mesh".'
    )
    return Level(text, job, check)


_COLLIDERS_PYTHON = f"""\
open_scene("{SCENE}")
solid = {{shape.path.rpartition("/")[0] for shape in find_nodes(type="CollisionShape3D").nodes}}
for body in find_nodes(type="StaticBody3D").nodes:
    if body.path not in solid:
        shape = {{"type": "BoxShape3D", "size": get_bounds([body.path]).size}}
        create_node("CollisionShape3D", parent=body.path, properties={{"shape": shape}})
save_scene()"""
_COLLIDERS_CSHARP = f"""\
OpenScene("{SCENE}");
var solid = FindNodes(type: "CollisionShape3D").Nodes.Select(n => n.Path[..n.Path.LastIndexOf('/')]);
foreach (var body in FindNodes(type: "StaticBody3D").Nodes.Select(n => n.Path).Except(solid))
{{
    var shape = new {{ type = "BoxShape3D", size = GetBounds([body]).Size }};
    CreateNode("CollisionShape3D", parent: body, properties: new {{ shape }});
}}
SaveScene();"""


def _colliders_json(_prompt: str) -> JsonTurns:
    searches = (call("find_nodes", type=type) for type in ("StaticBody3D", "CollisionShape3D"))
    _, bodies, shapes = yield [call("open_scene", path=SCENE), *searches]
    solid = {parent_of(shape["path"]) for shape in shapes["nodes"]}
    bare = [body["path"] for body in bodies["nodes"] if body["path"] not in solid]
    boxes = yield [call("get_bounds", paths=[body]) for body in bare]
    fitting = ({"shape": {"type": "BoxShape3D", "size": [round(v, 2) for v in box["size"]]}} for box in boxes)
    pairs = zip(bare, fitting, strict=True)
    yield [
        *(
            call("create_node", type="CollisionShape3D", parent=body, properties=shape)
            for body, shape in pairs
        ),
        call("save_scene"),
    ]


def _wiring(seed: int) -> Level:
    text, wanted = SceneText("wiring", seed), {}
    text.node("Doors", "Node3D")
    text.node("Plates", "Node3D")
    script = {"script": 'ExtResource("door")'}
    doors = [text.node(f"Doors/Door{number}", "Node3D", text.spot(40), script) for number in range(12)]
    for number in range(24):
        door, other = text.rng.sample(doors, 2)
        named = {"metadata/door": f'"{door.removeprefix("Doors/")}"'}
        wanted[plate := text.node(f"Plates/Plate{number}", "Area3D", text.spot(40), named)] = door
        if target := text.rng.choice([None, None, door, other]):
            text.connect(plate, "body_entered", target, "open")

    def check(before: Nodes, after: Nodes) -> Iterator[str]:
        yield from collateral(before, after, free=["connections"])
        right = {plate: [["body_entered", door, "open"]] for plate, door in wanted.items()}
        yield from some(
            "nodes are wired wrongly", (n["connections"] != right.get(p, []) for p, n in after.items())
        )

    job = (
        'Each Area3D under "Plates" has the metadata "door", which names a node under "Doors". Its signal '
        "body_entered must be connected to that door's method open, and to no other door. Some are connected "
        "already, a few of them wrongly."
    )
    return Level(text, job, check)


_WIRING_PYTHON = f"""\
open_scene("{SCENE}")
for plate in find_nodes(type="Area3D").nodes:
    node = get_node(plate.path, ["metadata/door"])
    door = "Doors/" + node.properties["metadata/door"]
    for old in node.connections:
        if old.target != door:
            disconnect_signal(plate.path, old.signal_name, old.target, old.method)
    connect_signal(plate.path, "body_entered", door, "open")
save_scene()"""
_WIRING_CSHARP = f"""\
OpenScene("{SCENE}");
foreach (var plate in FindNodes(type: "Area3D").Nodes)
{{
    var node = GetNode(plate.Path, ["metadata/door"]);
    var door = "Doors/" + (string)node.Properties["metadata/door"];
    foreach (var old in node.Connections.Where(c => c.Target != door))
        DisconnectSignal(plate.Path, old.SignalName, old.Target, old.Method);
    ConnectSignal(plate.Path, "body_entered", door, "open");
}}
SaveScene();"""


def _wiring_json(_prompt: str) -> JsonTurns:
    _, found = yield [call("open_scene", path=SCENE), call("find_nodes", type="Area3D")]
    plates = yield [call("get_node", path=n["path"], properties=["metadata/door"]) for n in found["nodes"]]
    calls = []
    for plate in plates:
        door = "Doors/" + plate["properties"]["metadata/door"]
        right = {"signal_name": "body_entered", "target": door, "method": "open"}
        calls += [
            call("disconnect_signal", path=plate["path"], **c) for c in plate["connections"] if c != right
        ]
        if right not in plate["connections"]:
            calls.append(call("connect_signal", path=plate["path"], **right))
    yield [*calls, call("save_scene")]


LEVELS = {"coins": _coins, "colliders": _colliders, "wiring": _wiring}
TASKS = [
    level_task("coins", _coins, python=_COINS_PYTHON, csharp=_COINS_CSHARP, json=_coins_json),
    level_task(
        "colliders",
        _colliders,
        python=_COLLIDERS_PYTHON,
        csharp=_COLLIDERS_CSHARP,
        json=_colliders_json,
    ),
    level_task("wiring", _wiring, python=_WIRING_PYTHON, csharp=_WIRING_CSHARP, json=_wiring_json),
]
