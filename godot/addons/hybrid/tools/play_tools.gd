@tool
extends "group.gd"
## What Hybrid needs of the editor to start the game. The game's own end is in `play/`.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyBuffers := preload("../project/buffers.gd")
const HyDisk := preload("../project/disk.gd")
const HyTabs := preload("../project/tabs.gd")

const SCENES: PackedStringArray = ["tscn", "scn"]
const RENDERER := "rendering/renderer/rendering_method"

var _first_renderer: String = ProjectSettings.get_setting(RENDERER)


func _declare() -> void:
	_name = "play"
	_offer(prepare_game, READ, "Write what is unsaved below Godot's data folder.").returns({}).internal()


## `folder` gets the settings, and each scene and script that differs from its file, at their usual paths.
func prepare_game(scene: String, folder: String) -> Variant:
	var file := _scene_file(scene)
	if not file:
		return null
	var target := OS.get_data_dir().path_join(folder)
	_require(DirAccess.make_dir_recursive_absolute(target), target)
	_require(ProjectSettings.save_custom(target.path_join("project.godot")), target)
	for root: Node in EditorInterface.get_open_scene_roots():
		if root and root.scene_file_path.get_extension() in SCENES and HyTabs.is_unsaved(root):
			var packed := PackedScene.new()
			_require(packed.pack(root), root.scene_file_path)
			_put(target, root.scene_file_path, HyDisk.serialized(packed, root.scene_file_path))
	var typed := HyBuffers.unsaved()
	for path: String in typed:
		if FileAccess.file_exists(path):  # a script that is built into a scene has no file of its own
			_put(target, path, typed[path].to_utf8_buffer())
	return {
		"scene": file,
		"folder": target,
		"process": OS.get_process_id(),
		"executable": OS.get_executable_path(),
		"title": ProjectSettings.get_setting("application/config/name"),
		"rate": ProjectSettings.get_setting_with_override("physics/common/physics_ticks_per_second"),
		"window_options": _window_options(),
	}


func _scene_file(scene: String) -> String:
	var main: String = ProjectSettings.get_setting("application/run/main_scene")
	if not scene and not main:
		var root := EditorInterface.get_edited_scene_root()
		var example := ", such as %s" % root.scene_file_path if root and root.scene_file_path else ""
		HyProblem.report("The project has no main scene, so give a scene%s." % example)
		return ""
	var file := HyFiles.existing(scene if scene else main)
	if file and file.get_extension() not in ResourceLoader.get_recognized_extensions_for_type("PackedScene"):
		HyProblem.report("%s is not a scene." % file)
	return "" if HyProblem.text else file


## The game draws as the editor does, which has already found out what works on this machine. But the
## editor takes up another renderer only at a restart, and the game at once.
func _window_options() -> PackedStringArray:
	if DisplayServer.get_name() == "headless":
		return []
	if ProjectSettings.get_setting(RENDERER) != _first_renderer:
		return ["--rendering-method", ProjectSettings.get_setting(RENDERER)]
	return [
		"--rendering-method",
		RenderingServer.get_current_rendering_method(),
		"--rendering-driver",
		RenderingServer.get_current_rendering_driver_name()
	]


static func _put(target: String, file: String, bytes: PackedByteArray) -> void:
	var path := target.path_join(file.trim_prefix("res://"))
	_require(DirAccess.make_dir_recursive_absolute(path.get_base_dir()), path)
	_require(OK if HyDisk.store(path, bytes) else ERR_FILE_CANT_WRITE, path)


static func _require(outcome: int, path: String) -> void:
	if outcome != OK:
		HyProblem.report("The game cannot be prepared. %s: %s." % [path, error_string(outcome)])
