extends RefCounted
## The running scene as a script sees it: nodes by their paths, their values, and the signals that they fire.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyEncoder := preload("../values/encoder.gd")
const HyProblem := preload("../problem.gd")

const MOST_SIGNALS := 10_000

var _tree: SceneTree
## The watched nodes that have existed. If one is missing later, it has gone, and is not misspelt.
var _seen := {}
var _listened: Array[String] = []
var _fired: Array[Dictionary] = []


func _init(tree: SceneTree) -> void:
	_tree = tree


## A game that swaps its scenes by hand may never set `current_scene`.
func root() -> Node:
	if _tree.current_scene or _tree.root.get_child_count() == 0:
		return _tree.current_scene
	var last := _tree.root.get_child(-1)
	return null if ProjectSettings.has_setting("autoload/" + last.name) else last


func path_of(node: Node) -> String:
	var top := root()
	if top and (top == node or top.is_ancestor_of(node)):
		return str(top.get_path_to(node))
	return str(node.get_path()) if node.is_inside_tree() else str(node.name)


func find(path: String, type := "Node") -> Node:
	var node := _node_at(path)
	if node == null:
		return HyProblem.report("The game has no node '%s'.%s" % [path, _hint(path)])
	if not node.is_class(type):
		return HyProblem.report("'%s' is a %s, not a %s." % [path, node.get_class(), type])
	return node


func encode(value: Variant) -> Variant:
	if typeof(value) == TYPE_OBJECT and is_instance_valid(value) and value is Node:
		return path_of(value)
	return HyEncoder.new(root()).typed(value)


## `key` may reach into the property, as in "position:y" or "stats:health".
func read(node: Node, key: String) -> Variant:
	var value: Variant = node
	for name: String in key.split(":"):
		if typeof(value) == TYPE_NIL or (typeof(value) == TYPE_OBJECT and not is_instance_valid(value)):
			return null
		if not has_member(value, name):
			return null
		value = value[name]
	return value


func has_member(holder: Variant, name: String) -> bool:
	var names: Array
	if holder is Object or holder is Dictionary:
		if name in holder and not (holder is Object and (holder.has_method(name) or holder.has_signal(name))):
			return true
		names = holder.keys().map(str) if holder is Dictionary else _names(holder.get_property_list())
	else:
		names = HyEncoder.VECTORS.get(typeof(holder), HyEncoder.STRUCTURES.get(typeof(holder), []))
		if name in names:
			return true
	var hint := HyProblem.suggestion(name, names)
	if holder is Object and holder.has_method(name):
		hint = " It is a method: use call_game_method."
	elif holder is Object and holder.has_signal(name):
		hint = " It is a signal: use listen_to_game."
	HyProblem.report("%s has no property '%s'.%s" % [_title(holder), name, hint])
	return false


func notice(keys: Array) -> void:
	for key: String in keys:
		var path := key.get_slice(":", 0)
		if path not in _seen and _node_at(path):
			_seen[path] = true


func values(keys: Array) -> Dictionary:
	var found := {}
	for key: String in keys:
		var path := key.get_slice(":", 0)
		var node := _node_at(path) if path in _seen else find(path)
		found[key] = encode(read(node, key.substr(path.length() + 1))) if node else null
		if node:
			_seen[path] = true
	return found


func listen(keys: Array) -> void:
	for key: String in keys:
		var path := key.get_slice(":", 0)
		var name := key.get_slice(":", 1)
		var node := null if "*" in path else find(path)
		if node and not node.has_signal(name):
			var hint := HyProblem.suggestion(name, _names(node.get_signal_list()))
			HyProblem.report("%s has no signal '%s'.%s" % [_title(node), name, hint])
	if HyProblem.text:
		return
	if _listened.is_empty():
		_tree.node_added.connect(_connect_signals)
	for key: String in keys:
		var node := _node_at(key.get_slice(":", 0))
		# A name such as %Player is matched by the path that it stands for.
		_listened.append(path_of(node) + ":" + key.get_slice(":", 1) if node else key)
	for node: Node in _tree.root.find_children("*", "", true, false) + [_tree.root]:
		_connect_signals(node)


func take_signals() -> Array[Dictionary]:
	var taken := _fired
	_fired = []
	if taken.size() > MOST_SIGNALS:
		HyProblem.report("More than %d signals fired in one step. Listen to fewer." % MOST_SIGNALS)
	return taken


func _connect_signals(node: Node) -> void:
	for key: String in _listened:
		var name := key.get_slice(":", 1)
		if node.has_signal(name) and path_of(node).match(key.get_slice(":", 0)):
			var mark := "_hybrid_hears_%d" % name.hash()
			if not node.has_meta(mark):
				node.set_meta(mark, true)
				node.connect(name, _listener(path_of(node), name))


func _listener(path: String, name: String) -> Callable:
	return func(...arguments: Array) -> void:
		if _fired.size() <= MOST_SIGNALS:
			var encoded := arguments.map(encode)
			_fired.append(
				{"frame": Engine.get_physics_frames(), "node": path, "name": name, "arguments": encoded}
			)


func _node_at(path: String) -> Node:
	var start := _tree.root if path.begins_with("/") else root()
	return start.get_node_or_null(path) if start and ":" not in path else null


func _title(holder: Variant) -> String:
	if holder is Node:
		return "'%s', a %s," % [path_of(holder), holder.get_class()]
	return "The %s" % (holder.get_class() if holder is Object else type_string(typeof(holder)))


func _hint(path: String) -> String:
	var top := root()
	if top == null:
		return " It has no scene just now. If the scene is changing, step one frame."
	if path.is_empty() or path.get_slice("/", 0) == top.name:
		return " Paths start below the scene's root, which is '.'."
	var paths := _tree.root.find_children("*", "", true, false).map(path_of)
	var namesakes := paths.filter(func(other: String) -> bool: return other.get_file() == path.get_file())
	var hint := " Did you mean '%s'?" % namesakes[0] if namesakes else HyProblem.suggestion(path, paths)
	return hint if hint else " The scene is %s." % top.scene_file_path


static func _names(members: Array[Dictionary]) -> Array:
	return members.map(func(member: Dictionary) -> String: return member["name"])
