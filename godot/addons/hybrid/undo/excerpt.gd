@tool
extends RefCounted
## Some nodes of a live scene as the text of a scene file, at a cost that the scene's size does not add to.
##
## Godot packs the nodes that one node owns, and passes over all other branches. So for a moment the chosen
## nodes, and the root itself, are given to the root's parent, and that is packed.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

const NODE_HEADING := '[node name="'

## Whether the scene of a root, by its instance id, is known to inherit from no other.
static var _stands_alone: Dictionary[int, bool] = {}

var root: Node
## A scene that inherits from another can only be packed whole.
var is_whole: bool

var _chosen: Dictionary[Node, bool] = {}


func _init(scene: Node) -> void:
	root = scene
	is_whole = not _is_known_to_stand_alone(scene)


## A name for a file that the editor does not see. Godot seeds the ids of new resources with the name of the
## file that it saves, so the same name twice would give two resources one id.
static func scratch_path() -> String:
	return ProjectSettings.globalize_path("res://.hybrid/scene-%x.tscn" % ResourceUID.create_id())


func has(node: Node) -> bool:
	return node == root or root.is_ancestor_of(node)


## Takes in the node, and those above it, if it is in the scene just now.
func choose(node: Node) -> void:
	if is_instance_valid(node) and has(node):
		_chosen[node] = true
		_choose_above(node)


## After nodes have moved, takes in those that are now above the chosen ones.
func choose_again() -> void:
	for node: Node in _chosen.keys().filter(has):
		_choose_above(node)


## The chosen nodes as they are now, but for those in `left_out`.
func text(left_out: Dictionary[Node, bool] = {}) -> String:
	if is_whole:
		return _saved(root, root.find_children("*", "", true, false))
	var lent: Array[Node] = []
	for node: Node in _chosen:
		if node.owner == root and node not in left_out:
			lent.append(node)
	var is_in_front := root.get_parent() != null
	var holder := root.get_parent() if is_in_front else Node.new()
	var path := root.scene_file_path
	if not is_in_front:
		holder.add_child(root)
	root.scene_file_path = ""  # or it would be packed as an instance of itself
	root.owner = holder
	_give(lent, holder)
	var held := _saved(holder, lent)
	_give(lent, root)
	root.owner = null
	root.scene_file_path = path
	if not is_in_front:
		holder.remove_child(root)
		holder.free()
	return _without_holder(held)


func _choose_above(node: Node) -> void:
	while node != root and node.get_parent() not in _chosen:
		node = node.get_parent()
		_chosen[node] = true


## A quote inside a value has a backslash before it, so only headings can match here.
func _without_holder(held: String) -> String:
	var first := held.find(NODE_HEADING)
	var second := held.find(NODE_HEADING, first + 1)
	var nodes := held.substr(second).replace(' parent="."', "")
	var name := str(root.name).c_escape()
	for key: String in [' parent="', ' from="', ' to="', '[editable path="']:
		nodes = nodes.replace(key + name + '"', key + '."').replace(key + name + "/", key)
	return held.left(first) + nodes


static func _give(nodes: Array[Node], owner: Node) -> void:
	for node: Node in nodes:
		var was_blocked := node.is_blocking_signals()
		node.set_block_signals(true)  # the Scene dock would build each row anew
		node.owner = owner
		node.set_block_signals(was_blocked)


static func _saved(top: Node, members: Array[Node]) -> String:
	var stand_ins := _stand_ins(members)
	var packed := PackedScene.new()
	var file := scratch_path()
	var error := packed.pack(top)
	if error == OK:
		error = ResourceSaver.save(packed, file)
	stand_ins.clear()
	var saved := FileAccess.get_file_as_string(file) if error == OK else ""
	DirAccess.remove_absolute(file)
	if not saved:
		HyProblem.report("Godot could not write down the scene's changes: %s." % error_string(error))
	return saved


## Packing an instance loads its scene, whose file the script may have deleted or moved by now.
static func _stand_ins(members: Array[Node]) -> Dictionary[String, PackedScene]:
	var scenes: Dictionary[String, PackedScene] = {}
	for node: Node in members:
		var path := node.scene_file_path
		if path and path not in scenes and not ResourceLoader.exists(path):
			scenes[path] = PackedScene.new()
			scenes[path].resource_path = path
	return scenes


## Scripts cannot ask a root what it inherits, so the first node's heading in the file tells.
static func _is_known_to_stand_alone(scene: Node) -> bool:
	var id := scene.get_instance_id()
	var path := scene.scene_file_path
	if id not in _stands_alone and path.get_extension() == "tscn" and FileAccess.file_exists(path):
		var content := FileAccess.get_file_as_string(path)
		var start := content.find(NODE_HEADING)
		_stands_alone[id] = " instance=" not in content.substr(start, content.find("\n", start) - start)
	return _stands_alone.get(id, false)
