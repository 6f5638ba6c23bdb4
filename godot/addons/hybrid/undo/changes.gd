@tool
extends RefCounted
## The net effect of a script on one scene. A node that it added and then deleted is in no list.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyExcerpt := preload("excerpt.gd")
const HyProblem := preload("../problem.gd")
const HySceneEdit := preload("scene_edit.gd")
const HySnapshot := preload("snapshot.gd")
const HySteps := preload("steps.gd")

var added: Dictionary[Node, bool] = {}
var changed: Dictionary[Node, bool] = {}
var removed: Dictionary[Node, bool] = {}

var _edit: HySceneEdit
var _root: Node
var _first_places: Dictionary[Node, HySteps.HyPlace] = {}


func _init(edit: HySceneEdit) -> void:
	_edit = edit
	_root = edit.root
	for step: HySteps.HyStep in edit.steps:
		if not is_instance_valid(step.node):
			continue
		if step is HySteps.HyPlacement:
			_first_places.get_or_add(step.node, step.before)
		elif step is not HySteps.HyGuard:
			changed[step.node] = true
	for node: Node in _first_places:
		_sort(node, _first_places[node])
	for node: Node in changed.keys():
		if node in added or not _is_present(node):
			changed.erase(node)


## For each edit, the text of what it touched, before and after. Hybrid compares the two and keeps them.
static func scenes(edits: Array[HySceneEdit]) -> Array:
	var found := []
	for edit: HySceneEdit in edits:
		found.append(new(edit).versions())
	return found


## The steps are undone for the first text, and redone for the second.
func versions() -> Dictionary:
	var excerpt := HyExcerpt.new(_root)
	var only_adds := not excerpt.is_whole and _first_places.keys().all(_is_new)
	var fresh: Dictionary[Node, bool] = {}
	for node: Node in added:
		for member: Node in _branch(node):
			fresh[member] = true
			excerpt.choose(member)
	for step: HySteps.HyStep in _edit.steps:
		if is_instance_valid(step.node):
			excerpt.choose(step.node)
	var reordered := _reordered()
	_choose_neighbours(excerpt, reordered)

	# Leaving the new nodes out of the first text is far quicker than taking them out of the scene.
	var steps := _edit.steps.filter(_alters_old.bind(fresh)) if only_adds else _edit.steps
	var notes := HyProblem.notes.size()
	_play(steps, false)
	if not only_adds:
		fresh.clear()  # older nodes may have been moved below the new ones
		excerpt.choose_again()
		_choose_neighbours(excerpt, reordered)
		_choose_removed(excerpt)
	var found := {"path": _root.scene_file_path, "before": excerpt.text(fresh), "old": _values(steps)}
	_play(steps, true)
	HyProblem.notes.resize(notes)  # what the steps say of the user's edits, the commit says once
	return found.merged({"after": excerpt.text(), "new": _values(steps)})


## Such as "200 added, 1 changed".
func summary() -> String:
	var parts := PackedStringArray()
	for kind: String in ["added", "changed", "removed"]:
		if get(kind):
			parts.append("%d %s" % [get(kind).size(), kind])
	return ", ".join(parts) if parts else "no net change"


func _is_new(node: Node) -> bool:
	return _first_places[node].parent == null and node != _root


func _alters_old(step: HySteps.HyStep, fresh: Dictionary[Node, bool]) -> bool:
	if not is_instance_valid(step.node) or step is HySteps.HyPlacement or step is HySteps.HyGuard:
		return false
	return step.node not in fresh or step.get("object") not in [null, step.node]  # which older nodes may share


func _play(steps: Array, forward: bool) -> void:
	for index: int in range(steps.size()) if forward else range(steps.size() - 1, -1, -1):
		if is_instance_valid(steps[index].node):
			steps[index].apply(forward, _edit.user)


## A node's place is told by the sibling before it, and a new order by all the siblings.
func _choose_neighbours(excerpt: HyExcerpt, reordered: Dictionary[Node, bool]) -> void:
	for node: Node in _first_places:
		if node != _root and excerpt.has(node):
			excerpt.choose(node)
			if node.get_index() > 0:
				excerpt.choose(node.get_parent().get_child(node.get_index() - 1))
	for parent: Node in reordered:
		for child: Node in parent.get_children():
			excerpt.choose(child)


## The parents in which a child may have passed others, or has taken the name of one that stood elsewhere.
func _reordered() -> Dictionary[Node, bool]:
	var parents: Dictionary[Node, bool] = {}
	var names := {}
	for node: Node in _first_places:
		if _first_places[node].parent:
			names[[_first_places[node].parent, _first_places[node].name]] = node
	for step: HySteps.HyStep in _edit.steps if names else []:
		if step is HySteps.HyPlacement and is_instance_valid(step.node) and step.node.get_parent():
			var parent := step.node.get_parent()
			var returns: bool = step.before.index >= 0 and _first_places[step.node].parent == parent
			if returns or names.get([parent, step.node.name], step.node) != step.node:
				parents[parent] = true
	return parents


## A connection is saved with its source, and is lost with its target.
func _choose_removed(excerpt: HyExcerpt) -> void:
	for node: Node in removed:
		for member: Node in _branch(node):
			excerpt.choose(member)
			for connection: Dictionary in member.get_incoming_connections():
				if connection["flags"] & CONNECT_PERSIST:
					excerpt.choose(connection["signal"].get_object() as Node)


## The present values of the properties that the steps set. The text lacks those that are at their defaults.
func _values(steps: Array) -> Dictionary:
	var found := {}
	for step: HySteps.HyStep in steps:
		if step is not HySteps.HyProperties or not is_instance_valid(step.object):
			continue
		var object: Object = step.object
		if object is Resource or (object is Node and _is_present(object) and object not in added):
			var name: String = "::" + object.resource_scene_unique_id if object is Resource else ""
			var values: Dictionary = found.get_or_add(name if name else str(_root.get_path_to(object)), {})
			# Asking a resource for a key that it lacks just now, such as a track's, would log an error.
			var stored: Variant = object
			if object is Resource:
				stored = HySnapshot.take(object)
			for key: String in step.after:
				var value: Variant = stored.get(key)
				if value != null and typeof(value) < TYPE_RID:
					values[key] = var_to_str(value)
	return found


func _branch(node: Node) -> Array[Node]:
	var members: Array[Node] = [node]
	if node.get_child_count():
		members.append_array(node.find_children("*", "", true, false))
	return members


func _sort(node: Node, first: HySteps.HyPlace) -> void:
	if _is_new(node):
		if _is_present(node):
			added[node] = true
	elif not _is_present(node):
		removed[node] = true
	elif node != _root and first.parent != node.get_parent():
		changed[node] = true
	elif first.name != node.name or (first.index >= 0 and first.index != node.get_index()):
		changed[node] = true


func _is_present(node: Node) -> bool:
	return node == _root or _root.is_ancestor_of(node)
