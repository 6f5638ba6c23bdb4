@tool
extends Node2D

static var readied := 0

@export var radius := 1.0


func _ready() -> void:
	readied += 1


func _draw() -> void:
	draw_circle(Vector2.ZERO, radius, Color.MAGENTA)
