@tool
extends RefCounted
## The script that is under way: which scene it works on, and its edits to each scene until it ends.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyChanges := preload("changes.gd")
const HyLinks := preload("links.gd")
const HyProblem := preload("../problem.gd")
const HySceneEdit := preload("scene_edit.gd")

## The scenes whose files lack what scripts have committed.
var unsaved := PackedStringArray()
## How many times the editor has saved a scene.
var saves := 0
## The hash that each open scene's file had when the editor read or wrote it.
var seen: Dictionary[String, String] = {}

var _history := EditorInterface.get_editor_undo_redo()
var _edits: Array[HySceneEdit] = []
var _edit: HySceneEdit
var _links: HyLinks
var _scene_id := 0
var _call_start := 0
var _first_selection: Variant = null


func _init(plugin: EditorPlugin) -> void:
	plugin.scene_saved.connect(_on_scene_saved)
	plugin.scene_changed.connect(_look.unbind(1))
	plugin.scene_closed.connect(func(path: String) -> void: seen.erase(path))
	_look()
	_history.history_changed.connect(_on_user_edit)
	_history.version_changed.connect(_on_user_edit)


## The root of the script's scene.
func scene() -> Node:
	var current := EditorInterface.get_edited_scene_root()
	if _scene_id == 0:
		if current == null:
			return HyProblem.report("No scene is open. Call open_scene or create_scene first.")
		_scene_id = current.get_instance_id()
	elif current == null or current.get_instance_id() != _scene_id:
		current = instance_from_id(_scene_id) as Node
		if not _show(current):
			return HyProblem.report("The scene was closed or reloaded while the script was running.")
	return current


## Switches back to the script's tab ahead of a call, and waits a frame. In the frame of a switch, the Scene
## dock overlooks a node's removal, and then keeps a row for it.
func return_to_scene() -> void:
	var root := instance_from_id(_scene_id) as Node if _scene_id else null
	if root and not root.is_inside_tree() and _show(root):
		await root.get_tree().process_frame


## Lets the script go on in whichever scene is open now.
func leave_scene() -> void:
	_scene_id = 0
	_edit = null
	_links = null


## The log of the script's scene. `scene()` must have found that scene.
func edit() -> HySceneEdit:
	if _edit == null:
		var root := scene()
		var index := _edits.find_custom(func(known: HySceneEdit) -> bool: return known.root == root)
		if index < 0:
			_edits.append(HySceneEdit.new(root))
		_edit = _edits[index]
		_call_start = _edit.steps.size()
	return _edit


func latest_edit() -> HySceneEdit:
	var shown := _edits.filter(
		func(known: HySceneEdit) -> bool: return _is_open(known) and not known.is_empty()
	)
	return shown[-1] if shown and shown[-1].root.is_inside_tree() else null


func links() -> HyLinks:
	if _links == null:
		_links = HyLinks.new(edit())
	return _links


func notice_links(node: Node, deep: bool) -> void:
	if _links:
		_links.notice(node, deep)


## A call that failed leaves nothing behind, since the script may catch the error and go on to commit.
func end_call(failed: bool) -> void:
	if _edit:
		if failed:
			_edit.take_back(_call_start)
		_call_start = _edit.steps.size()


func select(nodes: Array) -> void:
	var selection := EditorInterface.get_selection()
	if _first_selection == null:
		_first_selection = selection.get_selected_nodes()
	selection.clear()
	for node: Variant in nodes:
		if is_instance_valid(node) and node.is_inside_tree():
			selection.add_node(node)


func changes() -> Dictionary:
	var lines := {"added": [], "changed": [], "removed": []}
	for known: HySceneEdit in _edits.filter(_is_open):
		HyChanges.new(known).write(lines, known.path + ": " if _edits.size() > 1 else "")
	return lines


## Makes the script one action in the history of each scene that it changed. Returns a summary.
func commit() -> String:
	var edits := _edits.filter(func(known: HySceneEdit) -> bool: return not known.is_empty())
	for known: HySceneEdit in edits:
		if not _is_open(known) and known.saved_steps < known.steps.size():
			HyProblem.report("%s was closed or reloaded while the script was running." % known.path)
		elif _is_open(known) and not (known.path or known.root.is_inside_tree()):
			HyProblem.report("The user left the scene, which has no file yet, while the script was running.")
	if HyProblem.text:
		return ""
	_end()
	var summaries := PackedStringArray()
	for known: HySceneEdit in edits.filter(_is_open):
		summaries.append(HyChanges.new(known).summary())
		_register(known, "Hybrid: " + summaries[-1])
	return "; ".join(summaries)


## Returns a summary of what was undone.
func rollback() -> String:
	var summaries := PackedStringArray()
	for known: HySceneEdit in _edits:
		if _is_open(known) and not known.is_empty():
			summaries.append(HyChanges.new(known).summary())
			known.take_back(0)
			if known.saved_steps:
				_mark_unsaved(known)
		elif not _is_open(known) and known.saved_steps:
			HyProblem.report("%s was saved with the script's changes, and then closed." % known.path)
	if _first_selection != null:
		select(_first_selection)
	_end()
	return "; ".join(summaries)


func _register(known: HySceneEdit, title: String) -> void:
	# Godot picks the history from an object. A node serves only in the current tab, a resource in any.
	var context: Object = known.root
	if not known.root.is_inside_tree():
		context = Resource.new()
		context.set_path_cache(known.path + "::hybrid")
	var is_saved := known.saved_steps == known.steps.size()
	_history.create_action(title, UndoRedo.MERGE_DISABLE, context, false, not is_saved)
	_history.add_do_method(known, "redo")
	_history.add_undo_method(known, "undo")
	_history.commit_action(false)
	if not is_saved and known.path not in unsaved:
		unsaved.append(known.path)
	for id: int in known.user.properties:
		var keys := ", ".join(known.user.properties[id])
		HyProblem.note("The user changed %s after the script had set it. That was kept." % keys)


func _mark_unsaved(known: HySceneEdit) -> void:
	var current := EditorInterface.get_edited_scene_root()
	if _show(known.root):
		EditorInterface.mark_scene_as_unsaved()
		_show(current)
	HyProblem.note(
		"%s was saved during the script. Its file keeps those changes until the next save." % known.path
	)


func _end() -> void:
	leave_scene()
	_edits = []
	_first_selection = null


func _on_user_edit() -> void:
	_links = null
	for known: HySceneEdit in _edits.filter(_is_open):
		if known.root.is_inside_tree():
			known.notice_user_edit()


func _look() -> void:
	for path: String in EditorInterface.get_open_scenes():
		if path and path not in seen:
			seen[path] = FileAccess.get_sha256(path)


func _on_scene_saved(path: String) -> void:
	seen[path] = FileAccess.get_sha256(path)
	saves += 1
	unsaved.erase(path)
	for known: HySceneEdit in _edits.filter(_is_open):
		if known.root.scene_file_path == path:
			known.path = path
			known.saved_steps = 0 if known.is_empty() else known.steps.size()


static func _is_open(known: HySceneEdit) -> bool:
	return is_instance_valid(known.root)


## Brings an open scene's tab to the front. Returns whether it is there.
static func _show(root: Node) -> bool:
	if root and root.scene_file_path and not root.is_inside_tree():
		EditorInterface.open_scene_from_path(root.scene_file_path)
	return root != null and root.is_inside_tree()
