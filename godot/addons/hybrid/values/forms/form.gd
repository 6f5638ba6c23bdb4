@tool
extends RefCounted
## A readable property, in place of those that Godot stores in a shape that only its own editor understands.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../classes.gd")
const HyDecoder := preload("../decoder.gd")
const HyEncoder := preload("../encoder.gd")
const HyProblem := preload("../../problem.gd")

var type: String
var key: String
## A value, as JSON. `read_tools` and errors show it.
var example: String
var note: String
## Globs of the stored properties that it stands for.
var replaces: PackedStringArray = []
## `read(object, reader)` gives the value, or null where this form cannot. `write(object, value, writer)`.
var read: Callable
var write: Callable
## For named items, which are properties of the form "key/NAME": the description of one, and
## `names(object)`, `get_item(object, name)` and `set_item(object, name, item)`, where null removes.
var item := {}
var names: Callable
var get_item: Callable
var set_item: Callable


func _init(its_type: String, its_key: String, its_example: String, its_note := "") -> void:
	type = its_type
	key = its_key
	example = its_example
	note = its_note


## Decodes an object with fixed fields, or an array of the first few. Each field is [info, default], or
## [info] if it must be given.
static func record(decoder: HyDecoder, value: Variant, fields: Dictionary, label: String) -> Dictionary:
	var given: Variant = value
	if value is Array and value.size() <= fields.size():
		given = {}
		for index: int in value.size():
			given[fields.keys()[index]] = value[index]
	var decoded := {}
	if given is not Dictionary or not fields.has_all(given.keys()):
		HyDecoder.mismatch(value, "an object with no other keys than " + ", ".join(fields.keys()), label)
	for name: String in fields:
		if HyProblem.text:
			return {}
		if name in given:
			decoded[name] = decoder.decode(given[name], fields[name][0], label + "." + name)
		elif fields[name].size() > 1:
			decoded[name] = fields[name][1]
		else:
			HyProblem.report("%s needs '%s'." % [label, name])
	return {} if HyProblem.text else decoded


## The same for a list of them.
static func records(decoder: HyDecoder, value: Variant, fields: Dictionary, label: String) -> Array:
	var decoded := []
	for one: Variant in list(value, label):
		decoded.append(record(decoder, one, fields, "%s[%d]" % [label, decoded.size()]))
	return [] if HyProblem.text else decoded


static func list(value: Variant, label: String) -> Array:
	if value is not Array:
		HyDecoder.mismatch(value, "an array", label)
	return value if value is Array else []


## The inverse of `record`. It leaves out the fields that are at their defaults, and writes enums as labels.
static func encoded(encoder: HyEncoder, values: Dictionary, fields: Dictionary) -> Dictionary:
	var shown := {}
	for name: String in fields:
		var info: Dictionary = fields[name][0]
		if fields[name].size() > 1 and [values.get(name, fields[name][1])] == [fields[name][1]]:
			continue
		var is_enum: bool = info["hint"] == PROPERTY_HINT_ENUM and info["type"] == TYPE_INT
		shown[name] = (
			HyClasses.labels(info).find_key(values[name]) if is_enum else encoder.property(values[name], info)
		)
	return shown


## A field for `record`, of the type of its default.
static func optional(default: Variant) -> Array:
	return [HyClasses.info_for(typeof(default)), default]


static func required(its_type: int) -> Array:
	return [HyClasses.info_for(its_type)]


## Sorts records by a number in them. Equal ones keep their order.
static func sorted(items: Array, number_of: Callable) -> Array:
	var places := range(items.size()).map(
		func(index: int) -> Array: return [number_of.call(items[index]), index]
	)
	places.sort()
	return places.map(func(place: Array) -> Variant: return items[place[1]])


func stands_for(stored: String) -> bool:
	for glob: String in replaces:
		if stored.match(glob):
			return true
	return false


func with_value(stored: PackedStringArray, reader: Callable, writer: Callable) -> RefCounted:
	replaces = stored
	read = reader
	write = writer
	return self


func with_items(stored: PackedStringArray, item_type: String, accessors: Array[Callable]) -> RefCounted:
	replaces = stored
	item = HyClasses.resource_info(item_type)
	names = accessors[0]
	get_item = accessors[1]
	set_item = accessors[2]
	return self
