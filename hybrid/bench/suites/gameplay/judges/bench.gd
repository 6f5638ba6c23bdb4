extends SceneTree
## What the judges share: a stage to build on, a player's inputs, and the faults that they find.
## Its arguments are the seed, the name of the trial, and the file for the faults.

const ACTIONS: PackedStringArray = ["left", "right", "jump", "shoot"]
## Where the player's middle is when it stands on a floor at y = 0.
const STANDING := -16.0

var chance := RandomNumberGenerator.new()
var faults := PackedStringArray()
var stage: Node
var player: CharacterBody2D
var game: Node


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	chance.seed = hash(arguments[0] + arguments[1])
	await process_frame
	game = root.get_node("Game")
	await call(arguments[1])
	FileAccess.open(arguments[2], FileAccess.WRITE).store_string(JSON.stringify(faults))
	quit()


func expect(holds: bool, fault: String) -> void:
	if not holds and fault not in faults:
		faults.append(fault)


## Plays so many frames with these actions down, and all others up.
func hold(actions: Array, frames := 1) -> void:
	for action: String in ACTIONS:
		if (action in actions) != Input.is_action_pressed(action):
			var event := InputEventAction.new()
			event.action = action
			event.pressed = action in actions
			Input.parse_input_event(event)
	Input.flush_buffered_events()
	for _frame: int in frames:
		await process_frame


## Presses a key for one frame.
func tap(code: Key) -> void:
	for pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = code
		event.physical_keycode = code
		event.pressed = pressed
		Input.parse_input_event(event)
		Input.flush_buffered_events()
		if pressed:
			await process_frame


## Starts anew in one of the game's scenes.
func open(path: String) -> void:
	await _show(load(path).instantiate())
	player = get_first_node_in_group("player")
	await hold([], 30)


## Starts anew on a floor that reaches from `left` to `right`, with the player at x = 0.
func arena(left := -2000.0, right := 2000.0) -> void:
	await _show(Node2D.new())
	block(Rect2(left, 0, right - left, 40))
	player = put("player", Vector2(0, STANDING))
	await hold([], 10)


func put(scene: String, at: Vector2, properties := {}) -> Node2D:
	var node: Node2D = load("res://%s.tscn" % scene).instantiate()
	node.position = at
	for key: String in properties:
		node.set(key, properties[key])
	stage.add_child(node)
	return node


func block(box: Rect2) -> void:
	var body := StaticBody2D.new()
	var shape := CollisionShape2D.new()
	shape.shape = RectangleShape2D.new()
	shape.shape.size = box.size
	body.position = box.get_center()
	body.add_child(shape)
	stage.add_child(body)


## How high the player gets within a second of pressing jump.
func jump_height() -> float:
	var from := player.position.y
	var highest := from
	for frame: int in 60:
		await hold(["jump"] if frame < 30 else [])
		highest = minf(highest, player.position.y)
	return from - highest


## What must still work, whatever the task was.
func basics(jump_is_free := false) -> void:
	await arena()
	var coin := put("coin", Vector2(120, STANDING))
	await hold(["right"], 60)
	expect(absf(player.position.x - 240) < 9, "the player no longer runs at 240 pixels a second")
	await hold([], 60)
	expect(game.coins == 1 and not is_instance_valid(coin), "running through a coin no longer takes it")
	expect(jump_is_free or absf(await jump_height() - 77) < 5, "the jump's height has changed")


## Whether some series of jumps gets the player to the goal, in the scene that is open.
func can_reach_goal() -> bool:
	var waiting: Array[Vector2] = [player.position]
	var known: Array[Rect2] = []
	while waiting and known.size() < 12 and not game.won:
		var ledge := _ledge_under(waiting.pop_front())
		if ledge.has_area() and ledge not in known:
			known.append(ledge)
			waiting += await _landings_from(ledge)
	return game.won


func _landings_from(ledge: Rect2) -> Array[Vector2]:
	var landings: Array[Vector2] = []
	for back: float in [-8.0, 14.0, 40.0, 70.0, 100.0]:
		for frames: int in [20, 28, 36, 120]:
			var takeoff := Vector2(maxf(ledge.end.x - back, ledge.position.x), ledge.position.y + STANDING)
			var room := player.global_transform.translated(takeoff - player.position)
			if game.won or player.test_move(room, Vector2.UP, null, 0.001, true):
				continue
			player.position = takeoff
			player.velocity = Vector2.ZERO
			await hold([], 3)
			await hold(["jump", "right"], 2)
			for frame: int in 150:
				await hold(["jump", "right"] if frame < frames else [])
				if player.is_on_floor() or player.position.y > 600:
					break
			if player.is_on_floor():
				landings.append(player.position)
	return landings


func _ledge_under(at: Vector2) -> Rect2:
	var hit := KinematicCollision2D.new()
	if not player.test_move(Transform2D(0, at), Vector2(0, 8), hit):
		return Rect2()
	var shape := hit.get_collider_shape() as CollisionShape2D
	return shape.global_transform * shape.shape.get_rect() if shape else Rect2()


func _show(scene: Node) -> void:
	await hold([])
	if stage:
		stage.free()
	game.coins = 0
	game.won = false
	stage = scene
	root.add_child(stage)
	current_scene = stage
