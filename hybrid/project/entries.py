"""Plans the changes to the clients' files: Hybrid's entry goes in, and editor servers move behind it."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hybrid.project import servers
from hybrid.project.clients import Client, Entry, Launch, ServerList, command_of, project_of
from hybrid.project.folder import PRIVATE_FOLDER, SERVERS_FILE
from hybrid.project.plan import Plan, cause
from hybrid.project.starter import Kind

_OWN_VARIABLES = (
    "HYBRID_CACHE_DIR",
    "HYBRID_DATA_DIR",
    "HYBRID_DOTNET",
    "HYBRID_GODOT",
    "HYBRID_NO_DOWNLOAD",
    "DOTNET_ROOT",
)
"""A desktop program does not read the shell's profile, so the entry repeats these. None is a secret."""
_MOVED = ("mcpServers",)


@dataclass(frozen=True)
class EditorServer:
    """One that a client starts by itself, so that Hybrid's rules and rollback do not reach it."""

    client: Client
    place: ServerList
    name: str
    entry: Entry
    editor: str

    def is_for(self, kind: Kind) -> bool:
        """A game engine's server that all projects share is only for a project of that engine."""
        return not self.place.is_global or self.editor in (kind, "blender")


def serve_command(project: Path) -> list[str]:
    """With full paths, as a desktop program has no useful PATH. `-P` keeps the project's modules out."""
    return [sys.executable, "-P", "-m", "hybrid", "serve", "--project", str(project)]


def servers_in(plan: Plan, place: ServerList) -> dict[str, Entry]:
    """Raises OSError or ValueError."""
    listed = plan.value_at(place.path, place.keys)
    return listed if isinstance(listed, dict) else {}


def editor_servers(plan: Plan, client: Client) -> Iterator[EditorServer]:
    for place in client.lists:
        try:
            listed = servers_in(plan, place)
        except (OSError, ValueError) as error:
            plan.notes.append(f"{place.path} was not searched for servers: {cause(error)}.")
            continue
        for name, entry in listed.items():
            if editor := servers.editor_of(name, entry):
                yield EditorServer(client, place, name, entry, editor)


class Entries:
    """Adds to a plan what the clients need for one project."""

    def __init__(self, plan: Plan, project: Path) -> None:
        self._plan, self._project = plan, project
        self._servers_file = project / PRIVATE_FOLDER / SERVERS_FILE
        self.moved: dict[str, Entry] = {}
        """The servers that this plan moves, in their new form."""

    def add(self, clients: Sequence[Client], should_move: Callable[[EditorServer], bool]) -> list[Client]:
        """Returns the clients that will have the entry."""
        reached = [client for client in clients if self._add_entry(client)]
        for client in reached:
            for server in editor_servers(self._plan, client):
                try:
                    self._move(server, should_move)
                except (OSError, ValueError) as error:
                    self._plan.notes.append(f"{server.name} stays in {server.place.path}: {cause(error)}.")
        # Again, since the servers that have just moved may need variables passed on.
        return [client for client in reached if self._add_entry(client)]

    def _add_entry(self, client: Client) -> bool:
        place = client.lists[0]
        try:
            listed = servers_in(self._plan, place)
            name = self._name_in(place, listed)
            entry = self._entry(client, listed.get(name) or {})
            self._plan.set_value(
                place.path, (*place.keys, name), entry, f"{client.title} starts Hybrid as {name!r}"
            )
        except (OSError, ValueError) as error:
            self._plan.failures.append(
                f"{client.title} is not set up. {place.path} is left alone: {cause(error)}."
            )
            return False
        return True

    def _name_in(self, place: ServerList, listed: dict[str, Entry]) -> str:
        """In a project's own file, another path is a teammate's, or from before the folder was moved."""
        for name, entry in listed.items():
            project = project_of(entry)
            if project == self._project or (project and name == "hybrid" and not place.is_global):
                return name
        own = "hybrid-" + re.sub(r"[^a-z0-9]+", "-", self._project.name.lower()).strip("-")[:20]
        names = ["hybrid", own, *(f"{own}-{number}" for number in range(2, len(listed) + 2))]
        return next(name for name in names if name not in listed)

    def _entry(self, client: Client, old: Entry) -> Entry:
        """What the user has added to an earlier entry is kept: flags, variables and other keys."""
        words = command_of(old)
        flags = words[words.index("--project") + 2 :] if words else []
        env = {name: os.environ[name] for name in _OWN_VARIABLES if os.environ.get(name)}
        forwarded = []
        with contextlib.suppress(OSError, ValueError):  # `hybrid doctor` reports a broken file
            forwarded = servers.variables_in(self._plan.value_at(self._servers_file, _MOVED))
        entry = dict(old)
        for key, value in client.entry(
            Launch([*serve_command(self._project), *flags], env, forwarded)
        ).items():
            if key in ("command", "args") or not old.get(key):
                entry[key] = value
            elif isinstance(value, dict):
                entry[key] = value | dict(old[key])
            elif isinstance(value, list):
                entry[key] = [*old[key], *(item for item in value if item not in old[key])]
        return entry

    def _move(self, server: EditorServer, should_move: Callable[[EditorServer], bool]) -> None:
        entry = servers.portable(server.client.name, server.entry)
        moved = servers_in(self._plan, ServerList(self._servers_file, _MOVED))
        is_there = any(servers.is_same(entry, other) for other in moved.values())
        if server.name in moved and not is_there:
            raise ValueError(f"a different server of that name is already in {self._servers_file}")
        if not should_move(server):
            return
        keys, reason = (*server.place.keys, server.name), f"{server.name!r} moves behind Hybrid"
        if server.place.is_global and not server.client.lists[0].is_global:
            reason += ", and so leaves your other projects"
        with self._plan.all_or_nothing():
            self._plan.set_value(server.place.path, keys, None, reason)
            if not is_there:
                self._plan.set_value(
                    self._servers_file,
                    (*_MOVED, server.name),
                    entry,
                    "the servers behind Hybrid; git ignores it",
                )
        self.moved[server.name] = entry
