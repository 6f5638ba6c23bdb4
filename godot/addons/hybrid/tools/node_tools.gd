@tool
extends "group.gd"
## Finding, adding, moving and removing nodes, and their groups and signals.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyCopier := preload("../values/copier.gd")
const HyMethods := preload("../values/methods.gd")
const HyTarget := preload("../values/target.gd")

const FROM_ELSEWHERE := "'%s' comes from an instanced or inherited scene, so Godot cannot save %s here."


func _declare() -> void:
	_name = "nodes"
	var node := record("NodeInfo", NODE_FIELDS)
	var tool := _offer_pages(find_nodes, "Search the open scene for nodes.", "nodes", node)
	tool.takes("name", "A glob, such as Coin*.").takes("type", "A class. Its subclasses match too.")
	tool.takes("inside_instances", "Also look at the children of instanced scenes and models.")

	tool = _offer(create_node, UNDOABLE, "Add a node of a class, or place an instance of a scene or a model.")
	tool.takes("type", "An engine class or a script class. Give either this or `scene`.")
	tool.takes("scene", "A .tscn, .glb or .gltf file.")
	tool.takes("name", "It must be new among the siblings. Leave it out for a numbered one.")
	tool.takes("properties", "As for set_properties.").returns(node)

	tool = _offer(duplicate_node, UNDOABLE, "Copy a node with its children. The copy shares its resources.")
	tool.takes("parent", "By default, the original's.").takes("properties", "To set on the copy.").returns(
		node
	)

	tool = _offer(
		reparent_node, UNDOABLE, "Move a node under another parent, or to another place among siblings."
	)
	tool.takes("index", "Its place among the children. By default, the last.", {"default": null}).returns(
		node
	)

	_offer(rename_node, UNDOABLE, "Rename a node. Paths and animation tracks that name it follow.").returns(
		node
	)
	_offer(delete_nodes, UNDOABLE, "Remove nodes, with their children.")
	_offer(set_groups, UNDOABLE, "Add nodes to groups, or remove them from groups.")
	tool = _offer(connect_signal, UNDOABLE, "Connect a node's signal to a method of the node at `target`.")
	tool.takes("binds", "More arguments for the method.").takes(
		"unbinds", "How many of the signal's to drop.", {"minimum": 0}
	)
	_offer(disconnect_signal, UNDOABLE, "Remove a signal's connection.")


func find_nodes(
	name := "", type := "", group := "", limit := 200, offset := 0, inside_instances := false
) -> Variant:
	var root := _transaction.scene()
	if root == null or (type and not HyClasses.check(type, "Node")):
		return null
	var matches := func(node: Node) -> bool:
		return (
			(not name or node.name.match(name))
			and (not type or HyClasses.is_a(node, type))
			and (not group or node.is_in_group(group))
		)
	return _page(
		"nodes", HyNodes.listed(root, root, inside_instances).filter(matches), limit, offset, _summary
	)


func create_node(type := "", scene := "", name := "", parent := ".", properties := {}) -> Variant:
	if type.is_empty() == scene.is_empty():
		return HyProblem.report("Give either `type` or `scene`.")
	var under := _node(parent)
	if under == null or (name and not HyNodes.check_name(under, name)):
		return null
	var node := _instantiate(scene) if scene else HyClasses.instantiate(type, "Node") as Node
	if node == null:
		return null
	var stem := scene.get_file().get_basename().validate_node_name() if scene else type
	node.name = name if name else HyNodes.free_name(under, stem)
	if node is Window and is_same(properties.get("visible"), false):
		node.visible = false  # or it would open for a moment, and store values of the editor's screen
	_transaction.edit().add(node, under)
	_write(node, properties, true)
	if properties and node.get_script() and node.get_script().is_tool():
		HyProblem.note(
			"%s runs in the editor, and may change these values." % node.get_script().resource_path
		)
	_transaction.edit().end_waits()
	return _summary(node)


func duplicate_node(path: String, name := "", parent := "", properties := {}) -> Variant:
	var root := _transaction.scene()
	var original := _node(path)
	if original == null:
		return null
	if original == root or original.owner != root:
		return HyProblem.report("The root cannot be copied, nor a node inside an instance.")
	var under := _node(parent) if parent else original.get_parent()
	if under == null or (name and not HyNodes.check_name(under, name)):
		return null
	var copy_name := name if name else HyNodes.free_name(under, original.name)
	var copy := HyCopier.new().copy(_transaction.edit(), original, under, copy_name)
	_write(copy, properties, true)
	_transaction.edit().end_waits()
	return _summary(copy)


func reparent_node(path: String, parent: String, index := -1, keep_global_transform := true) -> Variant:
	var node := _movable(path, "its move")
	var under := _node(parent)
	if node == null or under == null:
		return null
	if node == under or node.is_ancestor_of(under):
		return HyProblem.report("'%s' cannot go under itself or its own child." % path)
	var moves := under != node.get_parent()
	var last := under.get_child_count() - (0 if moves else 1)
	if index < -1 or index > last:
		return HyProblem.report("index must be from 0 to %d." % last)
	if moves and not HyNodes.check_name(under, node.name):
		return null
	var key := "global_position" if node is Control else "global_transform"
	var placed: Variant = (
		node.get(key) if moves and keep_global_transform and under is not Container else null
	)
	var edit := _transaction.edit()
	_keeping_links(edit.place.bind(node, under, node.name, last if index < 0 else index))
	if placed != null and (node is Node3D or node is Node2D or node is Control) and node.get(key) != placed:
		edit.change(node, node, node.set.bind(key, placed))
	return _summary(node)


func rename_node(path: String, name: String) -> Variant:
	var is_root := _node(path) == _transaction.scene()
	var node := _transaction.scene() if is_root else _movable(path, "its new name")
	if (
		node == null
		or (node.name != name and not HyNodes.check_name(null if is_root else node.get_parent(), name))
	):
		return null
	if node.name != name and node.unique_name_in_owner and _transaction.scene().has_node("%" + name):
		return HyProblem.report("Another node has the unique name %%%s." % name)
	if node.name != name:
		_keeping_links(_transaction.edit().place.bind(node, node.get_parent(), name))
	return _summary(node)


func delete_nodes(paths: PackedStringArray) -> void:
	var nodes := Array(paths).map(_movable.bind("its removal"))
	if HyProblem.text or nodes.is_empty():
		return
	var root := _transaction.scene()
	var remove_all := func() -> void:
		for node: Node in nodes:
			if root.is_ancestor_of(node):
				_disconnect_from_outside(node)
				_transaction.edit().place(node, null, node.name)
	_keeping_links(remove_all)


func set_groups(paths: PackedStringArray, add := PackedStringArray(), remove := PackedStringArray()) -> void:
	if "" in add:
		HyProblem.report("A group needs a name.")
		return
	for node: Node in HyNodes.find_all(_transaction.scene(), paths):
		for origin: Array in HyNodes.origins(_transaction.scene(), node) if remove else []:
			for group: String in origin[0].get_node_groups(origin[1]):
				if group in remove:
					HyProblem.report(FROM_ELSEWHERE % [group, "the node's leaving it"])
		for group: String in add + remove:
			if node.is_in_group(group) == (group in remove):
				var joins := node.add_to_group.bind(group, true)
				var leaves := node.remove_from_group.bind(group)
				_switch(node, group not in remove, [node.is_in_group.bind(group), joins, leaves])


func connect_signal(
	path: String,
	signal_name: String,
	target: String,
	method: String,
	binds := [],
	unbinds := 0,
	deferred := false,
	one_shot := false
) -> void:
	var connection := _connection(path, signal_name, target, method)
	if connection.is_empty():
		return
	var callable: Callable = connection["callable"]
	var bound := _bound_arguments(connection["signal"], callable, binds, unbinds)
	if HyProblem.text:
		return
	for old: Dictionary in connection["signal"].get_connections():
		if old["callable"].get_object() == callable.get_object() and old["callable"].get_method() == method:
			if not HyNodes.is_own_connection(old):
				return
			_switch_connection(old, false)
	callable = callable.bindv(bound) if bound else callable
	connection["callable"] = callable.unbind(unbinds) if unbinds else callable
	connection["flags"] |= (CONNECT_DEFERRED if deferred else 0) | (CONNECT_ONE_SHOT if one_shot else 0)
	_transaction.edit().make_editable(callable.get_object())
	_switch_connection(connection, true)


func disconnect_signal(path: String, signal_name: String, target: String, method: String) -> void:
	var wanted := _connection(path, signal_name, target, method)
	for connection: Dictionary in wanted["signal"].get_connections() if wanted else []:
		var callable: Callable = connection["callable"]
		if callable.get_object() == wanted["callable"].get_object() and callable.get_method() == method:
			if HyNodes.is_own_connection(connection):
				_switch_connection(connection, false)
			else:
				HyProblem.report(FROM_ELSEWHERE % [signal_name, "its disconnection"])
			return
	HyProblem.report("'%s' of '%s' is not connected to that method." % [signal_name, path])


func _keeping_links(restructure: Callable) -> void:
	_transaction.links().keep_through(restructure, _correct_in_file)
	_transaction.edit().end_waits()


## Where no file can be written, as for a model's animations, the tracks stay as they are.
func _correct_in_file(resource: Resource, action: Callable) -> void:
	var home := resource.resource_path.get_slice("::", 0)
	var file := ResourceLoader.get_cached_ref(home)
	if file and HyTarget.is_writable(file):
		HyTarget.change_file(_transaction, file, action)
		HyProblem.note("The animation tracks in %s were changed too, for every scene that uses it." % home)
	else:
		HyProblem.note("Animation tracks in %s still name the node by its old path." % home)


## Godot would save a connection whose arguments do not fit the method, and then never call it.
func _bound_arguments(source: Signal, callable: Callable, binds: Array, unbinds: int) -> Array:
	var receiver := callable.get_object()
	var method := _named(receiver.get_method_list(), callable.get_method())
	if method.is_empty():
		var names := receiver.get_method_list().map(func(info: Dictionary) -> String: return info["name"])
		var hint := HyProblem.suggestion(callable.get_method(), names)
		HyProblem.report("'%s' has no method '%s'.%s" % [receiver.name, callable.get_method(), hint])
		return []
	var declared := _named(source.get_object().get_signal_list(), source.get_name())
	var sent: Array = declared["args"].slice(0, maxi(declared["args"].size() - unbinds, 0))
	var taken: Array = method["args"]
	var count := sent.size() + binds.size()
	var fits: bool = (
		unbinds <= declared["args"].size() and count >= taken.size() - method["default_args"].size()
	)
	fits = fits and (count <= taken.size() or method["flags"] & METHOD_FLAG_VARARG)
	for index: int in mini(sent.size(), taken.size()):
		fits = fits and HyMethods.can_pass(sent[index], taken[index])
	if not fits:
		HyProblem.report(
			(
				"The arguments of the signal %s do not fit the method %s. See `unbinds` and `binds`."
				% [HyMethods.describe(declared), HyMethods.describe(method)]
			)
		)
	var bound := []
	for value: Variant in binds:
		var index := sent.size() + bound.size()
		var info: Dictionary = taken[index] if index < taken.size() else HyDecoder.ANYTHING
		bound.append(HyWriter.new(_transaction.scene()).decode(value, info, "binds[%d]" % bound.size()))
	return bound


static func _named(members: Array[Dictionary], name: String) -> Dictionary:
	var index := members.find_custom(func(member: Dictionary) -> bool: return member["name"] == name)
	return members[index] if index >= 0 else {}


func _instantiate(path: String) -> Node:
	var packed := HyFiles.load_scene(path)
	if packed == null:
		return null
	if not _transaction.edit().may_contain(packed):
		return HyProblem.report("%s is or contains the open scene, which cannot contain itself." % path)
	return HyFiles.instantiate(packed)


func _movable(path: String, change: String) -> Node:
	var root := _transaction.scene()
	var node := _node(path)
	if node and node == root:
		return HyProblem.report("The scene's root cannot be moved or removed.")
	if node and (node.owner != root or _transaction.edit().is_inherited(node)):
		return HyProblem.report(FROM_ELSEWHERE % [path, change] + " Hide it, or edit that scene.")
	return node


func _connection(path: String, signal_name: String, target: String, method: String) -> Dictionary:
	var source := _node(path)
	var receiver := _node(target)
	if source and not source.has_signal(signal_name):
		var names := source.get_signal_list().map(func(info: Dictionary) -> String: return info["name"])
		HyProblem.report(
			"'%s' has no signal '%s'.%s" % [path, signal_name, HyProblem.suggestion(signal_name, names)]
		)
	if HyProblem.text:
		return {}
	return {
		"signal": Signal(source, signal_name),
		"callable": Callable(receiver, method),
		"flags": CONNECT_PERSIST
	}


func _disconnect_from_outside(branch: Node) -> void:
	for member: Node in HyNodes.listed(_transaction.scene(), branch, true):
		for connection: Dictionary in member.get_incoming_connections():
			var source := connection["signal"].get_object() as Node
			if source and HyNodes.is_own_connection(connection) and source != branch:
				if not branch.is_ancestor_of(source):
					_switch_connection(connection, false)


func _switch_connection(connection: Dictionary, turns_on: bool) -> void:
	var source: Node = connection["signal"].get_object()
	var arguments := [connection["signal"].get_name(), connection["callable"]]
	var on := Callable(source, "connect").bindv(arguments + [connection["flags"]])
	var off := Callable(source, "disconnect").bindv(arguments)
	_switch(source, turns_on, [Callable(source, "is_connected").bindv(arguments), on, off])


func _switch(node: Node, turns_on: bool, calls: Array[Callable]) -> void:
	_transaction.edit().make_editable(node)
	_transaction.edit().perform(HySteps.HySwitch.new(node, turns_on, calls[0], calls[1], calls[2]))
