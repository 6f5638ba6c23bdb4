@tool
extends "group.gd"
## Where things are.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("../view/geometry.gd")


func _declare() -> void:
	_name = "space"
	var description := "The box around what these nodes and their children show, in world space. Z is 0 in 2D."
	_offer(get_bounds, READ, description).returns(optional(HyGeometry.BOUNDS))

	var hit := record("Hit", {"path": TEXT, "position": VECTOR3, "normal": VECTOR3, "distance": NUMBER})
	var tool := _offer(raycast, READ, "The first visible mesh that a ray meets, as when finding the ground.")
	tool.takes("ignore", "Nodes that the ray passes through, with their children.").returns(optional(hit))

	_offer(look_at, UNDOABLE, "Turn a 3D node, such as a camera or a light, so that its -Z faces a point.")


func get_bounds(paths: PackedStringArray) -> Variant:
	await HyGeometry.settle()
	var nodes := HyNodes.find_all(_transaction.scene(), paths)
	return HyGeometry.describe(HyGeometry.bounds(nodes))


func raycast(
	origin: Vector3, direction: Vector3, max_distance := 1000.0, ignore := PackedStringArray()
) -> Variant:
	await HyGeometry.settle()
	var root := _transaction.scene()
	var ignored := HyNodes.find_all(root, ignore)
	if direction.is_zero_approx() or max_distance <= 0:
		HyProblem.report("The direction must not be zero, and max_distance must be above 0.")
	var hit := (
		{}
		if HyProblem.text
		else HyGeometry.cast(root, origin, direction.normalized() * max_distance, ignored)
	)
	if hit.is_empty():
		return null
	var node: Node = hit["node"]
	while node != root and node.owner != root:
		node = node.get_parent()
	var encoder := HyEncoder.new()
	return {
		"path": str(root.get_path_to(node)),
		"position": encoder.typed(hit["position"]),
		"normal": encoder.typed(hit["normal"]),
		"distance": HyEncoder.number(origin.distance_to(hit["position"])),
	}


func look_at(path: String, target: Vector3) -> void:
	var node := _node(path, "Node3D") as Node3D
	if node and node.global_position.is_equal_approx(target):
		HyProblem.report("'%s' is at the target itself." % path)
	elif node:
		var is_vertical := (target - node.global_position).normalized().cross(Vector3.UP).is_zero_approx()
		var turn := node.look_at.bind(target, Vector3.FORWARD if is_vertical else Vector3.UP)
		_transaction.edit().change(node, node, turn, true)
