"""Code is seen before it runs, a call can turn out to be irreversible, and checks can fail a script."""

from concurrent.futures import Future
from dataclasses import replace

import pytest

from hybrid import (
    Changes,
    FileChange,
    Image,
    Limits,
    Registry,
    RunContext,
    Source,
    ToolError,
    Toolkit,
    Transaction,
)
from hybrid.catalog.rules import Rule
from hybrid.dispatch.questions import Answer, Supervision


class Project(Source, Transaction):
    """Files in memory, of which those that end in .gd are code."""

    begins_with_run = True

    def __init__(self):
        self.files, self.played, self.tests, self.folder, self.mail = {}, [], {}, "", []
        self.can_tell = True
        own = Registry()
        for tool in (self.write, self.write_plugin):
            own.tool(tool, effect="undoable")
        own.tool(self.play, effect="read"), own.tool(self.enter, effect="read"), own.tool(self.publish)
        extras = {"enter": {"sets_state": True}, "write_plugin": {"counts_as": ("write",)}}
        self._tools = [replace(tool, **extras.get(tool.name, {})) for tool in own]

    def write(self, path: str, text: str) -> None:
        self.files[self.folder + path] = text.encode()

    def write_plugin(self, context: RunContext, text: str) -> None:
        context.make_irreversible("The editor runs it.", [FileChange("plugin.gd", None, text.encode(), True)])
        self.write("plugin.gd", text)

    def enter(self, context: RunContext, folder: str) -> None:
        self.folder = folder
        context.at_end(lambda: setattr(self, "folder", ""))

    def play(self, context: RunContext) -> dict[str, str]:
        context.review_code()
        context.keep_film(Image(b"GIF89a", "image/gif"))
        self.played.append(self.files.copy())
        return {path: content.decode() for path, content in self.files.items()}

    def publish(self) -> None:
        self.mail.append("out")

    def list_tools(self):
        return self._tools

    def transactions(self, context):
        return [self]

    def savepoint(self):
        kept = self.files.copy()
        return lambda: setattr(self, "files", kept)

    def begin(self):
        self.before, self._back = self.files.copy(), self.savepoint()

    def commit(self): ...

    def rollback(self):
        self._back()

    def changes(self):
        if not self.can_tell:
            raise ToolError("no idea")
        changed = {path: new for path, new in self.files.items() if new != self.before.get(path)}
        return Changes(
            files=[FileChange(p, self.before.get(p), new, p.endswith(".gd")) for p, new in changed.items()]
        )

    def check_run(self, context):
        return [context.try_script(code, "python", name) for name, code in self.tests.items()]


@pytest.fixture
def project():
    return Project()


@pytest.fixture
def supervised(make_executor, project):
    """Makes an executor whose owner gives these answers, and the list of the questions that they get."""

    def supervised(*answers, deny=None, **options):
        questions, answers, registry = [], iter(answers), Registry()

        def asker(question):
            questions.append(question)
            (future := Future()).set_result(Answer(next(answers)))
            return future

        registry.add_source(project)
        supervision = Supervision(asker=asker, **{"review_code": True, **options})
        return make_executor(registry, supervision=supervision, deny=deny), questions

    return supervised


def paths(question):
    return [file.path for file in question.changes.files]


def test_the_owner_is_asked_once_for_all_of_a_script_s_code_and_not_for_other_work(supervised, project):
    executor, questions = supervised(True, False)
    assert executor.run("write('notes.txt', 'a'); play()").ok and not questions
    assert executor.run("write('a.gd', '1'); write('b.gd', '2'); play(); write('c.txt', ''); play()").ok
    assert [paths(question) for question in questions] == [["a.gd", "b.gd"]] and questions[0].runs_code
    refused = executor.run("write('a.gd', '3')")
    assert (
        refused.error.kind == "denied"
        and project.files["a.gd"] == b"1"
        and "+3" in questions[1].changes.files[0].diff
    )


def test_refused_code_never_runs_even_if_the_script_catches_the_refusal(supervised, project):
    executor, _ = supervised(False)
    result = executor.run("write('a.gd', '1')\ntry: play()\nexcept: pass\nplay()")
    assert (result.error.kind, result.rolled_back, project.played, project.files) == ("denied", True, [], {})


def test_code_that_changes_after_it_was_seen_is_shown_again(supervised, project):
    executor, questions = supervised(True, False)
    assert not executor.run("write('a.gd', 'good'); play(); write('a.gd', 'bad')").ok
    assert questions[1].pending and project.files == {}


def test_changes_that_cannot_be_listed_do_not_pass_for_having_no_code(supervised, project):
    project.can_tell = False
    executor, questions = supervised(False)
    assert not executor.run("write('a.gd', '1')").ok and len(questions) == 1


def test_a_call_that_turns_out_irreversible_is_asked_about_and_refused_in_a_dry_run(supervised, project):
    executor, questions = supervised(False, True)
    assert "this is a dry run" in executor.run("write_plugin('x')", dry_run=True).text and not questions
    assert executor.run("write_plugin('x')").error.kind == "denied" and project.files == {}
    assert executor.run("write_plugin('x')").ok and len(questions) == 2
    assert (questions[1].reason, paths(questions[1])) == ("The editor runs it.", ["plugin.gd"])


def test_after_a_rollback_such_a_call_is_made_again_by_a_resume(supervised, project):
    executor, _ = supervised(review_code=False)
    failed = executor.run("write_plugin('x'); 1 / 0")
    assert "a resume makes them again" in failed.text and "do not repeat" not in failed.text
    assert [call.tool for call in failed.not_undone] == ["write_plugin"] and project.files == {}
    assert executor.run("write_plugin('x')", resume=True).ok and project.files == {"plugin.gd": b"x"}


def test_an_irreversible_call_on_top_of_undone_work_is_not_said_to_be_whole(supervised):
    executor, _ = supervised()
    assert "do not repeat: publish" in executor.run("publish(); write('a', ''); 1 / 0").text
    assert "has gone with those" in executor.run("write('a', ''); publish(); 1 / 0").text


def test_a_resume_repeats_a_call_that_sets_where_later_calls_act(supervised, project):
    executor, _ = supervised()
    script = "enter('levels/'); publish(); write('a.txt', '')"
    executor.run(f"{script}; 1 / 0")
    assert executor.run(script, resume=True).ok
    assert (list(project.files), project.mail) == (["levels/a.txt"], ["out"])


def test_a_rule_on_a_tool_also_restricts_those_that_count_as_it(supervised):
    executor, questions = supervised(False, ask=Rule("write", wide=True), review_code=False)
    assert not executor.run("write_plugin('x')").ok and len(questions) == 1
    assert "deny list" in supervised(deny=["write"])[0].run("write_plugin('x')").text


def test_a_check_sees_the_changes_keeps_none_of_its_own_and_can_fail_the_script(supervised, project):
    project.tests = {"test_jump": "write('scratch', '')\nassert play()['jump'] == 'high', 'too low'"}
    executor, _ = supervised()
    kept = executor.run("write('jump', 'high')")
    assert "1 of 1 required tests passed" in kept.text and kept.verdicts[0].film
    assert project.files == {"jump": b"high"} and len(kept.calls) == 1
    failed = executor.run("write('jump', 'low')")
    assert failed.error.kind == "check" and "test_jump failed" in failed.text and "too low" in failed.text
    assert failed.rolled_back and project.files == {"jump": b"high"}
    played = len(project.played)
    assert executor.run("1").ok and len(project.played) == played


def test_a_check_runs_no_code_that_the_owner_has_not_seen(supervised, project):
    project.tests = {"test_any": "play()"}
    executor, questions = supervised(False, True)
    assert executor.run("write('a.gd', '1')").error.kind == "denied" and project.played == []
    assert executor.run("write('a.gd', '1')").ok and len(questions) == 2


def test_a_script_that_arrives_while_an_earlier_one_is_stuck_is_refused_in_words(make_executor, world):
    toolkit = Toolkit(make_executor(limits=Limits(seconds=0.05)), "python")
    assert "The run is stuck" in toolkit.call("run_python", {"code": "hang()"}).text
    assert "An earlier run has not ended" in toolkit.call("run_python", {"code": "1"}).text
