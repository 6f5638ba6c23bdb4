"""The two games of our own that scripts play."""

import shutil
from pathlib import Path

import psutil

from tests.godot.editors import TEMPLATE, install_plugin
from tests.support import ROOT, shared_data

GAME_2D = Path(__file__).parent / "game2d"
LEVEL = 'start_game("res://level.tscn")\n'
EXAMPLES = ROOT / "examples" / "godot"


def make_game(source, folder):
    """A copy with the plug-in, and with the one through which a test acts as the user."""
    install_plugin(shutil.copytree(source, folder))
    shutil.copytree(TEMPLATE / "addons", folder / "addons", dirs_exist_ok=True)
    settings = folder / "project.godot"
    both = 'plugin.cfg", "res://addons/user/plugin.cfg"'
    settings.write_text(settings.read_text("utf-8").replace('plugin.cfg"', both), "utf-8")
    return folder


def make_hop(folder):
    shutil.copytree(shared_data("platformer-kit"), make_game(EXAMPLES / "hop", folder) / "kit")
    return folder


def files_of(project):
    """All but what Godot, Hybrid and the tests keep for themselves."""
    paths = (path.relative_to(project) for path in project.rglob("[!.]*") if path.is_file())
    return {
        path: (project / path).read_bytes() for path in paths if path.parts[0] not in (".godot", ".hybrid")
    }


def games(parent=None):
    children = psutil.Process(parent).children(recursive=True)
    return [child for child in children if is_alive(child) and "--fixed-fps" in child.cmdline()]


def is_alive(game):
    try:
        return game.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
