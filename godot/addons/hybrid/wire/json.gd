@tool
extends RefCounted
## JSON that keeps what Godot's own loses: integers of 64 bits, and control characters.

const Log := preload("../log.gd")
const Problem := preload("../problem.gd")

static var _needs_escapes := RegEx.create_from_string(r"[\x01-\x1f]|\\v")
static var _validator := JSON.new()


static func parse(text: String) -> Variant:
	if text.contains("\\u0000") and text.replace("\\\\", "").contains("\\u0000"):
		return Problem.report("Godot's strings cannot hold the character U+0000.")
	if _validator.parse(text) != OK:
		return Problem.report("Godot cannot read the arguments: %s." % _validator.get_error_message())
	# JSON is a subset of Godot's own notation, whose parser tells integers from floats. That parser can also
	# make objects, so it sees nothing but JSON.
	Log.error = ""
	var value: Variant = str_to_var(text)
	return Problem.report(Log.error) if Log.error else value


static func stringify(value: Variant) -> String:
	var text := JSON.stringify(value, "", false, true)
	if _needs_escapes.search(text):
		text = text.replace("\\\\", "\\u005c").replace("\\v", "\\u000b")
		for code: int in range(1, 32):
			text = text.replace(char(code), "\\u%04x" % code)
	return text
