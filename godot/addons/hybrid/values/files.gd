@tool
extends RefCounted
## The project's files: which paths a script may name, and what is in them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")
const HyResources := preload("../project/resources.gd")

const PLUGIN_FOLDER := "res://addons/hybrid/"
const SCENES: PackedStringArray = ["tscn", "scn"]
## These hold Hybrid's rules, and clients' keys. All other such files are hidden.
const PRIVATE: PackedStringArray = ["hybrid.toml", "opencode.json", "opencode.jsonc"]
## The one hidden folder that scripts may use. Hybrid guards the play-tests in it by itself.
const TESTS_FOLDER := ".hybrid-tests/"
const MOST_LINKS := 16

## Windows ignores a dot at the end of a name, and has short names such as HYBRID~1 for hidden folders too.
static var _hidden := RegEx.create_from_string(r"^\.|\.$|^[^.]{1,6}~\d+(\.[^.]{1,3})?$")


## The path in the form "res://...", with links followed. Nothing outside the project passes, nor anything
## hidden, such as the secret in `.hybrid`.
static func checked(path: String) -> String:
	var given := path
	if path.begins_with("uid://"):
		if not ResourceUID.has_id(ResourceUID.text_to_id(path)):
			HyProblem.report("No file of the project has the id %s." % path)
			return ""
		given = ResourceUID.get_id_path(ResourceUID.text_to_id(path))
	var relative := given.trim_prefix("res://").replace("\\", "/").trim_prefix("./")
	var file := _followed(relative)
	if not _is_visible(relative):
		HyProblem.report(
			"'%s' is not the path of a visible file in the project, as in res://a/b.tscn." % path
		)
	elif not file:
		HyProblem.report("'%s' leads through a link to a hidden file, or out of the project." % path)
	elif file.get_file().to_lower() in PRIVATE:
		HyProblem.report("%s holds settings of Hybrid or of a client, so scripts cannot use it." % file)
	else:
		return file
	return ""


## Whether `checked` would pass the path. It reports nothing.
static func is_readable(path: String) -> bool:
	var file := _followed(path.trim_prefix("res://"))
	return file != "" and file.get_file().to_lower() not in PRIVATE


## Like `checked`, for a file that must exist.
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


## Like `checked`, for a file that is about to be written.
static func target(path: String, extensions: PackedStringArray, overwrite: bool) -> String:
	var file := checked(path)
	if extensions and file.get_extension() not in extensions:
		HyProblem.report("The path must end in .%s, unlike '%s'." % [" or .".join(extensions), path])
	elif FileAccess.file_exists(file) and not overwrite:
		HyProblem.report("%s exists already." % file)
	return "" if HyProblem.text else file


static func load_resource(path: String) -> Resource:
	# Godot keeps a deleted file's resource for as long as anything uses that.
	var holder := path.get_slice("::", 0)
	var is_there := path.begins_with("res://") and is_readable(holder) and FileAccess.file_exists(holder)
	if is_there and ResourceLoader.has_cached(path):
		return ResourceLoader.get_cached_ref(path) if HyResources.is_current(holder) else null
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


## The root of a new instance. `scene` may be what `load_scene` gave when it failed.
static func instantiate(scene: PackedScene, state := PackedScene.GEN_EDIT_STATE_INSTANCE) -> Node:
	var root := scene.instantiate(state) if scene else null
	if scene and root == null:
		HyProblem.report("Godot cannot make an instance of %s; see read_log." % scene.resource_path)
	return root


## The type of each file that the FileSystem dock shows, by path.
static func all(folder := EditorInterface.get_resource_filesystem().get_filesystem()) -> Dictionary:
	var types := {}
	for index: int in folder.get_file_count():
		types[folder.get_file_path(index)] = folder.get_file_type(index)
	for index: int in folder.get_subdir_count():
		if folder.get_subdir(index).get_path() != PLUGIN_FOLDER:
			types.merge(all(folder.get_subdir(index)))
	return types


static func _is_visible(relative: String) -> bool:
	for part: String in relative.trim_prefix(TESTS_FOLDER).split("/"):
		if not part.is_valid_filename() or _hidden.search(part):
			return false
	return true


## Where the links in a path lead, or nothing if that is no visible place in the project.
static func _followed(relative: String, links := 0) -> String:
	if links > MOST_LINKS or not _is_visible(relative):
		return ""
	var access := DirAccess.open("res://")
	var top := ProjectSettings.globalize_path("res://")
	var place := top
	for part: String in relative.split("/"):
		place = place.path_join(part)
		if not access.is_link(place):
			continue
		var aim := access.read_link(place)
		aim = (aim if aim.is_absolute_path() else place.get_base_dir().path_join(aim)).simplify_path()
		if aim != place:  # to Windows, a file that a cloud service holds is a link to itself
			var whole := aim + (top + relative).trim_prefix(place)
			return _followed(whole.trim_prefix(top), links + 1) if whole.begins_with(top) else ""
	return "res://" + relative
