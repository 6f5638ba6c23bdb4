extends CharacterBody3D

@export var speed := 4.5
@export var jump_speed := 9.5
@export var gravity := 25.0

var coins := 0
var has_won := false

@onready var _model: Node3D = $Model
@onready var _animation: AnimationPlayer = $Model/AnimationPlayer


func _physics_process(delta: float) -> void:
	var wish := Vector2.ZERO if has_won else Input.get_vector("left", "right", "forward", "back")
	velocity = Vector3(wish.x * speed, velocity.y - gravity * delta, wish.y * speed)
	if is_on_floor() and (has_won or Input.is_action_just_pressed("jump")):
		velocity.y = jump_speed * (0.6 if has_won else 1.0)
		_model.scale = Vector3(0.7, 1.35, 0.7)
	move_and_slide()
	if wish or has_won:
		_model.rotation.y = lerp_angle(_model.rotation.y, atan2(wish.x, wish.y), 14 * delta)
	_model.scale = _model.scale.lerp(Vector3.ONE, 10 * delta)
	_animation.play("jump" if not is_on_floor() else "walk" if wish else "idle", 0.1)
