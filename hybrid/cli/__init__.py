"""The `hybrid` command. Each subcommand imports what is heavy only when it runs, so that help is instant."""

import io
import sys
from typing import Annotated

import typer

from hybrid.cli.agent import agent
from hybrid.cli.bench import bench
from hybrid.cli.demo import demo
from hybrid.cli.diff import diff
from hybrid.cli.doctor import doctor
from hybrid.cli.history import log, revert, save, show
from hybrid.cli.init import init
from hybrid.cli.install import install
from hybrid.cli.review import review
from hybrid.cli.run import run
from hybrid.cli.serve import serve
from hybrid.cli.settings import CommandsWithSettings
from hybrid.cli.tools import tools


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"hybrid {version('hybrid-executor')}")
        raise typer.Exit


app = typer.Typer(
    cls=CommandsWithSettings,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def _hybrid(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Let an agent call its tools from one Python or C# script. Start with `hybrid demo`.

    Exit status: 0 done, 1 the script or task failed, 2 bad usage or input.
    """


app.command()(init)
app.command()(install)
app.command()(demo)
app.command()(run)
app.command()(diff)
app.add_typer(tools, name="tools")
app.command()(agent)
app.command()(serve)
for command in (review, log, show, revert, save):
    app.command()(command)
app.add_typer(bench, name="bench")
app.command()(doctor)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot encode all that scripts print
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="hybrid")
