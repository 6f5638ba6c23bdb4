@tool
extends RefCounted
## Which files mention a path, a class or an autoload. It is made when it is first needed, and then kept
## current.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyFiles := preload("../values/files.gd")
const HyProblem := preload("../problem.gd")

const SETTINGS := "res://project.godot"
const TEXTS: PackedStringArray = ["gd", "cs", "gdshader", "gdshaderinc", "tscn", "tres", "godot"]
const BINARIES: PackedStringArray = ["scn", "res", "material", "mesh", "theme", "anim", "meshlib"]

## A path that a file cannot be loaded without. It may be relative.
static var needed := RegEx.create_from_string(
	(
		r"(?m)(?:^[^#\n]*?\b(?:preload\(\s*|extends\s+)|^\s*#include\s+|^\[ext_resource .*?\bpath=)"
		+ r"""["']\K[^"'\n]+"""
	)
)
static var _named := RegEx.create_from_string(r"""(?<=")(?:res|uid)://[^"\\\n]+|(?:res|uid)://[^"'\\\n]+""")
static var _not_names := RegEx.create_from_string(r"""(?:#.*|"(?:[^"\\\n]|\\.)*"|[^\w@])++""")
static var _class_name := RegEx.create_from_string(r"(?m)^[^#\n]*\bclass_name\s+(\w+)")

static var _users: Dictionary[String, Dictionary] = {}
static var _mentions: Dictionary[String, Array] = {}
## Every class that each script has declared. Those who use an old name are its users too.
static var _classes: Dictionary[String, Dictionary] = {}
static var _is_made := false


## The files that use the one at `path`, by its path, its uid, its class or its name as an autoload.
static func users_of(path: String) -> Array[String]:
	_make()
	var users := {}
	var names: Array = [path] + _classes.get(path, {}).keys()
	if FileAccess.file_exists(path):
		names.append(ResourceUID.path_to_uid(path))
	if SETTINGS in _users.get(path, {}):
		names.append_array(
			autoloads().keys().filter(func(name: String) -> bool: return autoloads()[name] == path)
		)
	for name: String in names:
		users.merge(_users.get(name, {}))
	users.erase(path)
	return Array(users.keys(), TYPE_STRING, "", null)


static func users_of_name(name: String) -> Array:
	_make()
	return _users.get(name, {}).keys()


static func class_in(text: String) -> String:
	var found := _class_name.search(text)
	return found.get_string(1) if found else ""


static func runs_in_editor(path: String) -> bool:
	_make()
	return path in _users.get("@tool", {})


## The file of each autoload, by name.
static func autoloads() -> Dictionary[String, String]:
	var paths: Dictionary[String, String] = {}
	var config := ConfigFile.new()
	if config.load(SETTINGS) == OK and config.has_section("autoload"):
		for name: String in config.get_section_keys("autoload"):
			paths[name] = resolved(str(config.get_value("autoload", name)).trim_prefix("*"), SETTINGS)
	return paths


## The path that a file means by `mention`. A uid that Godot does not know stays as it is.
static func resolved(mention: String, file: String) -> String:
	if mention.begins_with("uid://"):
		var id := ResourceUID.text_to_id(mention)
		return ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else mention
	return mention if mention.is_absolute_path() else file.get_base_dir().path_join(mention).simplify_path()


static func update(path: String) -> void:
	if not _is_made:
		return
	for name: String in _mentions.get(path, []):
		_users[name].erase(path)
	_mentions[path] = _read(path).keys() if FileAccess.file_exists(path) else []
	for name: String in _mentions[path]:
		_users.get_or_add(name, {})[path] = true


static func _make() -> void:
	if _is_made:
		return
	_is_made = true
	for path: String in HyFiles.all().keys() + [SETTINGS]:
		HyProblem.progress("Reading which files use which")
		if path.get_extension() in TEXTS or path.get_extension() in BINARIES:
			update(path)


static func _read(path: String) -> Dictionary:
	var names := {}
	var extension := path.get_extension()
	var text := FileAccess.get_file_as_string(path) if extension in TEXTS else ""
	if extension in BINARIES:
		text = '"'.join(ResourceLoader.get_dependencies(path)).replace("::", '"')
	for found: RegExMatch in _named.search_all(text) + needed.search_all(text):
		names[found.get_string()] = true
		names[resolved(found.get_string(), path)] = true
	if extension == "gd":
		_classes.get_or_add(path, {})[class_in(text)] = true
		for word: String in _not_names.sub(text.replace("@", " @"), " ", true).split(" ", false):
			names[word] = true
	return names
