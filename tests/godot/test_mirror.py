"""The copy from which a game runs."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid.sources.attach.godot.playing import mirror
from tests.godot.editors import files_of

PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
CONTENTS = st.sampled_from([None, b"one", b"two", b"three"])


@pytest.fixture
def folders(tmp_path):
    for name in ("project", "unsaved", "copy"):
        (tmp_path / name).mkdir()
    return tmp_path / "project", tmp_path / "unsaved", tmp_path / "copy"


def put(top, path, content):
    """Writes or removes a file, whatever is in its way."""
    file = top / path
    for parent in Path(path).parents:
        if (top / parent).is_file():
            (top / parent).unlink()
    shutil.rmtree(file) if file.is_dir() else file.unlink(missing_ok=True)
    if content:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


@given(st.lists(st.tuples(st.booleans(), PATHS, CONTENTS), max_size=12))
def test_whichever_side_changes_the_copy_becomes_the_project(edits):
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as copy:
        for by_game, path, content in edits:
            put(Path(copy if by_game else project), path, content)
            before = files_of(project)
            mirror.mirror([project], copy)
            assert files_of(copy) == files_of(project) == before


def test_only_what_has_changed_is_copied_again(folders, monkeypatch):
    project, _, copy = folders
    for name in ("same", "edited", "saved", "swapped", "other"):
        put(project, name, name[:4].encode())
        os.utime(project / name, (1000, 1000))
    monkeypatch.setattr(mirror, "_COARSEST_TIME_NS", 0)
    mirror.mirror([project], copy)
    clock, started = project.parent / "clock", (project / "other").stat().st_ctime_ns
    while clock.touch() or clock.stat().st_ctime_ns <= started:
        pass
    put(project, "edited", b"EDIT"), put(copy, "saved", b"SAVE")
    (project / "other").replace(project / "swapped")
    copied, copyfile = [], shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", lambda old, new: (copied.append(old.name), copyfile(old, new)))
    mirror.mirror([project], copy)
    assert sorted(copied) == ["edited", "saved", "swapped"] and files_of(copy) == files_of(project)


def test_what_is_unsaved_replaces_a_linked_file_without_a_write_through_the_link(folders):
    project, unsaved, copy = folders
    put(project.parent, "shared/level.tscn", b"saved"), put(project.parent, "shared/hero.gd", b"hero")
    (project / "shared").symlink_to(project.parent / "shared", True)
    mirror.mirror([project, unsaved], copy)
    assert (copy / "shared").is_symlink()
    put(unsaved, "shared/level.tscn", b"unsaved")
    mirror.mirror([project, unsaved], copy)
    assert files_of(copy / "shared") == {"level.tscn": b"unsaved", "hero.gd": b"hero"}
    assert files_of(project / "shared") == {"level.tscn": b"saved", "hero.gd": b"hero"}


def test_large_assets_and_hidden_folders_are_only_linked(folders):
    project, _, copy = folders
    large = b"x" * (mirror.LARGEST_COPIED_ASSET_BYTES + 1)
    for name in ("sky.png", "sky.png.import", "world.db", ".godot/imported/sky", ".git/HEAD"):
        put(project, name, large)
    mirror.mirror([project], copy, [".git"])
    linked = {path.name: path.is_symlink() for path in copy.iterdir()}
    assert linked == {"sky.png": True, "sky.png.import": False, "world.db": False, ".godot": True}
