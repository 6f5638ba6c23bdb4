@tool
extends RefCounted
## The project's files: which paths a script may name, and what is in them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

const PLUGIN_FOLDER := "res://addons/hybrid/"


## The path in the form "res://...". Nothing outside the project passes, nor anything hidden, such as the
## secret in `.hybrid`.
static func checked(path: String) -> String:
	if path.begins_with("uid://") and ResourceUID.has_id(ResourceUID.text_to_id(path)):
		return ResourceUID.get_id_path(ResourceUID.text_to_id(path))
	var relative := path.trim_prefix("res://").replace("\\", "/").trim_prefix("./")
	for part: String in relative.split("/"):
		if part.begins_with(".") or not part.is_valid_filename():
			HyProblem.report(
				"'%s' is not the path of a visible file in the project, as in res://a/b.tscn." % path
			)
			return ""
	return "res://" + relative


## The same for a file that must exist.
static func existing(path: String) -> String:
	var file := checked(path)
	if file and not FileAccess.file_exists(file):
		var name := file.get_file()
		var files := all().keys()
		var namesakes := files.filter(func(other: String) -> bool: return other.get_file() == name)
		HyProblem.report(
			"There is no file %s.%s" % [file, HyProblem.suggestion(file, namesakes if namesakes else files)]
		)
		return ""
	return file


## The same for a file that is about to be written. Its folder is made.
static func writable(path: String, extensions: PackedStringArray, overwrite: bool) -> String:
	var file := checked(path)
	if file.to_lower().begins_with(PLUGIN_FOLDER):
		HyProblem.report("Scripts cannot change Hybrid's own plug-in.")
	elif extensions and file.get_extension() not in extensions:
		HyProblem.report("The path must end in .%s, unlike '%s'." % [" or .".join(extensions), path])
	elif FileAccess.file_exists(file) and not overwrite:
		HyProblem.report("%s exists already." % file)
	elif file and DirAccess.make_dir_recursive_absolute(file.get_base_dir()) != OK:
		HyProblem.report("The folder of %s cannot be made." % file)
	return "" if HyProblem.text else file


static func load_resource(path: String) -> Resource:
	if ResourceLoader.has_cached(path) and path.begins_with("res://"):
		return ResourceLoader.get_cached_ref(path)
	var file := existing(path)
	if not file:
		return null
	var resource := load(file) if ResourceLoader.exists(file) else null
	if resource == null:
		HyProblem.report("Godot cannot load %s. It may be damaged or not imported; see read_log." % file)
	return resource


static func load_scene(path: String) -> PackedScene:
	var resource := load_resource(path)
	if resource and resource is not PackedScene:
		HyProblem.report("%s is a %s, not a scene or a model." % [path, resource.get_class()])
	return resource as PackedScene


## Whether the resource is saved in the scene's own file, rather than in another.
static func is_part_of(resource: Resource, root: Node) -> bool:
	if resource.resource_path.is_empty():
		return not resource.resource_local_to_scene
	return resource.resource_path.begins_with(root.scene_file_path + "::")


## The type of each file that the FileSystem dock shows, by path.
static func all(folder := EditorInterface.get_resource_filesystem().get_filesystem()) -> Dictionary:
	var types := {}
	for index: int in folder.get_file_count():
		types[folder.get_file_path(index)] = folder.get_file_type(index)
	for index: int in folder.get_subdir_count():
		if folder.get_subdir(index).get_path() != PLUGIN_FOLDER:
			types.merge(all(folder.get_subdir(index)))
	return types


## Tells the editor of a file that was written, and waits until it knows.
static func announce(path: String) -> void:
	var filesystem := EditorInterface.get_resource_filesystem()
	if filesystem.get_filesystem_path(path.get_base_dir()):
		filesystem.update_file(path)
	else:
		filesystem.scan()
	# A scan's findings are taken over a frame after it has ended.
	var quiet_frames := 0
	while quiet_frames < 2:
		await EditorInterface.get_base_control().get_tree().process_frame
		quiet_frames = 0 if filesystem.is_scanning() else quiet_frames + 1
