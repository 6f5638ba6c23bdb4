@tool
extends RefCounted
## Changes to what one file holds. They take effect at once, and are logged as steps.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HySharing := preload("../values/sharing.gd")
const HySteps := preload("steps.gd")

var path: String
var steps: Array[HySteps.HyStep] = []
var user := HySteps.HyUserEdits.new()
## The objects that may hold other resources or paths than they did, in order. An index catches up from it.
var touched := []

var _top: Object
var _sharing: HySharing
var _sharing_seen := 0


## `top` is a scene's root or a file's resource.
func _init(top: Object, file: String) -> void:
	_top = top
	path = file


func play(forward: bool, first := 0) -> void:
	for index: int in range(first, steps.size()) if forward else range(steps.size() - 1, first - 1, -1):
		if _top is Resource or is_instance_valid(steps[index].node):
			steps[index].apply(forward, user)


## Undoes and forgets the steps from `first` on.
func take_back(first: int) -> void:
	play(false, first)
	for step: HySteps.HyStep in steps.slice(first):
		_touch(step)
	steps.resize(first)


## Calls `action`, and logs what it changes in `object`, which is `node` or a resource inside it.
func change(node: Node, object: Object, action: Callable, only_transform := false) -> void:
	watch([step_for(node, object, only_transform)], action)


## A step that `watch` can finish.
func step_for(node: Node, object: Object, only_transform := false) -> HySteps.HyProperties:
	var step := HySteps.HyProperties.new(node, object, only_transform)
	for index: int in object.get_source_count() if object is TileSet else 0:
		step.followers.append(HySteps.HyProperties.new(node, object.get_source(object.get_source_id(index))))
	return step


## Calls `action`, and logs those of the steps whose objects it has changed. Returns whether there were any.
func watch(begun: Array[HySteps.HyProperties], action: Callable) -> bool:
	var count := steps.size()
	action.call()
	for step: HySteps.HyProperties in begun:
		if step.finish(user):
			_log(step)
	return steps.size() > count


## Which resources are used where.
func sharing() -> HySharing:
	if _sharing == null:
		_sharing = HySharing.new(_top)
	else:
		_sharing.notice(touched.slice(_sharing_seen))
	_sharing_seen = touched.size()
	return _sharing


## Whether the resource is saved in this file, rather than in another. A new one is.
func owns(resource: Resource) -> bool:
	if resource.resource_path.is_empty():
		return resource.get_local_scene() in [null, _top]
	return resource == _top or resource.resource_path.begins_with(path + "::")


func _log(step: HySteps.HyProperties) -> void:
	steps.append(step)
	_touch(step)


func _touch(step: HySteps.HyStep) -> void:
	if step is HySteps.HyProperties:
		if step.after.values().any(_can_refer) or step.before.values().any(_can_refer):
			touched.append(step.object)
		for follower: HySteps.HyProperties in step.followers:
			_touch(follower)


static func _can_refer(value: Variant) -> bool:
	return typeof(value) in [TYPE_OBJECT, TYPE_NODE_PATH, TYPE_ARRAY, TYPE_DICTIONARY]
