@tool
extends RefCounted
## What a scene shows, as meshes and boxes. This needs no physics, so it also knows models with no collision.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyEncoder := preload("../values/encoder.gd")
const HyTool := preload("../tools/tool.gd")

const BOUNDS := {
	"title": "Bounds",
	"type": "object",
	"properties":
	{"min": HyTool.VECTOR3, "max": HyTool.VECTOR3, "center": HyTool.VECTOR3, "size": HyTool.VECTOR3},
	"required": ["min", "max", "center", "size"],
}


class HyPart:
	var node: Node
	var mesh: Mesh
	var transform: Transform3D

	func _init(holder: Node, shown: Mesh, placed: Transform3D) -> void:
		node = holder
		mesh = shown
		transform = placed


class HyDeferred:
	signal reached


## Waits for the work that Godot defers, such as building CSG shapes and laying out containers. No frame
## passes, so the user gets no turn.
static func settle() -> void:
	var deferred := HyDeferred.new()
	for _round: int in 4:
		deferred.reached.emit.call_deferred()
		await deferred.reached


## The visible meshes in a branch, which need not be in the tree.
static func meshes(branch: Node) -> Array[HyPart]:
	var parts: Array[HyPart] = []
	for node: Node3D in _visible(branch, "Node3D"):
		if node is MeshInstance3D and node.mesh:
			parts.append(HyPart.new(node, node.mesh, _placement(node)))
		elif node is GridMap or (node is CSGShape3D and node.is_root_shape()):
			var pairs: Array = node.call("get_meshes")
			for index: int in range(0, pairs.size(), 2):
				if pairs[index + 1]:
					parts.append(HyPart.new(node, pairs[index + 1], _placement(node) * pairs[index]))
	return parts


## An AABB, or null if the branches show nothing. What is 2D lies in the plane where Z is 0. It counts only
## if there is nothing 3D, since a level's menus are measured in pixels.
static func bounds(branches: Array) -> Variant:
	var boxes: Array[AABB] = []
	for branch: Node in branches:
		for part: HyPart in meshes(branch):
			boxes.append(part.transform * part.mesh.get_aabb())
		for node: GeometryInstance3D in _visible(branch, "GeometryInstance3D"):
			if node is MultiMeshInstance3D or node is SpriteBase3D or node is Label3D:
				boxes.append(_placement(node) * node.get_aabb())
	for branch: Node in [] if boxes else branches:
		for item: CanvasItem in _visible(branch, "CanvasItem"):
			var area := item.get_global_transform() * _area(item)
			if area.size != Vector2.ZERO:
				boxes.append(
					AABB(Vector3(area.position.x, area.position.y, 0), Vector3(area.size.x, area.size.y, 0))
				)
	return boxes.reduce(func(all: AABB, box: AABB) -> AABB: return all.merge(box))


static func describe(box: Variant) -> Variant:
	if box == null:
		return null
	var encoder := HyEncoder.new()
	return {
		"min": encoder.typed(box.position),
		"max": encoder.typed(box.end),
		"center": encoder.typed(box.get_center()),
		"size": encoder.typed(box.size),
	}


## The nearest hit within `reach` of `origin`, as `node`, `position` and `normal`, or nothing.
static func cast(root: Node, origin: Vector3, reach: Vector3, ignored: Array[Node]) -> Dictionary:
	var nearest := {}
	var end := origin + reach
	for part: HyPart in meshes(root):
		var box := (part.transform * part.mesh.get_aabb()).grow(0.001)
		if box.intersects_segment(origin, end) == null or part.transform.basis.determinant() == 0:
			continue
		if ignored.any(func(node: Node) -> bool: return node == part.node or node.is_ancestor_of(part.node)):
			continue
		var inverse := part.transform.affine_inverse()
		var triangles := part.mesh.generate_triangle_mesh()
		var hit := triangles.intersect_segment(inverse * origin, inverse * end) if triangles else {}
		if hit:
			end = part.transform * hit["position"]
			var normal: Vector3 = (inverse.basis.transposed() * hit["normal"]).normalized()
			nearest = {
				"node": part.node, "position": end, "normal": normal if normal.dot(reach) < 0 else -normal
			}
	return nearest


static func _visible(branch: Node, type: String) -> Array[Node]:
	var nodes := branch.find_children("*", type, true, false)
	if branch.is_class(type):
		nodes.append(branch)
	return nodes.filter(
		func(node: Node) -> bool:
			return node.call("is_visible_in_tree" if node.is_inside_tree() else "is_visible")
	)


static func _placement(node: Node3D) -> Transform3D:
	if node.is_inside_tree():
		return node.global_transform
	return _placement(node.get_parent()) * node.transform if node.get_parent() is Node3D else node.transform


static func _area(item: CanvasItem) -> Rect2:
	if item is Control:
		return Rect2(Vector2.ZERO, item.size)
	if item is Sprite2D and item.texture:
		return item.get_rect()
	if item is AnimatedSprite2D and item.sprite_frames and item.sprite_frames.has_animation(item.animation):
		var frames: SpriteFrames = item.sprite_frames
		var texture := (
			frames.get_frame_texture(item.animation, 0) if frames.get_frame_count(item.animation) else null
		)
		var size := texture.get_size() if texture else Vector2.ZERO
		return Rect2(item.offset - (size / 2 if item.centered else Vector2.ZERO), size)
	if item is TileMapLayer and item.tile_set:
		var used: Rect2i = item.get_used_rect()
		return Rect2(used.position * item.tile_set.tile_size, used.size * item.tile_set.tile_size)
	var points: PackedVector2Array = (
		item.polygon if item is Polygon2D else item.points if item is Line2D else []
	)
	var area := Rect2(points[0], Vector2.ZERO) if points else Rect2()
	for point: Vector2 in points:
		area = area.expand(point)
	return area
