@tool
extends RefCounted
## Where two versions of a scene differ. It compares their nodes, so it also finds what a changed material,
## texture or instanced scene has done.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("geometry.gd")
const HyStage := preload("stage.gd")
const HyVersion := preload("version.gd")

## The files that may differ. Any other file is known by its path.
var _affected: Dictionary
var _hashes: Dictionary[Object, int] = {}


class HyEntry:
	var node: Node
	## All that is stored of it, but for a map's cells.
	var content: Variant
	var cells := 0


func _init(affected: Dictionary) -> void:
	_affected = affected


## The scene's nodes by their paths. Ask before the scene enters the tree, where containers move controls.
func survey(root: Node) -> Dictionary[String, HyEntry]:
	var found: Dictionary[String, HyEntry] = {}
	for node: Node in HyGeometry.all_in([root]):
		if node != root and node.owner == null:
			continue  # a part that the engine has added, such as a scroll bar
		var entry := HyEntry.new()
		var values := _stored(node)
		var cells := &"tile_map_data" if node is TileMapLayer else &"data" if node is GridMap else &""
		entry.node = node
		entry.cells = hash(values.get(cells))
		values.erase(cells)
		entry.content = [node.get_class(), _plain(values)]
		found[str(root.get_path_to(node))] = entry
	return found


## Each mark has a `kind`, a `name`, a `space`, and a box or null for `before` and `after`.
static func marks(stages: Array[HyStage], old: Dictionary, new: Dictionary) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for path: String in old.merged(new):
		var sides: Array[HyEntry] = [old.get(path), new.get(path)]
		var kind := "added" if sides[0] == null else "removed" if sides[1] == null else "changed"
		var node := (sides[1] if sides[1] else sides[0]).node
		if kind == "changed" and sides[0].content == sides[1].content:
			if sides[0].cells != sides[1].cells and node.get_viewport() == stages[1]:
				found.append_array(_cell_marks(stages[1], sides[0].node, node))
		elif kind == "changed" or _stands_out(stages[int(kind == "added")], node, new if sides[0] else old):
			var mark := {"kind": kind, "name": node.name, "space": "", "before": null, "after": null}
			for side: int in 2:
				var place := _place(stages[side], sides[side].node) if sides[side] else []
				if place and mark["space"] in ["", place[0]]:
					mark.merge({"space": place[0], ["before", "after"][side]: place[1]}, true)
			found.append(mark)
	return found


## Whether a node that the `other` version lacks gets a mark. An instance gets one for all that is in it,
## and a mere folder leaves the marks to its children.
static func _stands_out(stage: HyStage, node: Node, other: Dictionary) -> bool:
	var is_new := func(relative: Node) -> bool: return str(stage.root.get_path_to(relative)) not in other
	if is_new.call(node.owner):
		return false
	if node.scene_file_path or stage.box_of(node) != null:
		return true
	return not is_new.call(node.get_parent()) and HyGeometry.bounds([node]) == null


## A node's space and box, or nothing if it acts on the whole scene.
static func _place(stage: HyStage, node: Node) -> Array:
	while node.get_viewport() != stage:
		node = node.get_viewport().get_parent()
	if node == stage or node is DirectionalLight3D or node is WorldEnvironment or node is CanvasModulate:
		return []
	if node == stage.root:
		return [stage.space_of(node), stage.box_of(node)] if stage.box_of(node) != null else []
	for space: String in [HyStage.SOLID, HyStage.FLAT, HyStage.SCREEN]:
		var box: Variant = stage.bounds([node], space, false)
		box = box if box != null else stage.bounds([node], space)
		if box != null:
			return [space, box]
	return _place_of_unseen(stage, node)


## A collision shape has its outline, another node its position, and a node with none has its parent's box.
static func _place_of_unseen(stage: HyStage, node: Node) -> Array:
	var box: Variant = stage.box_of(node)
	if node is Node3D and box == null:
		var has_shape: bool = node is CollisionShape3D and node.shape
		box = node.global_transform * (node.shape.get_debug_mesh().get_aabb() if has_shape else AABB())
	elif node is CanvasItem and box == null:
		var area: Rect2 = node.shape.get_rect() if node is CollisionShape2D and node.shape else Rect2()
		box = stage.on_layer(node, HyGeometry.flat(node.get_global_transform() * area))
	return [stage.space_of(node), box] if box != null else _place(stage, node.get_parent())


static func _cell_marks(stage: HyStage, old: Node, new: Node) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	var cells := [_cells(old), _cells(new)]
	if new is TileMapLayer and new.tile_set == null:
		return found
	for cell: Variant in cells[0].merged(cells[1]):
		if cells[0].get(cell) == cells[1].get(cell):
			continue
		var box: AABB
		if new is GridMap:
			box = new.global_transform * AABB(new.map_to_local(cell) - new.cell_size / 2, new.cell_size)
		else:
			var area := HyGeometry.cells_area(new, Rect2i(cell, Vector2i.ONE))
			box = stage.on_layer(new, HyGeometry.flat(new.global_transform * area))
		var mark := {"name": "", "space": stage.space_of(new), "before": box, "after": box, "kind": "changed"}
		if cell not in cells[0]:
			mark.merge({"kind": "added", "before": null}, true)
		elif cell not in cells[1]:
			mark.merge({"kind": "removed", "after": null}, true)
		found.append(mark)
	return found


static func _cells(map: Node) -> Dictionary:
	var cells := {}
	for cell: Variant in map.get_used_cells():
		if map is GridMap:
			cells[cell] = [map.get_cell_item(cell), map.get_cell_item_orientation(cell)]
		else:
			cells[cell] = [
				map.get_cell_source_id(cell),
				map.get_cell_atlas_coords(cell),
				map.get_cell_alternative_tile(cell)
			]
	return cells


static func _stored(object: Object) -> Dictionary:
	var values := {}
	for info: Dictionary in object.get_property_list():
		if info["usage"] & PROPERTY_USAGE_STORAGE and info["name"] != "script":
			values[StringName(info["name"])] = object.get(info["name"])
	if HyVersion.stand_in and object.get_script() == HyVersion.stand_in:
		values.merge(object.given)
	return values


## A value with no objects in it, which compares equal if the objects hold the same.
func _plain(value: Variant) -> Variant:
	if value is Array:
		return Array(value.duplicate(), TYPE_NIL, &"", null).map(_plain)
	if value is Dictionary:
		var plain := {}
		for key: Variant in value:
			plain[_plain(key)] = _plain(value[key])
		return plain
	if value is Object:
		return _hash(value) if value is Resource else str(value.name) if value is Node else (null as Variant)
	return value


func _hash(resource: Resource) -> int:
	var path := resource.resource_path
	if path.begins_with("res://") and "::" not in path and path not in _affected:
		return path.hash()
	if resource not in _hashes:
		_hashes[resource] = 0  # resources can hold each other
		_hashes[resource] = hash([resource.get_class(), _plain(_stored(resource))])
	return _hashes[resource]
