@tool
extends RefCounted
## Gives one object values that are already of the right types, and finds out whether Godot has kept them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyChecks := preload("../project/checks.gd")
const HyClasses := preload("classes.gd")
const HyEdit := preload("../undo/edit.gd")
const HyEncoder := preload("encoder.gd")
const HyLog := preload("../log.gd")
const HyProblem := preload("../problem.gd")
const HyProperties := preload("properties.gd")
const HySnapshot := preload("../undo/snapshot.gd")
const HySteps := preload("../undo/steps.gd")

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
## Setting one of these can change other nodes: see `companions`.
const INFECTIOUS: PackedStringArray = ["button_pressed", "folded", "foldable_group", "current_tab", "visible"]
const LAID_OUT := "^(global_)?(position|size|scale|rotation.*|anchor.*|offset_(left|top|right|bottom))$"
const THEME_ITEMS: Dictionary[String, Theme.DataType] = {
	"colors": Theme.DATA_TYPE_COLOR,
	"constants": Theme.DATA_TYPE_CONSTANT,
	"fonts": Theme.DATA_TYPE_FONT,
	"font_sizes": Theme.DATA_TYPE_FONT_SIZE,
	"icons": Theme.DATA_TYPE_ICON,
	"styles": Theme.DATA_TYPE_STYLEBOX,
}
const TOLERANCE := 0.00001

static var _laid_out := RegEx.create_from_string(LAID_OUT)

var object: Object
## Until then, a value that does not take is left for another try.
var is_last_try := false

var _edit: HyEdit
var _node: Node
var _given := {}
var _discovered := ""


func _init(its_object: Object, edit: HyEdit, node: Node) -> void:
	object = its_object
	_edit = edit
	_node = node


## The other nodes that Godot changes in answer to a change of this one.
static func companions(changed: Object) -> Array:
	var nodes := []
	if changed is BaseButton and changed.button_group:
		nodes += changed.button_group.get_buttons()
	if changed is FoldableContainer and changed.foldable_group:
		nodes += changed.foldable_group.get_containers()
	if changed is TabContainer:
		nodes += changed.get_children()
	if changed is Control and changed.get_parent() is TabContainer:
		nodes += [changed.get_parent()] + changed.get_parent().get_children()
	return nodes.filter(func(node: Node) -> bool: return node != changed and node.is_inside_tree())


## Whether two values are equal but for rounding, and for the types that Godot converts by itself.
static func alike(given: Variant, kept: Variant) -> bool:
	var type := typeof(kept)
	if not HySnapshot.differ(given, kept):
		return true
	if given == null or kept == null or given is Object or kept is Object:
		return given == null or (given is Object and kept is Object)  # some getters answer with a copy
	if type == TYPE_INT or type == TYPE_FLOAT:
		return (given is int or given is float) and absf(given - kept) <= TOLERANCE * maxf(absf(kept), 0.01)
	var parts: Variant = HyEncoder.VECTORS.get(type, HyEncoder.STRUCTURES.get(type))
	if kept is Dictionary and given is Dictionary:
		if not kept.has_all(given.keys()):
			return false
		parts = given.keys()
	elif type >= TYPE_ARRAY and typeof(given) >= TYPE_ARRAY:
		if len(kept) != len(given):
			return false
		parts = range(len(kept))
	elif typeof(given) != type or parts == null:
		return str(given) == str(kept)
	return parts.all(func(part: Variant) -> bool: return alike(given[part], kept[part]))


## Some properties exist only once they are set, as a theme's items and an animation's tracks do. This tries
## one, and returns what Godot then declares of it.
func discover(name: String, value: Variant) -> Dictionary:
	var printed := Engine.print_error_messages
	Engine.print_error_messages = false
	object.set(name, type_convert(null, TYPE_ARRAY) if value is Array else value)
	var info := HyProperties.find(object, name)
	if info.is_empty() and value is String and name.ends_with("/path"):
		object.set(name, NodePath(value))
		info = HyProperties.find(object, name)
	if info.is_empty() and (object is Node or object is ShaderMaterial):
		object.set(name, null)
	Engine.print_error_messages = printed
	if info and object is Theme:
		_remark_on_item(name)
	_discovered = name
	return info


## Returns false if the value may take at a later try.
func store(info: Dictionary, value: Variant, current: Variant) -> bool:
	var name: String = info["name"]
	var is_layout := object is Control and (_laid_out.search(name) != null or name == "layout_mode")
	if name in TRANSFORM and (object is Node3D or object is Node2D):
		object.set(name, value)
		return true
	if not _may_set(name, value, current) or _has_it(name, value, current):
		return true
	var is_stored: bool = info["usage"] & PROPERTY_USAGE_STORAGE or is_layout
	var stored := {} if is_stored else HySnapshot.take(object)
	if value is Shader and not value.is_built_in():
		_check_code(value)
	if not HyProblem.text:
		guarded(name, _put.bind(name, value, current))
	if HyProblem.text:
		return true
	if not is_stored and HySnapshot.differ(value, current) and stored == HySnapshot.take(object):
		object.set(name, current)
		HyProblem.report("Godot does not save %s with the scene, so the change would be lost." % name)
	elif is_layout:  # a later one of these rightly changes the others
		_remark(name, value)
	else:
		_given[name] = value
		return is_last_try or alike(value, HyProperties.value_of(object, name))
	return true


## Calls `action`, which sets the property. An error in Godot's log becomes the call's problem.
func guarded(name: String, action: Callable) -> void:
	var others: Array[HySteps.HyProperties] = []
	for other: Node in companions(object) if _edit and name in INFECTIOUS else []:
		others.append(_edit.step_for(other, other))
	HyLog.error = ""
	if others:
		_edit.watch(others, action)
	else:
		action.call()
	if HyLog.error:
		HyProblem.report("Godot refused that value of %s: %s" % [name, HyLog.error])


## Remarks on each value that Godot no longer holds as it was given.
func read_back() -> void:
	for name: String in _given if not HyProblem.text else {}:
		_remark(name, _given[name])
	if object is Shader and "code" in _given and not HyProblem.text:
		_check_code(object)


func _remark(name: String, value: Variant) -> void:
	var kept: Variant = HyProperties.value_of(object, name)
	if alike(value, kept):
		return
	if value is Object:
		HyProblem.report("Godot did not keep the %s that was given for %s." % [value.get_class(), name])
	HyProblem.note("Godot made %s %s, not %s." % [name, _shown(kept), _shown(value)])


## A theme takes any name, since a script's own drawing may ask for it. The engine's controls never would.
static func _remark_on_item(key: String) -> void:
	var parts := key.split("/")
	if parts.size() != 3 or not ClassDB.class_exists(parts[0]) or parts[1] not in THEME_ITEMS:
		return
	var known := PackedStringArray()
	var type := parts[0]
	while type:
		known += ThemeDB.get_default_theme().get_theme_item_list(THEME_ITEMS[parts[1]], type)
		type = ClassDB.get_parent_class(type)
	var hint := HyProblem.suggestion(parts[2], known)
	if hint and parts[2] not in known:
		HyProblem.note("Godot's default theme has no %s, so it may have no effect.%s" % [key, hint])


## Setting some of these twice is an error to Godot.
func _has_it(name: String, value: Variant, current: Variant) -> bool:
	return (name == _discovered or value is Object) and not HySnapshot.differ(value, current)


func _may_set(name: String, value: Variant, current: Variant) -> bool:
	if name in REFUSED:
		HyProblem.report("'%s' cannot be set. %s" % [name, REFUSED[name]])
	elif object is Control and object.get_parent() is Container and _laid_out.search(name):
		if alike(value, current):
			return false
		HyProblem.report(
			"The parent container would overwrite '%s'. Use custom_minimum_size and size_flags_*." % name
		)
	elif name == "script" and value and not object.is_class(value.get_instance_base_type()):
		var base: String = value.get_instance_base_type()
		_check_code(value)
		var fault := "extends %s, which a %s is not" % [base, object.get_class()] if base else "has errors"
		HyProblem.report("%s %s." % [value.resource_path, fault])
	return HyProblem.text.is_empty()


func _put(name: String, value: Variant, current: Variant) -> void:
	if name == "remote_path" and _edit and object is Node:
		_edit.guard_target(object, value)
	# Godot ignores a preset while the Control is laid out by position, where the inspector hides it.
	if name == "anchors_preset" and object is Control and value > 0 and object.get("layout_mode") != 2:
		object.set("layout_mode", 1 if object.get_parent_control() else 3)
	if name == "current_tab" and value == 0 and object is TabContainer and object.get_tab_count() == 0:
		return  # Godot chooses the first tab once there is one
	if name == "script" and current and value:
		_swap_script(current, value)
	else:
		HyProperties.put(object, name, value)


## As in the Scene dock, the exported values that both scripts have stay.
func _swap_script(old: Script, new: Script) -> void:
	var values := {}
	for info: Dictionary in old.get_script_property_list():
		var value: Variant = object.get(info["name"])
		if (
			info["usage"] & PROPERTY_USAGE_STORAGE
			and HySnapshot.differ(value, old.get_property_default_value(info["name"]))
		):
			values[info["name"]] = value
	object.set_script(new)
	var infos := HyClasses.by_name(new.get_script_property_list())
	var lost := PackedStringArray()
	for name: String in values:
		if name in infos and infos[name]["type"] in [TYPE_NIL, typeof(values[name])]:
			object.set(name, values[name])
		else:
			lost.append(name)
	if lost:
		HyProblem.note(
			"%s has no place for the values of %s, so they are gone." % [new.resource_path, ", ".join(lost)]
		)


static func _shown(value: Variant) -> String:
	return JSON.stringify(HyEncoder.number(value) if value is float else HyEncoder.new().typed(value)).left(
		80
	)


static func _check_code(code: Resource) -> void:
	var errors := HyChecks.errors_of(code)
	if errors:
		HyProblem.report(
			"The %s has errors: %s" % ["shader" if code is Shader else "script", " ".join(errors)]
		)
