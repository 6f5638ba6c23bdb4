"""`hybrid review`: the page of history and approvals."""

import contextlib
import signal
import time
from typing import Annotated

import typer

from hybrid.cli.errors import refuse
from hybrid.cli.flags import with_flags
from hybrid.cli.history import opened
from hybrid.workspace.options import SourceOptions


@with_flags
def review(
    flags: SourceOptions,
    port: Annotated[
        int, typer.Option("--port", metavar="PORT", min=0, max=65535, help="By default any free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the page on which you watch, approve, revert and save runs."""
    from hybrid.history.askers import open_browser
    from hybrid.workspace.asking import serve_page

    with opened(flags, client="hybrid review") as runs:
        try:
            server = serve_page(flags.project, runs, port)
        except OSError as error:
            refuse(f"cannot listen on port {port}: {error.strerror}")
        with contextlib.closing(server), contextlib.suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            typer.echo(server.link)
            typer.echo("Whoever has this link can approve scripts. Press Ctrl-C to stop.", err=True)
            if browser:
                open_browser(server)
            while True:
                time.sleep(3600)  # unlike a wait for a lock, Ctrl-C can end this on Windows too
