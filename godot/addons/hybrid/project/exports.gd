@tool
extends RefCounted
## Carries the exported values of the objects in open scenes through a reload of their scripts.
##
## Godot forgets a value as soon as its variable is gone, so a rollback could not bring it back. And it leaves
## a new variable of a @tool script at null, which would then be saved.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyChecks := preload("checks.gd")
const HyDisk := preload("disk.gd")
const HyResources := preload("resources.gd")
const HyTabs := preload("tabs.gd")

## The values whose variables are gone or have another type now, by their object's instance id.
static var _lost: Dictionary[int, Dictionary] = {}
## Each name and value that has differed from its default. A new default that equals one does not own it.
static var _chosen: Dictionary[int, Dictionary] = {}

var _values: Dictionary[int, Dictionary] = {}
var _stored: Dictionary[Array, bool] = {}


## Make this before the scripts at `paths` are reloaded, and call `restore` afterwards.
func _init(paths: Array) -> void:
	for root: Node in EditorInterface.get_open_scene_roots() if paths.any(ResourceLoader.has_cached) else []:
		for node: Node in [root] + root.find_children("*", "", true, false):
			if node.get_script():
				for object: Object in [node] + HyResources.parts(node):
					_take(object, paths, root)


## Of these values, keeps those whose variables are gone just now, for when they come back.
static func hold(object: Object, values: Dictionary) -> void:
	var id := object.get_instance_id()
	for name: String in values if id in _lost else {}:
		if name in _lost[id] or not ("/" in name or name in object):
			_lost[id][name] = values[name]


func restore() -> void:
	for id: int in _values:
		var object := instance_from_id(id)
		if object == null or object.get_script() == null:
			continue
		var values: Dictionary = _lost.get(id, {}).merged(_values[id], true)
		var script: Script = object.get_script()
		if values and HyChecks.compiled.get(script.resource_path):
			# Given a broken script anew, an object holds whatever it is told, as it does when its scene is
			# loaded.
			object.set_script(null)
			object.set_script(script)
			for name: String in values:
				object.set(name, values[name])
		var infos := _exports(object)
		for name: String in infos:
			var value: Variant = script.get_property_default_value(name)
			if name in values and infos[name] in [TYPE_NIL, typeof(values[name])]:
				value = values[name]
				values.erase(name)
			elif not script.is_tool():
				continue
			if not HyDisk.same(value, object.get(name)):
				object.set(name, value)
		_lost[id] = values


func _take(object: Object, paths: Array, root: Node) -> void:
	var script: Script = object.get_script()
	if script == null or script.resource_path not in paths:
		return
	var values := {}
	var chosen: Dictionary = _chosen.get_or_add(object.get_instance_id(), {})
	for name: String in _exports(object):
		var value: Variant = object.get(name)
		var choice := [name, hash(value)]
		var is_default := HyDisk.same(value, script.get_property_default_value(name))
		if not is_default or (choice in chosen and _may_store(root, name)):
			values[name] = value
			chosen[choice] = true
	_values[object.get_instance_id()] = values


## A save leaves out a value that is at its default, and from then on the value follows the default.
func _may_store(root: Node, name: String) -> bool:
	var has_it := func(path: String) -> bool:
		return path.get_extension() != "tscn" or "\n%s = " % name in FileAccess.get_file_as_string(path)
	if [root, name] not in _stored:
		_stored[[root, name]] = HyTabs.is_unsaved(root) or HyTabs.sources(root).keys().any(has_it)
	return _stored[[root, name]]


## The object's own list, since that also has the values which it holds for a script that does not compile.
static func _exports(object: Object) -> Dictionary[String, int]:
	var types: Dictionary[String, int] = {}
	var infos := object.get_property_list()
	var first := infos.find_custom(func(info: Dictionary) -> bool: return info["name"] == "script") + 1
	for info: Dictionary in infos.slice(first):
		if info["usage"] & PROPERTY_USAGE_STORAGE and not info["name"].begins_with("metadata/"):
			types[info["name"]] = info["type"]
	return types
