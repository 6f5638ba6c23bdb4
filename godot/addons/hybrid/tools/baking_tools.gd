@tool
extends "group.gd"
## What is worked out from a sheet or from the scene's geometry: animations, navigation and collision.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyEdit := preload("../undo/edit.gd")
const HyTarget := preload("../values/target.gd")

const PIXELS := {"type": "array", "items": INTEGER, "minItems": 2, "maxItems": 2}
const SOURCE_GROUP := "_hybrid_navigation_source"
const NOTHING_BAKED := {
	true: "No floor was found. `source` must hold meshes or static bodies that are wider than agent_radius.",
	false: "No area is left. Give an `outline` that is wider than agent_radius, or tiles with navigation.",
}


func _declare() -> void:
	_name = "baking"
	var tool := _offer(cut_sheet, UNDOABLE, "Cut a sprite sheet into animations. Others that it has stay.")
	tool.takes("path", "An AnimatedSprite2D or 3D, or a SpriteFrames file.").takes(
		"frame_size", "In pixels.", PIXELS
	)
	tool.takes("animations", 'Frame numbers, counted from 0 row by row: {"run": [4, 5, 6]}.')
	tool.takes("margin", "Before the first frame.", PIXELS).takes("separation", "Between frames.", PIXELS)

	tool = _offer(
		bake_navigation, UNDOABLE, "Bake a NavigationRegion2D or 3D. Returns its number of polygons."
	)
	tool.takes(
		"source", "The node whose geometry counts. By default, the region's children, or else the scene."
	)
	tool.takes("outline", "In 2D, the points around the walkable area.", list_of(HyTool.VECTOR2)).returns(
		INTEGER
	)

	tool = _offer(
		add_collision, UNDOABLE, "Add collision shapes that fit a sprite's pixels, or the meshes in a node."
	)
	tool.takes(
		"body", "Where they go. By default, the node or its parent if that is a body, or a new static one."
	)
	tool.takes("shape", "An exact one suits only what does not move.", {"enum": ["exact", "convex", "box"]})
	tool.returns(list_of(record("NodeInfo", NODE_FIELDS)))


func cut_sheet(
	path: String,
	texture: String,
	frame_size: Array,
	animations: Dictionary,
	fps := 10.0,
	loop := true,
	margin := [],
	separation := []
) -> void:
	var target := HyTarget.new(_transaction, path)
	var sheet: Variant = HyWriter.new(null).decode(texture, HyClasses.resource_info("Texture2D"), "texture")
	var holder := target.object
	if holder and not (holder is AnimatedSprite2D or holder is AnimatedSprite3D or holder is SpriteFrames):
		HyProblem.report("'%s' is a %s, not an AnimatedSprite2D or 3D." % [path, holder.get_class()])
	var frames := _frames(sheet, [frame_size, margin, separation], animations) if not HyProblem.text else {}
	if HyProblem.text or frames.is_empty():
		return
	var old: SpriteFrames = holder if holder is SpriteFrames else holder.get("sprite_frames")
	var all: Array = old.get("animations") if old else []
	all = all.filter(func(one: Dictionary) -> bool: return str(one["name"]) not in frames and one["frames"])
	for name: String in frames:
		all.append({"name": name, "speed": fps, "loop": loop, "frames": frames[name]})
	var properties := {"animations": all}
	if holder is Node:
		var shown := str(holder.get("animation"))
		var stays := all.any(func(one: Dictionary) -> bool: return str(one["name"]) == shown)
		properties = {"sprite_frames": properties, "animation": shown if stays else frames.keys()[0]}
	target.change(
		func(edit: HyEdit) -> void:
			HyWriter.new(target.root(), edit, target.node).write(holder, properties, false)
	)


func bake_navigation(path: String, source := "", outline := []) -> Variant:
	await _next_frame()  # Godot builds CSG shapes and the bodies of tiles at the end of a frame
	var region := _node(path)
	if region and region is not NavigationRegion2D and region is not NavigationRegion3D:
		return HyProblem.report("'%s' is a %s, not a NavigationRegion2D or 3D." % [path, region.get_class()])
	var from := _node(source) if source else null
	var points: Variant = HyDecoder.plain(outline, TYPE_PACKED_VECTOR2_ARRAY, "outline")
	if outline and (region is NavigationRegion3D or outline.size() < 3):
		HyProblem.report("`outline` is for a 2D region, and has at least three points.")
	if HyProblem.text:
		return null
	var key := "navigation_mesh" if region is NavigationRegion3D else "navigation_polygon"
	if region.get(key) == null:
		_write(region, {key: {}})
	var target := HyTarget.new(_transaction, path + ":" + key)
	var bake := _bake.bind(region, target.object, from, points)
	target.change(func(edit: HyEdit) -> void: edit.change(target.node, target.object, bake))
	return target.object.get_polygon_count()


func add_collision(path: String, body := "", shape := "exact") -> Variant:
	var node := _node(path)
	if node and node is not Node3D and node is not Sprite2D and node is not AnimatedSprite2D:
		return HyProblem.report("'%s' is a %s, not a sprite or a 3D node." % [path, node.get_class()])
	var parent := _body_for(node, body) if node else null
	if parent == null:
		return null
	var shapes := _solids(node, parent, shape) if node is Node3D else _outlines(node, parent, shape)
	if shapes.is_empty():
		return HyProblem.report("'%s' has no %s." % [path, "meshes" if node is Node3D else "opaque pixels"])
	for one: Node in shapes:
		one.name = HyNodes.free_name(parent, one.get_class())
		_transaction.edit().add(one, parent)
	return shapes.map(_summary)


## The textures of each animation. A frame that several use is one texture.
static func _frames(sheet: Texture2D, sizes: Array, animations: Dictionary) -> Dictionary:
	var vectors := []
	for label: String in ["frame_size", "margin", "separation"]:
		var given: Array = sizes[vectors.size()]
		vectors.append(HyDecoder.plain(given if given else [0, 0], TYPE_VECTOR2I, label))
	if (
		HyProblem.text
		or mini(vectors[0].x, vectors[0].y) < 1
		or Vector2i.ZERO.min(vectors[1]).min(vectors[2])
	):
		HyProblem.report("frame_size must be at least [1, 1], and margin and separation at least [0, 0].")
		return {}
	var stride := Vector2(vectors[0] + vectors[2])
	var grid := Vector2i((sheet.get_size() - Vector2(vectors[1] - vectors[2])) / stride).maxi(0)
	var textures: Dictionary[int, AtlasTexture] = {}
	var frames := {}
	for name: String in animations:
		var numbers: Variant = HyDecoder.plain(animations[name], TYPE_PACKED_INT32_ARRAY, name)
		frames[name] = []
		for number: int in numbers if numbers else PackedInt32Array():
			if number < 0 or number >= grid.x * grid.y:
				HyProblem.report(
					"There is no frame %d. The sheet has %d columns and %d rows." % [number, grid.x, grid.y]
				)
				return {}
			if number not in textures:
				var cell := Vector2(number % grid.x, floori(float(number) / grid.x))
				textures[number] = AtlasTexture.new()
				textures[number].atlas = sheet
				textures[number].region = Rect2(Vector2(vectors[1]) + cell * stride, vectors[0])
			frames[name].append(textures[number])
	return frames


## Godot looks for geometry below the region or in a group, so any other source joins a group for a moment.
func _bake(region: Node, baked: Resource, from: Node, outline: PackedVector2Array) -> void:
	var is_3d := region is NavigationRegion3D
	var prefix := "geometry_source_" if is_3d else "source_geometry_"
	var mode := "geometry_source_geometry_mode" if is_3d else "source_geometry_mode"
	if outline:
		baked.clear_outlines()
		baked.add_outline(outline)
	var settings := baked.duplicate()
	if from == null and baked.get(mode) == 0 and region.get_child_count() == 0:
		from = _transaction.scene()
	if from:
		from.add_to_group(SOURCE_GROUP)
		settings.set(mode, NavigationMesh.SOURCE_GEOMETRY_GROUPS_WITH_CHILDREN)
		settings.set(prefix + "group_name", SOURCE_GROUP)
	var server := Engine.get_singleton("NavigationServer3D" if is_3d else "NavigationServer2D")
	var geometry: Resource = ClassDB.instantiate(
		"NavigationMeshSourceGeometryData" + ("3D" if is_3d else "2D")
	)
	HyLog.error = ""
	server.parse_source_geometry_data(settings, geometry, region)
	server.bake_from_source_geometry_data(baked, geometry)
	if from:
		from.remove_from_group(SOURCE_GROUP)
	baked.emit_changed()
	if HyLog.error or baked.get_polygon_count() == 0:
		HyProblem.report(HyLog.error if HyLog.error else NOTHING_BAKED[is_3d])


func _body_for(node: Node, path: String) -> Node:
	var type := "CollisionObject3D" if node is Node3D else "CollisionObject2D"
	if path:
		return _node(path, type)
	for near: Node in [node, node.get_parent()]:
		if near.is_class(type):
			return near
	var body: Node = ClassDB.instantiate(type.replace("CollisionObject", "StaticBody"))
	body.name = HyNodes.free_name(node, body.get_class())
	_transaction.edit().add(body, node)
	return body


## One shape for all the meshes, with their transforms worked in, since physics goes wrong with scaled shapes.
static func _solids(node: Node3D, body: Node3D, kind: String) -> Array:
	var faces := PackedVector3Array()
	for part: Node in [node] + node.find_children("*", "MeshInstance3D", true, false):
		if part is MeshInstance3D and part.mesh:
			faces.append_array(
				body.global_transform.affine_inverse() * part.global_transform * part.mesh.get_faces()
			)
	if faces.is_empty():
		return []
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = faces
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var solid := CollisionShape3D.new()
	match kind:
		"box":
			solid.shape = BoxShape3D.new()
			solid.shape.size = mesh.get_aabb().size
			solid.position = mesh.get_aabb().get_center()
		"convex":
			solid.shape = mesh.create_convex_shape()
		_:
			solid.shape = mesh.create_trimesh_shape()
	return [solid]


static func _outlines(sprite: Node2D, body: Node2D, kind: String) -> Array:
	var image := _shown_image(sprite)
	if image == null or not image.get_used_rect().has_area():
		return []
	var mask := BitMap.new()
	mask.create_from_image_alpha(image)
	var corner: Vector2 = (
		sprite.get("offset") - (Vector2(image.get_size()) / 2 if sprite.get("centered") else Vector2())
	)
	var placed := body.global_transform.affine_inverse() * sprite.global_transform.translated_local(corner)
	if kind == "box":
		var bounds := placed * Rect2(image.get_used_rect())
		var box := CollisionShape2D.new()
		box.shape = RectangleShape2D.new()
		box.shape.size = bounds.size
		box.position = bounds.get_center()
		return [box]
	var outlines := mask.opaque_to_polygons(Rect2i(Vector2i.ZERO, image.get_size()), 1.0)
	var shapes := []
	for outline: PackedVector2Array in outlines:
		shapes.append(CollisionPolygon2D.new())
		shapes[-1].polygon = (
			placed * (Geometry2D.convex_hull(outline).slice(0, -1) if kind == "convex" else outline)
		)
	return shapes


## The pixels of the frame that a sprite shows.
static func _shown_image(sprite: Node2D) -> Image:
	var texture: Texture2D = sprite.get("texture")
	if (
		sprite is AnimatedSprite2D
		and sprite.sprite_frames
		and sprite.sprite_frames.has_animation(sprite.animation)
	):
		texture = sprite.sprite_frames.get_frame_texture(sprite.animation, sprite.frame)
	var whole := texture.get_image() if texture else null
	if whole == null or whole.is_empty():
		return null
	var image: Image = whole.duplicate()
	image.decompress()
	if sprite is Sprite2D:
		var area: Rect2 = (
			sprite.region_rect if sprite.region_enabled else Rect2(Vector2.ZERO, image.get_size())
		)
		var size := area.size / Vector2(sprite.hframes, sprite.vframes)
		image = image.get_region(Rect2i(area.position + Vector2(sprite.frame_coords) * size, size))
	if sprite.get("flip_h"):
		image.flip_x()
	if sprite.get("flip_v"):
		image.flip_y()
	return image
