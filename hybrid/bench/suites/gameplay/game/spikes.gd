extends Area2D


func _physics_process(_delta: float) -> void:
	for body: Node2D in get_overlapping_bodies():
		body.hurt()
