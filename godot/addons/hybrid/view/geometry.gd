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
	for node: Node3D in visible(branch, "Node3D"):
		parts.append_array(_parts(node))
	return parts


## An AABB, or null if the branches show nothing. What is 2D lies in the plane where Z is 0. It counts only
## if there is nothing 3D, since a level's menus are measured in pixels.
static func bounds(branches: Array) -> Variant:
	for type: String in ["Node3D", "CanvasItem"]:
		var boxes := []
		for branch: Node in branches:
			boxes.append_array(visible(branch, type).map(box_of))
		var all: Variant = union(boxes)
		if all != null:
			return all
	return null


## The box around what one node shows, without its children, or null.
static func box_of(node: Node) -> Variant:
	if node is CanvasItem:
		var area := _area(node)
		if area.size == Vector2.ZERO:
			return null
		return flat(node.get_global_transform() * area)
	if node is MultiMeshInstance3D or node is SpriteBase3D or node is Label3D:
		return _placement(node) * node.get_aabb()
	return union(_parts(node).map(func(part: HyPart) -> AABB: return part.transform * part.mesh.get_aabb()))


## The box around those that are not null, or null.
static func union(boxes: Array) -> Variant:
	var real := boxes.filter(func(box: Variant) -> bool: return box != null)
	return real.reduce(func(all: AABB, box: AABB) -> AABB: return all.merge(box))


static func rectangle(box: AABB) -> Rect2:
	return Rect2(box.position.x, box.position.y, box.size.x, box.size.y)


static func flat(area: Rect2) -> AABB:
	return AABB(Vector3(area.position.x, area.position.y, 0), Vector3(area.size.x, area.size.y, 0))


## The rectangle around a block of a tile map's cells.
static func cells_area(map: Node2D, cells: Rect2i) -> Rect2:
	var last := cells.end - Vector2i.ONE
	var corners := [
		cells.position, last, Vector2i(cells.position.x, last.y), Vector2i(last.x, cells.position.y)
	]
	var size := Vector2(map.tile_set.tile_size)
	var area := _around(corners.map(func(cell: Vector2i) -> Vector2: return map.map_to_local(cell)))
	return Rect2(area.position - size / 2, area.size + size)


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


## The branches' nodes, in tree order.
static func all_in(branches: Array) -> Array[Node]:
	var nodes: Array[Node] = []
	for branch: Node in branches:
		nodes.append(branch)
		nodes.append_array(branch.find_children("*", "", true, false))
	return nodes


## The nodes of a class in a branch. Those inside a viewport are in another picture, so they are left out.
static func members(branch: Node, type: String) -> Array[Node]:
	var found: Array[Node] = []
	var waiting: Array[Node] = [branch]
	while waiting:
		var node: Node = waiting.pop_back()
		if node.is_class(type):
			found.append(node)
		if node == branch or node is not Viewport:
			var children := node.get_children()
			children.reverse()
			waiting.append_array(children)
	return found


static func visible(branch: Node, type: String) -> Array[Node]:
	return members(branch, type).filter(
		func(node: Node) -> bool:
			return node.call("is_visible_in_tree" if node.is_inside_tree() else "is_visible")
	)


static func _parts(node: Node) -> Array[HyPart]:
	var parts: Array[HyPart] = []
	if node is MeshInstance3D and node.mesh:
		parts.append(HyPart.new(node, node.mesh, _placement(node)))
	elif node is GridMap or (node is CSGShape3D and node.is_root_shape()):
		var pairs: Array = node.call("get_meshes")
		for index: int in range(0, pairs.size(), 2):
			if pairs[index + 1]:
				parts.append(HyPart.new(node, pairs[index + 1], _placement(node) * pairs[index]))
	return parts


static func _placement(node: Node3D) -> Transform3D:
	if node.is_inside_tree():
		return node.global_transform
	return _placement(node.get_parent()) * node.transform if node.get_parent() is Node3D else node.transform


static func _area(item: CanvasItem) -> Rect2:
	var area := Rect2()
	if item is Control:
		area = Rect2(Vector2.ZERO, item.size)
	elif item is Sprite2D and item.texture:
		area = item.get_rect()
	elif item is AnimatedSprite2D and item.sprite_frames and item.sprite_frames.has_animation(item.animation):
		var frames: SpriteFrames = item.sprite_frames
		var texture := (
			frames.get_frame_texture(item.animation, item.frame)
			if frames.get_frame_count(item.animation)
			else null
		)
		var size := texture.get_size() if texture else Vector2.ZERO
		area = Rect2(item.offset - (size / 2 if item.centered else Vector2.ZERO), size)
	elif (item is TileMapLayer or item is TileMap) and item.tile_set and item.get_used_rect().has_area():
		area = cells_area(item, item.get_used_rect())
	elif item is TouchScreenButton and item.texture_normal:
		area = Rect2(Vector2.ZERO, item.texture_normal.get_size())
	elif item is MeshInstance2D and item.mesh:
		area = rectangle(item.mesh.get_aabb())
	elif item is Polygon2D:
		area = Transform2D(0, item.offset) * _around(item.polygon)
	elif item is Line2D and item.points:
		area = _around(item.points).grow(item.width / 2)
	return area


static func _around(points: PackedVector2Array) -> Rect2:
	var area := Rect2(points[0], Vector2.ZERO) if points else Rect2()
	for point: Vector2 in points:
		area = area.expand(point)
	return area
