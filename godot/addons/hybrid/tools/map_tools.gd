@tool
extends "group.gd"
## A first look at a project.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyReader := preload("../values/reader.gd")
const HySharing := preload("../values/sharing.gd")
const HyTabs := preload("../project/tabs.gd")

const NAMED := {"type": "object", "additionalProperties": TEXT}
const MOST_LISTED := 40
const MOST_NAMED := 120

static var _attribute := RegEx.create_from_string(r'(\w+)=(?:ExtResource\()?"((?:[^"\\]|\\.)*)"')


func _declare() -> void:
	_name = "files"
	var fields := {
		"main_scene": optional(TEXT),
		"open_scene": optional(TEXT),
		"scenes": NAMED,
		"classes": NAMED,
		"autoloads": NAMED,
		"actions": NAMED,
		"folders": NAMED,
	}
	var description := "A short map of the project: its scenes, script classes, autoloads, actions and folders."
	var tool := _offer(get_project_map, READ, description).returns(record("ProjectMap", fields))
	tool.takes("folder", "Only the scenes, classes and folders below this one.")
	for helper: Callable in [list_readable_files, is_folder, get_outline]:
		_offer(helper, READ, "").internal()


func get_project_map(folder := "res://") -> Variant:
	var prefix := "res://" + folder.trim_prefix("res://").path_join("").trim_prefix("/")
	var files := HyFiles.all().keys().filter(func(path: String) -> bool: return path.begins_with(prefix))
	files = files.filter(HyFiles.is_readable)
	if files.is_empty() and prefix != "res://":
		return HyProblem.report("There are no files in %s." % prefix)
	var main_scene := ResourceUID.ensure_path(ProjectSettings.get_setting("application/run/main_scene"))
	var root := EditorInterface.get_edited_scene_root()
	var scenes := files.filter(func(path: String) -> bool: return path.get_extension() in ["tscn", "scn"])
	var folders := _by_folder(files)
	var map := {
		"main_scene": or_null(main_scene),
		"open_scene": or_null(root.scene_file_path if root else ""),
		"scenes": {},
		"classes": {},
		"autoloads": {},
		"actions": {},
		"folders": {},
	}
	for path: String in _foremost(scenes, "scenes"):
		map["scenes"][path] = _describe_scene(path)
	var classes := {}
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry["path"].begins_with(prefix):
			classes[entry["path"]] = entry
	for path: String in _foremost(classes.keys(), "classes"):
		map["classes"][classes[path]["class"]] = "%s, extends %s" % [path, classes[path]["base"]]
	for path: String in _foremost(folders.keys(), "folders"):
		map["folders"][path] = folders[path]
	for info: Dictionary in ProjectSettings.get_property_list():
		var key: String = info["name"]
		if key.begins_with("autoload/"):
			var path := str(ProjectSettings.get_setting(key)).trim_prefix("*")
			map["autoloads"][key.trim_prefix("autoload/")] = ResourceUID.ensure_path(path)
		elif key.begins_with("input/") and not key.begins_with("input/ui_"):
			var events: Array = ProjectSettings.get_setting(key).get("events", [])
			map["actions"][key.trim_prefix("input/")] = ", ".join(events.map(_describe_event))
	return map


## The files that `read_file` may read. Unlike the FileSystem dock, it knows files of every type.
func list_readable_files(name: String) -> PackedStringArray:
	var glob := "*" + name if "*" in name or "?" in name else "*%s*" % name
	var paths := PackedStringArray()
	var waiting: Array[String] = ["res://"]
	while waiting:
		var folder: String = waiting.pop_back()
		var access := DirAccess.open(folder)
		if access == null or folder + "/" == HyFiles.PLUGIN_FOLDER:
			continue
		for child: String in access.get_directories():
			if not child.begins_with(".") and not access.is_link(child):
				waiting.append(folder.path_join(child))
		for file: String in access.get_files():
			var path := folder.path_join(file)
			# Every asset has such a file, and it repeats the asset's name.
			var is_wanted := (
				file.get_extension() not in ["import", "uid"] or name.ends_with(file.get_extension())
			)
			if is_wanted and path.matchn(glob) and HyFiles.is_readable(path):
				paths.append(path)
	paths.sort()
	return paths


func is_folder(path: String) -> bool:
	return HyFiles.is_readable(path) and DirAccess.dir_exists_absolute(path)


## What a scene or a resource file stores. An open scene is read from its tab, and no other is opened.
func get_outline(path: String, most_nodes: int) -> Variant:
	var file := HyFiles.existing(path)
	var tab := HyTabs.root_of(file) if file and file not in HyTabs.stale else null
	if tab:
		return _outline(tab, most_nodes)
	var resource := HyFiles.load_resource(file) if file else null
	if resource == null:
		return null
	if resource is not PackedScene:
		return _outline(resource, most_nodes)
	var root := HyFiles.instantiate(resource)
	if root == null:
		return null
	var outline := _outline(root, most_nodes)
	root.free()
	return outline


static func _outline(top: Object, most_nodes: int) -> Dictionary:
	var root := top as Node
	var reader := HyReader.new(root, true, HySharing.new(top))
	var objects: Array = HyNodes.listed(root, root) if root else [top]
	var describe := func(object: Object) -> Dictionary:
		var node := object as Node
		var links: Array = HyNodes.connections(node, root) if node else []
		return {
			"path": str(root.get_path_to(node)) if node else ".",
			"name": str(node.name) if node else "",
			"type": HyNodes.exact_type(object),
			"scene": node.scene_file_path if node and node != root else "",
			"properties": reader.stored(object),
			"groups": HyNodes.groups(node) if node else [],
			"connections": links.map(HyReader.connection.bind(root)),
		}
	return {"total": objects.size(), "nodes": objects.slice(0, most_nodes).map(describe)}


## The paths that are nearest to the top, and the project's own before its add-ons'.
static func _foremost(paths: Array, what: String) -> Array:
	var ranked := paths.map(
		func(path: String) -> Array: return [int(path.begins_with("res://addons/")), path.count("/"), path]
	)
	ranked.sort()
	if paths.size() > MOST_LISTED:
		HyProblem.note("The map has %d of %d %s. Give a folder for more." % [MOST_LISTED, paths.size(), what])
	return ranked.slice(0, MOST_LISTED).map(func(entry: Array) -> String: return entry[-1])


## For each folder, the names of its files, or in a large project a count such as "12 png, 3 gd".
static func _by_folder(files: Array) -> Dictionary:
	var folders := {}
	for path: String in files:
		var counts: Dictionary = folders.get_or_add(path.get_base_dir(), {})
		var kind := path.get_extension() if files.size() > MOST_NAMED else path.get_file()
		counts[kind] = counts.get(kind, 0) + 1
	for folder: String in folders:
		var counts: Dictionary = folders[folder]
		var counted := func(kind: String) -> String: return "%d %s" % [counts[kind], kind]
		folders[folder] = ", ".join(
			counts.keys().map(counted) if files.size() > MOST_NAMED else counts.keys()
		)
	return folders


## Such as "Node2D, 12 nodes, res://player.gd". It reads the text, since loading a scene loads all it uses.
static func _describe_scene(path: String) -> String:
	if path.get_extension() == "scn":
		return "binary"
	var text := FileAccess.get_file_as_string(path)
	var start := text.find("\n[node ")
	if start < 0:
		return "damaged"
	var root := text.substr(
		start + 1, text.find("\n[", start + 1) - start if text.count("\n[", start) > 1 else -1
	)
	var header := _attributes(root.get_slice("\n", 0))
	var count := text.count("\n[node ")
	var parts := PackedStringArray()
	parts.append(
		header["type"] if "type" in header else "inherits " + _used_file(text, header.get("instance", ""))
	)
	parts.append("1 node" if count == 1 else "%d nodes" % count)
	if "\nscript = ExtResource(" in root:
		parts.append(_used_file(text, root.get_slice("\nscript = ExtResource(", 1).get_slice('"', 1)))
	return ", ".join(parts)


static func _used_file(text: String, id: String) -> String:
	var at := text.find(' id="%s"]' % id)
	var start := text.rfind("\n", at)
	return _attributes(text.substr(start, at - start)).get("path", "?") if at >= 0 else "?"


static func _attributes(header: String) -> Dictionary:
	var attributes := {}
	for found: RegExMatch in _attribute.search_all(header):
		attributes[found.get_string(1)] = found.get_string(2)
	return attributes


static func _describe_event(event: InputEvent) -> String:
	if event is InputEventJoypadButton:
		return "pad button %d" % event.button_index
	if event is InputEventJoypadMotion:
		return "pad axis %d%s" % [event.axis, "+" if event.axis_value > 0 else "-"]
	return event.as_text().trim_suffix(" (Physical)").trim_suffix(" - Physical") if event else "?"
