@tool
extends RefCounted
## Turns Godot's values into JSON's, in the forms that `decoder.gd` takes back.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("classes.gd")
const HyNodes := preload("nodes.gd")

## The types that are a row of numbers. They become arrays.
const VECTORS: Dictionary[int, Array] = {
	TYPE_VECTOR2: ["x", "y"],
	TYPE_VECTOR2I: ["x", "y"],
	TYPE_VECTOR3: ["x", "y", "z"],
	TYPE_VECTOR3I: ["x", "y", "z"],
	TYPE_VECTOR4: ["x", "y", "z", "w"],
	TYPE_VECTOR4I: ["x", "y", "z", "w"],
	TYPE_QUATERNION: ["x", "y", "z", "w"],
	TYPE_COLOR: ["r", "g", "b", "a"],
}
## The types that are made of vectors. They become objects.
const STRUCTURES: Dictionary[int, Array] = {
	TYPE_RECT2: ["position", "size"],
	TYPE_RECT2I: ["position", "size"],
	TYPE_AABB: ["position", "size"],
	TYPE_PLANE: ["normal", "d"],
	TYPE_TRANSFORM2D: ["x", "y", "origin"],
	TYPE_BASIS: ["x", "y", "z"],
	TYPE_TRANSFORM3D: ["basis", "origin"],
	TYPE_PROJECTION: ["x", "y", "z", "w"],
}
const MOST_DEPTH := 32
const MOST_RESOURCE_DEPTH := 3

static var _tags: Dictionary[String, int] = {}

var _root: Node
var _depth := 0
var _resource_depth := 0


## Nodes are named by their paths from `root`.
func _init(root: Node = null) -> void:
	_root = root


## Godot keeps most numbers in 32 bits. This is the shortest decimal that gives the same bits: 0.1 again.
static func number(value: float) -> Variant:
	if not is_finite(value):
		return str(value)
	return var_to_str(value).to_float() if absf(value) < 1 << 24 else value


## Whether a dictionary has the form {"type": "Vector3", "value": ...}.
static func is_tagged(value: Dictionary) -> bool:
	return value.size() == 2 and "value" in value and tag_type(value.get("type")) >= 0


## A tag is the name of a type, such as "Vector3", "Array[int]" or "Dictionary[String, Color]".
static func tag_type(tag: Variant) -> int:
	if _tags.is_empty():
		for type: int in TYPE_MAX:
			_tags[type_string(type)] = type
	return _tags.get(tag.get_slice("[", 0), -1) if tag is String else -1


## Whether a key of a JSON object may have been a number in the script.
static func is_numeral(key: Variant) -> bool:
	return key is String and key.is_valid_float() and key in [str(key.to_int()), str(key.to_float())]


## The properties that the inspector shows, and metadata.
func properties(object: Object) -> Dictionary:
	var values := {}
	for info: Dictionary in HyClasses.by_name(object.get_property_list()).values():
		var key: String = info["name"]
		var shown: bool = info["usage"] & PROPERTY_USAGE_EDITOR and not key.begins_with("resource_")
		var is_heading: bool = info["type"] == TYPE_NIL and info["usage"] & PROPERTY_USAGE_ARRAY
		if (
			(shown and not is_heading and not key.begins_with("_"))
			or (key == "transform" and object is Node3D)
		):
			values[key] = property(object.get(key), info)
	return values


func property(value: Variant, info: Dictionary) -> Variant:
	if info["type"] == TYPE_NIL or info["name"].begins_with("metadata/"):
		return untyped(value)
	return (
		number(value)
		if value is float and not info["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE
		else typed(value)
	)


## For a place that can hold any type. What JSON would blur is tagged with its type.
func untyped(value: Variant) -> Variant:
	var type := typeof(value)
	if type == TYPE_OBJECT and not is_instance_valid(value):
		return null
	if (type == TYPE_ARRAY or type == TYPE_DICTIONARY) and value.is_typed():
		return {"type": _collection_tag(value), "value": typed(value)}
	if type == TYPE_ARRAY or type == TYPE_DICTIONARY:
		var items: Variant = _collection(value)
		return {"type": "Dictionary", "value": items} if value is Dictionary and items is Array else items
	return value if _is_plain(value) else {"type": type_string(type), "value": typed(value)}


## For a place whose type is known.
func typed(value: Variant) -> Variant:
	var type := typeof(value)
	if type in VECTORS:
		var numbers := []
		for part: String in VECTORS[type]:
			numbers.append(number(value[part]) if value[part] is float else value[part])
		return numbers
	if type in STRUCTURES:
		var parts := {}
		for part: String in STRUCTURES[type]:
			parts[part] = number(value[part]) if value[part] is float else typed(value[part])
		return parts
	if type >= TYPE_PACKED_BYTE_ARRAY:
		return Array(value).map(number if type == TYPE_PACKED_FLOAT32_ARRAY else typed)
	if type == TYPE_OBJECT:
		return _object(value) if is_instance_valid(value) else null
	if type == TYPE_ARRAY or type == TYPE_DICTIONARY:
		return _collection(value)
	return value if _is_plain(value) else str(value)


func _collection(value: Variant) -> Variant:
	if _depth >= MOST_DEPTH:  # it may contain itself
		return "..."
	_depth += 1
	var items: Variant
	if value is Array:
		items = value.map(typed if value.is_typed() else untyped)
	else:
		items = _dictionary(value)
	_depth -= 1
	return items


## An object if the keys are plainly text, and otherwise an array of pairs.
func _dictionary(value: Dictionary) -> Variant:
	var encode_key := typed if value.is_typed_key() else untyped
	var encode := typed if value.is_typed_value() else untyped
	var keys := value.keys()
	var is_text := func(key: Variant) -> bool:
		return (
			(key is String or key is StringName)
			if value.is_typed_key()
			else key is String and not is_numeral(key)
		)
	if is_tagged(value) or not keys.all(is_text):
		return keys.map(func(key: Variant) -> Array: return [encode_key.call(key), encode.call(value[key])])
	var fields := {}
	for key: String in keys:
		fields[key] = encode.call(value[key])
	return fields


func _object(object: Object) -> Variant:
	if object is Node and _root and (object == _root or _root.is_ancestor_of(object)):
		return str(_root.get_path_to(object))
	if object is Resource and not object.is_built_in():
		return object.resource_path
	var fields := {"type": HyNodes.type_of(object)}
	if object is Resource and _resource_depth < MOST_RESOURCE_DEPTH:
		_resource_depth += 1
		fields.merge(properties(object))
		_resource_depth -= 1
	return fields


static func _collection_tag(collection: Variant) -> String:
	var names := PackedStringArray()
	for place: int in 1 if collection is Array else 2:
		var info := HyClasses.held_info(collection, place)
		names.append(info["hint_string"] if info["hint_string"] else type_string(info["type"]))
	return "%s[%s]" % [type_string(typeof(collection)), ", ".join(names).replace("Nil", "Variant")]


static func _is_plain(value: Variant) -> bool:
	return is_finite(value) if value is float else typeof(value) <= TYPE_STRING
