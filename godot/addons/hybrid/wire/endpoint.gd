@tool
extends RefCounted
## `.hybrid/editor.json` in the project: the port and the secret, for the user's eyes only.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const FOLDER := "res://.hybrid"
const PATH := FOLDER + "/editor.json"
const MOST_ATTEMPTS := 50
const OWNER_ONLY := FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER
## Full access for the owner and for administrators, and none that is inherited.
const OWNER_ACL: PackedStringArray = [
	"/inheritance:r", "/grant:r", "*S-1-3-4:(OI)(CI)F", "*S-1-5-32-544:(OI)(CI)F"
]

var _text: String


func _init(protocol: int, port: int, secret: String) -> void:
	_text = JSON.stringify({"protocol": protocol, "port": port, "secret": secret})


## The folder is made private first, and nobody sees the file half written.
func write() -> bool:
	var draft := "%s.%d" % [PATH, OS.get_process_id()]
	return (
		DirAccess.make_dir_recursive_absolute(FOLDER) == OK
		and _keep_to_owner(FOLDER, OWNER_ONLY | FileAccess.UNIX_EXECUTE_OWNER)
		and _store(FOLDER + "/.gitignore", "*\n")
		and _store(draft, _text)
		and (OS.has_feature("windows") or _keep_to_owner(draft, OWNER_ONLY))
		and _put_in_place(draft)
	)


## Another Godot on the same project, such as an export, takes the file over and removes it as it ends.
func restore() -> bool:
	return FileAccess.file_exists(PATH) or write()


func remove() -> void:
	if FileAccess.file_exists(PATH) and FileAccess.get_file_as_string(PATH) == _text:
		DirAccess.remove_absolute(PATH)


## Windows refuses this while a client, which waits for the editor to return, has the old file open.
static func _put_in_place(draft: String) -> bool:
	for _attempt: int in MOST_ATTEMPTS:
		if DirAccess.rename_absolute(draft, PATH) == OK:
			return true
		OS.delay_msec(20)
	DirAccess.remove_absolute(draft)
	return false


static func _store(path: String, text: String) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	return file != null and file.store_string(text)


static func _keep_to_owner(path: String, mode: int) -> bool:
	var native := ProjectSettings.globalize_path(path)
	if OS.has_feature("windows"):
		return OS.execute("icacls", PackedStringArray([native]) + OWNER_ACL) == 0
	return FileAccess.set_unix_permissions(native, mode) == OK
