"""Calls an editor's tools, in a run or between runs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import OutcomeUnknownError, ToolError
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
        """Call one of the editor's tools, which may be one that scripts do not see. Raises ToolError."""
        body = json.dumps(arguments).encode()
        if len(body) > MOST_BODY_BYTES:
            raise ToolError(f"The editor takes at most {MOST_BODY_BYTES:,} bytes of arguments.")

        def perform(request: Request) -> Frame:
            request.send("call", body, tool=name)
            return request.receive()

        transaction = self.transaction(context)
        try:
            answer = transaction.ask(changes, perform)
        except HostError as error:
            # A script that caught this and went on would build on changes that may be gone.
            context.abort(str(error))
            raise OutcomeUnknownError(str(error)) if isinstance(error, LostError) else Stopped from None
        transaction.pass_on_notes(answer)
        if picture := answer.picture:
            context.show(picture)
        if answer.type == "error":
            raise ToolError(answer.text)
        return json.loads(answer.body)
