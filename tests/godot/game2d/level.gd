extends Node2D
## Each mischief is a method, which `later` calls in the middle of a step.

var later := ""


func _ready() -> void:
	print("level ready")
	$Coin.body_entered.connect(_collect)


func _physics_process(_delta: float) -> void:
	if later and $Walker.ticks == 9:
		call(later)


func _collect(_body: Node) -> void:
	Score.points += 1
	$Coin.queue_free()


func fail() -> void:
	get_meta("nothing", 0).explode()


func complain() -> void:
	push_error("The door is locked")


func spin() -> void:
	while true:
		pass


func flood() -> void:
	while true:
		print("again")


func hoard() -> void:
	var heap := []
	while true:
		heap.append("x".repeat(1_000_000))


func crash() -> void:
	OS.crash("on purpose")


func quit() -> void:
	get_tree().quit(3)


func leave_late() -> void:
	await get_tree().create_timer(0).timeout
	get_tree().change_scene_to_file("res://menu.tscn")


func save_game() -> String:
	var before := FileAccess.get_file_as_string("user://save.txt")
	FileAccess.open("user://save.txt", FileAccess.WRITE).store_string("overwritten")
	return before


func spin_after_writing(file: String) -> void:
	FileAccess.open(file, FileAccess.WRITE).close()
	spin()
