"""`hybrid log`, `show`, `revert` and `save`."""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hybrid.changes.listing import printable
from hybrid.cli.errors import refuse
from hybrid.cli.flags import with_flags
from hybrid.workspace.options import SourceOptions

if TYPE_CHECKING:
    from hybrid.history.records import Entry
    from hybrid.workspace.runs import RecordedRuns

_TABLE_ROWS = 30
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A number from `hybrid log`, or `last`.")]


@with_flags
def log(
    flags: SourceOptions,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", metavar="N", min=1, help="Only the newest N. The table has 30."),
    ] = None,
    since: Annotated[int, typer.Option(metavar="RUN", min=0, help="Only this run and later ones.")] = 0,
    search: Annotated[
        str, typer.Option(metavar="WORDS", help="Only runs with these in their script, calls or changes.")
    ] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the runs as JSON.")] = False,
    markdown: Annotated[
        Path | None,
        typer.Option(metavar="FILE.md", help="Write the changes for a pull request, with pictures."),
    ] = None,
    pins: Annotated[bool, typer.Option("--pins", help="Suggest much-used tools for --pin.")] = False,
) -> None:
    """List the recorded runs, newest first."""
    from hybrid.history import reports

    if as_json + bool(markdown) + pins > 1:
        refuse("--json, --markdown and --pins do not go together")
    with opened(flags) as runs:
        if pins:
            return _suggest_pins(runs)
        most = limit or (sys.maxsize if as_json else _TABLE_ROWS)
        entries = runs.store.entries(most + 1, since=since, search=search)
        if as_json:
            typer.echo(json.dumps([entry.to_dict() for entry in entries[:most]]))
        elif markdown:
            _write_markdown(runs, reports.lasting(entries[:most]), markdown)
        elif entries:
            typer.echo(printable(reports.log_table(entries[:most])))
        else:
            typer.echo(f"No {'such ' * bool(search or since)}runs are in {runs.store.database.path}.")
    if len(entries) > most and not limit:
        typer.echo(f"These are the newest {most} runs. --limit N takes more.", err=True)
    return None


@with_flags
def show(
    flags: SourceOptions,
    run: RunArgument,
    everything: Annotated[bool, typer.Option("--all", help="List every call and change in full.")] = False,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw each scene before and after.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole run as JSON.")] = False,
) -> None:
    """Show one run: its script, its changes, its calls and its result."""
    from hybrid.history import reports

    with opened(flags) as runs:
        entry = runs.find(run)
        details = runs.store.details(entry.id)
        if as_json:
            typer.echo(json.dumps(entry.to_dict() | vars(details)))
        else:
            typer.echo(printable(reports.run_text(entry, details, everything=everything)))
        if picture:
            drawn = runs.pictures(entry) or refuse(f"run {entry.id} has no picture")
            for number, data in enumerate(drawn.values(), 1):
                _write(picture.with_stem(f"{picture.stem}-{number}") if number > 1 else picture, data)


@with_flags
def revert(flags: SourceOptions, run: RunArgument) -> None:
    """Take back one run's changes and leave later work alone."""
    from hybrid.history.records import HistoryError

    with opened(flags, client="hybrid revert") as runs:
        entry = runs.find(run)
        try:
            own, remarks = runs.revert(entry)
        except HistoryError as error:
            typer.echo(printable(f"Error: {error}"), err=True)
            raise typer.Exit(1) from None
    totals = ", ".join(f"{n:,} {kind}" for kind, n in own.totals().items())
    place = f" in {own.scene}" if own.scene not in (None, ".") else ""
    done = f"Reverted run {entry.id}{place}: {totals}. `hybrid revert {own.id}` puts it back."
    typer.echo(printable("\n".join([done, *remarks])))


@with_flags
def save(
    flags: SourceOptions,
    run: RunArgument,
    name: Annotated[str, typer.Argument(help="What other scripts will call it.")],
    description: Annotated[
        str, typer.Option(metavar="TEXT", help="What it does. By default the run's title.")
    ] = "",
    test: Annotated[
        bool, typer.Option("--test", help="Save it as a play-test, in the folder of --tests.")
    ] = False,
) -> None:
    """Save a run's script as a tool that other scripts can call, or as a play-test."""
    with opened(flags) as runs:
        entry = runs.find(run)
        typer.echo(f"Saved {runs.save_test(entry, name) if test else runs.save(entry, name, description)}")


@contextlib.contextmanager
def opened(options: SourceOptions, client: str = "") -> Iterator["RecordedRuns"]:
    """The project's history, whose faults end the command."""
    from hybrid.history.records import HistoryError
    from hybrid.workspace.runs import RecordedRuns

    try:
        runs = RecordedRuns(options, client)
        with contextlib.closing(runs.store):
            yield runs
    except HistoryError as error:
        refuse(printable(str(error)))


def _suggest_pins(runs: "RecordedRuns") -> None:
    shares = runs.store.much_used_tools()
    for tool, share in shares.items():
        typer.echo(f"{share:4.0%} of recent runs call {tool}")
    if shares:
        typer.echo(f"\nFor hybrid.toml:\npin = {json.dumps(list(shares), ensure_ascii=False)}")
    else:
        typer.echo("No tool has been used often enough to be worth pinning.")


def _write_markdown(runs: "RecordedRuns", entries: list["Entry"], path: Path) -> None:
    from hybrid.history import reports
    from hybrid.history.records import HistoryError

    if not entries:
        refuse("none of these runs has left a change, so there is nothing to write")
    pictures = {}
    for entry in entries:
        try:
            if drawn := runs.picture(entry):
                pictures[entry.id] = f"{path.stem}-{entry.id}.png"
                _write(path.with_name(pictures[entry.id]), drawn)
        except HistoryError as error:
            typer.echo(printable(f"Warning: {error}"), err=True)
    text = reports.markdown([(entry, runs.store.details(entry.id)) for entry in entries], pictures)
    _write(path, printable(text).encode(errors="backslashreplace"))


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        refuse(f"cannot write {path}: {error.strerror}")
    typer.echo(f"Saved {path}", err=True)
