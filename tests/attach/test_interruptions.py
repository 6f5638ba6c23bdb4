"""Reloads, crashes, a slow or absent main thread, and other clients."""

import subprocess
import sys
import threading

import psutil
import pytest

from tests.attach.editors import PATIENCE, eventually

CUBE = 'place_object("cube", [0, 0, 0])'
HOLD = {
    "python": f"{CUBE}\nwhile True:\n    try:\n        hold()\n    except Exception:\n        pass",
    "csharp": 'PlaceObject("cube", [0, 0, 0]);\nwhile (true)\n    try {\n        Hold(); } catch { }',
}
EXTRA_TOOL = "static class Extra { [Hybrid.Attach.Tool] static int Answer() => 42; }"

on_mono_only = pytest.mark.parametrize("runtime", ["mono"], indirect=True)  # these take real seconds


def add_pause(executor):
    """Adds the tool `pause`, which sets the first event and waits for the second."""
    reached, go_on = threading.Event(), threading.Event()

    @executor.registry.tool(effect="read")
    def pause() -> None:
        reached.set()
        assert go_on.wait(PATIENCE)

    return reached, go_on


@pytest.mark.parametrize("language", HOLD)
def test_a_restart_in_mid_run_gives_a_clear_result(start_editor, attach, background, runtime, language):
    editor = start_editor(runtime)
    executor = attach(editor)
    running = background(executor.run, HOLD[language], language)
    editor.expect("Holding")
    editor.kill()
    result = running.result(PATIENCE)
    assert (result.error.kind, result.rolled_back) == ("host", False)
    assert "connection to Sample editor was lost" in result.error.message
    assert [(call.tool, call.ok) for call in result.not_undone] == [("place_object", True), ("hold", False)]
    assert "Outcome unknown, so check before repeating: hold" in result.text

    waiting = background(
        executor.run, 'PlaceObject("cube", [0, 0, 0]); return Scene.Objects.Count;', "csharp"
    )
    editor.start()
    assert waiting.result(PATIENCE).value == 5
    assert (editor.project / "holds").read_text() == "x"


def test_the_catalog_is_refreshed_after_a_restart(start_editor, attach, background):
    editor = start_editor()
    executor = attach(editor, reload_seconds=240)
    assert executor.run("return Answer();", "csharp").error.kind == "syntax"
    editor.kill()
    assert "place_object" in executor.registry
    (editor.project / "Scripts/Extra.cs").write_text(EXTRA_TOOL, encoding="utf-8")
    waiting = background(executor.run, "answer()")
    editor.start()
    assert waiting.result(PATIENCE).value == 42
    assert executor.run("return Answer();", "csharp").value == 42


@pytest.mark.parametrize("code", [CUBE, 'PlaceObject("cube", [0, 0, 0]);'])
def test_a_call_during_a_reload_waits(editor, attach, code):
    executor = attach(editor)
    tool = executor.registry["place_object"]
    editor.type("reload 0.5")
    result = executor.run(code, "python" if code == CUBE else "csharp")
    assert result.ok, result.text
    assert editor.names().count("cube") == 1
    assert executor.registry["place_object"] is tool


def test_the_wait_for_a_reload_has_a_stated_end(start_editor, attach):
    editor = start_editor()
    executor = attach(editor, reload_seconds=0.3)
    editor.type("reload 600")
    for result in (executor.run(CUBE), executor.run("return 1;", "csharp")):
        assert result.error.kind == "host" and "did not come back within 0.3 s" in result.error.message
        assert not result.not_undone
    assert executor.run("ground_height(2, 1)").value == 2


def test_the_wait_for_a_reload_can_be_cancelled(start_editor, attach, background):
    editor = start_editor()
    executor = attach(editor)
    editor.type("reload 600")
    running = background(executor.run, CUBE)
    eventually(lambda: executor.cancel() or running.done())
    assert running.result().error.kind == "cancelled"


@pytest.mark.parametrize("rest", ["", CUBE], ids=["before the commit", "before a call"])
def test_a_reload_in_mid_run_rolls_back(editor, attach, background, rest):
    before, executor = editor.scene(), attach(editor)
    reached, go_on = add_pause(executor)
    running = background(executor.run, f"{CUBE}\npause()\n{rest}")
    assert reached.wait(PATIENCE)
    editor.type("reload 0")
    editor.expect("Ready")
    go_on.set()
    result = running.result(PATIENCE)
    assert (result.error.kind, result.rolled_back, result.not_undone) == ("host", True, [])
    assert "reloaded or closed" in result.error.message
    assert editor.scene() == before
    assert executor.run(CUBE).ok


def test_a_long_snippet_is_committed_before_a_reload_gets_its_frame(start_editor, attach, background):
    editor = start_editor(files=["lingering"])
    executor = attach(editor)
    reached, go_on = add_pause(executor)
    go_on.set()
    running = background(executor.run, 'Scene.Create("cube"); Pause(); await Task.Delay(1100);', "csharp")
    assert reached.wait(PATIENCE)
    editor.type("reload 0")
    assert running.result(PATIENCE).ok
    assert "cube" in editor.names()


def test_a_script_that_has_only_read_carries_on_after_a_reload(editor, attach, background):
    executor = attach(editor)
    reached, go_on = add_pause(executor)
    running = background(executor.run, f"find_objects(); pause(); {CUBE}")
    assert reached.wait(PATIENCE)
    editor.type("reload 0.2")
    go_on.set()
    assert running.result(PATIENCE).ok
    assert editor.names().count("cube") == 1


def test_a_changing_call_that_times_out_is_never_sent_again(start_editor, attach):
    editor = start_editor()
    before, executor = editor.scene(), attach(editor, {"seconds": 1})
    result = executor.run(HOLD["python"])
    assert result.error.kind == "limit" and "Outcome unknown, so check before repeating: hold" in result.text
    assert "has not ended" in executor.run(CUBE).error.message
    (editor.project / "release").touch()
    eventually(lambda: executor.run("list_prefabs()").ok)
    assert editor.scene() == before
    assert (editor.project / "holds").read_text() == "x"


@pytest.mark.parametrize(
    ("options", "kind"), [({"stall_seconds": 0.5}, "host"), ({"limits": {"seconds": 0.5}}, "limit")]
)
@on_mono_only
def test_a_main_thread_that_stops_pumping_is_named(editor, attach, options, kind):
    before, executor = editor.scene(), attach(editor, **options)
    editor.type("pause")
    results = executor.run(CUBE), executor.run('Scene.Create("cube");', "csharp")
    editor.type("resume")
    for result in results:
        assert result.error.kind == kind and "main thread of Sample editor has not pumped" in result.text
        assert not result.not_undone and "may remain" not in result.text
    assert attach(editor).call("find_objects")["total"] == 4
    assert editor.scene() == before


@pytest.mark.parametrize("rest", ["", CUBE], ids=["before the commit", "before a call"])
@on_mono_only
def test_a_rollback_outlasts_a_stall(editor, attach, background, rest):
    before, executor = editor.scene(), attach(editor, stall_seconds=0.5)
    reached, go_on = add_pause(executor)
    running = background(executor.run, f"{CUBE}\npause()\n{rest}")
    assert reached.wait(PATIENCE)
    editor.type("pause")
    go_on.set()
    result = running.result(PATIENCE)
    editor.type("resume")
    assert "has not pumped" in result.error.message and "as soon as its main thread pumps" in result.text
    assert attach(editor).call("find_objects")["total"] == 4
    assert editor.scene() == before


def test_200_calls_do_not_take_200_frames(start_editor, attach):
    editor = start_editor("mono", "--fps", "5")
    executor, first = attach(editor), editor.type("show")["frames"]
    assert executor.run(f"for _ in range(200): {CUBE}").ok
    for _ in range(200):
        executor.call("place_object", {"prefab": "cube", "position": [0, 0, 0]})
    shown = editor.type("show")
    assert (len(shown["objects"]), shown["undo_steps"]) == (404, 201)
    assert shown["frames"] - first < 40


@pytest.mark.parametrize("edit", ["move Oak 7 7 7", "undo"])
@pytest.mark.parametrize("ending", ["1 / 0", "1"])
@on_mono_only
def test_the_users_edit_between_two_calls_survives(editor, attach, ending, edit):
    executor = attach(editor)
    executor.registry.tool(lambda: editor.type(edit), name="as_user", effect="read")
    result = executor.run(f'{CUBE}; as_user(); place_object("rock", [0, 0, 0]); {ending}')
    assert not result.rolled_back and "user edited while the script was running" in result.text
    assert ("nothing was undone" in result.text) != result.ok
    assert editor.names()[4:] == ["cube", "rock"][edit == "undo" :]
    assert ([7, 7, 7] in [each["Position"] for each in editor.scene()[0]]) == (edit != "undo")
    assert executor.run(f"{CUBE}; 1 / 0").rolled_back


def test_a_crash_inside_a_tool_counts_as_partly_done(editor, attach):
    result = attach(editor).run("crash()")
    assert "Oops" in result.error.message and "what it had done by then remains" in result.text


def test_a_second_client_waits_for_its_turn(editor, attach, background):
    first, second, hasty = attach(editor), attach(editor), attach(editor, {"seconds": 0.3})
    reached, go_on = add_pause(first)
    failing = background(first.run, f"{CUBE}; pause(); 1 / 0")
    assert reached.wait(PATIENCE)
    waiting = background(second.run, 'place_object("rock", [0, 0, 0]); find_objects().total')
    assert "busy with another client's script" in hasty.run(CUBE).text
    go_on.set()
    assert failing.result(PATIENCE).rolled_back
    assert waiting.result(PATIENCE).value == 5
    assert editor.names()[4:] == ["rock"]


def test_closing_the_link_in_mid_snippet_stops_it_and_rolls_back(editor, attach, background):
    before, executor = editor.scene(), attach(editor)
    reached, go_on = add_pause(executor)
    go_on.set()
    running = background(executor.run, 'Scene.Create("cube"); Pause(); while (true) {}', "csharp")
    assert reached.wait(PATIENCE)
    executor.registry.close()
    result = running.result(PATIENCE)
    assert (result.error.kind, result.rolled_back) == ("host", False) and "may remain" in result.text
    assert attach(editor).call("find_objects")["total"] == 4
    assert editor.scene() == before


CLIENT = """
import sys, threading, hybrid
registry = hybrid.Registry()
registry.add_source(hybrid.AttachedEditor(sys.argv[1]))
registry.add_schema({"name": "pause"}, lambda _: (print(flush=True), threading.Event().wait(60)))
hybrid.Executor(registry).run('place_object("cube", [0, 0, 0]); pause()')
"""


@pytest.mark.parametrize("fate", ["kill", "suspend"])
def test_a_client_that_dies_or_freezes_is_rolled_back(start_editor, attach, fate):
    editor = start_editor(files=["impatient"])
    before, executor = editor.scene(), attach(editor)
    with subprocess.Popen([sys.executable, "-c", CLIENT, editor.project], stdout=subprocess.PIPE) as client:
        try:
            assert client.stdout.readline()
            assert len(editor.names()) == 5
            getattr(psutil.Process(client.pid), fate)()
            assert executor.call("find_objects")["total"] == 4
        finally:
            client.kill()
    assert editor.scene() == before


@on_mono_only
def test_an_editor_that_is_frozen_whole_is_named(editor, attach):
    before, executor = editor.scene(), attach(editor, stall_seconds=0.5)
    process = psutil.Process(editor.process.pid)
    process.suspend()
    try:
        eventually(lambda: process.status() == psutil.STATUS_STOPPED)
        result = executor.run(CUBE)
    finally:
        process.resume()
    assert result.error.kind == "host" and "Sample editor is frozen" in result.error.message
    assert "Outcome unknown" in result.text
    eventually(lambda: executor.run("find_objects().total").value == 4 and editor.scene() == before)
