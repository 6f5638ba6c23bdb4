@tool
extends RefCounted
## Finds a scene's dead paths, signals and tracks, and the warnings that the Scene dock shows.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyScriptPaths := preload("script_paths.gd")
const HyTabs := preload("tabs.gd")

## The id of the button that the Scene dock puts beside a node with warnings.
const WARNING_BUTTON := 5

static var _path_names: Dictionary[String, Array] = {}


static func of_scene(scene: PackedScene, path: String) -> PackedStringArray:
	var root := scene.instantiate() if scene.can_instantiate() else null
	if root == null:
		return ["%s: Godot cannot make an instance of it." % path]
	var own := _own_nodes(root)
	var found := of_nodes(root, own)
	# An instance has no trace of a connection or a reference whose node is missing.
	var state := scene.get_state()
	for index: int in state.get_connection_count():
		for end: NodePath in [state.get_connection_source(index), state.get_connection_target(index)]:
			if not root.has_node(end):
				var text := "The signal %s is connected with '%s', which is no node."
				found.append([root, text % [state.get_connection_signal(index), end]])
	var names := {}
	for node: Node in own:
		names[node.name] = true
	for index: int in state.get_node_count():
		var is_made_here := state.get_node_type(index) != &"" or state.get_node_instance(index) != null
		if is_made_here and state.get_node_name(index) not in names:
			var text := "'%s' has lost its parent or its name, since a scene that it builds on has changed."
			found.append([root, text % str(state.get_node_path(index)).trim_prefix("./")])
		var node := root.get_node_or_null(state.get_node_path(index))
		for number: int in state.get_node_property_count(index) if node and node.get_script() else 0:
			var name := state.get_node_property_name(index, number)
			if node.get(name) == null:
				_check_path(root, node, name, state.get_node_property_value(index, number), found)
	# A script's file may be ahead of the scene's, and name a node that only the tab has yet.
	var tab := HyTabs.root_of(path)
	var scripted := tab if tab and HyTabs.is_unsaved(tab) else root
	var problems := lines(root, found, path) + lines(scripted, of_scripts(scripted), path)
	root.free()
	return problems


## Finds the paths in the scripts of a scene's nodes that lead nowhere.
static func of_scripts(root: Node) -> Array[Array]:
	var found: Array[Array] = []
	var named: Dictionary[Script, Dictionary] = {}
	for node: Node in _own_nodes(root):
		var script: Script = node.get_script()
		if script and script not in named:
			named[script] = HyScriptPaths.of(script)
		var is_instance := node != root and node.scene_file_path != ""  # its own scene answers for the rest
		for path: String in named[script] if script else {}:
			if (path.begins_with("..") or not is_instance) and _is_dead(root, node, path):
				found.append([node, "%s: '%s' leads to no node." % [named[script][path], path]])
	return found


## Each finding is a node and a sentence.
static func of_nodes(root: Node, nodes: Array) -> Array[Array]:
	var found: Array[Array] = []
	for node: Node in nodes:
		for name: String in _path_properties(node):
			_check_path(root, node, name, node.get(name), found)
		var script: Script = node.get_script()
		if script == null or script.get_instance_base_type():
			for connection: Dictionary in node.get_incoming_connections():
				var method: StringName = (
					connection["callable"].get_method() if connection["flags"] & CONNECT_PERSIST else &""
				)
				if method and not node.has_method(method):
					var text := "It has no method %s, to which the signal %s is connected."
					found.append([node, text % [method, connection["signal"].get_name()]])
		if node is AnimationPlayer:
			_check_tracks(root, node, found)
	return found


## The findings as problems, each with its node's line if the scene's file has that node.
static func lines(root: Node, found: Array[Array], path: String) -> PackedStringArray:
	var problems := PackedStringArray()
	var text := (
		FileAccess.get_file_as_string(path)
		if found and path.ends_with(".tscn") and FileAccess.file_exists(path)
		else ""
	)
	for finding: Array in found:
		var node: Node = finding[0]
		var parent := "" if node == root else ' parent="%s"' % root.get_path_to(node.get_parent())
		var start := text.find('[node name="%s"' % node.name)
		while start > 0 and parent and parent not in text.substr(start, text.find("\n", start) - start):
			start = text.find('[node name="%s"' % node.name, start + 1)
		var line := ":%d" % (text.count("\n", 0, start) + 1) if start > 0 else ""
		problems.append("%s%s: Node '%s': %s" % [path, line, root.get_path_to(node), finding[1]])
	return problems


## Godot tells a node's warnings only to the Scene dock, so these are of the scene in front.
static func warnings() -> Array[Array]:
	var found: Array[Array] = []
	await HyTabs.next_frame()  # the dock brings its rows up to date between frames
	await HyTabs.next_frame()
	var dock := HyTabs.editor_part("SceneTreeDock")
	for view: Node in dock.find_children("*", "SceneTreeEditor", true, false):
		var item: TreeItem = view.find_children("*", "Tree", true, false)[0].get_root()
		while item and view.get_window() == dock.get_window():
			var button := item.get_button_by_id(0, WARNING_BUTTON)
			var node := view.get_node_or_null(item.get_metadata(0)) if button >= 0 else null
			if node:
				var sentences := item.get_button_tooltip_text(0, button).replace("•", "").split("\n", false)
				found.append(
					[
						node,
						" ".join(
							Array(sentences.slice(1)).map(
								func(one: String) -> String: return one.strip_edges()
							)
						)
					]
				)
			item = item.get_next_in_tree()
	return found


static func _own_nodes(root: Node) -> Array:
	return [root] + root.find_children("*").filter(func(node: Node) -> bool: return node.owner == root)


static func _check_path(root: Node, node: Node, name: String, value: Variant, found: Array[Array]) -> void:
	for path: Variant in value if value is Array else [value]:
		if path is NodePath and _is_dead(root, node, path):
			found.append([node, "%s is '%s', which leads to no node." % [name, path]])


static func _check_tracks(root: Node, player: AnimationPlayer, found: Array[Array]) -> void:
	var base := player.get_node_or_null(player.root_node)
	for name: String in player.get_animation_list() if base else PackedStringArray():
		var animation := player.get_animation(name)
		for track: int in animation.get_track_count():
			var path := animation.track_get_path(track)
			var target := base.get_node_or_null(path) if not path.is_absolute() else null
			var has_property := (
				target == null
				or animation.track_get_type(track) not in [Animation.TYPE_VALUE, Animation.TYPE_BEZIER]
				or path.get_subname_count() == 0
				or path.get_subname(0) in target
				or target.get_script() != null
			)
			if _is_dead(root, base, path) or not has_property:
				found.append(
					[player, "The animation %s has a track for '%s', which is not there." % [name, path]]
				)


## A path that leaves the scene may lead somewhere in the game.
static func _is_dead(root: Node, from: Node, path: NodePath) -> bool:
	if path.get_name_count() == 0 or path.is_absolute() or from.has_node(path):
		return false
	var depth := 0 if from == root else root.get_path_to(from).get_name_count()
	return str(path).count("..") <= depth


static func _path_properties(node: Node) -> Array:
	var type := node.get_class()
	if type not in _path_names:
		_path_names[type] = _paths_among(ClassDB.class_get_property_list(type))
	var script: Script = node.get_script()
	return _path_names[type] + (_paths_among(script.get_script_property_list()) if script else [])


static func _paths_among(infos: Array[Dictionary]) -> Array:
	var is_path := func(info: Dictionary) -> bool:
		var is_list: bool = (
			info["type"] == TYPE_ARRAY
			and info["hint_string"].get_slice(":", 0) in ["NodePath", str(TYPE_NODE_PATH)]
		)
		return (info["type"] == TYPE_NODE_PATH or is_list) and info["usage"] & PROPERTY_USAGE_STORAGE
	return infos.filter(is_path).map(func(info: Dictionary) -> String: return info["name"])
