extends Area2D

const SPEED := 3000.0

var direction := 1.0
var seconds_left := 0.5


func _ready() -> void:
	body_entered.connect(_on_body_entered)


func _physics_process(delta: float) -> void:
	position.x += direction * SPEED * delta
	seconds_left -= delta
	if seconds_left <= 0:
		queue_free()


func _on_body_entered(body: Node2D) -> void:
	if body.has_method("hit"):
		body.hit()
	queue_free()
