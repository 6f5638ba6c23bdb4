@tool
extends RefCounted
## Changes a live scene, by undoable steps, until it matches a scene's text. Hybrid has found what differs.
## The values come from a model, which Godot builds from that text.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyExcerpt := preload("excerpt.gd")
const HyNodes := preload("../values/nodes.gd")
const HyProblem := preload("../problem.gd")
const HySceneEdit := preload("scene_edit.gd")
const HySnapshot := preload("snapshot.gd")
const HySteps := preload("steps.gd")

var _edit: HySceneEdit
var _root: Node
var _file := HyExcerpt.scratch_path()
## The model's nodes, both ways. The model is taken apart, so they cannot be looked up in it.
var _models: Dictionary[String, Node] = {}
var _paths: Dictionary[Node, String] = {}
## The resources inside the live scene, and a node that holds each, by their ids.
var _resources: Dictionary[String, Resource] = {}
var _holders: Dictionary[String, Node] = {}
var _model_resources: Dictionary[String, Resource] = {}


func _init(edit: HySceneEdit) -> void:
	_edit = edit
	_root = edit.root


func follow(plan: Dictionary) -> void:
	var model := _build(plan["text"])
	if model == null:
		HyProblem.report("Godot cannot load %s as it would be after the revert." % _edit.path)
		return
	var indices := {}
	for node: Node in HyNodes.listed(model, model, true):
		_paths[node] = str(model.get_path_to(node))
		_models[_paths[node]] = node
		indices[_paths[node]] = node.get_index()
		_gather(node, _model_resources, {})
		if node.owner == model:
			node.owner = null
	for node: Node in HyNodes.listed(_root, _root):
		_gather(node, _resources, _holders)
	var closing: Array[Node] = []
	for link: Dictionary in plan["unlinked"]:
		if "path" in link:
			closing.append(_root.get_node(link["path"]))
		else:
			_connect(link, false)
	var made := _place(plan, model)
	for parent: String in plan["ordered"]:
		_order(_root.get_node(parent), indices)
	for node: Node in made:
		_adopt_values(node)
	for path: String in plan["nodes"]:
		_match_node(_root.get_node_or_null(path), _models.get(path), plan["nodes"][path])
	for change: Array in plan["resources"]:
		var id: String = change[0]
		if id in _resources and id in _model_resources:
			_copy(_holders[id], _resources[id], _model_resources[id], change[1])
	for link: Dictionary in plan["linked"]:
		if "path" in link:
			_set_editable(_root.get_node(link["path"]), true)
		else:
			_connect(link, true)
	for instance: Node in closing.filter(_root.is_ancestor_of):  # last, as a change to a child opens it again
		_set_editable(instance, false)
	if model.name != _root.name:
		_edit.place(_root, _root.get_parent(), model.name)
	model.free()


func _build(text: String) -> Node:
	var file := FileAccess.open(_file, FileAccess.WRITE)
	if file == null:
		return null
	file.store_string(text)
	file.close()
	var packed := ResourceLoader.load(_file, "", ResourceLoader.CACHE_MODE_IGNORE) as PackedScene
	DirAccess.remove_absolute(_file)
	return packed.instantiate(PackedScene.GEN_EDIT_STATE_MAIN) if packed else null


## Moves, adds and removes nodes. Returns the new ones, with the nodes of their instances.
func _place(plan: Dictionary, model: Node) -> Array[Node]:
	var movers := {}
	for path: String in plan["moved"]:
		movers[path] = _root.get_node(plan["moved"][path])
	var doomed: Array = plan["removed"].map(_root.get_node)
	for node: Node in movers.values() + doomed:  # their names may be needed before they have gone
		_edit.place(node, node.get_parent(), "Hybrid%d" % node.get_instance_id())
	var made: Array[Node] = []
	for path: String in plan["placed"]:
		var parent := _root.get_node(path.get_base_dir() if "/" in path else ".")
		if path in movers:
			_edit.place(movers[path], parent, path.get_file())
		else:
			made.append_array(_take_out(_models[path], model))
			_edit.add(_models[path], parent)
	for node: Node in doomed:
		_edit.place(node, null, node.name)
	return made


## The node leaves the model by itself. Its children stay there, since the live scene may have them already.
func _take_out(node: Node, model: Node) -> Array[Node]:
	for member: Node in node.find_children("*", "", true, false):
		if member in _paths and member.owner == null and node.is_ancestor_of(member):
			member.reparent(model, false)
	node.get_parent().remove_child(node)
	node.name = _paths[node].get_file()
	return HyNodes.listed(node, node, true)


func _order(parent: Node, indices: Dictionary) -> void:
	var children := parent.get_children().filter(
		func(child: Node) -> bool: return str(_root.get_path_to(child)) in indices
	)
	var wanted := func(child: Node) -> int: return indices[str(_root.get_path_to(child))]
	children.sort_custom(func(one: Node, other: Node) -> bool: return wanted.call(one) < wanted.call(other))
	for child: Node in children:
		if child.get_index() != mini(wanted.call(child), parent.get_child_count() - 1):
			_edit.place(child, parent, child.name, wanted.call(child))


func _match_node(node: Node, model: Node, keys: Array) -> void:
	if node == null or model == null:
		return
	if "groups" in keys:
		var wanted := HyNodes.groups(model)
		for group: StringName in HyNodes.groups(node) + wanted:
			var on := node.add_to_group.bind(group, true)
			var off := node.remove_from_group.bind(group)
			if node.is_in_group(group) != (group in wanted):
				_edit.make_editable(node)
				_switch(node, group in wanted, node.is_in_group.bind(group), on, off)
	_copy(node, node, model, keys.filter(func(key: String) -> bool: return key != "groups"))


func _copy(holder: Node, object: Object, model: Object, keys: Array) -> void:
	if keys:
		_edit.change(holder, object, _restore.bind(object, model, keys))


func _restore(object: Object, model: Object, keys: Array) -> void:
	var stored := HySnapshot.take(model)
	var values := {}
	for key: String in keys + stored.keys() if "script" in keys else keys:  # its variables go with a script
		values[key] = _adopted(stored.get(key))
	HySnapshot.restore(object, values, false, stored.keys())
	if object is TileSet:  # which has emptied its tiles' layers, if it got its own anew
		for source: Resource in stored.values().filter(is_instance_of.bind(TileSetSource)):
			if _adopted(source) != source:
				_restore(_adopted(source), source, HySnapshot.take(source).keys())


func _set_editable(instance: Node, turns_on: bool) -> void:
	var on := _root.set_editable_instance.bind(instance, true)
	var off := _root.set_editable_instance.bind(instance, false)
	_switch(instance, turns_on, _root.is_editable_instance.bind(instance), on, off)


func _connect(link: Dictionary, turns_on: bool) -> void:
	var source := _root.get_node(link["from"])
	var event := Signal(source, link["signal"])
	var callable := Callable(_root.get_node(link["to"]), link["method"])
	if "unbinds" in link:
		callable = callable.unbind(int(link["unbinds"]))
	if "binds" in link:
		callable = callable.bindv(str_to_var(link["binds"]))
	var on := event.connect.bind(callable, int(link.get("flags", CONNECT_PERSIST)))
	_switch(source, turns_on, event.is_connected.bind(callable), on, event.disconnect.bind(callable))


func _switch(node: Node, turns_on: bool, present: Callable, on: Callable, off: Callable) -> void:
	if present.call() != turns_on:
		_edit.perform(HySteps.HySwitch.new(node, turns_on, present, on, off))


## A value of the model, with the live scene's own nodes and resources in place of the model's.
func _adopted(value: Variant) -> Variant:
	if value is Node:
		return _root.get_node_or_null(_paths[value]) if value in _paths else value
	if value is Resource and _is_inside(value):
		var id: String = value.resource_scene_unique_id
		if id not in _resources:
			_resources[id] = value
			value.resource_path = ""
			_adopt_values(value)
		return _resources[id]
	if value is Array or value is Dictionary:
		var copy: Variant = value.duplicate()
		if value is Dictionary:
			copy.clear()
		for key: Variant in value.keys() if value is Dictionary else range(value.size()):
			copy[_adopted(key)] = _adopted(value[key])
		return copy
	return value


func _adopt_values(object: Object) -> void:
	var values := HySnapshot.take(object)
	for key: String in values:
		var value: Variant = _adopted(values[key])
		if HySnapshot.differ(value, values[key]):
			object.set(key, value)


func _is_inside(resource: Resource) -> bool:
	var id := resource.resource_scene_unique_id
	return id and _model_resources.get(id) == resource


## Finds the resources that are saved in the scene's own file.
func _gather(holder: Node, resources: Dictionary[String, Resource], holders: Dictionary) -> void:
	var waiting := HySnapshot.take(holder).values()
	while waiting:
		var value: Variant = waiting.pop_back()
		if value is Array:
			waiting.append_array(value)
		elif value is Dictionary:
			waiting.append_array(value.keys() + value.values())
		elif value is Resource and value.resource_scene_unique_id not in resources and _is_own(value):
			resources[value.resource_scene_unique_id] = value
			holders[value.resource_scene_unique_id] = holder
			waiting.append_array(HySnapshot.take(value).values())


func _is_own(resource: Resource) -> bool:
	var file := resource.resource_path.get_slice("::", 0)
	var is_here := file.is_empty() or file == _edit.path or file.get_file() == _file.get_file()
	return is_here and resource.resource_scene_unique_id != ""
