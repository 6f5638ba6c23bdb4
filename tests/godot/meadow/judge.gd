extends SceneTree
## Plays the level for half a second, and prints what a player would meet in it.


func _initialize() -> void:
	var level: Node2D = load(OS.get_cmdline_user_args()[0]).instantiate()
	root.add_child(level)
	var look: AnimatedSprite2D = level.get_node("Slime/Look")
	for _frame: int in 30:
		await physics_frame
	var map := level.get_world_2d().navigation_map
	var deadline := Time.get_ticks_msec() + 60_000
	while Time.get_ticks_msec() < deadline and _way(map).is_empty():  # threads build the map
		await physics_frame
	var slime: CharacterBody2D = level.get_node("Slime")
	var walls: TileMapLayer = level.get_node("Walls")
	var button: Button = level.get_node("Hud/Menu/Play")
	var frames := look.sprite_frames
	var corner := walls.get_cell_atlas_coords(Vector2i.ZERO)
	var last: Vector2 = frames.get_frame_texture("hop", 3).region.position
	var found := {
		"corner tile": [corner.x, corner.y],
		"damage": walls.get_cell_tile_data(Vector2i.ZERO).get_custom_data("damage"),
		"wall at": roundi(slime.move_and_collide(Vector2(-100, 0)).get_position().x),
		"frames": [frames.get_frame_count("idle"), frames.get_frame_count("hop")],
		"last frame at": [last.x, last.y],
		"frame moves": look.is_playing() and look.animation == "hop",
		"coin moves": level.get_node("Coin").position.x == 500,
		"button color": "#" + button.get_theme_color("font_color").to_html(false),
		"button corners": button.get_theme_stylebox("normal").corner_radius_top_left,
		"glow": look.material.get_shader_parameter("glow"),
		"way avoids the wall": Array(_way(map)).any(func(point: Vector2) -> bool: return point.y > 256),
	}
	print(JSON.stringify(found))
	quit()


func _way(map: RID) -> PackedVector2Array:
	if NavigationServer2D.map_get_iteration_id(map) == 0:
		return []
	return NavigationServer2D.map_get_path(map, Vector2(200, 100), Vector2(500, 100), true)
