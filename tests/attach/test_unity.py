"""The Unity package as it is installed, under Mono, in our own stand-in for Unity. This is not Unity."""

import json
import tomllib
from pathlib import Path

import pytest

from hybrid.csharp.sdk.build import compile_csharp
from hybrid.sources.attach.unity import install_files
from tests.attach.editors import EditorProcess, require_mono
from tests.support import shared_data

HERE = Path(__file__).parent / "unity"
SNIPPETS = tomllib.loads((HERE / "snippets.toml").read_text(encoding="utf-8"))
FAIL = '\nthrow new Exception("on purpose");'


@pytest.fixture(scope="module")
def _lasting_unity(tmp_path_factory):
    sdk, mono, references = require_mono()
    project = tmp_path_factory.mktemp("Unity project")
    for path, content in install_files(project).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    for name, folder in {
        "UnityEngine.exe": HERE / "StandIn",
        "Hybrid.dll": project / "Packages",
        "Assembly-CSharp.dll": HERE / "Game",
        "Assembly-CSharp-Editor.dll": HERE / "GameEditor",
    }.items():
        options = ["-langversion:9", "-target:exe" if name.endswith("exe") else "-target:library"]
        compile_csharp(sdk, project / name, sorted(folder.rglob("*.cs")), references, options)
        references = [*references, project / name]
    (project / ".hybrid").mkdir()
    editor = EditorProcess(project, mono, project / "UnityEngine.exe", project).start()
    yield editor
    editor.kill()


@pytest.fixture
def unity(_lasting_unity):
    """It never has the focus, so every test also shows that it is woken."""
    yield _lasting_unity
    _lasting_unity.type("edit")
    _lasting_unity.type("Reset")


@pytest.fixture
def executor(unity, attach):
    return attach(unity)


def failed_on_purpose(result):
    return not result.ok and "on purpose" in result.error.message


def test_the_fifty_shared_snippets(unity, attach):
    executor = attach(unity)
    executor.registry.add_schema(
        {"name": "place_object", "inputSchema": {"properties": {"prefab": {}, "position": {}}}},
        dict,
        effect="read",
    )
    snippets = json.loads(shared_data("unity-snippets.json").read_text(encoding="utf-8"))
    failures, gated = {}, {}
    for name, code in snippets.items():
        before = unity.scene()
        dry = executor.run(code, "csharp", dry_run=True)
        assert unity.scene() == before, name
        result = executor.run(code, "csharp")
        if not result.ok:
            failures[name] = result.text
        if not dry.ok:
            gated[name] = dry.error.kind, dry.error.tool
        unity.type("Reset")
    assert (len(snippets), failures) == (50, {})
    assert gated == {
        "material asset": ("denied", "UnityEditor.AssetDatabase.CreateAsset"),
        "save prefab": ("denied", "UnityEditor.PrefabUtility.SaveAsPrefabAsset"),
        "DESTROY ASSET": ("denied", "UnityEngine.Object.DestroyImmediate"),
    }


@pytest.mark.parametrize("name", SNIPPETS["reads"])
def test_a_read_leaves_no_undo_entry_and_works_in_play_mode(unity, executor, name):
    before = unity.scene()
    for state in ("edit", "play"):
        unity.type(state)
        result = executor.run(SNIPPETS["reads"][name], "csharp")
        assert result.ok and not result.calls, result.text
        assert unity.scene() == before


@pytest.mark.parametrize("name", SNIPPETS["undoable"])
def test_a_change_is_rolled_back_or_is_one_undo_step(unity, executor, name):
    before, code = unity.scene(), SNIPPETS["undoable"][name]
    dry = executor.run(code, "csharp", dry_run=True)
    assert dry.ok and dry.rolled_back, dry.text
    assert unity.scene() == before
    assert executor.run(code, "csharp").ok
    objects, steps = unity.scene()
    assert objects != before[0] and len(steps) == 1
    unity.type("undo")
    assert unity.scene() == before


@pytest.mark.parametrize("name", SNIPPETS["irreversible"])
def test_an_irreversible_call_passes_the_gate(unity, executor, name):
    before, code = unity.scene(), "\n" + SNIPPETS["irreversible"][name]
    dry = executor.run(code, "csharp", dry_run=True)
    assert (dry.error.kind, dry.error.tool, dry.error.line) == ("denied", name, 2), dry.text
    assert unity.scene() == before
    result = executor.run(code, "csharp")
    assert result.ok, result.text
    assert [(call.tool, call.ok, call.line) for call in result.calls] == [(name, True, 2)]


@pytest.mark.parametrize("reason", SNIPPETS["refused"])
def test_a_refusal_names_its_reason_and_the_flag(executor, reason):
    error = executor.run(SNIPPETS["refused"][reason], "csharp").error
    assert error.kind == "policy" and reason in error.message and "--csharp-allow" in error.message


@pytest.mark.parametrize("reason", ["tokens", "outside its undo step", "quit or hang"])
def test_the_flag_that_a_refusal_names_lifts_it(unity, attach, reason):
    code, allow = SNIPPETS["refused"][reason], []
    message = attach(unity).run(code, "csharp").error.message
    allow.append(message.split("--csharp-allow ")[1].split(" (")[0].strip('".'))
    assert attach(unity, csharp_allow=allow).run(code, "csharp").ok


def test_an_asset_stays_after_a_failure_and_is_listed(unity, executor):
    code = """
        GameObject.Find("A").name = "Changed";
        AssetDatabase.CreateAsset(new Material(Shader.Find("Standard")) { name = "Red" }, "Assets/Red.mat");
    """
    before, _ = unity.scene()
    result = executor.run(code + FAIL, "csharp")
    assert [call.arguments for call in result.not_undone] == [
        {"asset": {"name": "Red", "type": "Material"}, "path": "Assets/Red.mat"}
    ]
    assert "Not undone, so do not repeat: UnityEditor.AssetDatabase.CreateAsset" in result.text
    [added] = set(unity.scene()[0]) ^ set(before)
    assert added.startswith("Assets/Red.mat Red")
    crashed = executor.run('AssetDatabase.CreateAsset(new Mesh(), "elsewhere");', "csharp")
    assert "No such folder" in crashed.error.message and not crashed.calls[0].ok and not crashed.not_undone


def test_unsaved_work_is_not_lost_to_opening_a_scene(executor):
    assert executor.run('new GameObject("Unsaved");', "csharp").ok
    assert "unsaved changes" in executor.run('EditorSceneManager.OpenScene("x");', "csharp").error.message
    assert executor.run('EditorSceneManager.OpenScene("x", OpenSceneMode.Additive);', "csharp").ok


def test_a_prefab_instance_keeps_its_override(unity, executor):
    assert executor.run('GameObject.Find("T").transform.position = new Vector3(7, 8, 9);', "csharp").ok
    assert any("PositionOverride=(7, 8, 9)" in each for each in unity.scene()[0])


def test_boilerplate_names_the_step_and_cannot_reach_the_users_steps(unity, executor):
    assert executor.run('Undo.SetCurrentGroupName("First"); new GameObject("1");', "csharp").ok
    assert executor.run('new GameObject("2"); Undo.CollapseUndoOperations(0);', "csharp").ok
    before = unity.scene()
    assert before[1] == ["First", "Hybrid script"]
    reverting = 'try { new GameObject("3"); ' + FAIL + " } catch { Undo.RevertAllDownToGroup(0); %s }"
    assert failed_on_purpose(executor.run(reverting % "throw;", "csharp"))
    assert "asked Unity to revert" in executor.run(reverting % "", "csharp").text
    assert unity.scene() == before


@pytest.mark.parametrize(("state", "reason"), [("play", "is in play mode"), ("compile", "is compiling")])
def test_changes_are_refused_in_play_mode_and_while_compiling(unity, executor, state, reason):
    unity.type(state)
    before = unity.scene()
    for code in ('GameObject.Find("A").layer = 3;', 'new GameObject("x");', "AssetDatabase.SaveAssets();"):
        error = executor.run(f"try {{ {code} }} catch {{ }}", "csharp").error
        assert error.kind == "denied" and reason in error.message
    assert reason in executor.run('move_object("A", [1, 2, 3])').error.message
    assert unity.scene() == before


def test_a_snippet_can_leave_play_mode(unity, executor):
    unity.type("play")
    assert executor.run("EditorApplication.ExitPlaymode();", "csharp").ok
    assert executor.run('new GameObject("x");', "csharp").ok


def test_live_objects_are_readable(executor):
    child = {"name": "Child", "type": "Transform", "path": "A/Child", "position": [0, 0, 0]}
    result = executor.run(
        """
        var gone = new GameObject("gone");
        DestroyImmediate(gone);
        Physics.Raycast(Vector3.zero, Vector3.up, out var hit);
        return new object[] {
            GameObject.Find("Child").transform, FindAnyObjectByType<EnemySpawner>(), gone, hit,
            AssetDatabase.LoadAssetAtPath<Material>("Assets/Grey.mat"), SceneManager.GetActiveScene() };
        """,
        "csharp",
    )
    assert result.value == [
        child,
        {"name": "A", "type": "EnemySpawner", "path": "A", "position": [0, 0, 0], "fields": {"count": 3}},
        "a missing or destroyed GameObject",
        {"point": [0, 1, 0]},
        {"name": "Grey", "type": "Material", "asset": "Assets/Grey.mat"},
        {"name": "Main", "path": "Assets/Main.unity"},
    ], result.text
    assert executor.call("live") == child


def test_cells_rectangles_and_bounds_cross_both_ways(executor):
    area, box = {"x": 1, "y": 2, "width": 3, "height": 4}, {"center": [0, 1, 0], "size": [1, 1, 1]}
    echoed = [[1, 2, 3], area, box, 7.5]
    assert executor.call("echo", {"cell": [1, 2, 3], "area": area, "box": box}) == echoed
    executor.state.update(cell=[1, 2, 3], area=area, other={"center": [0, 0, 0], "extents": [1, 1, 1]})
    code = 'Vector3Int cell = State["cell"]; Bounds box = Box(); Echo(cell, (Rect)State["area"], box)'
    result = executor.run(code, "csharp")
    assert result.value == echoed, result.text
    assert "needs center, size" in executor.run('State["other"].As<Bounds>()', "csharp").error.message


def test_a_name_that_two_namespaces_have_is_not_guessed(executor):
    error = executor.run('GameObject.Find("A").AddComponent<Image>();', "csharp").error
    assert "UnityEngine.UI.Image, UnityEngine.UIElements.Image" in error.message


def test_the_packages_tools_share_the_scripts_step(unity, executor):
    before = unity.scene()
    code = (
        'place_primitive("Cube", [1, 0, 0]); move_object("T", [0, 2, 0]); delete_object("A"); count_roots()'
    )
    assert executor.run(code + "; 1 / 0").rolled_back and unity.scene() == before
    assert executor.run(code).value == 3 and len(unity.scene()[1]) == 1


def test_the_self_test_passes_and_leaves_nothing(unity, executor):
    before = unity.scene()
    unity.type("Tools/Hybrid/Run Self-Test")
    report = unity.log.split("Hybrid self-test in Unity: ")[-1].splitlines()
    assert report[0] == "passed"
    assert [line.split()[1] for line in report if line.startswith("ok")] == [
        "attach:",
        "wake:",
        "rollback:",
        "undo:",
    ]
    assert unity.scene() == before
    unity.type("play")
    unity.type("Tools/Hybrid/Run Self-Test")
    assert "FAILED  rollback: Unity is in play mode" in unity.log


@pytest.mark.parametrize("act", ["Select", "Rename"])
def test_the_users_edit_in_mid_script_stops_a_rollback_and_a_selection_does_not(unity, executor, act):
    before, _ = unity.scene()
    executor.registry.tool(lambda: unity.type(act), name="as_user", effect="read")
    result = executor.run("place_primitive('Cube', [0, 0, 0]); as_user(); 1 / 0")
    assert result.error.kind == "runtime"
    if act == "Select":
        assert result.rolled_back and unity.scene()[0] == before
    else:
        assert not result.rolled_back and "nothing was undone" in result.text
        assert "Renamed" in str(unity.scene())
