extends Node

var points := 0
var player_name := ""
var first_scene := ""
var window_size := Vector2i.ZERO


func _ready() -> void:
	first_scene = get_tree().current_scene.name
	window_size = get_window().size
