"""The transactions of one run: which covers what, and how far each has come."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.contents import Contents
from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import CallsInFlightError
from hybrid.catalog.image import Image
from hybrid.catalog.rules import Rule
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Tool
from hybrid.changes.changeset import Changes
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.journal import Coverage

Invoke = Callable[[Callable[[], object], bool | None], Any]
"""Calls a hook: on the main thread if the flag is set, or if it is None and an undoable tool runs there."""


@dataclass(frozen=True)
class _Member:
    """With neither `source` nor `rule` it is general: it stands for each tool that no other covers."""

    transaction: Transaction
    source: Source | None = None
    rule: Rule | None = None
    main_thread: bool | None = False
    coverage: Coverage = field(default_factory=Coverage)

    @property
    def general(self) -> bool:
        return self.source is None and self.rule is None

    def covers(self, catalog: Catalog, tool: Tool, action: str) -> bool:
        if self.source is not None and tool.source is not self.source:
            return False
        if self.rule is not None and not self.rule.matches(catalog.spellings(tool), action):
            return False
        return self.transaction.covers(tool)


class Transactions:
    """They commit and roll back in the reverse of the order in which they were added, the sources' last."""

    def __init__(self, contents: Contents, context: RunContext, invoke: Invoke) -> None:
        self._members = [
            *(_Member(each, source) for source in contents.sources for each in source.transactions(context)),
            *(
                _Member(each.transaction, None, each.covers, each.main_thread)
                for each in contents.transactions
            ),
        ]
        self._context = context
        self._invoke = invoke
        self._beginning = threading.RLock()

    def __bool__(self) -> bool:
        return bool(self._members)

    def count(self, *states: str) -> int:
        return sum(member.coverage.state in states for member in self._members)

    def covering(self, catalog: Catalog, tool: Tool, action: str) -> tuple[Coverage, ...]:
        members = [member for member in self._members if member.covers(catalog, tool, action)]
        return tuple(member.coverage for member in [m for m in members if not m.general] or members)

    def begin_with_run(self) -> None:
        self.begin([m.coverage for m in self._members if m.general or m.transaction.begins_with_run])

    def begin(self, wanted: Sequence[Coverage]) -> None:
        """Begin those of them that have not begun. Raises HostError."""
        with self._beginning:
            for member in self._members:
                if member.coverage.state == "idle" and member.coverage in wanted:
                    self._call(member, member.transaction.begin, "begin")
                    member.coverage.state = "open"

    def commit(self) -> None:
        """If one fails, it and those after it stay open for `rollback`."""
        for member in reversed(self._open()):
            self._call(member, member.transaction.commit, "commit")
            member.coverage.state = "committed"

    def rollback(self) -> None:
        """Roll back all that is open. What goes wrong becomes a note."""
        for member in reversed(self._open()):
            try:
                self._call(member, member.transaction.rollback, "roll back")
                member.coverage.state = "rolled back"
            except HostError as error:
                member.coverage.misses_unanswered = mostly = isinstance(error.__cause__, CallsInFlightError)
                self._context.note(str(error.__cause__ if mostly else error))
                member.coverage.state = "rolled back" if mostly else "failed"

    def changes(self) -> Changes | None:
        told = [self._ask(member, member.transaction.changes, "list its changes") for member in self._open()]
        known = [changes for changes in told if isinstance(changes, Changes)]
        return sum(known[1:], known[0]) if known else None

    def picture(self) -> Image | None:
        drawn = (self._ask(member, member.transaction.picture, "draw its changes") for member in self._open())
        return next((picture for picture in drawn if isinstance(picture, Image)), None)

    def _open(self) -> list[_Member]:
        return [member for member in self._members if member.coverage.state == "open"]

    def _ask(self, member: _Member, hook: Callable[[], object], verb: str) -> object:
        try:
            return self._call(member, hook, verb)
        except HostError as error:
            self._context.note(str(error))
            return None

    def _call(self, member: _Member, hook: Callable[[], object], verb: str) -> object:
        try:
            return self._invoke(hook, member.main_thread)
        except Exception as error:
            cause = error if isinstance(error, HostError) else f"{type(error).__name__}: {error}"
            raise HostError(f"The transaction failed to {verb}: {cause}") from error
