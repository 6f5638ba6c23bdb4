"""Refuses a schema that would take too long, or too deep a stack, to read or to check a call against."""

from typing import Any

from hybrid.catalog.schema import Schema, resolve

MOST_LEVELS = 100
MOST_PARTS = 20_000


def check_complexity(schema: Schema) -> None:
    """Raises ValueError. Both limits count the schema as if its references were written out."""
    _Measure(schema).parts(schema, 1, merged=False)


class _Measure:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._known: dict[int, tuple[int, int]] = {}

    def parts(self, node: Any, level: int, merged: bool) -> tuple[int, int]:
        """How many objects and arrays `node` stands for, and in how many levels."""
        if not isinstance(node, dict | list):
            return 0, 0
        if id(node) not in self._known and level <= MOST_LEVELS:
            self._known[id(node)] = 1, 1  # what a reference to itself counts as
            self._known[id(node)] = self._count(node, level, merged)
        count, height = self._known.get(id(node), (1, 1))
        if level + height - 1 > MOST_LEVELS:
            raise ValueError(f"it nests more than {MOST_LEVELS} levels deep")
        if count > MOST_PARTS:
            raise ValueError(f"it has more than {MOST_PARTS:,} parts once its references are followed")
        return count, height

    def _count(self, node: dict[str, Any] | list[Any], level: int, merged: bool) -> tuple[int, int]:
        if isinstance(node, list):
            inner = [self.parts(item, level + 1, merged and len(node) > 1) for item in node]
        else:
            merging = ("allOf", "anyOf", "oneOf") if "properties" in node else ("allOf",)
            inner = [self.parts(value, level + 1, key in merging) for key, value in node.items()]
            if isinstance(reference := node.get("$ref"), str):
                target = resolve(self._root, reference)
                followed = self.parts(target, level + 1, merged=False)
                # A record is read once and then known by its name, unless it is merged into another.
                named = isinstance(target, dict) and "properties" in target and "properties" not in node
                inner.append((1, 1) if named and not merged else followed)
        return 1 + sum(count for count, _ in inner), 1 + max((height for _, height in inner), default=0)
