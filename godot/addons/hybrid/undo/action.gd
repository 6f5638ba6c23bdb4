@tool
extends RefCounted
## A script that was kept, as the editor's history has it. It is in the history of each scene that it changed,
## and the first Undo in any of them takes all of it back.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("../project/disk.gd")
const HyFiles := preload("../values/files.gd")
const HyJournal := preload("../project/journal.gd")
const HyProblem := preload("../problem.gd")
const HyRefresh := preload("../project/refresh.gd")
const HyResources := preload("../project/resources.gd")
const HySceneChange := preload("scene_change.gd")
const HyTabs := preload("../project/tabs.gd")

## How many Undos and Redos the editor is still following. No script starts meanwhile.
static var busy := 0
static var _turn := 0

var _changes: Array[HySceneChange]
## Each file's content before and after.
var _files: Dictionary[String, Array]
var _folders: Array
## For each scene that may get a new root: its text before and after, and as the last Undo or Redo left it.
var _texts: Dictionary[HySceneChange, Array] = {}
## Each scene's path and its file's hash, before and after.
var _names: Dictionary[HySceneChange, Array] = {}
var _is_done := true


func _init(changes: Array[HySceneChange], journal: HyJournal) -> void:
	_changes = changes
	_files = journal.net()
	for write: HyJournal.HyWrite in journal.writes:
		_folders = write.folders + _folders
	for change: HySceneChange in changes:
		_names[change] = [
			[change.first_path, change.first_seen], [change.path, HyTabs.seen.get(change.path, "")]
		]
		if change.text_before or _is_new(change):
			var text := HyTabs.text_of(change.edit.root)
			_texts[change] = [change.text_before, text, text]


## Shows the user what there is to say of work for which no script is waiting.
static func warn_user() -> void:
	for remark: String in HyProblem.notes + PackedStringArray([HyProblem.text] if HyProblem.text else []):
		push_warning(HyResources.TITLE + remark)
		EditorInterface.get_editor_toaster().push_toast(
			HyResources.TITLE + remark, EditorToaster.SEVERITY_WARNING
		)


func register(summary: String) -> void:
	var is_in_front := false
	for change: HySceneChange in _changes:
		var context: Object = change.edit.root
		is_in_front = is_in_front or context.is_inside_tree()
		if not context.is_inside_tree():
			context = HyTabs.history_context(change.path)
		_add(summary, context, change.is_unsaved())
	# The history that all scenes share also outlasts a tab that is closed or built anew.
	if _files and (_texts or not is_in_front):
		_add(summary, self, false)


func undo() -> void:
	await _go(false)


func redo() -> void:
	await _go(true)


func _add(summary: String, context: Object, marks_unsaved: bool) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	HyTabs.acting = true
	history.create_action(HyResources.TITLE + summary, UndoRedo.MERGE_DISABLE, context, false, marks_unsaved)
	history.add_do_method(self, "redo")
	history.add_undo_method(self, "undo")
	history.commit_action(false)
	HyTabs.acting = false


func _go(forward: bool) -> void:
	if _is_done == forward:
		return
	_is_done = forward
	var turn := _turn + busy
	busy += 1
	while _turn < turn:
		await HyTabs.next_frame()
	await _apply(forward)
	busy -= 1
	_turn += 1


func _apply(forward: bool) -> void:
	var by_text := _changes.filter(
		func(change: HySceneChange) -> bool: return change.is_whole or not change.is_live()
	)
	var untouched := _texts.keys().filter(_is_as_left) if _files or by_text else []
	var by_steps := _changes.filter(func(change: HySceneChange) -> bool: return change not in by_text)
	# Steps need the scripts and scenes that the script had written. Saves alone need no wait.
	var waits := (
		forward and _files.keys().any(func(path: String) -> bool: return path.get_extension() == "gd")
	)
	if not waits:
		_play(by_steps, forward)
	if _files.is_empty() and by_text.is_empty():
		for change: HySceneChange in _texts:
			_texts[change][2] = _texts[change][int(forward)]
		return
	HyProblem.begin()
	var paths := _put_files(forward)
	for change: HySceneChange in _changes:
		change.rename.callv(_names[change][int(forward)])
	await HyTabs.next_frame()
	var front := HyTabs.front()
	for change: HySceneChange in untouched:
		if _is_new(change) and not FileAccess.file_exists(change.path):
			await HyTabs.close(change.path)
	await HyRefresh.follow(paths)
	if waits:
		_play(by_steps, forward)
	for change: HySceneChange in _changes:
		await _follow_tab(
			change, forward, change in by_text or (waits and not change.is_live()), change in untouched
		)
	if HyTabs.root_of(front):
		await HyTabs.show(front)
	warn_user()


## All the files change, or none. Returns those that have.
func _put_files(forward: bool) -> Array:
	var journal := HyJournal.new()
	for path: String in _files:
		var now: Variant = HyDisk.read(path)
		if HyDisk.same(now, _files[path][int(not forward)]):
			journal.put(path, _files[path][int(forward)])
		elif not HyDisk.same(now, _files[path][int(forward)]):
			HyProblem.note("%s has been changed since, so it was left alone." % path)
	if HyProblem.text:
		journal.take_back(0)
	var paths := journal.net().keys()
	journal.end(HyProblem.text.is_empty() or journal.writes.is_empty())
	for folder: String in [] if forward else _folders:
		DirAccess.remove_absolute(folder)
	return paths


func _follow_tab(change: HySceneChange, forward: bool, needs_text: bool, is_untouched: bool) -> void:
	var path := change.path
	var is_unsaved := (
		(change.is_unsaved() or (change.was_unsaved and not change.is_saved_by_script))
		if forward
		else change.was_unsaved
	)
	var is_open := HyTabs.root_of(path) != null
	if not FileAccess.file_exists(path):
		return
	if needs_text and change in _texts:
		if is_open and not is_untouched:
			HyProblem.note("%s has been changed since, so its nodes were left alone." % path)
		elif (
			is_unsaved
			or HyTabs.seen.get(path, _names[change][int(forward)][1]) != _names[change][int(forward)][1]
		):
			await HyTabs.restore(path, _texts[change][int(forward)])
		elif is_open:
			await HyTabs.read_again(path)
	elif is_open and change.is_saved_by_script and await HyTabs.show(path):
		if not HyTabs.conflict(path):
			HyTabs.accept_file(HyTabs.root_of(path))
		if is_unsaved or HyTabs.seen.get(path) != _names[change][int(forward)][1]:
			EditorInterface.mark_scene_as_unsaved()
	if change in _texts and HyTabs.root_of(path) and (is_untouched or not is_open):
		_texts[change][2] = HyTabs.text_of(HyTabs.root_of(path))


func _is_new(change: HySceneChange) -> bool:
	return change.first_path in _files and _files[change.first_path][0] == null


## The first line is left out, since the uid in it may come and go with the file.
func _is_as_left(change: HySceneChange) -> bool:
	var root := HyTabs.root_of(change.path)
	var text := HyTabs.text_of(root) if root else ""
	var left: String = _texts[change][2]
	return root != null and text.substr(text.find("\n")) == left.substr(left.find("\n"))


static func _play(changes: Array, forward: bool) -> void:
	for change: HySceneChange in changes:
		if change.is_live():
			if not forward:
				change.hold_old_values()
			change.edit.play(forward)
