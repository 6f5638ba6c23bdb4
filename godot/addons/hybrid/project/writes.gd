@tool
extends RefCounted
## One script's changes to files. Each is on disk at once, and the editor catches up in `settle`. So files
## that depend on each other can be written in any order.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

## An open scene may be about to get a new root, since the file at that path is about to change.
signal scene_file_changing(path: String)

const HyBuffers := preload("buffers.gd")
const HyChecks := preload("checks.gd")
const HyCode := preload("code.gd")
const HyDisk := preload("disk.gd")
const HyFiles := preload("../values/files.gd")
const HyIndex := preload("index.gd")
const HyJournal := preload("journal.gd")
const HyProblem := preload("../problem.gd")
const HyRefresh := preload("refresh.gd")
const HyResources := preload("resources.gd")
const HySettings := preload("settings.gd")
const HyTabs := preload("tabs.gd")

const MOST_BYTES := 32 << 20
## Coding agents obey these.
const INSTRUCTIONS: PackedStringArray = [
	"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "skill.md"
]
const WITH_UID: PackedStringArray = ["gd", "cs", "gdshader", "gdshaderinc", "gdextension"]

var journal := HyJournal.new()
## Further files and folders that this script may not change, by their paths from the project's top.
var protected := PackedStringArray()
## The scripts and settings whose text the script has made. It fails if it leaves one newly broken.
var composed: Dictionary[String, bool] = {}

var _pending: Dictionary[String, bool] = {}
## The hash of each file as the script last read or wrote it.
var _seen: Dictionary[String, String] = {}
## The problems that each file had before the script changed it, or a file that it uses.
var _known: Dictionary[String, PackedStringArray] = {}
## The resources that the script may edit, each with whether its file lacks some of those edits.
var _edited: Dictionary[Resource, bool] = {}


func read(path: String) -> Variant:
	if FileAccess.file_exists(path) and FileAccess.get_size(path) > MOST_BYTES:
		return HyProblem.report("%s is larger than %s." % [path, String.humanize_size(MOST_BYTES)])
	_seen[path] = FileAccess.get_sha256(path)
	return HyDisk.read(path)


## Whether the file is the script's to change. It reports why not.
func may_write(path: String) -> bool:
	var reason := _refusal(path)
	if reason:
		HyProblem.report(reason)
	return HyProblem.text.is_empty()


## Writes files, or deletes those whose content is null. A new script gets its `.uid` file.
func write(contents: Dictionary) -> bool:
	var risky := {}
	var reasons := PackedStringArray()
	for path: String in contents:
		if contents[path] != null and contents[path].size() > MOST_BYTES:
			HyProblem.report("%s would be larger than %s." % [path, String.humanize_size(MOST_BYTES)])
		if not may_write(path) or not _leaves_editor_whole(path, contents[path]):
			return false
		var before: Variant = HyDisk.read(path)
		var reason := (
			""
			if HyDisk.same(before, contents[path])
			else HyCode.why_irreversible(path, before, contents[path])
		)
		if reason:
			risky[path] = contents[path]
			reasons.append(reason)
	if reasons and not HyProblem.has_leave(" ".join(reasons), risky):
		return false
	for path: String in contents:
		if path.get_extension() not in HyRefresh.SIDECARS:
			expect_change([path] + HyIndex.users_of(path) + HyRefresh.scripts_using(path))
	for path: String in contents:
		var uid := path + ".uid"
		if path.get_extension() in WITH_UID and contents[path] != null and uid not in contents:
			if not FileAccess.file_exists(uid) and not HyRefresh.is_ignored(path):
				_put(uid, (ResourceUID.id_to_text(ResourceUID.create_id()) + "\n").to_utf8_buffer())
		_pending[path] = true
		if not _put(path, contents[path]):
			return false
	return true


## Writes text that the script itself has made.
func compose(path: String, content: PackedByteArray) -> void:
	if write({path: content}) and path.get_extension() in ["gd", "godot"]:
		composed[path] = true


## Writes a resource that the script has made.
func save(resource: Resource, path: String) -> bool:
	var content := HyDisk.serialized(resource, path)
	return not content.is_empty() and write({path: content})


## Writes what the editor holds already, which brings in no new code.
func put_saved(resource: Resource, path: String) -> bool:
	var is_shader := resource is Shader and path.get_extension() == "gdshader"
	var content: PackedByteArray = (
		resource.code.to_utf8_buffer() if is_shader else HyDisk.serialized(resource, path)
	)
	if HyProblem.text or not may_write(path):
		return false
	if resource is not PackedScene:
		expect_change([path])
	if not _put(path, content):
		return false
	HyResources.mark_saved(resource)
	EditorInterface.get_resource_filesystem().update_file(path)
	HyRefresh.agree(path)
	return true


## Call this before changing a resource that has a file of its own, and `save_later` afterwards.
func may_edit(resource: Resource) -> bool:
	var path := resource.resource_path
	if resource in _edited:
		return true
	if HyResources.is_current(path) and may_write(path) and _leaves_editor_whole(path, PackedByteArray()):
		_seen[path] = FileAccess.get_sha256(path)
		_edited[resource] = false
	return resource in _edited


func save_later(resource: Resource) -> void:
	_edited[resource] = true


func save_edited() -> void:
	for resource: Resource in _edited:
		if _edited[resource] and put_saved(resource, resource.resource_path):
			_edited[resource] = false


func settle() -> void:
	if _pending:
		var paths := _pending.keys()
		_pending.clear()
		await HyRefresh.follow(paths, journal)


## Has the editor read the file again at the next `settle`.
func reload(path: String) -> void:
	_pending[path] = true


## Takes note of the problems that these files have, ahead of a change that may give them more.
func expect_change(paths: Array) -> void:
	for path: String in paths:
		if path not in _known and not HyRefresh.is_ignored(path):
			_known[path] = HyChecks.of_file(path)


## The problems that the files have now, and did not have before, by file.
func new_problems() -> Dictionary[String, PackedStringArray]:
	var problems: Dictionary[String, PackedStringArray] = {}
	for path: String in _known:
		HyProblem.progress("Checking " + path)
		problems[path] = HyChecks.beyond(HyChecks.of_file(path), _known[path])
	return problems


func was_sound(path: String) -> bool:
	return _known.get(path, []).is_empty()


## Takes back the writes from `first` on. The editor catches up at the next `settle`.
func take_back(first: int) -> void:
	for path: String in journal.take_back(first):
		_pending[path] = true
		_seen.erase(path)
		HyIndex.update(path)


func forget_edits() -> void:
	for resource: Resource in _edited:
		if _edited[resource]:
			_pending[resource.resource_path] = true
	_edited.clear()


func _put(path: String, content: Variant) -> bool:
	if path.get_extension() in HyFiles.SCENES:
		scene_file_changing.emit(path)
	if not journal.put(path, content):
		return false
	_seen[path] = FileAccess.get_sha256(path)
	if content != null and not HyRefresh.is_ignored(path):
		HyIndex.update(path)
	return true


func _refusal(path: String) -> String:
	var lower := path.to_lower()
	if lower.begins_with(HyFiles.PLUGIN_FOLDER):
		return "Scripts cannot change Hybrid's own plug-in."
	if lower.get_file() in INSTRUCTIONS:
		return "%s instructs coding agents, so scripts cannot change it." % path
	for place: String in protected:
		if (lower + "/").begins_with("res://%s/" % place.to_lower()):
			return "Scripts cannot change %s, since Hybrid itself uses %s." % [path, place]
	var fault := ""
	if DirAccess.dir_exists_absolute(path):
		fault = "is a folder"
	elif FileAccess.file_exists(path) and FileAccess.get_size(path) > MOST_BYTES:
		fault = "is larger than %s, so a change could not be taken back" % String.humanize_size(MOST_BYTES)
	elif HyDisk.is_read_only(path):
		fault = "is read-only"
	elif path in _seen and _seen[path] != FileAccess.get_sha256(path):
		fault = "was changed by another program while the script ran. Read it again"
	return "%s %s." % [path, fault] if fault else ""


## Whether the editor can follow that write, and lose nothing.
func _leaves_editor_whole(path: String, content: Variant) -> bool:
	var root := HyTabs.root_of(path)
	var loaded := ResourceLoader.get_cached_ref(path)
	var is_own := loaded in _edited or path in _pending
	if root and HyTabs.is_unsaved(root):
		HyProblem.report(
			"%s is open with unsaved changes, which would be lost. Call save_scene first." % path
		)
	elif path in HyBuffers.unsaved() or (not is_own and HyResources.has_unsaved_work(loaded)):
		HyProblem.report(
			"The user has unsaved changes to %s in Godot. Ask them to save or discard those." % path
		)
	elif path.to_lower() == HySettings.PATH:
		var values: Variant = HySettings.parsed(HyDisk.text_of(content))
		var plugin := HyFiles.PLUGIN_FOLDER + "plugin.cfg"
		if values == null and HySettings.parsed(FileAccess.get_file_as_string(path)) == null:
			HyProblem.report("%s is damaged already, perhaps by a merge. Mend its text first." % path)
		elif values == null or path != HySettings.PATH:
			HyProblem.report("Godot could not open the project after that change to %s." % path)
		elif plugin not in str(values.get("editor_plugins/enabled")):
			HyProblem.report("Scripts cannot turn Hybrid's own plug-in off.")
	return HyProblem.text.is_empty()
