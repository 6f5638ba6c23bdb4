"""The transactions of one run: which covers what, and how far each has come."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import CallsInFlightError, ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.registry import Registry
from hybrid.catalog.rules import Rule
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Tool
from hybrid.changes.changeset import Changes, Origin
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.journal import Coverage

Invoke = Callable[[Callable[[], object], bool | None], Any]
"""Calls a hook: on the main thread if the flag is set, or if it is None and an undoable tool runs there."""


@dataclass(frozen=True)
class Member:
    """A transaction in one run. It covers the tools of its `source`, or else those that `rule` matches."""

    transaction: Transaction
    source: Source | None = None
    rule: Rule | None = None
    main_thread: bool | None = False
    coverage: Coverage = field(default_factory=Coverage)

    @property
    def general(self) -> bool:
        """Whether it stands for each tool that no other covers."""
        return self.source is None and self.rule is None

    def covers(self, catalog: Catalog, tool: Tool, action: str) -> bool:
        if self.rule is not None:
            return self.rule.matches(catalog.spellings(tool), action) and self.transaction.covers(tool)
        return (self.general or tool.source is self.source) and self.transaction.covers(tool)


def members_of(registry: Registry, context: RunContext) -> list[Member]:
    return [
        *(Member(each, source) for source in registry.sources for each in source.transactions(context)),
        *(Member(one.transaction, one.source, one.covers, one.main_thread) for one in registry.transactions),
    ]


def origin_of(source: Source | None) -> Origin:
    if source is None:
        return Origin()
    return Origin(source.history_name, source.history_place and source.history_place.resolve())


class Transactions:
    """They commit and roll back in the reverse of the order in which they were added, the sources' last."""

    def __init__(self, members: Sequence[Member], context: RunContext, invoke: Invoke) -> None:
        self._members = members
        self._context = context
        self._invoke = invoke
        self._beginning = threading.RLock()
        self._is_final = False
        """Whether the changes are complete, so that what is told and drawn of them can be kept."""
        self._told: list[tuple[Member, Changes]] | None = None
        self._drawn: dict[str, Image] | None = None
        self.changes_are_unknown = False
        """Whether one of them failed when `change_sets` last asked."""
        self.no_pictures = ""
        """Why `pictures` last left some out."""

    def __bool__(self) -> bool:
        return bool(self._members)

    def count(self, *states: str) -> int:
        return sum(member.coverage.state in states for member in self._members)

    def covering(self, catalog: Catalog, tool: Tool, action: str) -> tuple[Coverage, ...]:
        members = [member for member in self._members if member.covers(catalog, tool, action)]
        return tuple(member.coverage for member in [m for m in members if not m.general] or members)

    def of_source(self, source: Source) -> tuple[Coverage, ...]:
        return tuple(member.coverage for member in self._members if member.source is source)

    def begin_with_run(self) -> None:
        self.begin([m.coverage for m in self._members if m.general or m.transaction.begins_with_run])

    def begin(self, wanted: Sequence[Coverage]) -> None:
        """Begin those of them that have not begun. Raises HostError."""
        with self._beginning:
            for member in self._members:
                if member.coverage.state == "idle" and member.coverage in wanted:
                    self._call(member, member.transaction.begin, "begin")
                    member.coverage.state = "open"

    def savepoints(self) -> list[Member]:
        """Members for a script within this one, whose rollback goes back only as far as the present."""
        marks = [(m, self._ask(m, m.transaction.savepoint, "set a savepoint")) for m in self._open()]
        return [
            replace(member, transaction=_Savepoint(member.transaction, back), coverage=Coverage("open"))
            for member, back in marks
            if callable(back)
        ]

    def prepare_commit(self) -> None:
        """Raises HostError."""
        for member in reversed(self._open()):
            self._call(member, member.transaction.prepare_commit, "commit")
        self._is_final = True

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

    def change_sets(self) -> list[tuple[Member, Changes]]:
        """Those that can be told."""
        if self._told is not None:
            return self._told
        asked = [(m, self._ask(m, m.transaction.changes, "list its changes")) for m in self._open()]
        told = [(member, changes) for member, changes in asked if isinstance(changes, Changes)]
        self.changes_are_unknown = any(isinstance(answer, HostError) for _, answer in asked)
        self._told = told if self._is_final else None
        return told

    def changes(self) -> Changes | None:
        known = [changes for _, changes in self.change_sets()]
        return sum(known[1:], known[0]) if known else None

    def pictures(self) -> dict[str, Image]:
        if self._drawn is not None:
            return self._drawn
        drawn: dict[str, Image] = {}
        known = {id(member): changes for member, changes in self.change_sets()}
        for member in self._open():
            try:
                drawn |= self._pictures_of(member, known.get(id(member)))
            except HostError as error:
                self.no_pictures = str(error.__cause__ if isinstance(error.__cause__, ToolError) else error)
        self._drawn = drawn if self._is_final else None
        return drawn

    def _pictures_of(self, member: Member, changes: Changes | None) -> dict[str, Image]:
        if member.source and changes:
            draw = functools.partial(member.source.draw_changes, changes, (), self._context)
            if drawn := self._call(member, draw, "draw its changes"):
                return dict(drawn)
        picture = self._call(member, member.transaction.picture, "draw its changes")
        return {origin_of(member.source).name: picture} if picture else {}

    def _open(self) -> list[Member]:
        return [member for member in self._members if member.coverage.state == "open"]

    def _ask(self, member: Member, hook: Callable[[], object], verb: str) -> object:
        try:
            return self._call(member, hook, verb)
        except HostError as error:
            self._context.note(str(error))
            return error

    def _call(self, member: Member, hook: Callable[[], object], verb: str) -> Any:
        try:
            return self._invoke(hook, member.main_thread)
        except Exception as error:
            cause = error if isinstance(error, HostError | ToolError) else f"{type(error).__name__}: {error}"
            raise HostError(f"The transaction failed to {verb}: {cause}") from error


class _Savepoint(Transaction):
    def __init__(self, whole: Transaction, back: Callable[[], object]) -> None:
        self._whole, self._back = whole, back

    def covers(self, tool: Tool) -> bool:
        return self._whole.covers(tool)

    def begin(self) -> None:
        """It has begun already."""

    def commit(self) -> None:
        """Its changes then belong to the whole."""

    def rollback(self) -> object:
        return self._back()
