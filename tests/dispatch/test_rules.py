"""Allow, deny, ask and review."""

from concurrent.futures import Future

import pytest

from hybrid import Editor, Executor, Registry, ToolError, Toolkit
from hybrid.catalog.rules import Rule
from hybrid.catalog.tool import tool_from_schema
from hybrid.dispatch.questions import Answer, Supervision
from tests.dispatch.test_coverage import Foreign


@pytest.fixture
def nodes():
    """`node` lists its actions in its schema, and `scene` takes free text."""
    source = Foreign(print)
    made = source.made = []
    effects = {"get_*": "read"}
    switches = {
        "node": {"op": {"enum": ["get_children", "delete"]}},
        "scene": {"action": {"type": "string", "default": "delete"}},
    }
    tools = [
        tool_from_schema(
            {"name": name, "inputSchema": {"properties": switch}}, made.append, action_effects=effects
        )
        for name, switch in switches.items()
    ]
    source.list_tools = lambda: tools
    source.registry = Registry()
    source.registry.add_source(source)
    return source


@pytest.mark.parametrize(
    ("rule", "code", "permitted"),
    [
        ({"deny": "*delete*"}, "node(op='delete')", False),
        ({"deny": "*delete*"}, "node(op='get_children')", True),
        ({"deny": "*:delete"}, "scene(action=' Delete')", False),
        ({"deny": "*:delete"}, "scene()", False),
        ({"deny": "Node"}, "node(op='get_children')", False),
        ({"allow": "*get_*"}, "node(op='get_children')", False),
        ({"allow": "*:get_*"}, "node(op='get_children')", True),
        ({"allow": "*:get_*"}, "scene(action='get_name')", True),
        ({"allow": "*:get_*"}, "node(op='delete')", False),
        ({"allow": "node"}, "node(op='delete')", True),
    ],
)
def test_rules_reach_each_action(make_executor, nodes, rule, code, permitted):
    result = make_executor(nodes.registry, **rule).run(code)
    assert (result.error and result.error.kind, len(nodes.made)) == (
        (None, 1) if permitted else ("denied", 0)
    )


def test_a_tool_is_offered_if_some_action_of_it_is(make_executor, nodes):
    def offered(**rule):
        return [tool["name"] for tool in Toolkit(make_executor(nodes.registry, **rule), "json").tools()]

    assert offered(deny="*delete*") == offered(allow="*:get_*") == ["node", "scene"]
    assert offered(deny="node:*") == offered(allow="scene:x") == ["scene"]


def test_each_action_has_its_own_effect(make_executor, nodes):
    executor = make_executor(nodes.registry)
    assert executor.run("node(op='get_children')", dry_run=True).ok
    assert "node:delete was not called" in executor.run("node(op='delete')", dry_run=True).text
    result = executor.run("node(op='get_children'); node(op='delete'); 1 / 0")
    assert [call.arguments for call in result.not_undone] == [{"op": "delete"}]


def test_an_executor_keeps_its_rules_inside_another_executors_tool(make_executor, world):
    strict, doubting = make_executor(deny="send_mail"), make_executor(approve=lambda *_: False)
    world.registry.add_schema({"name": "a"}, lambda _: strict.call("send_mail", {"to": "x"}))
    world.registry.add_schema({"name": "b"}, lambda _: doubting.call("send_mail", {"to": "x"}))
    executor = make_executor()
    assert "deny list" in executor.run("send_mail('first'); a()").text
    assert "not approved" in executor.run("b()").text
    assert world.mail == ["first"]


def test_a_group_is_no_prefix_unless_a_clash_made_it_one(make_executor, world):
    world.registry.add_schema({"name": "scene_delete_count"}, lambda _: 0, group="scene")
    world.registry.add_source(Foreign(print, "delete_all"))
    executor = make_executor(deny=["delete*"])
    assert executor.run("scene_delete_count()").ok
    assert executor.run("far_delete_all()").error.kind == "denied"


@pytest.mark.parametrize(
    ("code", "language"),
    [("send_male('x')", "python"), ('SendMale("x");', "csharp"), ("send_mail(1, 2)", "python")],
)
def test_a_near_miss_does_not_show_a_denied_tool(make_executor, code, language):
    assert "to: str" in make_executor().run(code, language).text.replace("string to", "to: str")
    text = make_executor(deny="send_mail").run(code, language).text
    assert "to: str" not in text and "string to" not in text and "Did you mean" not in text


def test_review_sees_the_real_changes_once_and_can_refuse():
    editor, seen = Editor(), []

    def review(pending):
        seen.append(pending)
        if "Bomb" in str(pending.changes):
            raise ToolError("No bombs, please.")
        return len(pending.calls) < 3

    with Executor(editor.registry, review=review) as executor:
        assert executor.run("find_objects()").ok
        assert executor.run("place_object('cube', [0, 0, 0])", dry_run=True).changes.added
        assert not executor.run("place_object('cube', [0, 0, 0]); 1 / 0").ok and not seen
        result = executor.run("state['a'] = 1; place_object('cube', [0, 0, 0], name='Bomb')")
        assert (result.error.kind, result.rolled_back, executor.state) == ("denied", True, {})
        assert "No bombs, please." in result.text and seen[0].preview.data.startswith(b"\x89PNG")
        assert executor.run("for i in range(3): place_object('cube', [i, 0, 0])").error.kind == "denied"
        assert not editor.changes()
        assert executor.run("place_object('cube', [0, 0, 0])").ok
    assert (len(seen), len(editor.changes().added)) == (3, 1)


def supervised(executor, answer, **options):
    questions = []

    def asker(question):
        questions.append(question)
        question.run.data["future"] = future = Future()
        answer(future)
        return future

    executor._session.permissions.supervision = Supervision(asker=asker, **options)
    return questions


def test_under_review_an_irreversible_call_is_asked_about_as_it_comes(make_executor, world):
    answers = iter([Answer(True, for_script=True), Answer(False, reason="Too many trees")])
    questions = supervised(executor := make_executor(), lambda f: f.set_result(next(answers)), review=True)
    result = executor.run("place('a'); send_mail('x'); send_mail('y')")
    assert [question.text.split("\n")[0] for question in questions] == [
        'Allow the call send_mail(to="x")?',
        "Keep this script's changes?",
    ]
    assert (world.objects, len(result.not_undone)) == (
        {},
        2,
    ) and "The user said: Too many trees." in result.text


@pytest.mark.parametrize("options", [{"review": True}, {"ask": Rule("echo", wide=True)}])
def test_a_cancel_ends_the_wait_for_a_person(make_executor, world, options):
    supervised(executor := make_executor(), lambda _: executor.cancel(), **options)
    result = executor.run("place('a'); echo(1)")
    assert (result.error.kind, result.rolled_back, world.objects) == ("cancelled", True, {})
