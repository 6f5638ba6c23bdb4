@tool
extends "encoder.gd"
## Reads nodes and resources, in the forms that `writer.gd` makes them from.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyCurves := preload("forms/curves.gd")
const HyForm := preload("forms/form.gd")
const HyProblem := preload("../problem.gd")
const HyProperties := preload("properties.gd")
const HySharing := preload("sharing.gd")
const HySnapshot := preload("../undo/snapshot.gd")

## The key under which a shared resource has its name.
const ID := "resource_id"
## Setting a Control's layout mode or preset also sets these, so they must follow even at their defaults.
const LAYOUT: PackedStringArray = [
	"offset_left", "offset_top", "offset_right", "offset_bottom", "grow_horizontal", "grow_vertical"
]
const MOST_LISTED_BYTES := 64

var _full: bool
var _sharing: HySharing
var _open: Array[Object] = []


## With `full`, it reads what is stored, and otherwise what the inspector shows. `sharing` lets it name the
## resources that are used more than once.
func _init(root: Node, full := false, sharing: HySharing = null) -> void:
	super(root)
	_full = full
	_sharing = sharing


## A resource's own property "type" is written ".type", since "type" gives its class.
static func escaped(values: Dictionary) -> Dictionary:
	var fields := {}
	for key: String in values:
		fields["." + key if key in ["type", ID] else key] = values[key]
	return fields


static func connection(link: Dictionary, root: Node) -> Dictionary:
	var callable: Callable = link["callable"]
	var described := {
		"signal_name": link["signal"].get_name(),
		"target": str(root.get_path_to(callable.get_object())),
		"method": callable.get_method(),
	}
	var options := {
		"binds": new(root).typed(callable.get_bound_arguments()),
		"unbinds": callable.get_unbound_arguments_count(),
		"deferred": link["flags"] & CONNECT_DEFERRED != 0,
		"one_shot": link["flags"] & CONNECT_ONE_SHOT != 0,
	}
	for option: String in options:
		if options[option]:
			described[option] = options[option]
	return described


func properties(object: Object) -> Dictionary:
	if _full or object is TileSetSource:  # the inspector shows every default of every tile
		return stored(object)
	var values: Dictionary = super(object)
	if object is not Resource:
		return values
	for form: HyForm in HyProperties.forms(object.get_class()):
		if form.replaces and not values.keys().any(form.stands_for):
			values[form.key] = _read_form(object, form)
	return values


## Every stored property that is not at its default.
func stored(object: Object) -> Dictionary:
	var values := {}
	var inherited := _inherited(object)
	var is_instance: bool = object is Node and object != _root and object.scene_file_path != ""
	var forms := _read_forms(object)
	for info: Dictionary in _stored_infos(object):
		var key: String = info["name"]
		var value: Variant = object.get(key)
		var form := forms.keys().find_custom(func(each: HyForm) -> bool: return each.stands_for(key))
		if form >= 0:
			var content: Variant = forms.values()[form]
			if content or object is SpriteFrames:
				values[forms.keys()[form].key] = content
			continue
		var is_omitted := not HySnapshot.differ(value, _default(object, info))
		if key in inherited and (is_instance or is_omitted):
			is_omitted = _is_same(object, value, inherited[key])
		var follows_layout := key in LAYOUT and ("layout_mode" in values or "anchors_preset" in values)
		# An empty item of a theme hides the default theme's.
		if not is_omitted or follows_layout or (object is Theme and "/" in key):
			values[key] = property(value, info)
	return values


## One property, such as "position", "points", or all the keys that begin like "shader_parameter".
func one(object: Object, key: String) -> Variant:
	var form := HyProperties.form(object, key)
	if form and (form.read or form.item):
		return _read_form(object, form)
	if object is AnimationMixer and key == "animations":
		var animations := {}
		for name: String in object.get_animation_list():
			animations[name] = typed(object.get_animation(name))
		return animations
	var info := HyProperties.find(object, key)
	if info:
		return property(HyProperties.value_of(object, key), info)
	var group := {}
	for listed: Dictionary in object.get_property_list():
		if listed["name"].begins_with(key + "/"):
			group[listed["name"].trim_prefix(key + "/")] = property(object.get(listed["name"]), listed)
	if group.is_empty():
		HyProperties.report_missing(object, key)
	return group


func typed(value: Variant) -> Variant:
	if _full and value is PackedByteArray and value.size() > MOST_LISTED_BYTES:
		return Marshalls.raw_to_base64(value)
	return super(value)


func _object(object: Object) -> Variant:
	if object is not Resource or not object.is_built_in():
		return super(object)
	if object in _open:  # it contains itself
		return {ID: _sharing.id_of(object) if _sharing else ""}
	var fields := {"type": HyNodes.exact_type(object)}
	if _sharing and _sharing.is_shared(object):
		fields[ID] = _sharing.id_of(object)
	_open.append(object)
	fields.merge(escaped(properties(object)))
	_open.pop_back()
	return fields


func _read_forms(object: Object) -> Dictionary[HyForm, Variant]:
	var contents: Dictionary[HyForm, Variant] = {}
	for form: HyForm in HyProperties.forms(object.get_class()):
		var content: Variant = _read_form(object, form) if form.replaces else null
		if content != null:
			contents[form] = content
	return contents


func _read_form(object: Object, form: HyForm) -> Variant:
	if form.read:
		return form.read.call(object, self)
	var items := {}
	for name: String in form.names.call(object):
		items[name] = typed(form.get_item.call(object, name))
	return items


## What the scenes that a node comes from give it.
func _inherited(object: Object) -> Dictionary:
	var values := {}
	for origin: Array in HyNodes.origins(_root, object) if object is Node else []:
		var state: SceneState = origin[0]
		for index: int in state.get_node_property_count(origin[1]):
			values.get_or_add(
				str(state.get_node_property_name(origin[1], index)),
				state.get_node_property_value(origin[1], index)
			)
	return values


## A scene's file has paths where its instance has nodes, and each instance has copies of local resources.
func _is_same(node: Node, value: Variant, given: Variant) -> bool:
	if given is NodePath and is_instance_valid(value) and value is Node:
		return node.get_node_or_null(given) == value
	if given is Resource and value is Resource and given.resource_local_to_scene:
		return stored(given) == stored(value)
	return not HySnapshot.differ(value, given)


static func _stored_infos(object: Object) -> Array:
	var infos := []
	for info: Dictionary in HyClasses.by_name(object.get_property_list()).values():
		if object is Curve and info["name"] == "_limits":
			for limit: String in HyCurves.LIMITS:
				infos.append(HyClasses.properties("Curve")[limit])
		elif info["usage"] & PROPERTY_USAGE_STORAGE:
			infos.append(info)
	return infos


static func _default(object: Object, info: Dictionary) -> Variant:
	var key: String = info["name"]
	if key in HyClasses.properties(object.get_class()):
		return ClassDB.class_get_property_default_value(object.get_class(), key)
	var script: Script = object.get_script()
	var default: Variant = script.get_property_default_value(key) if script else null
	return type_convert(null, TYPE_ARRAY) if default == null and info["type"] == TYPE_ARRAY else default
