"""A running editor, as a source of tools and a transaction."""

import functools
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Tool, tool_from_schema
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Changes
from hybrid.dispatch.errors import HostError
from hybrid.sources.attach import classes
from hybrid.sources.attach.finder import Finder
from hybrid.sources.attach.godot import guide
from hybrid.sources.attach.godot.installation import PROJECT_FILE
from hybrid.sources.attach.godot.launcher import Launcher
from hybrid.sources.attach.godot.parts import parts
from hybrid.sources.attach.godot.scenes.source import Reverting
from hybrid.sources.attach.godot.transaction import GodotLink
from hybrid.sources.attach.handshake import Announcement
from hybrid.sources.attach.link import Link
from hybrid.sources.attach.request import Request

if TYPE_CHECKING:
    from hybrid.sources.attach.engine import AttachedEngine


class AttachedEditor(Source):
    """The editor that has a project open and runs Hybrid's runner. Give it to `Registry.add_source`.

    Its tools join the registry, and its undo becomes the transaction. C# snippets run inside a .NET editor,
    and beside Godot. Raises OSError if no editor is found.

    Args:
        project_dir: The project's folder.
        reload_seconds: How long to wait for an editor that is starting or reloading.
        stall_seconds: How long to wait for a main thread that has stopped pumping.
        launch: Start Godot if the project is not open in it, and end it at `close`. It implies `autosave`.
        keep_open: Leave a launched Godot running for later programs. It ends after ten minutes without one.
        autosave: Each commit saves the changed Godot scenes that held no unsaved work of the user's.
        protected: Files and folders in a Godot project that scripts may not change or add to.
        wait: If false, a missing editor is no error. Its tools join the registry when it turns up.
    """

    def __init__(
        self,
        project_dir: str | os.PathLike[str],
        *,
        reload_seconds: float = 45,
        stall_seconds: float = 10,
        launch: bool = False,
        wait: bool = True,
        keep_open: bool = False,
        autosave: bool = False,
        protected: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if not (reload_seconds >= 0 and 0 < stall_seconds < float("inf")):
            raise ValueError("reload_seconds must not be negative, and stall_seconds must be a time above 0")
        folder = Path(project_dir).expanduser().absolute()
        if not folder.is_dir():
            raise NotADirectoryError(f"Cannot attach to an editor in {folder}: there is no such folder.")
        self._finder = Finder(folder, reload_seconds, Launcher(folder, keep_open) if launch else None)
        self._stall_seconds = stall_seconds
        self._link = Link(folder, self._finder, stall_seconds)
        self._autosave = autosave or launch
        self._parts: list[Source] = []
        if (folder / PROJECT_FILE).is_file():
            self._link = GodotLink(folder, self._finder, stall_seconds, self._autosave, protected)
            self._parts = parts(self._link)
        self._listed: tuple[Announcement, list[Tool]] | None = None
        try:
            (self._finder.wait_for_first if wait else self._finder.search_in_background)()
        except BaseException:
            self.close()
            raise

    @property
    def instructions(self) -> str:
        """What the model's prompt says of this editor."""
        if not self._finder.found:
            return "The editor is not open yet. Once it is, read_tools with no arguments lists its tools."
        editor = self._finder.latest.announcement
        if not self._runs_csharp:
            own = guide.instructions(self._autosave) if self._parts else editor.instructions
            return f"The editor is {editor.name}. {own}".strip()
        api = f", and may use {', '.join(editor.usings)} on live objects" if editor.usings else ""
        return f"C# runs inside {editor.name}, on its main thread{api}. {editor.instructions}".strip()

    @property
    def problems(self) -> Sequence[str]:
        return () if self._finder.found else [self._finder.problem]

    @property
    def prefers_csharp(self) -> bool:
        return any(path.suffix in (".csproj", ".sln") for path in self._link.project.iterdir())

    def list_tools(self) -> Sequence[Tool]:
        """The editor's tools; while it is away, those that it last had."""
        self._finder.refresh(None)
        if not self._finder.found:
            return ()
        editor, listed = self._finder.latest.announcement, self._listed
        if listed is None or listed[0] is not editor:
            same = listed[1] if listed and listed[0].tools == editor.tools else None
            listed = self._listed = editor, self._tools_of(editor) if same is None else same
        return listed[1]

    def describe(self, name: str, language: str) -> str:
        """One of the editor's classes, if it can describe them."""
        connection = self._finder.found
        if not (connection and "describe" in connection.announcement.features and name.isidentifier()):
            return ""
        if any(spec["name"] == name for spec in connection.announcement.tools):
            return ""
        request = Request(connection, self._stall_seconds)
        request.send("describe", name.encode())
        try:
            answer = request.receive(patience=self._stall_seconds)
        except HostError as error:
            return f"The editor cannot describe {name} just now. {error}"
        return (
            answer.text if answer.type == "error" else classes.render(name, json.loads(answer.body), language)
        )

    def prepare(self, context: RunContext) -> None:
        self._finder.refresh(context)
        for part in self._parts:
            part.prepare(context)

    def transactions(self, context: RunContext) -> Sequence[Transaction]:
        return [self._link.transaction(context)]

    @property
    def history_place(self) -> Path:
        return self._link.project

    def check_run(self, context: RunContext) -> Sequence[Verdict]:
        return [verdict for part in self._parts for verdict in part.check_run(context)]

    def revert_changes(self, changes: Changes, later: Iterable[Changes], context: RunContext) -> None:
        if not self._parts:
            raise ToolError("This editor cannot revert runs. Use its own undo.")
        Reverting(self._link).revert_changes(changes, later, context)

    def draw_changes(
        self, changes: Changes, later: Iterable[Changes], context: RunContext
    ) -> dict[str, Image]:
        drawn = (part.draw_changes(changes, later, context) for part in self._parts)
        return {scene: picture for pictures in drawn for scene, picture in pictures.items()}

    def close(self) -> None:
        """Disconnect. The editor rolls back a script that is under way."""
        for part in self._parts:
            part.close()
        self._finder.close()

    def csharp_engine(self, allow: Sequence[str]) -> "AttachedEngine | None":
        if not self._runs_csharp:
            return None
        from hybrid.sources.attach.engine import AttachedEngine

        return AttachedEngine(self._finder, self._link.transaction, allow)

    @property
    def _runs_csharp(self) -> bool:
        return self._finder.found is not None and "tools_only" not in self._finder.found.announcement.features

    def _tools_of(self, editor: Announcement) -> list[Tool]:
        tools = [self._tool(spec) for spec in editor.tools if not spec.get("internal")]
        tools += [tool for part in self._parts for tool in part.list_tools()]
        return list(map(guide.featured, tools)) if self._parts else tools

    def _tool(self, spec: dict[str, Any]) -> Tool:
        handler = functools.partial(self._link.call, spec["name"], changes=spec["effect"] != "read")
        effect, group, pinned = spec["effect"], spec["group"], spec.get("pinned", False)
        tool = tool_from_schema(spec, handler, effect=effect, group=group, pinned=pinned, takes_context=True)
        # What was read from Godot went with the rollback, and a read can choose the scene for later calls.
        sets_state = bool(self._parts) and effect == "read"
        return replace(tool, sets_state=sets_state, counts_as=tuple(spec.get("counts_as", ())))
