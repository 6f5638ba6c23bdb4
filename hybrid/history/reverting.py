"""Takes recorded runs back, and draws them, through the sources that made their change sets."""

from collections.abc import Iterator
from itertools import islice

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.changes.changeset import Changes, Origin
from hybrid.history.records import Entry, HistoryError
from hybrid.history.store import Store

_MOST_SEARCHED = 500
_MOST_NAMED = 5


def revertible(store: Store, entry: Entry) -> list[tuple[Origin, Changes]]:
    """The change sets to take back. Raises HistoryError, with the reason, if there are none."""
    change_sets = store.change_sets(entry.id)
    if entry.reverted_by:
        reason = f"run {entry.reverted_by} has reverted it already"
    elif entry.status != "done":
        reason = f'only a run that is "done" can be, and this one is "{entry.status}"'
    elif "changes" in store.details(entry.id).left_out:
        reason = "its changes were too large to store"
    elif not change_sets:
        reason = "it changed nothing that was recorded"
    elif not all(origin.name for origin, _ in change_sets):
        reason = "no source is known that could take its changes back. Use your editor's own undo"
    else:
        return change_sets
    raise HistoryError(f"run {entry.id} cannot be reverted: {reason}")


def revert(store: Store, entry: Entry, context: RunContext) -> None:
    """Raises HistoryError. The caller must then have the run rolled back."""
    for origin, changes in reversed(revertible(store, entry)):
        try:
            context.revert(origin, changes, (each for _, each in store.later(entry, origin)))
        except ToolError as error:
            culprits = [
                f"run {run}" for run in islice(_overlapping(store, entry, origin, changes), _MOST_NAMED)
            ]
            advice = (
                f" That work was done by {', '.join(culprits)}, so revert that first." if culprits else ""
            )
            raise HistoryError(f"{str(error).rstrip('.')}.{advice}") from error


def draw(store: Store, entry: Entry, context: RunContext) -> dict[str, Image]:
    """Raises HistoryError if a source says why it cannot draw."""
    pictures: dict[str, Image] = {}
    for origin, changes in store.change_sets(entry.id):
        try:
            pictures |= context.draw(origin, changes, (each for _, each in store.later(entry, origin)))
        except ToolError as error:
            raise HistoryError(f"cannot draw run {entry.id}: {error}") from error
    return pictures


def _overlapping(store: Store, entry: Entry, origin: Origin, changes: Changes) -> Iterator[int]:
    """The later runs, newest first, that touched the same things and have not been taken back."""
    ours = _subjects(changes)
    for run, theirs in islice(store.later(entry, origin), _MOST_SEARCHED):
        if not ours.isdisjoint(_subjects(theirs)):
            later = store.entry(run)
            if not later.reverted_by and (later.reverts or 0) <= entry.id:
                yield run


def _subjects(changes: Changes) -> set[tuple[str, str]]:
    """A file counts as a whole only if no entry tells what changed in it."""
    things = {(entry.scene, entry.id or entry.name) for entry in changes.entries}
    return things | {(file.path, "") for file in changes.files if file.path not in changes.scenes}
