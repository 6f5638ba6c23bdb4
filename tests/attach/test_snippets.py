"""C# inside the editor, under both Mono and .NET."""

import pytest

from tests.support import ROOT

CHANGE = 'var oak = Scene.Find("Oak"); Undo.Record(oak); oak.Name = "Elm"; PlaceObject("rock", [0, 0, 0]);\n'


def test_one_snippet_mixes_live_objects_with_tools_of_both_languages(editor, attach):
    before, _ = editor.scene()
    result = attach(editor).run(
        """
        var lamps = Scene.Objects.Where(o => o.Prefab == "lamp").OrderBy(o => o.Position.x).ToList();
        foreach (var lamp in lamps)
        {
            Undo.Record(lamp);
            lamp.Position += Vector3.Up * (float)GroundHeight(x: lamp.Position.x, z: 1);
            var rock = PlaceObject(prefab: "rock", position: lamp.Position, name: $"Under {lamp.Name}");
            Console.WriteLine(Scene.Find(rock.Id).Name);
        }
        return lamps.Select(lamp => lamp.Position);
        """,
        "csharp",
    )
    assert result.value == [[4, 3, 0], [8, 5, 0]], result.text
    assert result.stdout == "Under Lamp A\nUnder Lamp B\n"
    assert [(call.tool, call.line) for call in result.calls] == [
        ("ground_height", 6),
        ("place_object", 7),
    ] * 2
    objects, steps = editor.scene()
    assert [each["Position"][1] for each in objects] == [0, 3, 5, 0, 3, 5]
    assert steps == 1
    editor.type("undo")
    assert editor.scene() == (before, 0)


def test_the_example_snippet(editor, attach):
    code = (ROOT / "examples/sample_editor/raise_lamps.cs").read_text(encoding="utf-8")
    result = attach(editor).run(code, "csharp")
    assert result.value == ["Lamp A", "Lamp B"], result.text
    assert len(editor.names()) == 6


def test_a_failure_at_call_120_restores_the_editor(editor, attach):
    before = editor.scene()
    result = attach(editor).run(
        CHANGE + 'for (var i = 2; i <= 200; i++)\n  PlaceObject(i == 120 ? "dragon" : "tree", [i, 0, 0]);',
        "csharp",
    )
    assert (result.error.kind, result.error.line, len(result.calls)) == ("tool", 3, 120)
    assert "There is no prefab 'dragon'" in result.error.message
    assert result.rolled_back and not result.not_undone
    assert editor.scene() == before


def test_a_failed_snippet_warns_of_unrecorded_changes(start_editor, attach, runtime):
    executor = attach(start_editor(runtime, files=["no-recorder"]))
    result = executor.run(
        'Scene.Find("Oak").Tag = "oops";\nvoid Fail() =>\n  throw new Exception("no");\nFail();', "csharp"
    )
    assert (result.error.kind, result.error.line, result.error.trace) == ("runtime", 3, (4, 3))
    assert "Unrecorded changes" in result.text and "Rolled back, with" not in result.text
    assert (
        executor.run(
            'var oak = Scene.Find("Oak"); var was = oak.Tag; oak.Tag = ""; return was;', "csharp"
        ).value
        == "oops"
    )


@pytest.mark.parametrize(
    "runaway",
    [
        "while (true) {}",
        "while (true) { try { while (true) {} } catch { } }",
        "Thread.Sleep(Timeout.Infinite);",
        "await Task.Delay(-1);",
        "Task.Run(() => { while (true) {} }).Wait();",
        'var placed = PlaceObjectAsync("cube", [0, 0, 0]); while (true) {}',
    ],
)
def test_a_runaway_is_stopped_and_the_editor_lives_on(editor, attach, runaway):
    before = editor.scene()
    result = attach(editor, {"seconds": 0.4}).run("using System.Threading; " + CHANGE + runaway, "csharp")
    assert (result.error.kind, result.rolled_back) == ("limit", True), result.text
    assert editor.scene() == before
    assert attach(editor).call("find_objects")["total"] == 4


@pytest.mark.parametrize(
    ("runaway", "message"),
    [
        ("int Down(int n) => Down(n + 1) + 1; return Down(0);", "recursion"),
        ("void Down() { try { Down(); } finally { Down(); } } Down();", "recursion"),
        (
            "int Down(int n) => (n % 50 == 0 ? ListPrefabs().Count() : 0) + Down(n + 1); return Down(0);",
            "recursion",
        ),
        (
            "var all = new List<byte[]>(); while (true) { all.Add(new byte[1 << 20]); await Task.Delay(1); }",
            "memory",
        ),
    ],
)
def test_endless_recursion_and_growth_are_stopped(editor, attach, runaway, message):
    before = editor.scene()
    result = attach(editor, {"memory_mb": 1024 if message == "recursion" else 64}).run(
        CHANGE + runaway, "csharp"
    )
    assert result.error.kind == "limit" and message in result.error.message, result.text
    assert editor.scene() == before


def test_async_code_stays_on_the_main_thread(editor, attach):
    result = attach(editor).run(
        """
        await Task.Delay(1);
        await Task.WhenAll(Enumerable.Range(0, 3).Select(i => PlaceObjectAsync("cube", [i, 0, 0])));
        await Task.Run(() => PlaceObject("cube", [3, 0, 0]));
        return Scene.Objects.Count;
        """,
        "csharp",
    )
    assert result.value == 8, result.text


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('return PlaceObjectAsync("cube", [0, 0, 0]).Result.Name;', "cube"),
        ("Task.Run(() => ListPrefabs()).Wait();", "Use await"),
        ("Parallel.For(0, 9, i => ListPrefabs());", "Error"),
        ("await Task.Run(() => Scene.Objects);", "only be used from the main thread"),
    ],
)
def test_blocking_on_the_main_thread_does_not_deadlock(editor, attach, code, expected):
    result = attach(editor).run(code, "csharp")
    assert expected in result.text
    assert result.ok or result.error.kind != "limit"


@pytest.mark.parametrize(
    "code",
    [
        'System.IO.File.Delete("x");',
        "Environment.Exit(1);",
        'Scene.Destroy(Scene.Find("Oak"));',
        'Hybrid.Attach.Runner.Start(new Hybrid.Attach.RunnerOptions("", ""));',
    ],
)
def test_only_what_the_owner_chose_may_be_used(editor, attach, code):
    result = attach(editor).run(code, "csharp")
    assert result.error.kind == "policy", result.text
    assert "Nothing was changed" in result.text


def test_the_executor_can_allow_more(editor, attach):
    result = attach(editor, csharp_allow=["System.IO.File.Exists"]).run(
        'return System.IO.File.Exists("");', "csharp"
    )
    assert result.value is False, result.text


def test_snippets_are_compiled_against_the_editors_own_runtime(editor, attach, runtime):
    result = attach(editor).run("return new DateOnly(2001, 2, 3).Day;", "csharp")
    assert (result.value if result.ok else result.error.kind) == {"mono": "syntax", "dotnet": 3}[runtime]


def test_ordinary_code_runs_and_the_engines_names_win(editor, attach):
    executor = attach(editor)
    executor.state["from_python"] = 2
    result = executor.run(
        """
        record Spot(string Name, Vector3 At);
        var spots = Scene.Objects.Select(o => new Spot(o.Name, o.Position)).ToDictionary(spot => spot.Name);
        State["oak"] = spots["Oak"].At.Length * (int)State["from_python"];
        var text = new StringBuilder(Regex.Replace("a1", @"\\d", "é")).Append(new HashSet<int>{1, 1}.Count);
        return new object[] { Random.Range(2, 6), new Random(1).Next(1), $"{text}", new Vector3(1, 2, 3) };
        """,
        "csharp",
    )
    assert result.value == [4, 0, "aé1", [1, 2, 3]], result.text
    assert executor.run("state['oak']").value == 24
    typo = executor.run("var at = new Vector3(1, 2, 3);\nreturn Scnee.Objects;", "csharp").error
    assert (typo.kind, typo.line) == ("syntax", 2) and "ambiguous" not in typo.message


def test_the_same_snippet_500_times_loads_one_assembly(editor, attach):
    executor, code = attach(editor), "return Scene.Objects.Count + 500;"
    loaded = executor.call("snippets_loaded")
    assert {executor.run(code, "csharp").value for _ in range(499)} == {504}
    assert attach(editor).run(code, "csharp").value == 504
    assert executor.call("snippets_loaded") == loaded + 1


def test_a_dry_run_and_a_denied_tool(editor, attach):
    before = editor.scene()
    dry = attach(editor).run(CHANGE + "return Scene.Objects.Count;", "csharp", dry_run=True)
    assert (dry.value, dry.rolled_back) == (5, True) and "Unrecorded changes" in dry.text
    assert attach(editor, deny=["place_*"]).run(CHANGE, "csharp").error.kind == "denied"
    assert editor.scene() == before


def test_a_pattern_that_backtracks_without_end_times_out(editor, attach):
    executor = attach(editor)
    result = executor.run('return Regex.IsMatch(new string(\'a\', 99) + "!", @"^(a|aa)+\\1$");', "csharp")
    assert result.error.kind == "runtime" and "RegexMatchTimeoutException" in result.text
    result = executor.run(
        """
        using System.Text.RegularExpressions;
        Regex digits = new(@"\\d+", RegexOptions.IgnoreCase);
        Match first = Regex.Match("a12", Regex.Escape("12"));
        var doubled = Regex.Replace("a1", "[0-9]", match => match.Value + match.Value);
        return new object[] { digits.Replace("a1", "b"), digits.IsMatch("1"), first.Index, doubled };
        """,
        "csharp",
    )
    assert result.value == ["ab", True, 1, "a11"], result.text
