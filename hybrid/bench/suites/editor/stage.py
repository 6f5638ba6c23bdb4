"""Builds a task's starting scene, and inspects the final one, through the editor's own tools."""

import math
import random
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hybrid.bench.task import Scenario
from hybrid.editor import Editor
from hybrid.executor import Executor

Object = dict[str, Any]
Point = Sequence[float]
TOLERANCE = 0.05
"""Metres. A model that works in its head rounds its numbers."""


class Stage:
    def __init__(self, name: str, seed: int, assets: tempfile.TemporaryDirectory[str] | None = None) -> None:
        """`assets` is a folder of models, which is removed when the scenario closes."""
        self._assets = assets
        self.rng = random.Random(f"{name}:{seed}")
        self._open(None)
        # Ids count up, so using some up keeps them from being guessed.
        spent = self.call(
            "place_ring", prefab="cube", center=[0, 0, 0], radius=1, count=self.rng.randint(1, 90)
        )
        self.call("delete_objects", ids=spent["ids"])

    def _open(self, scene: Path | None) -> None:
        self.editor = Editor(scene, assets=self._assets.name if self._assets else None)
        self._executor = Executor(self.editor.registry)

    def _close(self) -> None:
        self._executor.close()
        if self._assets:
            self._assets.cleanup()

    def call(self, tool: str, /, **arguments: Any) -> Any:
        return self._executor.call(tool, arguments)

    def make(self, tool: str, /, **arguments: Any) -> str:
        return str(self.call(tool, **arguments)["id"])

    def place(self, prefab: str, position: Point, tag: str | None = None, **options: Any) -> str:
        id = self.make("place_object", prefab=prefab, position=position, **options)
        if tag:
            self.call("add_tags", ids=[id], tags=[tag])
        return id

    def ground(self, width: float, depth: float | None = None) -> str:
        return self.make("create_terrain", size=[width, depth or width], cells=16, name="ground")

    def spots(self, count: int, spacing: float, beyond: float = 0) -> list[Point]:
        """Random points on the ground around the origin, well apart, and further from it than `beyond`."""
        half = math.ceil(math.sqrt(count) * 0.6 + beyond / spacing / 2)
        cells = [(i * spacing, k * spacing) for i in range(-half, half + 1) for k in range(-half, half + 1)]
        chosen = self.rng.sample([cell for cell in cells if math.hypot(*cell) > beyond], count)
        return [[x + self.jitter(spacing / 5), 0, z + self.jitter(spacing / 5)] for x, z in chosen]

    def jitter(self, most: float) -> float:
        return round(self.rng.uniform(-most, most), 1)

    def get(self, id: str) -> Object:
        details: Object = self.call("get_object", id=id)
        return details

    def everything(self) -> dict[str, Object]:
        return {found["id"]: found for found in self.call("find_objects", limit=100_000)["objects"]}

    def added(self) -> list[Object]:
        """Without the plain groups, into which a tidy solution may put its work."""
        return [new for change in self.editor.changes().added if not _is_group(new := self.get(change.id))]

    def hidden(self) -> Iterator[str]:
        """No task is solved by what cannot be seen."""
        return some(
            "objects are hidden", (not node.visible for node in self.editor.snapshot().nodes.values())
        )

    def collateral(
        self,
        *,
        changed: Collection[str] = (),
        only: str | None = None,
        removed: Collection[str] = (),
        added: int | None = 0,
    ) -> Iterator[str]:
        """Faults anything hidden, and any difference from the start but these.

        `only` is the one field in which the `changed` may differ. `added` is a number, or None for any.
        """
        changes = self.editor.changes()
        for kind, allowed in {"changed": changed, "removed": removed}.items():
            if wrong := [change for change in getattr(changes, kind) if change.id not in allowed]:
                yield f"{len(wrong)} objects were {kind} that should not be, such as {wrong[0].name}"
        if added is not None and (count := len(self.added())) != added:
            yield f"{count} objects were added, not {added}"
        yield from self.hidden()
        if only:
            now, fixed = (
                self.everything(),
                {"name", "prefab", "position", "rotation", "scale", "tags"} - {only},
            )
            altered = (any(now[id][f] != self._start[id][f] for f in fixed) for id in changed if id in now)
            yield from some(f"objects have changed in more than their {only}", altered)

    def scenario(self, prompt: str, check: Callable[[], Iterable[str]]) -> Scenario:
        """The scene is saved and opened anew, so that undo cannot reach into how it was made."""
        self._executor.close()
        with tempfile.TemporaryDirectory() as folder:
            self.editor.save(Path(folder, "start.glb"))
            self._open(Path(folder, "start.glb"))
        self._start = self.everything()
        return Scenario(
            self.editor.registry,
            prompt,
            lambda _calls: check(),
            picture=lambda: self.editor.picture(width=640, height=400),
            close=self._close,
        )


def _is_group(thing: Object) -> bool:
    contents = (thing[field] for field in ("prefab", "components", "light", "camera"))
    return bool(thing["children"]) and not any(contents) and not {"room", "corridor"} & {*thing["tags"]}


def near(a: Point, b: Point) -> bool:
    return math.dist(a, b) <= TOLERANCE


def apart(a: Point, b: Point) -> float:
    """The distance seen from above."""
    return math.dist(a[::2], b[::2])


def some(what: str, faulty: Iterable[object]) -> Iterator[str]:
    """One sentence for all the objects with the same fault, if there are any."""
    if count := sum(map(bool, faulty)):
        yield f"{what} ({count})"


def ids_of(page: dict[str, Any]) -> list[str]:
    return [found["id"] for found in page["objects"]]
