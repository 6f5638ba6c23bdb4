"""Recognises a client's editor servers, and rewrites their entries in the form that `--mcp` reads."""

import json
import os
import re
from typing import Any

from hybrid.setup.clients import Entry, command_of, project_of

_EDITOR = re.compile(r"(?<!comm)(?<!opport)unity(?![-_ ]?catalog)|godot|unreal|blender", re.IGNORECASE)
_OTHER_NAMES = {
    "environment": "env",
    "http_headers": "headers",
    "enabled_tools": "includeTools",
    "disabled_tools": "excludeTools",
    "tool_timeout_sec": "timeoutSeconds",
}
_ESSENTIAL = ("env", "headers", "cwd", "includeTools", "excludeTools")
_REFERENCES = {"opencode": r"\{env:(\w+)\}", "gemini": r"\$(\w+)"}
"""How these clients name an environment variable, where the rest write `${NAME}`."""


def editor_of(name: str, entry: object) -> str | None:
    """The editor that a server is for, going by its name and its package. None if it is switched off."""
    if not isinstance(entry, dict) or entry.get("disabled") is True or entry.get("enabled") is False:
        return None
    command = command_of(entry)
    if project_of(entry) or "hybrid" in name.lower():
        return None
    packages = [os.path.basename(word) for word in command if not os.path.isdir(word)]
    found = _EDITOR.search(
        " ".join([name, *(word for word in packages if re.search(r"mcp|-ai\b", word, re.IGNORECASE))])
    )
    return found[0].lower() if found else None


def portable(client: str, entry: Entry) -> Entry:
    """Raises ValueError with the reason, if the server works only when the client itself starts it."""
    text = json.dumps(entry, default=str)
    if found := re.search(r"\$\{(?:input|command|config):[^}]*\}|\{file:[^}]*\}", text):
        raise ValueError(f"only the client can fill in {found[0]}")
    if entry.get("oauth") or entry.get("authProviderType") or entry.get("headersHelper"):
        raise ValueError("the client signs in to it")
    if client in _REFERENCES:
        text = re.sub(_REFERENCES[client], r"${\1}", text)
    moved: dict[str, Any] = {_OTHER_NAMES.get(key, key): value for key, value in json.loads(text).items()}
    if command := command_of(moved):
        moved["command"], *moved["args"] = command
    if moved.get("type") in ("local", "remote"):
        del moved["type"]
    if isinstance(limits := moved.get("timeout"), dict):  # OpenCode 2 has one for each stage
        moved["timeout"] = limits.get("execution")
    for name in moved.pop("env_vars", ()):
        moved.setdefault("env", {}).setdefault(str(name), f"${{{name}:-}}")
    for header, name in moved.pop("env_http_headers", {}).items():
        moved.setdefault("headers", {})[header] = f"${{{name}}}"
    if name := moved.pop("bearer_token_env_var", None):
        moved.setdefault("headers", {})["Authorization"] = f"Bearer ${{{name}}}"
    return moved


def native(client: str, original: Entry, edited: Entry) -> Entry | None:
    """The client's `original` entry with the edits of its portable form. None if one would be lost."""
    before, entry = portable(client, original), dict(original)
    own_names = {common: own for own, common in _OTHER_NAMES.items() if own in original}
    for key in (key for key in before | edited if before.get(key) != edited.get(key)):
        # A new key, or our way to name a variable, may mean nothing to the client.
        is_new = key not in before and (key != "env" or client == "opencode")
        if is_new or (client in ("codex", "opencode") and "${" in json.dumps(edited.get(key))):
            return None
        if key in ("command", "args") and isinstance(original.get("command"), list):
            entry["command"] = command_of(edited)
        elif key in edited:
            entry[own_names.get(key, key)] = edited[key]
        else:
            entry.pop(own_names.get(key, key), None)
    return entry if portable(client, entry) == edited else None


def is_same(one: Entry, other: Entry) -> bool:
    """Whether two portable entries reach the same server in the same way."""

    def essence(entry: Entry) -> list[object]:
        address = entry.get("url") or entry.get("httpUrl") or entry.get("serverUrl")
        return [command_of(entry), address, *(entry.get(key) or None for key in _ESSENTIAL)]

    return essence(one) == essence(other)


def variables_in(servers: object) -> list[str]:
    """The environment variables that portable entries refer to."""
    names = set(re.findall(r"\$\{(?:env:)?(\w+)(?::-[^}]*)?\}", json.dumps(servers)))
    return sorted(names - {"workspaceFolder", "workspaceFolderBasename", "userHome", "pathSeparator"})
