"""A Godot project with one level, and what a second Godot reads from that level once it is saved."""

import json
import math
import random
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybrid.bench.godot.program import run_godot
from hybrid.bench.godot.workshop import Assignment, godot_task
from hybrid.bench.suites.editor.stage import near, some
from hybrid.bench.task import Task

Nodes = dict[str, dict[str, Any]]
"""By path: `type`, `scene`, `own`, world `position` and `axes`, `groups`, `connections` and `properties`."""

SCENE = "res://level.tscn"
_FILES = {
    "project.godot": 'config_version=5\n\n[application]\n\nconfig/name="Benchmark"\n',
    "door.gd": "extends Node3D\n\n\nfunc open(_body: Node3D) -> void:\n\thide()\n",
    "coin.tscn": '[gd_scene format=3]\n\n[node name="Coin" type="CSGSphere3D"]\nradius = 0.3\n',
}


class SceneText:
    """Writes a .tscn file. Property values are given in that file's own syntax."""

    def __init__(self, name: str, seed: int) -> None:
        self.rng = random.Random(f"{name}:{seed}")
        self._resources = [
            '[gd_scene format=3]\n\n[ext_resource type="Script" path="res://door.gd" id="door"]'
        ]
        self._nodes = ['[node name="Level" type="Node3D"]']
        self._connections: list[str] = []

    def node(
        self, path: str, type: str, at: Sequence[float] = (0, 0, 0), properties: Mapping[str, object] = {}
    ) -> str:
        parent, _, name = path.rpartition("/")
        lines = {"transform": f"Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {_numbers(at)})", **properties}
        heading = f'[node name="{name}" type="{type}" parent="{parent or "."}"]'
        self._nodes.append("\n".join([heading, *(f"{key} = {value}" for key, value in lines.items())]))
        return path

    def box(self, type: str, size: Sequence[float]) -> str:
        """A BoxMesh or a BoxShape3D, as the value of a property."""
        id = f"box{len(self._resources)}"
        self._resources.append(f'[sub_resource type="{type}" id="{id}"]\nsize = Vector3({_numbers(size)})')
        return f'SubResource("{id}")'

    def connect(self, source: str, signal: str, target: str, method: str) -> None:
        self._connections.append(
            f'[connection signal="{signal}" from="{source}" to="{target}" method="{method}"]'
        )

    def spot(self, reach: float, height: float = 0) -> list[float]:
        return [round(self.rng.uniform(*span), 1) for span in ((-reach, reach), (0, height), (-reach, reach))]

    def __str__(self) -> str:
        return "\n\n".join([*self._resources, *self._nodes, *self._connections]) + "\n"


def _numbers(values: Sequence[float]) -> str:
    return ", ".join(map(str, values))


@dataclass(frozen=True)
class Level:
    """`check` is given the nodes as they were at the start, and as they were saved."""

    text: SceneText
    job: str
    check: Callable[[Nodes, Nodes], Iterable[str]]

    @property
    def assignment(self) -> Assignment:
        prompt = f"Open {SCENE} in Godot. {self.job} Change nothing else, and save the scene."
        return Assignment(prompt, self._write, self._problems)

    def _write(self, project: Path) -> None:
        for name, text in {**_FILES, "level.tscn": str(self.text)}.items():
            (project / name).write_text(text, encoding="utf-8")

    def _problems(self, project: Path) -> Iterable[str]:
        with tempfile.TemporaryDirectory() as folder:
            start, answer = Path(folder, "start.tscn"), Path(folder, "nodes.json")
            start.write_text(str(self.text), encoding="utf-8")
            reader = Path(__file__).with_name("read_scenes.gd")
            run_godot(project, ["--script", str(reader), "--", str(answer), str(start), SCENE])
            before, after = json.loads(answer.read_bytes())
        return self.check(before, after) if after else ["Godot cannot load the saved scene"]


def level_task(name: str, make: Callable[[int], Level], **solutions: Any) -> Task:
    return godot_task(name, lambda seed: make(seed).assignment, **solutions)


def collateral(before: Nodes, after: Nodes, *, added: int = 0, free: Collection[str] = ()) -> Iterator[str]:
    """Faults any difference but `added` new nodes, and the fields and properties that are `free`."""

    def fixed(node: dict[str, Any]) -> dict[str, Any]:
        fields = {**node["properties"], **node, "properties": None, "position": None, "axes": None}
        return {key: value for key, value in fields.items() if key not in free}

    def differs(old: dict[str, Any], new: dict[str, Any]) -> bool:
        moved = not near(old["position"], new["position"]) or math.dist(old["axes"], new["axes"]) > 0.01
        return moved or fixed(old) != fixed(new)

    yield from some("nodes are gone", (path not in after for path in before))
    yield from some("nodes were changed", (differs(old, after[p]) for p, old in before.items() if p in after))
    if (count := len(new_nodes(before, after))) != added:
        yield f"{count} nodes were added, not {added}"
    yield from some("nodes are hidden", (n["properties"].get("visible") is False for n in after.values()))


def new_nodes(before: Nodes, after: Nodes) -> Nodes:
    return {path: node for path, node in after.items() if path not in before and node["own"]}


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]
