extends StaticBody3D


func _on_flag_body_entered(body: Node3D) -> void:
	if body is CharacterBody3D and not body.has_won:
		body.has_won = true
		$Confetti.emitting = true
