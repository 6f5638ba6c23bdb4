"""Saved scripts are typed tools in both languages, and run inside their caller's transaction."""

import itertools
import uuid

import pytest

from hybrid import Limits, SavedScripts
from hybrid.csharp.sdk import toolchain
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
        ["The saved script Worse.cs", "line 1: Syntax error, ',' expected."],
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


# Each has the script, its parameters, a call's arguments, and that call's value.
SAVED = {
    "a docstring": ("python", '"""Title"""\n# why\nn = 2\nn + 1', {"n": "number"}, {"n": 4}, 5),
    "a fraction": (
        "python",
        "count, gap = 2, 3\ntotal = 0\nfor i in range(count - 1 + 1):\n\ttotal += i * gap\ntotal",
        {"count": "integer", "gap": "number"},
        {"gap": 2.5},
        2.5,
    ),
    "args": (
        "python",
        'def twice(*args): return 2 * args[0]\nn = args["n"]\n[twice(n), args.kind, args.get("more", 7)]',
        {"n": "any", "kind": "any", "more": "any"},
        {"n": 2, "kind": "a"},
        [4, "a", 7],
    ),
    "statements on one line": (
        "python",
        "a = 'é'; b = [a]; b + [a]",
        {"a": "string"},
        {"a": "x"},
        ["x", "x"],
    ),
    "a helper's name": (
        "python",
        "def made(x):\n    return place(x).name\nnames = [made(x) for x in 'ab']\nnames",
        {},
        {},
        ["a", "b"],
    ),
    "a function and its trial": (
        "python",
        "def made(x: str):\n    return place(x).id\nfirst = made('a')\nprint(first)",
        {"x": "string"},
        {"x": "b"},
        "o1",
    ),
    "globals, stars and awaits": (
        "python",
        "from math import *\nn = 0\nasync def up():\n    global n\n    n += floor(1.5)\nawait up()\nreturn n",
        {},
        {},
        1,
    ),
    "a title": (
        "csharp",
        "// Title\nusing System.Text;\nint n = 2, m = -1;\nn + m",
        {"n": "integer", "m": "integer"},
        {"n": 4},
        3,
    ),
    "a fraction in C#": (
        "csharp",
        "var count = 2;\nvar gap = 3; // metres\nvar half = 5;\nvar total = 0;\n"
        "for (var i = 0; i < count; i++) { var x = i * gap; Move(new Vector3(x, half / 2, 0)); total++; }\n"
        "return Echo([gap, total]);",
        {"count": "integer", "gap": "number", "half": "integer"},
        {"gap": 2.5},
        [2.5, 2],
    ),
    "Args": (
        "csharp",
        'var n = (int)Args["n"];\nreturn new object[] { n * 2, Args["wallKind"], Args["more"] ?? 7 };',
        {"n": "any", "wall_kind": "any", "more": "any"},
        {"n": 2, "wall_kind": "a"},
        [4, "a", 7],
    ),
    "a return inside if": (
        "csharp",
        'var n = 1;\nif (n > 5) return;\nif (n > 1)\n{\n    return "many";\n}\nPlace("a");',
        {"n": "integer"},
        {"n": 2},
        "many",
    ),
    "a value on a continued line": (
        "csharp",
        'var text = @"a\n b";\nawait Task.Yield();\nnew[] { text }\n'
        '    .Select(each => each + """\n  c\n  """)',
        {"text": "string"},
        {},
        ["a\n bc"],
    ),
    "a helper's name in C#": (
        "csharp",
        'static string Made(string x) => Place(x).Name;\nreturn Made("a") + Made("b");',
        {},
        {},
        "ab",
    ),
    "a method and its trial": (
        "csharp",
        'string Made(string x) => Place(x).Id;\nMade("a")',
        {"x": "string"},
        {"x": "b"},
        "o1",
    ),
    "a constant in a pattern": (
        "csharp",
        'const int Big = 3;\nvar n = 3;\nConsole.WriteLine(n is Big ? "big" : "small")',
        {"n": "integer"},
        {},
        None,
    ),
}


@pytest.mark.parametrize("case", SAVED)
def test_a_saved_script_is_a_tool_that_works(scripts, make_executor, tmp_path, case):
    language, code, parameters, arguments, value = SAVED[case]
    preview = scripts.preview("made", code, language)
    assert {each["name"]: each["type"] for each in preview.parameters} == parameters, preview.code
    assert list(tmp_path.iterdir()) == []
    assert scripts.save("made", code, language).read_text(encoding="utf-8") == preview.code
    result = make_executor().run(f"made(**{arguments})")
    assert (result.ok, result.value) == (True, value), f"{preview.code}\n{result.text}"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "# Title\ngap = 3  # in metres\nplace('a', [gap, 0, 0])"),
        ("csharp", '// Title\nvar gap = 3; // in metres\nPlace("a", [gap, 0, 0]);'),
    ],
)
def test_comments_are_kept(scripts, world, language, code):
    assert " Title\n" in scripts.save("made", code, language).read_text()
    assert "in metres" in world.registry.definitions(["made"])


@pytest.mark.parametrize(
    ("language", "code", "reason"),
    [
        ("python", "len(ids)", "it uses ids, which it does not define"),
        ("python", "for i in range(2): helper(place('a'))", "it uses helper"),
        ("python", "state['ids'][0]", r"line 1: it needs state\['ids'\] from an earlier script"),
        ("python", "made(1)", "it would call itself"),
        ("python", "\nplace(**args)", "line 2: this use of args hides its parameters"),
        ("python", "max(args['max'], 1)", "the key 'max' of args"),
        ("csharp", "return (1;", "line 1: "),
        ("csharp", '\nint n = "a";', "line 2: Cannot implicitly convert"),
        ("csharp", 'return State["ids"];', r'it needs State\["ids"\] from an earlier script'),
        ("csharp", "Made(1);", "it would call itself"),
        ("csharp", "return Args.Count;", "this use of Args hides its parameters"),
        ("csharp", "class Program { static void Main() { } }", "it must have top-level statements"),
    ],
)
def test_a_script_that_would_not_work_is_refused_with_the_reason(scripts, tmp_path, language, code, reason):
    with pytest.raises(ValueError, match=reason):
        scripts.save("made", code, language, called=["place"])
    assert list(tmp_path.iterdir()) == []


def test_a_tool_that_the_run_did_not_reach_is_no_reason_to_refuse(scripts):
    code = "for hit in list(map(place, 'ab')):\n    if not hit.id:\n        delete(hit.id)"
    assert scripts.save("made", code, called=["place"]).exists()


@pytest.mark.parametrize(("language", "code"), [("python", "{}('a')"), ("csharp", '{}("a");')])
def test_a_models_script_is_checked_against_the_real_tools(scripts, make_executor, world, language, code):
    executor, right = make_executor(), "place" if language == "python" else "Place"
    assert executor.run("def plant(x): place(x)").ok
    refused = executor.run(f"save_script('made', {code.format('plant')!r}, '', {language!r})")
    assert "It was not saved" in refused.text and "plant" in refused.error.message
    assert executor.run(f"save_script('made', {code.format(right)!r}, '', {language!r})").ok
    assert world.objects == {}
    assert executor.run("made()").ok and len(world.objects) == 1


def test_listing_a_script_again_needs_no_dotnet(put, scripts, tmp_path, monkeypatch):
    put(*ROW["csharp"])
    assert "row" in [tool.name for tool in scripts.list_tools()]
    monkeypatch.setattr(toolchain, "find_sdk", lambda: None)
    put("Other.cs", f"// {uuid.uuid4()}\nvoid Other() {{ }}")
    again = SavedScripts(tmp_path)
    assert [tool.name for tool in again.list_tools()] == ["row"]
    assert "needs a .NET SDK" in again.problems[0]
