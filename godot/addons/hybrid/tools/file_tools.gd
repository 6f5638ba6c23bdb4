@tool
extends "group.gd"
## The project's files.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("../view/geometry.gd")

const MOST_READ_BYTES := 1 << 20


func _declare() -> void:
	_name = "files"
	var file := record("ProjectFile", {"path": TEXT, "type": TEXT})
	var tool := _offer_pages(
		find_files, "Search the project's assets: models, scenes, scripts...", "files", file
	)
	tool.takes("name", "A part of the path, or a glob such as *.glb. Case does not matter.")
	tool.takes("type", "Such as PackedScene, which models are too, Texture2D or Script.")

	var fields := {
		"root_type": TEXT, "bounds": optional(HyGeometry.BOUNDS), "nodes": TEXTS, "animations": TEXTS
	}
	tool = _offer(get_model_info, READ, "Measure a model or a scene file without placing it.")
	tool.returns(record("ModelInfo", fields))

	_offer(read_file, READ, "Read a text file of the project, such as a script.").returns(TEXT)
	_offer(write_file, IRREVERSIBLE, "Write a text file, such as a script or a shader. GDScript is checked.")

	tool = _offer(save_resource, IRREVERSIBLE, "Write a resource file (.tres), such as a material to share.")
	tool.takes("resource", 'Such as {"type": "StandardMaterial3D", "albedo_color": "red"}.')


func find_files(name := "", type := "", limit := 200, offset := 0) -> Variant:
	if type and not HyClasses.check(type, "Resource"):
		return null
	var glob := "*" + name if "*" in name or "?" in name else "*%s*" % name
	var types := HyFiles.all()
	var matches := func(path: String) -> bool:
		var is_typed := ClassDB.class_exists(types[path]) and ClassDB.is_parent_class(types[path], type)
		return path.matchn(glob) and (is_typed or not type)
	var describe := func(path: String) -> Dictionary: return {"path": path, "type": types[path]}
	return _page("files", types.keys().filter(matches), limit, offset, describe)


func get_model_info(path: String) -> Variant:
	var scene := HyFiles.load_scene(path)
	var root := scene.instantiate() if scene else null
	if root == null:
		return HyProblem.report("Godot cannot make an instance of %s; see read_log." % path)
	var animations := PackedStringArray()
	for player: AnimationPlayer in root.find_children("*", "AnimationPlayer"):
		animations.append_array(player.get_animation_list())
	var info := {
		"root_type": HyNodes.type_of(root),
		"bounds": HyGeometry.describe(HyGeometry.bounds([root])),
		"nodes": root.find_children("*").map(func(node: Node) -> String: return str(root.get_path_to(node))),
		"animations": animations,
	}
	root.free()
	return info


func read_file(path: String) -> Variant:
	var file := HyFiles.existing(path)
	if not file:
		return null
	if FileAccess.get_size(file) > MOST_READ_BYTES:
		return HyProblem.report("%s is larger than %s." % [file, String.humanize_size(MOST_READ_BYTES)])
	var bytes := FileAccess.get_file_as_bytes(file)
	return HyProblem.report("%s is not text." % file) if 0 in bytes else bytes.get_string_from_utf8()


func write_file(path: String, text: String, overwrite := false) -> void:
	await _next_frame()
	var file := HyFiles.writable(path, [], overwrite)
	if file in EditorInterface.get_open_scenes() or file == "res://project.godot":
		HyProblem.report("The editor has %s open, and would write over it." % file)
	var scripts := EditorInterface.get_script_editor().get_open_scripts()
	if scripts.any(func(script: Script) -> bool: return script.resource_path == file):
		HyProblem.report("%s is open in a tab of Godot, which would write over it. Close the tab." % file)
	if HyProblem.text:
		return
	var old := FileAccess.get_file_as_string(file) if FileAccess.file_exists(file) else ""
	var stream := FileAccess.open(file, FileAccess.WRITE)
	if stream == null or not stream.store_string(text):
		HyProblem.report("%s cannot be written." % file)
		return
	stream.close()
	await HyFiles.announce(file)
	if file.get_extension() == "gd":
		_reload_script(file, text)
		if HyProblem.text and old:
			FileAccess.open(file, FileAccess.WRITE).store_string(old)
			_reload_script(file, old)
	elif ResourceLoader.has_cached(file):
		ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_REPLACE)


func save_resource(path: String, resource: Dictionary, overwrite := false) -> void:
	var info := {"type": TYPE_OBJECT, "hint": PROPERTY_HINT_RESOURCE_TYPE, "hint_string": "Resource"}
	var made: Resource = HyWriter.new(EditorInterface.get_edited_scene_root()).decode(
		resource, info, "resource"
	)
	var file := HyFiles.writable(path, ["tres", "res"], overwrite) if made else ""
	if not file or ResourceSaver.save(made, file) != OK:
		HyProblem.report("%s cannot be written." % file)
		return
	if ResourceLoader.has_cached(file):
		ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_REPLACE)
	await HyFiles.announce(file)


static func _reload_script(file: String, text: String) -> void:
	var script := ResourceLoader.load(file) as GDScript
	HyLog.script_error = ""
	if script:
		script.source_code = text
	if script == null or script.reload(true) != OK:
		HyProblem.report("%s has an error. %s" % [file, HyLog.script_error])
