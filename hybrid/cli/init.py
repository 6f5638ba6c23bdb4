"""`hybrid init`: set a project up for an editor and for the user's MCP clients."""

import dataclasses
import os
import shlex
import subprocess
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from hybrid.cli.errors import refuse
from hybrid.cli.install import wanted_files
from hybrid.project import starter
from hybrid.project.clients import Client, Entry, known_clients
from hybrid.project.folder import PRIVATE_FOLDER, SERVERS_FILE, SETTINGS_FILE, private_folder
from hybrid.project.settings import SettingsFile

if TYPE_CHECKING:
    from hybrid.project.entries import EditorServer
    from hybrid.project.plan import Plan

_CLIENTS = "claude-code, claude-desktop, cursor, vscode, codex, gemini or opencode"
_KINDS = {
    "godot": "a Godot project",
    "unity": "a Unity project",
    "models": "a folder of models",
    "plain": "a folder with no Godot or Unity project",
}
_OPEN_THE_EDITOR = {
    "godot": "Open the project in Godot, or reload it if it is open.",
    "unity": "Open the project in Unity, and choose Tools > Hybrid > Run Self-Test.",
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
    if not (undo or project.is_dir()):
        refuse(f"{project} is not a folder")
    if project == Path.home().resolve():
        refuse("this is your home folder. Run `hybrid init` in a project, or name one: hybrid init DIR")
    dialogue = _Dialogue(project, yes, dry_run)
    try:
        plan = (
            _undo(project, dialogue)
            if undo
            else _set_up(project, _choose(project, client, everywhere), dialogue)
        )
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
            plan.check_unchanged()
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


def _choose(project: Path, names: Sequence[str] | None, everywhere: bool) -> list[Client]:
    clients = [
        known for known in known_clients(project) if (known.name in names if names else known.is_installed)
    ]
    if unknown := set(names or ()) - {known.name for known in clients}:
        refuse(f"--client must be {_CLIENTS}, not {min(unknown)!r}")
    if everywhere:
        return [dataclasses.replace(known, lists=known.lists[::-1]) for known in clients]
    return clients


def _set_up(project: Path, clients: Sequence[Client], dialogue: _Dialogue) -> "Plan":
    from hybrid.project.backups import Backups
    from hybrid.project.entries import Entries, serve_command
    from hybrid.project.plan import Plan

    plan, kind, settings, backups = (
        Plan(),
        starter.recognise(project),
        SettingsFile(project),
        Backups(project),
    )
    typer.echo(f"{project} is {_KINDS[kind]}.")

    def should_move(server: "EditorServer") -> bool:
        if not server.is_for(kind):
            return False
        if "mcp" in settings.values:
            raise ValueError(f"{SETTINGS_FILE} names its own file of servers, {settings.values['mcp']}")
        return dialogue.agrees(f"Move the server {server.name!r} from {server.place.path} behind Hybrid?")

    install_in_editor(plan, project, kind)
    entries = Entries(plan, project)
    reached = entries.add(clients, should_move)
    has_servers = plan.read(project / PRIVATE_FOLDER / SERVERS_FILE) is not None
    if not settings.path.exists():
        _write_settings(plan, project, starter.starter_settings(kind, has_servers=has_servers))
    elif kind in _OPEN_THE_EDITOR and "attach" not in settings.values:
        plan.notes.append(f'{SETTINGS_FILE} is kept as it is. To work in the editor, add attach = "." to it.')
    _ask_before_code(plan, settings, entries.moved)
    if not clients:
        plan.notes.append("No MCP client was found. Name one with --client, or give yours the command above.")
    command = serve_command(project)
    quoted = subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)
    typer.echo(f"A client starts Hybrid with: {quoted}\n")
    if dialogue.approves(plan, if_empty="Everything is already set up."):
        backups.add(plan)
        if has_servers:
            private_folder(project)
        plan.apply()
        steps = [
            _OPEN_THE_EDITOR.get(kind),
            *(client.next_step for client in reached),
            "Run `hybrid doctor` to check it all, and to set up C#.",
        ]
        typer.echo(f"\nDone. `hybrid init --undo` puts it all back, from {backups.folder}\nNext:")
        typer.echo(textwrap.indent("\n".join(filter(None, steps)), "  - "))
    return plan


def _undo(project: Path, dialogue: _Dialogue) -> "Plan":
    from hybrid.project.backups import Backups

    backups = Backups(project)
    plan = backups.plan_undo()
    if dialogue.approves(plan, if_empty=f"There is nothing to put back for {project}."):
        plan.apply()
        backups.finish_undo()
        typer.echo("Done.")
    return plan


def install_in_editor(plan: "Plan", project: Path, kind: starter.Kind) -> None:
    if kind == "godot" or kind == "unity":
        for path, content in wanted_files(kind, project).items():
            plan.write(path, content, "Hybrid's add-on for the editor")


def _write_settings(plan: "Plan", project: Path, text: str) -> None:
    plan.write(project / SETTINGS_FILE, text.encode(), "the project's settings")
    if starter.SCENE_FILE in text and not (project / starter.SCENE_FILE).exists():
        from hybrid.editor import Editor

        with tempfile.TemporaryDirectory() as folder:
            Editor().save(empty := Path(folder, starter.SCENE_FILE))
            plan.write(
                project / starter.SCENE_FILE, empty.read_bytes(), "an empty scene for the built-in editor"
            )


def _ask_before_code(plan: "Plan", settings: SettingsFile, servers: Mapping[str, Entry]) -> None:
    """A client's own prompts do not see the calls inside a script, so Hybrid must ask in their place."""
    from hybrid.project.documents import with_value
    from hybrid.sources.mcp.profiles import code_rules

    old = plan.value_at(settings.path, ("ask",)) or []
    old = old if isinstance(old, list) else [old]
    rules = (rule for name, entry in servers.items() for rule in code_rules(name, entry) or ["*execute*"])
    if new := [rule for rule in dict.fromkeys(rules) if rule not in old]:
        edited = with_value(settings.path, plan.read(settings.path), ["ask"], [*old, *new])
        plan.write(settings.path, edited, f"ask before calling {', '.join(new)}")
