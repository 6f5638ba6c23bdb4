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
from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import OutcomeUnknownError, ToolError
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Tool, tool_from_schema
from hybrid.dispatch.errors import HostError, Stopped

if TYPE_CHECKING:
    from hybrid.dispatch.engine import Engine


class AttachedEditor(Source):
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
        self._listed: tuple[Announcement, list[Tool]] | None = None

    @property
    def instructions(self) -> str:
        """What the model's prompt says of this editor."""
        editor = self._finder.latest.announcement
        api = f", and may use {', '.join(editor.usings)} on live objects" if editor.usings else ""
        return f"C# runs inside {editor.name}, on its main thread{api}. {editor.instructions}".strip()

    def list_tools(self) -> Sequence[Tool]:
        """The editor's tools; while it is away, those that it last had."""
        self._finder.refresh(None)
        editor, listed = self._finder.latest.announcement, self._listed
        if listed is None or listed[0] is not editor:
            same = listed[1] if listed and listed[0].tools == editor.tools else None
            listed = self._listed = editor, list(map(self._tool, editor.tools)) if same is None else same
        return listed[1]

    def prepare(self, context: RunContext) -> None:
        self._finder.refresh(context)

    def transactions(self, context: RunContext) -> Sequence[Transaction]:
        context.data[self] = EditorTransaction(context, self._finder, self._stall_seconds)
        return [context.data[self]]

    def begin(self) -> None:
        """Does nothing, and nor do `commit` and `rollback`: each run gets its own from `transactions`."""

    commit = rollback = begin

    def close(self) -> None:
        """Disconnect. The editor rolls back a script that is under way."""
        self._finder.close()

    def csharp_engine(self, allow: Sequence[str]) -> "Engine":
        from hybrid.attach.engine import AttachedEngine

        return AttachedEngine(self._finder, self._transaction_of, allow)

    def _transaction_of(self, context: RunContext) -> EditorTransaction:
        transaction: EditorTransaction = context.data[self]
        return transaction

    def _tool(self, spec: dict[str, Any]) -> Tool:
        handler = functools.partial(self._call, spec["name"], spec["effect"] != "read")
        return tool_from_schema(spec, handler, effect=spec["effect"], group=spec["group"], takes_context=True)

    def _call(self, name: str, changes: bool, arguments: dict[str, Any], context: RunContext) -> Any:
        body = json.dumps(arguments).encode()
        if len(body) > MOST_BODY_BYTES:
            raise ToolError(f"The editor takes at most {MOST_BODY_BYTES:,} bytes of arguments.")

        def perform(request: Request) -> Frame:
            request.send("call", body, tool=name)
            return request.receive()

        try:
            answer = self._transaction_of(context).ask(changes, perform)
        except HostError as error:
            # A script that caught this and went on would build on changes that may be gone.
            context.abort(str(error))
            raise OutcomeUnknownError(str(error)) if isinstance(error, LostError) else Stopped from None
        if answer.type == "error":
            raise ToolError(answer.text)
        return json.loads(answer.body)
