"""Starting Godot: after a crash, while it imports, and when the plug-in does not load."""

import contextlib
import json
import shlex
import shutil
import socket
import subprocess
import sys
import threading

import pytest

from hybrid import AttachedEditor, Executor, Registry
from hybrid.changes.journal import recover
from hybrid.sources.attach.godot.launcher import load_error
from tests.godot.editors import GodotEditor, changed_files, find_godot, make_project
from tests.support import require


def test_godot_puts_the_files_back_when_both_programs_have_died(godot, before, executor, run, monkeypatch):
    godot.expected_errors = ["res://new/score.gd"]  # Godot lists the files before it loads any plug-in
    monkeypatch.setattr("hybrid.changes.journal.recover", lambda project: "")  # as if Hybrid were dead too

    @executor.registry.tool(effect="read")
    def crash() -> None:
        assert recover(godot.project) == "", "a living editor's journal is left alone"
        godot.kill()

    executor.run("""
write_file('new/score.gd', 'extends Node'); set_autoload('Score', 'new/score.gd')
delete_nodes(['Floor']); save_scene(); crash(); find_nodes()
""")
    assert "level.tscn" in changed_files(godot.project, before)
    godot.start()
    assert run("open_scene('level.tscn'); [find_nodes('Floor').total, get_project_settings('autoload')]") == [
        1,
        {},
    ]
    assert changed_files(godot.project, before) == []


def test_a_journal_that_leads_out_of_the_project_is_not_followed(tmp_path):
    folder = tmp_path / "game" / ".hybrid" / "journal" / "0-1"
    folder.mkdir(parents=True)
    (tmp_path / "other.txt").write_text("kept")
    (folder / "journal.json").write_text('{"version": 1}')
    entry = {"path": "res://../other.txt", "before": False, "after": True, "is_open": True, "folders": []}
    (folder / "0.json").write_text(json.dumps(entry))
    assert "outside the project" in recover(tmp_path / "game") and (tmp_path / "other.txt").exists()


def test_a_script_waits_for_an_import_and_says_so(godot, attach):
    executor = attach(godot, limits={"seconds": 2})
    with socket.create_server(("127.0.0.1", 0)) as importing:
        (godot.project / ".hybrid" / "importing").write_text(str(importing.getsockname()[1]))
        threading.Timer(3, importing.close).start()
        result = executor.run("get_editor_state().scene")
    assert result.value == "res://level.tscn" and "importing" in result.text


def test_no_scene_need_be_open(godot, run):
    godot.user("await user.close_all()")
    assert run("get_editor_state().scene") is None


def test_a_launch_shows_why_the_plug_in_does_not_load(tmp_path, monkeypatch):
    require(find_godot(), "Godot")
    monkeypatch.delenv("DISPLAY", raising=False)
    project = make_project(tmp_path)
    assert load_error(project) == ""
    with (project / "addons/hybrid/status.gd").open("a") as script:
        script.write("var broken := nothing\n")
    assert "status.gd" in load_error(project)
    with pytest.raises(OSError, match=r"(?s)cannot load Hybrid's plug-in.*status\.gd"):
        AttachedEditor(project, launch=True)


@pytest.fixture
def unsteady_godot(tmp_path, monkeypatch):
    """Makes Godot's first starts end by a shell command. Gives the file that has a line for each start."""
    require(find_godot(), "Godot")
    if sys.platform == "win32":
        pytest.skip("a shell script stands before Godot")
    monkeypatch.delenv("DISPLAY", raising=False)

    def make(times, ending):
        program, starts = tmp_path / "godot", tmp_path / "starts"
        program.write_text(f"""#!/bin/sh
echo >> "${{0%/*}}/starts"
if [ $(wc -l < "${{0%/*}}/starts") -le {times} ]; then echo "last words"; {ending}; fi
exec {shlex.quote(find_godot())} "$@"
""")
        program.chmod(0o755)
        monkeypatch.setenv("HYBRID_GODOT", str(program))
        return starts

    return make


def test_a_launch_outlasts_one_crash(tmp_path, unsteady_godot, capsys):
    unsteady_godot(1, "kill -ABRT $$")
    with contextlib.closing(Registry()) as registry:
        registry.add_source(AttachedEditor(make_project(tmp_path / "game"), launch=True))
        with Executor(registry) as executor:
            assert executor.run("open_scene('level.tscn'); find_nodes('Floor').total").value == 1
    assert "Godot crashed as it started (status -6)" in capsys.readouterr().err


@pytest.mark.parametrize(("ending", "status", "tries"), [("kill -ABRT $$", -6, 2), ("exit 1", 1, 1)])
def test_a_launch_gives_up_at_a_second_crash_or_a_refusal(tmp_path, unsteady_godot, ending, status, tries):
    starts = unsteady_godot(9, ending)
    with pytest.raises(OSError, match=f"Godot ended with status {status}\nlast words"):
        AttachedEditor(make_project(tmp_path / "game"), launch=True)
    assert starts.read_text().count("\n") == tries


@pytest.mark.parametrize("has_window", [True, False])
def test_a_launched_godot_never_drops_unsaved_work_in_silence(tmp_path, monkeypatch, capsys, has_window):
    require(find_godot() and shutil.which("Xvfb"), "Godot with Xvfb")
    project = make_project(tmp_path)
    with contextlib.ExitStack() as stack:
        monkeypatch.delenv("DISPLAY", raising=False)
        if has_window:
            screen = subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE)
            stack.enter_context(screen), stack.callback(screen.terminate)
            monkeypatch.setenv("DISPLAY", f":{int(screen.stdout.readline())}")
        source = AttachedEditor(project, launch=True)
        editor = GodotEditor(project)
        editor.process = source._link.finder._launcher._process
        stack.callback(editor.kill)
        editor.user('EditorInterface.open_scene_from_path("res://level.tscn")')
        editor.user('user.edit(root.get_node("Floor"), "visible", false)')
        source.close()
        said = capsys.readouterr().err
        if has_window:
            assert "Godot stays open, since it has unsaved changes to res://level.tscn" in said
            assert editor.user('return root.get_node("Floor").visible') is False
        else:
            assert "the unsaved changes to res://level.tscn are lost" in said
            assert editor.process.poll() is not None
