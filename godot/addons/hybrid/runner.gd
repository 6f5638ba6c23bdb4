@tool
extends RefCounted
## Serves Hybrid's requests on the main thread, one client's script at a time.

const Description := preload("values/description.gd")
const Json := preload("wire/json.gd")
const Log := preload("log.gd")
const Picture := preload("view/picture.gd")
const Problem := preload("problem.gd")
const Server := preload("wire/server.gd")
const Status := preload("status.gd")
const Toolbox := preload("tools/toolbox.gd")
const Transaction := preload("undo/transaction.gd")

## The main thread waits this long for a script's next call, so that 200 calls do not take 200 frames.
const LINGER_USEC := 100_000
## For the first part of that wait it does not sleep, since a sleep takes longer than most calls.
const SPIN_USEC := 500
## The editor gets a frame at least this often.
const LONGEST_PUMP_USEC := 1_000_000
## An editor that Hybrid started with no window ends when it has had no client for this long.
const LONGEST_ORPHAN_MSEC := 30_000

var last_script := ""

var _log := Log.new()
var _transaction: Transaction
var _toolbox: Toolbox
var _server: Server
var _pumping := false
var _needed_at := Time.get_ticks_msec()
var _unattended := "--hybrid-launched" in OS.get_cmdline_user_args() and not Picture.possible()


func _init(plugin: EditorPlugin) -> void:
	OS.add_logger(_log)
	_transaction = Transaction.new(plugin)
	_toolbox = Toolbox.new(_transaction, _log)
	_server = Server.new(Json.stringify(_toolbox.announcement()))


func state() -> Status.State:
	if not _server.listening:
		return Status.State.FAILED
	if _server.holder:
		return Status.State.RUNNING
	return Status.State.CONNECTED if _server.connected else Status.State.WAITING


## Does the work that is waiting. With none, it returns at once.
func pump() -> void:
	if _pumping:
		return
	_pumping = true
	var started := Time.get_ticks_usec()
	var request := _server.take()
	while request:
		await _serve(request)
		var goes_on := _server.holder and Time.get_ticks_usec() - started < LONGEST_PUMP_USEC
		request = _linger() if goes_on else {}
	if _server.holder and _server.holder.gone:
		_abandon()
	_pumping = false
	if _server.connected:
		_needed_at = Time.get_ticks_msec()
	elif _unattended and Time.get_ticks_msec() - _needed_at > LONGEST_ORPHAN_MSEC:
		_quit()


func close() -> void:
	_server.close(_abandon())
	OS.remove_logger(_log)


func _linger() -> Dictionary:
	var started := Time.get_ticks_usec()
	var request := _server.take()
	while request.is_empty() and not _server.holder.gone:
		var waited := Time.get_ticks_usec() - started
		if waited > LINGER_USEC:
			break
		if waited > SPIN_USEC:
			OS.delay_usec(mini(waited >> 3, 1000))
		request = _server.take()
	return request


func _serve(request: Dictionary) -> void:
	Problem.text = ""
	Problem.notes.clear()
	Log.fault = ""
	var header := {"type": "result"}
	var result: Variant = null
	match request["type"]:
		"call":
			_server.holder = request["client"]
			var arguments: Variant = Json.parse(request["body"].get_string_from_utf8())
			result = await _toolbox.invoke(str(request.get("tool")), arguments, header)
		"commit":
			_report(_transaction.commit(), "")
			if not Problem.text:
				_server.holder = null
		"rollback":
			_report(_transaction.rollback(), "rolled back: ")
			_server.holder = null
		"changes":
			result = _transaction.changes()
		"picture":
			header["picture"] = await Picture.before_and_after(_transaction.latest_edit())
		"describe":
			result = Description.of(request["body"].get_string_from_utf8())
		"quit":
			_quit()
	if Log.fault:
		Problem.text = "Hybrid's plug-in for Godot failed: " + Log.fault
	if _transaction.unsaved and _server.holder == null:
		header["unsaved"] = _transaction.unsaved
	if Problem.notes:
		header["notes"] = Problem.notes
	if Problem.text:
		header["type"] = "error"
	_server.answer(request, header, Problem.text if Problem.text else Json.stringify(result))


## Rolls back for a client that cannot ask. Returns whether that worked.
func _abandon() -> bool:
	Problem.text = ""
	Problem.notes.clear()
	_report(_transaction.rollback(), "interrupted and rolled back: ")
	_server.holder = null
	for remark: String in Problem.notes + PackedStringArray([Problem.text] if Problem.text else []):
		push_warning("Hybrid: " + remark)
	return Problem.text.is_empty()


func _report(summary: String, outcome: String) -> void:
	if summary:
		last_script = outcome + summary


func _quit() -> void:
	EditorInterface.get_base_control().get_tree().quit()
