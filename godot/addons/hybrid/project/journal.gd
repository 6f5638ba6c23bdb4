@tool
extends RefCounted
## Changes files, and first puts on disk what it takes to change them back. `hybrid/changes/journal.py`
## describes the format, and reads it too.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyProblem := preload("../problem.gd")

const FOLDER := HyDisk.PRIVATE_FOLDER + "journal/"
const VERSION := 1
const HEAD := "journal.json"


class HyWrite:
	var path: String
	var before: Variant
	var after: Variant
	## Godot is writing the file, so whatever it holds is the script's doing.
	var is_open := false
	## The folders that were made for it, innermost first.
	var folders: Array


var writes: Array[HyWrite] = []
## Where the journal is, once there is one.
var folder := ""

## It accepts nobody. That the port is taken shows to other programs that the journal's owner is alive.
var _lock := TCPServer.new()


## Takes back what editors that died have left, and returns those files.
static func recover() -> PackedStringArray:
	var paths := PackedStringArray()
	for name: String in (
		DirAccess.get_directories_at(FOLDER) if DirAccess.dir_exists_absolute(FOLDER) else PackedStringArray()
	):
		var journal := new()
		if journal._lock.listen(name.get_slice("-", 0).to_int(), "127.0.0.1") == OK:
			journal.folder = FOLDER + name + "/"
			if journal._read():
				paths.append_array(journal.take_back(0))
				journal.end(journal.writes.is_empty())
	return paths


func put(path: String, content: Variant) -> bool:
	var before: Variant = HyDisk.read(path)
	if HyProblem.text or HyDisk.same(before, content):
		return HyProblem.text.is_empty()
	if _log(path, before, content, false) and HyDisk.put(path, content):
		return true
	HyProblem.report("%s cannot be written. The disk may be full, or the folder read-only." % path)
	return false


## Lets Godot write these files in `action`, and logs what it does to them and adds beside them.
func watch(paths: PackedStringArray, action: Callable) -> void:
	var first := writes.size()
	var listed: Dictionary[String, PackedStringArray] = {}
	for path: String in paths:
		listed[path.get_base_dir()] = DirAccess.get_files_at(path.get_base_dir())
		if not _log(path, HyDisk.read(path), null, true):
			HyProblem.report("%s cannot be written. The disk may be full." % path)
			return
	await action.call()
	for number: int in range(first, writes.size()):
		writes[number].after = HyDisk.read(writes[number].path)
		writes[number].is_open = false
		_store(number)
	# An import names the files that it extracts after their source. Others are not its doing.
	for path: String in paths:
		var stem := path.get_file().get_slice(".", 0)
		for name: String in DirAccess.get_files_at(path.get_base_dir()):
			var made := path.get_base_dir().path_join(name)
			if name.begins_with(stem) and name not in listed[path.get_base_dir()] and made not in paths:
				_log(made, null, HyDisk.read(made), false)


## The content of each file before the write numbered `first`, and now, if they differ.
func net(first := 0) -> Dictionary[String, Array]:
	var sides: Dictionary[String, Array] = {}
	for write: HyWrite in writes.slice(first):
		sides.get_or_add(write.path, [write.before, null])[1] = write.after
	for path: String in sides.keys():
		if HyDisk.same(sides[path][0], sides[path][1]):
			sides.erase(path)
	return sides


## Undoes the writes from `first` on, and returns their files. It stops at one that it cannot undo.
func take_back(first: int) -> PackedStringArray:
	var paths: Dictionary[String, bool] = {}
	var left: Dictionary[String, bool] = {}
	while writes.size() > first:
		var write := writes[-1]
		var name := folder + str(writes.size() - 1)
		var now: Variant = HyDisk.read(write.path)
		# Windows renames in two steps, and between them there is only the draft.
		var is_between := now == null and FileAccess.file_exists(HyDisk.draft_of(write.path))
		if write.path in left or HyDisk.same(now, write.before):
			pass
		elif not (write.is_open or is_between or HyDisk.same(now, write.after)):
			left[write.path] = true
			HyProblem.note(
				"%s was changed by someone else after the script, so it was left alone." % write.path
			)
		elif not (HyDisk.put(write.path, write.before) or _move_back(name + ".before", write)):
			HyProblem.report(
				"%s could not be put back. Hybrid tries again before the next script." % write.path
			)
			break
		HyDisk.put(HyDisk.draft_of(write.path), null)
		for made: String in write.folders:
			DirAccess.remove_absolute(made)  # only if it is empty
		for ending: String in [".json", ".before", ".after"]:
			HyDisk.put(name + ending, null)
		paths[write.path] = true
		writes.pop_back()
	return PackedStringArray(paths.keys())


## With `is_final`, the files stay as they are. Otherwise the journal is left for `recover`.
func end(is_final := true) -> void:
	if folder and is_final:
		HyDisk.put(folder + HEAD, null)
		for name: String in DirAccess.get_files_at(folder):
			HyDisk.put(folder + name, null)
		DirAccess.remove_absolute(folder)
	_lock.stop()
	writes = []
	folder = ""


func _log(path: String, before: Variant, after: Variant, is_open: bool) -> bool:
	var write := HyWrite.new()
	write.path = path
	write.before = before
	write.after = after
	write.is_open = is_open
	var parent := path.get_base_dir()
	while not DirAccess.dir_exists_absolute(parent):
		write.folders.append(parent)
		parent = parent.get_base_dir()
	writes.append(write)
	if _begin() and _store(writes.size() - 1):
		return true
	writes.pop_back()
	return false


func _begin() -> bool:
	if folder.is_empty() and (_lock.is_listening() or _lock.listen(0, "127.0.0.1") == OK):
		var place := "%s%d-%d/" % [FOLDER, _lock.get_local_port(), Time.get_unix_time_from_system() * 1000]
		if HyDisk.put(place + HEAD, JSON.stringify({"version": VERSION}).to_utf8_buffer()):
			folder = place
	return folder != ""


func _store(number: int) -> bool:
	var write := writes[number]
	var name := folder + str(number)
	var entry := {"path": write.path, "is_open": write.is_open, "folders": write.folders}
	for side: String in ["before", "after"]:
		entry[side] = write.get(side) != null
		if entry[side] and not HyDisk.put("%s.%s" % [name, side], write.get(side)):
			return false
	if write.before != null:
		HyDisk.copy_permissions(write.path, name + ".before")
	return HyDisk.put(name + ".json", JSON.stringify(entry).to_utf8_buffer())


## Returns false for a journal of another version.
func _read() -> bool:
	if not FileAccess.file_exists(folder + HEAD):
		return true
	if JSON.parse_string(FileAccess.get_file_as_string(folder + HEAD)) != {"version": float(VERSION)}:
		return false
	while FileAccess.file_exists("%s%d.json" % [folder, writes.size()]):
		var name := folder + str(writes.size())
		var entry: Variant = JSON.parse_string(FileAccess.get_file_as_string(name + ".json"))
		if entry is not Dictionary:
			return false
		var write := HyWrite.new()
		write.path = entry["path"]
		write.is_open = entry["is_open"]
		write.folders = entry["folders"]
		write.before = HyDisk.read(name + ".before") if entry["before"] else null
		write.after = HyDisk.read(name + ".after") if entry["after"] else null
		# A recovery that was cut short may have moved the old bytes back already.
		if entry["before"] and write.before == null:
			write.before = HyDisk.read(write.path)
		writes.append(write)
	return true


## This needs no room on the disk.
static func _move_back(copy: String, write: HyWrite) -> bool:
	return write.before != null and DirAccess.rename_absolute(copy, write.path) == OK
