"""The MCP clients: where each lists its servers, and how it wants an entry written."""

import contextlib
import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from hybrid.setup.git import Repository
from hybrid.setup.plan import Plan

_CALL_SECONDS = 3600
"""How long a client should wait for a script, which may itself be waiting for a person's approval."""
_START_SECONDS = 60
_PROGRAMS = {"claude-code": "claude", "vscode": "code"}

Entry = dict[str, Any]


@dataclass(frozen=True)
class Launch:
    """How Hybrid is to be started."""

    command: Sequence[str]
    env: Mapping[str, str]
    forwarded: Sequence[str]
    """The names of variables that servers behind Hybrid read. Some clients pass on only those named."""


@dataclass(frozen=True)
class ServerList:
    """A file, and the keys that lead to the servers in it."""

    path: Path
    keys: tuple[str, ...]
    is_global: bool = False
    """Whether its servers are offered in every project."""
    is_wider: bool = False
    """Whether they are offered in some other folders too."""
    takes_entry: bool = True
    """False where servers are only looked for, such as in a file that is meant to be committed."""

    @property
    def trace(self) -> Path:
        """What exists once the client has been used: its own folder, or else the file."""
        return self.path.parent if self.is_global and self.path.parent != Path.home() else self.path


@dataclass(frozen=True)
class Switch:
    """Where one person switches off a server of the team's, for one project."""

    path: Path
    keys: tuple[str, ...]
    is_list: bool
    """Whether the keys lead to a list of names, and not to entries that override the team's."""

    def is_off(self, plan: Plan, name: str) -> bool:
        with contextlib.suppress(OSError, ValueError):
            if self.is_list:
                return name in (plan.value_at(self.path, self.keys) or ())
            return plan.value_at(self.path, (*self.keys, name, "enabled")) is False
        return False

    def turn_off(self, plan: Plan, name: str, entry: Entry, reason: str) -> None:
        if self.is_list:
            plan.add_item(self.path, self.keys, name, reason)
        else:  # OpenCode 2 ignores an entry that does not say how to reach the server
            way = {key: entry[key] for key in ("type", "command", "url") if key in entry}
            plan.set_value(self.path, (*self.keys, name), way | {"enabled": False}, reason)


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    lists: Sequence[ServerList]
    """Hybrid's entry goes in the first that takes it and that git does not track."""
    entry: Callable[[Launch], Entry]
    next_step: str
    skills: str = ".agents/skills"
    """The folder in a project where it looks for skills, if it does."""
    starts_in_project: bool = True
    """Whether it starts its servers in the folder that it is working on."""
    switch: Switch | None = None

    @property
    def is_installed(self) -> bool:
        program = _PROGRAMS.get(self.name, self.name)
        return any(place.trace.exists() for place in self.lists) or bool(shutil.which(program))


def known_clients(project: Path) -> list[Client]:
    home, servers = Path.home(), ("mcpServers",)
    claude = _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    top = Repository(project).main_folder  # Claude Code has one list for all its folders and worktrees
    personal = ("projects", top.as_posix())
    opencode = _opencode_file(project / ".opencode")
    opencode_global = _opencode_file(_folder("XDG_CONFIG_HOME", home / ".config") / "opencode")
    return [
        Client(
            "claude-code",
            "Claude Code",
            [
                ServerList(claude, (*personal, *servers), is_wider=top != project),
                ServerList(project / ".mcp.json", servers, takes_entry=False),
                ServerList(claude, servers, is_global=True),
            ],
            _claude_code,
            "Run `claude` in the project.",
            skills=".claude/skills",
            switch=Switch(claude, (*personal, "disabledMcpServers"), is_list=True),
        ),
        Client(
            "claude-desktop",
            "Claude Desktop",
            [ServerList(_claude_desktop_folder() / "claude_desktop_config.json", servers, is_global=True)],
            _plain,
            "Quit Claude Desktop, and start it again.",
            skills="",
            starts_in_project=False,
        ),
        Client(
            "cursor",
            "Cursor",
            [
                ServerList(project / ".cursor" / "mcp.json", servers),
                ServerList(home / ".cursor" / "mcp.json", servers, is_global=True),
            ],
            lambda launch: {"type": "stdio", **_plain(launch, "${{env:{}}}")},
            "Open the project in Cursor, and switch the server on in its MCP settings.",
            starts_in_project=False,
        ),
        Client(
            "vscode",
            "VS Code",
            [
                ServerList(project / ".vscode" / "mcp.json", ("servers",)),
                ServerList(_app_data() / "Code" / "User" / "mcp.json", ("servers",), is_global=True),
            ],
            lambda launch: {"type": "stdio", **_plain(launch)},
            "Open the project in VS Code, and trust the server when it asks.",
            starts_in_project=False,
        ),
        Client(
            "codex",
            "Codex",
            [
                ServerList(project / ".codex" / "config.toml", ("mcp_servers",)),
                ServerList(
                    _folder("CODEX_HOME", home / ".codex") / "config.toml", ("mcp_servers",), is_global=True
                ),
            ],
            _codex,
            "Run `codex` in the project, and trust the folder if it asks. Until then it ignores the entry.",
        ),
        Client(
            "gemini",
            "Gemini CLI",
            [
                ServerList(project / ".gemini" / "settings.json", servers),
                ServerList(
                    _folder("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json", servers, is_global=True
                ),
            ],
            lambda launch: {**_plain(launch, "${{{}}}"), "timeout": _CALL_SECONDS * 1000},
            "Run `gemini` in the project, and trust the folder if it asks.",
        ),
        Client(
            "opencode",
            "OpenCode",
            [
                ServerList(opencode, ("mcp",)),
                # Godot would put this one in the exported game. OpenCode 2 lists servers one level deeper.
                ServerList(_opencode_file(project), ("mcp",), takes_entry=False),
                ServerList(_opencode_file(project), ("mcp", "servers"), takes_entry=False),
                ServerList(opencode_global, ("mcp", "servers"), is_global=True, takes_entry=False),
                ServerList(opencode_global, ("mcp",), is_global=True),
            ],
            _opencode,
            "Run `opencode` in the project.",
            switch=Switch(opencode, ("mcp",), is_list=False),
        ),
    ]


def command_of(entry: object) -> list[str]:
    """The program and the arguments of any client's entry."""
    parts = [entry.get("command"), entry.get("args")] if isinstance(entry, dict) else []
    return [str(word) for part in parts if part for word in (part if isinstance(part, list) else [part])]


def project_of(entry: object) -> Path | None:
    """The project that an entry starts Hybrid for, if that is what it does. Only a full path counts."""
    words = command_of(entry)
    for index in range(1, len(words) - 2):
        if Path(words[index - 1]).stem == "hybrid" and words[index : index + 2] == ["serve", "--project"]:
            path = words[index + 2]
            if PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute():
                return Path(path)
    return None


def _plain(launch: Launch, reference: str = "") -> Entry:
    env = {**launch.env, **{name: reference.format(name) for name in launch.forwarded if reference}}
    return {"command": launch.command[0], "args": list(launch.command[1:])} | ({"env": env} if env else {})


def _claude_code(launch: Launch) -> Entry:
    """Without `alwaysLoad`, the model would spend a turn searching for Hybrid's few tools."""
    return {"type": "stdio", **_plain(launch), "timeout": _CALL_SECONDS * 1000, "alwaysLoad": True}


def _codex(launch: Launch) -> Entry:
    """Without `omit_tools_from`, the model could reach Hybrid only from Codex's own JavaScript."""
    forwarded = {"env_vars": list(launch.forwarded)} if launch.forwarded else {}
    return (
        _plain(launch)
        | forwarded
        | {"startup_timeout_sec": _START_SECONDS, "tool_timeout_sec": _CALL_SECONDS}
        | {"omit_tools_from": ["code_mode", "deferred"]}
    )


def _opencode(launch: Launch) -> Entry:
    """`codemode` does the same for OpenCode 2, and OpenCode 1 ignores it."""
    env = {"environment": dict(launch.env)} if launch.env else {}
    return {
        "type": "local",
        "command": list(launch.command),
        **env,
        "timeout": _CALL_SECONDS * 1000,
        "codemode": False,
    }


def _opencode_file(folder: Path) -> Path:
    return commented if (commented := folder / "opencode.jsonc").exists() else folder / "opencode.json"


def _claude_desktop_folder() -> Path:
    """Installed as a Windows package, it reads the package's own copy of the folder."""
    packages = _folder("LOCALAPPDATA", Path.home() / "AppData" / "Local") / "Packages"
    return min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=_app_data() / "Claude")


def _app_data() -> Path:
    """Where a desktop program keeps its settings."""
    return {
        "win32": _folder("APPDATA", Path.home() / "AppData" / "Roaming"),
        "darwin": Path.home() / "Library" / "Application Support",
    }.get(sys.platform, _folder("XDG_CONFIG_HOME", Path.home() / ".config"))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)
