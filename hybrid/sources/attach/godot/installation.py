"""Hybrid's Godot plug-in, as the files to put into a project."""

import os
import re
from pathlib import Path

PLUGIN_FOLDER = Path("addons", "hybrid")
PROJECT_FILE = "project.godot"

_ENTRY = b'"res://addons/hybrid/plugin.cfg"'
_STRING = rb'"(?:[^"\\]|\\.)*"'
# Strings and comments are matched too, so that nothing inside them is taken for a heading or a setting.
_TOKENS = re.compile(
    rb"%s|;[^\n]*"
    rb"|^(?:\xef\xbb\xbf)?[ \t]*\[(?P<section>[\w./-]+)\]"
    rb"|^[ \t]*enabled[ \t]*=\s*(?P<value>(?:PackedStringArray\s*\((?P<items>(?:%s|[\s,])*)\))?)"
    % (_STRING, _STRING),
    re.MULTILINE | re.DOTALL,
)


def install_files(project_dir: str | os.PathLike[str]) -> dict[Path, bytes]:
    """The content that each of the plug-in's files, and `project.godot`, should have. Nothing is written.

    Raises OSError if the folder is no Godot project, and ValueError if its settings cannot be understood.
    """
    settings = Path(project_dir, PROJECT_FILE)
    if not settings.is_file():
        raise FileNotFoundError(f"{project_dir} is not a Godot project: it has no {PROJECT_FILE}")
    source = _plugin_source()
    files = {
        Path(project_dir, PLUGIN_FOLDER, path.relative_to(source)): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.suffix in (".gd", ".cfg")
    }
    return files | {settings: _with_plugin_enabled(settings.read_bytes())}


def stale_files(project_dir: str | os.PathLike[str]) -> list[Path]:
    """The scripts that another version of the plug-in left, with their `.uid` files."""
    source, folder = _plugin_source(), Path(project_dir, PLUGIN_FOLDER)
    return [
        path
        for path in sorted([*folder.rglob("*.gd"), *folder.rglob("*.gd.uid")])
        if not (source / str(path.relative_to(folder)).removesuffix(".uid")).exists()
    ]


def is_installed(project_dir: Path) -> bool:
    settings = (project_dir / PROJECT_FILE).read_bytes()
    return (project_dir / PLUGIN_FOLDER / "plugin.cfg").is_file() and is_enabled_in(settings)


def is_enabled_in(settings: bytes) -> bool:
    enabled = _enabled_plugins(settings)
    return bool(enabled and _ENTRY in (enabled["items"] or b""))


def with_plugin_disabled(settings: bytes) -> bytes:
    """Only deletes, so every other byte stays."""
    if not (enabled := _enabled_plugins(settings)) or not enabled["items"]:
        return settings
    entry = re.escape(_ENTRY)
    items = re.sub(rb",\s*%s|%s\s*,?\s*" % (entry, entry), b"", enabled["items"])
    return settings[: enabled.start("items")] + items + settings[enabled.end("items") :]


def version_problem(project_dir: Path) -> str:
    """Why the plug-in would not compile in the Godot that last saved the project, if it would not."""
    settings = (project_dir / PROJECT_FILE).read_bytes()
    if found := re.search(rb'^config/features\s*=[^\n]*?"(4\.[0-4])"', settings, re.MULTILINE):
        return (
            f"The project was last saved by Godot {found[1].decode()}, "
            "and Hybrid's plug-in needs 4.5 or later. "
            "Open the project in a newer Godot first, which upgrades it."
        )
    return ""


def has_main_scene(project_dir: Path) -> bool:
    return bool(re.search(rb'(?m)^run/main_scene\s*=\s*"[^"]', (project_dir / PROJECT_FILE).read_bytes()))


def _plugin_source() -> Path:
    in_wheel = Path(__file__).parent / "addon"
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[4] / "godot" / PLUGIN_FOLDER


def _enabled_plugins(settings: bytes) -> re.Match[bytes] | None:
    section, enabled = None, None
    for token in _TOKENS.finditer(settings):
        section = token["section"] or section
        if section == b"editor_plugins" and token["value"] is not None:
            enabled = token
    return enabled


def _with_plugin_enabled(settings: bytes) -> bytes:
    """Only inserts, so every other byte stays."""
    if b"\0" in settings or re.search(rb"^config_version=[1-4]\s", settings, re.MULTILINE):
        raise ValueError(
            f"{PROJECT_FILE} is not that of a Godot 4 project. Open it in Godot 4.5 or later first"
        )
    newline = b"\r\n" if b"\r\n" in settings else b"\n"
    if (enabled := _enabled_plugins(settings)) is None:
        lines = [b"", b"[editor_plugins]", b"", b"enabled=PackedStringArray(%s)" % _ENTRY, b""]
        return settings + newline * (not settings.endswith(b"\n")) + newline.join(lines)
    if (items := enabled["items"]) is None:
        raise ValueError(f"`enabled` under [editor_plugins] in {PROJECT_FILE} is not a PackedStringArray")
    if _ENTRY in items:
        return settings
    end = enabled.start("items") + len(items.rstrip(b", \t\r\n"))
    return settings[:end] + b", " * (b'"' in items) + _ENTRY + settings[end:]
