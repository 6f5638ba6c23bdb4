@tool
extends RefCounted
## An animation's tracks, as lists of keys.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../classes.gd")
const HyDecoder := preload("../decoder.gd")
const HyEncoder := preload("../encoder.gd")
const HyForm := preload("form.gd")
const HyProblem := preload("../../problem.gd")

const TYPES := "value,position_3d,rotation_3d,scale_3d,blend_shape,method,bezier,audio,animation"
const EXAMPLE := '[{"path": "Sprite:position", "keys": [{"time": 0, "value": [0, 0]}, [1, [32, 0]]]}]'
const NOTE := (
	"A track may also have type (%s), interpolation, update, and value_type (such as Vector2; " % TYPES
	+ "by default the property's). Keys of other types have method and args, stream, animation, "
	+ "or in_handle and out_handle."
)
## The tracks that Godot stores as one row of numbers, with the type of their values.
const PACKED: Dictionary[int, int] = {
	Animation.TYPE_POSITION_3D: TYPE_VECTOR3,
	Animation.TYPE_ROTATION_3D: TYPE_QUATERNION,
	Animation.TYPE_SCALE_3D: TYPE_VECTOR3,
	Animation.TYPE_BLEND_SHAPE: TYPE_FLOAT,
}
## As in the editor, a track of one of these types jumps from key to key unless it is told otherwise.
const DISCRETE: Array[int] = [TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH, TYPE_OBJECT]


static func forms() -> Array:
	var marker := '[{"name": "hit", "time": 0.5, "color": "red"}]'
	return [
		HyForm.new("Animation", "tracks", EXAMPLE, NOTE).with_value(["tracks/*"], _read, _write),
		HyForm.new("Animation", "markers", marker).with_value(["markers"], _read_markers, _write_markers),
	]


## What the keys of a value track hold: the type of the property that it drives, or else of its first key.
static func value_info(base: Node, path: NodePath, first: Variant = null) -> Dictionary:
	var target := base.get_node_or_null(NodePath(path.get_concatenated_names())) if base and path else null
	var property := NodePath(path.get_concatenated_subnames()) if path.get_subname_count() else NodePath()
	var held: Variant = target.get_indexed(property) if target and property else null
	if held == null and target and path.get_subname_count() == 1:
		var declared: Dictionary = HyClasses.by_name(target.get_property_list()).get(str(property), {})
		return HyClasses.info_for(declared.get("type", typeof(first)))
	return HyClasses.info_for(typeof(first if held == null else held))


## What `track_insert_key` must be given for a track.
static func key_info(animation: Animation, track: int, base: Node) -> Dictionary:
	var type := animation.track_get_type(track)
	var first: Variant = (
		animation.track_get_key_value(track, 0) if animation.track_get_key_count(track) else null
	)
	if type == Animation.TYPE_VALUE:
		return value_info(base, animation.track_get_path(track), first)
	var others := {Animation.TYPE_BEZIER: TYPE_PACKED_FLOAT32_ARRAY, Animation.TYPE_ANIMATION: TYPE_STRING}
	return HyClasses.info_for(PACKED.get(type, others.get(type, TYPE_DICTIONARY)))


## Godot's own form of a value track's keys, {"times": ..., "values": ...}, with the values given their type.
static func typed_keys(animation: Animation, track: int, stored: Dictionary, writer: HyDecoder) -> Dictionary:
	var info := key_info(animation, track, writer.animated_root())
	var floats := HyClasses.info_for(TYPE_PACKED_FLOAT32_ARRAY)
	var fields := {
		"times": [floats],
		"values": HyForm.required(TYPE_ARRAY),
		"transitions": [floats, PackedFloat32Array()],
		"update": HyForm.optional(int(animation.value_track_get_update_mode(track))),
	}
	var keys := HyForm.record(writer, stored, fields, "keys")
	if keys and keys["transitions"].is_empty():
		keys["transitions"].resize(keys["times"].size())
		keys["transitions"].fill(1)
	for index: int in keys["values"].size() if keys else 0:
		if check_known(info, keys["values"][index], "the keys"):
			keys["values"][index] = writer.decode(keys["values"][index], info, "values[%d]" % index)
	return keys


## An array of numbers may be a vector or a colour. Stored as an array, it would animate nothing.
static func check_known(info: Dictionary, value: Variant, label: String) -> bool:
	var is_blurred: bool = value is Array or (value is Dictionary and not HyEncoder.is_tagged(value))
	if info["type"] == TYPE_NIL and (is_blurred or (value is String and value.begins_with("res://"))):
		HyProblem.report(
			(
				"The type of %s is not known, since the track's path leads to no property. " % label
				+ 'Make the node first, or give the type, as in {"type": "Vector2", "value": [1, 2]}.'
			)
		)
	return HyProblem.text.is_empty()


static func _track_fields() -> Dictionary:
	return {
		"type": [HyClasses.enum_info(TYPES), 0],
		"path": HyForm.required(TYPE_NODE_PATH),
		"value_type": HyForm.optional(""),
		"update": [HyClasses.enum_info("continuous,discrete,capture"), -1],
		"interpolation": [HyClasses.enum_info("nearest,linear,cubic,linear_angle,cubic_angle"), 1],
		"loop_wrap": HyForm.optional(true),
		"enabled": HyForm.optional(true),
		"imported": HyForm.optional(false),
		"use_blend": HyForm.optional(true),
	}


static func _key_fields(type: int, info: Dictionary) -> Dictionary:
	var fields := {"time": HyForm.required(TYPE_FLOAT)}
	var zero := HyForm.optional(0.0)
	match type:
		Animation.TYPE_METHOD:
			fields.merge({"method": HyForm.required(TYPE_STRING_NAME), "args": HyForm.optional([])})
		Animation.TYPE_BEZIER:
			var handle := HyForm.optional(Vector2.ZERO)
			var mode := [HyClasses.enum_info("free,linear,balanced,mirrored"), 0]
			fields["value"] = HyForm.required(TYPE_FLOAT)
			return fields.merged({"in_handle": handle, "out_handle": handle, "handle_mode": mode})
		Animation.TYPE_AUDIO:
			fields["stream"] = [HyClasses.resource_info("AudioStream")]
			return fields.merged({"start_offset": zero, "end_offset": zero})
		Animation.TYPE_ANIMATION:
			return fields.merged({"animation": HyForm.required(TYPE_STRING)})
		_:
			fields["value"] = HyForm.required(PACKED[type]) if type in PACKED else [info]
	return fields.merged({"transition": HyForm.optional(1.0)})


static func _read(animation: Animation, reader: HyEncoder) -> Variant:
	if range(animation.get_track_count()).any(animation.track_is_compressed):
		return null
	var tracks := []
	for index: int in animation.get_track_count():
		var type := animation.track_get_type(index)
		var keys := _keys(animation, index)
		var info := HyClasses.info_for(TYPE_NIL)
		var track := {"type": type, "interpolation": animation.track_get_interpolation_type(index)}
		for name: String in ["path", "loop_wrap", "enabled", "imported"]:
			track[name] = animation.get("tracks/%d/%s" % [index, name])
		if type == Animation.TYPE_AUDIO:
			track["use_blend"] = animation.audio_track_is_use_blend(index)
		if type == Animation.TYPE_VALUE:
			info["type"] = _common_type(keys)
			track["value_type"] = type_string(info["type"]) if info["type"] else "Variant"
			track["update"] = animation.value_track_get_update_mode(index)
		var fields := _key_fields(type, info)
		tracks.append(HyForm.encoded(reader, track, _track_fields()))
		tracks[-1]["keys"] = keys.map(
			func(key: Dictionary) -> Dictionary: return HyForm.encoded(reader, key, fields)
		)
	return tracks


static func _keys(animation: Animation, track: int) -> Array:
	var keys := []
	var type := animation.track_get_type(track)
	var stored: Variant = animation.get("tracks/%d/keys" % track)
	for index: int in animation.track_get_key_count(track):
		var value: Variant = animation.track_get_key_value(track, index)
		var key := {
			"time": PackedFloat32Array([animation.track_get_key_time(track, index)])[0],
			"transition": animation.track_get_key_transition(track, index),
			"animation" if type == Animation.TYPE_ANIMATION else "value": value,
		}
		if type == Animation.TYPE_METHOD or type == Animation.TYPE_AUDIO:
			key.merge(value)
		elif type == Animation.TYPE_BEZIER:
			key["value"] = value[0]
			key["in_handle"] = Vector2(value[1], value[2])
			key["out_handle"] = Vector2(value[3], value[4])
			key["handle_mode"] = stored["handle_modes"][index]
		keys.append(key)
	return keys


static func _common_type(keys: Array) -> int:
	var types := {}
	for key: Dictionary in keys:
		types[typeof(key["value"])] = true
	if TYPE_OBJECT in types:
		types.erase(TYPE_NIL)
	var is_one: bool = types.size() == 1 and types.keys()[0] not in [TYPE_ARRAY, TYPE_DICTIONARY]
	return types.keys()[0] if is_one else TYPE_NIL


static func _write(animation: Animation, value: Variant, writer: HyDecoder) -> void:
	while animation.get_track_count():
		animation.remove_track(0)
	for given: Variant in HyForm.list(value, "tracks"):
		var label := "tracks[%d]" % animation.get_track_count()
		if given is not Dictionary or "keys" not in given:
			HyDecoder.mismatch(given, "an object with a path and keys", label)
		if HyProblem.text:
			return
		var settings: Dictionary = given.duplicate()
		settings.erase("keys")
		var track := HyForm.record(writer, settings, _track_fields(), label)
		if track:
			_add_track(animation, track, HyForm.list(given["keys"], label + ".keys"), writer, label)


static func _add_track(
	animation: Animation, track: Dictionary, given: Array, writer: HyDecoder, label: String
) -> void:
	var type: int = track["type"]
	var info := _track_info(track, given, writer.animated_root(), label)
	var keys := HyForm.records(writer, given, _key_fields(type, info), label + ".keys")
	if HyProblem.text:
		return
	keys = HyForm.sorted(keys, func(key: Dictionary) -> float: return key["time"])
	var index := animation.add_track(track["type"])
	for name: String in ["path", "loop_wrap", "enabled", "imported", "use_blend"]:
		animation.set("tracks/%d/%s" % [index, name], track[name])
	animation.track_set_interpolation_type(index, track["interpolation"])
	if keys:
		animation.set("tracks/%d/keys" % index, _stored_keys(type, keys))
	if type == Animation.TYPE_VALUE:
		var is_discrete: bool = info["type"] in DISCRETE
		animation.value_track_set_update_mode(
			index, track["update"] if track["update"] >= 0 else int(is_discrete)
		)
	if keys and keys[-1]["time"] > animation.length + 0.0001:
		HyProblem.note(
			"An animation has keys after its length of %.3f s, which do not play." % animation.length
		)


static func _track_info(track: Dictionary, keys: Array, base: Node, label: String) -> Dictionary:
	var named: String = track["value_type"]
	if track["type"] != Animation.TYPE_VALUE or named == "Variant":
		return HyClasses.info_for(TYPE_NIL)
	if named and HyEncoder.tag_type(named) < 0:
		HyDecoder.mismatch(named, "a type such as float, Vector2, Color or Object", label + ".value_type")
	if named:
		return HyClasses.info_for(maxi(HyEncoder.tag_type(named), 0))
	var info := value_info(base, track["path"])
	for key: Variant in keys:
		if key is Dictionary or (key is Array and key.size() > 1):
			check_known(info, key.get("value") if key is Dictionary else key[1], "the values of " + label)
	return info


## The keys as Godot stores them. Inserting them one by one would merge those that are close in time.
static func _stored_keys(type: int, keys: Array) -> Variant:
	var column := func(names: Array) -> Array:
		var cells := []
		for key: Dictionary in keys:
			for name: String in names:
				var parts: Array = HyEncoder.VECTORS.get(typeof(key[name]), [])
				cells.append_array(
					parts.map(func(part: String) -> float: return key[name][part]) if parts else [key[name]]
				)
		return cells
	if type in PACKED:
		return PackedFloat32Array(column.call(["time", "transition", "value"]))
	var stored := {"times": PackedFloat32Array(column.call(["time"]))}
	if "transition" in keys[0]:
		stored["transitions"] = PackedFloat32Array(column.call(["transition"]))
	match type:
		Animation.TYPE_VALUE:
			stored["values"] = keys.map(func(key: Dictionary) -> Variant: return key["value"])
		Animation.TYPE_METHOD:
			stored["values"] = keys
		Animation.TYPE_BEZIER:
			stored["points"] = PackedFloat32Array(column.call(["value", "in_handle", "out_handle"]))
			stored["handle_modes"] = PackedInt32Array(column.call(["handle_mode"]))
		Animation.TYPE_AUDIO:
			stored["clips"] = keys
		Animation.TYPE_ANIMATION:
			stored["clips"] = PackedStringArray(column.call(["animation"]))
	return stored


static func _marker_fields() -> Dictionary:
	return {
		"name": HyForm.required(TYPE_STRING_NAME),
		"time": HyForm.required(TYPE_FLOAT),
		"color": HyForm.optional(Color.WHITE),
	}


static func _read_markers(animation: Animation, reader: HyEncoder) -> Array:
	var markers := []
	for marker: Dictionary in animation.get("markers"):
		markers.append(HyForm.encoded(reader, marker, _marker_fields()))
	return markers


static func _write_markers(animation: Animation, value: Variant, writer: HyDecoder) -> void:
	for name: String in animation.get_marker_names():
		animation.remove_marker(name)
	animation.set("markers", HyForm.records(writer, value, _marker_fields(), "markers"))
