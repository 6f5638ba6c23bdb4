@tool
extends RefCounted
## The resources that the editor has loaded, which must hold what their files hold.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyProblem := preload("../problem.gd")

## Every action of Hybrid's in the editor's history starts with this.
const TITLE := "Hybrid: "

## The files that could not be read again, so that the editor holds an older version.
static var _unread: Dictionary[String, bool] = {}


## The resources that are saved inside the object's own file.
static func parts(object: Object) -> Array[Resource]:
	var found: Dictionary[Resource, bool] = {}
	_collect_from(object, found)
	return found.keys()


## Whether the user has changed the resource in the inspector, and not saved it.
static func has_unsaved_work(resource: Resource) -> bool:
	if resource == null or resource is Script or resource is PackedScene or not user_has_edited_any():
		return false
	var is_marked := ([resource] + parts(resource)).any(EditorInterface.is_object_edited)
	return is_marked and differs_from_file(resource)  # Godot also marks the parts of a file that it loads


## An edit to a resource with a file of its own goes into the history that all scenes share.
static func user_has_edited_any() -> bool:
	var manager := EditorInterface.get_editor_undo_redo()
	var history := manager.get_history_undo_redo(EditorUndoRedoManager.GLOBAL_HISTORY)
	var names := range(history.get_history_count()).map(history.get_action_name)
	return names.any(func(name: String) -> bool: return not name.begins_with(TITLE))


## One that does is marked as edited, so that the user's next save writes it.
static func differs_from_file(resource: Resource) -> bool:
	var path := resource.resource_path
	if not FileAccess.file_exists(path) or FileAccess.file_exists(path + ".import"):
		return false
	if resource is Shader or resource is ShaderInclude:
		return resource.code != FileAccess.get_file_as_string(path)
	var fresh := read(path)
	var differs := fresh == null or HyDisk.serialized(fresh, path) != HyDisk.serialized(resource, path)
	EditorInterface.set_object_edited(resource, differs)
	return differs


static func mark_saved(resource: Resource) -> void:
	for part: Resource in [resource] + parts(resource):
		EditorInterface.set_object_edited(part, false)


## A copy from the file, which shares no part with the one that is loaded.
static func read(path: String) -> Resource:
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


## Returns false if the file cannot be loaded.
static func follow(path: String) -> bool:
	var loaded := ResourceLoader.get_cached_ref(path)
	var fresh := read(path)
	if fresh == null:
		_unread[path] = true
		return false
	_unread.erase(path)
	# Godot reuses a loaded part of the same name, along with the values that the file no longer gives it.
	for part: Resource in parts(fresh):
		_take_path(part, part.resource_path)
	if loaded is PackedScene or (loaded and loaded.get_class() != fresh.get_class()):
		# An instance is saved as its difference from the scene that it was made from, so that must not
		# change.
		_take_path(fresh, path)
		loaded.set_path_cache(path)
	elif loaded:
		_copy(fresh, loaded)
		mark_saved(loaded)
	return true


## Whether the loaded resource is of the file as it is now. It reports why not.
static func is_current(path: String) -> bool:
	if path in _unread and not follow(path):
		HyProblem.report("%s has changed on disk, and Godot cannot load that. See check_project." % path)
		return false
	return true


static func stored_names(object: Object) -> Array[String]:
	var names: Array[String] = []
	for info: Dictionary in object.get_property_list():
		if info["usage"] & PROPERTY_USAGE_STORAGE and info["name"] != "resource_path":
			names.append(info["name"])
	return names


static func _take_path(resource: Resource, path: String) -> void:
	resource.set_path_cache("")
	resource.take_over_path(path)


static func _copy(from: Resource, to: Resource) -> void:
	var former := stored_names(to)
	to.reset_state()
	to.set_script(from.get_script())
	for name: StringName in to.get_meta_list():
		to.remove_meta(name)
	var names := stored_names(from)
	for name: String in names:
		to.set(name, from.get(name))
	# Some properties are stored only while a switch is on.
	for name: String in former:
		if (
			name not in names
			and not name.begins_with("metadata/")
			and name in stored_names(to) + _declared(to)
		):
			to.set(name, from.get(name))
	to.emit_changed()


static func _declared(object: Object) -> Array[String]:
	var names: Array[String] = []
	for info: Dictionary in ClassDB.class_get_property_list(object.get_class()):
		names.append(info["name"])
	return names


static func _collect_from(object: Object, found: Dictionary[Resource, bool]) -> void:
	for name: String in stored_names(object):
		_collect(object.get(name), found)


static func _collect(value: Variant, found: Dictionary[Resource, bool]) -> void:
	if value is Dictionary:
		_collect(value.values(), found)
	elif value is Array:
		for item: Variant in value:
			_collect(item, found)
	elif is_instance_valid(value) and value is Resource and value.is_built_in() and value not in found:
		found[value] = true
		_collect_from(value, found)
