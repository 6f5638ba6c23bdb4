@tool
extends RefCounted
## What holds animations: players, libraries, sprite frames, state machines and blend trees.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../classes.gd")
const HyDecoder := preload("../decoder.gd")
const HyEncoder := preload("../encoder.gd")
const HyForm := preload("form.gd")
const HyProblem := preload("../../problem.gd")
const HyTracks := preload("tracks.gd")

const ANIMATIONS := '{"walk": {"length": 1, "loop_mode": "linear", "tracks": %s}}' % HyTracks.EXAMPLE
const LIBRARIES := '{"moves": "res://moves.tres"}'
const FRAMES := (
	'[{"name": "run", "speed": 8, "loop": true, '
	+ '"frames": ["res://a.png", {"texture": "res://b.png", "duration": 2}]}]'
)
const STATES := '{"idle": {"type": "AnimationNodeAnimation", "animation": "idle"}}'
const TRANSITIONS := '[{"from": "Start", "to": "idle", "advance_mode": "auto", "xfade_time": 0.2}]'
const CONNECTIONS := '[{"from": "idle", "to": "output", "port": 0}]'
const POINTS := '[{"position": %s, "node": {"type": "AnimationNodeAnimation", "animation": "idle"}}]'
## The nodes that Godot itself puts in a state machine or a blend tree.
const FIXED_NODES: PackedStringArray = ["Start", "End", "output"]
const NAMED_ITEMS := "Only the given names change, and null removes one."


static func forms() -> Array:
	var libraries: Array[Callable] = [_library_names, _library, _set_library]
	var animations: Array[Callable] = [_animation_names, _animation, _set_animation]
	var nodes: Array[Callable] = [_node_names, _node, _set_node]
	var machine := "AnimationNodeStateMachine"
	var tree := "AnimationNodeBlendTree"
	var tracks := NAMED_ITEMS + " " + HyTracks.NOTE
	return [
		HyForm.new("AnimationMixer", "animations", ANIMATIONS, tracks),
		HyForm.new("AnimationMixer", "libraries", LIBRARIES, 'The default one is "".').with_items(
			["libraries", "libraries/*"], "AnimationLibrary", libraries
		),
		HyForm.new("AnimationLibrary", "animations", ANIMATIONS, tracks).with_items(
			["_data"], "Animation", animations
		),
		HyForm.new("SpriteFrames", "animations", FRAMES, "See also cut_sheet.").with_value(
			["animations"], _read_frames, _write_frames
		),
		HyForm.new(machine, "states", STATES, NAMED_ITEMS).with_items(
			["states/*/node"], "AnimationRootNode", nodes
		),
		HyForm.new(machine, "transitions", TRANSITIONS).with_value(
			["transitions"], _read_transitions, _write_transitions
		),
		HyForm.new("AnimationNodeBlendSpace1D", "points", POINTS % "0").with_value(
			["blend_point_*/*"], _read_points, _write_points
		),
		HyForm.new("AnimationNodeBlendSpace2D", "points", POINTS % "[0, 1]").with_value(
			["blend_point_*/*"], _read_points, _write_points
		),
		HyForm.new(tree, "nodes", STATES, NAMED_ITEMS).with_items(["nodes/*/node"], "AnimationNode", nodes),
		HyForm.new(tree, "connections", CONNECTIONS).with_value(
			["node_connections"], _read_connections, _write_connections
		),
	]


## A player's "animations/walk" is "libraries/:animations/walk", and "animations/moves/walk" is in "moves".
static func in_library(key: String) -> String:
	var head := key.get_slice(":", 0).trim_prefix("animations/")
	var library := head.get_slice("/", 0) if "/" in head else ""
	var rest := key.trim_prefix("animations/").trim_prefix(library + "/")
	return "libraries/%s:animations/%s" % [library, rest]


static func _library_names(mixer: AnimationMixer) -> Array:
	return mixer.get_animation_library_list()


static func _library(mixer: AnimationMixer, name: String) -> AnimationLibrary:
	return mixer.get_animation_library(name) if mixer.has_animation_library(name) else null


static func _set_library(mixer: AnimationMixer, name: String, library: AnimationLibrary) -> void:
	if mixer.has_animation_library(name):
		mixer.remove_animation_library(name)
	if library:
		mixer.add_animation_library(name, library)


static func _animation_names(library: AnimationLibrary) -> Array:
	return library.get_animation_list()


static func _animation(library: AnimationLibrary, name: String) -> Animation:
	return library.get_animation(name) if library.has_animation(name) else null


static func _set_animation(library: AnimationLibrary, name: String, animation: Animation) -> void:
	if animation:
		library.add_animation(name, animation)
	else:
		library.remove_animation(name)


static func _frame_fields() -> Dictionary:
	return {"texture": [HyClasses.resource_info("Texture2D")], "duration": HyForm.optional(1.0)}


static func _read_frames(frames: SpriteFrames, reader: HyEncoder) -> Array:
	var animations := []
	for stored: Dictionary in frames.get("animations"):
		var shown := []
		for frame: Dictionary in stored["frames"]:
			shown.append(HyForm.encoded(reader, frame, _frame_fields()))
		animations.append(
			{"name": str(stored["name"]), "speed": stored["speed"], "loop": stored["loop"], "frames": shown}
		)
	return animations


static func _write_frames(frames: SpriteFrames, value: Variant, writer: HyDecoder) -> void:
	var fields := {
		"name": HyForm.required(TYPE_STRING_NAME),
		"speed": HyForm.optional(5.0),
		"loop": HyForm.optional(true)
	}
	var animations := []
	for given: Variant in HyForm.list(value, "animations"):
		var label := "animations[%d]" % animations.size()
		var settings: Variant = given.duplicate() if given is Dictionary else given
		var listed: Variant = given.get("frames", []) if given is Dictionary else []
		if given is Dictionary:
			settings.erase("frames")
		animations.append(HyForm.record(writer, settings, fields, label))
		var spelled_out := HyForm.list(listed, label + ".frames").map(
			func(frame: Variant) -> Dictionary:
				return frame if frame is Dictionary and "texture" in frame else {"texture": frame}
		)
		animations[-1]["frames"] = HyForm.records(writer, spelled_out, _frame_fields(), label + ".frames")
	if not HyProblem.text:
		frames.set("animations", animations)
		frames.emit_changed()


static func _node_names(graph: AnimationRootNode) -> Array:
	var names := []
	for info: Dictionary in graph.get_property_list():
		var name: String = info["name"].get_slice("/", 1)
		if info["name"].ends_with("/node") and _node(graph, name):
			names.append(name)
	return names


static func _node(graph: AnimationRootNode, name: String) -> AnimationNode:
	return graph.get_node(name) if graph.has_node(name) and name not in FIXED_NODES else null


## New nodes are laid out in rows, so that the graph can be read in the editor.
static func _set_node(graph: AnimationRootNode, name: String, node: AnimationNode) -> void:
	var count := _node_names(graph).size()
	var position := Vector2(350 + count % 3 * 200, 200 + floori(count / 3.0) * 150)
	if _node(graph, name) and node and graph is AnimationNodeStateMachine:
		graph.replace_node(name, node)
		return
	if _node(graph, name):
		position = graph.get_node_position(name)
		graph.remove_node(name)
	if node:
		graph.add_node(name, node, position)


static func _read_transitions(machine: AnimationNodeStateMachine, reader: HyEncoder) -> Array:
	var transitions := []
	for index: int in machine.get_transition_count():
		var ends := {
			"from": str(machine.get_transition_from(index)), "to": str(machine.get_transition_to(index))
		}
		transitions.append(ends.merged(reader.stored(machine.get_transition(index))))
	return transitions


static func _write_transitions(machine: AnimationNodeStateMachine, value: Variant, writer: HyDecoder) -> void:
	while machine.get_transition_count():
		machine.remove_transition_by_index(0)
	for given: Variant in HyForm.list(value, "transitions"):
		var label := "transitions[%d]" % machine.get_transition_count()
		if given is not Dictionary or not _are_nodes(machine, given, label):
			HyDecoder.mismatch(given, "an object with from and to", label)
			return
		var transition := AnimationNodeStateMachineTransition.new()
		var properties: Dictionary = given.duplicate()
		properties.erase("from")
		properties.erase("to")
		writer.fill(transition, properties)
		if not HyProblem.text:
			machine.add_transition(given["from"], given["to"], transition)


static func _read_connections(tree: AnimationNodeBlendTree, _reader: HyEncoder) -> Array:
	var stored: Array = tree.get("node_connections")
	var connections := []
	for index: int in range(0, stored.size(), 3):
		connections.append(
			{"from": str(stored[index + 2]), "to": str(stored[index]), "port": stored[index + 1]}
		)
	return connections


static func _write_connections(tree: AnimationNodeBlendTree, value: Variant, writer: HyDecoder) -> void:
	var name := HyForm.required(TYPE_STRING)
	for old: Dictionary in _read_connections(tree, null):
		tree.disconnect_node(old["to"], old["port"])
	for new: Dictionary in HyForm.records(
		writer, value, {"from": name, "to": name, "port": HyForm.optional(0)}, "connections"
	):
		if _are_nodes(tree, new, "connections"):
			tree.connect_node(new["to"], new["port"], new["from"])


static func _point_fields(space: AnimationRootNode) -> Dictionary:
	var type := TYPE_FLOAT if space is AnimationNodeBlendSpace1D else TYPE_VECTOR2
	return {"position": HyForm.required(type), "node": [HyClasses.resource_info("AnimationRootNode")]}


static func _read_points(space: AnimationRootNode, reader: HyEncoder) -> Array:
	var points := []
	for index: int in space.get_blend_point_count():
		var point := {
			"position": space.get_blend_point_position(index), "node": space.get_blend_point_node(index)
		}
		points.append(HyForm.encoded(reader, point, _point_fields(space)))
	return points


static func _write_points(space: AnimationRootNode, value: Variant, writer: HyDecoder) -> void:
	for _index: int in space.get_blend_point_count():
		space.remove_blend_point(0)
	for point: Dictionary in HyForm.records(writer, value, _point_fields(space), "points"):
		space.add_blend_point(point["node"], point["position"])


static func _are_nodes(graph: AnimationRootNode, link: Dictionary, label: String) -> bool:
	for end: String in ["from", "to"]:
		if link.get(end) is not String or not graph.has_node(link[end]):
			var names := Array(FIXED_NODES).filter(graph.has_node) + _node_names(graph)
			HyDecoder.mismatch(link.get(end), "one of " + ", ".join(names), label + "." + end)
	return HyProblem.text.is_empty()
