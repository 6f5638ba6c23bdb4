"""Plans Hybrid's entry in a client's files. It holds this machine's paths, so no shared file gets it."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hybrid.setup import documents
from hybrid.setup.clients import Client, Entry, Launch, ServerList, command_of, project_of
from hybrid.setup.git import Repository
from hybrid.setup.plan import Plan, cause

ONLY_HERE = "--only-here"

_OWN_VARIABLES = (
    "HYBRID_CACHE_DIR",
    "HYBRID_DATA_DIR",
    "HYBRID_DOTNET",
    "HYBRID_GODOT",
    "HYBRID_NO_DOWNLOAD",
    "DOTNET_ROOT",
)
"""A desktop program does not read the shell's profile, so the entry repeats these. None is a secret."""


@dataclass(frozen=True)
class OwnEntry:
    """An entry that starts Hybrid."""

    place: ServerList
    name: str
    entry: Entry
    project: Path


def hybrid_command() -> list[str]:
    """With a full path, as a desktop program has no useful PATH. `-P` keeps the project's modules out."""
    return [sys.executable, "-P", "-m", "hybrid"]


def serve_command(project: Path) -> list[str]:
    return [*hybrid_command(), "serve", "--project", str(project)]


def servers_in(plan: Plan, place: ServerList) -> dict[str, Entry]:
    """Raises OSError or ValueError."""
    listed = plan.value_at(place.path, place.keys)
    return listed if isinstance(listed, dict) else {}


def own_entries(plan: Plan, place: ServerList) -> Iterator[OwnEntry]:
    """Those for any project. Raises OSError or ValueError."""
    for name, entry in servers_in(plan, place).items():
        if project := project_of(entry):
            yield OwnEntry(place, name, entry, project)


class Entries:
    """With `everywhere`, each client's entry goes in its file for all projects."""

    def __init__(self, plan: Plan, project: Path, repository: Repository, everywhere: bool) -> None:
        self._plan, self._project, self._repository = plan, project, repository
        self._everywhere = everywhere

    def add(self, client: Client, forwarded: Sequence[str] = ()) -> bool:
        """Leave the client with one entry for the project. Returns whether that can be done."""
        place = self._place(client)
        try:
            with self._plan.all_or_nothing():
                earlier = self._earlier(client, place)
                name = self._name_in(client, place, earlier)
                entry = self._entry(client, place, earlier[0] if earlier else None, forwarded)
                reason = f"{client.title} starts Hybrid as {name!r}"
                self._plan.set_value(place.path, (*place.keys, name), entry, reason)
                self._repository.hide(self._plan, place.path)
                for misplaced in (each for each in earlier if each.place != place):
                    self._remove(misplaced)
        except (OSError, ValueError) as error:
            self._plan.failures.append(
                f"{client.title} is not set up. {place.path} is left alone: {cause(error)}."
            )
            return False
        if self._is_displaced(client, place):
            self._plan.notes.append(
                f"Git tracks {client.lists[0].path}, "
                f"so {client.title}'s entry is in its file for all projects. "
                + (
                    "It offers no tools in the others."
                    if client.starts_in_project
                    else f"Switch {name!r} off while you work on another project."
                )
            )
        return True

    def _place(self, client: Client) -> ServerList:
        places = [place for place in client.lists if place.takes_entry]
        unshared = (place for place in places if not self._repository.shares(place.path))
        return places[-1] if self._everywhere else next(unshared, places[-1])

    def _is_displaced(self, client: Client, place: ServerList) -> bool:
        return place.is_global and not (self._everywhere or client.lists[0].is_global)

    def _earlier(self, client: Client, wanted: ServerList) -> list[OwnEntry]:
        """In the project's own files, another path is a teammate's, or from before the folder was moved."""
        found: list[OwnEntry] = []
        for place in dict.fromkeys([wanted, *client.lists]):
            is_here = place.path.is_relative_to(self._project)
            try:
                found += [
                    own
                    for own in own_entries(self._plan, place)
                    if own.project == self._project or (is_here and own.name == "hybrid")
                ]
            except (OSError, ValueError):  # the search for servers names the file
                continue
        return found

    def _name_in(self, client: Client, place: ServerList, earlier: Sequence[OwnEntry]) -> str:
        if earlier and earlier[0].place == place:
            return earlier[0].name
        listed = servers_in(self._plan, place)
        own = "hybrid-" + re.sub(r"[^a-z0-9]+", "-", self._project.name.lower()).strip("-")[:20]
        names = ["hybrid", own, *(f"{own}-{number}" for number in range(2, len(listed) + 2))]
        return next(name for name in names[self._is_displaced(client, place) :] if name not in listed)

    def _entry(
        self, client: Client, place: ServerList, earlier: OwnEntry | None, forwarded: Sequence[str]
    ) -> Entry:
        """What the user has added to an earlier entry is kept: flags, variables and other keys."""
        old = earlier.entry if earlier else {}
        words = command_of(old)
        flags = [word for word in words[words.index("--project") + 2 :] if word != ONLY_HERE] if words else []
        flags += [ONLY_HERE] * (
            client.starts_in_project and (place.is_wider or self._is_displaced(client, place))
        )
        env = {name: os.environ[name] for name in _OWN_VARIABLES if os.environ.get(name)}
        outdated = env if earlier and earlier.project == self._project else _OWN_VARIABLES
        entry = {
            key: {name: text for name, text in value.items() if name not in outdated}
            if key in ("env", "environment") and isinstance(value, dict)
            else value
            for key, value in old.items()
        }
        launch = Launch([*serve_command(self._project), *flags], env, forwarded)
        for key, value in client.entry(launch).items():
            if key in ("command", "args") or not entry.get(key):
                entry[key] = value
            elif isinstance(value, dict):
                entry[key] = value | dict(entry[key])
            elif isinstance(value, list):
                entry[key] = [*entry[key], *(item for item in value if item not in entry[key])]
        return entry

    def _remove(self, own: OwnEntry) -> None:
        path, reason = own.place.path, "Hybrid's entry moves to where only you have it, for this project"
        self._plan.set_value(path, (*own.place.keys, own.name), None, reason)
        if not own.place.is_global and documents.is_empty(self._plan.read(path), own.place.keys):
            self._plan.write(path, None, reason)
