extends CharacterBody2D

signal jumped(count: int)

@export var speed := 60.0

var ticks := 0
var jumps := 0
var jumps_in_process := 0
var luck := 0.0
var pointer := Vector2.ZERO
var home = Vector2.ZERO
var events: Array[String] = []


func _physics_process(_delta: float) -> void:
	ticks += 1
	luck += randf()
	if Input.is_action_just_pressed("jump"):
		jumps += 1
		jumped.emit(jumps)
	velocity.x = Input.get_axis("left", "right") * speed
	move_and_slide()


func _process(_delta: float) -> void:
	jumps_in_process += int(Input.is_action_just_pressed("jump"))


func _input(event: InputEvent) -> void:
	if event is InputEventMouse:
		pointer = event.position
	if event.is_pressed():
		events.append(event.as_text())


func distance_to(point: Vector2) -> float:
	return position.distance_to(point)


func clock() -> int:
	return Time.get_ticks_usec()


func capture_mouse() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func mouse_mode() -> int:
	return Input.mouse_mode
