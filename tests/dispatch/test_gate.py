"""The gate when tools, hooks and callbacks misbehave."""

import pickle
import threading
from dataclasses import dataclass

import numpy
import pytest
from rich.pretty import pretty_repr

from hybrid import Executor, Image, Limits, Registry, ToolError
from hybrid.catalog.errors import OutcomeUnknownError


def fail(*_):
    raise OSError("the disk is full")


def unanswered(_):
    raise OutcomeUnknownError("no answer")


def test_a_direct_call_is_a_transaction_and_obeys_the_rules(make_executor, world):
    executor = make_executor(deny="send_*")
    world.on_place = fail
    for name, arguments, kind in [
        ("place", {"prefab": "a"}, "tool"),
        ("send_mail", {"to": "x"}, "denied"),
        ("plase", {}, "arguments"),
        ("echo", {"value": object()}, "arguments"),
        ("echo", [1], "arguments"),
    ]:
        with pytest.raises(ToolError) as raised:
            executor.call(name, arguments)
        assert raised.value.kind == kind
    assert (world.objects, world.mail) == ({}, [])


def test_a_tool_may_call_another_within_the_same_run(make_executor, world):
    executor = make_executor()
    world.registry.add_schema(
        {"name": "pair"}, lambda _: [executor.call("place", {"prefab": "a"}) for _ in "12"], effect="undoable"
    )
    world.registry.add_schema({"name": "script"}, lambda _: executor.run("1"), effect="read")
    result = executor.run("pair(); script()")
    assert [call.tool for call in result.calls] == ["pair", "place", "place", "script"]
    assert "cannot run a script" in result.error.message
    assert (world.hooks, world.objects) == (["begin", "rollback"], {})


def test_approval_sees_each_valid_call_and_its_wait_is_not_counted(make_executor):
    asked = []

    def approve(name, arguments):
        asked.append((name, arguments))
        return not threading.Event().wait(0.4)

    executor = make_executor(approve=approve, limits=Limits(seconds=0.6))
    result = executor.run("echo(1); echo(2); place('a', count='many')")
    assert (result.error.kind, asked) == ("arguments", [("echo", {"value": 1}), ("echo", {"value": 2})])


def test_approval_may_be_async_and_denies_if_it_fails(make_executor):
    async def approve(name, arguments):
        return arguments["value"] or fail()

    result = make_executor(approve=approve).run("echo(1); echo(0)")
    assert [call.ok for call in result.calls] == [True, False]
    assert result.error.kind == "denied" and "the disk is full" in result.error.message


def test_a_failed_begin_runs_nothing_and_ends_the_others(make_executor, world):
    world.registry.add_transaction(type("Broken", (), dict.fromkeys(("begin", "commit", "rollback"), fail))())
    result = make_executor().run("place('a')")
    assert (result.error.kind, result.calls, world.hooks) == ("host", [], ["begin", "rollback"])
    assert "failed to begin" in result.text


def test_a_failed_commit_rolls_back(make_executor, world):
    world.commit = fail
    result = make_executor().run("place('a')")
    assert (result.error.kind, result.rolled_back, world.objects) == ("host", True, {})


def test_a_failed_rollback_is_not_passed_off_as_one(make_executor, world):
    world.rollback = fail
    result = make_executor().run("find(); place('a'); 1 / 0")
    assert (result.rolled_back, [call.tool for call in result.not_undone]) == (False, ["place"])
    assert "failed to roll back" in result.text
    result = make_executor().run("place('a')", dry_run=True)
    assert (result.ok, [call.tool for call in result.not_undone]) == (False, ["place"])


def test_undoable_needs_a_transaction(make_executor):
    registry = Registry()
    registry.add_schema({"name": "edit"}, lambda _: 1, effect="undoable")
    executor = make_executor(registry)
    result = executor.run("edit(); 1 / 0")
    assert (result.rolled_back, result.not_undone) == (False, result.calls)
    assert executor.run("edit()", dry_run=True).error.kind == "denied"


@pytest.mark.parametrize("handler", [lambda _: object(), unanswered])
def test_a_call_that_may_have_worked_is_listed_as_such(make_executor, world, handler):
    world.registry.add_schema({"name": "pay"}, handler)
    result = make_executor().run("pay()")
    assert (result.error.kind, result.not_undone) == ("tool", result.calls)
    assert "Outcome unknown" in result.text


def test_an_irreversible_tool_that_crashes_is_pointed_out(make_executor, world):
    world.registry.add_schema({"name": "pay"}, fail)
    assert "pay crashed" in make_executor().run("pay()").text
    assert "crashed" not in make_executor().run("crash()").text


def test_calls_compare_and_print_by_their_public_members(make_executor):
    first, again, other = make_executor().run("echo(1); echo(1); echo(2)").calls
    assert [first == again, first != again, first == other, first != other] == [True, False, False, True]
    assert pickle.loads(pickle.dumps(first)) == first
    shown = "Call(tool='echo', arguments={'value': 1}, ok=True, line=1)"
    assert repr(first) == pretty_repr(first) == shown


def test_results_of_any_usual_kind_become_json(make_executor):
    @dataclass
    class Shot:
        picture: Image
        extra: object

    registry = Registry()

    @registry.tool
    def shoot() -> Shot:
        return Shot(Image(b"1"), [Image(b"2", "image/jpeg"), numpy.arange(2), {3}, float("nan")])

    @registry.tool
    def lie() -> int:
        return "text"

    result = make_executor(registry).run("[shoot().extra[1:], lie()]")
    assert result.value == [[[0, 1], [3], None], "text"]
    assert result.images == [Image(b"1"), Image(b"2", "image/jpeg")]


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda e: e.run("1", "ruby"), "'python' or 'csharp'"),
        (lambda e: e.run(None), "must be a str"),
        (lambda e: e.state.update(a=object()) or e.run("1"), "only JSON data"),
        (lambda e: e.close() or e.run("1"), "closed"),
        (lambda e: Executor(e.registry, isolation="docker"), "'inprocess' or 'process'"),
        (lambda e: Executor([]), "takes a Registry"),
        (lambda e: Limits(seconds=-1), "Limits.seconds"),
        (lambda e: Limits(calls=1.5), "Limits.calls"),
    ],
)
def test_the_programmers_mistakes_are_exceptions(make_executor, mistake, said):
    with pytest.raises((TypeError, ValueError, RuntimeError), match=said):
        mistake(make_executor())


def test_a_direct_call_tells_of_notes_and_of_numbers_that_json_lacks(make_executor):
    def measure(arguments, context):
        context.note("Two were skipped.")
        return {"depth": float("nan"), "name": "NaN"}

    registry = Registry()
    registry.add_schema({"name": "measure"}, measure, takes_context=True)
    assert make_executor(registry).run_tool("measure").text.splitlines() == [
        '{"depth":null,"name":"NaN"}',
        "Two were skipped.",
        "The result of measure held NaN, which JSON lacks, so it became null.",
    ]
