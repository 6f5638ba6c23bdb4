extends SceneTree
## Writes the nodes of saved scenes as JSON. The arguments are the file to write, and then the scenes.


func _init() -> void:
	var arguments := OS.get_cmdline_user_args()
	var scenes := []
	for path: String in arguments.slice(1):
		var packed := load(path) as PackedScene
		var root := packed.instantiate() if packed else null
		var nodes := {}
		if root:
			_add(nodes, root, root, Transform3D.IDENTITY)
			root.free()
		scenes.append(nodes)
	FileAccess.open(arguments[0], FileAccess.WRITE).store_string(JSON.stringify(scenes))
	quit()


func _add(nodes: Dictionary, root: Node, node: Node, space: Transform3D) -> void:
	var world: Transform3D = space * node.transform if node is Node3D else space
	var connections := []
	for info: Dictionary in node.get_signal_list():
		for connection: Dictionary in node.get_signal_connection_list(info["name"]):
			if connection["flags"] & CONNECT_PERSIST:
				var callable: Callable = connection["callable"]
				connections.append(
					[info["name"], root.get_path_to(callable.get_object()), callable.get_method()]
				)
	nodes[str(root.get_path_to(node))] = {
		"type": node.get_class(),
		"scene": node.scene_file_path if node != root else "",
		"own": node.owner == root,
		"position": _plain(world.origin),
		"axes": _plain(world.basis.x) + _plain(world.basis.y) + _plain(world.basis.z),
		"groups": node.get_groups(),
		"connections": connections,
		"properties": _plain(node),
	}
	for child: Node in node.get_children():
		_add(nodes, root, child, world)


func _plain(value: Variant) -> Variant:
	if value is Vector3:
		return [value.x, value.y, value.z]
	if value is Script:
		return value.resource_path
	if value is Object:
		var stored := {"class": value.get_class()}
		for info: Dictionary in value.get_property_list():
			if info["usage"] & PROPERTY_USAGE_STORAGE and info["name"] != "transform":
				stored[info["name"]] = _plain(value.get(info["name"]))
		return stored
	return value
