"""Plans Hybrid's end of the link in a Godot or Unity project."""

from pathlib import Path

from hybrid.setup.plan import Plan
from hybrid.setup.starter import Kind, recognise
from hybrid.sources.attach import unity
from hybrid.sources.attach.godot import installation


def plan_addon(plan: Plan, project: Path, kind: Kind) -> None:
    """Other kinds of project need none. Raises OSError or ValueError."""
    wanted: dict[Path, bytes | None] = {}
    if kind == "godot":
        wanted = {**dict.fromkeys(installation.stale_files(project)), **installation.install_files(project)}
    elif kind == "unity":
        if recognise(project) != "unity":
            raise FileNotFoundError(f"{project} is not a Unity project: it lacks Assets or ProjectSettings")
        present = filter(Path.is_file, (project / unity.PACKAGE_FOLDER).rglob("*"))
        wanted = {**dict.fromkeys(present), **unity.install_files(project)}
    for path, content in wanted.items():
        plan.write_text(path, content, "Hybrid's add-on for the editor")


def install_addon(project: Path, kind: Kind) -> Plan:
    """Install or upgrade it. Returns what was done. Raises OSError or ValueError."""
    plan_addon(plan := Plan(), project, kind)
    plan.apply()
    if kind == "godot" and (problem := installation.version_problem(project)):
        plan.notes.append(problem)
    return plan
