@tool
extends RefCounted
## The properties that a scene file stores for an object.
##
## Setting one property often changes others: `rotation` is stored as `transform`, and `anchors_preset` as
## eight numbers. So an exact undo compares and restores what is stored, not what was set.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../values/classes.gd")

const MOST_PASSES := 4


## With `only_transform`, the caller promises to change nothing else, and the snapshot is far quicker.
static func take(object: Object, only_transform := false) -> Dictionary:
	var values := {}
	if only_transform:
		for key: String in ["transform"] if object is Node3D else ["position", "rotation", "scale", "skew"]:
			values[key] = object.get(key)
		return values
	values["script"] = object.get_script()  # first, because it brings other properties with it
	var declared := HyClasses.properties(object.get_class())
	for info: Dictionary in object.get_property_list():
		var key: String = info["name"]
		if (info["usage"] | declared.get(key, info)["usage"]) & PROPERTY_USAGE_STORAGE:
			values[key] = object.get(key)
	return values


## Gives the properties in `values` those values, and leaves all others as they are. Null removes one.
static func restore(object: Object, values: Dictionary, only_transform := false) -> void:
	var wanted := take(object, only_transform).merged(values, true)
	for _pass: int in MOST_PASSES:
		var settled := true
		for key: String in wanted:
			if differ(object.get(key), wanted[key]):
				put(object, key, wanted[key])
				settled = false
		if settled:
			return


## `Object.set`, but safe for the two properties where that is not.
static func put(object: Object, key: String, value: Variant) -> void:
	if value == null and key.begins_with("metadata/"):
		object.remove_meta(key.trim_prefix("metadata/"))  # `set` may keep the entry, with null in it
	elif key == "editor_description":
		# The Scene dock would start a timer that crashes the editor if the node or its row is gone by then.
		object.set_block_signals(true)
		object.set(key, value)
		object.set_block_signals(false)
	else:
		object.set(key, value)


## Metadata is saved in the order in which it was added.
static func order_metadata(object: Object, keys: Array[StringName]) -> void:
	if keys != object.get_meta_list():
		for key: StringName in keys.filter(object.has_meta):
			var value: Variant = object.get_meta(key)
			object.remove_meta(key)
			object.set_meta(key, value)


## Unlike `!=`, this takes any two types, and holds NaN equal to itself.
static func differ(one: Variant, other: Variant) -> bool:
	if typeof(one) in [TYPE_NIL, TYPE_OBJECT] and typeof(other) in [TYPE_NIL, TYPE_OBJECT]:
		return one != other
	return [one] != [other]
