extends Node

var points := 0
var player_name := ""
var first_scene := ""


func _ready() -> void:
	first_scene = get_tree().current_scene.name
