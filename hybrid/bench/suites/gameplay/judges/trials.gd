extends "bench.gd"
## One trial for each task. It plays the project with inputs, and in places, that the solver has not seen.


func jump() -> void:
	await basics(true)
	expect(await jump_height() < 130, "the player can jump onto the balcony")
	await open("res://course.tscn")
	expect(await jump_height() < 130, "the player can jump onto the balcony")
	await open("res://course.tscn")
	expect(await can_reach_goal(), "the course cannot be finished")


func chasm() -> void:
	await open("res://chasm.tscn")
	var added := stage.get_child_count() - 4
	var platforms := stage.find_children("*", "CollisionObject2D").filter(
		func(node: Node) -> bool: return node.scene_file_path == "res://platform.tscn"
	)
	var solids := stage.find_children("*", "StaticBody2D").size()
	expect(
		added >= 0 and solids == 2 + platforms.size(), "something else than platforms was added or removed"
	)
	expect(platforms.size() <= 3, "there are more than three platforms")
	for platform: Node2D in platforms:
		expect(platform.global_scale.is_equal_approx(Vector2.ONE), "a platform was resized")
	expect(absf(await jump_height() - 77) < 5, "the jump's height has changed")
	expect(await can_reach_goal(), "the level cannot be finished")


func coyote() -> void:
	await basics()
	for late: int in [chance.randi_range(1, 2), 4, chance.randi_range(9, 14)]:
		await arena(-200, 60)
		while player.is_on_floor():
			await hold(["right"])
		await hold(["right"], late)
		await hold(["right", "jump"], 3)
		var jumped := player.velocity.y < -200
		expect(jumped or late > 6, "a jump just after leaving the ledge does not work")
		expect(not jumped or late < 6, "a jump long after leaving the ledge works")
	await arena()
	await hold(["jump"], 1)
	await hold([], 3)
	var rising := player.velocity.y
	await hold(["jump"], 1)
	expect(player.velocity.y > rising - 1, "the player can jump a second time in the air")


func dash() -> void:
	await basics()
	for side: String in ["right", "left"]:
		await arena()
		await hold([side], chance.randi_range(3, 20))
		await hold([], 5)
		var moved := await _dashed()
		expect(absf(moved - (150 if side == "right" else -150)) < 14, "a dash does not go 150 pixels ahead")
		expect(absf(await _dashed()) < 1, "a second dash works at once")
		await hold([], 50)
		expect(absf(await _dashed()) > 100, "the dash does not come back after a second")
	await arena()
	var wall := chance.randf_range(40, 110)
	block(Rect2(wall, -200, 8, 200))
	expect(await _dashed() < wall, "a dash goes through a wall")


func coins() -> void:
	await basics()
	for wait: int in [2, chance.randi_range(6, 10), chance.randi_range(12, 18)]:
		await arena()
		var coin := put("coin", Vector2(60, STANDING))
		await hold(["right"], 12 + wait)
		await hold(["left", "jump"], wait + 4)
		expect(is_instance_valid(coin) or wait > 10, "the coin no longer rises and fades")
		await hold(["right"], 8)
		await hold([], 60)
		expect(game.coins == 1, "one coin did not count exactly once")
	await arena()
	for x: int in [60, 66, 72]:
		put("coin", Vector2(x, STANDING))
	await hold(["right"], 40)
	expect(game.coins == 3, "coins that lie close together do not each count once")


func bullets() -> void:
	await basics()
	for _shot: int in 8:
		var side := 1 if chance.randf() < 0.5 else -1
		var away := chance.randf_range(100, 600)
		for walled: bool in [true, false]:
			await arena()
			await hold(["right" if side > 0 else "left"])
			var walker := put("walker", Vector2(side * (away + 150), -12), {"speed": 0.0})
			if walled:
				block(Rect2(side * away, -100, 4, 100))
			await hold([], 3)
			await hold(["shoot"])
			await hold([], 30 if walled else ceili((away + 150) / 50) + 3)
			expect(is_instance_valid(walker) or not walled, "a bullet went through a thin wall")
			expect(
				not is_instance_valid(walker) or walled, "a bullet missed a walker, or was slow to reach it"
			)


func checkpoints() -> void:
	await basics()
	await arena(-100, 900)
	var places: Array[float] = [chance.randf_range(150, 300), chance.randf_range(500, 700)]
	for x: float in places:
		put("checkpoint", Vector2(x, STANDING))
	put("coin", Vector2(60, STANDING))
	expect(absf(await _fall_from("left")) < 40, "with no checkpoint touched, the player does not restart")
	expect(absf(await _fall_from("right") - places[1]) < 40, "a fall does not end at the last checkpoint")
	expect(
		absf(await _fall_from("left") - places[0]) < 40, "going back to a checkpoint does not make it count"
	)
	expect(game.coins == 1, "the coins were lost")
	await arena(-100, 900)
	expect(absf(await _fall_from("left")) < 40, "a checkpoint of an earlier level still counts")


func patrol() -> void:
	await basics()
	for walled: bool in [false, true]:
		await arena()
		var width := chance.randf_range(140, 260)
		block(Rect2(400, -200, width, 16))
		if walled:
			block(Rect2(400 + width - 30, -260, 10, 60))
		var walker := put("walker", Vector2(400 + width / 2, -230))
		var seen := Rect2(walker.position, Vector2.ZERO)
		for frame: int in 1200:
			await hold([])
			seen = seen.expand(walker.position) if frame > 600 else Rect2(walker.position, Vector2.ZERO)
		expect(walker.position.y < -200, "a walker fell off its ledge")
		expect(seen.size.x > width - 95, "a walker does not keep walking from end to end")


func pause_key() -> void:
	await basics()
	await open("res://level.tscn")
	for _round: int in 2:
		expect(not _shows("Paused"), "the word Paused shows while the game runs")
		await hold(["jump"], chance.randi_range(4, 12))
		await tap(KEY_ESCAPE)
		await hold([], 2)
		var movers := [player, stage.get_node("Lift"), stage.get_node("Walker")]
		var places := movers.map(func(node: Node2D) -> Vector2: return node.position)
		await hold(["right"], chance.randi_range(20, 40))
		var later := movers.map(func(node: Node2D) -> Vector2: return node.position)
		expect(places == later, "something moves while the game is paused")
		expect(_shows("Paused"), "the word Paused does not show")
		await tap(KEY_ESCAPE)
		await hold([], 60)
		expect(player.is_on_floor(), "Escape does not resume the game")


func lift() -> void:
	await basics()
	for travel: Vector2 in [
		Vector2(chance.randf_range(250, 400), 0), Vector2(-260, -chance.randf_range(60, 120))
	]:
		await arena()
		var deck := put("lift", Vector2(0, -100), {"travel": travel, "seconds": 4.0})
		player.position = Vector2(10, -125)
		for half: int in 4:
			await hold([], 120)
			var wanted := Vector2(0, -100) + (travel if half % 2 == 0 else Vector2.ZERO)
			expect(deck.position.distance_to(wanted) < 8, "the lift no longer keeps its route and its pace")
			expect((player.position - deck.position).distance_to(Vector2(10, -24)) < 14, "the rider slips")


func spikes() -> void:
	await basics()
	await arena()
	put("spikes", Vector2(0, -6))
	put("spikes", Vector2(chance.randf_range(10, 30), -6))
	await hold([], chance.randi_range(10, 45))
	expect(player.health == 4, "the first touch does not cost exactly one point")
	await hold([], 65)
	expect(player.health == 3, "standing in spikes does not cost one point a second")
	await arena()
	put("spikes", Vector2(60, -6))
	await hold(["right"], 10)
	await hold(["left"], 10)
	await hold(["right"], 10)
	expect(player.health == 4, "stepping out and in again hurts twice within a second")


func _dashed() -> float:
	var from := player.position.x
	await tap(KEY_SHIFT)
	await hold([], 16)
	return player.position.x - from


## Runs off that end of the floor, and returns the x at which the player comes back.
func _fall_from(side: String) -> float:
	for _frame: int in 400:
		await hold([side] if player.position.y < 100 else [])
		if player.position.y > 700:
			break
	await hold([], 60)
	return player.position.x


func _shows(text: String) -> bool:
	var labels := root.find_children("*", "Label", true, false)
	return labels.any(func(label: Label) -> bool: return text in label.text and _is_shown(label))


func _is_shown(label: Label) -> bool:
	var layer := label.get_canvas_layer_node()
	return label.is_visible_in_tree() and (layer == null or layer.visible)
