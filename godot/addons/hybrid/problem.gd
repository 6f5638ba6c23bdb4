@tool
extends RefCounted
## What the call under way has to say besides its result. GDScript has no exceptions, so a function reports
## its problem here and returns, and its callers look at `text` before they change anything more.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const MOST_NOTES := 10
const PROGRESS_MSEC := 200

## Why the call failed, or nothing.
static var text := ""
static var notes := PackedStringArray()
## A picture that goes with the result.
static var picture: Image
## Whether the call, if it fails, leaves some of its work behind.
static var partly_done := false
## What the call needs leave for, as `has_leave` puts it.
static var question := {}
## The server sets it, from either of its threads, once nobody wants the call's result.
static var unwanted := false

static var _leave := false
static var _tell: Callable
static var _told_at := 0


## Forgets the call before. `tell` sends a line of progress.
static func begin(leave := false, tell := Callable()) -> void:
	text = ""
	notes.clear()
	picture = null
	partly_done = false
	question = {}
	_leave = leave
	_tell = tell
	_told_at = -PROGRESS_MSEC


## Only the first problem is kept, since later ones follow from it. Returns null, for the caller to return.
static func report(problem: String) -> Variant:
	if text.is_empty():
		text = problem
	return null


## Tells the model of something that does not make the call fail.
static func note(remark: String) -> void:
	if notes.size() < MOST_NOTES and remark not in notes:
		notes.append(remark)


## Tells Hybrid how far a long call has come, which also restarts its time limit. A loop may call it freely.
static func progress(message: String) -> void:
	if _tell and Time.get_ticks_msec() - _told_at >= PROGRESS_MSEC:
		_told_at = Time.get_ticks_msec()
		_tell.call(message)


## Whether a long call should give up, because its script was stopped. If so, the call has now failed.
static func stopped() -> bool:
	if unwanted:
		report("The call was stopped before it had finished.")
	return unwanted


## An undoable tool asks this before it does anything, if no rollback could take this call back. After false,
## it must return: Hybrid applies the owner's rules, and sends the call again if they allow it.
## `files` maps the path of each file that it would write to the new text or bytes, or to null for a deletion.
static func has_leave(reason: String, files := {}) -> bool:
	if not _leave and text.is_empty():
		report(reason)
		question = {"files": []}
		for path: String in files:
			var before: Variant = null
			if FileAccess.file_exists(path):
				before = FileAccess.get_file_as_bytes(path)
			question["files"].append([path, _base64(before), _base64(files[path])])
	return _leave


## A sentence that offers the option most like `wrong`, if one is like it at all.
static func suggestion(wrong: String, options: Array) -> String:
	var best := likely(wrong, options)
	return " Did you mean '%s'?" % best if best else ""


static func likely(wrong: String, options: Array) -> String:
	var best := ""
	var best_score := 0.4
	var wanted := wrong.to_snake_case()
	for option: String in options:
		var score := wanted.similarity(option.to_snake_case())
		if score > best_score:
			best = option
			best_score = score
	return best


static func _base64(content: Variant) -> Variant:
	if content == null:
		return null
	var bytes: PackedByteArray = content.to_utf8_buffer() if content is String else content
	return Marshalls.raw_to_base64(bytes) if bytes else ""
