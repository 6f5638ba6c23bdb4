"""`hybrid report`: a pull request's text and pictures."""

from pathlib import Path
from typing import Annotated

import typer

from hybrid.changes.listing import printable
from hybrid.cli.errors import warn
from hybrid.cli.flags import with_flags
from hybrid.workspace.reporting import ReportOptions, write_report


@with_flags
def report(
    flags: ReportOptions,
    ref: Annotated[str, typer.Argument(metavar="REF", help="The git commit to compare with, such as main.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for report.md and its pictures.")],
    link: Annotated[
        str, typer.Option(metavar="URL", help="Where you will publish that folder, for the pictures' links.")
    ] = "",
) -> None:
    """Write a pull request's text for all that differs between a git commit and the working tree.

    It has pictures of each scene before and after, and each play-test's result and film.
    """
    written = write_report(flags, ref, out, link, lambda message: typer.echo(printable(message), err=True))
    for remark in written.remarks:
        warn(remark)
    typer.echo(f"{written.summary}\nWrote {out / 'report.md'}")
