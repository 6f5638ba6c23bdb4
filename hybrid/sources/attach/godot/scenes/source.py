"""Reverts a past run in Godot."""

import base64
from collections.abc import Iterable, Mapping, Sequence

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.changes.changeset import Changes
from hybrid.sources.attach.godot.scenes.document import read
from hybrid.sources.attach.godot.scenes.present import RES, Present
from hybrid.sources.attach.godot.scenes.record import Record
from hybrid.sources.attach.godot.scenes.reverting import Plan
from hybrid.sources.attach.godot.scenes.tabs import instructions
from hybrid.sources.attach.link import Link

_MOST_NAMED = 10


class Reverting(Source):
    def __init__(self, link: Link) -> None:
        self._link = link

    def list_tools(self) -> Sequence[Tool]:
        return ()

    def revert_changes(self, changes: Changes, later: Iterable[Changes], context: RunContext) -> None:
        """Later work is found in the project itself, so it is kept whoever did it."""
        record, present = Record.of(changes), Present.of(self._link, context)
        plan = Plan(record, present)
        if plan.collisions:
            raise ToolError(f"Later work is in the way, so nothing was reverted:\n{_listed(plan.collisions)}")
        if not plan.contents:
            raise ToolError(
                "None of the run's changes is in the project. They were undone, or were never saved."
            )
        tabs = {path: new for path, new in plan.contents.items() if new and path in present.unsaved}
        files = {path: new for path, new in plan.contents.items() if path not in tabs}
        # A tab needs the files that return before it changes, and those that go until it has changed.
        last = {path: None for path, new in files.items() if tabs and new is None and path not in plan.moves}
        self._put({path: new for path, new in files.items() if path not in last}, context)
        for path, content in tabs.items():
            now = read(present.unsaved[path], path)
            origins = plan.origins.get(path) or {node: node for node in now.nodes}
            steps = instructions(now, read(content, path), origins)
            self._link.call("match_scene", {"path": path, "plan": steps}, context, changes=True)
        self._put(last, context)
        for path in tabs.keys() & {file.path for file in changes.files}:
            context.note(
                f"{path} has unsaved changes, so the run was reverted in its tab. "
                "Its file holds the run's changes until the scene is saved."
            )
        if plan.missing:
            context.note(
                f"The run added these nodes, which are no longer at their paths:\n{_listed(plan.missing)}"
            )

    def _put(self, contents: Mapping[str, bytes | None], context: RunContext) -> None:
        """In an order in which no scene ever lacks a file: new files, changed ones, and then deletions."""
        written = {path: new for path, new in contents.items() if new is not None}
        files: dict[str, str | None] = {
            path: base64.b64encode(written[path]).decode()
            for path in sorted(
                written, key=lambda path: (self._link.project / path.removeprefix(RES)).exists()
            )
        }
        files |= dict.fromkeys(contents.keys() - files.keys())
        if files:
            self._link.call("put_files", {"files": files}, context, changes=True)


def _listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _MOST_NAMED:,} more"] if len(lines) > _MOST_NAMED else []
    return "\n".join(f"- {line}" for line in [*lines[:_MOST_NAMED], *more])
