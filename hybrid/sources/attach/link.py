"""Calls an editor's tools."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import OutcomeUnknownError, PartlyDoneError, ToolError
from hybrid.catalog.image import Image
from hybrid.changes.files import FileChange
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.sources.attach.finder import Finder
from hybrid.sources.attach.frames import MOST_BODY_BYTES, Frame
from hybrid.sources.attach.request import LostError, Request
from hybrid.sources.attach.transaction import EditorTransaction


class Link:
    def __init__(self, project: Path, finder: Finder, stall_seconds: float) -> None:
        self.project = project
        self.finder = finder
        self.stall_seconds = stall_seconds

    def transaction(self, context: RunContext) -> EditorTransaction:
        """That run's use of the editor."""
        if self not in context.data:
            context.data[self] = EditorTransaction(context, self.finder, self.stall_seconds)
        transaction: EditorTransaction = context.data[self]
        return transaction

    def call(
        self, name: str, arguments: Mapping[str, Any], context: RunContext, changes: bool = False
    ) -> Any:
        """Like `fetch`, but it returns only the value, and shows the model any picture."""
        value, picture = self.fetch(name, arguments, context, changes)
        if picture:
            context.show(picture)
        return value

    def fetch(
        self, name: str, arguments: Mapping[str, Any], context: RunContext, changes: bool = False
    ) -> tuple[Any, Image | None]:
        """Call one of the editor's tools, which may be one that scripts do not see. Raises ToolError."""
        body = json.dumps(arguments).encode()
        if len(body) > MOST_BODY_BYTES:
            raise ToolError(f"The editor takes at most {MOST_BODY_BYTES:,} bytes of arguments.")
        answer = self._send(context, changes, body, tool=name)
        if answer.type == "irreversible":
            context.make_irreversible(answer.text, [_file(*each) for each in answer.header.get("files", ())])
            answer = self._send(context, changes, body, tool=name, leave=True)
        self.transaction(context).pass_on_notes(answer)
        if answer.type != "result":
            raise (PartlyDoneError if answer.header.get("partly_done") else ToolError)(answer.text)
        return json.loads(answer.body), answer.picture

    def _send(self, context: RunContext, changes: bool, body: bytes, **fields: Any) -> Frame:
        def perform(request: Request) -> Frame:
            request.send("call", body, **fields)
            answer = request.receive()
            if changes:
                request.connection.changed_by = context
            return answer

        try:
            return self.transaction(context).ask(changes, perform)
        except HostError as error:
            # A script that caught this and went on would build on changes that may be gone.
            context.abort(str(error))
            raise OutcomeUnknownError(str(error)) if isinstance(error, LostError) else Stopped from None


def _file(path: str, *sides: str | None) -> FileChange:
    """A file that the editor wants leave to write, which is asked only for code."""
    before, after = (None if side is None else base64.b64decode(side) for side in sides)
    return FileChange(path, before, after, is_code=True)
