"""How a workspace reaches its owner."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hybrid.dispatch.questions import Asker
from hybrid.history.askers import PageAsker, TerminalAsker
from hybrid.history.inbox import Inbox
from hybrid.history.posting import post
from hybrid.history.redaction import Redaction
from hybrid.workspace.options import SourceOptions
from hybrid.workspace.runs import RecordedRuns, server_settings

if TYPE_CHECKING:
    from hybrid.history.page.server import PageServer

Asking = Literal["terminal", "page"]


@contextlib.contextmanager
def open_asker(where: Asking, options: SourceOptions, runs: RecordedRuns | None) -> Iterator[Asker]:
    """Wherever a question is put, any page of the same history can show and answer it too."""
    store = runs.store if runs else None
    inbox = Inbox(store)
    put = functools.partial(post, inbox, Redaction(settings=server_settings(options.mcp)))
    serve = functools.partial(serve_page, options.project, runs, inbox=inbox)
    asker: PageAsker | TerminalAsker = PageAsker(put, serve, store) if where == "page" else TerminalAsker(put)
    with contextlib.closing(asker):
        yield asker


def serve_page(
    project: Path | None, runs: RecordedRuns | None, port: int = 0, *, inbox: Inbox | None = None
) -> "PageServer":
    """With no `inbox`, it shows the questions of other processes. Raises OSError if the port is taken."""
    from hybrid.history.page.routes import Routes
    from hybrid.history.page.server import PageServer

    name = project.resolve().name if project else "History"
    return PageServer(Routes(name, inbox or Inbox(runs.store if runs else None), runs), port)
