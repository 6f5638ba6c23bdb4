@tool
extends RefCounted
## The nodes of a scene, by their paths from its root.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

## The last number given to each name, for each parent, so that naming the thousandth copy is quick.
static var _numbers: Dictionary[Array, int] = {}


static func find(root: Node, path: String) -> Node:
	if root == null:
		return null
	var node := root.get_node_or_null(path) if ":" not in path and not path.begins_with("/") else null
	if node == root or (node and node.owner and root.is_ancestor_of(node)):
		return node
	return HyProblem.report("There is no node '%s'.%s" % [path, _hint(root, path)])


static func find_all(root: Node, paths: PackedStringArray) -> Array[Node]:
	var nodes: Array[Node] = []
	for path: String in paths:
		var node := find(root, path)
		if node == null:
			return []
		nodes.append(node)
	return nodes


## `branch` and the nodes below it in tree order: those that the Scene dock lists, or also instances' insides.
static func listed(root: Node, branch: Node, inside_instances := false) -> Array[Node]:
	var nodes: Array[Node] = [branch]
	for node: Node in branch.find_children("*", "", true, false):
		var owner := node.owner
		if owner == root or (owner and (inside_instances or root.is_editable_instance(owner))):
			nodes.append(node)
	return nodes


static func type_of(object: Object) -> String:
	var script: Script = object.get_script()
	return str(script.get_global_name()) if script and script.get_global_name() else object.get_class()


## The class from which the object can be made again. A script may extend an ancestor of its object's class.
static func exact_type(object: Object) -> String:
	var script: Script = object.get_script()
	return (
		type_of(object)
		if script and script.get_instance_base_type() == object.get_class()
		else object.get_class()
	)


static func summary(root: Node, node: Node) -> Dictionary:
	return {"path": str(root.get_path_to(node)), "name": node.name, "type": type_of(node)}


## The groups that are saved. Godot's internal ones begin with an underscore.
static func groups(node: Node) -> Array:
	return node.get_groups().filter(func(group: String) -> bool: return not group.begins_with("_"))


## The saved connections of a node's signals. A scene that is not in the tree must give its `root`.
static func connections(node: Node, root: Node = null) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for info: Dictionary in node.get_signal_list():
		for connection: Dictionary in node.get_signal_connection_list(info["name"]):
			var target := connection["callable"].get_object() as Node
			if not (target and connection["flags"] & CONNECT_PERSIST):
				continue
			if (target == root or root.is_ancestor_of(target)) if root else target.is_inside_tree():
				found.append(connection)
	return found


## Godot marks a connection that another scene defines with a flag above those that scripts know.
static func is_own_connection(connection: Dictionary) -> bool:
	return connection["flags"] & CONNECT_PERSIST and connection["flags"] < CONNECT_APPEND_SOURCE_OBJECT << 1


## Godot would change a bad name in silence, and the script would then look for the node in vain.
static func check_name(parent: Node, name: String) -> bool:
	if name.is_empty() or name.validate_node_name() != name:
		HyProblem.report("'%s' cannot name a node: a name is not empty, and has none of . : @ / \" %%" % name)
	elif parent and parent.has_node(name):
		HyProblem.report("'%s' has a child named '%s' already. Choose another name." % [parent.name, name])
	return HyProblem.text.is_empty()


## `name` itself if it is free, or else with a number, as the editor does it: Coin, Coin2, Coin3.
static func free_name(parent: Node, name: String) -> String:
	var stem := name.rstrip("0123456789")
	var key := [parent.get_instance_id(), stem]
	if not parent.has_node(name):
		return name
	var number: int = _numbers.get(key, 1)
	if not parent.has_node(stem + str(number)):
		number = 1
	number += 1
	while parent.has_node(stem + str(number)):
		number += 1
	_numbers[key] = number
	return stem + str(number)


## The other scenes that give a node its defaults, each as its state and the node's index in that.
static func origins(root: Node, node: Node) -> Array[Array]:
	var found: Array[Array] = []
	var holder := node
	while holder:
		var path := holder.scene_file_path
		var state: SceneState = load(path).get_state() if path and ResourceLoader.exists(path) else null
		if state and holder == root:
			state = _base_of(state)
		while state:
			var wanted := str(holder.get_path_to(node)).simplify_path()
			for index: int in state.get_node_count():
				if str(state.get_node_path(index)).simplify_path() == wanted:
					found.append([state, index])
			state = _base_of(state)
		holder = null if holder == root else holder.owner
	return found


static func _base_of(state: SceneState) -> SceneState:
	var base := state.get_node_instance(0)
	return base.get_state() if base else null


static func _hint(root: Node, path: String) -> String:
	if path.is_empty() or path.begins_with("/") or path.get_slice("/", 0) == root.name:
		return " Paths start below the scene's root, which is '.'."
	var paths := listed(root, root, true).map(func(node: Node) -> String: return str(root.get_path_to(node)))
	var namesakes := paths.filter(func(other: String) -> bool: return other.get_file() == path.get_file())
	return " Did you mean '%s'?" % namesakes[0] if namesakes else HyProblem.suggestion(path, paths)
