"""`--review` and `--ask` in a terminal."""

import os
import select
import subprocess

import pytest

from hybrid.dispatch.questions import Answer
from hybrid.history.askers import typed_answer
from hybrid.history.inbox import Inbox
from tests.history.conftest import HYBRID, eventually
from tests.world import WAIT

WELL = 'place_object("well", [0, 0, 0])'


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (" Y\r\n", Answer(True)),
        ("all\n", Answer(True, for_script=True)),
        ("n\n", Answer(False)),
        ("\n", Answer(False)),
        ("No, too tall\n", Answer(False, reason="too tall")),
        ("yes but smaller\n", Answer(False, reason="yes but smaller")),
    ],
)
def test_only_a_plain_yes_allows(line, answer):
    assert typed_answer(line) == answer


def test_a_review_shows_the_changes_and_passes_on_the_reason(project):
    with project.running(WELL, "--review") as process:
        out, err = process.communicate("n too close to the road\n")
    assert "Keep this script's changes?\n1 added: well" in err and "review.png" in err
    assert process.returncode == 1 and "too close to the road" in out and project.objects() == {}
    assert project.log()[0]["status"] == "refused" and "picture level.glb" in project.show(1)["parts"]


def test_under_review_irreversible_calls_are_asked_about_as_they_come(project):
    project.use_own_tools()
    with project.running('draw("image/png"); send("a"); send("b"); send("c")', "--review") as process:
        _, err = process.communicate("y\n")  # and then the input ends
    assert err.count("Allow the call send(") == 2 and project.sent() == ["a"]


def test_a_page_can_answer_the_terminal_s_question(project):
    inbox = Inbox(project.store)
    with project.running(WELL, "--review") as process:
        (question,) = eventually(inbox.waiting)
        inbox.answer(question, Answer(True))
        assert process.wait() == 0
    assert "well" in project.objects() and inbox.waiting() == []


def test_the_question_of_a_killed_process_no_longer_waits(project):
    inbox = Inbox(project.store)
    with project.running(WELL, "--ask", "place_*"):
        eventually(inbox.waiting)
    assert inbox.waiting() == [] and project.objects() == {}


def test_what_was_typed_for_no_question_or_for_another_is_no_answer(project):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    project.use_own_tools()
    (script := project.folder / "two.py").write_text('send("a"); send("b")')
    command = [*HYBRID, "run", script, "--ask", "send", "--project", project.folder]

    def read_until(words, seen=b""):
        while words not in seen:
            assert select.select([keyboard], [], [], 3 * WAIT)[0], seen
            seen += os.read(keyboard, 4096)

    os.write(keyboard, b"y\n")
    with subprocess.Popen(command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE) as process:
        try:
            read_until(b'send(text="a")')
            (first,) = (inbox := Inbox(project.store)).waiting()
            inbox.answer(first, Answer(True))
            read_until(b'send(text="b")')
            os.write(keyboard, b"y\n")
            read_until(b"This is a new question")
            assert project.sent() == ["a"]
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
