"""How the commands reach their user, and open a workspace."""

import contextlib
import functools
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from hybrid.cli.asking import PageAsker, TerminalAsker
from hybrid.cli.errors import warn
from hybrid.dispatch.questions import Asker
from hybrid.history.inbox import Inbox
from hybrid.history.posting import post
from hybrid.history.redaction import Redaction
from hybrid.workspace.options import RunOptions
from hybrid.workspace.runs import RecordedRuns, serve_page, server_settings
from hybrid.workspace.workspace import Workspace, open_workspace


def workspace_for(command: str, options: RunOptions) -> AbstractContextManager[Workspace]:
    serves = command == "serve"
    return open_workspace(
        options,
        client=f"hybrid {command}",
        lasting=command in ("serve", "agent"),
        wait=not serves,
        asking=functools.partial(_asking, on_page=serves),
        warn=warn,
    )


@contextlib.contextmanager
def _asking(options: RunOptions, runs: RecordedRuns | None, on_page: bool) -> Iterator[Asker]:
    with contextlib.ExitStack() as stack:
        store = runs.store if runs else None
        inbox = Inbox(store)
        put = functools.partial(post, inbox, Redaction(settings=server_settings(options.mcp)))

        @functools.cache
        def picture_file() -> Path:
            folder = tempfile.TemporaryDirectory(prefix="hybrid-", ignore_cleanup_errors=True)
            return Path(stack.enter_context(folder), "review.png")

        if on_page:
            serve = functools.partial(serve_page, options.project, inbox, runs)
            yield stack.enter_context(contextlib.closing(PageAsker(put, serve, store)))
        else:
            yield TerminalAsker(put, picture_file)
