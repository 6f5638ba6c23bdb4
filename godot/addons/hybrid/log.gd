@tool
extends Logger
## Hears the editor's log, from any thread. Godot reports a refused value or a script's error only there.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyFiles := preload("values/files.gd")

const MOST_ENTRIES := 1000
const MOST_CHARACTERS := 2000

## The first errors on the main thread since a reader cleared these: any error, and one in this plug-in's
## own code.
static var error := ""
static var fault := ""

static var _heard: Variant = null

var _entries: Array[Dictionary] = []
var _count := 0
var _lock := Mutex.new()


## Calls the action, and returns the errors that Godot logs meanwhile, each with its file, line, text and
## type.
static func errors_during(action: Callable) -> Array:
	var outer: Variant = _heard
	var errors := []
	_heard = errors
	action.call()
	_heard = outer
	return errors


func entries() -> Array[Dictionary]:
	_lock.lock()
	var copy := _entries.duplicate()
	_lock.unlock()
	return copy


func _log_message(message: String, is_error: bool) -> void:
	_add("error" if is_error else "info", message.strip_edges(false), "")


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	var text := rationale if rationale else code
	var place := "%s:%d" % [file, line]
	_add("warning" if error_type == ERROR_TYPE_WARNING else "error", text, place)
	if error_type != ERROR_TYPE_WARNING and OS.get_thread_caller_id() == OS.get_main_thread_id():
		if _heard != null:
			_heard.append({"file": file, "line": line, "text": text, "type": error_type})
		error = error if error else text
		if error_type == ERROR_TYPE_SCRIPT and not fault and file.begins_with(HyFiles.PLUGIN_FOLDER):
			fault = "%s (%s)" % [text, place]


func _add(level: String, text: String, place: String) -> void:
	_lock.lock()
	_count += 1
	_entries.append({"number": _count, "level": level, "text": text.left(MOST_CHARACTERS), "place": place})
	if _entries.size() > MOST_ENTRIES:
		_entries.pop_front()
	_lock.unlock()
