@tool
extends RefCounted
## Turns JSON's values into Godot's, and refuses what does not fit. Godot itself would take anything.
##
## `info` is what Godot declares of a property, and `label` names the value in an error.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("classes.gd")
const HyEncoder := preload("encoder.gd")
const HyProblem := preload("../problem.gd")

const ANYTHING := {"type": TYPE_NIL, "hint": PROPERTY_HINT_NONE, "hint_string": ""}
const NOT_FINITE := {"inf": INF, "-inf": -INF, "nan": NAN}
const MOST_DEPTH := 32
const UNCLEAR_KEY := (
	'The keys of {label} have no type, and JSON does not tell the number {key} from the text "{key}". '
	+ 'Give pairs: {"type": "Dictionary", "value": [[{key}, ...], ...]}.'
)
const PACKED_ITEMS: Dictionary[int, int] = {
	TYPE_PACKED_BYTE_ARRAY: TYPE_INT,
	TYPE_PACKED_INT32_ARRAY: TYPE_INT,
	TYPE_PACKED_INT64_ARRAY: TYPE_INT,
	TYPE_PACKED_FLOAT32_ARRAY: TYPE_FLOAT,
	TYPE_PACKED_FLOAT64_ARRAY: TYPE_FLOAT,
	TYPE_PACKED_STRING_ARRAY: TYPE_STRING,
	TYPE_PACKED_VECTOR2_ARRAY: TYPE_VECTOR2,
	TYPE_PACKED_VECTOR3_ARRAY: TYPE_VECTOR3,
	TYPE_PACKED_COLOR_ARRAY: TYPE_COLOR,
	TYPE_PACKED_VECTOR4_ARRAY: TYPE_VECTOR4,
}

static var _base64 := RegEx.create_from_string("^[A-Za-z0-9+/]++={0,2}$")

var _depth := 0


## A value of a type that needs no more description than that.
static func plain(value: Variant, type: int, label: String) -> Variant:
	if typeof(value) == type:
		return value
	if type in HyEncoder.VECTORS or type in HyEncoder.STRUCTURES:
		return _compound(value, type, label)
	if type in PACKED_ITEMS and value is Array:
		return _packed(value, type, label)
	if type == TYPE_PACKED_BYTE_ARRAY and value is String and _base64.search(value) and len(value) % 4 == 0:
		return Marshalls.base64_to_raw(value)
	var converts := false
	match type:
		TYPE_INT:
			converts = value is float and value == floorf(value) and absf(value) < 2.0 ** 63
		TYPE_FLOAT:
			converts = value is int or (value is String and value in NOT_FINITE)
			value = NOT_FINITE[value] if converts and value is String else value
		TYPE_STRING_NAME, TYPE_NODE_PATH:
			converts = value is String
	return type_convert(value, type) if converts else mismatch(value, form_of(type), label)


## How a type is written, for people.
static func form_of(type: int) -> String:
	if type == TYPE_COLOR:
		return 'Color: "#rrggbb", a name, or [r, g, b, a?] from 0 to 1'
	if type in HyEncoder.VECTORS:
		return "%s: [%s]" % [type_string(type), ", ".join(HyEncoder.VECTORS[type])]
	if type in HyEncoder.STRUCTURES:
		return "%s: {%s}" % [type_string(type), ", ".join(HyEncoder.STRUCTURES[type])]
	if type in PACKED_ITEMS:
		return "an array, each item of which is " + form_of(PACKED_ITEMS[type])
	return type_string(type)


static func mismatch(value: Variant, wanted: String, label: String) -> Variant:
	return HyProblem.report(
		"%s takes %s. It got %s." % [label, wanted, JSON.stringify(value, "", false).left(80)]
	)


## `current` is the value that is being replaced. A typed array or dictionary keeps its type.
func decode(value: Variant, info: Dictionary, label: String, current: Variant = null) -> Variant:
	var type: int = info["type"]
	if type != TYPE_NIL and value is Dictionary and HyEncoder.is_tagged(value):
		if type in PACKED_ITEMS and HyEncoder.tag_type(value["type"]) in PACKED_ITEMS:
			return _untyped(value, label)  # Godot converts between these, and declares some of them wrongly
		value = value["value"] if HyEncoder.tag_type(value["type"]) == type else _untyped(value, label)
	if type == TYPE_INT or type == TYPE_FLOAT:
		return _number(value, info, label, current)
	if type == TYPE_STRING or type == TYPE_STRING_NAME:
		return _text(value, info, label, current)
	if type not in [TYPE_NIL, TYPE_OBJECT, TYPE_ARRAY, TYPE_DICTIONARY]:
		return plain(value, type, label)
	if _depth >= MOST_DEPTH:
		return HyProblem.report("%s is nested more than %d deep." % [label.left(80), MOST_DEPTH])
	var decoded: Variant
	_depth += 1
	match type:
		TYPE_NIL:
			decoded = _untyped(value, label)
		TYPE_OBJECT:
			decoded = null if value == null else _object(value, info, label)
		TYPE_ARRAY:
			decoded = _array(value, _item_info(info, current, 0), label)
		TYPE_DICTIONARY:
			decoded = _dictionary(value, _item_info(info, current, 0), _item_info(info, current, 1), label)
	_depth -= 1
	if type in [TYPE_ARRAY, TYPE_DICTIONARY] and typeof(current) == type and not HyProblem.text:
		var retyped: Variant = current.duplicate()
		retyped.assign(decoded)
		decoded = retyped
	return decoded


## Nodes and resources need a scene, which `writer.gd` has.
func _object(_value: Variant, _info: Dictionary, label: String) -> Object:
	return HyProblem.report("%s cannot be a node or a resource." % label)


func _untyped(value: Variant, label: String) -> Variant:
	if value is Dictionary and HyEncoder.is_tagged(value):
		var info := HyClasses.info_for(HyEncoder.tag_type(value["type"]))
		var empty: Variant = _empty_collection(value["type"]) if "[" in value["type"] else null
		return null if HyProblem.text else decode(value["value"], info, label, empty)
	if value is Dictionary:
		return _dictionary(value, ANYTHING, ANYTHING, label)
	return _array(value, ANYTHING, label) if value is Array else value


func _array(value: Variant, item: Dictionary, label: String) -> Variant:
	if value is not Array:
		return mismatch(value, "an array", label)
	var items := []
	for index: int in value.size():
		items.append(null if HyProblem.text else decode(value[index], item, "%s[%d]" % [label, index]))
	return items


func _dictionary(value: Variant, key_info: Dictionary, value_info: Dictionary, label: String) -> Variant:
	var pairs: Variant = value
	if value is Dictionary:
		var unclear: Array = value.keys().filter(HyEncoder.is_numeral) if key_info["type"] == TYPE_NIL else []
		if unclear:
			return HyProblem.report(UNCLEAR_KEY.format({"label": label, "key": unclear[0]}))
		pairs = value.keys().map(func(key: Variant) -> Array: return [_key(key, key_info), value[key]])
	if (
		pairs is not Array
		or not pairs.all(func(pair: Variant) -> bool: return pair is Array and len(pair) == 2)
	):
		return mismatch(value, "an object, or an array of [key, value] pairs", label)
	var entries := {}
	for pair: Array in pairs:
		var key: Variant = decode(pair[0], key_info, "A key in the [key, value] pairs of " + label)
		entries[key] = decode(pair[1], value_info, "%s[%s]" % [label, pair[0]])
	return entries


## JSON has turned the script's keys into text.
static func _key(key: Variant, info: Dictionary) -> Variant:
	if key is String and info["type"] in [TYPE_INT, TYPE_FLOAT] and key.is_valid_float():
		return type_convert(key, TYPE_INT if key.is_valid_int() else TYPE_FLOAT)
	return {"true": true, "false": false}.get(key, key) if info["type"] == TYPE_BOOL else key


static func _item_info(info: Dictionary, current: Variant, place: int) -> Dictionary:
	var item := HyClasses.item_info(info, place)
	if item["type"] == TYPE_NIL and typeof(current) == info["type"]:
		return HyClasses.held_info(current, place)
	return item


## For a tag such as "Array[int]" or "Dictionary[String, Color]".
static func _empty_collection(tag: String) -> Variant:
	var facts := []
	for name: String in tag.get_slice("[", 1).trim_suffix("]").replace(" ", "").split(","):
		var type := TYPE_NIL if name == "Variant" else HyEncoder.tag_type(name)
		if type >= 0 and type != TYPE_OBJECT:
			facts += [type, &"", null]
		elif HyClasses.check(name, "Object"):
			var script := HyClasses.script_named(name)
			facts += [TYPE_OBJECT, script.get_instance_base_type() if script else StringName(name), script]
	if facts.size() == 3 and tag.begins_with("Array["):
		return Array([], facts[0], facts[1], facts[2])
	if facts.size() == 6 and tag.begins_with("Dictionary["):
		return Dictionary({}, facts[0], facts[1], facts[2], facts[3], facts[4], facts[5])
	return HyProblem.report("'%s' is not a type such as Array[int] or Dictionary[String, Color]." % tag)


static func _number(value: Variant, info: Dictionary, label: String, current: Variant) -> Variant:
	if info["type"] == TYPE_INT and info["hint"] == PROPERTY_HINT_ENUM and info["hint_string"]:
		if is_same(value, current):
			return value
		return _choice(value, HyClasses.labels(info), label)
	var number: Variant = plain(value, info["type"], label)
	if info["hint"] == PROPERTY_HINT_RANGE and number != null and not is_same(number, current):
		var limits := HyClasses.limits(info)
		var within := clampf(number, limits[0], limits[1])
		if not is_equal_approx(number, within) and number != within:
			var unit := " radians" if "radians" in info["hint_string"] else ""
			var shown := limits.map(
				func(limit: float) -> String: return String.num(limit, 4).trim_suffix(".0")
			)
			return mismatch(value, "a number from %s to %s%s" % [shown[0], shown[1], unit], label)
	return number


## An enum takes a number, the inspector's label, or the name of the constant, which ends like the label.
static func _choice(value: Variant, labels: Dictionary[String, int], label: String) -> Variant:
	var best := ""
	var options := PackedStringArray()
	for option: String in labels:
		if (value is int or value is float) and value == labels[option]:
			return labels[option]
		if value is String and option.length() > best.length():
			var is_constant: bool = value == value.to_upper() and _letters(value).ends_with(_letters(option))
			if _letters(value) == _letters(option) or (is_constant and "_" in value):
				best = option
		options.append("%d (%s)" % [labels[option], option])
	return labels[best] if best else mismatch(value, "one of " + ", ".join(options), label)


static func _letters(text: String) -> String:
	return text.to_lower().remove_chars(" _-")


static func _text(value: Variant, info: Dictionary, label: String, current: Variant) -> Variant:
	var options: PackedStringArray = info["hint_string"].split(",", false)
	if value is String and info["hint"] == PROPERTY_HINT_ENUM and options:
		if value not in options and value != str(current):
			return mismatch(value, "one of " + ", ".join(options), label)
	return plain(value, info["type"], label)


static func _compound(value: Variant, type: int, label: String) -> Variant:
	if type == TYPE_COLOR and value is String:
		var color := Color.from_string(value, Color(-1, 0, 0))
		return color if color.r >= 0 else mismatch(value, form_of(type), label)
	var parts: Array = HyEncoder.VECTORS[type] if type in HyEncoder.VECTORS else HyEncoder.STRUCTURES[type]
	var given: Array = value if value is Array else []
	if value is Dictionary and value.has_all(parts.slice(0, value.size())) and value.size() <= parts.size():
		given = parts.slice(0, value.size()).map(func(part: String) -> Variant: return value[part])
	elif given.size() == 4 and (type == TYPE_RECT2 or type == TYPE_RECT2I):
		given = [given.slice(0, 2), given.slice(2)]
	if given.size() != parts.size() and not (type == TYPE_COLOR and given.size() == 3):
		return mismatch(value, form_of(type), label)
	var result: Variant = type_convert(null, type)
	for index: int in given.size():
		var part: String = parts[index]
		var number: Variant = given[index]
		if not (result[part] is float and (number is float or number is int)):
			number = plain(number, typeof(result[part]), label + "." + part)
		if number == null:
			return null
		result[part] = number
		if (
			(result[part] is int and result[part] != number)
			or (number is float and not is_finite(result[part]))
		):
			return mismatch(value, "finite numbers of 32 bits", label)
	return result


static func _packed(value: Array, type: int, label: String) -> Variant:
	var items := value.map(plain.bind(PACKED_ITEMS[type], "An item of " + label))
	if HyProblem.text:
		return null
	var packed: Variant = type_convert(items, type)
	if PACKED_ITEMS[type] == TYPE_INT and Array(packed) != items:
		return mismatch(value, "numbers that fit a " + type_string(type), label)
	return packed
