"""A source of one's own: a seating plan in a JSON file, with undo, review, and revert after a restart.

Give `--tools examples/own_source.py` to `hybrid run SCRIPT --review`, and then to `hybrid revert last`.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from hybrid import Change, Changes, Registry, RunContext, Source, Tool, ToolError, Transaction


class SeatingPlan(Source, Transaction):
    instructions = "Guests are known by their first names."

    def __init__(self, file: Path) -> None:
        self._file, self._tools = file, Registry()
        self._tools.tool(self.seat, effect="undoable", group="party")
        self._tools.tool(self.list_guests, effect="read", group="party")

    def seat(self, name: str, table: int) -> None:
        """Invite a guest, or move them to another table."""
        self._tables[name] = table

    def list_guests(self) -> dict[str, int]:
        """Each guest's table."""
        return self._tables

    def list_tools(self) -> list[Tool]:
        return list(self._tools)

    def prepare(self, context: RunContext) -> None:
        self._tables: dict[str, int] = json.loads(self._file.read_bytes()) if self._file.exists() else {}

    def transactions(self, context: RunContext) -> list[Transaction]:
        return [self]

    def begin(self) -> None:
        self._before = self._tables.copy()

    def commit(self) -> None:
        self._file.write_text(json.dumps(self._tables), encoding="utf-8")

    def rollback(self) -> None:
        self._tables = self._before

    def changes(self) -> Changes:
        entries = []
        for name in self._before | self._tables:
            old, new = self._before.get(name), self._tables.get(name)
            if old != new:
                kind = "added" if old is None else "removed" if new is None else "changed"
                entries.append(Change(kind, name, values={"table": (old, new)}))
        return Changes(entries=entries)

    def revert_changes(self, changes: Changes, later: Iterable[Changes], context: RunContext) -> None:
        for entry in changes.entries:
            old, new = entry.values["table"]
            if self._tables.pop(entry.name, None) != new:
                raise ToolError(f"{entry.name} has been moved since")
            if old is not None:
                self._tables[entry.name] = old


registry = Registry()
registry.add_source(SeatingPlan(Path("seating.json")))
