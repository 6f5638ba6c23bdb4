@tool
extends EditorPlugin
## Connects the editor to Hybrid. `wire/` speaks the protocol, `runner.gd` serves the requests, `tools/` are
## what scripts call, `project/` changes files and keeps the editor in step with the disk, and `undo/` makes
## each script one step of the editor's history.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("project/disk.gd")
const HyExportFilter := preload("export_filter.gd")
const HyJournal := preload("project/journal.gd")
const HyRunner := preload("runner.gd")
const HySaver := preload("project/saver.gd")
const HySettings := preload("project/settings.gd")
const HyStatus := preload("status.gd")
const HyTabs := preload("project/tabs.gd")

## It names a port that this editor holds for as long as it is importing, so that Hybrid knows to wait.
const BUSY_FILE := HyDisk.PRIVATE_FOLDER + "importing"

var _export_filter := HyExportFilter.new()
var _runner: HyRunner
var _status: HyStatus
var _recovered: PackedStringArray
var _busy := TCPServer.new()


func _enter_tree() -> void:
	HySettings.look()
	_recovered = HyJournal.recover()  # before Godot imports the files or opens a scene
	_set_busy(true)
	_status = HyStatus.new()
	add_control_to_container(CONTAINER_TOOLBAR, _status)
	add_export_plugin(_export_filter)


func _exit_tree() -> void:
	_set_busy(false)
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
		_runner = HyRunner.new(self)
		scene_saved.connect(HySaver.unmark_own_scripts.unbind(1))
		await _runner.recover(_recovered)
	var is_busy := HyTabs.shows_progress()
	_set_busy(is_busy)
	if not is_busy:
		_status.display(_runner.state(), _runner.last_script)
		await _runner.pump()


func _get_unsaved_status(for_scene: String) -> String:
	var paths := HySaver.unsaved_resources().map(
		func(resource: Resource) -> String: return resource.resource_path
	)
	return "Save the changes to %s?" % ", ".join(paths) if paths and not for_scene else ""


func _save_external_data() -> void:
	HySaver.unsaved_resources().map(ResourceSaver.save)


func _set_busy(is_busy: bool) -> void:
	if is_busy and not _busy.is_listening() and _busy.listen(0, "127.0.0.1") == OK:
		HyDisk.put(BUSY_FILE, str(_busy.get_local_port()).to_utf8_buffer())
	elif not is_busy and _busy.is_listening():
		HyDisk.put(BUSY_FILE, null)
		_busy.stop()
