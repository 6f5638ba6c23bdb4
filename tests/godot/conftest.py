import contextlib
import os
import shutil

import pytest

from hybrid import AttachedEditor, Executor, Limits, Registry
from tests.godot.editors import GodotEditor, files_of, find_godot, make_project, put_back
from tests.support import ROOT, require

KIT = ROOT.parent / "shared" / "data" / "platformer-kit"
HARMLESS = (
    "Cannot change to 'res://",  # a scan meets a folder that a test has removed
    "_set_main_scene_state",  # a tab closed in the frame in which it came to the front
)
"""What Godot logs only now and then, depending on timing and on what reuses its memory."""


@pytest.fixture(scope="module")
def _lasting_editor(tmp_path_factory):
    """Each file of tests has its own, so that no result depends on which files a worker ran before.

    With HYBRID_TEST_DISPLAY it has a window, and so runs frames from inside its loads and imports.
    """
    require(find_godot(), "Godot (.ci/godot installs it)")
    project = make_project(tmp_path_factory.mktemp("My Gäme"))
    if KIT.is_dir():
        shutil.copytree(KIT, project / "kit")
    editor = GodotEditor(project, display="HYBRID_TEST_DISPLAY" in os.environ).start()
    for _ in range(2):  # Godot's first save rewrites the files, and its second adds the ids that they got
        editor.reopen()
        editor.baseline = editor.saved()
    yield editor
    editor.kill()


@pytest.fixture
def godot(_lasting_editor):
    """An editor that tests share, with level.tscn freshly opened. Its log must stay free of errors."""
    editor = _lasting_editor
    if editor.process.poll() is not None:
        editor.start()
    editor.reopen()
    editor.expected_errors = []
    start = len(editor.log)
    yield editor
    expected = [*editor.expected_errors, *HARMLESS]
    errors = [line for line in editor.log[start:].splitlines() if "ERROR" in line]
    unexpected = [line for line in errors if not any(part in line for part in expected)]
    assert not unexpected, "\n".join(unexpected[:10])


@pytest.fixture
def before(godot, attach):
    """The project's files as the test finds them. They are put back afterwards."""
    executor = attach(godot)
    executor.run("get_editor_state()")
    files = files_of(godot.project)
    yield files
    if godot.process.poll() is None:
        godot.user("await user.close_all()")
    put_back(godot.project, files)
    if godot.process.poll() is None:
        executor.run("get_editor_state()")


@pytest.fixture
def attach():
    """Makes an executor on an editor. In its scripts, `as_user(code)` runs GDScript between two calls."""
    with contextlib.ExitStack() as made:

        def attach(editor, limits=None, source=None, **options):
            registry = made.enter_context(contextlib.closing(Registry()))

            @registry.tool(effect="read")
            def as_user(code: str) -> None:
                editor.user(code)

            registry.add_source(AttachedEditor(editor.project, **{"stall_seconds": 120, **(source or {})}))
            limits = Limits(**{"seconds": 240, **(limits or {})})
            return made.enter_context(Executor(registry, limits=limits, **options))

        yield attach


@pytest.fixture
def executor(godot, attach):
    return attach(godot)


@pytest.fixture
def run(executor):
    """Runs a script that must succeed, and returns its value."""

    def run(code, **options):
        result = executor.run(code, **options)
        assert result.ok, result.text
        return result.value

    return run
