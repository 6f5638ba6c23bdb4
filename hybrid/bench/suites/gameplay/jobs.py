"""What is asked in each task, with a solution, and a plausible attempt that is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

Edit = tuple[str, str, str]
"""A file, a piece of its text, and what takes its place. With no piece, the text is added at the end."""


@dataclass(frozen=True)
class Job:
    name: str
    prompt: str
    solution: Sequence[Edit]
    near_miss: Sequence[Edit]
    level: str = ""
    """A level whose nodes must stay as they are."""
    trial: str = ""
    """The judge's function, if that is not `name`."""


def script_of(edits: Sequence[Edit]) -> str:
    """The edits as a Python script."""
    return f"""\
for path, old, new in {list(edits)!r}:
    if old:
        edit_file(path, old, new)
    else:
        write_file(path, (read_file(path) if find_files(path).total else "") + new, overwrite=True)"""


def _jump(speed: int, gravity: int) -> list[Edit]:
    return [("player.gd", "420.0", f"{speed}.0"), ("player.gd", "1200.0", f"{gravity}.0")]


def _platforms(*places: tuple[int, int]) -> list[Edit]:
    nodes = [
        f'\n[node name="Platform{n}" parent="." instance=ExtResource("platform")]\n'
        f"position = Vector2({x}, {y})\n"
        for n, (x, y) in enumerate(places)
    ]
    file = '[ext_resource type="PackedScene" path="res://platform.tscn" id="platform"]'
    return [("chasm.tscn", "format=3]\n", f"format=3]\n\n{file}"), ("chasm.tscn", "", "".join(nodes))]


def _coyote(after_jump: str) -> list[Edit]:
    grace = "\tgrace = 0.1 if is_on_floor() else grace - delta\n\tif Input.is_action_just_pressed"
    return [
        ("player.gd", "var facing", "var grace := 0.0\nvar facing"),
        (
            "player.gd",
            '\tif Input.is_action_just_pressed("jump") and is_on_floor():',
            f'{grace}("jump") and grace > 0:{after_jump}',
        ),
    ]


def _dash(move: str) -> list[Edit]:
    event = '{\n"deadzone": 0.2,\n"events": [Object(InputEventKey,"device":-1,"physical_keycode":4194325)]\n}'
    logic = f"""\
	since_dash += 1
	if Input.is_action_just_pressed("dash") and since_dash >= 60:
		since_dash = 0
	if since_dash < 12:
		{move}
	move_and_slide()"""
    return [
        ("project.godot", "[input]\n", f"[input]\n\ndash={event}"),
        ("player.gd", "var facing", "var since_dash := 60\nvar facing"),
        ("player.gd", "\tmove_and_slide()", logic),
    ]


def _checkpoint(condition: str) -> list[Edit]:
    scene = """\
[gd_scene format=3]

[ext_resource type="Script" path="res://checkpoint.gd" id="1"]

[sub_resource type="RectangleShape2D" id="shape"]
size = Vector2(24, 48)

[node name="Checkpoint" type="Area2D"]
collision_mask = 2
script = ExtResource("1")

[node name="Shape" type="CollisionShape2D" parent="."]
shape = SubResource("shape")
"""
    script = f"""\
extends Area2D


func _ready() -> void:
	body_entered.connect(_on_body_entered)


func _on_body_entered(body: Node2D) -> void:
	if {condition}:
		body.start = global_position
"""
    return [("checkpoint.gd", "", script), ("checkpoint.tscn", "", scene)]


def _patrol(ahead: str) -> list[Edit]:
    edge = f"is_on_floor() and not test_move(transform.translated(Vector2({ahead}, 0)), Vector2(0, 4))"
    return [("walker.gd", "is_on_wall()", f"is_on_wall() or ({edge})")]


def _pause(mode: str) -> list[Edit]:
    script = f"""

func _enter_tree() -> void:
	process_mode = {mode}


func _input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().paused = not get_tree().paused
		$Paused.visible = get_tree().paused
"""
    label = '\n[node name="Paused" type="Label" parent="Hud"]\nvisible = false\ntext = "Paused"\n'
    return [("hud.gd", "", script), ("level.tscn", "", label)]


_SWEEP = """\
	var to := global_position + Vector2(direction * SPEED * delta, 0)
	var ray := PhysicsRayQueryParameters2D.create(global_position, to, collision_mask)
	var found := get_world_2d().direct_space_state.intersect_ray(ray)
	if found:
		_on_body_entered(found.collider)
	else:
		global_position = to"""
_TAKEN = "\tGame.coins += 1"
_HURT = "func hurt() -> void:"
_SAFE = f"""\
var safe_until := 0


{_HURT}
	if Engine.get_physics_frames() < safe_until:
		return
	safe_until = Engine.get_physics_frames() + 60"""

JOBS = [
    Job(
        "jump",
        "Nobody can finish res://course.tscn. Tune the player's jump_speed and gravity so that the goal "
        "can be reached, but a jump from the ground must still fall short of the top of the Balcony. "
        "Change nothing else, and leave the level as it is.",
        _jump(400, 720),
        _jump(620, 1200),
        level="course.tscn",
    ),
    Job(
        "chasm",
        "Make res://chasm.tscn possible to finish, by adding at most three instances of "
        "res://platform.tscn at their normal size. Change nothing that is there already, and do not "
        "change the player.",
        _platforms((388, -42), (624, -92), (860, -142)),
        _platforms((400, -8), (640, -8), (880, -110)),
        level="chasm.tscn",
    ),
    Job(
        "coyote",
        "Players say that jumps at the very edge of a platform get lost. Let the player jump for 0.1 s "
        "after running off a ledge. The jump must otherwise feel as it does now, and there must be no "
        "double jump.",
        _coyote("\n\t\tgrace = 0.0"),
        _coyote(""),
    ),
    Job(
        "dash",
        'Add a dash, on a new input action "dash" with the Shift key. In 0.2 s it carries the player 150 '
        "pixels in the direction that they face, also from standing. It can be used again one second "
        "after it began. Walls stop it, and running and jumping stay as they are.",
        _dash("velocity.x = facing * 750"),
        _dash("position.x += facing * 12.5; velocity.x = 0; $Shape.disabled = since_dash < 11"),
    ),
    Job(
        "coins",
        "Now and then the coin counter goes up by two for one coin. Find the cause and mend it. A coin "
        "that is taken must still rise and fade as it does now.",
        [("coin.gd", _TAKEN, f"\tbody_entered.disconnect(_on_body_entered)\n{_TAKEN}")],
        [("coin.gd", _TAKEN, f"\tqueue_free()\n{_TAKEN}")],
    ),
    Job(
        "bullets",
        "Shots sometimes fly through thin walls, and sometimes through walkers. Mend that for any level, "
        "and keep the bullets as fast as they are.",
        [("bullet.gd", "\tposition.x += direction * SPEED * delta", _SWEEP)],
        [("bullet.tscn", "Vector2(6, 4)", "Vector2(24, 4)")],
    ),
    Job(
        "checkpoints",
        "Add checkpoints. Make a scene res://checkpoint.tscn, which works wherever an instance is placed "
        "in any level, at the height of the player's middle. After a fall or a death the player comes "
        "back at the checkpoint that they touched last in this level, or else at the start, and keeps "
        "their coins.",
        _checkpoint("true"),
        _checkpoint("global_position.x > body.start.x"),
    ),
    Job(
        "patrol",
        "Walkers stroll off their ledges. In any level, make them turn round at a ledge's end as they do "
        "at a wall, so that they keep walking its whole length.",
        _patrol("direction * 28"),
        _patrol("28"),
    ),
    Job(
        "pause",
        'In res://level.tscn, make Escape pause the game and show a label that says "Paused". Nothing '
        "may move while it is paused. Escape again hides the label and resumes.",
        _pause("PROCESS_MODE_ALWAYS"),
        _pause("PROCESS_MODE_INHERIT"),
        trial="pause_key",
    ),
    Job(
        "lift",
        "The lift slides away from under the player. Make it carry a player who stands on it, in "
        "whatever direction it travels. Its route and its pace, and the properties that set them, must "
        "stay as they are.",
        [
            ("lift.tscn", "StaticBody2D", "AnimatableBody2D"),
            ("lift.gd", "StaticBody2D", "AnimatableBody2D"),
            ("lift.gd", "func _process", "func _physics_process"),
        ],
        [("lift.gd", "func _process", "func _physics_process")],
    ),
    Job(
        "spikes",
        "Spikes take all of the player's health at once. Make a hit cost one point, after which nothing "
        "can hurt the player for one second. A player who stays in the spikes is hit again after that "
        "second.",
        [("player.gd", _HURT, _SAFE)],
        [
            ("spikes.gd", "func _physics_process(_delta: float)", "func _ready()"),
            (
                "spikes.gd",
                "for body: Node2D in get_overlapping_bodies():\n\t\tbody.hurt()",
                "body_entered.connect(func(body: Node2D) -> void: body.hurt())",
            ),
        ],
    ),
]
