"""A running editor, as a source of tools and a transaction."""

import functools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybrid.attach.finder import Finder
from hybrid.attach.frames import MOST_BODY_BYTES, Frame
from hybrid.attach.handshake import Announcement
from hybrid.attach.request import LostError, Request
from hybrid.attach.transaction import EditorTransaction
from hybrid.catalog.errors import OutcomeUnknownError, ToolError
from hybrid.catalog.tool import Tool, tool_from_schema
from hybrid.dispatch.engine import HostError, Stopped
from hybrid.dispatch.job import current_job
from hybrid.dispatch.result import Failure

if TYPE_CHECKING:
    from hybrid.dispatch.engine import Engine


class AttachedEditor:
    """The editor that has a project open and runs Hybrid's runner. Give it to `Registry.add_source`.

    Its `[Tool]` methods join the registry, its undo becomes the transaction, and C# snippets run inside it.
    Raises OSError if no editor is found.

    Args:
        project_dir: The project's folder.
        reload_seconds: How long to wait for an editor that is starting or reloading.
        stall_seconds: How long to wait for a main thread that has stopped pumping.
    """

    def __init__(
        self, project_dir: str | os.PathLike[str], *, reload_seconds: float = 20, stall_seconds: float = 10
    ) -> None:
        if not (reload_seconds >= 0 and 0 < stall_seconds < float("inf")):
            raise ValueError("reload_seconds must not be negative, and stall_seconds must be a time above 0")
        folder = Path(project_dir).expanduser().absolute()
        if not folder.is_dir():
            raise NotADirectoryError(f"Cannot attach to an editor in {folder}: there is no such folder.")
        self._finder = Finder(folder, reload_seconds)
        self._stall_seconds = stall_seconds
        self._turn: EditorTransaction | None = None
        self._listed: tuple[Announcement, list[Tool]] | None = None

    @property
    def instructions(self) -> str:
        """What the model's prompt says of this editor."""
        editor = self._finder.latest.announcement
        api = f", and may use {', '.join(editor.usings)} on live objects" if editor.usings else ""
        return f"C# runs inside {editor.name}, on its main thread{api}. {editor.instructions}".strip()

    def list_tools(self) -> Sequence[Tool]:
        """The editor's tools; while it is away, those that it last had."""
        job = current_job.get()
        self._finder.refresh(job.run if job else None)
        editor, listed = self._finder.latest.announcement, self._listed
        if listed is None or listed[0] is not editor:
            same = listed[1] if listed and listed[0].tools == editor.tools else None
            listed = self._listed = editor, list(map(self._tool, editor.tools)) if same is None else same
        return listed[1]

    def begin(self) -> None:
        if self._turn:
            raise RuntimeError("another registry's run is using this AttachedEditor; give each its own")
        self._turn = EditorTransaction(self._finder, self._stall_seconds)

    def commit(self) -> None:
        if self._turn:
            self._turn.commit()
            self._turn = None

    def rollback(self) -> None:
        turn, self._turn = self._turn, None
        if turn:
            turn.rollback()
        job = current_job.get()
        if job and job.run.acts_directly and not self._finder.latest.announcement.undoes:
            raise HostError("the editor has no undo.")

    def close(self) -> None:
        """Disconnect. The editor rolls back a script that is under way."""
        self._finder.close()

    def _csharp_engine(self, allow: Sequence[str]) -> "Engine":
        from hybrid.attach.engine import AttachedEngine

        return AttachedEngine(self._finder, self._current_turn, allow)

    def _current_turn(self) -> EditorTransaction:
        if self._turn is None:
            raise RuntimeError("an editor's tools work only through a registry that has it as a source")
        return self._turn

    def _tool(self, spec: dict[str, Any]) -> Tool:
        handler = functools.partial(self._call, spec["name"], spec["effect"] != "read")
        return tool_from_schema(spec, handler, effect=spec["effect"], group=spec["group"])

    def _call(self, name: str, changes: bool, arguments: dict[str, Any]) -> Any:
        turn, job, body = self._current_turn(), current_job.get(), json.dumps(arguments).encode()
        assert job
        if len(body) > MOST_BODY_BYTES:
            raise ToolError(f"The editor takes at most {MOST_BODY_BYTES:,} bytes of arguments.")

        def perform(request: Request) -> Frame:
            request.send("call", body, tool=name)
            return request.receive()

        try:
            answer = turn.ask(job.run, changes, perform)
        except HostError as error:
            # A script that caught this and went on would build on changes that may be gone.
            job.run.stop(Failure("host", str(error)))
            raise OutcomeUnknownError(str(error)) if isinstance(error, LostError) else Stopped from None
        if answer.type == "error":
            raise ToolError(answer.text)
        return json.loads(answer.body)
