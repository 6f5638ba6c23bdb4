@tool
extends RefCounted
## The script that is under way: which scene it works on, and its changes to scenes and files until it ends.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyAction := preload("action.gd")
const HyIndex := preload("../project/index.gd")
const HyLinks := preload("links.gd")
const HyProblem := preload("../problem.gd")
const HyRefresh := preload("../project/refresh.gd")
const HySaver := preload("../project/saver.gd")
const HySceneChange := preload("scene_change.gd")
const HySceneEdit := preload("scene_edit.gd")
const HyScope := preload("scope.gd")
const HyTabs := preload("../project/tabs.gd")
const HyTool := preload("../tools/tool.gd")
const HyWrites := preload("../project/writes.gd")

## These work on resources as the editor has them, so a resource that was edited need not be saved first.
const EDITING_GROUPS: PackedStringArray = ["nodes", "properties", "cells"]
const GONE := "was closed or reloaded while the script was running."

var files: HyWrites
## Whether the script's changed scenes are saved for it.
var autosaves := false

## The script's own scope, and then one for each savepoint.
var _scopes: Array[HyScope]
## The scenes whose unsaved changes are all those of scripts.
var _without_users_work: Dictionary[String, bool] = {}
var _change: HySceneChange
var _links: HyLinks
var _scene_id := 0
var _scene_path := ""
var _first_step := 0
var _first_write := 0
var _is_saving := false


func _init(plugin: EditorPlugin) -> void:
	plugin.scene_saved.connect(_on_scene_saved)
	EditorInterface.get_editor_undo_redo().history_changed.connect(_on_user_edit)
	EditorInterface.get_editor_undo_redo().version_changed.connect(_on_user_edit)
	_begin()


## The root of the script's scene.
func scene() -> Node:
	var current := EditorInterface.get_edited_scene_root()
	if _scene_id == 0:
		if current == null:
			return HyProblem.report("No scene is open. Call open_scene or create_scene first.")
		_scene_id = current.get_instance_id()
		_scene_path = current.scene_file_path
	elif current == null or current.get_instance_id() != _scene_id:
		return HyProblem.report("The scene " + GONE)
	return current


## The log of the script's scene. `scene()` must have found that scene.
func edit() -> HySceneEdit:
	if _change == null:
		_change = _scopes[-1].change_of(scene())
		_first_step = _change.edit.steps.size()
	return _change.edit


func links() -> HyLinks:
	if _links == null:
		_links = HyLinks.new(edit())
	return _links


## The scenes that the script has changed, and with `or_saved` also those that it has only saved.
func scenes(or_saved := false) -> Array[HySceneChange]:
	return _scopes[0].changes.filter(
		func(change: HySceneChange) -> bool:
			return change.is_edited() or (or_saved and change.is_saved_by_script)
	)


## Does what must come before a call of that tool.
func begin_call(tool: HyTool) -> void:
	if tool.spec["group"] not in EDITING_GROUPS:
		files.save_edited()
	if not tool.is_only_on_disk:
		await files.settle()
	if _scene_id and tool.spec["group"] != "script":
		await _return_to_scene()
	elif _scene_id == 0 and HyTabs.front() in HyTabs.stale:
		await HyTabs.show(HyTabs.front())
	_first_write = files.journal.writes.size()


## A call that failed leaves nothing behind, since the script may catch the error and go on to commit.
func end_call(failed: bool) -> void:
	if _change and _change.is_live() and _change.edit.steps.size() != _first_step:
		if _change.conflict:
			HyProblem.report(_change.conflict)
		if failed or _change.conflict:
			_change.edit.take_back(_first_step)
		elif _change.is_unsaved():
			HyTabs.touched[_scene_id] = true
		_first_step = _change.edit.steps.size()
	if failed:
		files.take_back(_first_write)


## Lets the script go on in that scene. Returns its root, or null.
func open(path: String) -> Node:
	var scope := _scopes[-1]
	if scope.tabs == null:
		scope.tabs = EditorInterface.get_open_scenes()
		scope.front = HyTabs.front()
	if _change and _change.is_live() and _change.is_edited() and _change.path != path:
		_keep_texts([_change.edit.root])  # Godot may build it anew when its tab comes back
	if not await HyTabs.show(path):
		return HyProblem.report(
			"Godot did not open %s. It may be showing a dialog; see also read_log." % path
		)
	if path not in scope.tabs and path not in scope.opened:
		scope.opened.append(path)
	_leave_scene()
	return scene()


## Like `open`. Other scenes see a scene only as it was saved, so autosave does not wait for the script's end.
func switch_to(path: String) -> Node:
	var is_due := autosaves and _change and _change.is_live() and _change.is_unsaved()
	if is_due and _change.path and _change.path != path and not _holds_users_work(_change):
		save(_change.path)
	var root: Node = null if HyProblem.text else await open(path)
	for change: HySceneChange in scenes() if root else []:
		if change.is_unsaved() and change.path != path and change.path in HyTabs.sources(root):
			HyProblem.note("%s has %s as it was last saved. Save that one first." % [path, change.path])
	return root


func close_tab(path: String) -> void:
	_keep_texts([HyTabs.root_of(path)])
	await HyTabs.close(path)


## Saves the script's scene at `path`.
func save(path: String) -> void:
	var root := scene()
	var change := _scopes[-1].change_of(root)
	var former := root.scene_file_path
	var was_marked := HyTabs.is_marked(root)
	if path == former and HyTabs.conflict(path):
		HyProblem.report(HyTabs.conflict(path))
	if not files.may_write(path):
		return
	var holders := HyTabs.holders(path)
	_keep_texts(holders)
	if change.restructures():
		files.expect_change(HyIndex.users_of(path))
	var written := []
	_is_saving = true
	HySaver.new().save(path, func(packed: Resource) -> void: written.append(files.put_saved(packed, path)))
	_is_saving = false
	if written != [true]:
		HyProblem.report("Godot could not save %s; see read_log." % path)
		root.scene_file_path = former
		files.reload(path)
		if was_marked:
			EditorInterface.mark_scene_as_unsaved()
		return
	for holder: Node in holders:
		HyTabs.stale[holder.scene_file_path] = true
	HyTabs.look()
	HyTabs.seen[path] = FileAccess.get_sha256(path)
	_scene_path = path
	if former in _scopes[-1].opened:
		_scopes[-1].opened.append(path)
	change.is_saved_by_script = true
	change.note_save()


## Saves the changed scenes that hold no unsaved work of the user's.
func autosave() -> void:
	var front := HyTabs.front()
	for change: HySceneChange in scenes():
		if not change.is_unsaved() or not change.path or not HyTabs.root_of(change.path):
			continue
		if _holds_users_work(change):
			HyProblem.note("%s was not saved, since it also holds unsaved work of the user's." % change.path)
		elif await open(change.path):
			save(change.path)
	if front:
		await HyTabs.show(front)


func select(nodes: Array) -> void:
	if _scopes[-1].selection == null:
		_scopes[-1].selection = EditorInterface.get_selection().get_selected_nodes()
	HyScope.select(nodes)


func begin_savepoint() -> void:
	_scopes.append(HyScope.new())
	_scopes[-1].first_write = files.journal.writes.size()
	_scopes[-1].scene_id = _scene_id
	_change = null
	_links = null


func roll_back_to_savepoint() -> void:
	var scope := _scopes[-1]
	await scope.take_back(files)
	_scopes.pop_back()
	_leave_scene()
	if scope.scene_id and is_instance_id_valid(scope.scene_id):
		_scene_id = scope.scene_id
		_scene_path = instance_from_id(_scene_id).scene_file_path
	for change: HySceneChange in scenes():
		if change.follow_root() and change.is_unsaved():
			HyTabs.touched[change.edit.root.get_instance_id()] = true


## Reports a scene whose changes cannot be kept.
func check_scenes() -> void:
	for change: HySceneChange in scenes():
		if not change.follow_root() and change.is_unsaved():
			HyProblem.report("%s %s" % [change.path, GONE])
		elif change.is_live() and not (change.path or change.edit.root.is_inside_tree()):
			HyProblem.report("The user left the scene, which has no file yet, while the script was running.")
		elif change.is_live():
			change.edit.check_waits()


## Makes the script one action in the editor's history. Returns a summary.
func commit() -> String:
	files.save_edited()
	await files.settle()
	check_scenes()
	if HyProblem.text:
		return ""
	var summary := _summary()
	var kept := scenes(true).filter(func(change: HySceneChange) -> bool: return change.follow_root())
	if summary:
		HyAction.new(kept, files.journal).register(summary)
	for change: HySceneChange in kept:
		_without_users_work[change.path] = not _holds_users_work(change)
		for id: int in change.edit.user.properties:
			var keys := ", ".join(change.edit.user.properties[id])
			HyProblem.note("The user changed %s after the script had set it. That was kept." % keys)
	files.journal.end()
	_begin()
	return summary


## Returns a summary of what was undone.
func rollback() -> String:
	var summary := _summary()
	while _scopes:
		await _scopes[-1].take_back(files)
		_scopes.pop_back()
	files.journal.end(files.journal.writes.is_empty())
	_begin()
	return summary


## Rolls back as far as that can be done with no further frame. Returns whether that was all.
func close() -> bool:
	var is_simple := true
	_scopes.reverse()
	for scope: HyScope in _scopes:
		for change: HySceneChange in scope.changes:
			change.take_back_steps()
			is_simple = is_simple and not change.is_whole
	files.take_back(0)
	files.journal.end(files.journal.writes.is_empty())
	return is_simple and HyProblem.text.is_empty()


func _begin() -> void:
	files = HyWrites.new()
	files.scene_file_changing.connect(_on_scene_file_changing)
	_scopes = [HyScope.new()]
	HyTabs.touched.clear()
	_leave_scene()


func _leave_scene() -> void:
	_scene_id = 0
	_change = null
	_links = null


func _return_to_scene() -> void:
	var current := EditorInterface.get_edited_scene_root()
	if current and current.get_instance_id() == _scene_id and _scene_path not in HyTabs.stale:
		return
	var is_foreseen := _scopes[-1].changes.any(
		func(change: HySceneChange) -> bool: return change.path == _scene_path and change.text_before
	)
	var root := await HyTabs.show(_scene_path) if _scene_path and HyTabs.root_of(_scene_path) else null
	var is_replaced := not is_instance_id_valid(_scene_id)
	if is_replaced and (is_foreseen or (root and (_change == null or not _change.is_edited()))):
		_leave_scene()


func _holds_users_work(change: HySceneChange) -> bool:
	var had_some: bool = change.was_unsaved and not _without_users_work.get(change.path, false)
	return change.user_edited or (had_some and not change.is_saved_by_script)


func _summary() -> String:
	var parts := scenes().map(func(change: HySceneChange) -> String: return change.summary())
	var paths := files.journal.net().keys().filter(
		func(path: String) -> bool: return path.get_extension() not in HyRefresh.SIDECARS
	)
	for change: HySceneChange in scenes():
		paths.erase(change.path)
	if paths:
		parts.append(paths[0].get_file() if paths.size() == 1 else "%d files" % paths.size())
	return "; ".join(parts) if parts or files.journal.net().is_empty() else "import options"


## Keeps the text that each of these scenes had at the start of each scope.
func _keep_texts(roots: Array) -> void:
	for root: Node in roots:
		var layers := _scopes.map(func(scope: HyScope) -> HySceneChange: return scope.change_of(root))
		if layers[-1].text_before:
			continue
		var undone := []
		while layers and not layers[-1].text_before:
			undone.push_front(layers.pop_back())
			undone[0].edit.play(false)
			undone[0].text_before = HyTabs.text_of(root)
		for change: HySceneChange in undone:
			change.edit.play(true)


func _on_scene_file_changing(path: String) -> void:
	if not _is_saving:
		var root := HyTabs.root_of(path)
		_keep_texts(HyTabs.holders(path) + ([root] if root else []))


func _on_user_edit() -> void:
	if HyTabs.acting:
		return
	_links = null
	_without_users_work.erase(HyTabs.front())
	for scope: HyScope in _scopes:
		scope.opened.erase(HyTabs.front())
		for change: HySceneChange in scope.changes:
			if change.path == HyTabs.front():
				change.user_edited = true
			if change.is_live() and change.edit.root.is_inside_tree():
				change.edit.notice_user_edit()


func _on_scene_saved(path: String) -> void:
	if HyTabs.root_of(path):
		HyTabs.orphans.erase(HyTabs.root_of(path).get_instance_id())
	if _is_saving:
		return
	HyTabs.seen[path] = FileAccess.get_sha256(path)
	for scope: HyScope in _scopes:
		for change: HySceneChange in scope.changes:
			if change.is_live() and change.edit.root.scene_file_path == path:
				change.note_save()
