extends Area3D

signal collected


func _process(delta: float) -> void:
	rotate_y(3 * delta)


func _on_body_entered(body: Node3D) -> void:
	if body is CharacterBody3D:
		body.coins += 1
		collected.emit()
		set_deferred("monitoring", false)
		var tween := create_tween()
		tween.tween_property(self, "position:y", position.y + 1.2, 0.2).set_ease(Tween.EASE_OUT)
		tween.tween_property(self, "scale", Vector3.ONE * 0.01, 0.12)
		tween.tween_callback(queue_free)
