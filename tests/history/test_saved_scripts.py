"""Saved scripts are typed tools in both languages, and run inside their caller's transaction."""

import itertools

import pytest

from hybrid import Limits, SavedScripts
from tests.world import both_isolations

ROW = {
    "python": (
        "row.py",
        '''def row(prefab: str, count: int = 2) -> list[str]:
    """Place a row.

    Args:
        count: How many.
    """
    return [place(prefab, [i, 0, 0]).id for i in range(count)]


if __name__ == "__main__":
    row("trial")
''',
    ),
    "csharp": (
        "Row.cs",
        """/// <summary>Place a row.</summary>
/// <param name="count">How many.</param>
public static List<string> Row(string prefab, int count = 2)
{
    return Enumerable.Range(0, count).Select(i => Place(prefab, [i, 0, 0]).Id).ToList();
}
""",
    ),
}
every_pair = pytest.mark.parametrize(("caller", "saved"), list(itertools.product(ROW, ROW)))


@pytest.fixture
def scripts(world, tmp_path):
    world.registry.add_source(scripts := SavedScripts(tmp_path, writable=True))
    return scripts


@pytest.fixture
def put(scripts, tmp_path):
    return lambda name, text, encoding="utf-8": (tmp_path / name).write_bytes(text.encode(encoding))


@every_pair
def test_fifty_calls_are_rolled_back_with_their_caller(put, make_executor, world, caller, saved):
    put(*ROW[saved])
    executor = make_executor()
    fifty = {"python": 'for i in range(50): row("a")\n', "csharp": 'for (var i = 0; i < 50; i++) Row("a");\n'}
    ending = {"python": "1 / 0", "csharp": "throw new Exception();"}
    result = executor.run(fifty[caller] + ending[caller], caller)
    assert (result.error.kind, result.error.line) == ("runtime", 2), result.text
    assert [call.tool for call in result.calls] == ["row", "place", "place"] * 50
    assert (result.rolled_back, result.not_undone, world.objects) == (True, [], {})
    assert world.hooks == ["begin", "rollback"]
    last = {"python": 'row("b", count=3)[2]', "csharp": 'return Row("b", count: 3)[2];'}
    assert executor.run(last[caller], caller).value == "o3"


@every_pair
def test_it_cannot_call_a_denied_tool(put, make_executor, world, caller, saved):
    put(*ROW[saved])
    result = make_executor(deny="place").run('row("a")' if caller == "python" else 'Row("a");', caller)
    assert (result.error.kind, world.objects) == ("denied", {}), result.text


@pytest.mark.parametrize("language", ROW)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_has_the_same_definition_from_either_language(put, world, language, encoding):
    name, text = ROW[language]
    put(name, text.replace("\n", "\r\n"), encoding)
    definition = world.registry.definitions(["row"])
    assert "def row(prefab: str, count: int = 2) -> list[str]:" in definition
    assert "Place a row." in definition and "How many." in definition


def test_its_effect_follows_from_its_calls(put, make_executor, world):
    put(*ROW["python"])
    put("look.py", "def look():\n    return len(find())")
    put("both.py", "def both():\n    row('a')\n    tell()")
    put("Tell.cs", 'void Tell() => SendMail("x");')
    effects = {name: world.registry[name].effect for name in ("look", "row", "tell", "both")}
    assert effects == {"look": "read", "row": "undoable", "tell": "irreversible", "both": "irreversible"}
    executor = make_executor()
    assert executor.run("row('a'); look()", dry_run=True).value == 2
    assert executor.run("both()", dry_run=True).error.kind == "denied"
    assert [call.tool for call in executor.run("both(); 1 / 0").not_undone] == ["send_mail"]
    assert (world.objects, world.mail) == ({}, ["x"])


@both_isolations
@pytest.mark.parametrize(
    ("body", "limits", "said"),
    [
        ("while True: pass", Limits(seconds=1), "1 s"),
        ("while True: place('a')", Limits(calls=20), "20 tool calls"),
        ("while True: print('x')", Limits(output_chars=50), "50 characters"),
        ("import tools; tools.endless()", Limits(seconds=200), "levels deep"),
    ],
)
def test_its_limits_are_its_callers(put, make_executor, world, isolation, body, limits, said):
    put("endless.py", f"def endless():\n    {body}")
    executor = make_executor(limits=limits, isolation=isolation)
    result = executor.run("try:\n    endless()\nexcept Exception:\n    place('after')")
    assert (result.error.kind, world.objects) == ("limit", {})
    assert said in result.error.message


def test_it_is_sandboxed_and_apart_from_its_callers_variables(put, make_executor):
    put("peek.py", "def peek():\n    return secret")
    put("leave.py", "import os\ndef leave():\n    return os.getcwd()")
    executor = make_executor()
    assert "At its line 2: NameError" in executor.run("secret = 1; peek()").error.message
    assert "os" in executor.run("leave()").error.message


def test_a_broken_file_is_reported_and_hides_no_other(put, scripts, make_executor, tmp_path):
    put(*ROW["python"]), put(*ROW["csharp"]), put("_helper.py", "("), put("notes.txt", "(")
    put("bad.py", "def bad(:"), put("other.py", "def another(): ..."), put("Worse.cs", "void Worse(int a {")
    (tmp_path / "bytes.py").write_bytes(b"x = '\xe9'")
    assert [problem.split(" cannot be used: ") for problem in scripts.problems] == [
        ["The saved script Worse.cs", "the bracket on line 1 is never closed."],
        ["The saved script bad.py", "line 1: invalid syntax."],
        ["The saved script bytes.py", "line 1 is not UTF-8 text; save the file as UTF-8."],
        ["The saved script other.py", "it must define a function named other."],
        ["The saved script row.py", "another is named row too."],
    ]
    put("bad.py", "def bad(): return 7")
    assert make_executor().run("bad()").value == 7


def test_it_gives_way_to_a_real_tool_of_its_name(put, world):
    put("place.py", "def place(): return 1")
    assert (world.registry["place"].group, world.registry["saved_place"].group) == ("", "saved")


@pytest.mark.parametrize(
    ("language", "code"),
    [
        (
            "python",
            'import math\ncount = 2\nlabel = """a\nb"""\ntotal = []\n\n'
            'def add():\n    total.append(place(label + """\nc""").name)\n\n'
            "for i in range(count):\n    add()\n"
            "[math.ceil(len(total)), total[0]]",
        ),
        (
            "csharp",
            'using System.Text;\nvar count = 2; // how many\nvar label = "a\\nb";\n'
            "var total = new List<Seen>();\n"
            'for (var i = 0; i < count; i++)\n    total.Add(new Seen(Place(label + "\\nc").Name));\n'
            "return new object[] { total.Count, total[0].Name };\nrecord Seen(string Name);",
        ),
    ],
)
def test_a_plain_script_is_saved_with_its_constants_as_parameters(scripts, make_executor, language, code):
    executor = make_executor()
    assert executor.run(code, language).value == [2, "a\nb\nc"]
    description = 'A """row""" of </summary> things \\'
    scripts.save("stack_up", code, language, description)
    assert executor.registry["stack_up"].description == description
    assert executor.call("stack_up") == [2, "a\nb\nc"]
    assert executor.call("stack_up", {"count": 5, "label": '"); 1 / 0 #'}) == [5, '"); 1 / 0 #\nc']


def test_the_types_of_a_signature_are_checked_and_converted(put, make_executor):
    put(
        "Gate.cs",
        "enum Side { North, South }\nrecord Made(string Name, double Height);\nstatic class Parts {\n"
        "  public static async Task<Made> Gate(Vector3 at, Side side,"
        " float wallHeight = 1.5f, string? note = null)"
        '\n  { await Task.Yield(); return new Made($"{side} {at.Y} {note}", wallHeight); }\n}',
    )
    put(
        "span.py",
        "from typing import Literal, TypedDict\nclass Made(TypedDict):\n    width: float\n"
        "async def span(at: tuple[float, float], unit: Literal['m'] = 'm',"
        " *, tag: str | None = None) -> Made:\n"
        "    return {'width': at[1] - at[0]}",
    )
    executor = make_executor()
    made = executor.run("gate([0, 2, 0], 'South', wall_height=3)")
    assert made.value == {"Name": "South 2 ", "Height": 3}, made.text
    assert executor.run("return Span([1, 4]).Width;", "csharp").value == 3
    for wrong in ("gate([0, 2], 'South')", "gate([0, 2, 0], 'East')", "span([1, 2], unit='ft')"):
        assert executor.run(wrong).error.kind == "arguments"


def test_a_model_saves_only_with_leave_and_replaces_nothing(scripts, make_executor, tmp_path):
    assert "save_script" not in [tool.name for tool in SavedScripts(tmp_path).list_tools()]
    executor = make_executor()
    assert executor.run("save_script('seven', 'n = 7\\nn', 'Seven.')").value == "seven.py"
    assert executor.run("seven(n=8)").value == 8
    for name, code in [("seven", "1"), ("../up", "1"), ("print", "1"), ("broken", "(")]:
        assert "It was not saved" in executor.run(f"save_script({name!r}, {code!r}, '')").text
    assert [path.name for path in tmp_path.iterdir()] == ["seven.py"]
