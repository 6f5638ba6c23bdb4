@tool
extends RefCounted
## The engine's classes and the project's script classes, by name.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

const HEADINGS := PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP
const REFERRING: Array[int] = [TYPE_NIL, TYPE_OBJECT, TYPE_NODE_PATH, TYPE_ARRAY, TYPE_DICTIONARY]

static var _properties: Dictionary[String, Dictionary] = {}
static var _referring: Dictionary[String, Array] = {}


## What Godot declares of each property of an engine class, by name.
static func properties(type: String) -> Dictionary:
	if type not in _properties:
		_properties[type] = by_name(ClassDB.class_get_property_list(type))
	return _properties[type]


static func by_name(property_list: Array[Dictionary]) -> Dictionary:
	var infos := {}
	for info: Dictionary in property_list:
		if not info["usage"] & HEADINGS:
			infos[info["name"]] = info
	return infos


## A description like those that Godot gives of its properties.
static func info_for(type: int, hint := PROPERTY_HINT_NONE, hint_string := "") -> Dictionary:
	return {
		"name": "", "type": type, "hint": hint, "hint_string": hint_string, "usage": PROPERTY_USAGE_DEFAULT
	}


static func resource_info(type: String) -> Dictionary:
	return info_for(TYPE_OBJECT, PROPERTY_HINT_RESOURCE_TYPE, type)


static func enum_info(options: String) -> Dictionary:
	return info_for(TYPE_INT, PROPERTY_HINT_ENUM, options)


## The stored properties that can hold a resource, a node or a path. Listing all that a node has is slow,
## so that is done only for classes that add such properties as they run. A theme's items hold no paths.
static func referring_keys(object: Object, with_theme_items := true) -> Array:
	var is_themed := with_theme_items and (object is Control or object is Window)
	if object is not Node or is_themed or object is AnimationMixer or object is SkeletonModifier3D:
		return _referring_among(object.get_property_list())
	var type := object.get_class()
	if type not in _referring:
		_referring[type] = _referring_among(properties(type).values())
	var keys := _referring[type].duplicate()
	if object.get_script():
		keys.append_array(_referring_among(object.get_script().get_script_property_list()))
	for key: String in object.get_meta_list():
		keys.append("metadata/" + key)
	for surface: int in object.get_surface_override_material_count() if object is MeshInstance3D else 0:
		keys.append("surface_material_override/%d" % surface)
	return keys


static func script_named(type: String) -> Script:
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry["class"] == type:
			return load(entry["path"]) as Script if ResourceLoader.exists(entry["path"]) else null
	return null


## All classes that inherit from `base`, with the parent of each.
static func family(base: String) -> Dictionary:
	var parents := {}
	for type: String in ClassDB.get_class_list():
		parents[type] = str(ClassDB.get_parent_class(type))
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		parents[str(entry["class"])] = str(entry["base"])
	var members := {}
	for type: String in parents:
		var ancestor := type
		while ancestor and ancestor != base:
			ancestor = parents.get(ancestor, "")
		if ancestor:
			members[type] = parents[type]
	return members


## Reports a name that is no class at all.
static func check(type: String, base: String) -> bool:
	if ClassDB.class_exists(type) or script_named(type):
		return true
	HyProblem.report("There is no class '%s'.%s" % [type, HyProblem.suggestion(type, family(base).keys())])
	return false


static func is_a(object: Object, type: String) -> bool:
	var script: Script = object.get_script()
	while script and script.get_global_name() != type:
		script = script.get_base_script()
	return script != null or object.is_class(type)


## A new object of a class that must inherit from the engine class `base`.
static func instantiate(type: String, base: String) -> Object:
	var script := null if ClassDB.class_exists(type) else script_named(type)
	var native := str(script.get_instance_base_type()) if script else type
	if script == null and not check(type, base):
		return null
	if not ClassDB.is_parent_class(native, base):
		return HyProblem.report("%s is not a %s." % [type, base])
	if ClassDB.class_get_api_type(native) in [ClassDB.API_EDITOR, ClassDB.API_EDITOR_EXTENSION]:
		return HyProblem.report("%s exists only in the editor, so a game could not load it." % type)
	if native in ["MissingNode", "MissingResource"]:
		return HyProblem.report("%s stands in for a class that this Godot lacks, and would not load." % type)
	if ClassDB.is_parent_class(native, "Script"):
		return HyProblem.report("A script must be a file. Write it with write_file, and give its path.")
	if not ClassDB.can_instantiate(native) or (script and script.is_abstract()):
		return HyProblem.report("%s is abstract. Use one of: %s." % [type, concrete_kinds(type)])
	var object: Object = ClassDB.instantiate(native)
	if script:
		object.set_script(script)
	return object


## Some classes that can stand where a `base` is wanted.
static func concrete_kinds(base: String) -> String:
	var kinds := family(base).keys().filter(
		func(type: String) -> bool: return not ClassDB.class_exists(type) or ClassDB.can_instantiate(type)
	)
	kinds.sort()
	return ", ".join(kinds.slice(0, 20)) + (", ..." if kinds.size() > 20 else "")


## The value of each label in an enum's or flags' hint, such as "Off,On:4".
static func labels(info: Dictionary) -> Dictionary[String, int]:
	var values: Dictionary[String, int] = {}
	var next := 0
	var entries: PackedStringArray = info["hint_string"].split(",")
	for index: int in entries.size():
		var value := 1 << index if info["hint"] == PROPERTY_HINT_FLAGS else next
		if ":" in entries[index]:
			value = entries[index].get_slice(":", 1).to_int()
		values[entries[index].get_slice(":", 0).strip_edges()] = value
		next = value + 1
	return values


## The least and the greatest value of a number. The inspector's limits in degrees become radians.
static func limits(info: Dictionary) -> Array[float]:
	var parts: PackedStringArray = info["hint_string"].replace(" ", "").split(",")
	if info["hint"] != PROPERTY_HINT_RANGE or parts.size() < 2:
		return [-INF, INF]
	var unit := PI / 180 if "radians_as_degrees" in parts else 1.0
	var least := -INF if "or_less" in parts else parts[0].to_float() * unit
	return [least, INF if "or_greater" in parts else parts[1].to_float() * unit]


## What a typed array's hint says of its items, or a typed dictionary's of its keys (0) or values (1).
## The hint is "Vector3" or "Texture2D", or else "type/hint:text" in numbers.
static func item_info(info: Dictionary, place := 0) -> Dictionary:
	var item := {"type": TYPE_NIL, "hint": PROPERTY_HINT_NONE, "hint_string": ""}
	var text: String = info["hint_string"].get_slice(";", place)
	if info["hint"] == PROPERTY_HINT_TYPE_STRING:
		var numbers := text.get_slice(":", 0).split("/")
		item["type"] = numbers[0].to_int()
		item["hint"] = numbers[1].to_int() if numbers.size() > 1 else PROPERTY_HINT_NONE
		item["hint_string"] = text.substr(text.find(":") + 1)
	elif info["hint"] in [PROPERTY_HINT_ARRAY_TYPE, PROPERTY_HINT_DICTIONARY_TYPE] and text != "Variant":
		if ":" in text:
			return item_info({"hint": PROPERTY_HINT_TYPE_STRING, "hint_string": text})
		var type := range(TYPE_MAX).map(type_string).find(text)
		item["type"] = type if type >= 0 else TYPE_OBJECT
		item["hint_string"] = "" if type >= 0 else text
	return item


## The same of a typed array or dictionary itself, for where Godot declares none.
static func held_info(collection: Variant, place := 0) -> Dictionary:
	var part: String = "" if collection is Array else ["key_", "value_"][place]
	var facts: Array
	if collection is Array:
		facts = [
			collection.get_typed_builtin(), collection.get_typed_class_name(), collection.get_typed_script()
		]
	else:
		facts = ["builtin", "class_name", "script"].map(
			func(fact: String) -> Variant:
				return Callable.create(collection, "get_typed_" + part + fact).call()
		)
	var named: String = facts[2].get_global_name() if facts[2] else ""
	return info_for(facts[0], PROPERTY_HINT_NONE, named if named else str(facts[1]))


## The classes that an object property takes.
static func accepted(info: Dictionary) -> PackedStringArray:
	var named: String = info["hint_string"] if info["hint_string"] else str(info.get("class_name", ""))
	var types := Array((named if named else "Object").split(","))
	return types.filter(func(type: String) -> bool: return not type.begins_with("-"))


static func _referring_among(infos: Array) -> Array:
	var keys := []
	for info: Dictionary in infos:
		if info["usage"] & PROPERTY_USAGE_STORAGE and info["type"] in REFERRING and info["name"] != "script":
			keys.append(info["name"])
	return keys
