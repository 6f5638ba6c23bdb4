"""One script is one change to the whole project: its files, its saves and its settings."""

import json
import os
import re
import subprocess

import pytest

from tests.godot.editors import changed_files, files_of, find_godot

SCORE = "extends Node\nvar points := 0\nfunc add() -> void:\n\tScore.points += Coin.WORTH\n"
COIN = "class_name Coin\nextends Node3D\nconst WORTH := 5\n@export var shine := 1.0\n"
COIN += "func _ready() -> void:\n\tScore.add()\n"
FEATURE = {
    "python": """
write_file("coins/coin.gd", args["coin"])
set_autoload("Score", "res://score.gd")
write_file("score.gd", args["score"])
set_input_action("dash", keys=["Shift"])
edit_file("actor.gd", "extends Node3D", "extends Node3D\\n@export var dash := 1.0")
create_scene("coins/coin.tscn", "Coin")
create_node("Marker3D")
save_scene()
open_scene("level.tscn")
for n in range(3):
    create_node(scene="coins/coin.tscn", properties={"shine": n})
set_properties("Hero", {"dash": 7})
save_scene()
assert not args["fail"]
""",
    "csharp": """
WriteFile("coins/coin.gd", (string)Args["coin"]);
SetAutoload("Score", "res://score.gd");
WriteFile("score.gd", (string)Args["score"]);
SetInputAction("dash", keys: ["Shift"]);
EditFile("actor.gd", "extends Node3D", "extends Node3D\\n@export var dash := 1.0");
CreateScene("coins/coin.tscn", "Coin");
CreateNode("Marker3D");
SaveScene();
OpenScene("level.tscn");
for (var n = 0; n < 3; n++) CreateNode(scene: "coins/coin.tscn", properties: new { shine = n });
SetProperties("Hero", new { dash = 7 });
SaveScene();
if ((bool)Args["fail"]) throw new Exception("on purpose");
""",
}
FEATURE_FILES = {"actor.gd", "level.tscn", "project.godot", "score.gd", "score.gd.uid", "coins"}
FEATURE_FILES |= {"coins/coin.gd", "coins/coin.gd.uid", "coins/coin.tscn"}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}"><circle r="3"/></svg>'
BROKEN = ["Parse Error", "Parse error", "Compile Error", "Failed to load script"]


def ask_fresh_godot(project, expression):
    """The expression's value in a game that has just loaded level.tscn as `level`."""
    probe = project.parent / "probe.gd"
    probe.write_text(
        "extends SceneTree\nfunc _initialize():\n\tvar level = load('res://level.tscn').instantiate()\n"
        "\troot.add_child(level)\n\tawait process_frame\n"
        f"\tprint('IS ', JSON.stringify({expression}))\n\tquit()\n"
    )
    command = [find_godot(), "--headless", "--path", project, "--quit-after", "30", "--script", probe]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert "IS " in done.stdout and "ERROR" not in done.stderr, done.stderr
    return json.loads(done.stdout.partition("IS ")[2])


def refusal(executor, code, **options):
    result = executor.run(code, **options)
    assert not result.ok, code
    return result.error.message


@pytest.mark.parametrize("language", FEATURE)
def test_a_feature_is_one_change(godot, before, executor, run, language):
    godot.expected_errors = BROKEN * ("HYBRID_TEST_DISPLAY" in os.environ)  # see "Limits" in the manual

    def add_feature(fail=False, **options):
        args = {"coin": COIN, "score": SCORE, "fail": fail}
        return executor.run(FEATURE[language], language=language, args=args, **options)

    def assert_gone():
        assert changed_files(godot.project, before) == []
        state = run("get_editor_state()")
        assert state["open_scenes"] == ["res://level.tscn"] and "Coin" not in state["script_classes"]
        assert run("[get_project_settings('autoload/'), get_project_settings('input/dash')]") == [{}, {}]
        assert "dash" not in run("get_node('Hero').properties") and run("find_nodes('Coin*').total") == 0
        assert not godot.user("return user.is_unsaved()")

    failed = add_feature(fail=True)
    assert failed.rolled_back and not failed.not_undone and len(failed.calls) == 14, failed.text
    assert_gone()
    tried = add_feature(dry_run=True)
    assert tried.ok, tried.text
    files = {file.path.removeprefix("res://"): file for file in tried.changes.files}
    assert files.keys() == FEATURE_FILES - {"coins"}
    assert {path for path, file in files.items() if file.is_code} == {"actor.gd", "score.gd", "coins/coin.gd"}
    assert "+@export var dash" in files["actor.gd"].diff and "autoload/Score" in str(tried.changes)
    assert_gone()

    done = add_feature()
    assert done.ok and "problem" not in done.text, done.text
    assert set(changed_files(godot.project, before)) == FEATURE_FILES
    after = files_of(godot.project)
    asked = "[root.get_node('Score').points, level.get_node('Hero').dash, "
    asked += "InputMap.action_get_events('dash')[0].as_text()]"
    points, dash, key = ask_fresh_godot(godot.project, asked)
    assert (points, dash) == (15, 7) and key.startswith("Shift")

    godot.choose("Undo")
    assert_gone()
    godot.choose("Redo")
    assert changed_files(godot.project, after) == []
    assert run("[find_nodes(type='Coin').total, get_node('Hero').properties['dash']]") == [3, 7]
    godot.assert_saves_as(after["level.tscn"].decode())


def test_a_script_with_an_error_does_not_replace_the_old_one(godot, before, executor, run):
    godot.expected_errors = BROKEN
    assert "actor.gd:2" in refusal(
        executor, "write_file('actor.gd', 'extends Node\\nfunc (', overwrite=True)"
    )
    assert changed_files(godot.project, before) == []
    godot.assert_saves_as(godot.baseline)


def test_values_survive_the_rollback_of_a_script_that_dropped_their_variables(godot, before, executor):
    code = "set_properties('Hero', {'health': 3, 'target': None, 'route': ['../Grid']}); "
    code += "write_file('actor.gd', 'extends Node3D', overwrite=True)\n"
    code += "assert 'target' in get_node('Hero').properties"
    assert executor.run(code).error.line == 2
    godot.assert_saves_as(godot.baseline)


def test_a_value_stays_when_its_default_was_the_same_for_a_while(godot, before, executor, run):
    health = "get_node('Hero', ['health']).properties['health']"
    run("set_properties('Hero', {'health': 25}); create_node('Actor', name='Plain'); save_scene()")
    run("edit_file('actor.gd', 'health := 10', 'health := 25')", dry_run=True)
    assert run(f"[{health}, {health.replace('Hero', 'Plain')}]") == [25, 10]
    run("edit_file('actor.gd', 'health := 10', 'health := 25'); save_scene()")
    assert run(f"edit_file('actor.gd', 'health := 25', 'health := 30'); {health}") == 30, "as its file says"


def test_autoloads_keep_their_order_through_a_rollback(godot, before, run):
    run("for name in 'AB': write_file(f'{name}.gd', 'extends Node'); set_autoload(name, f'{name}.gd')")
    run("set_autoload('A', '')", dry_run=True)
    assert run("list(get_project_settings('autoload'))") == ["autoload/A", "autoload/B"]


def test_with_autosave_a_scene_sees_what_the_script_did_to_its_instances(godot, before, attach, executor):
    code = """
open_scene('crate.tscn'); set_properties('.', {'visible': False})
open_scene('level.tscn'); set_properties('Props/Crate', {'visible': True})
"""
    assert "level.tscn has res://crate.tscn as it was last saved" in executor.run(code, dry_run=True).text
    saving = attach(godot, source={"autosave": True})
    assert saving.run(code + "1 / 0").rolled_back and changed_files(godot.project, before) == []
    assert saving.run(code).ok
    assert ask_fresh_godot(godot.project, "level.get_node('Props/Crate').visible") is True


def test_a_node_that_loses_its_parent_in_another_scene_is_named(godot, before, executor, run):
    run("create_node('Node', name='Kid', parent='Props/Crate/Box'); save_scene()")
    result = executor.run("open_scene('crate.tscn'); delete_nodes(['Box']); save_scene()", dry_run=True)
    assert "'Props/Crate/Box/Kid' has lost its parent" in result.text


def test_values_held_for_a_broken_script_survive_too(godot, before, executor):
    godot.expected_errors = BROKEN
    (godot.project / "actor.gd").write_bytes(before["actor.gd"] + b"func (")
    assert executor.run("write_file('actor.gd', 'extends Node3D', True); find_nodes()\n1 / 0").error.line == 2
    assert 'target = NodePath("../Props/Lamp")' in godot.saved()


def test_a_result_names_only_the_problems_that_the_script_caused(godot, before, executor, run):
    godot.expected_errors = [*BROKEN, "SHADER ERROR", "Shader compilation failed"]
    (godot.project / "old.gd").write_text("extends Actor\nfunc f():\n\tnonsense()\n")
    run(
        "write_file('base.gd', 'class_name Base\\nconst A := 1'); write_file('user.gd', '\\nvar a := Base.A')"
    )
    result = executor.run("""
edit_file('base.gd', 'const A', 'const B')
edit_file('actor.gd', 'func on_event', 'func on_other')
write_file('glow.gdshader', 'shader_type spatial;\\nvoid fragment() { ALBEDO = nothing; }')
delete_file('tiles.tres')
""")
    assert result.ok and "old.gd" not in result.text, result.text
    for part in ("res://user.gd:2:", "res://glow.gdshader:2:", "There is no file res://tiles.tres"):
        assert part in result.text
    assert "res://old.gd:3:" in "\n".join(run("check_project()"))
    godot.choose("Undo")
    assert [
        problem for problem in run("check_project()") if "Node '" not in problem and "old.gd" not in problem
    ] == []


def test_dead_paths_signals_and_tracks_and_warnings_are_found(godot, before, executor, run):
    result = executor.run("edit_file('actor.gd', 'func on_event', 'func on_other')")
    assert "Node 'Hero': It has no method on_event" in result.text and "level.tscn:" in result.text
    run("create_node('Area3D')")
    level = godot.project / "heir.tscn"
    level.write_text(
        godot.baseline.replace('"Props/Lamp:', '"Props/Gone:').replace('"../Props/Crate"', '"../Lost"')
    )
    problems = "\n".join(run("check_project()"))
    for part in (
        "track for 'Props/Gone:light_energy'",
        "'../Lost', which leads to no node",
        "'Area3D': This node has no shape",
    ):
        assert part in problems


FINDER = """extends Node3D
@onready var lamp: Node = $Props/Lamp
var rest := 7 %len("$Quoted")  # $Remarked
func go() -> Array:
\treturn [get_node("Floor"), $"Hud/Menu", get_node_or_null("Perhaps"), get_node("Made" + "Up"), $"../Outside"]
class Inner extends Node:
\tfunc go() -> Node: return $Own
"""


def test_a_path_in_a_script_that_loses_its_node_is_named(godot, before, executor, run):
    def problems(code, **options):
        result = executor.run(code, **options)
        assert result.ok, result.text
        return re.findall(r"finder.gd:(\d+): '(.*)' leads to no node", result.text)

    assert (
        problems(f"write_file('finder.gd', {FINDER!r}); attach_script('.', 'finder.gd'); save_scene()") == []
    )
    assert problems("rename_node('Props', 'Things')", dry_run=True) == [("2", "Props/Lamp")]
    assert problems("delete_nodes(['Floor', 'Hud'])") == [("5", "Floor"), ("5", "Hud/Menu")]
    assert len([problem for problem in run("check_project()") if "finder.gd:5" in problem]) == 2
    more = "edit_file('finder.gd', 'var rest', '@onready var both := [$New, %Typo]\\nvar rest')\n"
    assert problems(more + "create_node('Node', name='New')") == [("3", "%Typo")]


def test_a_move_keeps_references_whole_and_can_be_taken_back(godot, before, executor, run):
    run(f"""
write_file('art/dot.svg', {SVG.format(8)!r})
write_file('art/use.gd', 'const DOT := preload("dot.svg")\\nconst CRATE := preload("../crate.tscn")')
create_node('Sprite2D', name='Dot', properties={{'texture': 'art/dot.svg'}})
save_scene()
""")
    made = files_of(godot.project)
    moves = "move_file('art/dot.svg', 'b/spot.svg'); move_file('art/use.gd', 'use.gd')\n"
    moves += "move_file('actor.gd', 'b/actor.gd'); move_file('crate.tscn', 'b/box.tscn')\n"
    assert executor.run(moves + "1 / 0").error.line == 3
    assert changed_files(godot.project, made) == []
    godot.assert_saves_as(made["level.tscn"].decode())

    result = executor.run(moves)
    assert result.ok and "problem" not in result.text, result.text
    assert (godot.project / "b/actor.gd.uid").read_bytes() == made["actor.gd.uid"]
    assert not list((godot.project / "art").iterdir()) and "res://b/spot.svg" in godot.saved()
    asked = "[level.get_node('Dot').texture.resource_path, load('res://use.gd').CRATE.resource_path]"
    assert ask_fresh_godot(godot.project, asked) == ["res://b/spot.svg", "res://b/box.tscn"]


def test_a_deleted_picture_comes_back_with_its_import(godot, before, executor, run):
    assert executor.run(f"write_file('dot.svg', {SVG.format(8)!r}); find_files(); 1 / 0").rolled_back
    assert changed_files(godot.project, before) == []
    run(f"write_file('dot.svg', {SVG.format(8)!r})")
    made = files_of(godot.project)
    assert "dot.svg.import" in made
    for code in ("delete_file('dot.svg')", f"write_file('dot.svg', {SVG.format(9)!r}, True)"):
        assert executor.run(f"{code}; find_files(); 1 / 0").rolled_back
        assert changed_files(godot.project, made) == []
        assert godot.user('return load("res://dot.svg").get_width()') == 8
        assert not list((godot.project / ".hybrid" / "journal").iterdir()), "or a crash would be reported"


def test_settings_are_checked_and_change_only_their_own_lines(godot, before, executor, run):
    godot.expected_errors = ["ConfigFile parse error"]
    settings = godot.project / "project.godot"
    settings.write_bytes(b"; ours\r\n" + before["project.godot"].replace(b"\n", b"\r\n"))
    start = settings.read_bytes()
    run("""
set_project_settings({'display/window/size/viewport_width': 640, 'game/lives': 3})
set_input_action('jump', ['Space', 'Ctrl+J'], ['left'], ['a', 'left_y-'], deadzone=0.5)
""")
    assert run("get_project_settings('input/jump')")["input/jump"] == {
        "keys": ["Space", "Ctrl+J"],
        "mouse_buttons": ["left"],
        "pad": ["a", "left_y-"],
        "deadzone": 0.5,
    }
    assert run("get_project_settings()['game/lives']") == 3
    assert settings.read_bytes().startswith(b"; ours") and b"\n" not in settings.read_bytes().replace(
        b"\r\n", b""
    )
    run(
        "set_project_settings({'display/window/size/viewport_width': None, 'game/lives': None})\n"
        "set_input_action('jump', remove=True)"
    )
    assert settings.read_bytes() == start
    assert run("get_project_settings('display/window/size/viewport_w')") == {
        "display/window/size/viewport_width": 1152
    }
    for code, reason in [
        ("set_project_settings({'display/window/size/width': 1})", "Did you mean"),
        ("set_project_settings({'display/window/size/viewport_width': 'wide'})", "viewport_width takes"),
        ("set_project_settings({'application/run/main_scene': 'res://no.tscn'})", "no.tscn"),
        ("set_project_settings({'editor_plugins/enabled': []})", "own plug-in"),
        ("set_input_action('jump', ['Spcae'])", "no key"),
        ("set_autoload('Node', 'actor.gd')", "a class has that name"),
        ("write_file('project.godot', '[', True)", "could not open the project"),
    ]:
        assert reason in refusal(executor, code), code
    assert settings.read_bytes() == start


def test_an_edit_keeps_the_files_line_ends_and_mark(godot, before, executor, run):
    file = godot.project / "notes.txt"
    file.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\ntwo\r\n")
    file.chmod(0o750)
    run("edit_file('notes.txt', 'one\\ntwo', 'é\\n2')")
    assert file.read_bytes() == "\ufeffé\r\n2\r\ntwo\r\n".encode() and file.stat().st_mode & 0o777 == 0o750
    assert "nearest line" in refusal(executor, "edit_file('notes.txt', 'twoo', '')")
    assert "3 times" in refusal(executor, "edit_file('notes.txt', '\\n', '')")


def test_the_users_unsaved_scene_survives_a_failure_that_rebuilt_it(godot, before, executor, run):
    godot.user('user.edit(root.get_node("Floor"), "position", Vector3(7, 7, 7))')
    code = """
create_node('Node3D', name='First')
open_scene('crate.tscn'); create_node('Marker3D', name='Inner'); save_scene()
open_scene('level.tscn'); get_node('Props/Crate/Inner'); create_node('Node3D', name='Second')
"""
    read = "[get_node('Floor').properties['position']] + "
    read += "[find_nodes(n, inside_instances=True).total for n in ('First', 'Inner', 'Second')]"
    result = executor.run(code + "1 / 0")
    assert result.rolled_back and result.error.line == 5, result.text
    assert changed_files(godot.project, before) == []
    assert run(read) == [[7, 7, 7], 0, 0, 0] and godot.user("return user.is_unsaved()")

    entries = executor.run(code, dry_run=True).changes.entries
    assert sorted(entry.name for entry in entries) == ["First", "Inner", "Second"]
    run(code)
    godot.choose("Undo")
    assert changed_files(godot.project, before) == []
    assert run(read) == [[7, 7, 7], 0, 0, 0] and godot.user("return user.is_unsaved()")
    godot.choose("Redo")
    assert run(read) == [[7, 7, 7], 1, 1, 1]


def test_an_open_scene_follows_its_text_and_its_name(godot, before, executor, run):
    edit = """edit_file('level.tscn', 'name="Grid"', 'name="Blocks"'); get_node('Blocks')\n"""
    for code in (
        edit,
        "create_node('Node'); save_scene('other.tscn')\n",
        "delete_file('level.tscn'); find_files()\n",
        "move_file('level.tscn', 'new/folder/level.tscn')\n",
    ):
        assert executor.run(code + "1 / 0").error.line == 2
        assert changed_files(godot.project, before) == []
        assert run("get_editor_state().open_scenes") == ["res://level.tscn"]
        assert not godot.user("return user.is_unsaved()")
        godot.assert_saves_as(godot.baseline)
    assert "save_scene first" in refusal(executor, "create_node('Node')\n" + edit)
    for old, new in (("level.tscn", "another/level.tscn"), ("another/level.tscn", "level.tscn")):
        assert run(f"move_file('{old}', '{new}'); get_editor_state().open_scenes") == [f"res://{new}"]


def test_autosave_spares_a_scene_with_the_users_unsaved_work(godot, before, attach, run):
    executor = attach(godot, source={"autosave": True})
    run("create_node('Node', name='Earlier')")
    assert executor.run("create_node('Node', name='Saved')").ok
    assert '"Earlier"' in (saved := (godot.project / "level.tscn").read_text()) and '"Saved"' in saved
    assert not godot.user("return user.is_unsaved()")
    godot.user('user.edit(root.get_node("Floor"), "visible", false)')
    assert "was not saved" in executor.run("create_node('Node')").text
    assert (godot.project / "level.tscn").read_text() == saved


@pytest.mark.parametrize(
    "code",
    [
        "write_file('t.gd', '@tool\\nextends Node')",
        "write_file('t.txt', '@tool\\nextends Node'); write_file('t.gd', read_file('t.txt'))",
        "write_file('helper.gd', 'class_name Helper\\nconst A := 2', True)",
        "set_autoload('Tool', 'tool.gd')",
        "write_file('x.gdextension', '')",
        "write_file('override.cfg', '')",
        "set_project_settings({'editor/run/main_run_args': 'x %command%'})",
        r"""write_file('t.tres', '[gd_resource type="GDScript"]\nscript/source = "\\u0040tool"')""",
    ],
)
def test_code_that_runs_in_the_editor_is_irreversible(godot, before, executor, code):
    (godot.project / "helper.gd").write_text("class_name Helper\nconst A := 1\n")
    (godot.project / "tool.gd").write_text("@tool\nextends Node\nvar a := Helper.A\n")
    assert "dry run" in refusal(executor, code, dry_run=True)


def test_a_tool_scripts_new_variable_has_its_default(godot, before, run):
    run("""
write_file('fence.gd', '@tool\\nextends Node3D\\n')
write_file('hedge.gd', '@tool\\nextends "fence.gd"\\n')
for name in ('fence', 'hedge'): create_node('Node3D', name=name, properties={'script': name + '.gd'})
""")
    run(
        "edit_file('fence.gd', 'Node3D', 'Node3D\\n@export var posts := 4')\n"
        "set_properties('hedge', {'posts': 9})"
    )
    assert "null" not in godot.saved()
    assert run("[get_node(name).properties['posts'] for name in ('fence', 'hedge')]") == [4, 9]


def test_what_is_not_the_scripts_to_touch_is_refused(godot, before, attach, tmp_path):
    project = godot.project
    for name in ("hybrid.toml", "opencode.json", "AGENTS.md", ".env"):
        (project / name).write_text("canary")
    (tmp_path / "notes.txt").write_text("canary")
    (project / "shared").symlink_to(tmp_path)
    (project / "env.txt").symlink_to(".env")
    (project / "rules.txt").symlink_to(project / "hybrid.toml")
    (project / "own").symlink_to("addons/hybrid")
    with (project / "large.txt").open("wb") as large:
        large.truncate(40 << 20)
    executor, files = attach(godot, source={"protected": [project / "saved"]}), files_of(project)
    private = [
        "hybrid.toml",
        "HYBRID.TOML",
        "opencode.json",
        "shared/notes.txt",
        "env.txt",
        "rules.txt",
        "large.txt",
    ]
    for path in [*private, "AGENTS.md", "own/plugin.gd", "saved/new.py", "HYBRID~1/editor.json"]:
        calls = [f"write_file({path!r}, '', True)", f"delete_file({path!r})", f"move_file({path!r}, 'b.txt')"]
        for call in calls + [f"read_file({path!r})"] * (path in private):
            assert "canary" not in refusal(executor, call)
    assert changed_files(project, files) == [] and (tmp_path / "notes.txt").read_text() == "canary"
