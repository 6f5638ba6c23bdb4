@tool
extends RefCounted
## The few kinds of change that every tool is made of. Each can be applied backward and forward.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")
const HySnapshot := preload("snapshot.gd")


## What the user did in the editor while the script ran. Steps leave that alone.
class HyUserEdits:
	var any := false
	## The nodes that were selected during an edit, by instance id.
	var selected: Dictionary[int, bool] = {}
	## The properties that the script set and the user then changed, by their object's instance id.
	var properties: Dictionary[int, Array] = {}


class HyStep:
	## The node that the change set looks at.
	var node: Node

	func apply(_forward: bool, _user: HyUserEdits) -> void:
		pass

	func _keep(what: String) -> void:
		HyProblem.note("The user changed %s of '%s' while the script ran. That was kept." % [what, node.name])


## Where a node is. With no parent, it is outside the scene.
class HyPlace:
	var parent: Node
	var name: StringName
	var index: int

	func _init(its_parent: Node, its_name: StringName, its_index := -1) -> void:
		parent = its_parent
		name = its_name
		index = its_index


## A node is added, removed, moved or renamed.
class HyPlacement:
	extends HyStep

	var before: HyPlace
	var after: HyPlace
	## Godot forgets the owners of a branch that leaves the tree.
	var owners: Dictionary[Node, Node] = {}
	var _holds_node := false

	func _init(placed: Node, from: HyPlace, to: HyPlace) -> void:
		node = placed
		before = from
		after = to

	func _notification(what: int) -> void:
		if what == NOTIFICATION_PREDELETE and _holds_node and is_instance_valid(node):
			if node.get_parent() == null:
				node.free()

	func apply(forward: bool, user: HyUserEdits) -> void:
		var from := before if forward else after
		var to := after if forward else before
		if user.any and _collides(from, to, user):
			return
		var moves := from.parent != to.parent
		if moves and from.parent:
			_remember_owners()
			from.parent.remove_child(node)
			for owned: Node in owners:  # Godot does this by itself only in the tab that is in front
				owned.owner = null
		if from.name != to.name:
			node.name = to.name
		if moves and to.parent:
			to.parent.add_child(node, true)
			for owned: Variant in owners:
				if is_instance_valid(owned) and owners[owned].is_ancestor_of(owned):
					owned.owner = owners[owned]
		if to.index >= 0:
			to.parent.move_child(node, mini(to.index, to.parent.get_child_count() - 1))
		_holds_node = to.parent == null

	func _collides(from: HyPlace, to: HyPlace, user: HyUserEdits) -> bool:
		if node.get_parent() != from.parent or node.name != from.name or (to.parent and _holds(to.parent)):
			_keep("the place or name")
		elif to == before and to.parent == null and _is_adopted(user):
			HyProblem.note("The user worked on the script's new node '%s', so it was kept." % node.name)
		else:
			return false
		return true

	func _holds(other: Node) -> bool:
		return node.is_ancestor_of(other)

	## The script's own additions below the node are gone by now, so any other is the user's.
	func _is_adopted(user: HyUserEdits) -> bool:
		for member: Node in [node] + node.find_children("*", "", true, false):
			var added := member.owner == node.owner and member not in owners
			if added or member.get_instance_id() in user.selected:
				return true
		return false

	func _remember_owners() -> void:
		owners.clear()
		for member: Node in [node] + node.find_children("*", "", true, false):
			if member.owner and member.owner.is_ancestor_of(node):
				owners[member] = member.owner


## Stored properties change, of a node or of a resource.
class HyProperties:
	extends HyStep

	## Godot works some values of these types out from others, so their last digits may differ.
	const ROUNDED: Array[int] = [TYPE_FLOAT, TYPE_VECTOR2, TYPE_VECTOR3, TYPE_TRANSFORM2D, TYPE_TRANSFORM3D]

	var object: Object
	var before: Dictionary
	var after := {}
	## Changes that fit only once this one is made, in either direction: a tile set's tiles follow its layers.
	var followers: Array[HyProperties] = []
	var _only_transform: bool
	var _order_before := []
	var _order_after := []
	var _metadata_before: Array[StringName]
	var _metadata_after: Array[StringName]

	## Make this before the change, and call `finish` after it.
	func _init(holder: Node, changed: Object, only_transform := false) -> void:
		node = holder
		object = changed
		_only_transform = only_transform
		before = HySnapshot.take(object, only_transform)
		_metadata_before = object.get_meta_list()

	## Returns whether anything has changed.
	func finish(user: HyUserEdits) -> bool:
		var old := before
		var new := HySnapshot.take(object, _only_transform)
		var theirs: Array = user.properties.get(object.get_instance_id(), [])
		before = {}
		for key: String in old.merged(new):
			if not HySnapshot.differ(old.get(key), new.get(key)):
				continue
			if key in theirs:
				HySnapshot.restore(object, {key: old.get(key)})
				_keep(key)
			else:
				before[key] = old.get(key)
				after[key] = new.get(key)
		if object is TileData or not (old.size() == new.size() and old.has_all(new.keys())):
			_order_before = old.keys()
			_order_after = new.keys()
		_metadata_after = object.get_meta_list()
		followers.assign(followers.filter(func(step: HyProperties) -> bool: return step.finish(user)))
		return (
			not (after.is_empty() and followers.is_empty()) or (object is Theme and old.size() != new.size())
		)

	func apply(forward: bool, user: HyUserEdits) -> void:
		var values := (after if forward else before).duplicate()
		for key: String in user.properties.get(object.get_instance_id(), []):
			if values.erase(key):
				_keep(key)
		var order := _order_after if forward else _order_before
		for key: String in HySnapshot.restore(object, values, _only_transform, order):
			if key in values and key in object and typeof(values[key]) not in ROUNDED:
				HyProblem.note("Godot would not put %s of a %s back as it was." % [key, object.get_class()])
		HySnapshot.order_metadata(object, _metadata_after if forward else _metadata_before)
		for step: HyProperties in followers:
			step.apply(forward, user)


## The data of one tile changes. Its source makes that object anew when it gets its tiles back.
class HyTileProperties:
	extends HyProperties

	var _find: Callable

	func _init(holder: Node, find: Callable) -> void:
		super(holder, find.call())
		_find = find

	func apply(forward: bool, user: HyUserEdits) -> void:
		object = _find.call()
		if object:
			super(forward, user)


## A property names nodes that the script has yet to make. `retry` sets it again. No paths end a wait.
class HyWait:
	extends HyStep

	## Its object and its name.
	var property: Array
	var paths: PackedStringArray
	var retry: Callable


## Something with a plain inverse, such as joining a group. `present` tells whether it is in effect.
class HySwitch:
	extends HyStep

	var _present: Callable
	var _on: Callable
	var _off: Callable
	var _turns_on: bool

	func _init(holder: Node, turns_on: bool, present: Callable, on: Callable, off: Callable) -> void:
		node = holder
		_turns_on = turns_on
		_present = present
		_on = on
		_off = off

	func apply(forward: bool, _user: HyUserEdits) -> void:
		var wanted := forward == _turns_on
		if _present.call() != wanted:
			(_on if wanted else _off).call()


## Cells of a GridMap or a TileMapLayer change. `read` and `write` deal with one cell.
class HyCells:
	extends HyStep

	var _before := {}
	var _after: Dictionary
	var _read: Callable
	var _write: Callable

	func _init(map: Node, cells: Dictionary, read: Callable, write: Callable) -> void:
		node = map
		_after = cells
		_read = read
		_write = write
		for cell: Variant in cells:
			_before[cell] = read.call(cell)

	func apply(forward: bool, user: HyUserEdits) -> void:
		var from := _before if forward else _after
		var to := _after if forward else _before
		for cell: Variant in to:
			if user.any and _read.call(cell) != from[cell]:
				_keep("some cells")
			else:
				_write.call(cell, to[cell])
		if node is TileMapLayer:
			node.update_internals()  # or erased cells would still be saved


## Puts back what Godot itself changes in answer to later steps: a RemoteTransform's target, a Control that a
## container lays out, the order of a map's cells. It cannot tell that from the user's work, so it gives way.
class HyGuard:
	extends HyStep

	var _values: Dictionary
	var _driver: Node

	func _init(guarded: Node, driver: Node) -> void:
		node = guarded
		_driver = driver
		_values = HySnapshot.take(node)

	func apply(forward: bool, user: HyUserEdits) -> void:
		if user.any or (forward and node is not Control):
			return
		if is_instance_valid(_driver) and _driver.is_inside_tree():
			_driver.call("force_update_transform")
		HySnapshot.restore(node, _values)
