@tool
extends "decoder.gd"
## Sets the properties of one node or resource and of the resources in it. Each value is checked against what
## Godot declares, and read back.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyCurves := preload("forms/curves.gd")
const HyEdit := preload("../undo/edit.gd")
const HyFiles := preload("files.gd")
const HyForm := preload("forms/form.gd")
const HyHandles := preload("handles.gd")
const HyNodes := preload("nodes.gd")
const HyProperties := preload("properties.gd")
const HyReader := preload("reader.gd")
const HySetter := preload("setter.gd")
const HyTiles := preload("forms/tiles.gd")
const HyTracks := preload("forms/tracks.gd")

## These are set before all others: a script brings properties with it, and a joint needs its bone.
const FOREMOST: PackedStringArray = ["bone_name", "script"]

## Godot makes items up to the number in a key, however large.
static var _huge_index := RegEx.create_from_string(r"_\d{4,}\b")

var _root: Node
var _edit: HyEdit
var _node: Node
## The resources that this writer has made under each `resource_id`, newest first.
var _named: Dictionary[String, Array] = {}
var _has_shown_forms := false
## While a script's exported property is decoded: the nodes that it names and that do not exist yet.
var _missing: Variant = null


## With no `edit`, only new objects can be written.
func _init(root: Node, edit: HyEdit = null, node: Node = null) -> void:
	_root = root
	_edit = edit
	_node = node


## A new object needs no record for undo.
func write(object: Object, properties: Dictionary, is_new: bool) -> void:
	var only_transform := (
		(object is Node3D or object is Node2D) and HySetter.TRANSFORM.has_all(properties.keys())
	)
	var action := (
		_place.bind(object, properties) if only_transform else _set_all.bind(object, properties, is_new)
	)
	if not is_new:
		_edit.change(_node, object, action, only_transform)
		return
	action.call()
	if _edit and not only_transform:
		_edit.touched.append(object)


## Sets properties of an object that is new, or whose changes the caller is logging.
func fill(object: Object, properties: Dictionary) -> void:
	_set_all(object, properties, true)


## The node from which the paths of animation tracks start.
func animated_root() -> Node:
	return _node.get_node_or_null(_node.root_node) if _node is AnimationMixer else _root


## Most calls only place a node, which needs none of the other checks.
func _place(node: Node, properties: Dictionary) -> void:
	var infos := HyClasses.properties(node.get_class())
	for key: String in properties:
		var value: Variant = decode(properties[key], infos[key], key)
		if HyProblem.text:
			return
		node.set(key, value)


## Unless the object `is_new`, the resources in it are changed in place, and that is logged.
func _set_all(object: Object, properties: Dictionary, is_new: bool) -> void:
	var wanted := HyCurves.gathered(object, properties) if object is Curve else properties
	var setter := HySetter.new(object, _edit, _node)
	for key: String in FOREMOST:
		if key in wanted:
			wanted = {key: null}.merged(wanted, true)
	var later := _set_each(setter, wanted, is_new)
	setter.is_last_try = true
	_set_each(setter, later, is_new)
	setter.read_back()
	if HyProblem.text:
		_show_forms(object)


## Returns the properties that may take only once the others are set, as `item_0/text` needs `item_count`.
func _set_each(setter: HySetter, properties: Dictionary, is_new: bool) -> Dictionary:
	var later := {}
	for key: String in properties:
		var value: Variant = properties[key]
		if HyProblem.text:
			break
		if value is Dictionary and _is_group(setter.object, key, value):
			var members := {}
			for member: String in value:
				members[key + "/" + member] = value[member]
			later.merge(_set_each(setter, members, is_new))
		elif not _set_one(setter, key.trim_prefix("."), value, is_new):
			later[key] = value
	return later


## Keys that begin alike can be written as one object: {"shader_parameter": {"speed": 2}}.
func _is_group(object: Object, key: String, value: Dictionary) -> bool:
	var form := HyProperties.form(object, key)
	if form:
		return not form.write
	var parts := HyProperties.split(object, key.trim_prefix("."))
	if parts[1] or value.is_empty() or _is_resource(value) or HyEncoder.is_tagged(value):
		return false
	return object is TileSetAtlasSource and ":" in key or HyProperties.find(object, parts[0]).is_empty()


func _set_one(setter: HySetter, key: String, value: Variant, is_new: bool) -> bool:
	var object := setter.object
	var form := HyProperties.form(object, key)
	if form and form.write:
		setter.guarded(key, form.write.bind(object, value, self))
		return true
	if object is TileSetAtlasSource and _set_in_tile(object, key, value):
		return true
	var parts := HyProperties.split(object, key)
	var name := parts[0]
	var info := HyProperties.find(object, name)
	if info.is_empty() and "/" in name and not parts[1] and not _huge_index.search(name):
		value = _loosely(value, name)
		info = setter.discover(name, value)
	if info.is_empty():
		if setter.is_last_try:
			HyProperties.report_missing(object, name)
		return false
	if (
		object is TileSet
		and value is Dictionary
		and _is_resource(value)
		and HyProperties.item_form(object, name)
	):
		return _add_source(setter, info, value)
	if object is Animation and name.ends_with("/keys") and value is Dictionary and "values" in value:
		var track := int(name.get_slice("/", 1))
		if object.track_get_type(track) == Animation.TYPE_VALUE:
			value = HyTracks.typed_keys(object, track, value, self)
	return HyProblem.text != "" or _set_declared(setter, info, parts[1], value, is_new)


func _set_declared(setter: HySetter, info: Dictionary, rest: String, value: Variant, is_new: bool) -> bool:
	var object := setter.object
	var name: String = info["name"]
	var current: Variant = HyProperties.value_of(object, name)
	info = HyProperties.corrected(object, info, current)
	var may_wait := (
		object == _node and _edit != null and not rest and HyProperties.is_script_variable(object, name)
	)
	var outer: Variant = _missing
	_missing = null
	if may_wait:
		_missing = []
	var decoded: Variant = _new_value(value, info, rest, current, is_new)
	if may_wait:
		_edit.wait_for(_node, [object, name], _missing, _set_again.bind(_node, {name: value}))
	_missing = outer
	if not is_new and value is Dictionary and "type" in value and _is_same_copy(decoded, current):
		return true
	if HyProblem.text and info["hint"] == PROPERTY_HINT_ENUM and not setter.is_last_try:
		HyProblem.text = ""  # another property may bring the choice, as sprite frames bring animations
		return false
	return HyProblem.text != "" or setter.store(info, decoded, current)


func _set_in_tile(source: TileSetAtlasSource, key: String, value: Variant) -> bool:
	var tile := HyTiles.parse(key)
	if tile.is_empty():
		return false
	if (
		HyTiles.ensure(source, tile["atlas"], tile["alternative"])
		and tile["alternative"] >= 0
		and tile["rest"]
	):
		fill(source.get_tile_data(tile["atlas"], tile["alternative"]), {tile["rest"]: value})
	return tile["alternative"] >= 0


## A source learns from its tile set which layers its tiles have, so it joins the set before it is filled.
func _add_source(setter: HySetter, info: Dictionary, value: Dictionary) -> bool:
	var source: Variant = decode({"type": value.get("type")}, info, info["name"])
	if source and setter.store(info, source, null) and not HyProblem.text:
		fill(source, _own_properties(value))
	return true


## `rest` is what follows the colon in a key such as "position:y" or "mesh:material:albedo_color".
func _new_value(value: Variant, info: Dictionary, rest: String, current: Variant, is_new: bool) -> Variant:
	var name: String = info["name"]
	var type := typeof(current)
	var is_change: bool = value is Dictionary and "type" not in value and HyReader.ID not in value
	if (info["type"] == TYPE_OBJECT or current is Resource) and (rest or is_change):
		return _changed_resource(current, info, {rest: value} if rest else value, is_new)
	if rest.is_empty():
		var unsets: bool = (
			value == null and (info["usage"] & PROPERTY_USAGE_CHECKABLE or "shader_parameter" in name)
		)
		return null if unsets else decode(value, info, name, current)
	var parts: Array = HyEncoder.VECTORS.get(type, HyEncoder.STRUCTURES.get(type, []))
	if rest not in parts:
		return HyProblem.report("%s has no part '%s'. It is a %s." % [name, rest, form_of(type)])
	var whole := {}
	for part: String in parts:
		whole[part] = value if part == rest else current[part]
	return plain(whole, type, name)


func _changed_resource(current: Variant, info: Dictionary, properties: Dictionary, is_new: bool) -> Resource:
	if current is not Resource or current is Script:
		var type := HyClasses.accepted(info)[0]
		if HyClasses.concrete_kinds(type) == type:
			return _made(properties.merged({"type": type}))
		return HyProblem.report(
			(
				'%s has no resource to change. Give {"type": ...}, one of: %s.'
				% [info["name"], HyClasses.concrete_kinds(type)]
			)
		)
	# A change inside another file would not be saved with this one, which therefore gets its own copy.
	var copies := is_new or not _edit.owns(current)
	# A source belongs to one tile set, so a copy of the set needs copies of its sources.
	var resource: Resource = current
	if copies:
		resource = current.duplicate_deep() if current is TileSet else current.duplicate()
	if not current.is_built_in():
		HyProblem.note(
			(
				"%s is now a private copy of %s. To change that file for all its users, give it as `path`."
				% [info["name"], current.resource_path]
			)
		)
	if properties:
		write(resource, properties, copies)
	return resource


## For a property whose type Godot tells only once it is set.
func _loosely(value: Variant, label: String) -> Variant:
	if value is Dictionary and HyEncoder.is_tagged(value):
		return decode(value, ANYTHING, label)
	var is_resource: bool = value is Dictionary and _is_resource(value)
	if value is String and value.begins_with("res://"):
		is_resource = ResourceLoader.exists(value)
	return decode(value, HyClasses.resource_info("Resource"), label) if is_resource else value


func _object(value: Variant, info: Dictionary, label: String) -> Object:
	var accepted := HyClasses.accepted(info)
	var wanted := " or ".join(accepted)
	var object: Object
	if value is Dictionary and value.size() == 2 and HyHandles.is_name(str(value.get("path"))):
		value = value["path"]
	if value is Object:
		object = value
	elif value is String and HyHandles.is_name(value):
		object = _handled(HyHandles.find(value))
	elif value is String and info["hint"] != PROPERTY_HINT_RESOURCE_TYPE and "://" not in value:
		object = _node_at(value) if _root else mismatch(value, "a resource", label)
	elif value is String:
		object = HyFiles.load_resource(value)
	elif value is Dictionary and (value.get("type") is String or HyReader.ID in value):
		object = _shared(value) if HyReader.ID in value else _made(value)
	else:
		mismatch(value, 'a %s: a path, or {"type": CLASS, PROPERTY: ...}' % wanted, label)
	if object and not Array(accepted).any(func(type: String) -> bool: return HyClasses.is_a(object, type)):
		HyProblem.report("%s takes a %s, not a %s." % [label, wanted, HyNodes.type_of(object)])
	return null if HyProblem.text else object


func _node_at(path: String) -> Node:
	if _missing == null or _root.has_node(path) or path.begins_with("/") or ":" in path or not path:
		return HyNodes.find(_root, path)
	_missing.append(path)
	return null


## What comes from an instanced scene need not be replaced by a copy of itself.
func _is_same_copy(new: Variant, old: Variant) -> bool:
	if not (new is Resource and old is Resource and _edit and new != old and old.resource_path):
		return false
	var reader := HyReader.new(_root, true)
	var is_foreign: bool = old.is_built_in() and not _edit.owns(old)
	return is_foreign and reader.typed(new) == reader.typed(old)


func _made(value: Dictionary) -> Resource:
	var resource := HyClasses.instantiate(value["type"], "Resource") as Resource
	if resource and HyReader.ID in value:
		resource.resource_scene_unique_id = value[HyReader.ID]
		_named.get_or_add(value[HyReader.ID], []).push_front(resource)
	if resource:
		fill(resource, _own_properties(value))
	return resource


## Resources with one `resource_id` and equal values are one resource. The id alone names the newest.
func _shared(value: Dictionary) -> Resource:
	var id: Variant = value[HyReader.ID]
	if id is not String or not ("_" + id).is_valid_ascii_identifier() or id.is_empty():
		return mismatch(id, "a name of letters, digits and underscores", HyReader.ID)
	var known: Array = _named.get(id, []) + (_edit.sharing().named(id) if _edit else [])
	if value.get("type") is not String:
		if known and value.size() == 1:
			return known[0]
		return HyProblem.report('Give the resource "%s" in full, with its "type".' % id)
	var made := _made(value)
	var reader := HyReader.new(_root, true)
	for other: Resource in known if not HyProblem.text else []:
		if reader.typed(other) == reader.typed(made):
			_named[id].erase(made)
			return other
	return made


func _handled(handle: HyHandles.HyHandle) -> Object:
	if handle == null or handle.find_tile:
		return handle.find_tile.call() if handle else null
	var home := ResourceLoader.get_cached_ref(_edit.path) if _edit and not _node and _edit.path else null
	if handle.is_new and handle.file == null:
		handle.file = home
	var is_foreign := handle.file != home or (_edit != null and not _edit.owns(handle.resource))
	var is_taken := handle.resource is TileSetSource and not handle.is_new  # its tile set would lose it
	return handle.resource.duplicate_deep() if is_foreign or is_taken else handle.resource


func _show_forms(object: Object) -> void:
	var examples := PackedStringArray()
	for form: HyForm in HyProperties.forms(object.get_class()) if not _has_shown_forms else []:
		if object is not Node or form.key.get_slice("_", 0) in HyProblem.text:
			examples.append('"%s": %s' % [form.key, form.example])
	if examples:
		_has_shown_forms = true
		HyProblem.text += " The form for %s is {%s}." % [object.get_class(), ", ".join(examples)]


static func _set_again(edit: HyEdit, node: Node, properties: Dictionary) -> void:
	new(edit.root, edit, node).write(node, properties, false)


static func _own_properties(value: Dictionary) -> Dictionary:
	var properties := value.duplicate()
	properties.erase("type")
	properties.erase(HyReader.ID)
	return properties


static func _is_resource(value: Dictionary) -> bool:
	var type: Variant = value.get("type")
	if type is not String:
		return HyReader.ID in value
	return (
		type not in ["Object", "Variant"] and HyEncoder.tag_type(type) < 0 and type[0] != type[0].to_lower()
		if type
		else false
	)
