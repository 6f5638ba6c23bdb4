@tool
extends RefCounted
## Serves Hybrid's requests on the main thread, one client's script at a time.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyAction := preload("undo/action.gd")
const HyBuffers := preload("project/buffers.gd")
const HyDescription := preload("values/description.gd")
const HyEndpoint := preload("wire/endpoint.gd")
const HyJson := preload("wire/json.gd")
const HyLog := preload("log.gd")
const HyPicture := preload("view/picture.gd")
const HyProblem := preload("problem.gd")
const HyRefresh := preload("project/refresh.gd")
const HySaver := preload("project/saver.gd")
const HyServer := preload("wire/server.gd")
const HyStatus := preload("status.gd")
const HyTabs := preload("project/tabs.gd")
const HyToolbox := preload("tools/toolbox.gd")
const HyTransaction := preload("undo/transaction.gd")

## Each but the first is also a request that `_serve` answers.
const FEATURES: PackedStringArray = ["tools_only", "describe", "quit"]
## The editor gets a frame at least this often.
const LONGEST_PUMP_USEC := 1_000_000
## An editor that Hybrid started with no window ends when it has had no client for this long.
const LONGEST_ORPHAN_MSEC := 30_000
## One that is kept for later commands waits longer, and ends only with nothing unsaved.
const LONGEST_KEPT_MSEC := 600_000

var last_script := ""

var _log := HyLog.new()
var _transaction: HyTransaction
var _toolbox: HyToolbox
var _server: HyServer
var _pumping := false
var _needed_at := Time.get_ticks_msec()
var _is_kept := "--hybrid-kept" in OS.get_cmdline_user_args()
var _endpoint: String
var _unattended := "--hybrid-launched" in OS.get_cmdline_user_args() and not HyPicture.possible()


func _init(plugin: EditorPlugin) -> void:
	OS.add_logger(_log)
	HyTabs.look()
	plugin.scene_changed.connect(HyTabs.look.unbind(1))
	_transaction = HyTransaction.new(plugin)
	_toolbox = HyToolbox.new(_transaction, _log)
	var features := FEATURES + PackedStringArray(["kept"] if _is_kept else [])
	_server = HyServer.new(_toolbox.announcement().merged({"features": features}))
	_endpoint = FileAccess.get_file_as_string(HyEndpoint.PATH) if _server.listening else ""


## Has the editor follow the files that were put back as it started.
func recover(paths: PackedStringArray) -> void:
	_pumping = true
	HyProblem.begin()
	await HyRefresh.catch_up(paths)
	HyAction.warn_user()
	_pumping = false


func state() -> HyStatus.HyState:
	if not _server.listening:
		return HyStatus.HyState.FAILED
	if _server.holder:
		return HyStatus.HyState.RUNNING
	return HyStatus.HyState.CONNECTED if _server.connected else HyStatus.HyState.WAITING


## Does the work that is waiting. With none, it returns at once.
func pump() -> void:
	if _pumping or HyAction.busy:
		return
	_pumping = true
	var started := Time.get_ticks_usec()
	var request := _server.take()
	while request:
		await _serve(request)
		var goes_on := _server.holder and Time.get_ticks_usec() - started < LONGEST_PUMP_USEC
		request = _server.linger() if goes_on else {}
	if _server.holder and _server.holder.gone:
		await _abandon()
	elif _server.holder:  # before Godot's own scan or the user comes upon a file that the editor does not know
		HyProblem.begin()
		await _transaction.files.settle()
	_pumping = false
	if _server.connected:
		_needed_at = Time.get_ticks_msec()
	elif _is_needless():
		_quit()


func close() -> void:
	HyProblem.begin()
	_server.close(_transaction.close())
	OS.remove_logger(_log)


func _serve(request: Dictionary) -> void:
	HyLog.fault = ""
	var result: Variant = null
	match request["type"]:
		"call":
			_server.holder = request["client"]
			var arguments: Variant = HyJson.parse(request["body"].get_string_from_utf8())
			result = await _toolbox.invoke(str(request.get("tool")), arguments)
		"commit":
			_report(await _transaction.commit(), "")
			if not HyProblem.text:
				_server.holder = null
		"rollback":
			_report(await _transaction.rollback(), "rolled back: ")
			_server.holder = null
		"describe":
			result = HyDescription.of(request["body"].get_string_from_utf8())
		"quit":
			var unsaved := _unsaved_work()
			result = {"unsaved": unsaved, "stays": not unsaved.is_empty() and HyPicture.possible()}
			if not result["stays"]:
				_quit()
	if HyLog.fault:
		HyProblem.text = "Hybrid's plug-in for Godot failed: " + HyLog.fault
		HyProblem.partly_done = true
	_server.answer(result)


## Rolls back for a client that cannot ask.
func _abandon() -> void:
	HyProblem.begin()
	_report(await _transaction.rollback(), "interrupted and rolled back: ")
	_server.holder = null
	HyAction.warn_user()


func _is_needless() -> bool:
	var idle := Time.get_ticks_msec() - _needed_at
	if not _is_kept:
		return _unattended and idle > LONGEST_ORPHAN_MSEC
	var endpoint := FileAccess.get_file_as_string(HyEndpoint.PATH)
	var is_replaced := endpoint != "" and endpoint != _endpoint  # the user has opened the project
	return (is_replaced or idle >= LONGEST_KEPT_MSEC) and _unsaved_work().is_empty()


static func _unsaved_work() -> Array:
	var paths := HyBuffers.unsaved().keys()
	for root: Node in EditorInterface.get_open_scene_roots().filter(HyTabs.is_unsaved):
		paths.append(root.scene_file_path if root.scene_file_path else "a scene with no file")
	for resource: Resource in HySaver.unsaved_resources():
		paths.append(resource.resource_path)
	return paths


func _report(summary: String, outcome: String) -> void:
	if summary:
		last_script = outcome + summary


func _quit() -> void:
	EditorInterface.get_base_control().get_tree().quit()
