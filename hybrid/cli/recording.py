"""Where `run`, `serve`, `agent` and `demo` get their recorder, and their way of asking the user."""

import contextlib
import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import typer

from hybrid.cli.asking import PageAsker, TerminalAsker
from hybrid.cli.flags import RunFlags
from hybrid.cli.recorded import RecordedRuns, serve_page
from hybrid.cli.reverting import SceneHistory
from hybrid.dispatch.questions import Asker
from hybrid.history.inbox import Inbox
from hybrid.history.posting import post
from hybrid.history.records import HistoryError
from hybrid.history.redaction import Redaction


class Oversight(NamedTuple):
    history: SceneHistory | None
    asker: Asker


@contextlib.contextmanager
def oversight(flags: RunFlags, command: str) -> Iterator[Oversight]:
    """`command` is recorded as the client of runs that have no other. Only "serve" asks on the page."""
    with contextlib.ExitStack() as stack:
        runs, history, secrets = _open(flags), None, _server_settings(flags.mcp)
        if runs:
            stack.callback(runs.store.close)
            history = SceneHistory(
                runs.store.database.path, flags.project, secrets, flags.review, f"hybrid {command}"
            )
            stack.callback(history.close)
        inbox = Inbox(runs.store if runs else None)
        put = functools.partial(post, inbox, Redaction(secrets))

        @functools.cache
        def picture_file() -> Path:
            folder = tempfile.TemporaryDirectory(prefix="hybrid-", ignore_cleanup_errors=True)
            return Path(stack.enter_context(folder), "review.png")

        asker: Asker = TerminalAsker(put, picture_file)
        if command == "serve":
            serve = functools.partial(serve_page, flags.project, inbox, runs)
            asker = stack.enter_context(
                contextlib.closing(PageAsker(put, serve, runs.store if runs else None))
            )
        yield Oversight(history, asker)


def _open(flags: RunFlags) -> RecordedRuns | None:
    try:
        return RecordedRuns(flags.project, flags.scripts, "hybrid review") if flags.history else None
    except HistoryError as error:
        typer.echo(f"Warning: {error}. Scripts still run, but are not recorded.", err=True)
        return None


def _server_settings(config: Path | None) -> list[tuple[str, str]]:
    """The headers and variables of the MCP servers. Faults in their file are reported when it is opened."""
    if not config:
        return []
    from hybrid.sources.mcp.config import project_folder, read_config

    found: list[tuple[str, str]] = []
    with contextlib.suppress(OSError, ValueError):
        for entry in read_config(config).values():
            with contextlib.suppress(OSError, ValueError):
                server = entry.resolved(project_folder(config))
                found += [
                    (name, str(value)) for name, value in [*server.env.items(), *server.headers.items()]
                ]
    return found
