@tool
extends RefCounted
## The tabs of Godot's script editor. Each has its own copy of a file's text, which Godot saves with any
## scene.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")


## The text of each tab that holds unsaved typing, by path.
static func unsaved() -> Dictionary[String, String]:
	var texts: Dictionary[String, String] = {}
	var tabs := by_path()
	for path: String in tabs:
		if is_unsaved(tabs[path]):
			texts[path] = tabs[path].text
	return texts


static func by_path() -> Dictionary[String, CodeEdit]:
	var editor := EditorInterface.get_script_editor()
	var tabs: Dictionary[String, CodeEdit] = {}
	var scripts := editor.get_open_scripts()
	for tab: ScriptEditorBase in editor.get_open_script_editors():
		var path := scripts.pop_front().resource_path as String if tab.is_class("ScriptTextEditor") else ""
		if tab.get_base_editor() is CodeEdit:
			tabs[path if path else _listed_path(tab)] = tab.get_base_editor()
	return tabs


static func is_unsaved(tab: CodeEdit) -> bool:
	return tab.get_version() != tab.get_saved_version()


## Shows the file's text in a tab that holds no typing of the user's.
static func follow(tab: CodeEdit, path: String) -> void:
	var text := FileAccess.get_file_as_string(path).replace("\r\n", "\n")
	if tab.text != text:
		var line := tab.get_caret_line()
		var scroll := tab.scroll_vertical
		tab.text = text
		tab.set_caret_line(line)
		tab.scroll_vertical = scroll
		tab.tag_saved_version()


## Godot has no call for this. So a step that changes nothing is tagged as the saved version, and undone.
static func mark_unsaved(tab: CodeEdit) -> void:
	tab.begin_complex_operation()
	tab.insert_text(" ", 0, 0)
	tab.remove_text(0, 0, 0, 1)
	tab.end_complex_operation()
	tab.tag_saved_version()
	tab.undo()


## Only the list at the side knows the path of a plain text file.
static func _listed_path(tab: ScriptEditorBase) -> String:
	for list: ItemList in EditorInterface.get_script_editor().find_children("*", "ItemList", true, false):
		for index: int in list.item_count:
			var path := list.get_item_tooltip(index)
			if path.begins_with("res://") and is_same(list.get_item_metadata(index), tab.get_index()):
				return path
	return str(tab.get_instance_id())
