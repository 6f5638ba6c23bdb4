@tool
extends "edit.gd"
## One script's changes to one scene. The editor's Undo and Redo play them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyNodes := preload("../values/nodes.gd")
const HyProblem := preload("../problem.gd")
const HySnapshot := preload("snapshot.gd")

var root: Node

## The scenes that were found safe to instance. Holding them also keeps Godot from loading them again.
var _instanced: Dictionary[PackedScene, bool] = {}
var _is_inheriting: Variant = null
var _guards: Dictionary[int, HySteps.HyGuard] = {}
var _waits: Dictionary[Array, HySteps.HyWait] = {}


func _init(scene: Node) -> void:
	super(scene, scene.scene_file_path)
	root = scene
	guard_remote_targets(root)


func take_back(first: int) -> void:
	var taken := steps.slice(first)
	super(first)
	for step: HySteps.HyStep in taken:
		if is_instance_valid(step.node) and _guards.get(step.node.get_instance_id()) == step:
			_guards.erase(step.node.get_instance_id())
	if taken.any(func(step: HySteps.HyStep) -> bool: return step is HySteps.HyWait):
		_waits.clear()
		for step: HySteps.HyStep in steps:
			if step is HySteps.HyWait:
				_note_wait(step)
	if taken:
		_sharing = null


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
	touched.append(node)
	touched.append_array(members)


## Moves or renames a node of the scene, or with no parent removes it.
func place(node: Node, parent: Node, name: StringName, index := -1) -> void:
	if parent and parent != node.get_parent():
		make_editable(parent)
	if node is Control and node.get_parent() is Container and node.get_instance_id() in _guards:
		steps.append(HySteps.HyGuard.new(node, null))  # a Redo leaves the container no time to lay it out
	elif node is Control:
		guard(node)
	var stays := parent == node.get_parent() and index < 0
	var from := HySteps.HyPlace.new(node.get_parent(), node.name, -1 if stays else node.get_index())
	perform(HySteps.HyPlacement.new(node, from, HySteps.HyPlace.new(parent, name, index)))


## Lets a property name nodes that are made later, as it can in a scene's file.
func wait_for(node: Node, property: Array, paths: PackedStringArray, retry: Callable) -> void:
	if paths or property in _waits:
		var step := HySteps.HyWait.new()
		step.node = node
		step.property = property
		step.paths = paths
		step.retry = retry
		steps.append(step)
		_note_wait(step)


## Sets the properties whose nodes exist by now.
func end_waits() -> void:
	for step: HySteps.HyWait in _waits.values():
		if Array(step.paths).all(root.has_node) and _is_in_scene(step.node):
			step.retry.call(self)


## Reports a node that a property names, and that the script has not made.
func check_waits() -> void:
	for step: HySteps.HyWait in _waits.values():
		for wanted: String in step.paths if _is_in_scene(step.node) else PackedStringArray():
			if not HyProblem.text and HyNodes.find(root, wanted) == null:
				HyProblem.text += " %s of '%s' names it." % [step.property[1], root.get_path_to(step.node)]


## Godot saves changes to an instance's children only if the instance has "Editable Children".
func make_editable(node: Node) -> void:
	var instance := node.owner
	while node != root and instance and instance != root:
		if not root.is_editable_instance(instance):
			var present := root.is_editable_instance.bind(instance)
			var on := root.set_editable_instance.bind(instance, true)
			var off := root.set_editable_instance.bind(instance, false)
			perform(HySteps.HySwitch.new(instance, true, present, on, off))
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
	_sharing = null
	for node: Node in EditorInterface.get_selection().get_selected_nodes():
		user.selected[node.get_instance_id()] = true
	var written: Dictionary[Object, Dictionary] = {}
	for step: HySteps.HyStep in steps:
		if step is HySteps.HyProperties and is_instance_valid(step.object):
			for part: HySteps.HyProperties in [step] + step.followers:
				written.get_or_add(part.object, {}).merge(part.after, true)
	user.properties.clear()
	for object: Object in written:
		for key: String in written[object]:
			if HySnapshot.differ(object.get(key), written[object][key]):
				user.properties.get_or_add(object.get_instance_id(), []).append(key)


func _note_wait(step: HySteps.HyWait) -> void:
	if step.paths:
		_waits[step.property] = step
	else:
		_waits.erase(step.property)


func _is_in_scene(node: Variant) -> bool:
	return is_instance_valid(node) and (node == root or root.is_ancestor_of(node))


## A resource changes for every node that uses it, so each gets a step, for the list of changes.
func _log(step: HySteps.HyProperties) -> void:
	make_editable(step.node)
	super(step)
	if step.object is not Resource:
		return
	var others := sharing().users(step.object).filter(func(node: Node) -> bool: return node != step.node)
	for node: Node in others:
		var mention := HySteps.HyStep.new()
		mention.node = node
		steps.append(mention)
