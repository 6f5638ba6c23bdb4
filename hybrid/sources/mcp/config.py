"""Reads the file in which MCP clients list their servers."""

import io
import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from dotenv import dotenv_values
from pydantic import AliasChoices, ConfigDict, Field, ValidationError, field_validator, model_validator

from hybrid.project import jsonc
from hybrid.project.folder import PRIVATE_FOLDER
from hybrid.project.text import decode
from hybrid.sources.mcp.knowledge import Knowledge
from hybrid.sources.mcp.profiles import profiles

_VARIABLE = re.compile(r"\$\{([^{}]+)\}")
_MOST_SECONDS = 3600
"""Clients that count `timeout` in seconds allow no more, and nobody wants so few milliseconds."""


class ServerEntry(Knowledge):
    """One server, as the common clients write it. Keys that only they understand are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: str = Field("", validation_alias=AliasChoices("type", "transportType"))
    command: str = ""
    args: list[str] = Field([])
    cwd: str = ""
    env: dict[str, str | bool | None] = Field({})
    env_file: str = Field("", alias="envFile")
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = Field({})
    timeout: float | None = Field(None, ge=0, allow_inf_nan=False)
    exact_timeout: float | None = Field(None, alias="timeoutSeconds", ge=0, allow_inf_nan=False)
    profile: bool | str = True

    @field_validator("profile")
    @classmethod
    def _is_a_profile(cls, choice: bool | str) -> bool | str:
        if isinstance(choice, str) and choice not in profiles():
            if _is(choice, True) or _is(choice, False):
                return _is(choice, True)
            raise ValueError(f"it must be true, false or one of {', '.join(profiles())}, not {choice!r}")
        return choice

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if not self.command.strip() and not self.url:
            raise ValueError('it needs a "command" or a "url"')
        if self.command and self.url:
            if not self.type:
                raise ValueError('it has both a "command" and a "url"; say which with "type"')
            self.command, self.url = (self.command, "") if self.type == "stdio" else ("", self.url)
        return self

    @property
    def timeout_seconds(self) -> float | None:
        """Some clients count in seconds, and some in milliseconds."""
        if self.exact_timeout or not self.timeout:
            return self.exact_timeout or None
        return self.timeout / 1000 if self.timeout > _MOST_SECONDS else self.timeout

    @property
    def timeout_doubt(self) -> str:
        if self.exact_timeout or not 1000 <= (self.timeout or 0) <= _MOST_SECONDS:
            return ""
        return f'its "timeout" of {self.timeout:g} is taken as seconds. Write "timeoutSeconds" to be exact.'

    @property
    def is_hybrid(self) -> bool:
        """Whether it is `hybrid serve`, other than as a plain server of its own tools."""
        words = [*self.command.split(), *self.args]
        line = " ".join(words).replace("=", " ")
        named = re.search(
            r"(^|[\s/\\])hybrid(-executor|\.cli|\.exe)?(@\S+)?[\"']? serve\b", line, re.IGNORECASE
        )
        return bool(named) and ("--mcp" in line or "--mode json" not in line)

    def resolved(self, folder: Path) -> "ServerEntry":
        """With its variables filled in. Raises ValueError if one has no value."""

        def expand(text: str) -> str:
            return _VARIABLE.sub(lambda found: _value_of(found[1], folder), text)

        def path(text: str) -> str:
            return os.path.expanduser(expand(text).strip())

        command, args = path(self.command), list(map(expand, self.args))
        if " " in command and not args and not shutil.which(command) and not os.path.exists(command):
            command, *args = (word.strip('"') for word in shlex.split(command, posix=os.name != "nt"))
        env = _read_env_file(folder / path(self.env_file)) if self.env_file else {}
        for name, value in self.env.items():
            if value is not None:
                env[name] = expand(value) if isinstance(value, str) else json.dumps(value)
        cwd, url = self.cwd and str(folder / path(self.cwd)), expand(self.url).strip()
        if cwd and not os.path.isdir(cwd):
            raise ValueError(f"its cwd, {cwd}, is not a folder")
        if self.url and not url.lower().startswith(("http://", "https://")):
            raise ValueError("its url must start with http:// or https://")
        headers = {name: expand(value).strip() for name, value in self.headers.items()}
        for name, value in headers.items():  # the HTTP client's own error would show the value, a secret
            if not ((name + value).isascii() and (name + value).isprintable()):
                raise ValueError(f"its header {name!r} may hold only printable ASCII")
        filled = {"command": command, "args": args, "cwd": cwd, "env": env, "url": url, "headers": headers}
        return self.model_copy(update=filled)


def read_config(path: Path) -> dict[str, ServerEntry]:
    """The servers that are switched on. Raises ValueError with the file's name and the cause."""
    try:
        text = jsonc.strict(decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n"))
        if not text.strip():
            raise ValueError("the file is empty")
        return parse_config(json.loads(text, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        hint = r" Write each \ of a Windows path as \\." * ("escape" in error.msg)
        place = f"line {error.lineno}, column {error.colno}, at {error.doc[error.pos : error.pos + 1]!r}"
        raise ValueError(f"{path}: {place}: not JSON: {error.msg}.{hint}") from error
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from error


def parse_config(config: object) -> dict[str, ServerEntry]:
    places = [config, config.get("mcp")] if isinstance(config, Mapping) else []
    lists = [
        p[key] for p in places if isinstance(p, Mapping) for key in ("mcpServers", "servers") if key in p
    ]
    if not lists and isinstance(config, Mapping) and any(map(_is_entry, config.values())):
        lists = [config]  # as in a Claude Code plugin
    if not lists or not all(isinstance(servers, Mapping) for servers in lists):
        raise ValueError('expected {"mcpServers": {"NAME": {...}}}, or the same with "servers"')
    entries = {}
    for name, given in _without_repeats([pair for servers in lists for pair in servers.items()]).items():
        if not isinstance(given, Mapping):
            raise ValueError(f"the server {name!r} must be an object")
        if _is(given.get("disabled"), True) or _is(given.get("enabled"), False):
            continue
        try:
            entry = ServerEntry.model_validate(
                {key: value for key, value in given.items() if value is not None}
            )
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{step}: " for step in first["loc"] if step not in ("Hooks", "str"))
            raise ValueError(
                f"the server {name!r}: {place}{first['msg'].removeprefix('Value error, ')}"
            ) from None
        if not entry.is_hybrid:
            entries[name] = entry
    if not entries:
        raise ValueError("it lists no server that is switched on, other than Hybrid itself")
    return entries


def project_folder(config: Path) -> Path:
    """What `${workspaceFolder}` means in this file, and what its relative paths start from."""
    nested = config.parent.name in (".vscode", ".cursor", PRIVATE_FOLDER)
    return config.parent.parent if nested else config.parent


def _is_entry(value: object) -> bool:
    return isinstance(value, Mapping) and ("command" in value or "url" in value)


def _is(value: object, truth: bool) -> bool:
    return str(value).strip().lower() in (("true", "yes", "1") if truth else ("false", "no", "0"))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise ValueError(f"{key!r} is given twice, with different values")
        found[key] = value
    return found


def _value_of(variable: str, folder: Path) -> str:
    known = {
        "workspaceFolder": str(folder),
        "workspaceFolderBasename": folder.name,
        "userHome": os.path.expanduser("~"),
        "pathSeparator": os.sep,
        "/": os.sep,
    }
    if variable in known:
        return known[variable]
    if variable.startswith("input:"):
        raise ValueError(
            f"only VS Code can ask for ${{{variable}}}; write ${{env:NAME}} and set that variable"
        )
    name, has_default, default = variable.removeprefix("env:").partition(":-")
    if has_default:
        return os.environ.get(name) or default
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def _read_env_file(path: Path) -> dict[str, str]:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot read its envFile, {path}: {error.strerror}") from error
    values = dotenv_values(stream=io.StringIO(decode(raw)), interpolate=False)
    return {name: value for name, value in values.items() if value is not None}
