@tool
extends RefCounted
## What is known of a method before it is called: what it may do, and what its arguments must be.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

## A method that EDITS changes nothing that lasts but stored properties. Nothing is known of one that ESCAPES.
enum HyEffect { READS, EDITS, ESCAPES }

const HyClasses := preload("classes.gd")
const HyDecoder := preload("decoder.gd")
const HyNodes := preload("nodes.gd")
const HyProblem := preload("../problem.gd")
const HyProperties := preload("properties.gd")
const HyTiles := preload("forms/tiles.gd")
const HyTracks := preload("forms/tracks.gd")
const HyWriter := preload("writer.gd")

## The engine does not say which of its methods only edit, so this goes by their names, and errs on the side
## of ESCAPES. A name must have one of these words,
const EDITING := (
	"set|add|append|insert|create|make|generate|build|duplicate|remove|erase|delete|clear|clean|cleanup|reset"
	+ "|rename|move|swap|replace|copy|merge|sort|reverse|resize|crop|flip|fill|blit|blend|convert|optimize"
	+ "|compress|fix|connect|disconnect|attach|detach|select|deselect|toggle|fold|expand|show|hide|translate"
	+ "|rotate|scale|look|orthonormalize|localize|unparent|surface"
	+ "|regen|unwrap|grow|shrink|premultiply|adjust|map_data|bake_(mesh|static|collision|navigation)"
)
## must not match this,
const ESCAPING := (
	"^(save|load|instantiate|create_(instance|tween)|show_popup|make_(current|baked)|clear_current|emit"
	+ "|move_and_|move_to_(center|foreground)|physical_bones|delete_char|reset_state|set_(current_animation"
	+ "|assigned_animation|playing|stream_paused|simulate|editable_instance)|copy$)"
)
## and must not come from one of these classes, unless it is in `HARMLESS` or sets a stored property.
const GUARDED: PackedStringArray = [
	"AudioEffectRecord",
	"CameraTexture",
	"FileDialog",
	"FontFile",
	"GDExtension",
	"GLTFDocument",
	"HTTPRequest",
	"MultiplayerSpawner",
	"Node",
	"Object",
	"PackedScene",
	"Resource",
	"Script",
	"StatusIndicator",
	"Viewport",
	"Window",
]
const HARMLESS := "^((set|remove)_meta|(add|remove)_theme_.*)$"
const READING := "^((property_)?get|is|has|sample|collide|map_pattern)(_|$)"
## These are marked as constant, but make objects or change others.
const NOT_READS := "^(duplicate|create_|make_|bake_|update_|debug_)"
## Other tools do these, with the checks that they need, and so that they can be undone.
const TOOLS := {
	"delete_nodes": ["free", "queue_free", "remove_child"],
	"create_node": ["add_child", "add_sibling", "replace_by", "set_owner", "set_scene_file_path"],
	"reparent_node": ["reparent", "move_child", "move_to_front"],
	"rename_node": ["set_name"],
	"set_groups": ["add_to_group", "remove_from_group"],
	"set_properties": ["set", "set_indexed", "set_script"],
}
## Godot converts between the types of each group as it calls a method.
const CONVERTIBLE := [
	[TYPE_BOOL, TYPE_INT, TYPE_FLOAT],
	[TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH],
	[TYPE_VECTOR2, TYPE_VECTOR2I],
	[TYPE_VECTOR3, TYPE_VECTOR3I],
	[TYPE_RECT2, TYPE_RECT2I],
	[TYPE_OBJECT, TYPE_RID],
]

static var _editing := RegEx.create_from_string("(^|_)(%s)(_|$)" % EDITING)
static var _escaping := RegEx.create_from_string(ESCAPING)
static var _harmless := RegEx.create_from_string(HARMLESS)
static var _reading := RegEx.create_from_string(READING)
static var _not_reads := RegEx.create_from_string(NOT_READS)
static var _known: Dictionary[String, Dictionary] = {}


## What Godot declares of the method, with its `effect`. Nothing, if it cannot be called.
static func signature(object: Object, name: String) -> Dictionary:
	var script: Script = object.get_script()
	var method := _engine_method(object.get_class(), name)
	for own: Dictionary in script.get_script_method_list() if script else []:
		if own["name"] == name and script.is_tool():
			return own.merged({"effect": HyEffect.ESCAPES})
		if own["name"] == name and method.is_empty():
			HyProblem.report(
				"%s has no @tool, so its methods do not run in the editor." % script.resource_path
			)
	for tool: String in TOOLS:
		if name in TOOLS[tool] and (object is Node or tool == "set_properties" or name == "free"):
			HyProblem.report("Use %s." % tool)
	if method.is_empty():
		var names := object.get_method_list().map(func(one: Dictionary) -> String: return one["name"])
		HyProblem.report(
			"%s has no method '%s'.%s" % [HyNodes.type_of(object), name, HyProblem.suggestion(name, names)]
		)
	return {} if HyProblem.text else method


## Converts a script's arguments to the types that the method declares.
static func arguments(object: Object, method: Dictionary, given: Array, writer: HyWriter) -> Array:
	var parameters: Array = method["args"]
	var least: int = parameters.size() - method["default_args"].size()
	if given.size() < least or (given.size() > len(parameters) and not method.flags & METHOD_FLAG_VARARG):
		var names := parameters.map(func(info: Dictionary) -> String: return info["name"])
		HyProblem.report(
			"%s takes (%s), but got %d arguments." % [method["name"], ", ".join(names), len(given)]
		)
	var values := []
	for index: int in given.size():
		if HyProblem.text:
			break
		var info: Dictionary = parameters[index] if index < parameters.size() else HyDecoder.ANYTHING
		var label: String = info.get("name", method["name"])
		if info["type"] == TYPE_NIL:
			info = _variant_info(object, method["name"], values, given[index], writer)
		values.append(_argument(given[index], info, label, writer))
	if HyProblem.text:
		HyProblem.text += " The method is %s." % describe(method)
	return values


## A method or a signal, as GDScript would declare it.
static func describe(member: Dictionary) -> String:
	var parameters := PackedStringArray()
	var required: int = member["args"].size() - member["default_args"].size()
	for info: Dictionary in member["args"]:
		parameters.append(
			"%s%s: %s" % [info["name"], "" if parameters.size() < required else "?", _type_name(info)]
		)
	var result: Dictionary = member["return"]
	var returns := " -> " + _type_name(result) if result["type"] != TYPE_NIL else ""
	return "%s(%s)%s" % [member["name"], ", ".join(parameters), returns]


## Whether a value that is declared as `sent` can be given to a parameter that is declared as `taken`.
static func can_pass(sent: Dictionary, taken: Dictionary) -> bool:
	var types := [sent["type"], taken["type"]]
	if TYPE_NIL in types or types[0] == types[1]:
		var classes := [sent["class_name"], taken["class_name"]]
		if types[0] != TYPE_OBJECT or not classes.all(ClassDB.class_exists):
			return true
		return (
			ClassDB.is_parent_class(classes[0], classes[1]) or ClassDB.is_parent_class(classes[1], classes[0])
		)
	return (
		CONVERTIBLE.any(func(kin: Array) -> bool: return types[0] in kin and types[1] in kin)
		or types.min() >= TYPE_ARRAY
	)


static func answers(method: Dictionary) -> bool:
	return method["return"]["type"] != TYPE_NIL or method["return"]["usage"] & PROPERTY_USAGE_NIL_IS_VARIANT


static func _engine_method(type: String, name: String) -> Dictionary:
	if type not in _known:
		_known[type] = {}
		for method: Dictionary in ClassDB.class_get_method_list(type, true):
			if not method["flags"] & METHOD_FLAG_VIRTUAL:
				_known[type][method["name"]] = method
	var method: Dictionary = _known[type].get(name, {})
	if method.is_empty():
		return _engine_method(ClassDB.get_parent_class(type), name) if type != "Object" else {}
	if "effect" not in method:
		method["effect"] = _effect(type, method)
	return method


static func _effect(type: String, method: Dictionary) -> HyEffect:
	var name: String = method["name"]
	if ClassDB.class_get_api_type(type) != ClassDB.API_CORE or _escaping.search(name):
		return HyEffect.ESCAPES
	var is_constant: bool = method["flags"] & METHOD_FLAG_CONST or _reading.search(name) != null
	if answers(method) and is_constant and not _not_reads.search(name):
		return HyEffect.READS
	if _harmless.search(name) or (type == "Resource" and name.begins_with("duplicate")):
		return HyEffect.EDITS
	if type in GUARDED or type.contains("XR"):
		for info: Dictionary in ClassDB.class_get_property_list(type, true):
			if (
				info["usage"] & PROPERTY_USAGE_STORAGE
				and ClassDB.class_get_property_setter(type, info["name"]) == name
			):
				return HyEffect.EDITS
		return HyEffect.ESCAPES
	return HyEffect.EDITS if _editing.search(name) else HyEffect.ESCAPES


static func _argument(value: Variant, info: Dictionary, label: String, writer: HyWriter) -> Variant:
	var owner_and_name := str(info.get("class_name", "")).split(".")
	var is_enum: bool = info.get("usage", 0) & PROPERTY_USAGE_CLASS_IS_ENUM and owner_and_name.size() == 2
	if not (is_enum and ClassDB.class_exists(owner_and_name[0])):
		return writer.decode(value, info, label)
	var options := PackedStringArray()
	for constant: String in ClassDB.class_get_enum_constants(owner_and_name[0], owner_and_name[1]):
		var number := ClassDB.class_get_integer_constant(owner_and_name[0], constant)
		if value is String and constant.ends_with("_" + value.to_upper().replace(" ", "_")):
			return number
		options.append("%s:%d" % [constant, number])
	return writer.decode(value, HyClasses.enum_info(",".join(options)), label)


## Godot declares these arguments as Variant, although each must have the type of the place that it goes to.
static func _variant_info(
	object: Object, name: String, earlier: Array, value: Variant, writer: HyWriter
) -> Dictionary:
	var info := {}
	match name:
		"set_shader_parameter":
			info = HyProperties.info_of(object, "shader_parameter/" + earlier[0])
		"set_instance_shader_parameter":
			info = HyProperties.find(object, "instance_shader_parameters/" + earlier[0])
		"set_custom_data" when object is TileData:
			info = HyTiles.custom_info(object, earlier[0])
		"set_custom_data_by_layer_id":
			info = HyProperties.info_of(object, "custom_data_%d" % earlier[0])
		"track_insert_key", "track_set_key_value" when earlier[0] in range(object.get_track_count()):
			info = HyTracks.key_info(object, earlier[0], writer.animated_root())
			HyTracks.check_known(info, value, "the key")
	return info if info and value != null else HyDecoder.ANYTHING


static func _type_name(info: Dictionary) -> String:
	if info["class_name"]:
		return info["class_name"]
	if info["hint"] == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info["hint_string"]
	return type_string(info["type"]) if info["type"] != TYPE_NIL else "Variant"
