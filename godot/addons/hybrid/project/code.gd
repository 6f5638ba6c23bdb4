@tool
extends RefCounted
## Tells which changes to files bring in code, and which of that Godot would run in the editor at once.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyIndex := preload("index.gd")
const HySettings := preload("settings.gd")

## Text of any other kind counts as code, since some program may run it.
const DATA := "tscn tres godot uid import txt md json csv tsv svg po pot obj mtl gltf dae fnt xml ini log"
const LIBRARIES := "dll so dylib exe wasm gdc"
## The editor loads or builds these by itself.
const LOADED := "gdextension csproj props targets sln dll so dylib gdc"
const LOADED_NAMES: PackedStringArray = ["plugin.cfg", "override.cfg"]

static var _escape := RegEx.create_from_string(r"\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{6})|(.))")
static var _string := RegEx.create_from_string(r'(?s)"(?:[^"\\]++|\\.)*+"')
static var _source := RegEx.create_from_string(
	r'(?s)(?:script/source|\bcode)"?\s*[=:]\s*("(?:[^"\\]++|\\.)*+")'
)
static var _sharp_tool := RegEx.create_from_string(r"\b(Tool|ModuleInitializer)(Attribute)?\b")


static func is_code(path: String, before: Variant, after: Variant) -> bool:
	var extension := path.get_extension().to_lower()
	if after == null:
		return false
	if 0 in after:
		return extension in LIBRARIES.split(" ")
	if (
		extension not in DATA.split(" ")
		or (path == HyIndex.SETTINGS and why_irreversible(path, before, after))
	):
		return true
	var old := _built_in(HyDisk.text_of(before))
	return _built_in(HyDisk.text_of(after)).any(func(code: String) -> bool: return code not in old)


## Why no rollback could take back what follows from this write, or nothing.
static func why_irreversible(path: String, before: Variant, after: Variant) -> String:
	if after == null:
		return ""
	var extension := path.get_extension().to_lower()
	var text := HyDisk.text_of(after)
	if extension in LOADED.split(" ") or path.get_file().to_lower() in LOADED_NAMES:
		return "Godot runs what %s names in the editor." % path
	if extension == "gd":
		var runner := (
			path if "@tool" in text and _is_tool(text) else _tool_among_users(path, HyIndex.class_in(text))
		)
		var through := "" if runner == path else ", through %s" % runner
		return "Godot runs %s in the editor%s." % [path, through] if runner else ""
	if extension == "cs" and _sharp_tool.search(text):
		return "Godot runs %s in the editor." % path
	var old := _built_in(HyDisk.text_of(before))
	if extension in ["tscn", "tres", "godot", "import", "cfg", "escn"]:
		if _built_in(text).any(func(code: String) -> bool: return code not in old and "@tool" in code):
			return "%s holds a @tool script, which Godot runs in the editor." % path
	return _why_for_settings(HyDisk.text_of(before), text) if path == HyIndex.SETTINGS else ""


static func _is_tool(source: String) -> bool:
	return Array(source.split("\n")).any(
		func(line: String) -> bool: return "@tool" in line and not line.strip_edges().begins_with("#")
	)


## A @tool script runs any script that it uses.
static func _tool_among_users(path: String, type: String) -> String:
	var queue := HyIndex.users_of(path) + HyIndex.users_of_name(type)
	var reached := {path: true}
	while queue:
		var user: String = queue.pop_back()
		if user.get_extension() == "gd" and user not in reached:
			if HyIndex.runs_in_editor(user):
				return user
			reached[user] = true
			queue.append_array(HyIndex.users_of(user))
	return ""


static func _why_for_settings(before: String, after: String) -> String:
	var old := HySettings.entries(before)
	var new := HySettings.entries(after)
	for name: String in new:
		if new[name] == old.get(name):
			continue
		if name.begins_with("editor_plugins/") or name.ends_with("_override") or "main_run_args" in name:
			return "The setting %s decides what Godot runs." % name
		if name.begins_with("autoload") and _has_tool(new[name].get_slice('"', 1).trim_prefix("*"), {}):
			return "Godot runs %s in the editor, since it has a @tool script." % name
	return ""


static func _has_tool(mention: String, reached: Dictionary) -> bool:
	var path := HyIndex.resolved(mention, HyIndex.SETTINGS)
	if path in reached or path.get_extension() not in ["gd", "tscn"] or not FileAccess.file_exists(path):
		return false
	reached[path] = true
	var text := FileAccess.get_file_as_string(path)
	var used: Array = HyIndex.needed.search_all(text) if path.get_extension() == "tscn" else []
	return (
		_is_tool(text) or used.any(func(one: RegExMatch) -> bool: return _has_tool(one.get_string(), reached))
	)


## The scripts and shaders inside a scene or a resource. Godot reads escapes in any string, also in a key. So
## every string that says "@tool" counts, wherever it stands.
static func _built_in(text: String) -> Array:
	var sources := _source.search_all(text).map(func(one: RegExMatch) -> String: return one.get_string(1))
	if "\\" in text or "@tool" in text:
		for found: RegExMatch in _string.search_all(text):
			var plain := _unescaped(found.get_string())
			if "@tool" in plain or plain == '"script/source"':
				sources.append(plain)
	return sources


static func _unescaped(text: String) -> String:
	var pieces := PackedStringArray()
	var end := 0
	for found: RegExMatch in _escape.search_all(text):
		var digits := found.get_string(1) + found.get_string(2)
		pieces.append(text.substr(end, found.get_start() - end))
		pieces.append(char(maxi(digits.hex_to_int(), 1)) if digits else found.get_string(3))
		end = found.get_end()
	return "".join(pieces) + text.substr(end)
