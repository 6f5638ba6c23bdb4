@tool
extends RefCounted
## Names, such as "@12", for the objects that methods have returned, so that later calls can work on them.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

const MOST := 10000


class HyHandle:
	## For a tile's data, this is its source, and `find_tile` gives the data.
	var resource: Resource
	var find_tile: Callable
	## The resource file in which it was found or put, if any.
	var file: Resource
	## Whether the method made it, so that nothing else holds it.
	var is_new := false


static var _handles: Dictionary[String, HyHandle] = {}
static var _count := 0


static func is_name(path: String) -> bool:
	return path.begins_with("@") and path.substr(1).is_valid_int()


static func add(handle: HyHandle) -> String:
	_count += 1
	_handles["@%d" % _count] = handle
	_handles.erase("@%d" % (_count - MOST))
	return "@%d" % _count


static func find(name: String) -> HyHandle:
	if name not in _handles:
		return HyProblem.report("%s names no object any more. Call the method that gave it again." % name)
	return _handles[name]


static func clear() -> void:
	_handles.clear()
