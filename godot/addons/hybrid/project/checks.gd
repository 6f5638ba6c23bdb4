@tool
extends RefCounted
## Finds what is wrong with a file. Each problem is a line such as "res://a.gd:12: What is wrong."

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyFiles := preload("../values/files.gd")
const HyIndex := preload("index.gd")
const HyLog := preload("../log.gd")
const HyNodeChecks := preload("node_checks.gd")
const HyResources := preload("resources.gd")
const HySettings := preload("settings.gd")
const HyTabs := preload("tabs.gd")

const KINDS: PackedStringArray = ["gd", "gdshader", "tscn", "scn", "tres", "godot"]

## The errors of each script as it was last compiled. Whatever changes a file erases those of its users.
static var compiled: Dictionary[String, PackedStringArray] = {}

static var _line := RegEx.create_from_string(r":\d+(?=: )")
static var _uid := RegEx.create_from_string(r'uid="(uid://\w+)"')
static var _parse_error := RegEx.create_from_string(r"^res://.*?:(\d+) - (.*)")


static func of_file(path: String) -> PackedStringArray:
	if path.get_extension() not in KINDS or not FileAccess.file_exists(path):
		return PackedStringArray()
	if path == HySettings.PATH:
		return _of_settings()
	var problems := missing_files(path)
	if problems:
		return problems
	match path.get_extension():
		"gd":
			var loaded := ResourceLoader.get_cached_ref(path) as Script
			if loaded and loaded.can_instantiate():  # a sound @tool script, which a reload might disturb
				return problems
			return compiled[path] if path in compiled else compile(path)
		"gdshader":
			return _of_shader(FileAccess.get_file_as_string(path), path)
	return _of_resource(path)


## Reloads the script from its file.
static func compile(path: String) -> PackedStringArray:
	var errors := HyLog.errors_during(HyResources.read.bind(path))
	var own := errors.filter(func(error: Dictionary) -> bool: return error["file"] == path)
	var placed := own.filter(func(error: Dictionary) -> bool: return error["line"] > 0)
	compiled[path] = _lines(placed if placed else own, path)
	return compiled[path]


## The errors of a script or a shader, which need not have a file.
static func errors_of(code: Resource) -> PackedStringArray:
	var place := code.resource_path if code.resource_path else code.get_class()
	if code is Shader:
		return _of_shader(code.code, place)
	if not code.is_built_in():
		return of_file(place)
	return _lines(HyLog.errors_during(code.reload.bind(true)), place)


## Those of `problems` that are not among the `known`, wherever they have moved within their file.
static func beyond(problems: PackedStringArray, known: PackedStringArray) -> PackedStringArray:
	var left := Array(known).map(func(problem: String) -> String: return _line.sub(problem, "", true))
	var new := PackedStringArray()
	for problem: String in problems:
		if _line.sub(problem, "", true) in left:
			left.erase(_line.sub(problem, "", true))
		else:
			new.append(problem)
	return new


static func missing_files(path: String) -> PackedStringArray:
	var problems := PackedStringArray()
	var text := FileAccess.get_file_as_string(path) if path.get_extension() in HyIndex.TEXTS else ""
	for found: RegExMatch in HyIndex.needed.search_all(text):
		var used := HyIndex.resolved(found.get_string(), path)
		var uid := _uid.search(
			text, text.rfind("\n", found.get_start()) + 1, text.find("\n", found.get_end())
		)
		var by_uid := HyIndex.resolved(uid.get_string(1), path) if uid else used
		if not (_exists(used) or _exists(by_uid)):
			problems.append(
				"%s:%d: There is no file %s." % [path, text.count("\n", 0, found.get_start()) + 1, used]
			)
	return problems


static func _exists(path: String) -> bool:
	return not path.begins_with("uid://") and FileAccess.file_exists(path)


static func _of_shader(code: String, place: String) -> PackedStringArray:
	var shader := Shader.new()
	shader.set_path_cache(place.get_slice("::", 0))  # what it includes is found from there
	var make := func() -> void:
		shader.code = code
		shader.get_shader_uniform_list()
	var errors := HyLog.errors_during(make)
	var placed := errors.filter(
		func(error: Dictionary) -> bool: return error["type"] == Logger.ERROR_TYPE_SHADER
	)
	return _lines(placed if placed else errors.slice(0, 1), place)


static func _of_resource(path: String) -> PackedStringArray:
	var loaded: Array[Resource] = []
	var errors := HyLog.errors_during(func() -> void: loaded.append(HyResources.read(path)))
	if loaded[0] == null:
		var text: String = errors[0]["text"] if errors else "Godot cannot load it."
		for error: Dictionary in errors:
			var found := _parse_error.search(error["text"])
			if found:
				return ["%s:%s: %s" % [path, found.get_string(1), found.get_string(2)]]
		return ["%s: %s" % [path, text]]
	var problems := PackedStringArray()
	for part: Resource in HyResources.parts(loaded[0]) if _has_code(path) else []:
		if part is GDScript or (part is Shader and part is not VisualShader):
			problems.append_array(errors_of(part))
	if loaded[0] is PackedScene:
		problems.append_array(HyNodeChecks.of_scene(loaded[0], path))
	return problems


static func _has_code(path: String) -> bool:
	var text := FileAccess.get_file_as_string(path) if path.get_extension() in HyIndex.TEXTS else ""
	return 'type="GDScript"' in text or 'type="Shader"' in text


static func _of_settings() -> PackedStringArray:
	var problems := PackedStringArray()
	var text := FileAccess.get_file_as_string(HySettings.PATH)
	var entries := HySettings.entries(text)
	for name: String in entries:
		var value := entries[name].trim_prefix('"').trim_prefix("*").trim_suffix('"')
		if not (value.begins_with("res://") or value.begins_with("uid://")):
			continue
		var path := HyIndex.resolved(value, HySettings.PATH)
		var place := "%s:%d: " % [HySettings.PATH, text.count("\n", 0, text.find(entries[name])) + 1]
		if not (_exists(path) or DirAccess.dir_exists_absolute(path)):
			problems.append(place + "%s names %s, and there is no such file." % [name, path])
		elif name.begins_with("autoload/") and path.get_extension() == "gd" and of_file(path).is_empty():
			if not ClassDB.is_parent_class(load(path).get_instance_base_type(), "Node"):
				problems.append(place + "%s names %s, which does not extend Node." % [name, path])
	return problems


static func _lines(errors: Array, place: String) -> PackedStringArray:
	var lines := PackedStringArray()
	for error: Dictionary in errors:
		var has_line: bool = error["line"] > 0 and error["type"] != Logger.ERROR_TYPE_ERROR
		var line := "%s%s: %s" % [place, ":%d" % error["line"] if has_line else "", error["text"]]
		if line not in lines:
			lines.append(line)
	return lines
