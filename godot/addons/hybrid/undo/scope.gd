@tool
extends RefCounted
## What a rollback takes back: all that a script has done, or all since a savepoint.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")
const HySceneChange := preload("scene_change.gd")
const HyTabs := preload("../project/tabs.gd")
const HyWrites := preload("../project/writes.gd")

var changes: Array[HySceneChange] = []
## The number of the first write in the journal that belongs to it.
var first_write: int
## The scene that the script worked on when this began.
var scene_id := 0
## The tabs that were open, and the one in front, before the script first opened a scene.
var tabs: Variant = null
var front := ""
## The scenes that the script has opened, and the user has not worked on.
var opened := PackedStringArray()
var selection: Variant = null


func change_of(root: Node) -> HySceneChange:
	for change: HySceneChange in changes:
		if change.follow_root() and change.edit.root == root:
			return change
	changes.append(HySceneChange.new(root))
	return changes[-1]


func take_back(files: HyWrites) -> void:
	var shown := HyTabs.front() if tabs == null else front
	for change: HySceneChange in changes:
		change.take_back_steps()
	var replaced := changes.filter(
		func(change: HySceneChange) -> bool: return change.is_whole or not change.is_live()
	)
	files.forget_edits()
	# Before the files go, since Godot cannot switch to a scene that has an instance of a missing one.
	for path: String in opened:
		await HyTabs.close(path)
	files.take_back(first_write)
	for change: HySceneChange in changes:
		shown = change.first_path if shown == change.path and change.first_path else shown
		change.rename(change.first_path, change.first_seen)
	await files.settle()
	files.journal.take_back(first_write)  # importing the old assets again has logged their options
	for change: HySceneChange in changes:
		if change.first_path not in opened:
			await change.put_back_tab(change in replaced)
	if HyTabs.root_of(shown) and shown:
		await HyTabs.show(shown)
	if selection != null:
		select(selection)


static func select(nodes: Array) -> void:
	EditorInterface.get_selection().clear()
	for node: Variant in nodes:
		if is_instance_valid(node) and node.is_inside_tree():
			EditorInterface.get_selection().add_node(node)
