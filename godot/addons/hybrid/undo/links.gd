@tool
extends RefCounted
## Keeps properties and animation tracks pointing at their nodes when nodes are moved, renamed or deleted.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../values/classes.gd")
const HyFiles := preload("../values/files.gd")
const HyNodes := preload("../values/nodes.gd")
const HySceneEdit := preload("scene_edit.gd")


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


func _init(edit: HySceneEdit) -> void:
	_edit = edit
	notice(edit.root)


## Call this for a branch that is new, or with `deep` off for a node whose properties have changed.
func notice(branch: Node, deep := true) -> void:
	for node: Node in HyNodes.listed(_edit.root, branch) if deep else [branch]:
		if _links_of(node):
			_holders[node.get_instance_id()] = true


## Calls `restructure`, and then corrects each link that it broke.
func keep_through(restructure: Callable) -> void:
	var links: Array[HyLink] = []
	for id: int in _holders:
		var holder := instance_from_id(id) as Node
		if holder and _is_present(holder):
			links.append_array(_links_of(holder))
	restructure.call()
	for link: HyLink in links:
		if _is_present(link.holder) and _is_present(link.base):
			var old: Variant = link.object.get(link.key)
			var new: Variant = _corrected(old, link)
			if new != old:
				_edit.change(link.holder, link.object, link.object.set.bind(link.key, new))


func _links_of(node: Node) -> Array[HyLink]:
	var links: Array[HyLink] = []
	for key: String in HyClasses.link_properties(node):
		# Before Godot 4.6, every mesh names its parent as its skeleton.
		if key != "skeleton" or node.get_node_or_null(node.get(key)) is Skeleton3D:
			_add_link(links, node, node, key, node)
	var mixer := node as AnimationMixer
	var base := mixer.get_node_or_null(mixer.root_node) if mixer else null
	for name: String in mixer.get_animation_list() if base else PackedStringArray():
		var animation := mixer.get_animation(name)
		for track: int in animation.get_track_count() if HyFiles.is_part_of(animation, _edit.root) else 0:
			_add_link(links, node, animation, "tracks/%d/path" % track, base)
	return links


func _add_link(links: Array[HyLink], holder: Node, object: Object, key: String, base: Node) -> void:
	var value: Variant = object.get(key)
	if not value:
		return
	var link := HyLink.new()
	var refers := false
	for item: Variant in value if value is Array else [value]:
		if item is NodePath and base.has_node(item):
			link.targets[item] = base.get_node(item)
		refers = refers or (is_instance_valid(item) and item is Node)
	if refers or link.targets:
		link.holder = holder
		link.object = object
		link.key = key
		link.base = base
		links.append(link)


func _corrected(value: Variant, link: HyLink) -> Variant:
	if value is Array:
		var items: Array = value.duplicate()
		items.assign(value.map(_corrected.bind(link)))
		return items
	if is_instance_valid(value) and value is Node:
		return value if _is_present(value) else null
	var target: Node = link.targets.get(value) if value is NodePath else null
	if target == null or link.base.get_node_or_null(value) == target:
		return value
	if not _is_present(target):
		return value if link.object is Animation else NodePath()
	var subnames: String = value.get_concatenated_subnames() if value.get_subname_count() else ""
	return NodePath(str(link.base.get_path_to(target)) + (":" + subnames if subnames else ""))


func _is_present(node: Node) -> bool:
	return node == _edit.root or _edit.root.is_ancestor_of(node)
