"""The `hybrid` command. Each subcommand imports what is heavy only when it runs, so that help is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from hybrid.cli.commands import Commands, plain_typer


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"hybrid {version('hybrid-executor')}")
        raise typer.Exit


app = plain_typer(cls=Commands, no_args_is_help=True)


@app.callback()
def _hybrid(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Let an agent call its tools from one Python or C# script. Start with `hybrid demo`.

    Exit status: 0 done, 1 the script or task failed, 2 bad usage or input.
    """


def main() -> None:
    gc.set_threshold(50_000)  # loading makes many objects and little garbage
    atexit.register(gc.freeze)  # or Python would search them all once more as it ends
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot encode all that scripts print
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="hybrid")
