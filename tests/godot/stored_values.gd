extends SceneTree
## Writes the stored properties of each node of some scenes as JSON, with nothing of Hybrid's.
## The arguments are the file to write, and then the scenes.

var _root: Node
## Where each resource without a file was first met, so that sharing counts too.
var _first_places: Dictionary[Resource, String] = {}


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var scenes := {}
	for path: String in arguments.slice(1):
		var packed: PackedScene = load(path) if ResourceLoader.exists(path) else null
		_root = packed.instantiate() if packed else null
		scenes[path] = null
		if _root:
			scenes[path] = _nodes()
	FileAccess.open(arguments[0], FileAccess.WRITE).store_string(JSON.stringify(scenes))
	quit()


func _nodes() -> Dictionary:
	var nodes := {}
	var all := {".": _root}
	for node: Node in _root.find_children("*"):
		all[str(_root.get_path_to(node))] = node
	var paths := all.keys()
	paths.sort()
	_first_places.clear()
	for path: String in paths:
		nodes[path] = _properties(all[path], path, [])
	return nodes


func _properties(object: Object, place: String, open: Array) -> Dictionary:
	var values := {"class": object.get_class()}
	for info: Dictionary in object.get_property_list():
		if info["usage"] & PROPERTY_USAGE_STORAGE:
			values[info["name"]] = _value(object.get(info["name"]), place + ":" + info["name"], open)
	return values


func _value(value: Variant, place: String, open: Array) -> Variant:
	if value is Array or value is Dictionary:
		var items := {"is": type_string(typeof(value)), "typed": value.is_typed()}
		for key: Variant in range(value.size()) if value is Array else value.keys():
			var name := var_to_str(key)
			items[name] = _value(value[key], place + ":" + name, open)
		return items
	if not is_instance_valid(value):
		return var_to_str(value).c_escape() if typeof(value) != TYPE_OBJECT else "null"
	if value is Node:
		return str(_root.get_path_to(value))
	if value is not Resource or value in open:
		return value.get_class()
	if not value.is_built_in():
		return value.resource_path
	var values := _properties(value, place, open + [value])
	if _first_places.get_or_add(value, place) != place:
		values["shared with"] = _first_places[value]
	return values
