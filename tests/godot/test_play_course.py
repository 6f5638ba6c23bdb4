"""A bot on a 3D course, its pictures, and the play-tests, where there is a display."""

import io
import re
import shutil
import subprocess
import sys
from concurrent.futures import Future
from xml.etree import ElementTree

import PIL.Image
import pytest

from hybrid.dispatch.questions import Answer, Supervision
from hybrid.sources.attach.godot.playing.tests import PlayTests
from tests.godot.editors import PATIENCE_SECONDS, GodotEditor, find_godot
from tests.godot.games import EXAMPLES, GAME_2D, files_of, make_hop
from tests.support import ROOT, require

COURSE = {"python": EXAMPLES / "course.py", "csharp": EXAMPLES / "course.cs"}
TOO_WIDE = {"gaps": [2, 1.8, 4.5, 2, 2.2, 2]}
LOWERS_THE_JUMP = 'open_scene("res://level.tscn")\nset_properties("Player", {"jump_speed": 5})'
WALKER = (
    'start_game("res://walker.tscn")\nset_game_properties(".", {"position": [100, 100], "scale": [4, 4]})\n'
)


@pytest.fixture(scope="module")
def _editor(tmp_path_factory):
    require(find_godot() and shutil.which("xvfb-run"), "Godot with xvfb-run")
    project = make_hop(tmp_path_factory.mktemp("hop") / "game")
    for name in ("walker.gd", "walker.tscn"):  # 2D is far quicker to draw without a graphics card
        shutil.copy(GAME_2D / name, project)
    editor = GodotEditor(project)
    editor._command[:0] = ["xvfb-run", "-a"]  # only the games use it, since an editor draws very slowly there
    yield editor.start()
    editor.kill()


@pytest.fixture
def godot(_editor):
    _editor.reopen()
    return _editor


@pytest.fixture
def folder(godot):
    """The project's tests, with only the one in Python."""
    folder = godot.project / ".hybrid-tests"
    shutil.rmtree(folder)
    folder.mkdir()
    shutil.copy(EXAMPLES / "hop" / ".hybrid-tests" / "test_jump.py", folder)
    return folder


def opened(image):
    return PIL.Image.open(io.BytesIO(image.data))


def red_column(picture):
    """Where the walker's red square begins."""
    row = [picture.convert("RGB").getpixel((x, picture.height * 100 // 540)) for x in range(picture.width)]
    return next(x for x, (red, green, _) in enumerate(row) if red > 200 and green < 60) * 960 / picture.width


@pytest.mark.parametrize("language", COURSE)
def test_a_course_is_kept_only_if_the_bot_reaches_the_flag(godot, executor, language):
    code, before = COURSE[language].read_text(), files_of(godot.project)
    fallen = executor.run(code, language, args=TOO_WIDE)
    assert "The bot did not get across gap 3" in fallen.error.message
    assert "Last watched: Player:position = [" in fallen.text
    assert godot.user('return root.get_node("Course").get_child_count()') == 0
    assert files_of(godot.project) == before
    (strip,), (film,) = fallen.images, fallen.films
    assert len(opened(strip).getcolors(1 << 24)) > 1000
    assert film.mime_type == "image/webp" and opened(film).n_frames > 1

    finished = executor.run(code, language)
    assert finished.value == "The bot reached the flag in 5.8 s, with 5 coins", finished.text
    assert godot.user('return root.get_node("Course").get_child_count()') == 11
    assert finished.images == finished.films == []


def test_ten_plays_end_in_the_same_state_on_a_loaded_machine(run):
    state = '[step.frame, find_game_nodes(type="Node3D", properties=["global_transform"])]'
    code = f"{COURSE['python'].read_text()}\n{state}"
    states = [run(code, dry_run=True) for _ in range(7)]
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        states += [run(code, dry_run=True) for _ in range(3)]
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert states[0][1]["total"] > 20 and all(state == states[0] for state in states)


def test_a_picture_and_a_film_show_the_frames_that_were_played(executor):
    result = executor.run(f"""{WALKER}
step_game(60, hold=["right"])
capture_game(width=480)
record_game(width=240, rate=6)
step_game(120, hold=["right"])
record_game(False)
step_game(60, hold=["right"], watch=[".:ticks"]).values[".:ticks"]""")
    assert result.value == 240, result.text
    picture, film = opened(result.images[0]), opened(result.films[0])
    assert picture.size == (480, 270) and red_column(picture) == pytest.approx(120, abs=3)
    assert (film.n_frames, len(result.images)) == (13, 2)
    film.seek(12)
    assert red_column(film) == pytest.approx(240, abs=6)


def test_gpu_particles_have_moved_on_though_nothing_was_drawn(executor):
    code = """
create_scene("res://sparks.tscn", "Node2D")
rules = dict(type="ParticleProcessMaterial", color="red", scale_min=40, scale_max=40, spread=0)
rules |= dict(direction=[1, 0, 0], gravity=[0, 0, 0], initial_velocity_min=200, initial_velocity_max=200)
emitter = dict(position=[20, 100], amount=1, lifetime=9, process_material=rules)
create_node("GPUParticles2D", properties=emitter)
start_game("res://sparks.tscn")
for _ in range(2):
    step_game(90)
    capture_game()
"""
    result = executor.run(code, dry_run=True)
    assert result.ok, result.text
    assert [red_column(opened(image)) for image in result.images] == pytest.approx([300, 600], abs=25)


def test_a_game_that_does_not_repeat_itself_is_not_shown_by_a_replay(executor):
    code = f'{WALKER}call_game_method(".", "clock")\nstep_game(5)\nassert False'
    unseen = executor.run(code)
    assert not unseen.images and "went differently by frame 0" in unseen.text and "window=true" in unseen.text
    seen = executor.run(code.replace('.tscn"', '.tscn", window=True'))
    assert red_column(opened(*seen.images)) == pytest.approx(60, abs=3)


def test_the_window_takes_neither_the_focus_nor_the_pointer(run):
    code = WALKER.replace('.tscn"', '.tscn", window=True') + 'call_game_method(".", "capture_mouse")\n'
    code += 'set_game_properties("/root", {"position": [10, 10]})\n'
    code += 'window = get_game_node("/root", ["unfocusable", "position"])\n'
    code += '[window.properties, call_game_method(".", "mouse_mode")]'
    assert run(code) == [{"unfocusable": True, "position": [20_000, 20_000]}, 0]


def test_required_tests_take_back_a_script_that_lowers_the_jump(godot, executor, folder):
    executor.registry.add_source(PlayTests(folder, required=True))
    lowered = executor.run(LOWERS_THE_JUMP)
    assert "test_jump.py failed" in lowered.text and "The jump is only 0.5" in lowered.text
    assert lowered.rolled_back and lowered.images
    assert godot.user('return root.get_node("Player").jump_speed') == 9.5
    assert executor.run(LOWERS_THE_JUMP.replace("5", "11")).ok


def test_a_script_may_add_a_test_but_needs_leave_to_change_one(godot, attach, folder):
    questions = []

    def agree(question):
        questions.append(question.reason)
        (answer := Future()).set_result(Answer(True))
        return answer

    original = (folder / "test_jump.py").read_bytes()
    alone, attended = attach(godot), attach(godot, supervision=Supervision(asker=agree))
    for executor in (alone, attended):
        executor.registry.add_source(PlayTests(folder))
    assert alone.run('write_file("res://.hybrid-tests/test_new.py", "start_game()")').ok
    for code in (
        'write_file("{}", "pass", overwrite=True)',
        'delete_file("{}")',
        'move_file("{}", "res://old.py")',
    ):
        refused = alone.run(code.format("res://.hybrid-tests/test_jump.py"))
        assert refused.error.kind == "denied" and "test_jump.py" in refused.error.message
        assert (folder / "test_jump.py").read_bytes() == original
    assert attended.run('delete_file("res://.hybrid-tests/test_new.py")').ok
    assert questions == ["It changes or removes the play-test test_new.py."]


@pytest.mark.parametrize("language", COURSE)
def test_a_run_is_saved_as_a_test_without_its_building(executor, run, folder, language):
    code, tests = COURSE[language].read_text(), PlayTests(folder)
    run(code, language=language)
    saved = tests.save(executor, "course", code, language)
    assert not re.search("create_?node", saved.read_text(), re.IGNORECASE)
    assert [(each.name, each.passed) for each in tests.run(executor, match="course")] == [(saved.name, True)]


@pytest.mark.parametrize(
    ("name", "code", "reason"),
    [
        ("jump", "start_game()", "There is a test test_jump.py already"),
        ("../up", "start_game()", "only letters, digits and underscores"),
        ("idle", "get_scene_tree()", "never starts the game"),
        ("uses", "node = create_node('Node')\nnode.path", "Without the statements that changed the project"),
        ("hidden", "[create_node('Node')]", "create_node cannot be left out"),
    ],
)
def test_a_run_that_makes_no_test_is_refused(executor, folder, name, code, reason):
    with pytest.raises(ValueError, match=reason):
        PlayTests(folder).save(executor, name, code, "python")
    assert [file.name for file in folder.iterdir()] == ["test_jump.py"]


def test_the_command_runs_each_test_keeps_nothing_and_reports(godot, folder, tmp_path):
    def hybrid_test(*arguments):
        command = [sys.executable, "-m", "hybrid", "test", "--attach", godot.project, "--tests", folder]
        return subprocess.run(
            [*command, *arguments], capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )

    shutil.copy(EXAMPLES / "hop" / ".hybrid-tests" / "test_coin.cs", folder)
    (folder / "test_a.py").write_bytes(
        b"\xef\xbb\xbf" + f"left = 1\n{WALKER}step_game(9)".replace("\n", "\r\n").encode()
    )
    (folder / "test_b.py").write_text('print("<&\\x01>")\nleft')
    before = files_of(godot.project)
    done = hybrid_test("--junit", tmp_path / "out" / "junit.xml")
    assert done.returncode == 1 and done.stdout.endswith("3 passed, 1 failed\n"), done.stdout + done.stderr
    cases = ElementTree.parse(tmp_path / "out" / "junit.xml").findall("testsuite/testcase")
    failures = {case.get("name"): case.findtext("failure") for case in cases}
    assert "<&" in failures["test_b.py"] and "left" in failures.pop("test_b.py")
    assert failures == dict.fromkeys(["test_a.py", "test_coin.cs", "test_jump.py"])
    assert files_of(godot.project) == before and not godot.user('return root.has_node("Bait")')

    assert hybrid_test("test_a", "--films", tmp_path).returncode == 0
    assert red_column(PIL.Image.open(tmp_path / "test_a.py.webp")) == pytest.approx(60, abs=3)
    assert hybrid_test("nothing").returncode == 1


def test_the_examples_of_the_manual_run(run):
    page = "".join((ROOT / name).read_text(encoding="utf-8") for name in ("docs/playing.md", "README.md"))
    examples = re.findall(r"^```(\w+) play\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    assert [run(code, language=language) for language, code in examples] == [10, None, None]
