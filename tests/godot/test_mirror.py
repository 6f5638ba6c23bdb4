"""The copy from which a game runs."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid.sources.attach.godot.playing import mirror, stage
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
            mirror.Mirror([Path(project)], Path(copy)).update()
            assert files_of(copy) == files_of(project) == before


def test_only_what_has_changed_is_copied_again(folders, monkeypatch):
    project, _, copy = folders
    for name in ("same", "edited", "saved", "swapped", "other"):
        put(project, name, name[:4].encode())
        os.utime(project / name, (1000, 1000))
    monkeypatch.setattr(mirror, "_COARSEST_TIME_NS", 0)
    mirror.Mirror([project], copy).update()
    clock, started = project.parent / "clock", (project / "other").stat().st_ctime_ns
    while clock.touch() or clock.stat().st_ctime_ns <= started:
        pass
    put(project, "edited", b"EDIT"), put(copy, "saved", b"SAVE")
    (project / "other").replace(project / "swapped")
    copied, copyfile = [], shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", lambda old, new: (copied.append(old.name), copyfile(old, new)))
    mirror.Mirror([project], copy).update()
    assert sorted(copied) == ["edited", "saved", "swapped"] and files_of(copy) == files_of(project)


def test_links_and_hidden_folders_are_copied_too_and_a_circle_ends(folders):
    project, unsaved, copy = folders
    shared = project.parent / "shared"
    put(shared, "level.tscn", b"saved"), put(shared, "hero.gd", b"hero"), put(project, ".saves/one", b"one")
    put(project, ".git/HEAD", b"main"), put(unsaved, "shared/level.tscn", b"unsaved")
    for place, target in {"shared": shared, "shared/back": project, "up": "..", "dead": "no"}.items():
        (project / place).symlink_to(target, True)
    mirror.Mirror([project, unsaved], copy).update()
    files = {"shared/level.tscn": b"unsaved", "shared/hero.gd": b"hero", ".saves/one": b"one"}
    assert files_of(copy) == files | {"shared": None, ".saves": None}
    assert not any(path.is_symlink() or path.name == ".git" for path in copy.rglob("*"))


def test_only_imports_and_large_files_are_linked_and_no_write_follows_an_old_link(folders, monkeypatch):
    project, unsaved, copy = folders
    monkeypatch.setattr(mirror, "LARGEST_COPIED_BYTES", 5)
    put(project, "small", b"12345"), put(project, "large", b"123456"), put(project, ".godot/sky", b"1")
    mirrored = mirror.Mirror([project, unsaved], copy)
    mirrored.update()
    assert sorted(path.name for path in copy.iterdir() if path.is_symlink()) == [".godot", "large"]
    put(unsaved, "large", b"new")
    mirrored.update()
    assert [(top / "large").read_bytes() for top in (project, copy)] == [b"123456", b"new"]


def test_a_copy_goes_with_its_project_or_after_a_week(tmp_path):
    for name in ("recent", "old", "gone"):
        (copy := tmp_path / f"copy.{name}").mkdir()
        (copy / ".godot").symlink_to(tmp_path / "nothing" if name == "gone" else tmp_path, True)
    os.utime(tmp_path / "copy.old", (0, 0))
    stage._remove_abandoned(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["copy.recent"]
