@tool
extends RefCounted
## Draws the open scene through a viewport of its own, so that the user's view stays as it is.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("geometry.gd")
const HySceneEdit := preload("../undo/scene_edit.gd")

const HALF_SIZE := Vector2i(640, 400)
const SLANT := Vector3(0.55, 0.6, 1)
const FIELD_OF_VIEW := 40.0
const MARGIN := 1.08


static func possible() -> bool:
	return DisplayServer.get_name() != "headless"


## A picture of `focus`, or what `lens` sees if that is given.
static func capture(root: Node, focus: Array[Node], lens: Camera3D, top: bool, size: Vector2i) -> Image:
	await HyGeometry.settle()
	var viewport := _viewport(root, HyGeometry.bounds(focus), top, size)
	if lens:
		var camera := viewport.get_camera_3d()
		for key: String in [
			"projection", "fov", "size", "near", "far", "keep_aspect", "environment", "attributes"
		]:
			camera.set(key, lens.get(key))
		camera.cull_mask = lens.cull_mask
		camera.global_transform = lens.get_camera_transform()
	var image := await _draw(root, viewport)
	viewport.free()
	return image


## The scene without the script's changes on the left, and with them on the right, as a PNG in base 64.
## The changes are undone for the first half, so a script that nobody looks at pays nothing for this.
static func before_and_after(edit: HySceneEdit) -> String:
	if edit == null or not possible():
		return ""
	await HyGeometry.settle()
	var boxes := [HyGeometry.bounds([edit.root])]
	edit.play(false)
	await HyGeometry.settle()
	boxes.append(HyGeometry.bounds([edit.root]))
	boxes = boxes.filter(func(box: Variant) -> bool: return box != null)
	var both: Variant = boxes.reduce(func(all: AABB, box: AABB) -> AABB: return all.merge(box))
	var viewport := _viewport(edit.root, both, false, HALF_SIZE)
	var before := await _draw(edit.root, viewport)
	edit.play(true)
	var after := await _draw(edit.root, viewport)
	viewport.free()
	before.crop(HALF_SIZE.x * 2, HALF_SIZE.y)
	before.blit_rect(after, Rect2i(Vector2i.ZERO, HALF_SIZE), Vector2i(HALF_SIZE.x, 0))
	return Marshalls.raw_to_base64(before.save_png_to_buffer())


static func _is_3d(root: Node) -> bool:
	return root is Node3D or (root is not CanvasItem and not root.find_children("*", "Node3D").is_empty())


static func _viewport(root: Node, bounds: Variant, top: bool, size: Vector2i) -> SubViewport:
	var viewport := SubViewport.new()
	viewport.size = size
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	viewport.msaa_3d = Viewport.MSAA_4X
	viewport.disable_3d = not _is_3d(root)
	EditorInterface.get_base_control().add_child(viewport)
	var camera := Camera3D.new()
	viewport.add_child(camera)
	if viewport.disable_3d:
		_frame_2d(
			viewport, root, bounds if bounds != null else AABB(Vector3.ZERO, Vector3(size.x, size.y, 0))
		)
	else:
		viewport.world_3d = root.get_viewport().find_world_3d()
		_frame_3d(
			camera, bounds if bounds != null else AABB(-Vector3.ONE, Vector3.ONE * 2), top, size.aspect()
		)
	return viewport


static func _frame_2d(viewport: SubViewport, root: Node, box: AABB) -> void:
	var zoom := minf(viewport.size.x / maxf(box.size.x, 1), viewport.size.y / maxf(box.size.y, 1)) / MARGIN
	var center := Vector2(box.get_center().x, box.get_center().y)
	viewport.world_2d = root.get_viewport().find_world_2d()
	viewport.canvas_transform = Transform2D(
		0, Vector2.ONE * zoom, 0, Vector2(viewport.size) / 2 - center * zoom
	)
	viewport.canvas_item_default_texture_filter = root.get_viewport().canvas_item_default_texture_filter


static func _frame_3d(camera: Camera3D, box: AABB, top: bool, aspect: float) -> void:
	var basis := Basis.looking_at(Vector3.DOWN, Vector3.FORWARD) if top else Basis.looking_at(-SLANT)
	var slope := tan(deg_to_rad(FIELD_OF_VIEW / 2)) / MARGIN
	var distance := 0.1
	for index: int in 8:
		var corner := (box.get_endpoint(index) - box.get_center()) * basis
		distance = maxf(distance, corner.z + maxf(absf(corner.x) / aspect, absf(corner.y)) / slope)
	camera.fov = FIELD_OF_VIEW
	if top:
		distance = box.size.y / 2 + 1
		camera.projection = Camera3D.PROJECTION_ORTHOGONAL
		camera.size = maxf(maxf(box.size.z, box.size.x / aspect), 0.1) * MARGIN
	camera.far = distance + box.size.length() + 10
	camera.global_transform = Transform3D(basis, box.get_center() + basis.z * distance)


static func _draw(root: Node, viewport: SubViewport) -> Image:
	await HyGeometry.settle()
	viewport.get_camera_3d().force_update_transform()
	for node: Node3D in root.find_children("*", "Node3D", true, false):
		node.force_update_transform()
	var layers: Array = root.find_children("*", "CanvasLayer") if viewport.disable_3d else []
	var id := viewport.get_viewport_rid()
	for layer: CanvasLayer in layers:
		var placement := viewport.canvas_transform * layer.transform
		RenderingServer.viewport_attach_canvas(id, layer.get_canvas())
		RenderingServer.viewport_set_canvas_transform(id, layer.get_canvas(), placement)
		RenderingServer.viewport_set_canvas_stacking(id, layer.get_canvas(), layer.layer, layer.get_index())
	for _frame: int in 2:  # the first prepares the sky and the shadows
		RenderingServer.force_draw(false)
	for layer: CanvasLayer in layers:
		RenderingServer.viewport_remove_canvas(id, layer.get_canvas())
	var image := viewport.get_texture().get_image()
	image.convert(Image.FORMAT_RGB8)
	return image
