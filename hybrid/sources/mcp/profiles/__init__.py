"""What Hybrid knows about particular servers. Each TOML file here gives defaults for one server's entry."""

import functools
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from hybrid.sources.mcp.knowledge import Knowledge


class Profile(Knowledge):
    names: list[str]
    """What the server calls itself when it connects."""
    clues: str
    """A pattern that finds the server in a client's file, where nothing has connected yet."""


@functools.cache
def profiles() -> dict[str, Profile]:
    """By the name of the file, which is that of the server's package."""
    return {
        file.name.removesuffix(".toml"): Profile.model_validate(tomllib.loads(file.read_text("utf-8")))
        for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
        if file.name.endswith(".toml")
    }


def profile_of(server_name: str, choice: bool | str = True) -> Profile | None:
    """`choice` is the entry's "profile": a profile's name, or whether to pick one by the server's name."""
    if isinstance(choice, str):
        return profiles()[choice]
    known = {_plain(name): p for package, p in profiles().items() for name in (package, *p.names)}
    return known.get(_plain(server_name)) if choice else None


def code_rules(name: str, entry: Mapping[str, Any]) -> list[str]:
    """Rules, as for `--ask`, that match the tools which run arbitrary code. It starts no server.

    `name` and `entry` are as in a client's file. The list is empty if the server is not a known one.
    """
    words = " ".join(str(part) for part in (name, *map(entry.get, ("command", "args", "url"))))
    found = [p for p in profiles().values() if re.search(p.clues, words, re.IGNORECASE)]
    return [*entry.get("runsCode", ()), *(rule for profile in found for rule in profile.runs_code)]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
