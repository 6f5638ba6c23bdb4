"""MCP servers as tools, over stdio."""

import json
import re

import psutil
import pytest

from hybrid import Executor, Image, McpServers, Registry, ToolError, Toolkit
from tests.support import ROOT
from tests.world import WAIT


def replying(*texts, **more):
    """A script's call that makes the server send these text blocks."""
    result = {"content": [{"type": "text", "text": text} for text in texts], **more}
    return f"reply(**{result!r})"


def test_every_page_of_tools_is_listed_with_its_effect(connect, unruly):
    entry = unruly.entry("chatty", effects={"count": "read"}, disabledTools=["refuse"])
    registry = connect(editor=entry, options={"effects": {"peek": "irreversible", "conf*": "read"}}).registry
    assert len(registry) == 10 and "refuse" not in registry
    assert {tool.name for tool in registry if tool.effect == "read"} == {
        "die_once",
        "environment",
        "configure",
        "count",
    }
    assert {tool.group for tool in registry} == {"editor"}


def test_a_sloppy_schema_spoils_neither_its_tool_nor_the_list(connect, unruly):
    executor = connect(editor=unruly.entry("sloppy"))
    assert executor.run("[bare().tool, sloppy().tool, count()]").value == ["bare", "sloppy", 7]


def test_no_envelope_reaches_the_script(connect, unruly):
    executor = connect(editor=unruly.entry())
    assert executor.run(f"sum({replying('[1,2]')})").value == 3
    assert executor.run("count() + 1").value == 8
    assert executor.run("scene_save_as(path='é', id=9007199254740993, tag=None)").value == {
        "tool": "scene.save-as",
        "arguments": {"path": "é", "id": 9007199254740993, "tag": None},
    }


def test_an_object_sent_as_a_json_string_is_accepted(connect, unruly):
    executor = connect(editor=unruly.entry())
    assert executor.call("configure", {"values": '{"a": 1}'})["arguments"] == {"values": {"a": 1}}


def test_pictures_go_around_the_script(connect, unruly):
    picture = {"type": "image", "data": "cG5n", "mimeType": "image/png"}
    content = [picture, {"type": "text", "text": '{"width": 4}'}]
    result = connect(editor=unruly.entry()).run(f"[reply(content={content}), reply(content=[{picture}])]")
    assert result.value == [{"width": 4}, "[picture 2: image/png, 3 bytes]"]
    assert result.images == [Image(b"png")] * 2


def test_a_failure_raises_and_what_came_before_is_listed(connect, unruly):
    executor = connect(editor=unruly.entry())
    failure = replying(json.dumps({"success": False, "error": "no such prefab"}))
    result = executor.run(f"peek(); configure(values={{}})\n{failure}\ngrow()")
    assert (result.error.kind, result.error.message, result.error.line) == ("tool", "no such prefab", 2)
    assert [call.tool for call in result.not_undone] == ["configure"]
    with pytest.raises(ToolError, match="'editor' answered with an error: no such scene"):
        executor.call("refuse")


def test_only_clashing_names_get_their_server_s_prefix(connect, unruly):
    executor = connect(unity=unruly.entry("also:bake"), godot=unruly.entry())
    assert "peek" not in executor.registry
    assert executor.run("[unity_peek().tool, godot_peek().tool, bake().tool]").value == [
        "peek",
        "peek",
        "bake",
    ]


def test_a_changed_list_is_there_for_the_next_run(connect, unruly):
    executor = connect(editor=unruly.entry())
    assert executor.run("grow()").ok
    assert executor.run("grown().tool").value == "grown"


def test_a_timed_out_call_is_not_sent_again_and_its_late_reply_reaches_nobody(connect, unruly):
    executor = connect(editor=unruly.entry(timeout=1.5))
    result = executor.run("stall()")
    assert "'editor' did not answer within 1.5 s" in result.error.message
    assert [call.tool for call in result.not_undone] == ["stall"] and "Outcome unknown" in result.text
    assert executor.call("peek")["tool"] == "peek"
    assert sorted(unruly.calls) == ["cancelled", "peek", "stall"]


def test_the_script_s_limit_ends_a_slow_call_and_names_the_server(connect, unruly):
    executor = connect(editor=unruly.entry(), seconds=1.5)
    result = executor.run("stall()")
    assert result.error.kind == "limit" and "'editor' had not answered stall" in result.text
    assert [call.tool for call in result.not_undone] == ["stall"]
    assert executor.run("peek().tool").value == "peek"


def test_a_server_that_dies_is_restarted_but_only_a_read_is_sent_again(connect, unruly):
    executor = connect(editor=unruly.entry())
    result = executor.run("die()")
    assert "'editor' broke off (Segmentation fault in the renderer)" in result.error.message
    assert [call.tool for call in result.not_undone] == ["die"]
    assert executor.run("die_once().tool").value == "die_once"
    assert unruly.calls == ["die", "die_once", "die_once"]


def test_a_server_that_died_while_idle_costs_no_call(connect, unruly):
    executor = connect(editor=unruly.entry())
    pid = executor.call("environment")["pid"]
    (upstream,) = executor.registry.sources[0]._upstreams
    upstream.listed.clear()  # set again when the loss has been noticed
    psutil.Process(pid).kill()
    assert upstream.listed.wait(WAIT)
    assert executor.run("grow().tool").value == "grow"


def test_a_server_that_stays_down_is_named_and_nothing_is_in_doubt(connect, unruly):
    executor = connect(editor=unruly.entry())
    unruly.journal.with_suffix(".broken").touch()
    executor.run("die()")
    result = executor.run("grow()")
    assert (
        "'editor' is unavailable, so the call was not sent" in result.text
        and "Licence expired" in result.text
    )
    assert result.not_undone == []
    unruly.journal.with_suffix(".broken").unlink()
    assert executor.run("peek().tool").value == "peek"


def test_the_others_work_beside_servers_that_never_come_up(connect, unruly, tmp_path, caplog):
    executor = connect(
        good=unruly.entry(),
        missing={"command": str(tmp_path / "nothing")},
        unset={"command": "${HYBRID_TEST_UNSET}"},
        mute=unruly.entry("mute"),
        options={"startup_seconds": 3},
    )
    toolkit = Toolkit(executor, "python")
    assert toolkit.call("run_python", {"code": "peek().tool"}).ok
    assert "good: Save often." in toolkit.prompt
    for told in (toolkit.prompt, toolkit.call("run_python", {"code": "bake_lights()"}).text, caplog.text):
        assert "'missing' is unavailable: cannot start" in told and "'mute'" in told
        assert "'unset' is unavailable: the environment variable HYBRID_TEST_UNSET is not set" in told


def test_an_old_server_that_dies_of_the_current_handshake_works(connect, unruly):
    assert connect(editor=unruly.entry("brittle")).call("count") == 7


def test_a_server_gets_its_env_and_none_of_our_keys(connect, unruly, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "made-up")
    monkeypatch.setenv("WHO", "me")
    seen = connect(editor=unruly.entry(env={"GREETING": "hi ${env:WHO}", "PORT": 80})).call("environment")
    assert (seen["GREETING"], seen["PORT"]) == ("hi me", "80") and "SOME_API_KEY" not in seen


def test_closing_ends_the_process(unruly):
    before = set(psutil.Process().children())
    with McpServers({"servers": {"editor": unruly.entry()}}):
        (process,) = set(psutil.Process().children()) - before
    assert not process.is_running()


def test_a_file_that_starts_hybrid_on_itself_through_a_wrapper_goes_no_deeper(unruly, tmp_path, monkeypatch):
    config = tmp_path / "mcp.json"
    config.write_text(json.dumps({"mcpServers": {"editor": unruly.entry()}}), encoding="utf-8")
    with McpServers(config) as servers:
        registry = Registry()
        registry.add_source(servers)
        with Executor(registry) as executor:
            inherited = executor.call("environment")["HYBRID_MCP_PARENTS"]
    monkeypatch.setenv("HYBRID_MCP_PARENTS", inherited)
    with pytest.raises(ValueError, match="starts Hybrid on that same file"):
        McpServers(config)


def test_the_example_in_the_docs(unruly, tmp_path, monkeypatch, capsys):
    config = {"mcpServers": {"editor": unruly.entry("also:get_scene_info")}}
    (tmp_path / "editors.json").write_text(json.dumps(config), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "mcp.md").read_text(encoding="utf-8")
    exec(re.search(r"```python fragment\n(.*?)```", page, re.DOTALL)[1], {})
    assert "[1 call: get_scene_info]" in capsys.readouterr().out


def test_a_stray_line_on_a_servers_output_gives_no_traceback(connect, unruly, caplog):
    assert "peek" in connect(editor=unruly.entry("chatty")).registry
    assert caplog.records == []


def test_a_result_may_lack_its_content(connect, unruly):
    assert connect(editor=unruly.entry()).run('reply(structuredContent={"id": 4}).id').value == 4


def test_a_changing_call_that_failed_is_not_said_to_be_undone(connect, unruly):
    result = connect(editor=unruly.entry()).run(replying('{"success": false, "error": "step 3 of 5"}'))
    assert (
        "step 3 of 5" in result.text and "reply failed, but what it had done by then remains" in result.text
    )
