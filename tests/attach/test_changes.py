"""What a snippet changes directly: recorded for it, put to the gate, or refused for the editor's state."""

import pytest

CHANGE_ALL = """
    foreach (var each in Scene.Objects)
    {
        each.Position += Vector3.Up;
        (each.Name, each.Tag) = (each.Name + "!", "moved");
    }
    new SceneObject("rock") { Name = "New" }.Scale *= 2;
    Scene.DestroyImmediate(Scene.Objects[0]);
"""
WRITE = 'Scene.Find("Oak").Tag = "felled";\nAssets.Write("note.txt", "hello");\n'
MEMBER = "Sample.Engine.Assets.Write"

on_mono_only = pytest.mark.parametrize("runtime", ["mono"], indirect=True)


@pytest.fixture
def note(editor):
    path = editor.project / "Assets/note.txt"
    yield path
    path.unlink(missing_ok=True)


def test_200_objects_changed_with_no_undo_call_are_rolled_back_or_one_step(editor, attach):
    executor = attach(editor)
    assert executor.run('for i in range(196): place_object("tree", [i, 0, 0])').ok
    before = editor.scene()
    assert len(before[0]) == 200

    failed = executor.run(CHANGE_ALL + 'throw new Exception("no");', "csharp")
    assert (failed.error.kind, failed.error.line, failed.rolled_back) == ("runtime", 9, True), failed.text
    assert editor.scene() == before

    assert executor.run(CHANGE_ALL, "csharp").ok
    objects, steps = editor.scene()
    assert [each["Tag"] for each in objects] == ["moved"] * 199 + [""]
    assert steps == before[1] + 1
    editor.type("undo")
    assert editor.scene() == before


def test_the_recorder_hears_of_an_object_once_in_each_script(editor, attach):
    executor = attach(editor)
    code = 'var oak = Scene.Find("Oak"); for (var i = 0; i < 9; i++) oak.Tag += i; new SceneObject("rock");'
    for _ in range(2):
        executor.call("heard")
        assert executor.run(code, "csharp").ok
        assert executor.call("heard") == ["before Oak (o4)", "created", "after Oak (o4)"]


def test_a_snippet_that_only_reads_leaves_no_undo_step(editor, attach):
    result = attach(editor).run('return Scene.Find("Oak");', "csharp")
    assert (result.value["Name"], result.value["Position"]) == ("Oak", [12, 0, 0])
    assert editor.scene()[1] == 0


def test_an_irreversible_call_is_listed_after_a_failure(editor, attach, note):
    before = editor.scene()
    result = attach(editor).run(WRITE + "throw new Exception();", "csharp")
    assert [(call.tool, call.arguments, call.line) for call in result.not_undone] == [
        (MEMBER, {"name": "note.txt", "text": "hello"}, 2)
    ]
    assert (note.read_text(), editor.scene()) == ("hello", before)


@on_mono_only
def test_an_irreversible_call_obeys_dry_runs_rules_and_the_owner(editor, attach, note):
    before, asked = editor.scene(), []
    for result in (
        attach(editor).run(WRITE, "csharp", dry_run=True),
        attach(editor, deny=["Sample.Engine.Assets.*"]).run(WRITE, "csharp"),
        attach(editor, allow=["find_objects"]).run(WRITE, "csharp"),
        attach(editor, approve=lambda *question: asked.append(question)).run(WRITE, "csharp"),
    ):
        assert (result.error.kind, result.error.line, result.not_undone) == ("denied", 2, []), result.text
    assert len(asked) == 1 and MEMBER in repr(asked) and "note.txt" in repr(asked)
    assert not note.exists() and editor.scene() == before
    assert attach(editor).run('return Assets.Has("note.txt");', "csharp", dry_run=True).value is False
    assert attach(editor, approve=lambda *_: True).run(WRITE, "csharp").ok and note.exists()


@on_mono_only
def test_the_owner_can_call_a_framework_method_irreversible(editor, attach, tmp_path):
    executor = attach(editor, csharp_allow=["System.IO.File", "irreversible System.IO.File.Write*"])
    code = f'System.IO.File.WriteAllText(@"{tmp_path / "made"}", "");'
    assert executor.run(code, "csharp", dry_run=True).error.kind == "denied"
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("state", "reason"), [("play", "in play mode"), ("compile", "compiling")])
@on_mono_only
def test_a_busy_editor_refuses_changes_and_says_why(editor, attach, note, state, reason):
    before, executor = editor.scene(), attach(editor)
    editor.type(state)
    try:
        for code in (CHANGE_ALL, 'Scene.Create("cube");', 'Assets.Write("note.txt", "");'):
            error = executor.run(code, "csharp").error
            assert error.kind == "denied" and reason in error.message
        assert reason in executor.run('place_object("cube", [0, 0, 0])').error.message
        assert executor.run("Scene.Objects.Count + FindObjects().Total", "csharp").value == 8
    finally:
        editor.type("edit")
    assert not note.exists() and editor.scene() == before


def test_with_no_recorder_a_busy_editor_runs_no_snippet(start_editor, attach):
    editor = start_editor(files=["no-recorder"])
    editor.type("play")
    assert "in play mode" in attach(editor).run('Scene.Find("Oak").Tag = "x";', "csharp").error.message
    assert editor.scene()[0][3]["Tag"] == ""


def test_an_editor_without_focus_is_woken(editor, attach):
    executor = attach(editor, stall_seconds=5)
    frames = editor.type("blur")["frames"]
    try:
        assert editor.type("show")["frames"] == frames
        assert executor.run('place_object("cube", [0, 0, 0])').ok
        assert executor.run("await Task.Delay(1100); return Scene.Objects.Count;", "csharp").value == 5
    finally:
        editor.type("focus")


def test_args_reach_a_snippet(editor, attach):
    code = 'Scene.Find(Args["name"]).Position = Args["to"].GetValue<Vector3>(); return Args["more"] ?? 1;'
    result = attach(editor).run(code, "csharp", args={"name": "Oak", "to": [1, 2, 3]})
    assert (result.value, editor.scene()[0][3]["Position"]) == (1, [1, 2, 3]), result.text


def test_the_self_test_reports_what_works_and_what_does_not(start_editor):
    editor = start_editor()
    before = editor.scene()
    assert editor.type("selftest")["report"].count("\nok ") == 3
    assert editor.scene() == before
    (editor.project / "fail-rollback").touch()
    report = editor.type("selftest")["report"]
    assert "Sample editor: FAILED" in report and "FAILED  rollback: no rollback today" in report
