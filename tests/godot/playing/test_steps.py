"""A script steps a game, gives it input, looks at it and hears of its errors."""

import pytest

from hybrid.sources.attach.godot.playing import process
from tests.godot.games import GAME_2D, LEVEL


def test_time_moves_only_in_steps_and_input_counts_from_the_first_frame(run):
    steps = run(f"""{LEVEL}
watch = ["Walker:ticks", "Walker:position:x", "Walker:jumps", "Walker:jumps_in_process"]
both = ["right", "jump"]
moves = [(0, []), (1, both), (9, both), (5, []), (1, ["jump"]), (10, {{"right": 0.5}})]
steps = [step_game(frames, hold, watch) for frames, hold in moves]
[[step.frame, *(round(step.values[key], 3) for key in watch)] for step in steps]""")
    assert steps == [
        [0, 0, 20, 0, 0],
        [1, 1, 21, 1, 1],
        [10, 10, 30, 1, 1],
        [15, 15, 30, 1, 1],
        [16, 16, 30, 2, 2],
        [26, 26, 35, 2, 2],
    ]


def test_autoloads_find_the_scene_and_the_window_as_in_a_usual_start(run):
    found = run(LEVEL + 'get_game_node("/root/Score").properties')
    assert (found["first_scene"], found["window_size"]) == ("Level", [640, 360])


def test_keys_mouse_and_pad_reach_the_game_as_a_players_do(run):
    *values, events = run(f"""{LEVEL}
x = "Walker:position:x"
found = [step_game(10, ["key:D"], [x]).values[x]]
found.append(step_game(10, {{"pad:left_x": -1, "pad:a": 1}}, [x]).values[x])
watch = ["Walker:jumps", "Walker:pointer", "Walker:events"]
step = step_game(1, ["key:Ctrl", "mouse:right"], watch, mouse=[50, 60])
found + list(step["values"].values())""")
    assert values == [30, 20, 1, [50, 60]]
    assert events[0] == "D" and events[-1] == "Ctrl+Right Mouse Button"


MENU = {
    "python": """
assert start_game().scene == "res://menu.tscn"
click_in_game("Buttons/Play")
click_in_game("%Name")
type_in_game("Zoë x\\b7")
scene = click_in_game("%Go").scene
step = step_game(90, hold=["right"], watch=["/root/Score:player_name", "/root/Score:points"])
[scene, step.values["/root/Score:player_name"], step.values["/root/Score:points"]]""",
    "csharp": """
StartGame();
ClickInGame("Buttons/Play");
ClickInGame("%Name");
TypeInGame("Zoë x\\b7");
var scene = ClickInGame("%Go").Scene;
StepGame(1, hold: new { right = 0.5 });
var step = StepGame(90, hold: ["right"], watch: ["/root/Score:player_name", "/root/Score:points"]);
int points = step.Values["/root/Score:points"];
return new object[] { scene, step.Values["/root/Score:player_name"], points };""",
}


@pytest.mark.parametrize("language", MENU)
def test_a_script_clicks_through_a_menu_and_follows_the_change_of_scene(run, language):
    assert run(MENU[language], language=language) == ["res://level.tscn", "Zoë 7", 1]


def test_a_click_that_a_player_could_not_make_says_why(run):
    reasons = run("""
def refusal(path):
    try:
        click_in_game(path)
    except ToolError as error:
        return str(error)
start_game()
reasons = [refusal("%Go"), refusal("Buttons/Load"), refusal("Far"), refusal("Play")]
click_in_game("Buttons/Quit")
reasons.append(refusal("Buttons/Play"))
step_game(1, ["key:Escape"])
click_in_game("Buttons/Play")
reasons.append(refusal("Buttons/Quit"))
set_game_properties("Panel", {"visible": False})
click_in_game("Buttons/Quit")
reasons + [refusal(find_game_nodes("Yes").nodes[0].path)]""")
    assert reasons == [
        "'%Go' cannot be clicked, because it is hidden.",
        "'Buttons/Load' cannot be clicked, because it is disabled.",
        "'Far' cannot be clicked, because it is outside the screen, or outside the control that clips it.",
        "The game has no node 'Play'. Did you mean 'Buttons/Play'?",
        "'Buttons/Play' cannot be clicked, because 'Dialog' covers it.",
        "'Buttons/Quit' cannot be clicked, because 'Panel' covers it.",
        "The game quit in frame 20, with status 3.",
    ]


def test_looking_and_arranging(run):
    found = run(f"""{LEVEL}
listen_to_game(["Walker:jumped", "Co*:body_entered"])
hit = raycast_in_game([20, 90], [400, 90], ignore=["Walker"])
set_game_properties("Walker", {{"position:x": 70, "home": [1, 2], "speed": 120}})
step = step_game(10, ["jump", "right"], ["Coin:position", "Walker:home"])
{{
    "hit": hit,
    "signals": [[s.frame, s.node, s.name, s.arguments] for s in step.signals],
    "values": step.values,
    "heroes": find_game_nodes(group="heroes", properties=["speed"]),
    "variables": [get_game_node("Walker").properties[name] for name in ("jumps", "visible")],
    "distance": call_game_method("Walker", "distance_to", [[90, 80]]),
    "log": read_game_log(),
    "stats": get_game_stats(),
}}""")
    assert found.pop("hit") == {"path": "Wall", "position": [290, 90], "normal": [-1, 0], "distance": 270}
    jumped, entered = found.pop("signals")
    assert (jumped, entered[1:]) == ([2, "Walker", "jumped", [1]], ["Coin", "body_entered", ["Walker"]])
    stats = found.pop("stats")
    assert stats["frames"] == 11 and 0 < stats["mean_ms"] <= stats["worst_ms"] and stats["nodes"] == 8
    walker = {"path": "Walker", "name": "Walker", "type": "CharacterBody2D", "properties": {"speed": 120}}
    assert found == {
        "values": {"Coin:position": None, "Walker:home": [1, 2]},
        "heroes": {"total": 1, "nodes": [walker]},
        "variables": [1, True],
        "distance": 10,
        "log": [{"frame": 0, "level": "info", "text": "level ready", "place": ""}],
    }


MISTAKES = {
    'step_game(1, ["rigth"])': "no action 'rigth'. Did you mean 'right'? Its actions are: right,",
    'step_game(1, ["key:Ctrl+S"])': "'key:Ctrl+S' is no key. Hold each by itself",
    'step_game(1, {"jump": 2})': "The strength of 'jump' must be from 0 to 1.",
    'step_game(0, ["jump"])': "Input needs at least one frame.",
    'step_game(1, watch=["Walkr:position"])': "The game has no node 'Walkr'. Did you mean 'Walker'?",
    'step_game(1, watch=["Level/Walker:position"])': "Paths start below the scene's root",
    'step_game(1, watch=["Walker:positon"])': "has no property 'positon'. Did you mean 'position'?",
    'step_game(1, watch=["Walker:position:z"])': "The Vector2 has no property 'z'.",
    'step_game(1, watch=["Walker:is_on_floor"])': "It is a method: use call_game_method.",
    'step_game(1, watch=["Walker"])': 'is written "NODE:property"',
    'listen_to_game(["Walker:jumpd"])': "has no signal 'jumpd'. Did you mean 'jumped'?",
    'set_game_properties("Walker", {"position": 3})': "Vector2: [x, y]",
    'set_game_properties("Walker", {"script:source_code": ""})': "A script cannot be changed",
    'set_game_properties("Walker", {"script": {"type": "GDScript"}})': "the path of a node, or of a resource",
    'call_game_method("Walker", "distance_to")': "distance_to takes (point), but got 0 arguments.",
    'call_game_method("Walker", "set_indexed", ["script:source_code", ""])': "set_indexed is not offered",
    'click_in_game("Walker")': "'Walker' is a CharacterBody2D, not a Control.",
    "raycast_in_game([0, 0], [1, 2, 3])": "target takes Vector2",
    "capture_game()": "Godot is running with no display",
    'start_game("res://score.gd")': "res://score.gd is not a scene.",
    "step_game()": "No game is running. Call start_game first",
}


def test_each_mistake_is_named(run):
    attempts = (
        f"try:\n    {call}\nexcept ToolError as error:\n    said[{call!r}] = str(error)\n"
        for call in MISTAKES
    )
    said = run(f"said = {{}}\n{LEVEL}{''.join(attempts)}said")
    assert {call: said.get(call) for call, text in MISTAKES.items() if text not in said.get(call, "")} == {}


def place_of(text):
    lines = (GAME_2D / "level.gd").read_text().splitlines()
    return f"res://level.gd:{next(number for number, line in enumerate(lines, 1) if text in line)}"


def mischief(name, start=LEVEL):
    return f'{start}set_game_properties(".", {{"later": "{name}"}})\nstep_game(60)\n'


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fail", f"The game had an error in frame 10, at {place_of('explode')}: Invalid call"),
        ("complain", f"The game had an error in frame 10, at {place_of('locked')}: The door is locked"),
        ("quit", "The game quit in frame 10, with status 3."),
        ("crash", f"The game crashed in frame 10, at {place_of('OS.crash')}."),
        ("spin", "as in an endless loop"),
        ("flood", 'The game was ended in frame 10, for a flood of output. The last was "again".'),
        ("hoard", "because it took more than 600 MB of memory"),
    ],
)
def test_a_game_that_misbehaves_fails_the_script_with_the_cause(godot, executor, monkeypatch, name, message):
    monkeypatch.setattr(process, "MOST_MEMORY_MB", 600)
    monkeypatch.setattr(process, "LONGEST_FRAME_SECONDS", 1 if name == "spin" else 10)
    result = executor.run('create_node("Node2D", name="Extra")\n' + mischief(name))
    assert message in result.error.message
    assert name != "spin" or "in frame 10, at res://level.gd:" in result.error.message
    assert result.rolled_back and not godot.user('return root.has_node("Extra")')


def test_an_expected_error_is_only_logged(run):
    code = mischief("complain", 'start_game("res://level.tscn", expect_errors=["is locked"])\n')
    assert run(code + "[step_game(0).frame, read_game_log(since_frame=1)[0].level]") == [60, "error"]


def test_a_scene_that_changes_at_the_end_of_a_step_is_there_afterwards(run):
    code = f'{LEVEL}call_game_method(".", "leave_late")\nstep_game(1, watch=["Buttons:visible"])'
    assert run(code) == {
        "frame": 2,
        "scene": "res://menu.tscn",
        "values": {"Buttons:visible": True},
        "signals": [],
    }


def test_a_broken_script_fails_the_start_with_its_line(godot, fails):
    (godot.project / "broken.gd").write_text("extends Node\nvar a = = 1\n")
    scene = '[gd_scene format=3]\n[ext_resource type="Script" path="res://broken.gd" id="1"]\n'
    (godot.project / "broken.tscn").write_text(
        scene + '[node name="A" type="Node"]\nscript = ExtResource("1")\n'
    )
    try:
        assert "as it started, at res://broken.gd:2: Parse Error" in fails('start_game("res://broken.tscn")')
    finally:
        for file in godot.project.glob("broken.*"):
            file.unlink()


def test_a_main_scene_that_is_not_there_is_named(executor):
    code = 'set_project_settings({"application/run/main_scene": "uid://c50snxy83byec"}); start_game()'
    assert "No file of the project has the id uid://c50snxy83byec" in executor.run(code).text


def test_the_seed_decides_the_random_numbers(run):
    luck = run("""
def luck(seed):
    start_game("res://level.tscn", seed)
    return step_game(5, watch=["Walker:luck"]).values["Walker:luck"]
[luck(1), luck(1), luck(2)]""")
    assert luck[0] == luck[1] != luck[2]


def test_the_time_limit_ends_a_long_step(godot, attach):
    result = attach(godot, limits={"seconds": 2}).run(mischief("spin"))
    assert result.error.kind == "limit"
