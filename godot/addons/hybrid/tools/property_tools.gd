@tool
extends "group.gd"
## Reading and setting properties, and calling methods.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const SET_PROPERTIES := """Set properties of a node, in the order given. Each is checked before it is set.
A vector is [x, y, z] or {"x": ...}, a color "#rrggbb" or [r, g, b, a], and an enum a number or its label.
A resource is a file's path, or a new one: {"mesh": {"type": "BoxMesh", "size": [1, 2, 1]}}.
Without "type", the resource that is there is changed, as with the key "mesh:size". "position:y" works too.
"metadata/NAME" holds any JSON, or a typed value such as {"type": "Vector2", "value": [1, 2]}."""
## These are marked as constant, but make objects or change others.
const NOT_READS := "^(duplicate|create_|make_|bake_|update_|debug_)"


func _declare() -> void:
	_name = "properties"
	var connection := record("Connection", {"signal_name": TEXT, "target": TEXT, "method": TEXT})
	var fields := {
		"properties": {"type": "object"},
		"scene": optional(TEXT),
		"children": TEXTS,
		"groups": TEXTS,
		"connections": list_of(connection),
	}
	var tool := _offer(
		get_node, READ, "Inspect a node: its properties, children's names, groups and signals."
	)
	tool.takes("properties", "Only these, such as global_position or mesh:size. By default, the inspector's.")
	tool.returns(record("NodeDetails", NODE_FIELDS.merged(fields))).pin()

	_offer(set_properties, UNDOABLE, SET_PROPERTIES).pin()
	_offer(attach_script, UNDOABLE, "Attach a script file to a node, or with no `script` detach its script.")

	tool = _offer(read_method, READ, "Call an engine method of a node that only reads, such as to_global.")
	tool.takes("method", "Its name, or mesh:get_aabb for that of a resource in the node.").returns({})

	tool = _offer(call_method, IRREVERSIBLE, "Call any method of a node. Undo does not cover what it does.")
	tool.takes("method", "As for read_method. A script's methods run only if it has @tool.").returns({})


func get_node(path: String, properties := PackedStringArray()) -> Variant:
	var node := _node(path)
	if node == null:
		return null
	var root := _transaction.scene()
	var encoder := HyEncoder.new(root)
	var values := {} if properties else encoder.properties(node)
	for key: String in properties:
		var holder := _holder(node, key)
		var info := HyWriter.info_of(holder, _last_part(key)) if holder else {}
		if info:
			values[key] = encoder.property(holder.get(info["name"]), info)
	var children := node.get_children().filter(func(child: Node) -> bool: return child.owner != null)
	var details := {
		"properties": values,
		"scene": or_null(node.scene_file_path),
		"children": children.map(func(child: Node) -> String: return child.name),
		"groups": HyNodes.groups(node),
		"connections": HyNodes.connections(node).map(_describe.bind(root)),
	}
	return _summary(node).merged(details)


func set_properties(path: String, properties: Dictionary) -> void:
	var node := _node(path)
	if node:
		_write(node, properties)


func attach_script(path: String, script := "") -> void:
	set_properties(path, {"script": or_null(script)})


func read_method(path: String, method: String, arguments := []) -> Variant:
	return _invoke(path, method, arguments, true)


func call_method(path: String, method: String, arguments := []) -> Variant:
	return _invoke(path, method, arguments, false)


func _invoke(path: String, method: String, arguments: Array, only_reads: bool) -> Variant:
	var node := _node(path)
	var object := _holder(node, method) if node else null
	var signature := _signature(object, _last_part(method), only_reads) if object else {}
	if signature.is_empty():
		return null
	var parameters: Array = signature["args"]
	var least: int = parameters.size() - signature["default_args"].size()
	if (
		arguments.size() < least
		or (arguments.size() > len(parameters) and not signature.flags & METHOD_FLAG_VARARG)
	):
		var names := parameters.map(func(info: Dictionary) -> String: return info["name"])
		return HyProblem.report(
			"%s takes (%s), but got %d arguments." % [method, ", ".join(names), len(arguments)]
		)
	var root := _transaction.scene()
	var values := []
	for index: int in arguments.size():
		var info: Dictionary = parameters[index] if index < parameters.size() else HyDecoder.ANYTHING
		values.append(HyWriter.new(root).decode(arguments[index], info, info.get("name", method)))
	if HyProblem.text:
		return null
	HyLog.error = ""
	var result: Variant = object.callv(signature["name"], values)
	if not only_reads:
		EditorInterface.mark_scene_as_unsaved()
	if HyLog.error:
		return HyProblem.report("%s failed: %s" % [method, HyLog.error])
	return HyEncoder.new(root).property(result, signature["return"])


static func _signature(object: Object, name: String, only_reads: bool) -> Dictionary:
	var methods := {}
	for method: Dictionary in object.get_method_list():
		methods.get_or_add(method["name"], method)
	var script: Script = object.get_script()
	var is_engine := ClassDB.class_has_method(object.get_class(), name)
	if name not in methods:
		var hint := HyProblem.suggestion(name, methods.keys())
		HyProblem.report("%s has no method '%s'.%s" % [HyNodes.type_of(object), name, hint])
	elif name == "free" or name == "queue_free":
		HyProblem.report("Use delete_nodes.")
	elif script and not is_engine and not script.is_tool():
		HyProblem.report("%s has no @tool, so its methods do not run in the editor." % script.resource_path)
	elif only_reads and not (is_engine and _only_reads(methods[name])):
		HyProblem.report("%s is not known to only read. Use call_method." % name)
	return {} if HyProblem.text else methods[name]


static func _only_reads(method: Dictionary) -> bool:
	var result: Dictionary = method["return"]
	var answers: bool = result["type"] != TYPE_NIL or result["usage"] & PROPERTY_USAGE_NIL_IS_VARIANT
	var is_constant: bool = method["flags"] & METHOD_FLAG_CONST
	return answers and is_constant and RegEx.create_from_string(NOT_READS).search(method["name"]) == null


## The object that has the last part of a key such as "mesh:material:albedo_color".
static func _holder(node: Node, key: String) -> Object:
	var object: Object = node
	for name: String in key.split(":").slice(0, -1):
		if HyWriter.info_of(object, name).is_empty() or object.get(name) is not Resource:
			return HyProblem.report("'%s' holds no resource." % name)
		object = object.get(name)
	return object


static func _last_part(key: String) -> String:
	return key.split(":")[-1]


static func _describe(connection: Dictionary, root: Node) -> Dictionary:
	var callable: Callable = connection["callable"]
	var target := str(root.get_path_to(callable.get_object()))
	return {"signal_name": connection["signal"].get_name(), "target": target, "method": callable.get_method()}
