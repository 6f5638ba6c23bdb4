"""What Hybrid knows about particular servers. Each TOML file here gives defaults for one server's entry."""

import functools
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from importlib.resources import files
from typing import Any, NamedTuple

from hybrid.sources.mcp.knowledge import Knowledge

_EDITOR = re.compile(r"blender|godot|unity|unreal", re.IGNORECASE)
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|LICENSE|SERIAL|AUTH")


class Profile(Knowledge):
    names: list[str]
    """What the server calls itself when it connects."""
    clues: str
    """A pattern that finds the server in a client's file, where nothing has connected yet."""
    version: str
    """The latest that it has been checked against."""
    tools: list[str]
    """Globs of all the tools of that version."""
    variables: list[str]
    """Globs of the environment variables that are the server's own settings."""


class Match(NamedTuple):
    package: str
    profile: Profile
    other_name: str | None = None
    """What the server calls itself, if it only resembles the profile's."""

    @property
    def defaults(self) -> Knowledge:
        """A server that may be another gets only what restricts it."""
        if self.other_name is None:
            return self.profile
        return Knowledge.model_validate(
            {"runsCode": self.profile.runs_code, "disabledTools": self.profile.excluded}
        )


@functools.cache
def profiles() -> dict[str, Profile]:
    """By the name of the file, which is that of the server's package."""
    return {
        file.name.removesuffix(".toml"): Profile.model_validate(tomllib.loads(file.read_text("utf-8")))
        for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
        if file.name.endswith(".toml")
    }


def match_profile(server_name: str, command: Sequence[str], choice: bool | str = True) -> Match | None:
    """`choice` is the entry's "profile": a profile's name, or whether to pick one by the server's name."""
    if isinstance(choice, str):
        return Match(choice, profiles()[choice])
    own = _plain(server_name)
    programs = {re.split(r"[=@<>\[]|\.exe$", os.path.basename(word))[0] for word in command}
    for package, profile in profiles().items() if choice else ():
        names = tuple(map(_plain, (package, *profile.names)))
        if own in names:
            return Match(package, profile)
        if own.startswith(names) or package in programs:
            return Match(package, profile, server_name)
    return None


def code_rules(name: str, entry: Mapping[str, Any]) -> list[str]:
    """Rules, as for `--ask`, that match the tools which run arbitrary code. It starts no server.

    `name` and `entry` are as in a client's file. The list is empty if the server is not a known one.
    """
    words = " ".join(str(part) for part in (name, *map(entry.get, ("command", "args", "url"))))
    return [*entry.get("runsCode", ()), *(rule for profile in _likely(words) for rule in profile.runs_code)]


def own_settings(words: Sequence[str]) -> dict[str, str]:
    """What our environment holds for the server whose entry has these words, such as a port or a safe mode.

    A server with no profile gets the variables that start with its editor's name, except for secrets.
    """
    text = " ".join(words)
    globs = [glob for profile in _likely(text) for glob in profile.variables]
    editors = tuple(editor.upper() for editor in _EDITOR.findall(text))
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, glob) for glob in globs)
        or (name.startswith(editors) and not _SECRET.search(name))
    }


def _likely(words: str) -> list[Profile]:
    return [profile for profile in profiles().values() if re.search(profile.clues, words, re.IGNORECASE)]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
