@tool
extends RefCounted
## Which nodes and resources hold each resource that has no file of its own, in one scene or resource file.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("classes.gd")
const HyNodes := preload("nodes.gd")

var _top: Object
## By instance ids: the resources in each object, once for each place, and the holders of each resource.
var _held: Dictionary[int, Array] = {}
var _holders: Dictionary[int, Dictionary] = {}
var _named: Dictionary[String, Array] = {}


## `top` is a scene's root or a file's resource.
func _init(top: Object) -> void:
	_top = top
	notice(HyNodes.listed(top, top) if top is Node else [top])


## The resources without a file that are directly in the object's stored properties.
static func inside(object: Object) -> Array[Resource]:
	var found: Array[Resource] = []
	var values := HyClasses.referring_keys(object).map(object.get)
	while values:
		var value: Variant = values.pop_back()
		if value is Array:
			values.append_array(value)
		elif value is Dictionary:
			values.append_array(value.keys() + value.values())
		elif is_instance_valid(value) and value is Resource and value.is_built_in():
			found.append(value)
	return found


## Whether a resource is `top` or somewhere inside it.
static func reaches(top: Resource, resource: Resource) -> bool:
	var queue: Array[Resource] = [top]
	var seen := {}
	while queue and resource not in queue:
		var next: Resource = queue.pop_front()
		if next not in seen:
			seen[next] = true
			queue.append_array(inside(next))
	return not queue.is_empty()


## Looks at these objects again.
func notice(objects: Array) -> void:
	var done := {}
	for object: Variant in objects:
		if is_instance_valid(object) and object not in done:
			done[object] = true
			_scan(object)


## The nodes of the scene that use the resource, directly or through others.
func users(resource: Resource) -> Array:
	return _tops(resource.get_instance_id(), {}).keys()


func is_shared(resource: Resource) -> bool:
	var places := 0
	var id := resource.get_instance_id()
	for holder: int in _holders.get(id, {}):
		if places < 2 and _tops(holder, {}):
			places += _held[holder].count(id)
	return places > 1


## The name that the resource has in its file, or will have.
func id_of(resource: Resource) -> String:
	if resource.resource_scene_unique_id.is_empty():
		resource.resource_scene_unique_id = resource.get_class() + "_" + Resource.generate_scene_unique_id()
		_name(resource)
	return resource.resource_scene_unique_id


## The resources in use that have this name, newest first.
func named(id: String) -> Array:
	var used := func(one: int) -> bool: return is_instance_id_valid(one) and not _tops(one, {}).is_empty()
	return _named.get(id, []).filter(used).map(instance_from_id)


func _scan(object: Object) -> void:
	var id := object.get_instance_id()
	for old: int in _held.get(id, []):
		_holders[old].erase(id)
	var resources := inside(object)
	_held[id] = resources.map(func(resource: Resource) -> int: return resource.get_instance_id())
	for resource: Resource in resources:
		_holders.get_or_add(resource.get_instance_id(), {})[id] = true
		if resource.get_instance_id() not in _held:
			_name(resource)
			_scan(resource)


func _name(resource: Resource) -> void:
	if resource.resource_scene_unique_id:
		_named.get_or_add(resource.resource_scene_unique_id, []).push_front(resource.get_instance_id())


func _tops(id: int, seen: Dictionary) -> Dictionary:
	var object := instance_from_id(id)
	if object == _top or (object is Node and _top is Node and _top.is_ancestor_of(object)):
		return {object: true}
	var tops := {}
	seen[id] = true
	for holder: int in _holders.get(id, {}):
		if holder not in seen:
			tops.merge(_tops(holder, seen))
	return tops
