@tool
extends SubViewport
## Draws a copy of a scene in a world of its own, so that neither the scene nor the user's view is touched.
## A stage is freed in the call that made it.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("geometry.gd")
const HyParticles := preload("particles.gd")

## The spaces that a node can be in. On the screen is what no camera moves, such as a game's score.
const SOLID := "3d"
const FLAT := "2d"
const SCREEN := "screen"

const FIELD_OF_VIEW := 40.0
const ELEVATION := 28.0
const MARGIN := 1.08
## Classes that draw something in the editor, and nothing in a game.
const OVERLAYS: PackedStringArray = [
	"BackBufferCopy",
	"Bone2D",
	"Camera2D",
	"CollisionPolygon2D",
	"CollisionShape2D",
	"Joint2D",
	"LightOccluder2D",
	"Marker2D",
	"NavigationLink2D",
	"NavigationObstacle2D",
	"NavigationRegion2D",
	"Path2D",
	"RayCast2D",
	"ShapeCast2D",
	"Skeleton2D",
	"VisibleOnScreenNotifier2D",
]

var root: Node
var is_3d: bool
## The size of the game's window, in the units of its controls.
var screen := (
	Vector2(
		ProjectSettings.get_setting("display/window/size/viewport_width"),
		ProjectSettings.get_setting("display/window/size/viewport_height")
	)
	/ float(ProjectSettings.get_setting("display/window/stretch/scale"))
)
## The cameras that the game would start with, or null.
var camera_3d: Camera3D
var camera_2d: Camera2D

var _eye := Camera3D.new()
var _shows_interface := true


func _init(copy: Node) -> void:
	root = copy
	is_3d = root is Node3D or (root is not CanvasItem and not HyGeometry.members(root, "Node3D").is_empty())
	size_2d_override = screen
	own_world_3d = true
	gui_embed_subwindows = true
	gui_disable_input = true
	msaa_3d = Viewport.MSAA_4X
	render_target_update_mode = SubViewport.UPDATE_DISABLED
	positional_shadow_atlas_size = 2048
	for camera: Camera3D in HyGeometry.members(root, "Camera3D"):
		camera_3d = camera if camera_3d == null or camera.current else camera_3d
	for camera: Camera2D in HyGeometry.members(root, "Camera2D"):
		camera_2d = camera if camera_2d == null and camera.enabled else camera_2d
		camera.enabled = false
	for node: Node in HyGeometry.all_in([root]):
		_show_as_in_a_game(node)
	add_child(root)
	add_child(_eye)
	# Below the editor's own viewport, controls get the project's theme and not the editor's.
	var host := EditorInterface.get_editor_viewport_2d()
	canvas_item_default_texture_filter = host.canvas_item_default_texture_filter
	canvas_item_default_texture_repeat = host.canvas_item_default_texture_repeat
	host.add_child(self, false, INTERNAL_MODE_BACK)
	queue_free()  # even after a fault, no stage outlasts its frame


## Draws the stages in one frame, so that shaders which move show the same moment on all of them.
static func draw(stages: Array) -> void:
	await HyGeometry.settle()
	for stage: SubViewport in stages:
		stage.propagate_call(&"force_update_transform")
		for polygon: Polygon2D in stage.find_children("*", "Polygon2D", true, false):
			polygon.queue_redraw()  # in the editor, that update has drawn it a second time
		stage.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	await HyGeometry.settle()
	for _frame: int in 2:  # the first prepares the sky and the shadows
		RenderingServer.force_draw(false)


func picture() -> Image:
	var image := get_texture().get_image()
	image.convert(Image.FORMAT_RGB8)
	return image


func window() -> AABB:
	return HyGeometry.flat(Rect2(Vector2.ZERO, screen))


func space_of(node: Node) -> String:
	if node is Node3D:
		return SOLID
	var layer: CanvasLayer = node.get_canvas_layer_node() if node is CanvasItem else null
	return SCREEN if is_3d or (layer and not layer.follow_viewport_enabled) else FLAT


## The box around what the branches show in one space, or null.
func bounds(branches: Array, space: String, with_particles := true) -> Variant:
	return HyGeometry.union(boxes(branches, space, with_particles))


func boxes(branches: Array, space: String, with_particles := true) -> Array[AABB]:
	var found: Array[AABB] = []
	for branch: Node in branches:
		for node: Node in HyGeometry.visible(branch, "Node3D" if space == SOLID else "CanvasItem"):
			var counts := space_of(node) == space and (with_particles or not HyParticles.is_emitter(node))
			var box: Variant = box_of(node) if counts else null
			if box != null:
				found.append(box)
	return found


func box_of(node: Node) -> Variant:
	var box: Variant = HyGeometry.box_of(node)
	if HyParticles.is_emitter(node) and node.emitting and node is Node3D:
		box = node.global_transform * HyParticles.reach(node)
	elif HyParticles.is_emitter(node) and node.emitting:
		box = HyGeometry.flat(node.global_transform * HyGeometry.rectangle(HyParticles.reach(node)))
	return box if box == null else on_layer(node, box)


## A box in the coordinates of the node's canvas layer, in those of the screen.
func on_layer(node: Node, box: AABB) -> AABB:
	var layer: CanvasLayer = node.get_canvas_layer_node() if node is CanvasItem else null
	return HyGeometry.flat(layer.transform * HyGeometry.rectangle(box)) if layer else box


## Runs the particles. Those in a subject that shows nothing else are set off, as a game would do.
func run_particles(subjects: Array, time: Variant) -> void:
	var effects := subjects.filter(func(branch: Node) -> bool: return HyGeometry.bounds([branch]) == null)
	var set_off := HyGeometry.all_in(effects).filter(HyParticles.is_emitter)
	for emitter: Node in HyGeometry.all_in([root]).filter(HyParticles.is_emitter):
		if emitter.emitting or emitter in set_off:
			HyParticles.run(emitter, time)


## Gives a scene with no light or sky a neutral one, as the editor does. Returns whether it lacked a light.
func add_daylight() -> bool:
	var environment := _environment()
	if environment == null:
		environment = Environment.new()
		environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
		environment.ambient_light_color = Color(0.55, 0.55, 0.55)
		_eye.environment = environment
	if HyGeometry.visible(root, "Light3D") or _environment():
		return false
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-55, 10, 0)
	sun.light_energy = 0.8
	add_child(sun)
	return true


## Takes away the fog and the blur of distance, which would hide things from a camera that is far away.
func clear_the_air() -> void:
	_eye.environment = _eye.environment if _eye.environment else _environment().duplicate()
	_eye.environment.fog_enabled = false
	_eye.environment.volumetric_fog_enabled = false
	for holder: WorldEnvironment in HyGeometry.members(root, "WorldEnvironment"):
		if holder.camera_attributes is CameraAttributesPractical:
			_eye.attributes = holder.camera_attributes.duplicate()
			_eye.attributes.dof_blur_far_enabled = false
			_eye.attributes.dof_blur_near_enabled = false


## Hides what lies on the screen in front of the world. Call it before framing.
func hide_interface() -> void:
	_shows_interface = false
	canvas_cull_mask = 0 if is_3d else canvas_cull_mask
	for layer: CanvasLayer in HyGeometry.members(root, "CanvasLayer"):
		layer.visible = layer.visible and (layer.layer < 0 or layer.follow_viewport_enabled)


## Frames boxes in a picture of that size. In 3D they are seen from `azimuth` degrees, or else from the top.
func frame(subjects: Array[AABB], space: String, pixels: Vector2i, azimuth: Variant) -> void:
	var box: AABB = HyGeometry.union(subjects)
	size = pixels
	if space == SCREEN:
		_place_screen(_fitted(box, MARGIN))
	else:
		# A backdrop may overflow the picture, but the interface must fit in it.
		var overflow := maxf(size.aspect() / screen.aspect(), screen.aspect() / size.aspect())
		_place_screen(_fitted(window(), 1.0 if _shows_interface else 1 / overflow))
	disable_3d = space == SCREEN
	if space == SOLID:
		_frame_3d(subjects, azimuth)
	elif space == FLAT:
		canvas_transform = global_canvas_transform.affine_inverse() * _fitted(box, MARGIN)
		_look_through(camera_3d)
	else:
		_scroll_to(camera_2d)


## Shows the game's whole window, as large as it fits, through the scene's cameras.
func frame_as_played(pixels: Vector2i) -> void:
	size = (screen * minf(pixels.x / screen.x, pixels.y / screen.y)).round().max(Vector2.ONE * 2)
	disable_3d = false
	_place_screen(_fitted(window(), 1.0))
	_scroll_to(camera_2d)
	_look_through(camera_3d)


func frame_through(lens: Camera3D, pixels: Vector2i) -> void:
	frame([AABB()], SOLID, pixels, 0.0)
	_look_through(lens)


## Leaves out all that is nearer to the camera than a box.
func cut_away_before(box: AABB) -> void:
	_eye.near = maxf(-(_eye.transform.affine_inverse() * box).end.z - 0.01, _eye.near)


## Pixel (x, y) shows the point `origin + x * right + y * down`. In perspective, it shows the ray from `eye`
## through that point.
func mapping(space: String) -> Dictionary:
	if space != SOLID:
		var seen := global_canvas_transform * (canvas_transform if space == FLAT else Transform2D.IDENTITY)
		var back := seen.affine_inverse()
		return {"origin": back.origin, "right": back.x, "down": back.y, "eye": null}
	var is_flat := _eye.projection == Camera3D.PROJECTION_ORTHOGONAL
	var span := _eye.size if is_flat else 2 * tan(deg_to_rad(_eye.fov / 2))
	if _eye.projection == Camera3D.PROJECTION_FRUSTUM:
		span = _eye.size / _eye.near
	var step := span / (size.y if _eye.keep_aspect == Camera3D.KEEP_HEIGHT else size.x)
	var corner := Vector3(-size.x * step / 2, size.y * step / 2, 0 if is_flat else -1)
	if _eye.projection == Camera3D.PROJECTION_FRUSTUM:
		corner += Vector3(_eye.frustum_offset.x, _eye.frustum_offset.y, 0) / _eye.near
	return {
		"origin": _eye.transform * corner,
		"right": _eye.basis.x * step,
		"down": -_eye.basis.y * step,
		"eye": null if is_flat else (_eye.position as Variant),
	}


static func _show_as_in_a_game(node: Node) -> void:
	var is_overlay: bool = node is ReferenceRect and node.editor_only
	if is_overlay or Array(OVERLAYS).any(func(type: String) -> bool: return node.is_class(type)):
		node.self_modulate = Color.TRANSPARENT
	elif (node is Light2D or node is Light3D) and node.editor_only:
		node.visible = false
	elif node is TouchScreenButton:
		node.shape_visible = false
		if node.visibility_mode == TouchScreenButton.VISIBILITY_TOUCHSCREEN_ONLY:
			node.self_modulate = Color.TRANSPARENT
	elif node is Window and node.force_native:
		var was_visible: bool = node.visible
		node.visible = false
		node.force_native = false
		node.visible = was_visible


## The scene's own, or its camera's, or the project's, or null.
func _environment() -> Environment:
	for holder: Node in HyGeometry.members(root, "WorldEnvironment") + [camera_3d]:
		if holder and holder.environment:
			return holder.environment
	var path: String = ProjectSettings.get_setting("rendering/environment/defaults/default_environment")
	return load(path) if path and ResourceLoader.exists(path) else null


func _fitted(box: AABB, margin: float) -> Transform2D:
	var zoom := minf(size.x / maxf(box.size.x, 1), size.y / maxf(box.size.y, 1)) / margin
	return Transform2D(
		0, Vector2.ONE * zoom, 0, Vector2(size) / 2 - HyGeometry.rectangle(box).get_center() * zoom
	)


func _place_screen(placement: Transform2D) -> void:
	global_canvas_transform = placement
	oversampling_override = clampf(global_canvas_transform.x.x, 1, 8)


## In the editor a Camera2D moves nothing, so its view is worked out here.
func _scroll_to(camera: Camera2D) -> void:
	if camera == null:
		canvas_transform = Transform2D.IDENTITY
		return
	var seen := screen / camera.zoom
	var angle := 0.0 if camera.ignore_rotation else camera.global_rotation
	var corner := camera.global_position
	if camera.anchor_mode == Camera2D.ANCHOR_MODE_DRAG_CENTER:
		corner -= seen.rotated(angle) / 2
	if camera.limit_enabled:
		corner = corner.min(Vector2(camera.limit_right, camera.limit_bottom) - seen)
		corner = corner.max(Vector2(camera.limit_left, camera.limit_top))
	corner += camera.offset
	canvas_transform = Transform2D(angle, Vector2.ONE / camera.zoom, 0, corner).affine_inverse()
	for parallax: Parallax2D in HyGeometry.members(root, "Parallax2D"):
		parallax.screen_offset = parallax.screen_offset if parallax.ignore_camera_scroll else corner


func _look_through(lens: Camera3D) -> void:
	disable_3d = lens == null and HyGeometry.members(root, "WorldEnvironment").is_empty()
	_eye.cull_mask = 0
	if lens:
		for key: String in ["projection", "fov", "size", "frustum_offset", "near", "far", "keep_aspect"]:
			_eye.set(key, lens.get(key))
		_eye.attributes = lens.attributes
		_eye.cull_mask = lens.cull_mask
		_eye.environment = lens.environment if lens.environment else _eye.environment
		_eye.transform = lens.get_camera_transform()
	_switch_on_eye()


func _frame_3d(subjects: Array[AABB], azimuth: Variant) -> void:
	var whole: AABB = HyGeometry.union(subjects)
	if azimuth == null:
		_eye.projection = Camera3D.PROJECTION_ORTHOGONAL
		_eye.size = maxf(maxf(whole.size.z, whole.size.x / size.aspect()), 0.1) * MARGIN
		_eye.basis = Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
		_eye.position = whole.get_center() + Vector3.UP * (whole.size.y / 2 + 1)
	else:
		_eye.fov = FIELD_OF_VIEW
		_eye.rotation_degrees = Vector3(-ELEVATION, azimuth, 0)
		_eye.position = _eye.basis * _closest_place(subjects)
	var distance := _eye.position.distance_to(whole.get_center())
	_eye.near = clampf(distance / 100, 0.001, 0.5)
	_eye.far = distance + whole.size.length() + 1000
	_switch_on_eye()


## Each side of the view closes in until it touches a box. The result is along the camera's axes.
func _closest_place(subjects: Array[AABB]) -> Vector3:
	var slopes := Vector2(size.aspect(), 1) * tan(deg_to_rad(FIELD_OF_VIEW / 2)) / MARGIN
	var high := -Vector2.INF
	var low := Vector2.INF
	for box: AABB in subjects:
		for index: int in 8:
			var corner := box.get_endpoint(index) * _eye.basis
			high = high.max(Vector2(corner.x, corner.y) + slopes * corner.z)
			low = low.min(Vector2(corner.x, corner.y) - slopes * corner.z)
	var depths := (high - low) / (2 * slopes)
	return Vector3((high.x + low.x) / 2, (high.y + low.y) / 2, maxf(depths.x, depths.y) + 0.02)


func _switch_on_eye() -> void:
	if _eye.environment == null:
		_eye.environment = _environment()
	_eye.current = true
