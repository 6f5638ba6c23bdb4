"""Scripts give the same results in both languages, at both isolation levels."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hybrid import Image
from tests.world import WAIT, Vec, every_route

pytestmark = every_route


def test_output_value_and_journal(run):
    result = run(
        'print("hi")\nr = place(prefab="tree", position=[1, 2, 3])\nr.id',
        'Console.WriteLine("hi");\nvar r = Place(prefab: "tree", position: [1, 2, 3]);\nreturn r.Id;',
    )
    assert (result.ok, result.stdout, result.value, result.error) == (True, "hi\n", "o1", None)
    assert json.loads(json.dumps(result.to_dict()))["calls"] == [
        {"tool": "place", "arguments": {"prefab": "tree", "position": [1, 2, 3]}, "ok": True, "line": 2}
    ]


def test_two_hundred_calls_are_one_line(run):
    result = run('for i in range(200): place("a")', 'for (int i = 0; i < 200; i++) Place("a");')
    assert result.text == "[200 calls: place x200]"


def test_long_output_is_cut_in_the_text_only(run):
    result = run("for i in range(9000): print(i)", "for (int i = 0; i < 9000; i++) Console.WriteLine(i);")
    assert result.stdout.split() == [str(i) for i in range(9000)]
    assert len(result.text) < 10_000
    assert "characters cut" in result.text and result.text.endswith("8999")


def test_output_does_not_leak_into_the_next_run(run):
    run('print("A")', 'Console.WriteLine("A");')
    result = run("def (", "void (")
    assert (result.error.kind, result.error.line, result.stdout) == ("syntax", 1, "")


def test_an_exception_has_the_lines_of_the_script_and_none_of_ours(run):
    result = run(
        'print("before")\ndef f(): return [][0]\nf()',
        'Console.WriteLine("before");\nint F() => (new int[0])[0];\nF();',
    )
    assert (result.error.kind, result.error.line, result.stdout) == ("runtime", 2, "before\n")
    assert "line 2" in result.text and "line 3" in result.text
    assert "hybrid" not in result.text.lower()


def test_a_failed_call_can_be_caught(run):
    result = run(
        'try: delete(id="x")\nexcept Exception: print("skip")\nplace("a")',
        'try { Delete(id: "x"); } catch (ToolException) { Console.WriteLine("skip"); }\nPlace("a");',
    )
    assert (result.ok, result.stdout, [call.ok for call in result.calls]) == (True, "skip\n", [False, True])


@pytest.mark.parametrize(
    ("python", "csharp", "meant"),
    [
        ('place(prefb="tree")', 'Place(prefb: "tree");', "prefab"),
        ("place()", "Place();", "prefab"),
        ('plase("tree")', 'Plase("tree");', "place"),
    ],
)
def test_a_wrong_call_is_found_first_and_answered_with_the_definition(
    run, route, world, python, csharp, meant
):
    result = run(f'send_mail("a")\n{python}', f'SendMail("a");\n{csharp}')
    assert (result.error.line, result.calls, world.mail) == (2, [], [])
    assert meant in result.error.message.partition("\n\n")[0].lower()
    assert world.registry.definitions(["place"], route.language) in result.text


def test_pictures_go_around_the_script(run):
    result = run("picture()", "return Picture();")
    assert result.images == [Image(b"\x89PNG fake")]
    assert "picture 1" in result.value


def test_state_is_shared_with_the_owner_and_the_other_language(run, executor):
    executor.state["ids"] = [9007199254740993]
    assert run('state["next"] = state["ids"][0] + 1', 'State["next"] = (long)State["ids"][0] + 1;').ok
    assert executor.run('state["next"]').value == 9007199254740994
    assert executor.run('return State["next"];', "csharp").value == 9007199254740994
    executor.reset()
    assert executor.run("dict(state)").value == executor.state == {}


@pytest.mark.parametrize(
    ("wrap", "said"),
    [
        (lambda code: f"```\n{code}\n```", "fence"),
        (lambda code: f"Here it is:\n```lang\n{code}\n```\n", "fence"),
        (lambda code: code.replace("\n", "\\n"), "line breaks"),
        (lambda code: json.dumps(code)[1:-1], "line breaks"),
        (lambda code: f"\ufeff```\r\n    {code}\r\n```".replace(";\n", ";\n    "), "fence"),
    ],
)
def test_wrapped_code_is_repaired_and_the_result_says_so(run, wrap, said):
    result = run(
        wrap('print("a\\nb");\nprint(2);'), wrap('Console.WriteLine("a\\nb");\nConsole.WriteLine(2);')
    )
    assert result.stdout == "a\nb\n2\n"
    assert "repaired" in result.text and said in result.text


def test_valid_code_is_never_altered(run):
    result = run('print(r"""\n```\n  a\\n\n```""")', 'Console.WriteLine(@"\n```\n  a\\n\n```");')
    assert result.stdout == "\n```\n  a\\n\n```\n"
    assert "repaired" not in result.text


def test_calls_that_may_overlap_do(run):
    result = run(
        "import asyncio\nawait asyncio.gather(*[meet(i) for i in range(4)])",
        "return await Task.WhenAll(Enumerable.Range(0, 4).Select(i => MeetAsync(i)));",
    )
    assert result.value == [0, 1, 2, 3], result.text


def test_other_calls_keep_their_order(run, world):
    result = run(
        "import asyncio\nawait asyncio.gather(*[echo(i) for i in range(50)])",
        "return await Task.WhenAll(Enumerable.Range(0, 50).Select(i => EchoAsync(i)));",
    )
    assert result.value == world.received == list(range(50))


def test_run_works_from_a_thread_and_inside_an_event_loop(run, route, executor):
    async def main():
        blocking = run("doubled(1)", "return Doubled(1);")
        awaited = await executor.arun(route.pick("doubled(2)", "return Doubled(2);"), route.language)
        return blocking.value, awaited.value

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(run, "doubled(3)", "return Doubled(3);").result(WAIT).value == 6
    assert asyncio.run(main()) == (2, 4)


def test_tools_added_later_are_seen(run, world):
    assert run("1", "return 1;").value == 1
    world.registry.add_schema({"name": "late"}, lambda arguments: "here")
    assert run("late()", "return Late();").value == "here"


def test_a_tool_may_take_arguments_that_it_does_not_name(run, world):
    schema = {"properties": {"a": {}}, "additionalProperties": True}
    world.registry.add_schema({"name": "free", "inputSchema": schema}, dict)
    assert run("free(a=1, b=2)", "return Free(a: 1, more: new { b = 2 });").value == {"a": 1, "b": 2}


def test_await_on_a_plain_call_and_dates_work(run):
    python = "import datetime\nawait place('a')\nawait echo(datetime.date(2020, 1, 2))"
    result = run(python, 'await Place("a"); return await Echo(new DateOnly(2020, 1, 2));')
    assert result.value == "2020-01-02", result.text


def test_infinity_is_never_read_as_zero(run, world):
    @world.registry.tool(effect="read")
    def distance() -> float:
        return float("inf")

    world.registry.add_schema(
        {"name": "hit", "outputSchema": Vec.model_json_schema() | {"required": ["x"]}},
        lambda _: {"x": distance()},
    )
    assert run("[distance(), hit().x]", "return new[] { Distance(), Hit().X };").value in (
        [None] * 2,
        ["NaN"] * 2,
    )
