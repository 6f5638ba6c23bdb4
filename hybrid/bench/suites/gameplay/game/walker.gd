extends CharacterBody2D

@export var speed := 60.0

var direction := 1.0


func _physics_process(delta: float) -> void:
	velocity = Vector2(direction * speed, velocity.y + 1200.0 * delta)
	move_and_slide()
	if is_on_wall():
		direction = -direction


func hit() -> void:
	queue_free()
