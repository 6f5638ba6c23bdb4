@tool
extends EditorPlugin
## Acts as the person at the editor. A test leaves code in one file, and gets its result in another.

const REQUEST := "res://.request"
const ANSWER := "res://.answer"
const TEMPLATE := "@tool\nfunc run(user: EditorPlugin, root: Node) -> Variant:\n%s\n\treturn null"


func _process(_delta: float) -> void:
	if not FileAccess.file_exists(REQUEST):
		return
	var script := GDScript.new()
	script.source_code = TEMPLATE % FileAccess.get_file_as_string(REQUEST).indent("\t")
	DirAccess.remove_absolute(REQUEST)
	var answer := {}
	if script.reload() == OK:
		var instance: RefCounted = script.new()
		answer["value"] = await instance.call("run", self, EditorInterface.get_edited_scene_root())
	var file := FileAccess.open(ANSWER + ".draft", FileAccess.WRITE)
	file.store_string(JSON.stringify(answer))
	file.close()
	DirAccess.rename_absolute(ANSWER + ".draft", ANSWER)


## Chooses an item of the editor's Scene menu, such as Undo.
func choose(item: String) -> void:
	var menu: PopupMenu = get_tree().root.find_children("Scene", "PopupMenu", true, false)[0]
	for index: int in menu.item_count:
		if menu.get_item_text(index) == item:
			menu.id_pressed.emit(menu.get_item_id(index))
			return
	push_error("There is no menu item " + item)


## Sets a property as the inspector does.
func edit(node: Node, property: String, value: Variant) -> void:
	var history := get_undo_redo()
	history.create_action("Set " + property, UndoRedo.MERGE_DISABLE, node)
	history.add_do_property(node, property, value)
	history.add_undo_property(node, property, node.get(property))
	history.commit_action()


## Drags a node to another parent, as in the Scene dock.
func drag(node: Node, parent: Node) -> void:
	var history := get_undo_redo()
	history.create_action("Reparent", UndoRedo.MERGE_DISABLE, node)
	history.add_do_method(node, "reparent", parent)
	history.add_undo_method(node, "reparent", node.get_parent())
	history.commit_action()


func actions() -> Array:
	var id := get_undo_redo().get_object_history_id(EditorInterface.get_edited_scene_root())
	var history := get_undo_redo().get_history_undo_redo(id)
	return range(history.get_current_action() + 1).map(history.get_action_name)


## Whether the current tab shows the mark of unsaved changes.
func is_unsaved() -> bool:
	var tabs: TabBar = (
		get_tree()
		. root
		. find_children("*", "EditorSceneTabs", true, false)[0]
		. find_children("*", "TabBar", true, false)[0]
	)
	return tabs.get_tab_title(tabs.current_tab).ends_with("(*)")


## The tab of the script editor that shows the script, which is opened if need be.
func tab_of(path: String) -> CodeEdit:
	EditorInterface.edit_script(load(path))
	return EditorInterface.get_script_editor().get_current_editor().get_base_editor()


## Closes all scenes and scripts, and forgets what was not saved.
func close_all() -> void:
	while EditorInterface.get_edited_scene_root():
		EditorInterface.close_scene()
	for tab: ScriptEditorBase in EditorInterface.get_script_editor().get_open_script_editors():
		tab.get_base_editor().tag_saved_version()
	for script: Script in EditorInterface.get_script_editor().get_open_scripts():
		EditorInterface.get_file_system_dock().file_removed.emit(script.resource_path)
	get_undo_redo().clear_history(EditorUndoRedoManager.GLOBAL_HISTORY, false)
	await get_tree().process_frame
