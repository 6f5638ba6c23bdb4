@tool
extends RefCounted
## One script's changes to one scene. They take effect at once, and are logged as steps. A commit gives this
## object to the editor's history, whose Undo and Redo then play the log.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyNodes := preload("../values/nodes.gd")
const HySnapshot := preload("snapshot.gd")
const HySteps := preload("steps.gd")

var root: Node
var path: String
var steps: Array[HySteps.HyStep] = []
var user := HySteps.HyUserEdits.new()
## How many of the steps the scene's file holds, if it was saved while the script ran.
var saved_steps := 0

## The scenes that were found safe to instance. Holding them also keeps Godot from loading them again.
var _instanced: Dictionary[PackedScene, bool] = {}
var _is_inheriting: Variant = null
var _guards: Dictionary[int, HySteps.HyGuard] = {}


func _init(scene: Node) -> void:
	root = scene
	path = scene.scene_file_path
	guard_remote_targets(root)


func undo() -> void:
	play(false)
	_mark_if_saved()


func redo() -> void:
	play(true)
	_mark_if_saved()


func play(forward: bool, first := 0) -> void:
	for index: int in range(first, steps.size()) if forward else range(steps.size() - 1, first - 1, -1):
		if is_instance_valid(steps[index].node):
			steps[index].apply(forward, user)


## Undoes and forgets the steps from `first` on.
func take_back(first: int) -> void:
	play(false, first)
	for step: HySteps.HyStep in steps.slice(first):
		if step is HySteps.HyGuard and is_instance_valid(step.node):
			_guards.erase(step.node.get_instance_id())
	steps.resize(first)


func is_empty() -> bool:
	return steps.size() == _guards.size()


## A scene cannot contain itself, however deeply.
func may_contain(scene: PackedScene) -> bool:
	if scene not in _instanced:
		var state := scene.get_state()
		var inner := range(state.get_node_count()).map(state.get_node_instance).filter(is_instance_valid)
		_instanced[scene] = scene.resource_path != path and inner.all(may_contain)
	return _instanced[scene]


## Whether the node belongs to the scene that this one inherits.
func is_inherited(node: Node) -> bool:
	if _is_inheriting == null:
		_is_inheriting = not HyNodes.origins(root, root).is_empty()
	# An instance is also the root, at index 0, of its own scene.
	return (
		_is_inheriting and HyNodes.origins(root, node).any(func(origin: Array) -> bool: return origin[1] > 0)
	)


## Applies a step and logs it.
func perform(step: HySteps.HyStep) -> void:
	steps.append(step)
	step.apply(true, user)


## Adds a node from outside the scene. The scene will own it and the `members` below it.
func add(node: Node, parent: Node, members: Array[Node] = []) -> void:
	make_editable(parent)
	var step := HySteps.HyPlacement.new(
		node, HySteps.HyPlace.new(null, node.name), HySteps.HyPlace.new(parent, node.name)
	)
	step.owners[node] = root
	for member: Node in members:
		step.owners[member] = root
	steps.append(step)
	step.apply(true, HySteps.HyUserEdits.new())


## Moves or renames a node of the scene, or with no parent removes it.
func place(node: Node, parent: Node, name: StringName, index := -1) -> void:
	if parent and parent != node.get_parent():
		make_editable(parent)
	if node is Control:
		guard(node)
	var stays := parent == node.get_parent() and index < 0
	var from := HySteps.HyPlace.new(node.get_parent(), node.name, -1 if stays else node.get_index())
	perform(HySteps.HyPlacement.new(node, from, HySteps.HyPlace.new(parent, name, index)))


## Calls `action`, and logs what it changes in `object`, which is `node` or a resource inside it.
func change(node: Node, object: Object, action: Callable, only_transform := false) -> void:
	make_editable(node)
	var step := HySteps.HyProperties.new(node, object, only_transform)
	action.call()
	step.finish(user)
	if step.after:
		steps.append(step)


## Godot saves changes to an instance's children only if the instance has "Editable Children".
func make_editable(node: Node) -> void:
	var instance := node.owner
	while node != root and instance and instance != root:
		if not root.is_editable_instance(instance):
			var present := root.is_editable_instance.bind(instance)
			var on := root.set_editable_instance.bind(instance, true)
			var off := root.set_editable_instance.bind(instance, false)
			perform(HySteps.HySwitch.new(instance, "editable children", true, present, on, off))
		instance = instance.owner


func guard(node: Node, driver: Node = null) -> void:
	if node.get_instance_id() not in _guards:
		_guards[node.get_instance_id()] = HySteps.HyGuard.new(node, driver)
		steps.append(_guards[node.get_instance_id()])


func guard_remote_targets(branch: Node) -> void:
	var remotes := (
		branch.find_children("*", "RemoteTransform3D") + branch.find_children("*", "RemoteTransform2D")
	)
	for remote: Node in remotes + [branch]:
		if remote is RemoteTransform3D or remote is RemoteTransform2D:
			guard_target(remote, remote.get("remote_path"))


func guard_target(remote: Node, target_path: NodePath) -> void:
	var target := remote.get_node_or_null(target_path)
	if target:
		guard(target, remote)


## Called after each of the user's edits, to find which of the script's values they have replaced.
func notice_user_edit() -> void:
	user.any = true
	for node: Node in EditorInterface.get_selection().get_selected_nodes():
		user.selected[node.get_instance_id()] = true
	var written: Dictionary[Object, Dictionary] = {}
	for step: HySteps.HyStep in steps:
		if step is HySteps.HyProperties and is_instance_valid(step.object):
			written.get_or_add(step.object, {}).merge(step.after, true)
	user.properties.clear()
	for object: Object in written:
		for key: String in written[object]:
			if HySnapshot.differ(object.get(key), written[object][key]):
				user.properties.get_or_add(object.get_instance_id(), []).append(key)


## A script that ends by saving leaves the scene marked as saved, which no longer holds after an Undo.
func _mark_if_saved() -> void:
	if saved_steps == steps.size():
		EditorInterface.mark_scene_as_unsaved()
