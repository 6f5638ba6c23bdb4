"""`hybrid serve`: be an MCP server."""

import contextlib
from typing import Annotated

import typer

from hybrid.cli.errors import refuse
from hybrid.cli.flags import with_flags
from hybrid.project.folder import is_inside
from hybrid.workspace.options import ModeOptions


@with_flags
def serve(
    flags: ModeOptions,
    http: Annotated[
        int | None, typer.Option(metavar="PORT", min=0, max=65535, help="Serve HTTP on this port, not stdio.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Beyond loopback it needs --token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="HYBRID_TOKEN", help="The bearer token that HTTP clients must send.")
    ] = None,
    only_here: Annotated[
        bool, typer.Option("--only-here", help="Offer no tools unless it is started inside the project.")
    ] = False,
) -> None:
    """Be an MCP server that offers the tools to scripts. The built-in editor saves after each script."""
    import asyncio

    from hybrid import Executor, Registry
    from hybrid.cli.recording import workspace_for
    from hybrid.serve.gateway import Gateway
    from hybrid.serve.http import check_exposure, serve_http
    from hybrid.serve.stdio import Stdio

    try:
        check_exposure(host, token)
    except ValueError as error:
        refuse(f"{error}: pass --token, or set HYBRID_TOKEN")
    stdio = Stdio() if http is None else None
    if only_here and not (flags.project and is_inside(flags.project)):
        if not stdio:
            refuse("--only-here was given, and the working folder is not in the project")
        with Executor(Registry()) as idle:
            return asyncio.run(stdio.serve(Gateway(idle, "json")))
    with workspace_for("serve", flags) as workspace, contextlib.suppress(KeyboardInterrupt):
        try:
            gateway = Gateway(
                workspace.executor, flags.mode, instructions=flags.instructions, pins=flags.pin or ()
            )
        except ValueError as error:
            refuse(error)
        if reason := gateway.clients.first.no_csharp:
            _say(f"Offering only Python. {reason}")
        count = len(workspace.executor.offered_tools())
        tools = f"Serving {count} tool{'s' * (count != 1)} in the mode {flags.mode}"
        if stdio:
            _say(f"{tools} on standard input and output.")
            return asyncio.run(stdio.serve(gateway))
        try:
            asyncio.run(
                serve_http(
                    gateway, http or 0, host=host, token=token, on_ready=lambda url: _say(f"{tools} at {url}")
                )
            )
        except OSError as error:
            refuse(f"cannot listen on {host}, port {http}: {error.strerror}")
    return None


def _say(text: str) -> None:
    typer.echo(text, err=True)
