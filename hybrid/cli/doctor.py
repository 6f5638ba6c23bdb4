"""`hybrid doctor`: check each link from a client to the editor, and say how to mend what is broken."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hybrid.cli.settings import defaults_for
from hybrid.project.folder import SETTINGS_FILE, find_project
from hybrid.project.settings import SettingsError
from hybrid.workspace.options import SourceOptions

if TYPE_CHECKING:
    from hybrid.setup.doctor import Finding


def doctor(
    context: typer.Context,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default the working folder, if it has a hybrid.toml."),
    ] = None,
) -> None:
    """Check the project, its clients, its servers and its editor. Check, and set up, what C# needs."""
    from hybrid.setup.doctor import check_csharp

    faults = _report(_check_project(context, find_project(project)))
    csharp_faults = _report(check_csharp())
    typer.echo(
        "C# is not ready. Python scripts work without it." if csharp_faults else "C# is ready.",
        err=bool(csharp_faults),
    )
    if faults:
        typer.echo(
            f"The project has {faults} {'fault' if faults == 1 else 'faults'}, marked above.", err=True
        )
    raise typer.Exit(1 if faults or csharp_faults else 0)


def _report(findings: Iterator["Finding"]) -> int:
    """Returns the number of faults."""
    faults = 0
    for label, text, remedy in findings:
        if remedy:
            faults += 1
            typer.secho(f"{label:<14} FAULT: {text}\n{'':<14} {remedy}", err=True, fg="red")
        else:
            typer.echo(f"{label:<14} {text}")
    return faults


def _check_project(context: typer.Context, project: Path | None) -> Iterator["Finding"]:
    from hybrid.setup.doctor import Finding, check_clients, check_sources

    if project is None:
        yield Finding("Project", f"none: there is no {SETTINGS_FILE} here. `hybrid init` sets one up.")
        return
    try:
        settings = defaults_for(context, project, ("serve",))
    except SettingsError as error:
        yield Finding("Project", error, "Correct that, and the servers and the editor can be checked.")
        yield from check_clients(project)
        return
    yield Finding("Project", project)
    yield from check_clients(project)
    names = {field.name for field in dataclasses.fields(SourceOptions)}
    yield from check_sources(
        SourceOptions(project, **{name: settings[name] for name in names & set(settings)})
    )
