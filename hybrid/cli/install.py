"""`hybrid install`: put Hybrid's end of the link into a Godot or Unity project."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hybrid.cli.errors import refuse

Engine = Literal["godot", "unity"]

_NEXT_STEPS = {
    "godot": "Open the project in Godot 4.5 or later, or reload it if it is open. Then try:\n"
    "  hybrid tools list --attach {project}",
    "unity": "Open the project in Unity, and choose Tools > Hybrid > Run Self-Test.",
}


def install(
    engine: Annotated[Engine, typer.Argument(help="The project's engine.")],
    project_dir: Annotated[Path, typer.Argument(metavar="PROJECT_DIR", help="The project's folder.")],
) -> None:
    """Add Hybrid's plug-in to a Godot project, or its package to a Unity project. Run it again to upgrade."""
    from hybrid.setup.addons import install_addon

    try:
        plan = install_addon(project_dir.expanduser(), engine)
    except (OSError, ValueError) as error:
        refuse(error)
    done = f"Changed {len(plan.changes)} files" if plan.changes else "Everything was up to date"
    typer.echo(f"{done} in {project_dir.expanduser().resolve()}.")
    typer.echo("\n".join(plan.notes) or _NEXT_STEPS[engine].format(project=project_dir))
