"""What a model is told: the truth about rollback, all of a long text, and the way out of a slip."""

import json

import pytest

from hybrid import Registry, Toolkit
from hybrid.agent.display import Display
from hybrid.present.prompts import CLIENT_CUT
from hybrid.present.shadowing import hidden_tools
from tests.agent.model_server import Say
from tests.agent.test_toolkit import registry_of


@pytest.mark.parametrize("mode", ["python", "auto"])
@pytest.mark.parametrize(
    ("effects", "transaction", "promise", "resumable"),
    [
        (["read"], False, None, False),
        (["read", "undoable"], True, "A failed script is rolled back.", False),
        (["undoable", "irreversible"], True, "rolled back where its tools allow", True),
        (["undoable"], False, "cannot be undone", True),
        (["irreversible"], True, "cannot be undone", True),
    ],
)
def test_the_promise_of_rollback_fits_the_catalog(
    make_executor, world, mode, effects, transaction, promise, resumable
):
    registry = Registry()
    for effect in effects:
        registry.add_schema({"name": effect[:4]}, print, effect=effect)
    if transaction:
        registry.add_transaction(world)
    toolkit = Toolkit(make_executor(registry), mode)
    told, script_tool = toolkit.prompt + json.dumps(toolkit.tools()), toolkit.tools()[-1]
    assert (promise or "") in told and ("rolled back" in told) == ("rolled back" in (promise or ""))
    assert ("resume" in script_tool["input_schema"]["properties"]) == ("resume=true" in told) == resumable


def test_a_resumed_script_does_not_repeat_a_call_that_remains(converse, world):
    failing = Say(calls=[("run_python", {"code": 'send_mail(to="a")\n1 / 0'})])
    resumed = Say(calls=[("run_python", {"code": 'send_mail(to="a")\nsend_mail(to="b")', "resume": True})])
    result, _ = converse(failing, resumed, Say("Done."), mode="auto")
    assert world.mail == [call.arguments["to"] for call in result.calls] == ["a", "b"]


@pytest.mark.parametrize("mode", ["python", "auto", "json-search", "skills"])
@pytest.mark.parametrize("groups", [1, 7, 300])
def test_a_client_that_cuts_texts_sees_whole_names_and_can_find_the_rest(make_executor, mode, groups):
    wanted = {f"manage_thing_number_{n}_x": f"group_{n % groups}_x" for n in range(300)}
    registry = registry_of(({"name": name} for name in wanted), lambda spec: wanted[spec["name"]])
    toolkit = Toolkit(make_executor(registry), mode)
    reader = toolkit.tools("mcp")[0]
    assert len(reader["description"]) <= CLIENT_CUT and "Not all tools" in reader["description"]
    assert {word for word in reader["description"].split() if word.startswith("manage")} <= set(wanted)
    assert set(wanted) <= set(toolkit.call(reader["name"]).text.split())
    assert set(wanted) <= set(toolkit.tools("anthropic")[0]["description"].split())


@pytest.mark.parametrize("mode", ["python", "auto", "json-search", "skills", "json"])
def test_long_instructions_are_not_cut_in_silence(make_executor, mode):
    toolkit = Toolkit(make_executor(), mode, instructions="Rule. " * 900 + "The last rule.")
    seen = toolkit._presenter.mcp_instructions[:CLIENT_CUT]
    assert "your client has cut them" in seen and "cut them" not in toolkit.prompt
    if mode != "json":
        (reader,) = [
            tool["name"] for tool in toolkit.tools() if f'{tool["name"]}(names=["instructions"])' in seen
        ]
        assert toolkit.call(reader, {"names": ["instructions"]}).text == toolkit.prompt
    short = Toolkit(make_executor(), mode)
    assert short._presenter.mcp_instructions == short.prompt


def test_a_tool_that_is_called_by_name_runs_under_the_same_rules(make_executor, world):
    toolkit = Toolkit(make_executor(deny=["delete_all"]), "python")
    assert toolkit.call("place", {"prefab": "a"}).ok and toolkit.call("SendMail", {"to": "b"}).ok
    denied = toolkit.call("delete_all")
    assert denied.error.kind == "denied" and "def " not in denied.text
    assert "delete_all" not in toolkit.call("delete_al").text
    assert len(world.objects) == 1 and world.mail == ["b"]


def test_asking_for_the_script_tool_s_definition_leads_on(make_executor):
    result = Toolkit(make_executor(), "python").call("read_tools", {"names": ["run_python", "read_tools"]})
    assert result.ok and "no tool" not in result.text and "`code`" in result.text and "place" in result.text


def test_a_definition_cannot_be_taken_for_a_result(make_executor):
    text = Toolkit(make_executor(), "python").call("read_tools", {"names": ["place"]}).text
    assert "definitions, not results" in text and text.endswith('{"code": "place(prefab=...)"}')


def test_a_script_that_defines_a_tool_is_warned_and_shown_a_way_that_works(make_executor, world):
    toolkit = Toolkit(make_executor(), "python")
    text = toolkit.call("run_python", {"code": 'def place(prefab):\n    return 1\nplace("a")'}).text
    assert "defines its own place" in text and "tools.place(...)" in text and world.objects == {}
    assert (
        "Warning" not in toolkit.call("run_python", {"code": 'def plant(): tools.place("a")\nplant()'}).text
    )
    assert len(world.objects) == 1


@pytest.mark.parametrize(
    ("code", "warned"),
    [
        ("string Place(string prefab) => prefab;", True),
        ("static List<Hit> Find(string tag)\n{ return null; }", True),
        ('if (true) Place("a"); else Place("b");', False),
        ("foreach (var hit in Find()) { Delete(hit.Id); }", False),
        ("if (null != Find(Echo(1))) { }", False),
    ],
)
def test_a_csharp_definition_is_told_from_a_call(world, code, warned):
    catalog = world.registry.catalog()
    assert bool(hidden_tools(code, "csharp", catalog, list(catalog))) == warned


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("read_tools", {"names": ["place"]}), "No tool was called"),
        (("delete", {"id": "nothing"}), "No tool call succeeded"),
    ],
)
def test_a_claim_of_success_with_no_call_is_pointed_out(converse, capsys, call, words):
    Display().summary(converse(Say(calls=[call]), Say("I have planted the trees."))[0])
    assert words in capsys.readouterr().out
    Display().summary(converse(Say(calls=[("place", {"prefab": "a"})]), Say("Done."))[0])
    assert "No tool" not in capsys.readouterr().out
