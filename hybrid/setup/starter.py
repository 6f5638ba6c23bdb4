"""Tells what kind of project a folder is, and writes its first `hybrid.toml`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from hybrid.project.folder import SETTINGS_FILE
from hybrid.project.settings import VERSION

Kind = Literal["godot", "unity", "models", "plain"]

SCENE_FILE = "hybrid-scene.glb"
TESTS_FOLDER = ".hybrid-tests"
"""Hidden, or a game in C# would compile the tests that are written in C#."""

_HEAD = f"""\
# Hybrid's settings for this project. Commit this file.
# Each key is a flag (see `hybrid serve --help`), and a flag on the command line wins.
version = {VERSION}
"""
_ATTACH = """
# Work in the editor that has this project open.
attach = "."
"""
_GODOT = f"""
# Show me the code that a script has written before that code is run or kept.
review-code = true

# Save the scenes that a script has changed, unless they hold unsaved work of mine.
autosave = true

# The play-tests that `hybrid test` runs. Set require-tests to keep a change only if they pass.
tests = "{TESTS_FOLDER}"
require-tests = false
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

# Ask before calling these tools. `hybrid init` adds the tools of your servers that can run arbitrary code.
ask = []
"""
_FIRST_TEST = """\
# The main scene runs for a second with no error. `hybrid test` runs every test_*.py and test_*.cs here.
start_game(seed=1)
step_game(60)
"""


def recognise(project: Path) -> Kind:
    if (project / "project.godot").is_file():
        return "godot"
    if (project / "Assets").is_dir() and (project / "ProjectSettings").is_dir():
        return "unity"
    models = (path for path in project.rglob("*.[gG][lL]*") if path.suffix.lower() in (".glb", ".gltf"))
    return "models" if any(path.name != SCENE_FILE for path in models) else "plain"


def starter_settings(kind: Kind, *, has_servers: bool) -> str:
    """A plain folder gets the built-in editor, unless its tools come from servers."""
    sources = {
        "godot": _ATTACH + _GODOT,
        "unity": _ATTACH,
        "models": _SCENE + _ASSETS,
        "plain": "" if has_servers else _SCENE,
    }
    return _HEAD + sources[kind] + _RUNNING


def first_test(has_main_scene: bool) -> tuple[str, str]:
    """The name and the text of the first file in the folder of tests. Git keeps no empty folder."""
    return ("test_game_starts.py", _FIRST_TEST) if has_main_scene else (".gitkeep", "")


def advice(kind: Kind, values: Mapping[str, object]) -> str:
    """What a `hybrid.toml` that is already there may want."""
    wanted = {"attach": '"."'} if kind in ("godot", "unity") else {}
    if kind == "godot":
        wanted |= {"review-code": "true", "autosave": "true", "tests": f'"{TESTS_FOLDER}"'}
    missing = ", ".join(f"{key} = {value}" for key, value in wanted.items() if key not in values)
    return missing and f"{SETTINGS_FILE} keeps your choices. A new project would also get: {missing}"


def lost_rules(kind: Kind, settings: bytes, ask: Sequence[str]) -> list[str]:
    """Hybrid 0.1 dropped its own rules for Godot from a new file when it added those of a server."""
    rules = ["write_file", "call_method"]
    is_from_then = b"`hybrid init` lists those that" in settings and b"review-code" not in settings
    return rules if kind == "godot" and is_from_then and ask and not set(rules) & set(ask) else []
