import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from hybrid import AttachedEditor, Executor, Limits, Registry
from tests.attach.editors import new_sample_editor


@pytest.fixture(scope="session", params=["mono", "dotnet"])
def runtime(request):
    return request.param


@pytest.fixture(scope="session")
def _lasting_editor(runtime, tmp_path_factory):
    editor = new_sample_editor(tmp_path_factory.mktemp("My Gäme"), runtime).start()
    yield editor
    editor.kill()


@pytest.fixture
def editor(_lasting_editor):
    """An editor that tests share. Each one's steps are undone after it."""
    yield _lasting_editor
    while _lasting_editor.type("undo")["undo_steps"]:
        pass


@pytest.fixture
def start_editor(tmp_path):
    """Starts an editor for this test alone. `files` are made in its project first."""
    with contextlib.ExitStack() as started:

        def start(runtime="mono", *options, files=()):
            editor = new_sample_editor(tmp_path, runtime, *options)
            for name in files:
                (tmp_path / name).touch()
            started.callback(editor.start().kill)
            return editor

        yield start


@pytest.fixture
def attach():
    """Makes an executor on an editor, with one Python tool beside the editor's own."""
    with contextlib.ExitStack() as made:

        def attach(editor, limits=None, reload_seconds=60, stall_seconds=60, **options):
            registry = made.enter_context(contextlib.closing(Registry()))

            @registry.tool(effect="read")
            def ground_height(x: float, z: float) -> float:
                return x / 2 + z

            source = AttachedEditor(
                editor.project, reload_seconds=reload_seconds, stall_seconds=stall_seconds
            )
            registry.add_source(source)
            return made.enter_context(Executor(registry, limits=Limits(**limits or {}), **options))

        yield attach


@pytest.fixture
def background():
    """Starts a function on another thread, and returns its future."""
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)
