@tool
extends RefCounted
## The editor's open scenes: which hold unsaved work, and whether they agree with their files.
##
## On a switch of tabs, Godot builds a scene anew if the file of one of its instances has changed. That
## replaces every node and clears the scene's history, so a scene is known here by its path.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyFiles := preload("../values/files.gd")
const HyProblem := preload("../problem.gd")
const HyResources := preload("resources.gd")

const GRID_PANEL := "GridMapEditorPlugin"

## The hash that each open scene's file had when the editor read or wrote it.
static var seen: Dictionary[String, String] = {}
## The scenes with an instance that was made from an older file.
static var stale: Dictionary[String, bool] = {}
## The roots that a running script has changed and not saved, by instance id. Their tabs have no mark yet.
static var touched: Dictionary[int, bool] = {}
## True while a change to the editor's history is Hybrid's doing, and not the user's.
static var acting := false

## The roots that had no unsaved work when their file went, each with the version of its history by then.
## Godot marks their tabs all the same.
static var orphans: Dictionary[int, int] = {}

static var _roots: Dictionary[String, int] = {}
static var _parts: Dictionary[String, Node] = {}


static func root_of(path: String) -> Node:
	for root: Node in EditorInterface.get_open_scene_roots():
		if root.scene_file_path == path:
			return root
	return null


static func front() -> String:
	var root := EditorInterface.get_edited_scene_root()
	return root.scene_file_path if root else ""


## Godot shows its progress in a dialog as it loads, and ignores a second switch of tabs in one frame.
static func next_frame() -> Signal:
	return EditorInterface.get_base_control().get_tree().process_frame


## The editor's own node of a class that plug-ins are not given.
static func editor_part(type: String) -> Node:
	if type not in _parts:
		_parts[type] = (
			EditorInterface.get_base_control().get_tree().root.find_children("*", type, true, false)[0]
		)
	return _parts[type]


## Godot runs frames from inside an import, a load or a save, to draw its progress. No work belongs there.
static func shows_progress() -> bool:
	return editor_part("ProgressDialog").get("visible")


## Takes note of the scenes that the editor has read since the last look.
static func look() -> void:
	var open := EditorInterface.get_open_scenes()
	for path: String in seen.keys():
		if path not in open:
			seen.erase(path)
			stale.erase(path)
			_roots.erase(path)
	for root: Node in EditorInterface.get_open_scene_roots():
		var path := root.scene_file_path
		if path and _roots.get(path) != root.get_instance_id():
			if not stale.erase(path) or path not in seen:
				seen[path] = FileAccess.get_sha256(path)
			_roots[path] = root.get_instance_id()


## Call this when an open scene's file has gone, before the editor finds that out.
static func note_orphan(root: Node) -> void:
	if not is_unsaved(root):
		orphans[root.get_instance_id()] = _version(root)


static func is_clean_orphan(root: Node) -> bool:
	return root.get_instance_id() in orphans and orphans[root.get_instance_id()] == _version(root)


static func is_unsaved(root: Node) -> bool:
	return root.get_instance_id() in touched or is_marked(root)


## Whether the scene's tab has the mark of unsaved changes. Godot tells that in no other way.
static func is_marked(root: Node) -> bool:
	if is_clean_orphan(root):
		return false
	var bar: TabBar = editor_part("EditorSceneTabs").find_children("*", "TabBar", true, false)[0]
	var roots := EditorInterface.get_open_scene_roots()
	var tabs := range(bar.tab_count).filter(func(tab: int) -> bool: return bar.get_tab_icon(tab) != null)
	if tabs.size() != roots.size():
		return true
	var current := roots.find(EditorInterface.get_edited_scene_root())
	if current >= 0 and tabs[current] == bar.current_tab:
		bar.active_tab_rearranged.emit(bar.current_tab)  # it moves nothing, and the titles are made anew
	return bar.get_tab_title(tabs[roots.find(root)]).ends_with("(*)")


## Why the scene cannot be changed or saved, if its file is not the one that the editor has read.
static func conflict(path: String) -> String:
	if path not in seen or seen[path] == FileAccess.get_sha256(path):
		return ""
	if not FileAccess.file_exists(path):
		return "Another program has deleted %s, which is open. To keep it, give save_scene a new path." % path
	if not is_unsaved(root_of(path)):
		return "%s has changed on disk, and the editor has not loaded that. See check_project." % path
	return (
		"Another program has changed %s, and the editor holds unsaved changes to it. " % path
		+ "Ask the user to choose in Godot: Scene > Reload Saved Scene takes the file, and saving replaces it."
	)


## The scene as its text file would have it.
static func text_of(root: Node) -> String:
	var packed := PackedScene.new()
	if packed.pack(root) != OK:
		return ""
	var path := root.scene_file_path if root.scene_file_path else "res://untitled"
	return HyDisk.serialized(packed, path.get_basename() + ".tscn").get_string_from_utf8()


## The other open scenes that contain or inherit the scene at `path`.
static func holders(path: String) -> Array[Node]:
	var holds := func(root: Node) -> bool: return root.scene_file_path != path and path in sources(root)
	return EditorInterface.get_open_scene_roots().filter(holds)


## Opens a scene or brings its tab to the front, with its instances up to date. Returns its root, or null.
static func show(path: String) -> Node:
	var root := root_of(path)
	if root and root.is_inside_tree() and path not in stale:
		return root
	await next_frame()
	root = root_of(path)
	var was_marked := root != null and is_marked(root)
	if front() != path:
		_act(EditorInterface.open_scene_from_path.bind(path))
		await next_frame()
	if front() != path:
		return null
	var packed := PackedScene.new()
	if stale.erase(path) and packed.pack(root_of(path)) == OK:
		_replace(packed, was_marked)
	return root_of(path)


## Reads the scene from its file again. Returns false, and keeps the tab, if Godot cannot load that.
static func read_again(path: String) -> bool:
	if not await show(path):
		return false
	await next_frame()
	if front() != path or not HyResources.follow(path):
		return false
	touched.erase(root_of(path).get_instance_id())
	_act(EditorInterface.reload_scene_from_path.bind(path))
	seen[path] = FileAccess.get_sha256(path)
	await next_frame()
	return true


## Gives the scene that content, as unsaved work.
static func restore(path: String, text: String) -> bool:
	var scratch := HyDisk.scratch_for(path.get_basename() + ".tscn")
	if not await show(path) or not HyDisk.store(scratch, text.to_utf8_buffer()):
		return false
	var packed := HyResources.read(scratch) as PackedScene
	HyDisk.put(scratch, null)
	if packed == null:
		return false
	for part: Resource in HyResources.parts(packed):
		part.set_path_cache("")
	return _replace(packed, true)


## Tells the editor that it has read the file as it is now, so that it does not ask the user about it.
static func accept_file(root: Node) -> void:
	var selection := EditorInterface.get_selection()
	var selected := selection.get_selected_nodes()
	editor_part("EditorNode").call("set_edited_scene", root)
	selected.map(selection.add_node)


static func close(path: String) -> void:
	stale.erase(path)
	if root_of(path) and await show(path):
		await next_frame()
		if front() == path:
			_act(EditorInterface.close_scene)
			look()
			await next_frame()


## Calls an action that may bring any tab to the front, in which Godot may then build the scene anew.
static func _act(action: Callable) -> void:
	var before := {}
	for root: Node in EditorInterface.get_open_scene_roots():
		before[root.scene_file_path] = [root.get_instance_id(), is_marked(root)]
	_release_grid_map()
	acting = true
	action.call()
	acting = false
	if front() in before:
		_carry_over(front(), before[front()][0], before[front()][1])
	else:
		look()


## The GridMap panel keeps its map until another node is edited, and crashes Godot if the map is gone by then.
static func _release_grid_map() -> void:
	if ClassDB.class_exists(GRID_PANEL) and editor_part(GRID_PANEL).call("get_current_grid_map"):
		var other := Node.new()  # the scene's root may be the map
		EditorInterface.inspect_object(other)
		EditorInterface.inspect_object(null)
		other.free()


## A scene that Godot has built anew has lost its mark, though not its unsaved work.
static func _carry_over(path: String, id: int, was_marked: bool) -> void:
	var root := root_of(path)
	if root == null or id == 0 or root.get_instance_id() == id:
		return
	stale.erase(path)
	_roots[path] = root.get_instance_id()
	if touched.erase(id):
		touched[root.get_instance_id()] = true
	if was_marked:
		EditorInterface.mark_scene_as_unsaved()


static func _replace(packed: PackedScene, is_marked_after: bool) -> bool:
	var old := EditorInterface.get_edited_scene_root()
	var root := packed.instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
	if root == null:
		return false
	root.scene_file_path = old.scene_file_path
	_release_grid_map()
	EditorInterface.get_selection().clear()
	EditorInterface.inspect_object(null)
	editor_part("EditorNode").call("set_edited_scene", root)
	var manager := EditorInterface.get_editor_undo_redo()
	acting = true
	manager.clear_history(manager.get_object_history_id(root), false)
	acting = false
	_carry_over(root.scene_file_path, old.get_instance_id(), is_marked_after)
	old.free()
	return true


## An object from which Godot picks that scene's history. A node serves only in the current tab.
static func history_context(path: String) -> Resource:
	var context := Resource.new()
	context.set_path_cache(path + "::hybrid")
	return context


static func _version(root: Node) -> int:
	var context := history_context(root.scene_file_path)
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(context)).get_version()


## The files of the scenes that a scene is made of.
static func sources(root: Node) -> Dictionary[String, bool]:
	var paths: Dictionary[String, bool] = {}
	for node: Node in [root] + root.find_children("*", "", true, false):
		var path := node.scene_file_path
		while path and path not in paths:
			paths[path] = true
			path = _base_of(path)
	return paths


static func _base_of(path: String) -> String:
	var uses_scene := func(used: String) -> bool:
		return used.get_extension() in ["tscn", "scn", "glb", "gltf"]
	if path.get_extension() not in HyFiles.SCENES or not FileAccess.file_exists(path):
		return ""
	var scene := (
		load(path) as PackedScene if Array(ResourceLoader.get_dependencies(path)).any(uses_scene) else null
	)
	var base := scene.get_state().get_node_instance(0) if scene else null
	return base.resource_path if base else ""
