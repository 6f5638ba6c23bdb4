@tool
extends "group.gd"
## Calling the methods of nodes and resources.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyEdit := preload("../undo/edit.gd")
const HyHandles := preload("../values/handles.gd")
const HyMethods := preload("../values/methods.gd")
const HySetter := preload("../values/setter.gd")
const HyTarget := preload("../values/target.gd")
const HyTiles := preload("../values/forms/tiles.gd")

const CALL_METHOD := """Call a method of a node or resource. read_tools lists a class's methods.
An engine method that edits is undone like any change. One of a @tool script, or one that plays, saves or
loads, cannot be undone. An object comes back as {"type": ..., "path": "@3"}. Use that path like any other."""

var _result: Variant


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		HyHandles.clear()


func _declare() -> void:
	_name = "properties"
	var tool := _offer(read_method, READ, "Call an engine method that only reads, such as to_global.")
	tool.takes("path", "As for set_properties.").returns({})
	tool.takes("method", "Its name, or mesh:get_aabb for that of a resource in the node.")

	tool = _offer(call_method, UNDOABLE, CALL_METHOD).takes("path", "As for set_properties.")
	tool.takes("method", "As for read_method.").returns({})


func read_method(path: String, method: String, arguments := []) -> Variant:
	return _invoke(path, method, arguments, true)


func call_method(path: String, method: String, arguments := []) -> Variant:
	return _invoke(path, method, arguments, false)


func _invoke(path: String, key: String, arguments: Array, only_reads: bool) -> Variant:
	var target := HyTarget.new(_transaction, path)
	var name := target.follow(key)
	var method := HyMethods.signature(target.object, name) if target.object else {}
	if method.is_empty():
		return null
	if method["effect"] == HyMethods.HyEffect.READS:
		var writer := HyWriter.new(target.root(), null, target.node)
		_call(target, method, HyMethods.arguments(target.object, method, arguments, writer))
	elif only_reads:
		return HyProblem.report("%s is not known to only read. Use call_method." % name)
	elif method["effect"] == HyMethods.HyEffect.EDITS:
		target.change(_edit_with.bind(target, method, arguments))
	else:
		_escape(target, method, arguments)
	var answer: Variant = null if HyProblem.text else _encoded(target, method)
	_result = null
	return answer


func _edit_with(edit: HyEdit, target: HyTarget, method: Dictionary, arguments: Array) -> void:
	var object := target.object
	var values := HyMethods.arguments(
		object, method, arguments, HyWriter.new(target.root(), edit, target.node)
	)
	if HyProblem.text:
		return
	var steps: Array[HySteps.HyProperties] = [target.step(edit)]
	for other: Variant in values + HySetter.companions(object):
		if other is Node and other != object and target.node:
			steps.push_front(edit.step_for(other, other))
	if object is AnimationLibrary and target.node:  # a player follows a renamed animation
		steps.append(edit.step_for(target.node, target.node))
	if method["name"].begins_with("bake_navigation_"):
		var baked: Resource = object.get(method["name"].trim_prefix("bake_"))
		if baked == null or not edit.owns(baked):
			HyProblem.report("Use bake_navigation.")
			return
		steps.append(edit.step_for(target.node, baked))
		values = [false]  # or a thread would change the mesh after this call
	var children: Array[Node] = object.get_children() if object is Node else ([] as Array[Node])
	var count := edit.steps.size()
	edit.watch(steps, _call.bind(target, method, values))
	if object is Node and object.get_child_count() > children.size():
		_adopt(object.get_children().filter(func(child: Node) -> bool: return child not in children))
	if edit.steps.size() == count and not (HyMethods.answers(method) or HyProblem.text):
		HyProblem.note("%s changed nothing that Godot saves." % method["name"])


## A method such as `create_trimesh_collision` has added nodes by itself.
func _adopt(children: Array) -> void:
	for child: Node in children:
		var parent := child.get_parent()
		parent.remove_child(child)
		_transaction.edit().add(child, parent, child.find_children("*", "", true, false))


func _escape(target: HyTarget, method: Dictionary, arguments: Array) -> void:
	var values := HyMethods.arguments(target.object, method, arguments, HyWriter.new(target.root()))
	var title := "%s.%s" % [HyNodes.type_of(target.object), method["name"]]
	if HyProblem.text or not HyProblem.has_leave("%s may do more than Hybrid can undo." % title):
		return
	var action := _call.bind(target, method, values)
	if target.file:  # or the file would not get what the method changes
		target.change(func(edit: HyEdit) -> void: edit.watch([target.step(edit)], action))
	else:
		action.call()
	HyProblem.partly_done = HyProblem.text != ""
	if target.node:
		EditorInterface.mark_scene_as_unsaved()


func _call(target: HyTarget, method: Dictionary, values: Array) -> void:
	if HyProblem.text:
		return
	HyLog.error = ""
	_result = target.object.callv(method["name"], values)
	if HyLog.error:
		HyProblem.report("%s failed: %s" % [method["name"], HyLog.error])


func _encoded(target: HyTarget, method: Dictionary) -> Variant:
	var handle := HyHandles.HyHandle.new()
	if _result is TileData:
		var tiles: TileSet = target.object.get("tile_set")
		handle.find_tile = HyTiles.finder(_result, HyTiles.sources_of(tiles) if tiles else [target.object])
		handle.resource = handle.find_tile.get_bound_arguments()[0] if handle.find_tile else null
	elif _result is Resource and _result.is_built_in():
		handle.is_new = _result.get_reference_count() == 1
		handle.resource = _result
	if handle.resource:
		handle.file = null if handle.is_new else target.file_of(handle.resource)
		return {"type": HyNodes.type_of(_result), "path": HyHandles.add(handle)}
	return HyEncoder.new(target.root()).property(_result, method["return"])
