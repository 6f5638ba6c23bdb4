@tool
extends RefCounted
## Reads and writes whole files. Godot reports no full disk, so only a file that was read back counts as
## written.
##
## A file's content is its bytes, or null if there is no such file.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

const PRIVATE_FOLDER := "res://.hybrid/"

static var _uid := RegEx.create_from_string(r' uid="[^"]*"')


static func read(path: String) -> Variant:
	if not FileAccess.file_exists(path):
		return null
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null:
		return HyProblem.report("%s cannot be read: %s." % [path, error_string(FileAccess.get_open_error())])
	return file.get_buffer(file.get_length())


static func text_of(content: Variant) -> String:
	return content.get_string_from_utf8() if content and 0 not in content else ""


## The text as bytes, with the byte order mark that `content` has. Reading drops that.
static func like(content: Variant, text: String) -> PackedByteArray:
	var mark := PackedByteArray([0xEF, 0xBB, 0xBF])
	return (mark if content and content.slice(0, 3) == mark else PackedByteArray()) + text.to_utf8_buffer()


static func same(one: Variant, other: Variant) -> bool:
	return typeof(one) == typeof(other) and one == other


## Writes a file that nothing else reads yet.
static func store(path: String, bytes: PackedByteArray) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE_READ)  # WRITE would go by way of a file of Godot's own
	if file == null:
		return false
	file.store_buffer(bytes)
	file.close()
	return FileAccess.get_file_as_bytes(path) == bytes


## Gives the file that content in one step, or leaves it as it is.
static func put(path: String, content: Variant) -> bool:
	if content == null:
		return not FileAccess.file_exists(path) or DirAccess.remove_absolute(path) == OK
	var draft := draft_of(path)
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	if store(draft, content):
		copy_permissions(path, draft)
		if DirAccess.rename_absolute(draft, path) == OK:
			return true
	put(draft, null)
	return false


## Beside the file, so that it is on the same disk, and has the same folder's access rights.
static func draft_of(path: String) -> String:
	return path.get_base_dir().path_join(".hybrid-draft")


static func copy_permissions(from: String, to: String) -> void:
	if FileAccess.file_exists(from) and not OS.has_feature("windows"):
		FileAccess.set_unix_permissions(to, FileAccess.get_unix_permissions(from))


static func is_read_only(path: String) -> bool:
	if not FileAccess.file_exists(path):
		return false
	if OS.has_feature("windows"):
		return FileAccess.get_read_only_attribute(path)
	return not FileAccess.get_unix_permissions(path) & FileAccess.UNIX_WRITE_OWNER


## What Godot would write if it saved the resource at `path`, with that file's uid and ids.
static func serialized(resource: Resource, path: String) -> PackedByteArray:
	var draft := scratch_for(path)
	var uid := ResourceLoader.get_resource_uid(path) if FileAccess.file_exists(path) else -1
	if uid == ResourceUID.INVALID_ID:
		uid = ResourceUID.create_id_for_path(path)
	var is_text := path.get_extension() in ["tscn", "tres"]
	var flags := ResourceSaver.FLAG_NONE if is_text else ResourceSaver.FLAG_COMPRESS
	_copy_ids(path, draft)
	# Given a path of the system, the editor is not told of the save.
	var error := ResourceSaver.save(resource, ProjectSettings.globalize_path(draft), flags)
	if error == OK and not is_text:
		error = ResourceSaver.set_uid(draft, uid)
	var bytes := FileAccess.get_file_as_bytes(draft) if error == OK else PackedByteArray()
	if bytes and _can_grow(draft):
		_copy_ids(draft, path)
		if is_text:
			var text := _uid.sub(bytes.get_string_from_utf8(), ' uid="%s"' % ResourceUID.id_to_text(uid))
			bytes = text.to_utf8_buffer()
	else:
		bytes.clear()
		HyProblem.report("Godot could not save %s. The disk may be full." % path)
	put(draft, null)
	return bytes


## A file outside the project's own that stands for `path` while Godot reads or writes it.
static func scratch_for(path: String) -> String:
	return "%sscratch-%s.%s" % [PRIVATE_FOLDER, path.md5_text(), path.get_extension()]


## A file that was cut short for want of room has no room for another byte either.
static func _can_grow(path: String) -> bool:
	var size := FileAccess.get_size(path)
	var file := FileAccess.open(path, FileAccess.READ_WRITE)
	if file:
		file.seek_end()
		file.store_8(0)
		file.close()
	return FileAccess.get_size(path) > size


## Godot remembers by what id each file calls the files that it uses, so that a save changes few lines.
static func _copy_ids(from: String, to: String) -> void:
	if not FileAccess.file_exists(from):
		return
	for dependency: String in ResourceLoader.get_dependencies(from):
		var used := Resource.new()
		used.set_path_cache(dependency.substr(dependency.rfind("res://")))
		if used.get_id_for_path(from):
			used.set_id_for_path(to, used.get_id_for_path(from))
