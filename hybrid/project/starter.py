"""Tells what kind of project a folder is, and writes its first `hybrid.toml`."""

import json
from pathlib import Path
from typing import Literal

from hybrid.project.settings import VERSION

Kind = Literal["godot", "unity", "models", "plain"]

SCENE_FILE = "hybrid-scene.glb"

_HEAD = f"""\
# Hybrid's settings for this project. Commit this file.
# Each key is a flag (see `hybrid serve --help`), and a flag on the command line wins.
version = {VERSION}
"""
_ATTACH = """
# Work in the editor that has this project open.
attach = "."
"""
_SCENE = f"""
# The scene that the built-in editor opens, and saves after each script.
scene = "{SCENE_FILE}"
"""
_ASSETS = """\
# The folders of models that it can place.
assets = ["."]
"""
_RUNNING = """
# Choose how to show the tools to the model from how many there are.
mode = "auto"

# Run Python in a worker process, so that a runaway script can always be stopped.
isolation = "process"

# Saved scripts become tools. Set save-scripts to let the model save its own.
scripts = ".hybrid-scripts"
save-scripts = false

# Ask before calling these tools. `hybrid init` lists those that can run arbitrary code.
ask = {ask}
"""
_RUN_CODE = {"godot": ["write_file", "call_method"]}


def recognise(project: Path) -> Kind:
    if (project / "project.godot").is_file():
        return "godot"
    if (project / "Assets").is_dir() and (project / "ProjectSettings").is_dir():
        return "unity"
    models = (path for path in project.rglob("*.[gG][lL]*") if path.suffix.lower() in (".glb", ".gltf"))
    return "models" if any(path.name != SCENE_FILE for path in models) else "plain"


def starter_settings(kind: Kind, *, has_servers: bool) -> str:
    """A plain folder gets the built-in editor, unless its tools come from servers."""
    sources = {"models": _SCENE + _ASSETS, "plain": "" if has_servers else _SCENE}.get(kind, _ATTACH)
    return _HEAD + sources + _RUNNING.format(ask=json.dumps(_RUN_CODE.get(kind, [])))
