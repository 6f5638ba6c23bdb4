"""`hybrid tools`: read the catalog."""

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hybrid.changes.listing import printable
from hybrid.cli.errors import refuse, warn
from hybrid.cli.flags import with_flags
from hybrid.workspace.options import SourceOptions

if TYPE_CHECKING:
    from hybrid import Tool

tools = typer.Typer(no_args_is_help=True, help="List, search and show the tools.")

AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON array.")]
_SUMMARY_CHARS = 100


@tools.command("list")
@with_flags
def list_tools(flags: SourceOptions, as_json: AsJson = False) -> None:
    """List every tool, by group."""
    from hybrid.workspace.workspace import open_registry

    with open_registry(flags, warn) as registry:
        groups: dict[str, list[Tool]] = {}
        for tool in registry:
            groups.setdefault(tool.group, []).append(tool)
        if as_json:
            return _print_json(registry)
        for group, members in groups.items():
            typer.secho(group or "tools", bold=True)
            _print_lines(members, indent="  ")
        return typer.echo(f"{len(registry)} tools. Read one with `hybrid tools show NAME`.")


@tools.command()
@with_flags
def search(
    flags: SourceOptions,
    query: Annotated[list[str], typer.Argument(help="What you want to do, in plain words.")],
    limit: Annotated[int, typer.Option(min=1, help="How many tools to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Find the tools for a job, best first."""
    from hybrid.workspace.workspace import open_registry

    with open_registry(flags, warn) as registry:
        found = registry.search(" ".join(query), limit)
    if as_json:
        _print_json(found)
    elif found:
        _print_lines(found)
    else:
        typer.echo("No tool matches. `hybrid tools list` shows them all.")


@tools.command()
@with_flags
def show(
    flags: SourceOptions,
    names: Annotated[
        list[str], typer.Argument(help="Tools, under any of their names, or an editor's classes.")
    ],
    language: Annotated[
        Literal["python", "csharp", "json"], typer.Option(help="How to write them.")
    ] = "python",
) -> None:
    """Print definitions, as a model reads them."""
    from hybrid.workspace.workspace import open_registry

    with open_registry(flags, warn) as registry:
        described = {name: registry.describe(name, language) for name in names}
        wanted = [name for name in names if name in registry or not described[name]]
        try:
            parts = [registry.definitions(wanted, language)] if wanted else []
        except KeyError as error:
            refuse(error)
        parts += [described[name] for name in described if language != "json" or name not in wanted]
        typer.echo(printable("\n\n".join(filter(None, parts))))


def _print_json(found: Iterable["Tool"]) -> None:
    entries = [
        {key: getattr(tool, key) for key in ("name", "group", "effect", "description")} for tool in found
    ]
    typer.echo(json.dumps(entries, indent=2))


def _print_lines(found: list["Tool"], indent: str = "") -> None:
    from hybrid.catalog.prose import one_line

    width = max(len(tool.name) for tool in found)
    for tool in found:
        summary = re.split(r"(?<!\.)\.(?: |$)", one_line(tool.description))[0]
        shown = summary if len(summary) <= _SUMMARY_CHARS else summary[: _SUMMARY_CHARS - 3] + "..."
        typer.echo(printable(f"{indent}{one_line(tool.name):<{width}}  {shown}".rstrip()))
