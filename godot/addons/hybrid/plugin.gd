@tool
extends EditorPlugin
## Connects the editor to Hybrid. `wire/` speaks the protocol, `runner.gd` serves the requests, `tools/` are
## what scripts call, and `undo/` makes each script one step of the editor's history.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyExportFilter := preload("export_filter.gd")
const HyRunner := preload("runner.gd")
const HyStatus := preload("status.gd")

var _export_filter := HyExportFilter.new()
var _runner: HyRunner
var _status: HyStatus
var _progress_dialogs: Array[Node] = []


func _enter_tree() -> void:
	_status = HyStatus.new()
	add_control_to_container(CONTAINER_TOOLBAR, _status)
	add_export_plugin(_export_filter)


func _exit_tree() -> void:
	if _runner:
		_runner.close()
		_runner = null
	remove_export_plugin(_export_filter)
	remove_control_from_container(CONTAINER_TOOLBAR, _status)
	_status.free()


func _process(_delta: float) -> void:
	if _runner == null:
		if EditorInterface.get_resource_filesystem().is_scanning():
			return
		_progress_dialogs = get_tree().root.find_children("*", "ProgressDialog", true, false)
		_runner = HyRunner.new(self)
	# Godot runs frames from inside an import, a load or a save, to draw its progress. No call belongs there.
	if not _progress_dialogs.any(func(dialog: Node) -> bool: return dialog.get("visible")):
		_status.display(_runner.state(), _runner.last_script)
		await _runner.pump()
