@tool
extends RefCounted
## What one script has done to one open scene: its steps, its saves, and how the tab was before.
##
## Steps name nodes, so they are void once the scene has a new root. Where that can happen, the scene's text
## is kept as well, and takes their place.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyChanges := preload("changes.gd")
const HyExports := preload("../project/exports.gd")
const HyProblem := preload("../problem.gd")
const HySceneEdit := preload("scene_edit.gd")
const HySteps := preload("steps.gd")
const HyTabs := preload("../project/tabs.gd")

## The steps on the present root.
var edit: HySceneEdit
var path: String
var first_path: String
var was_unsaved: bool
## The hash of the file, as the editor had read it.
var first_seen: String
var conflict: String
var text_before := ""
## Whether the root has been replaced, so that the steps are not the whole change.
var is_whole := false
var is_saved_by_script := false
var user_edited := false

## How many of the steps the scene's file holds.
var _saved_steps := 0
var _had_steps := false
var _had_unsaved_steps := false


func _init(root: Node) -> void:
	edit = HySceneEdit.new(root)
	path = root.scene_file_path
	first_path = path
	was_unsaved = HyTabs.is_unsaved(root)
	first_seen = HyTabs.seen.get(path, "")
	conflict = HyTabs.conflict(path)


func is_live() -> bool:
	return is_instance_valid(edit.root)


func is_edited() -> bool:
	return _had_steps or not edit.is_empty()


## Whether the file lacks some of the script's changes.
func is_unsaved() -> bool:
	return _had_unsaved_steps or (not edit.is_empty() and edit.steps.size() != _saved_steps)


## Whether it has moved, renamed or removed a node that was there.
func restructures() -> bool:
	return edit.steps.any(
		func(step: HySteps.HyStep) -> bool: return step is HySteps.HyPlacement and step.before.parent != null
	)


func note_save() -> void:
	path = edit.root.scene_file_path
	edit.path = path
	conflict = ""
	_saved_steps = edit.steps.size()
	_had_unsaved_steps = false
	HyTabs.touched.erase(edit.root.get_instance_id())


## Goes on with the root that has taken the old one's place. Returns false if that was not foreseen.
func follow_root() -> bool:
	var root := HyTabs.root_of(path) if path and not is_live() else null
	if root and (text_before or not is_edited()):
		_had_unsaved_steps = is_unsaved()
		_had_steps = is_edited()
		_saved_steps = 0
		is_whole = text_before != ""
		edit = HySceneEdit.new(root)
	return is_live()


func summary() -> String:
	return "%s changed" % path.get_file() if is_whole or not is_live() else HyChanges.new(edit).summary()


## Steps are undone before the files, so they cannot set a variable that the script went on to remove.
func hold_old_values() -> void:
	for index: int in range(edit.steps.size() - 1, -1, -1):
		var step := edit.steps[index] as HySteps.HyProperties
		if step and is_instance_valid(step.object):
			HyExports.hold(step.object, step.before)


## The first part of a rollback, which comes before the files are put back.
func take_back_steps() -> void:
	_had_steps = is_edited()
	if follow_root():
		hold_old_values()
		edit.take_back(0)
		HyTabs.touched.erase(edit.root.get_instance_id())


## Gives the scene the name that it had before a save under another, or the reverse.
func rename(to: String, seen: String) -> void:
	var root := HyTabs.root_of(path)
	if root and to and to != path:
		root.scene_file_path = to
		path = to
		HyTabs.look()
	if root and is_saved_by_script and FileAccess.get_sha256(path) == seen and seen:
		HyTabs.seen[path] = seen


## The last part of a rollback, which comes after the editor has followed the files.
func put_back_tab(needs_text: bool) -> void:
	var is_open := HyTabs.root_of(path) != null
	var keeps_changes: bool = (
		is_edited() and HyTabs.seen.get(path, first_seen) != first_seen and not is_saved_by_script
	)
	if needs_text and FileAccess.file_exists(path) and (is_open or text_before):
		await _put_back_content()
	elif is_open and (is_saved_by_script or (keeps_changes and _saved_steps)) and await HyTabs.show(path):
		if not HyTabs.conflict(path):
			HyTabs.accept_file(HyTabs.root_of(path))
		if was_unsaved or user_edited or HyTabs.seen.get(path) != first_seen:
			EditorInterface.mark_scene_as_unsaved()
		if keeps_changes:
			HyProblem.note(
				(
					"The user saved %s during the script. Its file keeps those changes until the next save."
					% path
				)
			)
	elif not is_open and _saved_steps and not is_saved_by_script:
		HyProblem.report("The user saved %s with the script's changes, and then closed it." % path)


func _put_back_content() -> void:
	if user_edited or (was_unsaved and not text_before):
		if is_edited():
			HyProblem.report(
				"Godot built %s anew, and the user has worked on it. It keeps the script's changes." % path
			)
	elif not (await HyTabs.restore(path, text_before) if was_unsaved else await HyTabs.read_again(path)):
		HyProblem.report("Godot could not load %s as it was before the script." % path)
