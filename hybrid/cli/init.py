"""`hybrid init`: set a project up for an editor and for the user's MCP clients."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from hybrid.cli.errors import refuse

if TYPE_CHECKING:
    from hybrid.setup.plan import Plan

_CLIENTS = "claude-code, claude-desktop, cursor, vscode, codex, gemini or opencode"
_KINDS = {
    "godot": "a Godot project",
    "unity": "a Unity project",
    "models": "a folder of models",
    "plain": "a folder with no Godot or Unity project",
}


def init(
    project: Annotated[Path, Argument(metavar="[DIR]", help="The project.")] = Path(),
    client: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{_CLIENTS}. By default, each that is installed.")
    ] = None,
    everywhere: Annotated[
        bool, Option("--global", help="Write the entry in each client's file for all projects.")
    ] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Answer yes to every question.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes, and make none.")] = False,
    undo: Annotated[bool, Option("--undo", help="Put back all that `hybrid init` changed.")] = False,
) -> None:
    """Set a project up: its editor, its hybrid.toml and your MCP clients. It asks first."""
    project = project.expanduser().resolve()
    if undo and (client or everywhere):
        refuse("--undo puts everything back, so it takes no --client or --global")
    dialogue = _Dialogue(project, yes, dry_run)
    try:
        plan = _undo(dialogue) if undo else _set_up(dialogue, client or (), everywhere)
    except (OSError, ValueError) as error:
        refuse(error)
    raise typer.Exit(1 if plan.failures else 0)


@dataclasses.dataclass(frozen=True)
class _Dialogue:
    project: Path
    yes: bool
    dry_run: bool

    def agrees(self, question: str) -> bool:
        try:
            return self.yes or self.dry_run or typer.confirm(question, default=True)
        except typer.Abort:
            refuse("no answer came, so nothing was changed. To go ahead without questions, pass --yes.")

    def approves(self, plan: "Plan", if_empty: str) -> bool:
        """Show the plan, and tell whether to carry it out. It shows no client's file, for their secrets."""
        groups: dict[tuple[str, str], list[Path]] = defaultdict(list)
        for path, change in plan.changes.items():
            verb = "Create" if change.before is None else "Remove" if change.after is None else "Change"
            groups[verb, "; ".join(change.reasons)].append(path)
        for (verb, reason), paths in groups.items():
            for place in self._places(paths):
                typer.echo(f"  {verb} {place}: {reason}")
        for line in (*dict.fromkeys(plan.notes), *plan.failures):
            typer.echo(line, err=line in plan.failures)
        if not groups:
            typer.echo("Nothing was changed." if plan.failures else if_empty)
        elif not self.dry_run and self.agrees("Make these changes?"):
            return True
        else:
            typer.echo("Nothing was changed.")
        return False

    def _places(self, paths: Sequence[Path]) -> list[str]:
        """The many files of an add-on are shown as their folder."""
        folders: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            short = path.relative_to(self.project) if path.is_relative_to(self.project) else path
            folders[str(short if short.is_absolute() else short.parts[0])].append(short)
        return [
            os.path.commonpath(files) + f" ({len(files)} files)" * (len(files) > 1)
            for files in folders.values()
        ]


def _set_up(dialogue: _Dialogue, clients: Sequence[str], everywhere: bool) -> "Plan":
    from hybrid.setup.initialising import SetUp

    set_up = SetUp(dialogue.project, clients, everywhere, dialogue.agrees)
    typer.echo(f"{dialogue.project} is {_KINDS[set_up.kind]}.")
    typer.echo(f"A client starts Hybrid with: {set_up.command}\n")
    if dialogue.approves(set_up.plan, if_empty="Everything is already set up."):
        set_up.apply()
        typer.echo(f"\nDone. `hybrid init --undo` puts it all back, from {set_up.backup_folder}\nNext:")
        for step in set_up.next_steps:
            typer.echo(f"  - {step}")
    return set_up.plan


def _undo(dialogue: _Dialogue) -> "Plan":
    from hybrid.setup.initialising import Undo

    undo = Undo(dialogue.project)
    if dialogue.approves(undo.plan, if_empty=f"There is nothing to put back for {dialogue.project}."):
        undo.apply()
        typer.echo("Done.")
    return undo.plan
