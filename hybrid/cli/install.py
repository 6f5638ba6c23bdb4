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
    from hybrid.project.plan import Plan

    plan = Plan()
    try:
        for path, content in wanted_files(engine, project_dir.expanduser()).items():
            plan.write(path, content, "")
        plan.apply()
    except (OSError, ValueError) as error:
        refuse(error)
    done = f"Changed {len(plan.changes)} files" if plan.changes else "Everything was up to date"
    typer.echo(f"{done} in {project_dir}.\n{_NEXT_STEPS[engine].format(project=project_dir)}")


def wanted_files(engine: Engine, project: Path) -> dict[Path, bytes | None]:
    """The content that each file should have, or None for one that an older version left."""
    from hybrid.sources.attach import godot, unity

    if engine == "godot":
        return {**dict.fromkeys(godot.stale_files(project)), **godot.install_files(project)}
    if not ((project / "Assets").is_dir() and (project / "ProjectSettings").is_dir()):
        raise FileNotFoundError(f"{project} is not a Unity project: it lacks Assets or ProjectSettings")
    present = filter(Path.is_file, (project / unity.PACKAGE_FOLDER).rglob("*"))
    return {**dict.fromkeys(present), **unity.install_files(project)}
