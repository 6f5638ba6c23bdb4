extends RefCounted
## The requests that look at the game's nodes, or arrange them for a test. No time passes in them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../values/classes.gd")
const HyDecoder := preload("../values/decoder.gd")
const HyEncoder := preload("../values/encoder.gd")
const HyNodes := preload("../values/nodes.gd")
const HyProblem := preload("../problem.gd")
const HyScene := preload("scene.gd")

## These take a member's name as an argument, and so could reach a script's source or a resource's file.
const INDIRECT := "^(call.*|propagate_call|rpc.*|set_indexed|set_deferred.*|set_thread_safe)$"

var _tree: SceneTree
var _scene: HyScene


## Takes nodes and the project's files. It makes no object, since a new script would be code that nobody saw.
class HyGameDecoder:
	extends HyDecoder

	var scene: HyScene

	func _object(value: Variant, info: Dictionary, label: String) -> Object:
		if value is not String:
			return mismatch(value, "the path of a node, or of a resource's file", label)
		if not value.begins_with("res://"):
			return scene.find(value)
		if ".." in value.split("/") or not ResourceLoader.exists(value):
			return HyProblem.report("The project has no resource %s for %s." % [value, info["name"]])
		return load(value)


func _init(tree: SceneTree) -> void:
	_tree = tree
	_scene = tree.part("scene")


func find(path: String, type: String, group: String, properties: Array, limit: int) -> Variant:
	if type and not ClassDB.class_exists(type) and not HyClasses.script_named(type):
		return HyProblem.report("There is no class '%s'." % type)
	var matches := func(node: Node) -> bool:
		return (
			(_scene.path_of(node).match(path) or node.name.match(path))
			and (not type or HyClasses.is_a(node, type))
			and (not group or node.is_in_group(group))
		)
	var nodes := _tree.root.find_children("*", "", true, false).filter(matches)
	return {"total": nodes.size(), "nodes": nodes.slice(0, limit).map(_describe.bind(properties))}


func inspect(path: String, properties: Array) -> Variant:
	var node := _scene.find(path)
	if node == null:
		return null
	var description := _describe(node, properties)
	if properties.is_empty():
		for info: Dictionary in node.get_property_list():
			if info["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE:
				description["properties"][info["name"]] = _scene.encode(node.get(info["name"]))
		description["properties"].merge(HyEncoder.new(_scene.root()).properties(node))
	return description


func write(path: String, properties: Dictionary) -> void:
	var node := _scene.find(path)
	for key: String in properties:
		var name := key.get_slice(":", key.count(":"))
		var holder: Variant = _scene.read(node, key.trim_suffix(":" + name)) if node and ":" in key else node
		if HyProblem.text or not _scene.has_member(holder, name):
			return
		if holder is Script:
			HyProblem.report("A script cannot be changed in the running game. Change its file.")
			return
		var value: Variant = _decode(properties[key], _declared(holder, name), key, holder[name])
		if not HyProblem.text:
			node.set_indexed(key, value)


func invoke(path: String, method: String, arguments: Array) -> Variant:
	var node := _scene.find(path)
	var signature := _signature(node, path, method) if node else {}
	if signature.is_empty():
		return null
	var parameters: Array = signature["args"]
	var most := INF if signature["flags"] & METHOD_FLAG_VARARG else float(parameters.size())
	if arguments.size() < parameters.size() - signature["default_args"].size() or arguments.size() > most:
		var names := ", ".join(parameters.map(func(info: Dictionary) -> String: return info["name"]))
		return HyProblem.report("%s takes (%s), but got %d arguments." % [method, names, arguments.size()])
	var values := []
	for index: int in arguments.size():
		var info: Dictionary = parameters[index] if index < parameters.size() else HyDecoder.ANYTHING
		values.append(_decode(arguments[index], info, info.get("name", method), null))
	if HyProblem.text:
		return null
	var result: Variant = node.callv(method, values)
	# A method that awaits goes on as the game is stepped, and has no result yet.
	var waits: bool = result is Object and result.get_class() == "GDScriptFunctionState"
	return null if waits else _scene.encode(result)


func raycast(origin: Array, target: Array, mask: int, areas: bool, ignore: Array) -> Variant:
	var is_3d := origin.size() == 3
	var type := TYPE_VECTOR3 if is_3d else TYPE_VECTOR2
	var query: Object = PhysicsRayQueryParameters2D.new()
	if is_3d:
		query = PhysicsRayQueryParameters3D.new()
	var from: Variant = HyDecoder.plain(origin, type, "origin")
	var to: Variant = HyDecoder.plain(target, type, "target")
	var ignored := ignore.map(_scene.find.bind("CollisionObject3D" if is_3d else "CollisionObject2D"))
	if HyProblem.text:
		return null
	query.from = from
	query.to = to
	query.collision_mask = mask
	query.collide_with_areas = areas
	query.exclude = ignored.map(func(body: Node) -> RID: return body.get_rid())
	var world: Resource = _tree.root.world_2d
	if is_3d:
		world = _tree.root.find_world_3d()
	var hit: Dictionary = world.direct_space_state.intersect_ray(query)
	if hit.is_empty():
		return null
	return {
		"path": _scene.path_of(hit["collider"]) if hit["collider"] else "",
		"position": _scene.encode(hit["position"]),
		"normal": _scene.encode(hit["normal"]),
		"distance": HyEncoder.number(from.distance_to(hit["position"])),
	}


func _describe(node: Node, properties: Array) -> Dictionary:
	var values := {}
	for key: String in properties:
		values[key] = _scene.encode(_scene.read(node, key))
	return {
		"path": _scene.path_of(node), "name": node.name, "type": HyNodes.type_of(node), "properties": values
	}


func _decode(value: Variant, info: Dictionary, label: String, current: Variant) -> Variant:
	var decoder := HyGameDecoder.new()
	decoder.scene = _scene
	return decoder.decode(value, info, label, current)


## The inspector's ranges do not bind a running game. An untyped variable that holds a vector takes a vector.
static func _declared(holder: Variant, name: String) -> Dictionary:
	var info := HyDecoder.ANYTHING.merged({"name": name})
	if holder is Object:
		info = HyClasses.by_name(holder.get_property_list()).get(name, info)
	var held := typeof(holder[name])
	if info["type"] == TYPE_NIL and held > TYPE_STRING:
		info = info.merged({"type": held}, true)
	return info.merged({"hint": PROPERTY_HINT_NONE}, info["hint"] == PROPERTY_HINT_RANGE)


static func _signature(node: Node, path: String, name: String) -> Dictionary:
	var methods := {}
	for method: Dictionary in node.get_method_list():
		methods.get_or_add(method["name"], method)
	var is_engine := ClassDB.class_has_method(node.get_class(), name)
	if name not in methods:
		var hint := HyProblem.suggestion(name, methods.keys())
		HyProblem.report("'%s' has no method '%s'.%s" % [path, name, hint])
	elif is_engine and RegEx.create_from_string(INDIRECT).search(name):
		HyProblem.report("%s is not offered. Call the method, or set the property, directly." % name)
	return {} if HyProblem.text else methods[name]
