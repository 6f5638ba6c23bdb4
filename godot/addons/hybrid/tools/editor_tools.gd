@tool
extends "group.gd"
## The editor itself: its state, its selection and its log.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyPicture := preload("../view/picture.gd")

const LEVELS: PackedStringArray = ["info", "warning", "error"]


func _declare() -> void:
	_name = "editor"
	var fields := {
		"version": TEXT,
		"project_name": TEXT,
		"main_scene": optional(TEXT),
		"scene": optional(TEXT),
		"open_scenes": TEXTS,
		"selection": TEXTS,
		"script_classes": TEXTS,
		"can_draw": {"type": "boolean"},
	}
	var tool := _offer(
		get_editor_state, READ, "Which scene is open, which nodes the user has selected, and more."
	)
	tool.returns(record("EditorState", fields))

	_offer(select_nodes, UNDOABLE, "Select nodes in the editor, to show them to the user.")

	var entry := record("LogEntry", {"number": INTEGER, "level": TEXT, "text": TEXT, "place": TEXT})
	tool = _offer(read_log, READ, "The latest lines of the editor's output: errors, warnings and prints.")
	tool.takes("level", "The least that counts.", {"enum": LEVELS}).takes("limit", "", {"minimum": 1})
	tool.takes("after", "Only entries with a higher number.").returns(list_of(entry))


func get_editor_state() -> Dictionary:
	var root := _transaction.scene() if EditorInterface.get_edited_scene_root() else null
	var main_scene := ResourceUID.ensure_path(ProjectSettings.get_setting("application/run/main_scene"))
	var selected := EditorInterface.get_selection().get_selected_nodes()
	var classes := ProjectSettings.get_global_class_list()
	return {
		"version": Engine.get_version_info()["string"],
		"project_name": ProjectSettings.get_setting("application/config/name"),
		"main_scene": or_null(main_scene),
		"scene": or_null(root.scene_file_path if root else ""),
		"open_scenes":
		Array(EditorInterface.get_open_scenes()).filter(func(path: String) -> bool: return path != ""),
		"selection": selected.map(func(node: Node) -> String: return str(root.get_path_to(node))),
		"script_classes": classes.map(func(entry: Dictionary) -> String: return entry["class"]),
		"can_draw": HyPicture.possible(),
	}


func select_nodes(paths: PackedStringArray) -> void:
	var nodes := HyNodes.find_all(_transaction.scene(), paths)
	if HyProblem.text:
		return
	var others := nodes.filter(func(node: Node) -> bool: return node is not AnimationMixer)
	if others.size() < nodes.size():
		HyProblem.note("Animation players were not selected, since Godot would pose the scene for a preview.")
	_transaction.select(others)


func read_log(level := "warning", after := 0, limit := 50) -> Array:
	var counts := func(entry: Dictionary) -> bool:
		return entry["number"] > after and LEVELS.find(entry["level"]) >= LEVELS.find(level)
	var entries := _log.entries().filter(counts)
	return entries.slice(maxi(entries.size() - limit, 0))
