@tool
extends "decoder.gd"
## Sets the properties of one node and of the resources in it, each checked against what Godot declares.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyFiles := preload("files.gd")
const HyLog := preload("../log.gd")
const HyNodes := preload("nodes.gd")
const HySceneEdit := preload("../undo/scene_edit.gd")
const HySnapshot := preload("../undo/snapshot.gd")

const TRANSFORM := {
	"position": true,
	"rotation": true,
	"rotation_degrees": true,
	"scale": true,
	"transform": true,
	"global_position": true,
	"global_rotation": true,
	"global_rotation_degrees": true,
	"global_transform": true,
}
const REFUSED := {
	"name": "Use rename_node.",
	"owner": "The scene owns its nodes.",
	"scene_file_path": "Use create_node with `scene`.",
	"resource_path": "Use save_resource.",
}
const LAID_OUT := "^(global_)?(position|size|scale|rotation.*|anchor.*|offset_(left|top|right|bottom))$"

static var _laid_out := RegEx.create_from_string(LAID_OUT)

var _root: Node
var _edit: HySceneEdit
var _node: Node


## With no `edit`, only new objects can be written.
func _init(root: Node, edit: HySceneEdit = null, node: Node = null) -> void:
	_root = root
	_edit = edit
	_node = node


## A new object needs no record for undo.
func write(object: Object, properties: Dictionary, is_new: bool) -> void:
	if is_new:
		_set_all(object, properties, true)
	else:
		var only_transform := (object is Node3D or object is Node2D) and TRANSFORM.has_all(properties.keys())
		_edit.change(_node, object, _set_all.bind(object, properties, false), only_transform)


## What Godot declares of a property. The class knows most, and only the object knows the rest.
static func info_of(object: Object, key: String) -> Dictionary:
	var info: Dictionary = HyClasses.properties(object.get_class()).get(key, {})
	if info and (info["hint"] != PROPERTY_HINT_ENUM or info["hint_string"]):
		return info
	if key.begins_with("metadata/") and key.trim_prefix("metadata/").is_valid_ascii_identifier():
		return ANYTHING.merged({"name": key, "usage": PROPERTY_USAGE_DEFAULT})
	var infos := HyClasses.by_name(object.get_property_list())
	if key not in infos:
		var hint := HyProblem.suggestion(key, infos.keys())
		HyProblem.report("%s has no property '%s'.%s" % [HyNodes.type_of(object), key, hint])
	return infos.get(key, {})


func _set_all(object: Object, properties: Dictionary, is_new: bool) -> void:
	var keys := properties.keys()
	if "script" in properties:  # it brings other properties with it
		keys.erase("script")
		keys.push_front("script")
	for key: String in keys:
		var name := key.get_slice(":", 0)
		var info := info_of(object, name)
		if info and _may_set(object, info):
			var rest := key.substr(name.length() + 1)
			var current: Variant = object.get(name)
			var value: Variant = _new_value(properties[key], info, rest, current, is_new)
			if not HyProblem.text:
				_store(object, info, value, current)
		if HyProblem.text:
			return


func _may_set(object: Object, info: Dictionary) -> bool:
	var name: String = info["name"]
	if name in REFUSED:
		HyProblem.report("'%s' cannot be set. %s" % [name, REFUSED[name]])
	elif object is Control and object.get_parent() is Container and _laid_out.search(name):
		HyProblem.report(
			"The parent container would overwrite '%s'. Use custom_minimum_size and size_flags_*." % name
		)
	return HyProblem.text.is_empty()


## `rest` is what follows the colon in a key such as "position:y" or "mesh:material:albedo_color".
func _new_value(value: Variant, info: Dictionary, rest: String, current: Variant, is_new: bool) -> Variant:
	var name: String = info["name"]
	var type := typeof(current)
	if info["type"] == TYPE_OBJECT and (rest or (value is Dictionary and "type" not in value)):
		if current is not Resource or current is Script:
			var kinds := HyClasses.concrete_kinds(HyClasses.accepted(info)[0])
			return HyProblem.report(
				'%s has no resource to change. Give {"type": ...}, one of: %s.' % [name, kinds]
			)
		# A change inside another file would not be saved with this scene, so the scene gets its own copy.
		var copies := is_new or not HyFiles.is_part_of(current, _root)
		var resource: Resource = current.duplicate() if copies else current
		write(resource, {rest: value} if rest else value, copies)
		return resource
	if rest.is_empty():
		return decode(value, info, name, current)
	var parts: Array = HyEncoder.VECTORS.get(type, HyEncoder.STRUCTURES.get(type, []))
	if rest not in parts:
		return HyProblem.report("%s has no part '%s'. It is a %s." % [name, rest, form_of(type)])
	var whole := {}
	for part: String in parts:
		whole[part] = value if part == rest else current[part]
	return plain(whole, type, name)


func _store(object: Object, info: Dictionary, value: Variant, current: Variant) -> void:
	var name: String = info["name"]
	if name == "script" and value and not object.is_class(value.get_instance_base_type()):
		var base: String = value.get_instance_base_type()
		var fault := "extends %s, which a %s is not" % [base, object.get_class()] if base else "has errors"
		HyProblem.report("%s %s." % [value.resource_path, fault])
		return
	if name == "remote_path" and _edit and object is Node:
		_edit.guard_target(object, value)
	var is_stored: bool = info["usage"] & PROPERTY_USAGE_STORAGE or name in TRANSFORM
	var stored := {} if is_stored else HySnapshot.take(object)
	HyLog.error = ""
	HySnapshot.put(object, name, value)
	if HyLog.error:
		HyProblem.report("Godot refused that value of %s: %s" % [name, HyLog.error])
	elif not is_stored and HySnapshot.differ(value, current) and stored == HySnapshot.take(object):
		object.set(name, current)
		HyProblem.report("Godot does not save %s with the scene, so the change would be lost." % name)
	elif (value is int or value is float or value is bool) and info["type"] != TYPE_NIL:
		var kept: Variant = object.get(name)
		if typeof(kept) == typeof(value) and not is_equal_approx(float(kept), float(value)):
			HyProblem.note("Godot made %s %s, not %s." % [name, HyEncoder.new().property(kept, info), value])


func _object(value: Variant, info: Dictionary, label: String) -> Object:
	var accepted := HyClasses.accepted(info)
	var wanted := " or ".join(accepted)
	var object: Object
	if value is String and info["hint"] != PROPERTY_HINT_RESOURCE_TYPE and "://" not in value:
		object = HyNodes.find(_root, value)
	elif value is String:
		object = HyFiles.load_resource(value)
	elif value is Dictionary and value.get("type") is String:
		object = HyClasses.instantiate(value["type"], "Resource")
		var properties: Dictionary = value.duplicate()
		properties.erase("type")
		if object:
			_set_all(object, properties, true)
	else:
		mismatch(value, 'a %s: a path, or {"type": CLASS, PROPERTY: ...}' % wanted, label)
	if object and not Array(accepted).any(func(type: String) -> bool: return HyClasses.is_a(object, type)):
		HyProblem.report("%s takes a %s, not a %s." % [label, wanted, HyNodes.type_of(object)])
	return null if HyProblem.text else object
