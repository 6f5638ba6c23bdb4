@tool
extends RefCounted
## Makes the editor agree with files that a script, an Undo or another program has changed.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyBuffers := preload("buffers.gd")
const HyChecks := preload("checks.gd")
const HyDisk := preload("disk.gd")
const HyExports := preload("exports.gd")
const HyFiles := preload("../values/files.gd")
const HyIndex := preload("index.gd")
const HyJournal := preload("journal.gd")
const HyProblem := preload("../problem.gd")
const HyResources := preload("resources.gd")
const HySettings := preload("settings.gd")
const HyTabs := preload("tabs.gd")

const SIDECARS: PackedStringArray = ["uid", "import"]
## Past this many files, one scan of the project is quicker than telling the editor of each.
const MANY := 100

## The hash of each file that Hybrid has changed, as the editor has it. The next look at the disk finds it
## again.
static var _agreed: Dictionary[String, String] = {}
## The files that unsaved work in the editor has kept it from following.
static var _behind: Dictionary[String, bool] = {}

var _filesystem := EditorInterface.get_resource_filesystem()
var _loadable := ResourceLoader.get_recognized_extensions_for_type("")
var _paths: Array[String] = []
var _is_own: bool
var _journal: HyJournal


## Takes back what an editor that died has left, and tries again to follow the files that it could not.
static func catch_up(recovered := PackedStringArray()) -> void:
	recovered.append_array(HyJournal.recover())
	if recovered:
		HyProblem.note("A script was cut short earlier, so these were put back: %s." % ", ".join(recovered))
		await follow(recovered)
	# A file that came and went between two looks at the disk is in neither.
	var gone := _agreed.keys().filter(
		func(path: String) -> bool: return _agreed[path] != "" and not FileAccess.file_exists(path)
	)
	if gone or _behind:
		await take_in(gone, false)


## For the files that other programs have changed. With `scan`, others may have gone.
static func take_in(paths: PackedStringArray, scan: bool) -> void:
	var refresh := new()
	for path: String in Array(paths) + _behind.keys():
		if path not in _agreed or _agreed[path] != FileAccess.get_sha256(path):
			refresh._paths.append(path)
		_agreed.erase(path)
	_behind.clear()
	if refresh._paths or scan:
		await refresh._run(scan or refresh._paths.size() > MANY)


## For the files that Hybrid has changed. What an import writes goes into the journal, if there is one.
static func follow(paths: Array, journal: HyJournal = null) -> void:
	var refresh := new()
	refresh._paths.assign(paths)
	refresh._is_own = true
	refresh._journal = journal
	await refresh._run(false)
	paths.map(agree)


## The editor holds what the file holds.
static func agree(path: String) -> void:
	_agreed[path] = FileAccess.get_sha256(path)


## The scripts that use the file, and those that inherit from them.
static func scripts_using(path: String) -> Array[String]:
	var scripts: Array[String] = []
	var bases: Array[String] = [path]
	while bases:
		var base: String = bases.pop_back()
		for user: String in HyIndex.users_of(base):
			if user.get_extension() != "gd" or user in scripts:
				continue
			var loaded := ResourceLoader.get_cached_ref(user) as Script
			var parent := loaded.get_base_script() if loaded else null
			if base == path or (parent and parent.resource_path == base):
				scripts.append(user)
				bases.append(user)
	return scripts


func _run(scan: bool) -> void:
	for root: Node in EditorInterface.get_open_scene_roots():
		if root.scene_file_path and not FileAccess.file_exists(root.scene_file_path):
			HyTabs.note_orphan(root)
	await _scanned()
	var front := HyTabs.front()
	var scripts := _affected_scripts()
	var exports := HyExports.new(scripts.keys())
	_mark_holders()
	var autoloads: Array = HySettings.apply() if HySettings.PATH in _paths else []
	if scan:
		_filesystem.scan_sources()
		await _scanned()
	_list(scan)
	await _import()
	scripts.merge(_affected_scripts())
	for name: String in autoloads:
		for user: String in HyIndex.users_of_name(name):
			scripts[user] = true
	_compile(scripts.keys())
	HySettings.make_autoloads()
	exports.restore()
	_follow_buffers()
	_reload_resources(scripts.keys())
	await _follow_tabs()
	if HyTabs.root_of(front) and front:
		await HyTabs.show(front)


func _scanned() -> void:
	# A full scan's findings are taken over a frame after it has ended, and their imports run frames of their
	# own.
	var quiet_frames := 0 if _filesystem.is_scanning() else 2
	while quiet_frames < 2:
		HyProblem.progress("Godot is looking through the project's files")
		await HyTabs.next_frame()
		quiet_frames = 0 if _filesystem.is_scanning() or HyTabs.shows_progress() else quiet_frames + 1


func _affected_scripts() -> Dictionary[String, bool]:
	var scripts: Dictionary[String, bool] = {}
	for path: String in _paths:
		# A script depends on the content of scripts, and on whether other files are there.
		var is_listed := _filesystem.get_file_type(path) != ""
		if path.get_extension() == "gd":
			scripts[path] = true
		elif path.get_extension() not in _loadable or (is_listed and FileAccess.file_exists(path)):
			continue
		for user: String in scripts_using(path):
			scripts[user] = true
	return scripts


func _mark_holders() -> void:
	for path: String in _paths:
		if path.get_extension() in HyFiles.SCENES and FileAccess.file_exists(path):
			for root: Node in HyTabs.holders(path):
				HyTabs.stale[root.scene_file_path] = true


## Tells the FileSystem dock, which also registers classes and uids. Removals come first, since a moved file
## keeps its uid.
func _list(is_scanned: bool) -> void:
	var texts: String = EditorInterface.get_editor_settings().get_setting(
		"docks/filesystem/textfile_extensions"
	)
	var gone := _paths.filter(func(path: String) -> bool: return not FileAccess.file_exists(path))
	for path: String in gone + _paths.filter(FileAccess.file_exists):
		var extension := path.get_extension().to_lower()
		var is_known := is_scanned and extension != "gd" and _filesystem.get_file_type(path) != ""
		if (
			(extension in _loadable or extension in texts.split(","))
			and not is_known
			and not is_ignored(path)
		):
			var sidecars := {}
			for ending: String in SIDECARS if not FileAccess.file_exists(path) else PackedStringArray():
				sidecars[path + "." + ending] = HyDisk.read(path + "." + ending)
			_filesystem.update_file(path)
			for sidecar: String in sidecars:  # the editor deletes those of a file that has gone
				HyDisk.put(sidecar, sidecars[sidecar])
	for path: String in _paths:
		if not is_ignored(path):
			HyIndex.update(path)


func _import() -> void:
	var sources := PackedStringArray()
	for path: String in _paths:
		var source := path.trim_suffix(".import")
		if source not in sources and _needs_import(source, source != path):
			sources.append(source)
	var options := Array(sources).map(func(source: String) -> String: return source + ".import")
	if _journal:
		await _journal.watch(options, _scan_and_import.bind(sources))
	else:
		await _scan_and_import(sources)
	options.map(agree)


## The editor learns of a new folder only by a scan. The quick one goes by the times of folders, in seconds.
func _scan_and_import(sources: PackedStringArray) -> void:
	var is_in_new_folder := func(path: String) -> bool:
		var is_known := _filesystem.get_filesystem_path(path.get_base_dir()) != null
		return not is_known and FileAccess.file_exists(path) and not is_ignored(path)
	var unlisted := _paths.filter(is_in_new_folder)
	HyTabs.acting = true
	for scan: Callable in [_filesystem.scan_sources, _filesystem.scan]:
		if unlisted.any(is_in_new_folder):
			scan.call()
			await _scanned()
	var due := Array(sources).filter(
		func(source: String) -> bool: return unlisted.is_empty() or _needs_import(source, true)
	)
	if due:
		HyProblem.progress("Importing %s" % ", ".join(due.slice(0, 3)))
		await HyTabs.next_frame()
		_filesystem.reimport_files(due)
	HyTabs.acting = false


func _needs_import(source: String, has_new_options: bool) -> bool:
	var extension := source.get_extension().to_lower()
	if extension not in _loadable or not FileAccess.file_exists(source) or is_ignored(source):
		return false
	if not FileAccess.file_exists(source + ".import"):
		return (
			extension not in HyIndex.TEXTS
			and extension not in HyIndex.BINARIES
			and not ResourceLoader.exists(source)
		)
	var sums := ConfigFile.new()
	var record := "res://.godot/imported/%s-%s.md5" % [source.get_file(), source.md5_text()]
	if sums.load(record) != OK or sums.get_value("", "source_md5", "") != FileAccess.get_md5(source):
		return true
	return (
		has_new_options
		and (
			_is_own or FileAccess.get_modified_time(source + ".import") > FileAccess.get_modified_time(record)
		)
	)


## Bases come before the scripts that inherit from them. One that fails gets another try once others have
## passed.
func _compile(paths: Array) -> void:
	var due := paths.filter(
		func(path: String) -> bool: return FileAccess.file_exists(path) and not is_ignored(path)
	)
	if not _is_own:
		due = due.filter(ResourceLoader.has_cached)
	for path: String in paths:
		HyChecks.compiled.erase(path)
	due.sort_custom(func(one: String, other: String) -> bool: return _depth(one) < _depth(other))
	while due:
		HyProblem.progress("Compiling scripts")
		var failed := due.filter(func(path: String) -> bool: return not HyChecks.compile(path).is_empty())
		due = failed if failed.size() < due.size() else []


func _follow_buffers() -> void:
	var tabs := HyBuffers.by_path()
	for path: String in _paths:
		if path in tabs and FileAccess.file_exists(path) and not HyBuffers.is_unsaved(tabs[path]):
			HyBuffers.follow(tabs[path], path)


func _reload_resources(scripts: Array) -> void:
	var paths := _paths.duplicate()
	for script: String in scripts:  # such a resource has lost the values of variables that were gone for a while
		paths.append_array(
			HyIndex.users_of(script).filter(func(user: String) -> bool: return user.ends_with(".tres"))
		)
	for path: String in paths:
		var loaded := ResourceLoader.get_cached_ref(path)
		if loaded == null or loaded is Script or not FileAccess.file_exists(path):
			continue
		if not (_is_own and path in _paths) and HyResources.has_unsaved_work(loaded):
			_behind[path] = true
			HyProblem.note(
				"%s has unsaved changes in the editor, so it was not read from its file again." % path
			)
		elif not FileAccess.file_exists(path + ".import"):
			HyResources.follow(path)


func _follow_tabs() -> void:
	for path: String in _paths:
		var root := HyTabs.root_of(path)
		if root == null:
			continue
		if HyTabs.seen.get(path) == FileAccess.get_sha256(path) and not HyTabs.is_clean_orphan(root):
			continue
		if _is_own and not FileAccess.file_exists(path) and not HyTabs.is_unsaved(root):
			await HyTabs.close(path)
		elif HyTabs.is_unsaved(root) or not FileAccess.file_exists(path) or not await HyTabs.read_again(path):
			_behind[path] = true


static func _depth(path: String) -> int:
	var script := ResourceLoader.get_cached_ref(path) as Script
	var depth := 0 if script else MANY
	while script:
		script = script.get_base_script()
		depth += 1
	return depth


static func is_ignored(path: String) -> bool:
	var folder := path.get_base_dir()
	while folder != "res://":
		if FileAccess.file_exists(folder + "/.gdignore") or FileAccess.file_exists(folder + "/project.godot"):
			return true
		folder = folder.get_base_dir()
	return "/." in path
