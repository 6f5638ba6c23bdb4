"""How a command warns, and how it ends on bad input."""

from typing import NoReturn

import typer

from hybrid.changes.listing import printable


def warn(message: str) -> None:
    typer.echo(f"Warning: {printable(message)}", err=True)


def refuse(message: object) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2)
