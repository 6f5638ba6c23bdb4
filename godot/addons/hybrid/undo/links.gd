@tool
extends RefCounted
## Keeps properties and animation tracks pointing at their nodes when nodes are moved, renamed or deleted, as
## the Scene dock does.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../values/classes.gd")
const HyEdit := preload("edit.gd")
const HyNodes := preload("../values/nodes.gd")
const HyProblem := preload("../problem.gd")
const HySceneEdit := preload("scene_edit.gd")
const HySnapshot := preload("snapshot.gd")

const BONE := "bones/%d"


## A property of `object` that names nodes, by paths that start at `base` or by reference.
class HyLink:
	var holder: Node
	var object: Object
	var key: String
	var base: Node
	## The node that each path in the value leads to.
	var targets: Dictionary[NodePath, Node] = {}


var _edit: HySceneEdit
## The nodes that may have links. Few do, so a move does not cost a walk of the whole scene.
var _holders: Dictionary[int, bool] = {}
var _seen: int


func _init(edit: HySceneEdit) -> void:
	_edit = edit
	_seen = edit.touched.size()
	_notice(HyNodes.listed(edit.root, edit.root))


## A copy of a value in which `change` has replaced each item, however deep in arrays and dictionaries.
static func mapped(value: Variant, change: Callable) -> Variant:
	if value is not Array and value is not Dictionary:
		return change.call(value)
	var copy: Variant = value.duplicate()
	copy.clear()
	for item: Variant in value:
		if value is Array:
			copy.append(mapped(item, change))
		else:
			copy[mapped(item, change)] = mapped(value[item], change)
	return copy


## Calls `restructure`, and then corrects each link that it broke. For an animation that is not the scene's
## own, it calls `in_file(animation, action)`, where `action` takes the log of that animation's file.
func keep_through(restructure: Callable, in_file: Callable) -> void:
	_notice(_edit.touched.slice(_seen))
	_seen = _edit.touched.size()
	var links: Array[HyLink] = []
	for id: int in _holders:
		var holder := instance_from_id(id) as Node
		if holder and _is_present(holder):
			links.append_array(_links_of(holder))
	restructure.call()
	var changes: Dictionary[Object, Dictionary] = {}
	var holders: Dictionary[Object, Node] = {}
	for link: HyLink in links:
		if _is_present(link.holder) and _is_present(link.base):
			var old: Variant = _value_of(link.object, link.key)
			var new: Variant = mapped(old, _corrected.bind(link))
			if HySnapshot.differ(new, old):
				changes.get_or_add(link.object, {})[link.key] = new
				holders[link.object] = link.holder
	for object: Object in changes:
		var action := func(edit: HyEdit) -> void:
			edit.change(holders[object], object, _correct.bind(object, changes[object]))
		if object is Resource and not _edit.owns(object):
			in_file.call(object, action)
		else:
			action.call(_edit)


func _notice(objects: Array) -> void:
	for object: Variant in objects:
		if not is_instance_valid(object):
			continue
		for node: Node in [object] if object is Node else _edit.sharing().users(object):
			if node is AnimationMixer or _links_of(node):  # an animation's file may gain tracks
				_holders[node.get_instance_id()] = true


func _links_of(node: Node) -> Array[HyLink]:
	var links: Array[HyLink] = []
	_add_links(links, node, node, [])
	var mixer := node as AnimationMixer
	var base := mixer.get_node_or_null(mixer.root_node) if mixer else null
	for name: String in mixer.get_animation_list() if base else PackedStringArray():
		var animation := mixer.get_animation(name)
		for track: int in animation.get_track_count():
			_add_link(links, node, animation, "tracks/%d/path" % track, base)
	return links


## Of the resources in a node, those with scripts can hold paths, which start at that node.
func _add_links(links: Array[HyLink], node: Node, object: Object, open: Array) -> void:
	for key: String in HyClasses.referring_keys(object, false):
		var value: Variant = object.get(key)
		if not value:
			continue
		if value is Resource:
			if value is ViewportTexture and _edit.owns(value):
				_add_link(links, node, value, "viewport_path", _edit.root)
			elif value.get_script() and _edit.owns(value) and value not in open:
				_add_links(links, node, value, open + [value])
		# Before Godot 4.6, every mesh names its parent as its skeleton.
		elif not (key == "skeleton" and node is MeshInstance3D) or node.get_node_or_null(value) is Skeleton3D:
			_add_link(links, node, object, key, node)
	if object is Polygon2D and object.skeleton:  # its bones are stored as text, and start at its skeleton
		for bone: int in object.get_bone_count():
			_add_link(links, node, object, BONE % bone, node.get_node_or_null(object.skeleton))


func _add_link(links: Array[HyLink], holder: Node, object: Object, key: String, base: Node) -> void:
	var link := HyLink.new()
	var refers := false
	var items := [_value_of(object, key)] if base else []
	while items:
		var item: Variant = items.pop_back()
		if item is Array or item is Dictionary:
			items.append_array(item if item is Array else item.keys() + item.values())
		elif item is NodePath and item and not item.is_absolute() and base.has_node(item):
			link.targets[item] = base.get_node(item)
		refers = refers or (is_instance_valid(item) and item is Node)
	if refers or link.targets:
		link.holder = holder
		link.object = object
		link.key = key
		link.base = base
		links.append(link)


func _corrected(value: Variant, link: HyLink) -> Variant:
	if is_instance_valid(value) and value is Node:
		return value if _is_present(value) else null
	var target: Node = link.targets.get(value) if value is NodePath else null
	if target == null or link.base.get_node_or_null(value) == target:
		return value
	if not _is_present(target):
		return NodePath()
	var subnames: String = value.get_concatenated_subnames() if value.get_subname_count() else ""
	return NodePath(str(link.base.get_path_to(target)) + (":" + subnames if subnames else ""))


func _is_present(node: Node) -> bool:
	return node == _edit.root or _edit.root.is_ancestor_of(node)


static func _value_of(object: Object, key: String) -> Variant:
	var is_bone := object is Polygon2D and key.begins_with("bones/")
	return object.get_bone_path(int(key.get_slice("/", 1))) if is_bone else object.get(key)


static func _correct(object: Object, values: Dictionary) -> void:
	var keys := values.keys()
	keys.reverse()  # so that removing a track leaves the numbers of those still to come
	for key: String in keys:
		if object is Animation and values[key].is_empty():
			HyProblem.note("The animation tracks of the deleted nodes were removed too.")
			object.remove_track(int(key.get_slice("/", 1)))
		elif object is Polygon2D and key.begins_with("bones/"):
			object.set_bone_path(int(key.get_slice("/", 1)), values[key])
		else:
			object.set(key, values[key])
