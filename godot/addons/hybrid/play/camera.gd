extends RefCounted
## Draws the game into files. Nothing is drawn at other times, so a window costs little.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClock := preload("clock.gd")
const HyProblem := preload("../problem.gd")

## 3D is drawn this much larger than the picture, and scaled down, which smooths its edges.
const OVERSAMPLING := 1.5
const LEAST_PICTURES := 7
const LONGEST_LEAP_SECONDS := 0.25
## Godot moves particles that have a `fixed_fps` no further than this in one drawing.
const FIXED_LEAP_SECONDS := 0.1

var _window: Window
var _clock: HyClock
var _drawn_at := -1
var _seconds_taken := 0.0
var _shooting: Callable
## For each GPU emitter, the frames in which it has run since the game was last drawn.
var _undrawn: Dictionary[int, int] = {}


func _init(tree: SceneTree) -> void:
	_window = tree.root
	_clock = tree.part("clock")
	tree.node_added.connect(_notice)
	_clock.frame_ended.connect(_count_frame)


func capture(file: String, width: int) -> void:
	var scale := _window.scaling_3d_scale
	_window.scaling_3d_scale = clampf(OVERSAMPLING * width / _window.size.x, minf(0.25, scale), scale)
	if _drawn_at < 0:  # the sky and the shadows are ready only at the second drawing
		RenderingServer.force_draw(false)
		_window.get_texture().get_image()
	var started := Time.get_ticks_usec()
	# Particles and shaders' TIME move only when the game is drawn.
	var seconds := float(_clock.frame - _drawn_at) / Engine.physics_ticks_per_second
	_catch_up()
	RenderingServer.force_draw(false, minf(seconds, LONGEST_LEAP_SECONDS))
	_drawn_at = _clock.frame
	var image := _window.get_texture().get_image()
	_window.scaling_3d_scale = scale
	if image == null:
		HyProblem.report("Godot could not draw the game.")
		return
	image.convert(Image.FORMAT_RGB8)
	if _window.use_hdr_2d:
		image.linear_to_srgb()
	var height := maxi(1, roundi(float(width) * image.get_height() / image.get_width()))
	var is_shrunk := width < image.get_width()
	image.resize(width, height, Image.INTERPOLATE_LANCZOS if is_shrunk else Image.INTERPOLATE_NEAREST)
	# The game may be ended at any moment, and must not leave half a file.
	if image.save_png(file + ".part") != OK or DirAccess.rename_absolute(file + ".part", file) != OK:
		HyProblem.report("The picture cannot be written to %s." % file)
	_seconds_taken = (Time.get_ticks_usec() - started) / 1e6


## Draws each of these frames as it ends, into a file that has its number. With `seconds`, it leaves
## out as many as it must to spend about that long on drawing.
func record(folder: String, first: int, last: int, every: int, width: int, seconds: float) -> void:
	stop()
	_shooting = func() -> void:
		var frame := _clock.frame
		if frame < first or frame > last or (last - frame) % every != 0:
			return
		var share := minf(_seconds_taken / seconds, 1.0 / LEAST_PICTURES) if seconds else 0.0
		if frame == last or frame - _drawn_at >= (last - first) * share:
			capture(folder.path_join("%d.png" % frame), width)
	_clock.frame_ended.connect(_shooting)
	_shooting.call()


func stop() -> void:
	if _shooting:
		_clock.frame_ended.disconnect(_shooting)
	_shooting = Callable()


func _notice(node: Node) -> void:
	if node is GPUParticles2D or node is GPUParticles3D:
		_undrawn[node.get_instance_id()] = 0


func _count_frame() -> void:
	for id: int in _undrawn.keys():
		var emitter := instance_from_id(id) as Node
		if emitter == null or not emitter.is_inside_tree():
			_undrawn.erase(id)
		elif emitter.can_process() and (emitter.emitting or _undrawn[id]):
			_undrawn[id] += 1


## Has each emitter make up the time that one drawing cannot leap. After two lifetimes, more changes nothing.
func _catch_up() -> void:
	for id: int in _undrawn:
		var emitter := instance_from_id(id) as Node
		var seconds := float(_undrawn[id]) / Engine.physics_ticks_per_second
		if emitter:
			seconds -= FIXED_LEAP_SECONDS if emitter.fixed_fps else LONGEST_LEAP_SECONDS
			emitter.request_particles_process(clampf(seconds * emitter.speed_scale, 0, 2 * emitter.lifetime))
		_undrawn[id] = 0
