"""A corrected script runs from the top, and makes no lasting call twice."""

import pytest

from hybrid import ToolError, Toolkit
from hybrid.catalog.errors import OutcomeUnknownError
from hybrid.dispatch import journal
from tests.world import every_route


@every_route
def test_a_script_that_failed_at_call_151_goes_on_from_there(run, world):
    python = "for i in range(200): send_mail({} if i == 150 else str(i))"
    csharp = "for (var i = 0; i < 200; i++) SendMail(i == 150 ? {} : i.ToString());"
    failed = run(python.format("1 / 0"), csharp.format("throw new Exception()"))
    assert len(failed.not_undone) == 150 and "resume" in failed.text
    result = run(python.format('"150"'), csharp.format('"150"'), resume=True)
    assert result.ok and "150 calls were answered from the failed run" in result.text
    assert world.mail == [str(i) for i in range(200)]
    assert "nothing to resume" in run('send_mail("0")', 'SendMail("0");', resume=True).text
    assert len(world.mail) == 201


@pytest.fixture
def resume(make_executor):
    executor = make_executor()
    return lambda code: executor.run(code, resume=True)


def test_from_the_first_difference_on_calls_are_made_and_the_rest_is_listed(resume, world):
    resume("for to in 'abcd': send_mail(to)\n1 / 0")
    result = resume("for to in 'aXc': send_mail(to)")
    assert world.mail == list("abcdXc") and "1 call was answered" in result.text
    assert result.text.count("send_mail({") == 3 and "did not reach" in result.text


def test_what_was_rolled_back_is_made_again(resume, world):
    code = "place('a'); send_mail(str(len(find()))); place('b')"
    resume(code + "; 1 / 0")
    assert resume(code).ok
    assert (len(world.objects), world.mail) == (2, ["1"])


def test_an_old_read_is_not_used_once_the_scene_differs(resume, world):
    resume("place('a'); send_mail('x'); find(); 1 / 0")
    world.objects["users"] = {"name": "lamp"}
    assert resume("place('a'); send_mail('x'); len(find())").value == 2
    assert world.mail == ["x"]


def test_further_failures_and_looks_in_between_lose_nothing(make_executor, world):
    executor = make_executor()
    executor.run("for to in 'abc': send_mail(to)\n1 / 0")
    for code in ("send_mail('a'); 1 / 0", "(", "send_mail('a'); send_mail(5)"):
        assert not executor.run(code, resume=True).ok
        executor.run("find(); 1 / 0")
    assert executor.run("for to in 'abcd': send_mail(to)", resume=True).ok
    assert world.mail == list("abcd")


def test_a_call_of_unknown_outcome_is_never_sent_again(resume, world):
    def pay(arguments):
        world.received.append(arguments)
        raise OutcomeUnknownError("no answer")

    world.registry.add_schema({"name": "pay", "inputSchema": {"type": "object"}}, pay)
    resume("send_mail('a'); pay(sum=5)")
    for code in ("send_mail('a'); pay(sum=5)", "send_mail('b'); 1 / 0", "echo; pay(sum=5)", "pay(sum=5.0)"):
        result = resume(code)
        assert ("not sent again" in result.text) == ("pay" in code)
    assert (world.received, world.mail) == ([{"sum": 5}], ["a", "b"])


def test_an_error_that_the_script_caught_comes_again_and_the_last_one_is_tried_again(resume, world):
    def flaky(_):
        world.received.append("tried")
        if len(world.received) < 3:
            raise ToolError("not yet")

    world.registry.add_schema({"name": "flaky"}, flaky)
    code = "try: flaky()\nexcept ToolError as e: send_mail(str(e))\nflaky()"
    assert not resume(code).ok
    assert resume(code).ok and (len(world.received), world.mail) == (3, ["not yet"])


def test_the_calls_that_a_tool_made_are_answered_with_it(make_executor, world):
    executor = make_executor()
    world.registry.add_schema({"name": "tell"}, lambda _: executor.call("send_mail", {"to": "inner"}))
    executor.run("tell(); send_mail('a'); 1 / 0")
    assert len(executor.run("tell(); send_mail('a'); 1 / 0", resume=True).not_undone) == 3
    assert executor.run("tell(); send_mail('a')", resume=True).ok and world.mail == ["inner", "a"]


def test_results_past_the_journals_bound_are_not_kept_and_not_sent_again(resume, world, monkeypatch):
    monkeypatch.setattr(journal, "KEPT_RESULT_BYTES", 9)
    result = resume("echo('abcd'); echo('efgh'); send_mail('a'); 1 / 0")
    assert [call.result for call in result.calls] == ["abcd", None, None]
    assert "too large to keep" in resume("echo('abcd'); print(echo('efgh')); send_mail('a')").text
    assert world.mail == ["a"]


def test_a_model_can_resume(make_executor, world):
    toolkit = Toolkit(make_executor(), "python")
    assert "resume" in toolkit.tools()[-1]["input_schema"]["properties"]
    toolkit.call("run_python", {"code": "send_mail('a'); 1 / 0"})
    assert toolkit.call("run_python", {"code": "send_mail('a'); send_mail('b')", "resume": True}).ok
    assert world.mail == ["a", "b"]
