@tool
extends "group.gd"
## Reading and setting the properties of nodes and resources.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyEdit := preload("../undo/edit.gd")
const HyReader := preload("../values/reader.gd")
const HyTarget := preload("../values/target.gd")

const SET_PROPERTIES := """Set properties, in the order given. Each is checked, and read back.
A vector is [x, y, z], a color "#rrggbb" or [r, g, b, a], and an enum a number or its label.
A resource is a file's path, or a new one: {"mesh": {"type": "BoxMesh", "size": [1, 2, 1]}}.
Without "type", the resource that is there is changed, as with the key "mesh:size". "position:y" works too.
"metadata/NAME" holds any JSON, or a typed value such as {"type": "Vector2", "value": [1, 2]}.
A Curve has "points": [[x, y]], and a Gradient "offsets" and "colors".
An AnimationPlayer has "animations": {NAME: {"length": 1, "tracks": [{"path": "A:frame", "keys": [[0, 4]]}]}}.
read_tools shows more forms, by a class's name."""


func _declare() -> void:
	_name = "properties"
	var connection := record("Connection", {"signal_name": TEXT, "target": TEXT, "method": TEXT})
	var flag := {"type": "boolean"}
	connection["properties"].merge(
		{"binds": {"type": "array"}, "unbinds": INTEGER, "deferred": flag, "one_shot": flag}
	)
	var fields := {
		"properties": {"type": "object"},
		"scene": optional(TEXT),
		"children": TEXTS,
		"groups": TEXTS,
		"connections": list_of(connection),
	}
	var tool := _offer(get_node, READ, "Inspect a node or a resource file.")
	tool.takes("properties", "Only these, such as global_position or mesh:size. By default, the inspector's.")
	tool.takes("full", "All that is stored and not at its default, as create_node takes it.")
	tool.returns(record("NodeDetails", NODE_FIELDS.merged(fields)))

	_offer(set_properties, UNDOABLE, SET_PROPERTIES).takes("path", "A node, or a file such as res://a.tres.")
	_offer(attach_script, UNDOABLE, "Attach a script file to a node, or with no `script` detach its script.")


func get_node(path: String, properties := PackedStringArray(), full := false) -> Variant:
	var target := HyTarget.new(_transaction, path)
	var object := target.object
	if object == null:
		return null
	var root := target.root()
	var reader := HyReader.new(root, full, target.sharing() if full else null)
	var values := {} if properties else reader.properties(object)
	for key: String in properties:
		var holder := HyTarget.new(_transaction, path)
		var name := holder.follow(key)
		if holder.object:
			values[key] = reader.one(holder.object, name)
	var details := {"properties": values, "scene": null, "children": [], "groups": [], "connections": []}
	if object is not Node:
		var name: String = object.resource_name if object is Resource else ""
		return {"path": path, "name": name, "type": HyNodes.type_of(object)}.merged(details)
	var children: Array = object.get_children().filter(func(child: Node) -> bool: return child.owner != null)
	details["scene"] = or_null(object.scene_file_path)
	details["children"] = children.map(func(child: Node) -> String: return child.name)
	details["groups"] = HyNodes.groups(object)
	details["connections"] = HyNodes.connections(object).map(HyReader.connection.bind(root))
	if full:
		details["type"] = HyNodes.exact_type(object)
	return _summary(object).merged(details, true)


func set_properties(path: String, properties: Dictionary) -> void:
	var target := HyTarget.new(_transaction, path)
	if target.object and properties:
		target.change(_set_in.bind(target, properties))


func attach_script(path: String, script := "") -> void:
	set_properties(path, {"script": or_null(script)})


func _set_in(edit: HyEdit, target: HyTarget, properties: Dictionary) -> void:
	var writer := HyWriter.new(target.root(), edit, target.node)
	if target.object is TileData:
		edit.watch([target.step(edit)], writer.fill.bind(target.object, properties))
	else:
		writer.write(target.object, properties, false)
