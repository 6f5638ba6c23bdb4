@tool
extends "group.gd"
## What Hybrid needs to revert a run in a scene whose tab has unsaved changes.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyMatcher := preload("../undo/matcher.gd")
const HyTabs := preload("../project/tabs.gd")


func _declare() -> void:
	_name = "revert"
	var tool := _offer(read_unsaved_scenes, READ, "The text of each unsaved scene, by its path.")
	tool.returns({"type": "object"}).internal()
	_offer(match_scene, UNDOABLE, "Change an open scene until it matches a text.").internal()


func read_unsaved_scenes() -> Dictionary:
	var texts := {}
	for root: Node in EditorInterface.get_open_scene_roots():
		if root.scene_file_path and HyTabs.is_unsaved(root):
			texts[root.scene_file_path] = HyTabs.text_of(root)
	return texts


func match_scene(path: String, plan: Dictionary) -> void:
	var front := HyTabs.front()
	if await _transaction.open(path):
		HyMatcher.new(_transaction.edit()).follow(plan)
	if front and front != path and HyProblem.text.is_empty():
		_transaction.end_call(false)
		await _transaction.open(front)
