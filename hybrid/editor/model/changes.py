"""The difference between two states of a scene."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from hybrid.editor.model.records import Node, same, serial
from hybrid.editor.model.scene import Snapshot


@dataclass(frozen=True)
class Named:
    id: str
    name: str


@dataclass(frozen=True)
class Difference:
    """Objects that were added, changed and removed, and the materials and settings that differ."""

    added: list[Named]
    changed: list[Named]
    removed: list[Named]
    settings: list[str]

    @classmethod
    def between(cls, old: Snapshot, new: Snapshot) -> "Difference":
        added, removed, changed = set[str](), set[str](), set[str]()
        for id in _differing(old.nodes, new.nodes):
            was, now = _owner(old.nodes, id), _owner(new.nodes, id)
            if now == id != was:
                added.add(id)
            elif was == id != now:
                removed.add(id)
            for owner in (was, now):
                if owner in old.nodes and owner in new.nodes:
                    changed.add(owner)

        def listed(ids: set[str], nodes: dict[str, Node]) -> list[Named]:
            return [Named(id, nodes[id].name) for id in sorted(ids, key=serial)]

        return cls(
            listed(added, new.nodes),
            listed(changed - added - removed, new.nodes),
            listed(removed, old.nodes),
            [f"material {name}" for name in _differing(old.materials, new.materials)]
            + _differing(old.settings, new.settings),
        )

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed or self.settings)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        kinds = {"added": self.added, "changed": self.changed, "removed": self.removed}
        lines = [
            f"{len(changes)} {kind}: {_summary([change.name for change in changes])}"
            for kind, changes in kinds.items()
            if changes
        ]
        if self.settings:
            lines.append(f"settings changed: {_summary(self.settings)}")
        return "\n".join(lines) or "no changes"


def _differing(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [key for key in {**old, **new} if not same(old.get(key), new.get(key))]


def _owner(nodes: dict[str, Node], id: str) -> str:
    node = nodes.get(id)
    while node and node.part:
        node = nodes.get(node.parent or "")
    return node.id if node else ""


def printable(name: str) -> str:
    """A name is anyone's text, and it goes to a terminal."""
    return name[:40] if name.isprintable() else repr(name[:40])


def _summary(names: list[str]) -> str:
    counts = Counter(map(printable, names)).most_common(6)
    shown = ", ".join(name if count == 1 else f"{name} x{count}" for name, count in counts)
    rest = len(names) - sum(count for _, count in counts)
    return f"{shown} and {rest} more" if rest else shown
