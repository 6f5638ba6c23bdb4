"""Sources and transactions that have only the required members, and do not derive from the protocols."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from hybrid.catalog.context import RunContext
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Tool


@runtime_checkable
class Hooks(Protocol):
    def begin(self) -> object: ...
    def commit(self) -> object: ...
    def rollback(self) -> object: ...


@runtime_checkable
class Listing(Protocol):
    def list_tools(self) -> Sequence[Tool]: ...
    def close(self) -> None: ...


@runtime_checkable
class _Instructing(Protocol):
    instructions: str


def as_transaction(hooks: Hooks) -> Transaction:
    if not isinstance(hooks, Hooks):
        raise TypeError(f"a transaction needs begin(), commit() and rollback(), which {hooks!r} lacks")
    return hooks if isinstance(hooks, Transaction) else _PlainTransaction(hooks)


def as_source(listing: Listing) -> Source:
    if not isinstance(listing, Listing):
        raise TypeError(f"a source needs list_tools() and close(), which {listing!r} lacks")
    return listing if isinstance(listing, Source) else _PlainSource(listing)


class _PlainTransaction(Transaction):
    def __init__(self, hooks: Hooks, begins_with_run: bool = False) -> None:
        self._hooks, self.begins_with_run = hooks, begins_with_run

    def begin(self) -> object:
        return self._hooks.begin()

    def commit(self) -> object:
        return self._hooks.commit()

    def rollback(self) -> object:
        return self._hooks.rollback()


class _PlainSource(Source):
    """It may have instructions, and may be its own transaction."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._transactions = [_PlainTransaction(listing, True)] if isinstance(listing, Hooks) else []

    def list_tools(self) -> Sequence[Tool]:
        return self._listing.list_tools()

    @property
    def instructions(self) -> str:
        return self._listing.instructions if isinstance(self._listing, _Instructing) else ""

    def transactions(self, context: RunContext) -> Sequence[Transaction]:
        return self._transactions

    def close(self) -> None:
        self._listing.close()
