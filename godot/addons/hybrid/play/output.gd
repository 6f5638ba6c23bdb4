extends Logger
## Hears what the game prints and its errors, from any thread.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyLink := preload("link.gd")

const MOST_LINES := 100_000
const MOST_CHARACTERS := 10_000_000
const KEPT_LINES := 1000
const KEPT_CHARACTERS := 2000
const MOST_ERRORS := 5
## Errors from these parts of the engine are about this machine's display, or the lack of one.
const MACHINE := "^(\\./)?(drivers|platform|servers/rendering/dummy|servers/display)"

## Those that the script does not expect, and has not been told of.
var errors: Array[Dictionary] = []

var _link: HyLink
var _expected: Array
var _machine := RegEx.create_from_string(MACHINE)
var _lines: Array[Dictionary] = []
var _count := 0
var _characters := 0
var _lock := Mutex.new()


func _init(link: HyLink, expected: Array) -> void:
	_link = link
	_expected = expected


## The innermost line of the project's own scripts.
static func place_in(backtraces: Array[ScriptBacktrace]) -> String:
	for backtrace: ScriptBacktrace in backtraces:
		for index: int in backtrace.get_frame_count():
			var file := backtrace.get_frame_file(index)
			if not file.begins_with("res://addons/hybrid/"):
				return "%s:%d" % [file, backtrace.get_frame_line(index)]
	return ""


func take_errors() -> Array[Dictionary]:
	_lock.lock()
	var taken := errors
	errors = []
	_lock.unlock()
	return taken


func read(since: int, limit: int) -> Array:
	_lock.lock()
	var lines := _lines.filter(func(line: Dictionary) -> bool: return line["frame"] >= since)
	_lock.unlock()
	return lines.slice(-mini(limit, KEPT_LINES))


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
	script_backtraces: Array[ScriptBacktrace]
) -> void:
	var text := rationale if rationale else code
	var place := "%s:%d" % [file, line] if file.begins_with("res://") else place_in(script_backtraces)
	var is_error := error_type != ERROR_TYPE_WARNING and not _machine.search(file)
	var entry := _add("error" if is_error else "warning", text, place)
	if is_error and not _expected.any(func(part: String) -> bool: return part in text or part in place):
		_lock.lock()
		if errors.size() < MOST_ERRORS and entry not in errors:
			errors.append(entry)
		_lock.unlock()


func _add(level: String, text: String, place: String) -> Dictionary:
	var entry := {"frame": _link.frame, "level": level, "text": text.left(KEPT_CHARACTERS), "place": place}
	_lock.lock()
	_count += 1
	_characters += text.length()
	if _count > MOST_LINES or _characters > MOST_CHARACTERS:
		_link.end("flood", text.left(80).json_escape())
	_lines.append(entry)
	if _lines.size() > 2 * KEPT_LINES:
		_lines = _lines.slice(KEPT_LINES)
	_lock.unlock()
	return entry
