"""Rolling back through a server's own undo, and resuming where it has none."""

import asyncio

import psutil
import pytest

from hybrid.sources.mcp import hooks
from tests.mcp.conftest import asynchronous
from tests.world import WAIT

TOOLS = ["scene_add", "scene_list", "scene_mark", "scene_keep", "scene_revert", "save", "die", "environment"]
HOOKS = {
    "begin": {"tool": "scene_mark"},
    "commit": {"tool": "scene_keep", "arguments": {"name": "step {{id}} from {{begin.mark}}"}},
    "rollback": {"tool": "scene_revert", "arguments": {"to": "{{begin.mark}}"}},
}
EFFECTS = {"scene_list": "read", "environment": "read", "scene_add": "undoable"}


@pytest.fixture
def editing(connect, unruly):
    def editing(seconds=WAIT, timeout=None, **changed):
        entry = {"effects": EFFECTS, "transaction": HOOKS | changed, "timeout": timeout}
        return connect(seconds, editor=unruly.having(tools=[*TOOLS, "refuse"], entry=entry))

    return editing


def things(executor):
    return executor.call("scene_list")["things"]


def test_a_failed_script_and_a_dry_run_are_undone_but_not_what_came_before(editing, unruly):
    executor = editing()
    assert executor.run('scene_add(name="mine")').ok
    failed = executor.run('scene_add(name="a"); scene_add(name="b"); 1/0')
    assert failed.rolled_back and failed.not_undone == []
    assert "The undo of 'editor' does not cover files." in failed.text
    assert executor.run('scene_add(name="c").things', dry_run=True).value == ["mine", "c"]
    assert things(executor) == ["mine"]
    assert (
        " ".join(unruly.calls).replace("scene_", "")
        == "mark add keep mark add add revert mark add revert list"
    )


def test_the_hooks_run_only_for_undoable_calls_and_cover_only_those(editing, unruly):
    executor = editing()
    executor.run("scene_list(); save(); 1/0")
    assert unruly.calls == ["scene_list", "save"]
    result = executor.run('scene_add(name="a"); save(); 1/0')
    assert [call.tool for call in result.not_undone] == ["save"] and things(executor) == []
    assert executor.run("save()", dry_run=True).error.kind == "denied"


def test_one_server_s_hooks_do_not_cover_another_s_calls(connect, unruly):
    entry = {"effects": {"*": "undoable"}}
    executor = connect(
        one=unruly.having(tools=TOOLS, entry=entry | {"transaction": HOOKS}),
        other=unruly.having(tools=["paint"], entry=entry),
    )
    result = executor.run('scene_add(name="a"); paint(); 1/0')
    assert [call.tool for call in result.not_undone] == ["paint"]


def test_a_limit_in_mid_call_waits_for_that_call_and_then_undoes_it(editing, monkeypatch):
    monkeypatch.setattr(hooks, "_SETTLE_SECONDS", WAIT)
    executor = editing(seconds=1)
    result = executor.run('scene_add(name="a"); scene_add(name="slow", seconds=2)')
    assert result.error.kind == "limit" and result.rolled_back and result.not_undone == []
    assert things(executor) == []


@pytest.mark.parametrize("limit", [{"seconds": 1}, {"timeout": 1}], ids=["the script's", "the entry's"])
def test_a_call_that_is_never_answered_is_not_said_to_be_undone(editing, monkeypatch, limit):
    monkeypatch.setattr(hooks, "_SETTLE_SECONDS", 0.1)
    executor = editing(**limit)
    result = executor.run('scene_add(name="a"); scene_add(name="hung", seconds=3)')
    assert [call.arguments["name"] for call in result.not_undone] == ["hung"]
    assert "Outcome unknown" in result.text and "may still carry out" in result.text
    assert "a" not in things(executor)


@asynchronous
async def test_a_cancel_rolls_back(editing, unruly):
    executor = editing()
    running = asyncio.create_task(executor.arun('scene_add(name="a")\nwhile True: pass'))
    while not unruly.journal.exists() or "scene_add" not in unruly.calls:
        await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running])
    assert (await executor.arun("scene_list().things")).value == []


@pytest.mark.parametrize(
    ("rollback", "words"),
    [
        ({"tool": "refuse"}, "failed the hook refuse: no such scene"),
        ({"tool": "save", "expect": "undone"}, "answered the hook save with:"),
        (
            {"tool": "scene_revert", "arguments": {"to": "{{begin.lost}}"}},
            "{{begin.lost}} is not in the result",
        ),
        ({"tool": "die"}, "failed the hook die"),
    ],
)
def test_after_a_failed_rollback_the_calls_are_listed_as_not_undone(editing, rollback, words):
    result = editing(rollback=rollback).run('scene_add(name="a"); 1/0')
    assert not result.rolled_back and [call.tool for call in result.not_undone] == ["scene_add"]
    assert words in result.text and "Rolled back" not in result.text


def test_a_failed_begin_stops_the_script_before_its_first_change(editing, unruly):
    result = editing(begin={"tool": "refuse"}).run('try: scene_add(name="a")\nexcept: pass')
    assert result.error.kind == "host" and "failed to begin" in result.text and unruly.calls == ["refuse"]


def test_a_failed_commit_rolls_back(editing):
    executor = editing(commit={"tool": "refuse"})
    result = executor.run('scene_add(name="a")')
    assert "failed to commit" in result.text and result.rolled_back and things(executor) == []


def test_no_undo_is_sent_to_a_server_that_has_restarted(editing, unruly):
    executor = editing()
    executor.registry.tool(lambda pid: psutil.Process(pid).kill(), name="crash", effect="read")
    result = executor.run('scene_add(name="a"); crash(environment().pid); scene_list(); 1/0')
    assert "has restarted" in result.text and [call.tool for call in result.not_undone] == ["scene_add"]
    assert not result.rolled_back and "scene_revert" not in unruly.calls


def test_without_hooks_a_corrected_script_resumes_and_makes_nothing_twice(connect, unruly):
    executor = connect(editor=unruly.having(tools=TOOLS))
    script = "for n in range(20): scene_add(name=str(n) if n != 15 else {})"
    assert len(executor.run(script.format("nmae")).not_undone) == 15
    resumed = executor.run(script.format("'15'"), resume=True)
    assert "15 calls were answered" in resumed.text and things(executor) == list(map(str, range(20)))
