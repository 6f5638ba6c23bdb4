"""A 2D game, in an editor that has no display."""

import pytest

from tests.godot.editors import GodotEditor, find_godot
from tests.godot.games import GAME_2D, games, make_game
from tests.support import require


@pytest.fixture(scope="module")
def _editor(tmp_path_factory):
    require(find_godot(), "Godot (.ci/godot installs it)")
    project = make_game(GAME_2D, tmp_path_factory.mktemp("Plāy it") / "game")
    editor = GodotEditor(project, environment={"DISPLAY": ""}).start()
    yield editor
    editor.kill()


@pytest.fixture
def godot(_editor):
    if _editor.process.poll() is not None:
        _editor.start()
    _editor.reopen()
    yield _editor
    assert not games()


@pytest.fixture
def fails(executor):
    """Runs a script that must fail, and returns the message."""

    def fails(code):
        result = executor.run(code)
        assert not result.ok, result.text
        return result.error.message

    return fails
