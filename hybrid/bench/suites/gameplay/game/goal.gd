extends Area2D


func _ready() -> void:
	body_entered.connect(func(_body: Node2D) -> void: Game.won = true)
