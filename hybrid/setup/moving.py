"""Plans the move of a client's editor servers behind Hybrid, and back."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hybrid.project.folder import PRIVATE_FOLDER, SERVERS_FILE
from hybrid.setup import documents, servers
from hybrid.setup.clients import Client, Entry, ServerList, Switch, known_clients, project_of
from hybrid.setup.entries import own_entries, servers_in
from hybrid.setup.git import Repository
from hybrid.setup.plan import Plan, cause
from hybrid.setup.starter import Kind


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


def editor_servers(plan: Plan, client: Client) -> Iterator[EditorServer]:
    for place in client.lists:
        try:
            listed = servers_in(plan, place)
        except (OSError, ValueError) as error:
            plan.notes.append(f"{place.path} was not searched for servers: {cause(error)}.")
            continue
        for name, entry in listed.items():
            editor = servers.editor_of(name, entry)
            if editor and not (client.switch and client.switch.is_off(plan, name)):
                yield EditorServer(client, place, name, entry, editor)


class Mover:
    def __init__(self, plan: Plan, project: Path, repository: Repository) -> None:
        self._plan, self._project, self._repository = plan, project, repository
        self._list = ServerList(project / PRIVATE_FOLDER / SERVERS_FILE, ("mcpServers",))
        self.moved: list[EditorServer] = []

    @property
    def behind(self) -> dict[str, Entry]:
        """All the servers that will be behind Hybrid."""
        with contextlib.suppress(OSError, ValueError):  # `hybrid doctor` reports a broken file
            return servers_in(self._plan, self._list)
        return {}

    def move(self, client: Client, should_move: Callable[[EditorServer], bool]) -> None:
        for server in editor_servers(self._plan, client):
            try:
                self._move(server, should_move)
            except (OSError, ValueError) as error:
                self._plan.notes.append(f"{server.name} stays in {server.place.path}: {cause(error)}.")

    def give_back_to_team(self, client: Client) -> None:
        """Hybrid 0.1 took servers out of tracked files as it put its entry in. They come back from git.

        A backup might hold a key that was never meant to be committed.
        """
        for place in client.lists:
            with contextlib.suppress(OSError, ValueError):  # the search for servers names the file
                if any(own_entries(self._plan, place)) and self._repository.shares(place.path):
                    present = servers_in(self._plan, place)
                    for name, entry in self._last_without_hybrid(place).items():
                        if name not in present and servers.editor_of(name, entry):
                            reason = f"your teammates get {name!r} back"
                            self._plan.set_value(place.path, (*place.keys, name), entry, reason)

    def keep_edits(self, edited: dict[str, Entry]) -> None:
        """Complete a plan that undoes the moves. `edited` is what was behind Hybrid before that plan."""
        found = [each for client in known_clients(self._project) for each in self._in_client(client)]
        for name, entry in edited.items():
            if name in self.behind or any(portable == entry for _, portable in found):
                continue
            for server, _ in found:
                is_own = server.name == name and not self._repository.shares(server.place.path)
                if is_own and (native := servers.native(server.client.name, server.entry, entry)):
                    reason = f"{name!r} comes back with your edits"
                    self._plan.set_value(server.place.path, (*server.place.keys, name), native, reason)
                    break
            else:
                self._plan.set_value(self._list.path, (*self._list.keys, name), entry, "your edits are kept")
                self._plan.notes.append(f"Your own version of {name!r} stays in {self._list.path}.")

    def _in_client(self, client: Client) -> Iterator[tuple[EditorServer, Entry]]:
        for server in editor_servers(self._plan, client):
            with contextlib.suppress(ValueError):
                yield server, servers.portable(client.name, server.entry)

    def _last_without_hybrid(self, place: ServerList) -> dict[str, Entry]:
        for content in self._repository.versions(place.path):
            listed = documents.value_at(documents.parse(place.path, content), place.keys)
            if not isinstance(listed, dict):
                break
            if not any(map(project_of, listed.values())):
                return listed
        return {}

    def _move(self, server: EditorServer, should_move: Callable[[EditorServer], bool]) -> None:
        entry, behind = servers.portable(server.client.name, server.entry), servers_in(self._plan, self._list)
        is_shared = self._repository.shares(server.place.path)
        is_there = any(servers.is_same(entry, other) for other in behind.values())
        if server.name in behind and not is_there:
            if not is_shared:
                raise ValueError(f"a different server of that name is already in {self._list.path}")
            is_there = True
            self._plan.notes.append(
                f"Your copy of {server.name!r} in {self._list.path} differs from the team's. "
                "Hybrid uses yours."
            )
        needs_no_change = is_there and is_shared and not self._switch(server)
        if not (needs_no_change or should_move(server)):
            return
        with self._plan.all_or_nothing():
            (self._switch_off if is_shared else self._take_out)(server)
            if not is_there:
                reason = "the servers behind Hybrid; git ignores it"
                self._plan.set_value(self._list.path, (*self._list.keys, server.name), entry, reason)
        self.moved += [server] * (not needs_no_change)

    def _take_out(self, server: EditorServer) -> None:
        reason = f"{server.name!r} moves behind Hybrid"
        if server.place.is_global and not server.client.lists[0].is_global:
            reason += ", and so leaves your other projects"
        self._plan.set_value(server.place.path, (*server.place.keys, server.name), None, reason)

    def _switch(self, server: EditorServer) -> Switch | None:
        switch = server.client.switch
        return switch if switch and not self._repository.shares(switch.path) else None

    def _switch_off(self, server: EditorServer) -> None:
        """The team's file stays as it is."""
        if switch := self._switch(server):
            switch.turn_off(
                self._plan, server.name, server.entry, f"{server.name!r} moves behind Hybrid, for you alone"
            )
            self._repository.hide(self._plan, switch.path)
        else:
            self._plan.notes.append(
                f"{server.name!r} also stays in {server.place.path}, which your team shares. "
                f"Switch it off in {server.client.title}, so that the agent reaches it only through Hybrid."
            )
