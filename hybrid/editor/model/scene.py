"""The scene: tables of immutable records, a list of recent writes, and what is derived from them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hybrid.editor.errors import SceneError
from hybrid.editor.model import maths
from hybrid.editor.model.grid import BoxGrid
from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import Box, Matrix, Vec3
from hybrid.editor.model.mesh import bounds_of, moved
from hybrid.editor.model.records import Environment, Node, same, serial

_FARTHEST = 1e9
Step = dict[tuple[str, str], tuple[Any, Any]]  # (table, key): (before, after)


class Snapshot(NamedTuple):
    nodes: dict[str, Node]
    materials: dict[str, Material]
    settings: dict[str, Any]


def _unlist(index: dict[Any, set[str]], key: object, id: str) -> None:
    index[key].discard(id)
    if not index[key]:
        del index[key]


class Scene:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.materials: dict[str, Material] = {}
        self.settings: dict[str, Any] = {"name": "Scene", "environment": Environment(), "prefabs": {}}
        self.last_serial = 0  # not among the writes, so that no rollback or undo frees an id
        self.writes: list[tuple[str, str, Any]] = []  # table, key, the value before
        self.written: set[str] = set()  # also the keys that were given the value that they had
        self._children: dict[str | None, set[str]] = {}
        self._names: dict[str, set[str]] = {}
        self._world: dict[str, Matrix] = {}  # holds a node only while it holds all its ancestors
        self._grid = BoxGrid()
        self._unindexed: set[str] = set()

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Scene":
        scene = cls()
        scene.restore(snapshot)
        scene.writes.clear()
        return scene

    def snapshot(self) -> Snapshot:
        return Snapshot(self.nodes.copy(), self.materials.copy(), self.settings.copy())

    def difference(self, mark: int = 0) -> Step:
        """What the writes since `mark` add up to."""
        before = {(table, key): old for table, key, old in reversed(self.writes[mark:])}
        pairs = ((at, old, getattr(self, at[0]).get(at[1])) for at, old in before.items())
        return {at: (old, new) for at, old, new in pairs if not same(old, new)}

    def restore(self, snapshot: Snapshot) -> None:
        for table, wanted in snapshot._asdict().items():
            for key in {**wanted, **getattr(self, table)}:
                self.write(table, key, wanted.get(key))

    def write(self, table: str, key: str, value: object) -> None:
        """The one way in which a scene changes. None deletes."""
        self.written.add(key)
        old = getattr(self, table).get(key)
        if not same(old, value):
            self.writes.append((table, key, old))
            self._store(table, key, value)

    def roll_back(self, mark: int) -> None:
        """Take back every write since `writes` had this length."""
        while len(self.writes) > mark:
            self._store(*self.writes.pop())

    def _store(self, table: str, key: str, value: Any) -> None:
        records = getattr(self, table)
        old = records.get(key)
        if value is None:
            del records[key]
        else:
            records[key] = value
        if table != "nodes":
            return
        if not (old and value and old.parent == value.parent and old.name == value.name):
            if old:
                _unlist(self._children, old.parent, key)
                _unlist(self._names, old.name, key)
            if value:
                self._children.setdefault(value.parent, set()).add(key)
                self._names.setdefault(value.name, set()).add(key)
        pending = [key]
        while pending:
            id = pending.pop()
            if id in self.nodes:
                self._unindexed.add(id)
            else:
                self._unindexed.discard(id)
                self._grid.discard(id)
            if self._world.pop(id, None):
                pending.extend(self._children.get(id, ()))

    def new_id(self) -> str:
        self.last_serial += 1
        return f"o{self.last_serial}"

    def put(self, node: Node) -> Node:
        low, high = node.mesh.bounds if node.mesh else ((), ())
        if not sum(map(abs, (*node.position, *node.scale, *low, *high))) < _FARTHEST:
            raise SceneError(f"positions, sizes and scales must stay below {_FARTHEST:g}")
        self.write("nodes", node.id, node)
        return node

    def add(self, name: str, **fields: Any) -> Node:
        return self.put(Node(self.new_id(), name, **fields))

    def update(self, id: str, **fields: Any) -> Node:
        return self.put(self.nodes[id]._replace(**fields))

    def get(self, id: str) -> Node:
        if node := self.nodes.get(id):
            return node
        raise SceneError(f"no object has the id {id!r}")

    def named(self, name: str) -> list[str]:
        """The ids of the objects with exactly this name, oldest first."""
        return sorted((id for id in self._names.get(name, ()) if not self.nodes[id].part), key=serial)

    def objects(self) -> list[Node]:
        """Every node that is not a part of a prefab, oldest first."""
        return [node for id in sorted(self.nodes, key=serial) if not (node := self.nodes[id]).part]

    def children(self, id: str | None) -> list[Node]:
        return [self.nodes[child] for child in sorted(self._children.get(id, ()), key=serial)]

    def subtree(self, id: str, parts_only: bool = False) -> Iterator[Node]:
        """A node and its descendants, parents first."""
        pending = [self.get(id)]
        while pending:
            node = pending.pop()
            yield node
            if node.id in self._children:
                pending.extend(c for c in reversed(self.children(node.id)) if c.part or not parts_only)

    def body(self, id: str) -> list[Node]:
        """The nodes with an object's own geometry. A group has none, so its descendants' stands for it."""
        own = [node for node in self.subtree(id, parts_only=True) if node.mesh]
        return own or [node for node in self.subtree(id) if node.mesh]

    def lineage(self, id: str | None) -> Iterator[Node]:
        """A node and its ancestors."""
        while id is not None:
            node = self.nodes[id]
            yield node
            id = node.parent

    def owner(self, id: str) -> Node:
        return next(node for node in self.lineage(id) if not node.part)

    def topmost(self, ids: Sequence[str]) -> list[Node]:
        """The objects, without repeats and without those that another of them carries along."""
        chosen = {id: self.get(id) for id in ids}
        return [n for n in chosen.values() if not any(a.id in chosen for a in self.lineage(n.parent))]

    def world(self, id: str | None) -> Matrix:
        unknown = []
        while id is not None and id not in self._world:
            unknown.append(self.nodes[id])
            id = unknown[-1].parent
        matrix = maths.IDENTITY if id is None else self._world[id]
        for node in reversed(unknown):
            local = node.matrix()
            matrix = local if matrix == maths.IDENTITY else maths.multiply(matrix, local)
            self._world[node.id] = matrix
        return matrix

    def frame(self, id: str) -> Matrix:
        """An object's place in the world without its own shear, which no tool changes."""
        shear = self.nodes[id].shear
        return maths.multiply(self.world(id), maths.invert(shear)) if shear else self.world(id)

    def position(self, id: str) -> Vec3:
        return maths.origin(self.world(self.get(id).id))

    def pose(self, node: Node) -> tuple[Vec3, Vec3, Vec3]:
        """Position, rotation and scale in the world."""
        parent = self.world(node.parent)
        if parent == maths.IDENTITY:
            return node.position, node.rotation, node.scale
        return maths.decompose(self.frame(node.id), node.scale)

    def move_to(self, id: str, position: Vec3) -> None:
        self.update(id, position=maths.transform(maths.invert(self.world(self.nodes[id].parent)), position))

    def shift(self, id: str, offset: Vec3) -> None:
        if max(map(abs, offset)) > 1e-9:
            self.move_to(id, maths.add(self.position(id), offset))

    def set_frame(self, id: str, matrix: Matrix, resize: bool = True) -> None:
        """A mere turn should not `resize`: under a stretched parent, its shear would pile up as scale."""
        node = self.nodes[id]
        local = maths.multiply(maths.invert(self.world(node.parent)), matrix)
        position, rotation, scale = maths.decompose(local, node.scale)
        self.update(
            id, position=maths.tidy(position), rotation=rotation, scale=scale if resize else node.scale
        )

    def reparent(self, id: str, parent: str | None) -> None:
        """Give an object another parent, leaving it where it is in the world."""
        if parent is not None and any(node.id == id for node in self.lineage(self.get(parent).id)):
            raise SceneError(f"{id} cannot go under {parent}: it would be its own ancestor")
        matrix, old_space = self.frame(id), self.world(self.nodes[id].parent)
        self.update(id, parent=parent)
        if self.world(parent) != old_space:
            self.set_frame(id, matrix)

    def index(self) -> BoxGrid:
        """The world box of every node; a point for one with no mesh."""
        while self._unindexed:
            node = self.nodes[self._unindexed.pop()]
            m = self.world(node.id)
            if node.mesh is None:
                box = (maths.origin(m), maths.origin(m))
            elif any((m[1], m[2], m[4], m[6], m[8], m[9])):
                box = bounds_of(moved(node.mesh.corners, m))
            else:
                box = maths.transform_box(m, node.mesh.bounds)
            self._grid.discard(node.id)
            self._grid.add(node.id, box)
        return self._grid

    def box_of(self, nodes: Iterable[Node]) -> Box | None:
        boxes = self.index().boxes
        return maths.union(boxes[node.id] for node in nodes if node.mesh)

    def bounds(self, id: str, parts_only: bool = False) -> Box:
        """The world box of an object with its descendants; its position if there is nothing to see."""
        return self.box_of(self.subtree(id, parts_only)) or self.index().boxes[id]
