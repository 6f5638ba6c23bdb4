@tool
extends RefCounted
## The properties that a file stores for an object.
##
## Setting one property often changes others: `rotation` is stored as `transform`, and `anchors_preset` as
## eight numbers. So an exact undo compares and restores what is stored, not what was set.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../values/classes.gd")

const MOST_PASSES := 4
## Classes whose items, such as tracks or tiles, `set` can add but not take away. See `_empty`.
const COLLECTIONS: PackedStringArray = [
	"Animation",
	"AnimationNodeBlendSpace1D",
	"AnimationNodeBlendSpace2D",
	"AnimationNodeBlendTree",
	"AnimationNodeStateMachine",
	"ArrayMesh",
	"GridMap",
	"MeshLibrary",
	"SceneReplicationConfig",
	"Skeleton3D",
	"Theme",
	"TileMap",
	"TileSet",
	"TileSetAtlasSource",
	"TileSetScenesCollectionSource",
	"VisualShader",
]


## With `only_transform`, the caller promises to change nothing else, and the snapshot is far quicker.
static func take(object: Object, only_transform := false) -> Dictionary:
	var values := {}
	if only_transform:
		for key: String in ["transform"] if object is Node3D else ["position", "rotation", "scale", "skew"]:
			values[key] = object.get(key)
		return values
	if object is TileMapLayer or object is TileMap:
		object.update_internals()  # or erased cells would still be stored
	values["script"] = object.get_script()  # first, because it brings other properties with it
	var declared := HyClasses.properties(object.get_class())
	# A tile stores only what is not at its default, and does not say what that is.
	var wanted := PROPERTY_USAGE_DEFAULT if object is TileData else PROPERTY_USAGE_STORAGE
	for info: Dictionary in object.get_property_list():
		var key: String = info["name"]
		if info["usage"] & wanted or (key in declared and "/" not in key and declared[key]["usage"] & wanted):
			values[key] = object.get(key)
	return values


## Gives the properties in `values` those values, and leaves all others as they are. Null removes one.
## `order` has all the stored keys that the object should end with, if those differ from its present ones.
## Returns the keys whose values Godot would not take.
static func restore(object: Object, values: Dictionary, only_transform := false, order := []) -> Array:
	var present := take(object, only_transform)
	var wanted := present.merged(values, true)
	var is_collection := object.get_class() in COLLECTIONS
	if order:
		wanted = _in_order(wanted, order, is_collection or object is TileData)
	if is_collection and _differs_in_items(object, present, wanted):
		_refill(object, wanted)
		present = take(object)
		return wanted.merged(present).keys().filter(
			func(key: String) -> bool: return differ(present.get(key), wanted.get(key))
		)
	var unsettled := []
	for _pass: int in MOST_PASSES:
		unsettled.clear()
		for key: String in wanted:
			var value: Variant = wanted[key]
			# Such as `item_0/selectable`, which is stored only while it is not at its default.
			if value == null and "/" in key and object.property_can_revert(key):
				value = object.property_get_revert(key)
			if differ(object.get(key), value):
				put(object, key, value)
				unsettled.append(key)
		if unsettled.is_empty():
			break
	return unsettled


## `Object.set`, but also right for the few properties where that is not.
static func put(object: Object, key: String, value: Variant) -> void:
	if value == null and key.begins_with("metadata/"):
		object.remove_meta(key.trim_prefix("metadata/"))  # `set` may keep the entry, with null in it
	elif value == null and object is AnimationMixer and key.begins_with("libraries/"):
		object.remove_animation_library(key.trim_prefix("libraries/"))
	elif key == "animation" and (object is AnimatedSprite2D or object is AnimatedSprite3D):
		var frames: SpriteFrames = object.sprite_frames
		if frames == null:  # a sprite starts with "default", but refuses any name while it has no frames
			object.sprite_frames = SpriteFrames.new()
		object.animation = value
		object.sprite_frames = frames
	elif key == "editor_description":
		# The Scene dock would start a timer that crashes the editor if the node or its row is gone by then.
		object.set_block_signals(true)
		object.set(key, value)
		object.set_block_signals(false)
	else:
		if key == "tile_map_data" and object is TileMapLayer:  # or cells would keep their places in the order
			object.clear()
			object.update_internals()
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


## With `only_those`, the other keys are left out, unless they have got a value from elsewhere.
static func _in_order(values: Dictionary, order: Array, only_those: bool) -> Dictionary:
	var sorted := {}
	for key: String in order:
		sorted[key] = values.get(key)
	for key: String in values:
		if values[key] != null or not only_those:
			sorted[key] = values[key]
	return sorted


static func _is_item(object: Object, key: String) -> bool:
	var is_declared := key in HyClasses.properties(object.get_class()) or key == "script"
	return (
		not key.begins_with("metadata/")
		and (not is_declared or "/" in key or key in ["_surfaces", "triangles"])
	)


static func _differs_in_items(object: Object, present: Dictionary, wanted: Dictionary) -> bool:
	for key: String in present.merged(wanted):
		if (
			(key not in present or key not in wanted or differ(present[key], wanted[key]))
			and _is_item(object, key)
		):
			return true
	return false


## Empties the object and fills it again, as loading its file would.
static func _refill(object: Object, values: Dictionary) -> void:
	_empty(object)
	for key: StringName in object.get_meta_list():
		if "metadata/" + key not in values:
			object.remove_meta(key)
	for key: String in values:
		if _is_item(object, key) or differ(object.get(key), values[key]):
			put(object, key, values[key])


static func _empty(object: Object) -> void:
	if object is TileSetAtlasSource:  # its `reset_state` would also make it forget its tile set
		range(object.get_tiles_count()).map(object.get_tile_id).map(object.remove_tile)
	elif object is TileSetScenesCollectionSource:
		range(object.get_scene_tiles_count()).map(object.get_scene_tile_id).map(object.remove_scene_tile)
	elif object is AnimationNodeBlendSpace1D or object is AnimationNodeBlendSpace2D:
		_remove_all(object.get_blend_point_count(), object.remove_blend_point)
	elif object is TileMap:
		_remove_all(object.get_layers_count(), object.remove_layer)
		object.add_layer(0)
	elif object is Resource:
		object.reset_state()
	else:
		object.call("clear_bones" if object is Skeleton3D else "clear")
	if object is TileSet:
		_remove_all(object.get_patterns_count(), object.remove_pattern)
	if object is Animation:
		Array(object.get_marker_names()).map(object.remove_marker)


static func _remove_all(count: int, remove: Callable) -> void:
	for index: int in range(count - 1, -1, -1):
		remove.call(index)
