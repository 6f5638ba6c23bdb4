@tool
extends RefCounted
## One tool. Its name, its parameters' types and their defaults are those of the method that handles it.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDecoder := preload("../values/decoder.gd")
const HyProblem := preload("../problem.gd")

const TEXT := {"type": "string"}
const INTEGER := {"type": "integer"}
const NUMBER := {"type": "number"}
const VECTOR2 := {"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2}
const VECTOR3 := {"type": "array", "items": NUMBER, "minItems": 3, "maxItems": 3}
const SCHEMAS: Dictionary[int, Dictionary] = {
	TYPE_NIL: {},
	TYPE_BOOL: {"type": "boolean"},
	TYPE_INT: INTEGER,
	TYPE_FLOAT: NUMBER,
	TYPE_STRING: TEXT,
	TYPE_VECTOR3: VECTOR3,
	TYPE_ARRAY: {"type": "array"},
	TYPE_DICTIONARY: {"type": "object"},
	TYPE_PACKED_STRING_ARRAY: {"type": "array", "items": TEXT},
}

var handler: Callable
## The tool's entry in the announcement.
var spec: Dictionary

## Whether it can do without the editor catching up with the files that the script has written.
var is_only_on_disk := false

var _types: Dictionary[String, int] = {}
var _defaults := {}


func _init(method: Callable, effect: String, group: String, description: String) -> void:
	handler = method
	var inputs := {"type": "object", "properties": {}, "required": [], "additionalProperties": false}
	spec = {
		"name": method.get_method(),
		"description": description,
		"effect": effect,
		"group": group,
		"inputSchema": inputs,
	}
	returns({"type": "null"})
	var methods := method.get_object().get_method_list()
	var signature := methods[methods.find_custom(func(one: Dictionary) -> bool: return one.name == spec.name)]
	var first_optional: int = signature["args"].size() - signature["default_args"].size()
	for info: Dictionary in signature["args"]:
		var name: String = info["name"]
		inputs["properties"][name] = SCHEMAS[info["type"]].duplicate()
		if _types.size() < first_optional:
			inputs["required"].append(name)
		else:
			var default: Variant = signature["default_args"][_types.size() - first_optional]
			_defaults[name] = type_convert(default, info["type"]) if default == null else default
			if default or default is bool or default is int:
				inputs["properties"][name]["default"] = default
		_types[name] = info["type"]


## Describes a parameter. `schema` adds to what its type says.
func takes(name: String, description: String, schema := {}) -> RefCounted:
	spec["inputSchema"]["properties"][name].merge(schema.merged({"description": description}), true)
	return self


func returns(schema: Dictionary) -> RefCounted:
	spec["outputSchema"] = schema
	return self


## Only Hybrid itself calls an internal tool. Scripts do not see it.
func internal() -> RefCounted:
	spec["internal"] = true
	return self


## The owner's rules for `write_file` also hold for it.
func writes() -> RefCounted:
	spec["counts_as"] = ["write_file"]
	return self


func only_on_disk() -> RefCounted:
	is_only_on_disk = true
	return self


## The handler's arguments, in its order.
func arrange(given: Dictionary) -> Array:
	var arguments := []
	for name: String in _types:
		var value: Variant = given.get(name)
		if value == null:
			value = _defaults[name] if name in _defaults else HyProblem.report("'%s' is missing." % name)
		elif _types[name] != TYPE_NIL and _types[name] != typeof(value):
			value = HyDecoder.plain(value, _types[name], name)
		arguments.append(value)
	return arguments
