extends Control


func _ready() -> void:
	$Buttons/Play.pressed.connect($Panel.show)
	$Buttons/Quit.pressed.connect($Dialog.popup_centered)
	$Dialog.confirmed.connect(get_tree().quit.bind(3))
	$Dialog.get_ok_button().name = "Yes"
	%Go.pressed.connect(_go)


func _go() -> void:
	Score.player_name = %Name.text
	get_tree().change_scene_to_file("res://level.tscn")
