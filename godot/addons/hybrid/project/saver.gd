@tool
extends ResourceFormatSaver
## Saves the scene in front as the editor does, but hands the writing to Hybrid.
##
## Along with a scene, the editor saves every script tab and edited resource. Those are the user's to save, so
## they are passed over here, and stay marked as unsaved.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyBuffers := preload("buffers.gd")
const HyFiles := preload("../values/files.gd")
const HyIndex := preload("index.gd")
const HyResources := preload("resources.gd")
const HyTabs := preload("tabs.gd")

## The user's edited resources that the editor wrongly takes for saved. It must still ask before it quits.
static var passed_over: Dictionary[Resource, bool] = {}

var _path: String
var _write: Callable
var _others: Array[Resource] = []
var _is_added := false


static func unsaved_resources() -> Array:
	return passed_over.keys().filter(HyResources.has_unsaved_work)


## Setting a static variable marks a script as edited, and the editor would write that with the next scene.
static func unmark_own_scripts(folder := HyFiles.PLUGIN_FOLDER) -> void:
	_unmark(Array(DirAccess.get_files_at(folder)).map(folder.path_join))
	for name: String in DirAccess.get_directories_at(folder):
		unmark_own_scripts(folder.path_join(name))


## `write` gets the packed scene.
func save(path: String, write: Callable) -> void:
	_path = path
	_write = write
	var typed := HyBuffers.by_path().values().filter(HyBuffers.is_unsaved)
	# The editor drops all savers of plug-ins whenever it has saved a script.
	EditorInterface.get_resource_filesystem().script_classes_updated.connect(_on_dropped)
	HyTabs.editor_part("EditorNode").connect("resource_saved", _add.unbind(1))
	_add()
	EditorInterface.save_scene_as(path, false)
	_remove()
	typed.map(HyBuffers.mark_unsaved)
	for resource: Resource in _others if HyResources.user_has_edited_any() else []:
		if resource is not Script and resource is not PackedScene and HyResources.differs_from_file(resource):
			passed_over[resource] = true


func _recognize(_resource: Resource) -> bool:
	return true


func _recognize_path(_resource: Resource, path: String) -> bool:
	return path.begins_with("res://")


## After any other answer than OK, Godot would write the file itself.
func _save(resource: Resource, path: String, _flags: int) -> Error:
	if path == _path:
		_write.call(resource)
		for tab: CodeEdit in HyBuffers.by_path().values():
			tab.tag_saved_version()
		_unmark(HyBuffers.by_path().keys() + HyIndex.users_of_name("@tool"))
	else:
		_others.append(resource)
	return OK


func _add() -> void:
	if not _is_added:
		ResourceSaver.add_resource_format_saver(self, true)
	_is_added = true


func _remove() -> void:
	if _is_added:
		ResourceSaver.remove_resource_format_saver(self)
	_is_added = false


func _on_dropped() -> void:
	_is_added = false


static func _unmark(paths: Array) -> void:
	for path: String in paths.filter(ResourceLoader.has_cached):
		EditorInterface.set_object_edited(ResourceLoader.get_cached_ref(path), false)
