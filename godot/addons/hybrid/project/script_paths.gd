@tool
extends RefCounted
## Finds the nodes that GDScript names by `$Path`, `%Name` or `get_node("Path")`.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const NAMES := r"%?\w+(?:/%?\w+)*"
## The last two are comments and text, which match so that what they merely quote is passed over.
const FORMS: PackedStringArray = [
	r'\$"([^"\n]*)"',
	r'(?<![\w.])get_node\(\s*\^?"([^"\n]*)"\s*\)',
	r"\$(" + NAMES + ")",
	r"(?:^|[=(,\[{:]|\b(?:return|await|in|if|elif|and|or|not))[ \t]*(?=%[^\W\d])(" + NAMES + ")",
	r"#.*|^class \w.*(?:\n(?:[ \t#].*)?)*",
	r"""("{3}|'{3}|"|')(?:\\[\s\S]|[^\\])*?\5""",
]

static var _form := RegEx.create_from_string("(*UCP)(?m)" + "|".join(FORMS))


## Each path that the script or one of its bases names, with the file and line of its first mention.
static func of(script: Script) -> Dictionary[String, String]:
	var places: Dictionary[String, String] = {}
	while script is GDScript:
		var code := script.source_code
		for found: RegExMatch in _form.search_all(code):
			var path := "".join(found.strings.slice(1, 5))
			if path and path not in places:
				places[path] = "%s:%d" % [script.resource_path, code.count("\n", 0, found.get_end()) + 1]
		script = script.get_base_script()
	return places
