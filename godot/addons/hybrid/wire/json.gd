@tool
extends RefCounted
## JSON that keeps what Godot's own loses: integers of 64 bits, and control characters.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

static var _needs_escapes := RegEx.create_from_string(r"[\x01-\x1f]|\\v")
static var _long_integers := RegEx.create_from_string(
	r'"(?:[^"\\]++|\\.)*+"(*SKIP)(*FAIL)|(?<![\d.])(-?)(\d{19,}+)(?![.eE])'
)
static var _validator := JSON.new()


static func parse(text: String) -> Variant:
	if text.contains("\\u0000") and text.replace("\\\\", "").contains("\\u0000"):
		return HyProblem.report("Godot's strings cannot hold the character U+0000.")
	for integer: RegExMatch in _long_integers.search_all(text):
		var digits := integer.get_string(2)
		if (
			digits.length() > 19
			or digits > ("9223372036854775808" if integer.get_string(1) else "9223372036854775807")
		):
			return HyProblem.report("%s does not fit in Godot's 64-bit integers." % integer.get_string())
	if _validator.parse(text) != OK:
		return HyProblem.report("Godot cannot read the arguments: %s." % _validator.get_error_message())
	# JSON is a subset of Godot's own notation, whose parser tells integers from floats. That parser can also
	# make objects, so it sees nothing but JSON.
	return str_to_var(text)


static func stringify(value: Variant) -> String:
	var text := JSON.stringify(value, "", false, true)
	if _needs_escapes.search(text):
		text = text.replace("\\\\", "\\u005c").replace("\\v", "\\u000b")
		for code: int in range(1, 32):
			text = text.replace(char(code), "\\u%04x" % code)
	return text
