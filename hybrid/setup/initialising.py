"""All that `hybrid init` changes, as a plan that can be shown before it is carried out."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

from hybrid.project.folder import PRIVATE_FOLDER, SETTINGS_FILE, private_folder
from hybrid.project.settings import SettingsFile
from hybrid.setup import servers, starter
from hybrid.setup.addons import plan_addon
from hybrid.setup.backups import Backups
from hybrid.setup.clients import Client, known_clients
from hybrid.setup.documents import with_value
from hybrid.setup.entries import Entries, hybrid_command, serve_command
from hybrid.setup.git import Repository
from hybrid.setup.moving import EditorServer, Mover
from hybrid.setup.plan import Plan
from hybrid.sources.attach.godot import installation
from hybrid.sources.mcp.profiles import code_rules

_OPEN_THE_EDITOR = {
    "godot": "Open the project in Godot, or reload it if it is open.",
    "unity": "Open the project in Unity, and choose Tools > Hybrid > Run Self-Test.",
}


class SetUp:
    """Making one plans it, and changes nothing. Raises OSError or ValueError.

    Args:
        client_names: By default, each client that is installed.
        everywhere: Put the entry in each client's file for all projects.
        agrees: Asked whether a server should move behind Hybrid.
    """

    def __init__(
        self, project: Path, client_names: Sequence[str], everywhere: bool, agrees: Callable[[str], bool]
    ) -> None:
        if project == Path.home().resolve():
            raise ValueError(
                "this is your home folder. Run `hybrid init` in a project, or name one: hybrid init DIR"
            )
        self.plan, self.kind = Plan(), starter.recognise(project)
        self.command = _quoted(serve_command(project))
        self._project, self._agrees = project, agrees
        self._settings, self._backups = SettingsFile(project), Backups(project)
        self._repository = Repository(project)
        self._mover = Mover(self.plan, project, self._repository)
        clients = _chosen(project, client_names)
        plan_addon(self.plan, project, self.kind)
        if self.kind == "godot" and (problem := installation.version_problem(project)):
            raise ValueError(problem)
        self._reached = self._add_clients(clients, everywhere)
        self._add_settings()
        self._add_rules()
        self._add_skills()

    @property
    def backup_folder(self) -> Path:
        return self._backups.folder

    @property
    def next_steps(self) -> list[str]:
        editor = [_OPEN_THE_EDITOR[self.kind]] if self.kind in _OPEN_THE_EDITOR else []
        clients = [client.next_step for client in self._reached]
        return [*editor, *clients, "Run `hybrid doctor` to check it all, and to set up C#."]

    def apply(self) -> None:
        self.plan.check_unchanged()
        self._backups.add(self.plan)
        if self._mover.behind:
            private_folder(self._project)
        self.plan.apply()

    def _add_clients(self, clients: Sequence[Client], everywhere: bool) -> list[Client]:
        """Returns those that will have the entry."""
        if not clients:
            self.plan.notes.append(
                "No MCP client was found. Name one with --client, or give yours the command above."
            )
        entries = Entries(self.plan, self._project, self._repository, everywhere)
        for client in clients:
            self._mover.give_back_to_team(client)
        reached = [client for client in clients if entries.add(client)]
        for client in reached:
            self._mover.move(client, self._should_move)
        # Again, since the servers that have just moved may need variables passed on.
        forwarded = servers.variables_in(self._mover.behind)
        return [client for client in reached if entries.add(client, forwarded)]

    def _should_move(self, server: EditorServer) -> bool:
        if not server.is_for(self.kind):
            return False
        if own_file := self._settings.values.get("mcp"):
            raise ValueError(f"{SETTINGS_FILE} names its own file of servers, {own_file}")
        return self._agrees(f"Move the server {server.name!r} from {server.place.path} behind Hybrid?")

    def _add_settings(self) -> None:
        if self._settings.path.exists():
            if advice := starter.advice(self.kind, self._settings.values):
                self.plan.notes.append(advice)
            return
        text = starter.starter_settings(self.kind, has_servers=bool(self._mover.behind))
        self.plan.write(self._settings.path, text.encode(), "the project's settings")
        if self.kind == "godot" and not (tests := self._project / starter.TESTS_FOLDER).exists():
            name, content = starter.first_test(installation.has_main_scene(self._project))
            self.plan.write(tests / name, content.encode(), "the folder of play-tests")
        if starter.SCENE_FILE in text and not (scene := self._project / starter.SCENE_FILE).exists():
            self.plan.write(scene, _empty_scene(), "an empty scene for the built-in editor")

    def _add_rules(self) -> None:
        """A client's own prompts do not see the calls inside a script, so Hybrid must ask in their place.

        `review-code` asks about these tools too. So where that is on, one person's servers and a later
        `hybrid init` need not change the file that the team shares.
        """
        path, covered = self._settings.path, self._mover.behind
        if reviews := self.plan.value_at(path, ("review-code",)) is True:
            own = {server.name for server in self._mover.moved if not server.place.is_global}
            covered = {name: entry for name, entry in covered.items() if name in own and not path.exists()}
        old = self.plan.value_at(path, ("ask",)) or []
        old = old if isinstance(old, list) else [old]
        moved = {server.name for server in self._mover.moved}
        rules = starter.lost_rules(self.kind, self.plan.read(path) or b"", old)
        for name, entry in covered.items():
            known = code_rules(name, entry)
            # Whoever has deleted all of a server's rules wants none. Any other list is brought up to date.
            if name in moved or set(known) & set(old):
                rules += known or ["*execute*"] * (not reviews)
        if new := [rule for rule in dict.fromkeys(rules) if rule not in old]:
            edited = with_value(path, self.plan.read(path), ["ask"], [*old, *new])
            self.plan.write(path, edited, f"ask before calling {', '.join(new)}")

    def _add_skills(self) -> None:
        """Each person has their own, since it would mislead the agent of a teammate who has no Hybrid."""
        source = files("hybrid.setup") / "skills" / ("godot.md" if self.kind == "godot" else "general.md")
        text = source.read_text("utf-8").replace("FULL_COMMAND", _quoted(hybrid_command()))
        for folder in dict.fromkeys(client.skills for client in self._reached if client.skills):
            path = self._project / folder / "hybrid" / "SKILL.md"
            # Teams often link one client's folder of skills to another's, and git goes by the real path.
            if (path := path.resolve()).is_relative_to(self._project) and not self._repository.shares(path):
                self.plan.write_text(path, text.encode(), "tells your agent when and how to use Hybrid")
                self._repository.hide(self.plan, path)


class Undo:
    """Making one plans to put back all that `SetUp` has changed. Raises OSError or ValueError."""

    def __init__(self, project: Path) -> None:
        self.plan, self._backups = Plan(), Backups(project)
        mover = Mover(self.plan, project, Repository(project))
        behind = mover.behind
        if any(path.parent.name == PRIVATE_FOLDER for path in self._backups.plan_undo(self.plan)):
            mover.keep_edits(behind)

    def apply(self) -> None:
        self.plan.check_unchanged()
        self.plan.apply()
        self._backups.finish_undo()


def _chosen(project: Path, names: Sequence[str]) -> list[Client]:
    clients = known_clients(project)
    known = [client.name for client in clients]
    if unknown := set(names) - set(known):
        raise ValueError(f"--client must be {', '.join(known[:-1])} or {known[-1]}, not {min(unknown)!r}")
    return [client for client in clients if (client.name in names if names else client.is_installed)]


def _quoted(command: Sequence[str]) -> str:
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def _empty_scene() -> bytes:
    from hybrid.editor import Editor

    with tempfile.TemporaryDirectory() as folder:
        Editor().save(empty := Path(folder, starter.SCENE_FILE))
        return empty.read_bytes()
