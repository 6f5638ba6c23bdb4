@tool
extends RefCounted
## Copies a branch as saving and loading it would. `Node.duplicate` loses an instance's link to its scene's
## defaults, so that the copy would be saved with every property as an override.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyLinks := preload("../undo/links.gd")
const HyNodes := preload("nodes.gd")
const HySceneEdit := preload("../undo/scene_edit.gd")
const HySnapshot := preload("../undo/snapshot.gd")

var _twins: Dictionary[Node, Node] = {}
var _original: Node
var _parent: Node


func copy(edit: HySceneEdit, original: Node, parent: Node, name: String) -> Node:
	var root := edit.root
	_original = original
	_parent = parent
	var owned: Array[Node] = []
	for member: Node in HyNodes.listed(root, original, true):
		var above: Node = _twins.get(member.get_parent())
		if member == original or (above and member.owner == root):
			_twins[member] = _blank(member, above)
			owned.append(_twins[member])
		elif above and above.has_node(NodePath(member.name)):
			_twins[member] = above.get_node(NodePath(member.name))
	var members := HyNodes.listed(root, original).filter(func(node: Node) -> bool: return node in _twins)
	for member: Node in members:
		_fill(member, _twins[member])
	_twins[original].name = name
	edit.add(_twins[original], parent, owned)
	for member: Node in members:
		if root.is_editable_instance(member):
			root.set_editable_instance(_twins[member], true)
	edit.guard_remote_targets(_twins[original])
	return _twins[original]


static func _blank(member: Node, parent: Node) -> Node:
	var twin: Node
	if member.scene_file_path:
		twin = load(member.scene_file_path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	else:
		twin = ClassDB.instantiate(member.get_class())
	twin.name = member.name
	if parent:
		parent.add_child(twin)
		parent.move_child(twin, mini(member.get_index(), parent.get_child_count() - 1))
	return twin


func _fill(member: Node, twin: Node) -> void:
	var values := HySnapshot.take(member)
	values.erase("unique_name_in_owner")  # the original keeps that name
	for key: String in values:
		values[key] = HyLinks.mapped(values[key], _counterpart.bind(member))
	HySnapshot.restore(twin, values)
	for group: String in HyNodes.groups(member):
		if not twin.is_in_group(group):
			twin.add_to_group(group, true)
	for connection: Dictionary in HyNodes.connections(member).filter(HyNodes.is_own_connection):
		var old: Callable = connection["callable"]
		var new := Callable(_twins.get(old.get_object(), old.get_object()), old.get_method())
		if old.get_bound_arguments_count():
			new = new.bindv(old.get_bound_arguments())
		if old.get_unbound_arguments_count():
			new = new.unbind(old.get_unbound_arguments_count())
		twin.connect(connection["signal"].get_name(), new, connection["flags"])


func _counterpart(value: Variant, member: Node) -> Variant:
	if value is NodePath and value and not value.is_absolute() and member.has_node(value):
		return _path_from_twin(member, value)
	if value is Resource and value.resource_local_to_scene:
		return value.duplicate()
	return _twins.get(value, value) if value is Node else value


## A path into the branch leads into the copy, and one out of it to the same node from the copy's place.
func _path_from_twin(member: Node, path: NodePath) -> NodePath:
	var target := member.get_node(path)
	var names := str(member.get_path_to(target))
	if target not in _twins:
		if _parent == _original.get_parent():
			return path
		var depth := 1 if member == _original else _original.get_path_to(member).get_name_count() + 1
		names = ("../".repeat(depth) + str(_parent.get_path_to(target))).trim_suffix("/.")
	return NodePath(names + (":" + path.get_concatenated_subnames() if path.get_subname_count() else ""))
