@tool
extends "group.gd"
## The project's files.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("../project/disk.gd")
const HyGeometry := preload("../view/geometry.gd")
const HyMover := preload("../project/mover.gd")
const HyTabs := preload("../project/tabs.gd")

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

	_offer(read_file, READ, "Read a text file of the project, such as a script.").only_on_disk().returns(TEXT)
	var description := "Write a text file, such as a script or a shader. Errors are checked as the script ends."
	_offer(write_file, UNDOABLE, description).only_on_disk().writes()
	tool = _offer(edit_file, UNDOABLE, "Replace one exact piece of a text file.").only_on_disk().writes()
	tool.takes("old", "It must occur exactly once.")
	_offer(delete_file, UNDOABLE, "Delete a file.").writes()
	_offer(move_file, UNDOABLE, "Move or rename a file, and correct the files that name it.").writes()

	tool = _offer(save_resource, UNDOABLE, "Write a resource file (.tres), such as a material to share.")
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
	var root := HyFiles.instantiate(HyFiles.load_scene(path), PackedScene.GEN_EDIT_STATE_DISABLED)
	if root == null:
		return null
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
	return _text(file)


func write_file(path: String, text: String, overwrite := false) -> void:
	var file := HyFiles.target(path, [], overwrite)
	if file:
		_transaction.files.compose(file, text.to_utf8_buffer())


func edit_file(path: String, old: String, new: String) -> void:
	var file := HyFiles.existing(path)
	var text := _text(file) if file else ""
	if "\r\n" in text and "\r" not in old + new and (old not in text or "\n" not in old):
		old = old.replace("\n", "\r\n")
		new = new.replace("\n", "\r\n")
	var count := text.count(old) if old else 0
	if count == 0:
		var line := HyProblem.likely(old.strip_edges().get_slice("\n", 0), Array(text.split("\n")))
		HyProblem.report(
			(
				"%s does not hold that text.%s"
				% [file, " The nearest line is %s." % JSON.stringify(line) if line else ""]
			)
		)
	elif count > 1:
		HyProblem.report("%s holds that text %d times. Give more of it." % [file, count])
	var content: Variant = HyDisk.read(file)
	if not HyProblem.text and HyDisk.like(content, text) != content:
		HyProblem.report("%s is not UTF-8, so an edit would damage the rest of it." % file)
	if not HyProblem.text:
		_transaction.files.compose(file, HyDisk.like(content, text.replace(old, new)))


func delete_file(path: String) -> void:
	var file := _own_file(path)
	var contents := {}
	for ending: String in ["", ".uid", ".import"]:
		if FileAccess.file_exists(file + ending):
			contents[file + ending] = null
	if file:
		_transaction.files.write(contents)


func move_file(path: String, to: String) -> void:
	var file := _own_file(path)
	var target := HyFiles.target(to, [file.get_extension()], false) if file else ""
	var contents := HyMover.plan(_transaction.files, file, target) if target else {}
	var was_in_front := HyTabs.front() == file
	if not HyProblem.text and _transaction.files.write(contents) and was_in_front:
		await _transaction.files.settle()
		await _transaction.open(target)


func save_resource(path: String, resource: Dictionary, overwrite := false) -> void:
	var info := {"type": TYPE_OBJECT, "hint": PROPERTY_HINT_RESOURCE_TYPE, "hint_string": "Resource"}
	var made: Resource = HyWriter.new(EditorInterface.get_edited_scene_root()).decode(
		resource, info, "resource"
	)
	var file := HyFiles.target(path, ["tres", "res"], overwrite) if made else ""
	if file:
		_transaction.files.save(made, file)


func _text(file: String) -> String:
	var content: Variant = _transaction.files.read(file)
	if content and 0 in content:
		HyProblem.report("%s is not text." % file)
	return HyDisk.text_of(content)


## Following a link would remove the file behind it, and leave the link.
static func _own_file(path: String) -> String:
	var file := HyFiles.existing(path)
	if file and not path.begins_with("uid://") and DirAccess.open("res://").is_link(path):
		HyProblem.report("'%s' is a link to %s, and scripts cannot move or delete links." % [path, file])
	return "" if HyProblem.text else file
