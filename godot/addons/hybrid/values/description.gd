@tool
extends RefCounted
## What `read_tools` says of a class. Hybrid writes it out in the script's language.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("classes.gd")
const HyDecoder := preload("decoder.gd")
const HyEncoder := preload("encoder.gd")
const HyForm := preload("forms/form.gd")
const HyMethods := preload("methods.gd")
const HyProblem := preload("../problem.gd")
const HyProperties := preload("properties.gd")
const HySetter := preload("setter.gd")

## Every object has their members, so those are given only when asked for by name.
const COMMON: PackedStringArray = ["", "Object", "RefCounted", "Resource", "Node"]
const ALSO_SHOWN: PackedStringArray = [
	"rotation_degrees",
	"global_position",
	"transform",
	"texture",
	"margins",
	"separation",
	"texture_region_size"
]
const SCALARS := {
	TYPE_BOOL: "boolean",
	TYPE_INT: "integer",
	TYPE_FLOAT: "number",
	TYPE_STRING: "string",
	TYPE_STRING_NAME: "string",
	TYPE_NODE_PATH: "string",
}


## `classes` has the class and then its ancestors. For a name that is no class, `likely` may have another.
static func of(name: String) -> Dictionary:
	var classes: Array[Dictionary] = []
	var script := HyClasses.script_named(name)
	var native := str(script.get_instance_base_type()) if script else name
	if not ClassDB.class_exists(native):
		return {"classes": classes, "likely": HyProblem.likely(name, HyClasses.family("Object").keys())}
	if script:
		classes.append(_script_class(name, script))
	var concrete := native  # an abstract class has no defaults of its own
	while classes.is_empty() or native not in COMMON:
		classes.append(_engine_class(native, concrete, classes.is_empty()))
		native = ClassDB.get_parent_class(native)
	return {"classes": classes}


static func _script_class(name: String, script: Script) -> Dictionary:
	var exported := script.get_script_property_list().filter(_is_shown)
	return {
		"name": name,
		"parent": script.get_instance_base_type(),
		"properties": exported.map(_property.bind(script.get_property_default_value)),
		"signals": script.get_script_signal_list().map(HyMethods.describe),
		"methods":
		(
			script.get_script_method_list().filter(_is_public).map(HyMethods.describe)
			if script.is_tool()
			else []
		),
	}


static func _engine_class(name: String, concrete: String, with_methods: bool) -> Dictionary:
	var default_of := func(key: String) -> Variant:
		return ClassDB.class_get_property_default_value(concrete, key)
	var infos := ClassDB.class_get_property_list(name, true).filter(_is_shown)
	var forms := HyProperties.forms(name).filter(func(form: HyForm) -> bool: return form.type == name)
	var accessors := {}
	for info: Dictionary in infos:
		accessors[ClassDB.class_get_property_getter(name, info["name"])] = true
		accessors[ClassDB.class_get_property_setter(name, info["name"])] = true
	var methods := ClassDB.class_get_method_list(name, true).filter(
		func(method: Dictionary) -> bool: return with_methods and method["name"] not in accessors
	)
	return {
		"name": name,
		"parent": ClassDB.get_parent_class(name),
		"properties": infos.map(_property.bind(default_of)),
		"forms": forms.map(func(form: HyForm) -> Array: return [form.key, form.example, form.note]),
		"signals": ClassDB.class_get_signal_list(name, true).map(HyMethods.describe),
		"methods": methods.filter(_is_public).map(HyMethods.describe),
	}


static func _is_shown(info: Dictionary) -> bool:
	if info["usage"] & HyClasses.HEADINGS or info["name"] in HySetter.REFUSED or not _is_public(info):
		return false
	return info["usage"] & PROPERTY_USAGE_EDITOR or info["name"] in ALSO_SHOWN


static func _is_public(member: Dictionary) -> bool:
	return not member["name"].begins_with("_") and not member["name"].begins_with("@")


static func _property(info: Dictionary, default_of: Callable) -> Dictionary:
	var default: Variant = default_of.call(info["name"])
	var encoded: Variant = null if default is Object else HyEncoder.new().property(default, info)
	return {"name": info["name"], "schema": _schema(info), "note": _note(info), "default": encoded}


static func _schema(info: Dictionary) -> Dictionary:
	var type: int = info["type"]
	if type in HyEncoder.VECTORS:
		var is_whole := type_string(type).ends_with("i")
		var count := HyEncoder.VECTORS[type].size()
		return {"type": "array", "items": {"type": "integer" if is_whole else "number"}, "length": count}
	if type == TYPE_ARRAY or type in HyDecoder.PACKED_ITEMS:
		return {"type": "array", "items": _schema(_item(info))}
	if type == TYPE_OBJECT and info["hint"] != PROPERTY_HINT_NODE_TYPE:
		return {"title": HyClasses.accepted(info)[0]}
	if type == TYPE_DICTIONARY or type in HyEncoder.STRUCTURES:
		return {"type": "object"}
	return {"type": SCALARS.get(type, "string")} if type in SCALARS or type == TYPE_OBJECT else {}


static func _item(info: Dictionary) -> Dictionary:
	if info["type"] == TYPE_ARRAY:
		return HyClasses.item_info(info)
	return HyDecoder.ANYTHING.merged({"type": HyDecoder.PACKED_ITEMS[info["type"]]}, true)


static func _note(info: Dictionary) -> String:
	var type: int = info["type"]
	var notes := PackedStringArray()
	if info["hint"] in [PROPERTY_HINT_ENUM, PROPERTY_HINT_FLAGS] and info["hint_string"]:
		var labels := HyClasses.labels(info)
		var options := labels.keys().map(
			func(label: String) -> String: return "%d %s" % [labels[label], label]
		)
		var lead := "sum of " if info["hint"] == PROPERTY_HINT_FLAGS else "one of "
		notes.append(lead + ", ".join(options if type == TYPE_INT else labels.keys()))
	elif type == TYPE_INT or type == TYPE_FLOAT:
		var limits := HyClasses.limits(info)
		for index: int in 2:
			if is_finite(limits[index]):
				notes.append([">= ", "<= "][index] + String.num(limits[index], 4).trim_suffix(".0"))
	elif type in HyEncoder.STRUCTURES or type == TYPE_COLOR:
		notes.append(HyDecoder.form_of(type))
	elif type == TYPE_NODE_PATH:
		notes.append("a path from this node")
	elif info["hint"] == PROPERTY_HINT_NODE_TYPE:
		notes.append("the path of a %s, from the scene's root" % info["hint_string"])
	if "radians" in info["hint_string"]:
		notes.append("radians")
	return ", ".join(notes)
