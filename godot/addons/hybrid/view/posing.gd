@tool
extends RefCounted
## Makes a copy of a scene, and brings its animations to one moment.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("geometry.gd")


## A copy with no scripts, so that nothing of the project's runs for a picture. It has the nodes that tool
## scripts have made.
static func copy_of(root: Node) -> Node:
	var copy := root.duplicate(0)
	for pair: Array in _pairs(root, copy):
		var owner: Node = pair[0].owner
		if owner and pair[0] != root:
			pair[1].owner = copy.get_node(root.get_path_to(owner))  # paths such as %Name need it
	return copy


## Lends the copy's nodes the tool scripts that draw them. They are in the tree already, so `_ready` is not
## called. Returns those nodes, which must give the scripts back before they leave the tree.
static func lend_drawing_scripts(root: Node, copy: Node) -> Array[Node]:
	var borrowers: Array[Node] = []
	for pair: Array in _pairs(root, copy):
		var script: Script = pair[0].get_script()
		if script and script.is_tool() and pair[0] is CanvasItem and pair[0].has_method(&"_draw"):
			pair[1].set_script(script)
			for info: Dictionary in script.get_script_property_list():
				if info["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE:
					pair[1].set(info["name"], pair[0].get(info["name"]))
			pair[1].queue_redraw()
			borrowers.append(pair[1])
	return borrowers


## The names of the animations that the nodes in the branches have.
static func animations(branches: Array) -> Array:
	var names := {}
	for node: Node in HyGeometry.all_in(branches):
		for name: String in _animations_of(node):
			names[name] = true
	return names.keys()


## Shows `animation` at `time` on each node that has it. With no name, it is the one that starts by itself.
static func animate(root: Node, branches: Array, animation: String, time: float) -> void:
	for node: Node in HyGeometry.all_in([root]):
		if node is AnimationPlayer:
			_unshare_targets(node)
	for node: Node in HyGeometry.all_in(branches):
		var known := _animations_of(node)
		var name: String = animation if animation or known.is_empty() else node.autoplay
		if name not in known:
			continue
		if node is AnimationPlayer:
			_seek(node, name, time)
		else:
			node.animation = name
			node.frame = _frame_at(node.sprite_frames, name, time * absf(node.speed_scale))


static func _pairs(node: Node, copy: Node) -> Array[Array]:
	var pairs: Array[Array] = [[node, copy]]
	for index: int in mini(node.get_child_count(), copy.get_child_count()):
		pairs.append_array(_pairs(node.get_child(index), copy.get_child(index)))
	return pairs


static func _animations_of(node: Node) -> PackedStringArray:
	if node is AnimationPlayer:
		return node.get_animation_list()
	if (node is AnimatedSprite2D or node is AnimatedSprite3D) and node.sprite_frames:
		return node.sprite_frames.get_animation_names()
	return []


static func _seek(player: AnimationPlayer, name: String, time: float) -> void:
	var animation := player.get_animation(name)
	player.active = true
	player.clear_caches()
	player.play(name, 0)
	var moment := minf(time, animation.length)
	if animation.loop_mode == Animation.LOOP_LINEAR and animation.length > 0:
		moment = fposmod(time, animation.length)
	elif animation.loop_mode == Animation.LOOP_PINGPONG:
		moment = pingpong(time, animation.length)
	player.seek(moment, true, true)


## The copy shares its resources with the open scene, and a track may lead into one of them. Any player's
## may, since one player can start another.
static func _unshare_targets(player: AnimationPlayer) -> void:
	var base := player.get_node_or_null(player.root_node)
	var paths := {}
	for name: String in player.get_animation_list():
		for track: int in player.get_animation(name).get_track_count():
			paths[player.get_animation(name).track_get_path(track)] = true
	if base:
		for path: NodePath in paths:
			_unshare(base, path)


static func _unshare(base: Node, path: NodePath) -> void:
	var holder: Object = base.get_node_or_null(NodePath(path.get_concatenated_names()))
	for index: int in path.get_subname_count() - 1:
		var shared: Variant = holder.get(path.get_subname(index)) if holder else null
		if shared is not Resource:
			return
		holder.set(path.get_subname(index), shared.duplicate())
		holder = holder.get(path.get_subname(index))


static func _frame_at(frames: SpriteFrames, name: String, time: float) -> int:
	var ends: Array[float] = []
	for index: int in frames.get_frame_count(name):
		ends.append((ends[-1] if ends else 0.0) + frames.get_frame_duration(name, index))
	var moment := time * frames.get_animation_speed(name)
	if ends and frames.get_animation_loop(name):
		moment = fposmod(moment, ends[-1])
	return mini(ends.bsearch(moment, false), maxi(ends.size() - 1, 0))
