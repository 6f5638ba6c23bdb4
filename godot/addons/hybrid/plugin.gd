@tool
extends EditorPlugin
## Connects the editor to Hybrid. `wire/` speaks the protocol, `runner.gd` serves the requests, `tools/` are
## what scripts call, and `undo/` makes each script one step of the editor's history.

const ExportFilter := preload("export_filter.gd")
const Runner := preload("runner.gd")
const Status := preload("status.gd")

var _export_filter := ExportFilter.new()
var _runner: Runner
var _status: Status
var _progress_dialogs: Array[Node] = []


func _enter_tree() -> void:
	_status = Status.new()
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
		_runner = Runner.new(self)
	# Godot runs frames from inside an import, a load or a save, to draw its progress. No call belongs there.
	if not _progress_dialogs.any(func(dialog: Node) -> bool: return dialog.get("visible")):
		_runner.pump()
		_status.display(_runner.state(), _runner.last_script)
