@tool
extends RefCounted
## The net effect of a script on one scene. A node that it added and then deleted is in no list.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyNodes := preload("../values/nodes.gd")
const HySceneEdit := preload("scene_edit.gd")
const HySteps := preload("steps.gd")

var added: Dictionary[Node, bool] = {}
## Each changed node, with the names of what has changed as keys.
var changed: Dictionary[Node, Dictionary] = {}
## Each removed node, with the place that it had.
var removed: Dictionary[Node, HySteps.HyPlace] = {}

var _root: Node


func _init(edit: HySceneEdit) -> void:
	_root = edit.root
	var first_places: Dictionary[Node, HySteps.HyPlace] = {}
	for step: HySteps.HyStep in edit.steps:
		if not is_instance_valid(step.node):
			continue
		if step is HySteps.HyPlacement:
			first_places.get_or_add(step.node, step.before)
		for aspect: String in step.aspects:
			changed.get_or_add(step.node, {})[aspect] = true
	for node: Node in first_places:
		_sort(node, first_places[node])
	for node: Node in changed.keys():
		if node in added or not _is_present(node):
			changed.erase(node)


## Such as "200 added, 1 changed".
func summary() -> String:
	var parts := PackedStringArray()
	for kind: String in ["added", "changed", "removed"]:
		if get(kind):
			parts.append("%d %s" % [get(kind).size(), kind])
	return ", ".join(parts) if parts else "no net change"


## Appends a line for each change to the lists in `lines`.
func write(lines: Dictionary, prefix: String) -> void:
	for node: Node in added:
		lines["added"].append("%s%s (%s)" % [prefix, _root.get_path_to(node), _kind(node)])
	for node: Node in changed:
		lines["changed"].append(
			"%s%s: %s" % [prefix, _root.get_path_to(node), ", ".join(changed[node].keys())]
		)
	for node: Node in removed:
		lines["removed"].append("%s%s (%s)" % [prefix, _former_path(node), _kind(node)])


func _sort(node: Node, first: HySteps.HyPlace) -> void:
	if first.parent == null and node != _root:
		if _is_present(node):
			added[node] = true
	elif not _is_present(node):
		removed[node] = first
	elif node != _root and first.parent != node.get_parent():
		changed.get_or_add(node, {})["parent"] = true
	elif first.name != node.name:
		changed.get_or_add(node, {})["name (was %s)" % first.name] = true
	elif first.index >= 0 and first.index != node.get_index():
		changed.get_or_add(node, {})["order"] = true


func _is_present(node: Node) -> bool:
	return node == _root or _root.is_ancestor_of(node)


func _former_path(node: Node) -> String:
	if node == null or _is_present(node):
		return str(_root.get_path_to(node)) if node and node != _root else ""
	var place: HySteps.HyPlace = removed.get(node, HySteps.HyPlace.new(node.get_parent(), node.name))
	return _former_path(place.parent).path_join(place.name)


static func _kind(node: Node) -> String:
	return node.scene_file_path.get_file() if node.scene_file_path else HyNodes.type_of(node)
