"""What a game sees of the project, what it cannot touch, and how long its process lives."""

import json
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import psutil
import pytest

from hybrid.dispatch.questions import Answer, Supervision
from hybrid.sources.attach.godot.playing import mirror, stage
from tests.godot.editors import PATIENCE_SECONDS, wait_until
from tests.godot.games import LEVEL, files_of, games, is_alive


def test_the_game_sees_what_is_unsaved_and_changes_no_file(godot, executor):
    godot.user("""
        ProjectSettings.set_setting("input/unsaved", {"deadzone": 0.2, "events": []})
        EditorInterface.edit_script(load("res://score.gd"))
        await user.get_tree().process_frame
        var code: CodeEdit = EditorInterface.get_script_editor().get_current_editor().get_base_editor()
        code.insert_line_at(1, "var typed := 7")
    """)
    before = files_of(godot.project)
    result = executor.run(
        f"""
create_node("Node2D", name="Extra", properties={{"position": [1, 2]}})
open_scene("res://walker.tscn")
set_properties(".", {{"speed": 5}})
{LEVEL}step_game(1, ["unsaved"], ["Extra:position", "Walker:speed", "/root/Score:typed"]).values""",
        dry_run=True,
    )
    godot.user("""
        ProjectSettings.set_setting("input/unsaved", null)
        EditorInterface.get_script_editor().get_current_editor().get_base_editor().undo()
    """)
    assert result.value == {"Extra:position": [1, 2], "Walker:speed": 5, "/root/Score:typed": 7}, result.text
    assert files_of(godot.project) == before


def test_the_players_saved_game_is_out_of_reach(godot, run):
    user, data = map(Path, godot.user("return [OS.get_user_data_dir(), OS.get_data_dir()]"))
    (save := user / "save.txt").write_text("the player's")
    try:
        assert run(f'{LEVEL}call_game_method(".", "save_game")\n' * 2) == ""
        assert save.read_text() == "the player's"
    finally:
        save.unlink()
    assert not list((data / "hybrid-play").glob(f"{psutil.Process().pid}-*"))


def test_what_a_game_does_to_its_own_files_stays_out_of_the_project(godot, executor, run):
    (data := godot.project / "data").mkdir()
    (data / "best.txt").write_text("the user's")
    (data / "old.txt").write_text("kept")
    (data / "saver.gd").write_text("""extends Node
func save() -> Array:
\tvar found := [FileAccess.get_file_as_string("res://data/best.txt"), DirAccess.get_files_at("res://data").has("new.txt")]
\tfor name: String in ["best.txt", "new.txt"]:
\t\tFileAccess.open("res://data/" + name, FileAccess.WRITE).store_string("the game's")
\tDirAccess.remove_absolute("res://data/old.txt")
\treturn found
""")
    try:
        run("get_editor_state()")
        before = files_of(godot.project)
        save = 'print(call_game_method("/root/Saver", "save"))\n'
        code = f'set_autoload("Saver", "res://data/saver.gd")\n{LEVEL}{save}{save}{LEVEL}{save}'
        fresh, written = str(["the user's", False]), str(["the game's", True])
        assert executor.run(code, dry_run=True).stdout.splitlines() == [fresh, written, fresh]
        assert files_of(godot.project) == before
    finally:
        shutil.rmtree(data)


def test_a_write_to_a_file_that_is_too_large_to_copy_is_named(godot, executor):
    with (large := godot.project / "large.bin").open("wb") as file:
        file.truncate(mirror.LARGEST_COPIED_BYTES + 1)
    code = 'extends Node\nfunc _ready():\n\tFileAccess.open("res://large.bin", FileAccess.WRITE)\n'
    try:
        assert "large.bin" not in executor.run(LEVEL).text
        result = executor.run(
            f'write_file("a.gd", {code!r}); set_autoload("A", "a.gd")\n{LEVEL}', dry_run=True
        )
        assert "res://large.bin changed while the game ran" in result.text
    finally:
        large.unlink()


def test_it_is_refused_if_the_settings_keep_user_where_it_is(godot, fails):
    (overrides := godot.project / "override.cfg").write_text(
        '[application]\nconfig/custom_user_dir_name.pc="Mine"'
    )
    try:
        assert "its settings keep user:// at" in fails(LEVEL)
    finally:
        overrides.unlink()


def test_it_plays_through_a_wrapper_if_the_editors_program_is_out_of_sight(run, monkeypatch):
    monkeypatch.setattr(stage.os.path, "samefile", lambda *paths: False)
    assert run(LEVEL + 'call_game_method(".", "save_game")') == ""


def test_only_a_connection_with_the_secret_is_taken_for_the_game(run, monkeypatch):
    strangers = []

    def start(command, env, **options):
        for greeting in (b"", b"x" * 64, b"x" * 64):
            strangers.append(socket.create_connection(("127.0.0.1", json.loads(env["HYBRID_GAME"])["port"])))
            strangers[-1].sendall(greeting)
        return popen(command, env=env, **options)

    popen = psutil.Popen
    monkeypatch.setattr(psutil, "Popen", start)
    assert run(LEVEL + "step_game(2).frame") == 2
    for stranger in strangers:
        with stranger:
            assert stranger.recv(1) == b""


def test_a_resumed_script_gets_a_game_of_its_own(executor):
    code = f'call_method(".", "print_tree")\n{LEVEL}step_game(3)\n'
    assert not executor.run(code + "assert False").ok
    assert executor.run(code + "step_game(1).frame", resume=True).value == 4


@pytest.mark.parametrize("victim", ["hybrid", "game", "editor"])
def test_no_game_outlives_its_script(godot, tmp_path, victim):
    """The game is in an endless loop, so it cannot notice anything on its main thread."""
    marker = godot.project / "spinning"
    marker.unlink(missing_ok=True)
    script = tmp_path / "script.py"
    script.write_text(f'{LEVEL}call_game_method(".", "spin_after_writing", [{str(marker)!r}])')
    command = [sys.executable, "-m", "hybrid", "run", script, "--attach", godot.project, "--no-history"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as hybrid:
        wait_until(lambda: marker.exists() or hybrid.poll() is not None, "the game")
        (game,) = games(hybrid.pid)
        {"hybrid": hybrid, "game": game, "editor": godot.process}[victim].kill()
        output = hybrid.communicate(timeout=PATIENCE_SECONDS)[0]
    wait_until(lambda: not is_alive(game), "the game's end")
    assert hybrid.returncode != 0
    assert victim != "game" or f"with status {-signal.SIGKILL}" in output


def test_the_game_runs_a_feature_that_the_script_has_just_written(godot, executor):
    before = files_of(godot.project)
    result = executor.run(f"""
write_file("res://meter.gd", "class_name Meter\\nvar level := 40\\n")
write_file("res://dash.gd", '''extends Node
var meter := Meter.new()
func _physics_process(_delta):
\tmeter.level += int(Input.is_action_just_pressed("dash"))
''')
set_autoload("Dash", "res://dash.gd")
set_input_action("dash", keys=["Shift"])
{LEVEL}print(step_game(3, ["key:Shift"], ["/root/Dash:meter:level"]).values)
assert False""")
    assert result.stdout == "{'/root/Dash:meter:level': 41}\n", result.text
    assert files_of(godot.project) == before


def test_code_that_the_owner_refuses_is_never_run(godot, attach, tmp_path):
    def refuse(question):
        asked.append([file.path for file in question.changes.files if file.is_code])
        (answer := Future()).set_result(Answer(False))
        return answer

    asked, trace = [], tmp_path / "ran"
    executor = attach(godot, supervision=Supervision(asker=refuse, review_code=True))
    code = f'extends Node\nfunc _ready():\n\tFileAccess.open("{trace.as_posix()}", FileAccess.WRITE)\n'
    write = f'write_file("res://menu.gd", {code!r}, overwrite=True)\n'
    later = f'{LEVEL}{write}call_game_method(".", "leave_late")\nstep_game(5)'
    for script in (write + "start_game()", later):
        assert "code was not run" in executor.run(script).text
    assert asked == [["res://menu.gd"]] * 2 and not trace.exists()
