extends SceneTree
## The game's main loop while a script plays it. Between two frames it waits for Hybrid's next request.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClock := preload("clock.gd")
const HyJson := preload("../wire/json.gd")
const HyLink := preload("link.gd")
const HyOutput := preload("output.gd")
const HyProblem := preload("../problem.gd")

const VARIABLE := "HYBRID_GAME"
const OFF_SCREEN := Vector2i(20_000, 20_000)

var _options: Dictionary = HyJson.parse(OS.get_environment(VARIABLE))
var _link := HyLink.new(_options["port"], _options["secret"])
var _output := HyOutput.new(_link, _options["expect_errors"])
var _clock := HyClock.new(self, _link, _output)
var _has_window := DisplayServer.get_name() != "headless"
## The files that serve requests, by name. Each is compiled when first needed, so that starting is quick.
var _parts: Dictionary[String, Object] = {"clock": _clock, "output": _output}


## This runs before any of the project's code, autoloads included.
func _init() -> void:
	OS.unset_environment(VARIABLE)
	if not OS.get_user_data_dir().ends_with(_options["user_folder"]):
		_link.end("stray", OS.get_user_data_dir())
	OS.add_logger(_output)
	seed(_options["seed"])
	RenderingServer.render_loop_enabled = false
	DisplayServer.window_set_position(OFF_SCREEN)
	DisplayServer.window_set_size(_window_size())
	if _has_window:
		part("camera")  # it follows the particles from the start


func _initialize() -> void:
	# Without a display, Godot makes the window 64 pixels wide as it enters the tree, just before its children.
	root.tree_entered.connect(root.set_size.bind(_window_size()))
	var scene := load(_options["scene"]) as PackedScene
	var node := scene.instantiate() if scene else null
	if node:
		root.add_child(node)
		current_scene = node
	else:
		HyProblem.report("%s cannot be loaded." % _options["scene"])
	root.ready.connect(_serve, CONNECT_ONE_SHOT)


func _finalize() -> void:
	_link.say_goodbye()


func _notification(what: int) -> void:
	if what == NOTIFICATION_CRASH:
		_link.end("crash", HyOutput.place_in(Engine.capture_script_backtraces()))


func part(name: String) -> Object:
	if name not in _parts:
		_parts[name] = load(get_script().resource_path.get_base_dir().path_join(name + ".gd")).new(self)
	return _parts[name]


func _serve() -> void:
	var result: Variant = null
	while true:
		if _has_window:
			_keep_away()
		var answer := [_clock.frame, result, HyProblem.text, _output.take_errors()]
		HyProblem.text = ""
		var request: Variant = HyJson.parse(_link.exchange(HyJson.stringify(answer)))
		result = await part(request[0]).callv(request[1], request[2]) if request else null


## A game may go to full screen, or move its window to the middle, as it applies the player's options.
func _keep_away() -> void:
	_clock.release_pointer()
	if root.mode != Window.MODE_WINDOWED or root.position != OFF_SCREEN:
		root.mode = Window.MODE_WINDOWED
		root.position = OFF_SCREEN


static func _window_size() -> Vector2i:
	var size := Vector2i.ZERO
	for axis: int in 2:
		var side: String = ["width", "height"][axis]
		var chosen: int = ProjectSettings.get_setting("display/window/size/window_%s_override" % side)
		size[axis] = chosen if chosen else ProjectSettings.get_setting("display/window/size/viewport_" + side)
	return size
