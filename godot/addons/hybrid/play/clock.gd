extends RefCounted
## Lets frames pass, and times them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

signal frame_ended
signal stopped

const HyLink := preload("link.gd")
const HyOutput := preload("output.gd")

var frame: int:
	get:
		return Engine.get_physics_frames()

var _tree: SceneTree
var _link: HyLink
var _output: HyOutput
var _has_pointer := DisplayServer.has_feature(DisplayServer.FEATURE_MOUSE)
var _last_frame := 0
var _started_usec := 0
var _timed_frames := 0
var _total_usec := 0
var _worst_usec := 0
var _worst_frame := 0


func _init(tree: SceneTree, link: HyLink, output: HyOutput) -> void:
	_tree = tree
	_link = link
	_output = output


## Returns false if an error of the game's ended it early.
func advance(frames: int) -> bool:
	_last_frame = frame + frames
	if _begin_frame():
		await stopped
	return _output.errors.is_empty()


## The pointer is the user's, whatever the game thinks.
func release_pointer() -> void:
	if _has_pointer and Input.mouse_mode != Input.MOUSE_MODE_VISIBLE:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func take_stats() -> Dictionary:
	var stats := {
		"frames": _timed_frames,
		"mean_ms": roundi(float(_total_usec) / maxi(_timed_frames, 1)) / 1000.0,
		"worst_ms": _worst_usec / 1000.0,
		"worst_frame": _worst_frame,
		"nodes": _tree.get_node_count(),
		"orphan_nodes": int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)),
		"memory_mb": roundi(OS.get_static_memory_usage() / 1e5) / 10.0,
	}
	_timed_frames = 0
	_total_usec = 0
	_worst_usec = 0
	return stats


func _begin_frame() -> bool:
	var next := Engine.get_physics_frames() + 1
	if next > _last_frame or _output.errors:
		return false
	_started_usec = Time.get_ticks_usec()
	_link.frame = next
	# A call that a timer defers comes after the frame's processing, change of scene, tweens and deletions.
	_tree.create_timer(0).timeout.connect(_end_frame, CONNECT_DEFERRED)
	return true


func _end_frame() -> void:
	var spent := Time.get_ticks_usec() - _started_usec
	_timed_frames += 1
	_total_usec += spent
	if spent > _worst_usec:
		_worst_usec = spent
		_worst_frame = frame
	release_pointer()
	frame_ended.emit()
	if not _begin_frame():
		stopped.emit()
