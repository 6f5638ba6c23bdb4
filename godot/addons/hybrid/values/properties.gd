@tool
extends RefCounted
## The properties that a script can name: Godot's own, and the readable ones of `forms/`.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyAnimations := preload("forms/animations.gd")
const HyClasses := preload("classes.gd")
const HyCurves := preload("forms/curves.gd")
const HyForm := preload("forms/form.gd")
const HyNodes := preload("nodes.gd")
const HyProblem := preload("../problem.gd")
const HySnapshot := preload("../undo/snapshot.gd")
const HyTiles := preload("forms/tiles.gd")
const HyTracks := preload("forms/tracks.gd")

const THEME_TYPE := (
	'{"colors": {"font_color": "white"}, "font_sizes": {"font_size": 24}, '
	+ '"styles": {"normal": {"type": "StyleBoxFlat", "bg_color": "teal"}}}'
)
const THEME_NOTE := 'Likewise any class, constants, fonts and icons. One key is "Button/colors/font_color".'
const OVERRIDES_NOTE := "Likewise _constants, _fonts, _font_sizes, _icons and _styles. Null removes one."

static var _forms: Dictionary[String, Array] = {}
static var _tile_head := RegEx.create_from_string(r"^\d+:\d+(/\d+(?=[/:]|$)|/[^:]*)?")


## The forms of an engine class. One that can neither read nor write only shows how to use Godot's own keys.
static func forms(type: String) -> Array:
	if _forms.is_empty():
		_forms[""] = HyAnimations.forms() + HyCurves.forms() + HyTiles.forms() + HyTracks.forms()
		_forms[""].append(HyForm.new("Theme", "Button", THEME_TYPE, THEME_NOTE))
		_forms[""].append(
			HyForm.new("Control", "theme_override_colors", '{"font_color": "red"}', OVERRIDES_NOTE)
		)
		_forms[""].append(
			HyForm.new("ShaderMaterial", "shader_parameter", '{"speed": 2}', "The shader's uniforms.")
		)
	if type not in _forms:
		_forms[type] = _forms[""].filter(
			func(one: HyForm) -> bool: return ClassDB.is_parent_class(type, one.type)
		)
	return _forms[type]


static func form(object: Object, key: String) -> HyForm:
	for one: HyForm in forms(object.get_class()):
		if one.key == key and not is_script_variable(object, key):
			return one
	return null


## The form that has a key such as "animations/walk" as one of its items.
static func item_form(object: Object, key: String) -> HyForm:
	var found := form(object, key.get_slice("/", 0)) if key.count("/") == 1 else null
	return found if found and found.item else null


## Splits a key such as "mesh:material:albedo_color" at its first colon, but not at that of a tile's "1:0/0".
static func split(object: Object, key: String) -> PackedStringArray:
	if object is AnimationMixer and key.begins_with("animations/"):
		key = HyAnimations.in_library(key)
	var tile := _tile_head.search(key) if object is TileSetAtlasSource else null
	var head := tile.get_string() if tile else key.get_slice(":", 0)
	return [head, key.substr(head.length() + 1)]


## What Godot declares of a property, or nothing. The class knows most, and only the object knows the rest.
static func find(object: Object, key: String) -> Dictionary:
	var info: Dictionary = HyClasses.properties(object.get_class()).get(key, {})
	if info and (info["hint"] != PROPERTY_HINT_ENUM or info["hint_string"]):
		return info
	if key.begins_with("metadata/") and key.trim_prefix("metadata/").is_valid_ascii_identifier():
		return HyClasses.info_for(TYPE_NIL).merged({"name": key}, true)
	if item_form(object, key):
		return item_form(object, key).item.merged({"name": key}, true)
	if object is TileData and key.begins_with("custom_data/"):
		return HyTiles.custom_info(object, key.trim_prefix("custom_data/"))
	for listed: Dictionary in object.get_property_list():
		if listed["name"] == key and not listed["usage"] & HyClasses.HEADINGS:
			return listed
	return {}


## Godot declares some of its properties with another type than they have, such as a convex shape's points,
## and would store zeros for a value of the declared type.
static func corrected(object: Object, info: Dictionary, current: Variant) -> Dictionary:
	var types := [info["type"], typeof(current)]
	if (
		types[0] == types[1]
		or TYPE_NIL in types
		or types[1] == TYPE_OBJECT
		or "shader_parameter" in info["name"]
	):
		return info
	var is_akin := types.all(func(type: int) -> bool: return type in [TYPE_INT, TYPE_FLOAT])
	return (
		info if is_akin or is_script_variable(object, info["name"]) else info.merged({"type": types[1]}, true)
	)


## Like `find`, but a missing property is a problem.
static func info_of(object: Object, key: String) -> Dictionary:
	var info := find(object, key)
	if info.is_empty():
		report_missing(object, key)
	return info


static func report_missing(object: Object, key: String) -> void:
	var names := HyClasses.by_name(object.get_property_list()).keys()
	names += forms(object.get_class()).map(func(one: HyForm) -> String: return one.key)
	var hint := HyProblem.suggestion(key, names)
	if object is TileData and ("_layer_" in key or key.begins_with("custom_data") or "peering" in key):
		hint = " Its tile set must have that layer first, and a peering bit must fit the tile's terrain_set."
	HyProblem.report("%s has no property '%s'.%s" % [HyNodes.type_of(object), key, hint])


static func value_of(object: Object, key: String) -> Variant:
	var items := item_form(object, key)
	if items:
		return items.get_item.call(object, key.get_slice("/", 1))
	if object is TileData and key.begins_with("custom_data/"):
		return object.get_custom_data(key.trim_prefix("custom_data/"))
	return object.get(key)


static func put(object: Object, key: String, value: Variant) -> void:
	var items := item_form(object, key)
	if items:
		if value != value_of(object, key):
			items.set_item.call(object, key.get_slice("/", 1), value)
	elif object is TileData and key.begins_with("custom_data/"):
		object.set_custom_data(key.trim_prefix("custom_data/"), value)
	else:
		HySnapshot.put(object, key, value)


static func is_script_variable(object: Object, key: String) -> bool:
	var script: Script = object.get_script()
	return script != null and key in HyClasses.by_name(script.get_script_property_list())
