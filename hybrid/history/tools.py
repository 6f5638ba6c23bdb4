"""The tools with which a model lists and reverts its own runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.registry import Registry
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.history.recorder import History
from hybrid.history.records import HistoryError

_MOST_SEARCHED = 2000


@dataclass
class PastRun:
    run: int
    title: str
    changes: str
    reverted: bool


class HistoryTools(Source):
    """A run is a client's own if a client of the same name asked for it."""

    def __init__(self, history: History) -> None:
        self._history = history
        registry = Registry()
        registry.tool(self.list_runs, effect="read", group="history")
        registry.tool(self.revert_run, effect="undoable", group="history", keywords="undo take back")
        listing, reverting = registry
        self._tools = [listing, replace(reverting, delegates=True, counts_as=("write_file", "save_scene"))]

    def list_tools(self) -> Sequence[Tool]:
        return self._tools

    def list_runs(self, context: RunContext, limit: int = 10) -> list[PastRun]:
        """Your earlier scripts whose changes were kept, newest first."""
        store, found = self._history.store, list[PastRun]()
        for entry in store.entries(_MOST_SEARCHED):
            if len(found) < limit and entry.status == "done" and entry.client == context.client:
                changes = store.changes(entry.id)
                found += (
                    [PastRun(entry.id, entry.title, str(changes), bool(entry.reverted_by))] if changes else []
                )
        return found

    def revert_run(self, context: RunContext, run: int) -> None:
        """Take back one of your earlier scripts. Later work stays, and a collision fails this script."""
        try:
            if self._history.store.entry(run).client != context.client:
                raise ToolError(f"Run {run} is not yours. The user can revert it with `hybrid revert {run}`.")
            self._history.revert_within(context, run)
        except HistoryError as error:
            context.abort(str(error))  # one source may have gone back and another not
            raise ToolError(str(error)) from error
