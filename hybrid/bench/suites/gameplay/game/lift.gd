extends StaticBody2D

@export var travel := Vector2(300, 0)
@export var seconds := 6.0

var time := 0.0

@onready var home := position


func _process(delta: float) -> void:
	time += delta
	position = home + travel * (0.5 - 0.5 * cos(TAU * time / seconds))
