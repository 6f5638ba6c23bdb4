extends RefCounted
## The requests in which time passes. Each answers with the game's state afterwards.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClock := preload("clock.gd")
const HyInput := preload("input.gd")
const HyProblem := preload("../problem.gd")
const HyScene := preload("scene.gd")

var _tree: SceneTree
var _clock: HyClock
var _scene: HyScene
var _input: HyInput


func _init(tree: SceneTree) -> void:
	_tree = tree
	_clock = tree.part("clock")
	_scene = tree.part("scene")
	_input = HyInput.new(tree.root)


func step(frames: int, hold: Dictionary, mouse: Variant, watch: Array) -> Variant:
	_scene.notice(watch)
	if frames > 0 and not _input.hold(hold, mouse):
		return null
	return await _finish(frames, watch)


## Godot lays controls out, builds tile maps' collision and draws 2D nodes only in the first frame.
func warm_up() -> void:
	await _clock.advance(1 - _clock.frame)


func click(path: String, button: String) -> Variant:
	var control := _scene.find(path, "Control") as Control
	if control == null:
		return null
	await warm_up()
	if not _may_click(control, path):
		return null
	_input.move_to(_middle_of(control))
	if not await _clock.advance(1) or not _may_click(control, path) or not _is_reached(control, path):
		return null
	await _tap(_input.set_strength.bind("mouse:" + button))
	return await _finish(1, [])


func type(text: String) -> Variant:
	for character: String in text:
		await _tap(_input.type.bind(character))
	return await _finish(1, [])


func _tap(press: Callable) -> void:
	if _tree.part("output").errors.is_empty():
		press.call(1.0)
		await _clock.advance(1)
		press.call(0.0)
		await _clock.advance(1)


func _finish(frames: int, watch: Array) -> Variant:
	var had_scene := _tree.current_scene != null
	if not await _clock.advance(frames):
		return null
	# A change of scene that was asked for late in a frame leaves no scene until the next one.
	if had_scene and _tree.current_scene == null and not await _clock.advance(1):
		return null
	var root := _scene.root()
	return {
		"frame": _clock.frame,
		"scene": root.scene_file_path if root else "",
		"values": _scene.values(watch),
		"signals": _scene.take_signals(),
	}


static func _may_click(control: Variant, path: String) -> bool:
	if not is_instance_valid(control) or not control.is_inside_tree():
		HyProblem.report("'%s' left the scene before it could be clicked." % path)
	elif not control.is_visible_in_tree() or not control.get_window().visible:
		HyProblem.report("'%s' cannot be clicked, because it is hidden." % path)
	elif control is BaseButton and control.disabled:
		HyProblem.report("'%s' cannot be clicked, because it is disabled." % path)
	return HyProblem.text.is_empty()


## Godot has just worked out what is under the pointer, so this agrees with what a player's click would do.
func _is_reached(control: Control, path: String) -> bool:
	var cover: Node = _window_over(control)
	if cover == null:
		var hovered := control.get_viewport().gui_get_hovered_control()
		var receiver := hovered
		while receiver and receiver != control and receiver.mouse_filter != Control.MOUSE_FILTER_STOP:
			receiver = receiver.get_parent_control()
		if receiver == control:
			return true
		cover = hovered if hovered and not hovered.is_ancestor_of(control) else null
	var reason := "it is outside the screen, or outside the control that clips it"
	if cover:
		reason = "'%s' covers it" % _scene.path_of(cover)
	elif control.mouse_filter == Control.MOUSE_FILTER_IGNORE:
		reason = "its mouse_filter ignores the mouse"
	HyProblem.report("'%s' cannot be clicked, because %s." % [path, reason])
	return false


## A dialog or a popup that would take the click.
func _window_over(control: Control) -> Window:
	var windows := _tree.root.get_embedded_subwindows()
	for window: Window in windows.slice(windows.find(control.get_window()) + 1):
		var area := Rect2(window.position, window.size)
		var is_modal := window.exclusive or window.popup_window
		if not window.mouse_passthrough and (is_modal or area.has_point(_middle_of(control))):
			return window
	return null


## In the coordinates of the game's screen.
func _middle_of(control: Control) -> Vector2:
	var point := control.get_global_transform_with_canvas() * (control.size / 2)
	var viewport := control.get_viewport()
	while viewport != _tree.root:
		point = viewport.get_final_transform() * point
		var parent := viewport.get_parent()
		if viewport is Window:
			return point + Vector2(viewport.position)
		if parent is SubViewportContainer:
			var factor: int = parent.stretch_shrink if parent.stretch else 1
			point = parent.get_global_transform_with_canvas() * (point * factor)
		viewport = parent.get_viewport()
	return point
