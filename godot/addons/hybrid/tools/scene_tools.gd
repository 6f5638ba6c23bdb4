@tool
extends "group.gd"
## Opening, making, saving and listing scenes.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyPicture := preload("../view/picture.gd")

const EXTENSIONS: PackedStringArray = ["tscn", "scn"]


func _declare() -> void:
	_name = "scenes"
	var scene := record("Scene", {"path": TEXT, "root_name": TEXT, "root_type": TEXT})
	var tool := _offer(open_scene, READ, "Open a scene file, or switch to its tab. Later calls work on it.")
	tool.returns(scene)

	tool = _offer(create_scene, IRREVERSIBLE, "Write a new scene file with only a root node, and open it.")
	tool.takes("root_type", "Such as Node3D, Node2D or Control.").returns(scene)

	tool = _offer(save_scene, IRREVERSIBLE, "Write the open scene to its file.")
	tool.takes("path", "Save under this new name instead.").returns(scene)

	var fields := NODE_FIELDS.merged({"depth": INTEGER, "child_count": INTEGER, "scene": optional(TEXT)})
	var description := "List the hierarchy of the open scene in tree order, as the Scene dock shows it."
	tool = _offer_pages(get_scene_tree, description, "nodes", record("TreeNode", fields))
	tool.takes("depth", "How many levels below `path` to list. By default, all.", {"default": null})


func open_scene(path: String) -> Variant:
	var file := HyFiles.existing(path)
	if file and file.get_extension() not in EXTENSIONS:
		return HyProblem.report(
			"%s is not a scene file. To use a model, give it to create_node as `scene`." % file
		)
	if not file or (not _is_current(file) and not HyFiles.load_scene(file)):
		return null
	if not _is_current(file):
		await _next_frame()
		EditorInterface.open_scene_from_path(file)
		await _next_frame()
	if not _is_current(file):
		return HyProblem.report(
			"Godot did not open %s. It may be showing a dialog; see also read_log." % file
		)
	_transaction.leave_scene()
	return _describe(_transaction.scene())


func create_scene(path: String, root_type := "Node3D") -> Variant:
	var root := HyClasses.instantiate(root_type, "Node") as Node
	if root == null:
		return null
	var file := HyFiles.writable(path, EXTENSIONS, false)
	var packed := PackedScene.new()
	if file:
		root.name = file.get_file().get_basename().to_pascal_case()
		packed.pack(root)
	root.free()
	if not file or ResourceSaver.save(packed, file) != OK:
		return HyProblem.report("%s cannot be written." % file)
	await HyFiles.announce(file)
	return await open_scene(file)


func save_scene(path := "") -> Variant:
	await _next_frame()
	var root := _transaction.scene()
	if root == null:
		return null
	var file := root.scene_file_path
	if path and HyFiles.checked(path) != file:
		file = HyFiles.writable(path, EXTENSIONS, false)
	if not file:
		return HyProblem.report("The scene has no file yet, so give a path.")
	if file in _transaction.seen and _transaction.seen[file] != FileAccess.get_sha256(file):
		return HyProblem.report("Another program has changed %s. Close the scene and open it again." % file)
	var saves := _transaction.saves
	HyLog.error = ""
	EditorInterface.save_scene_as(file, HyPicture.possible())
	if _transaction.saves == saves:
		return HyProblem.report("Godot could not save %s. %s" % [file, HyLog.error])
	return _describe(root)


func get_scene_tree(path := ".", depth := -1, limit := 200, offset := 0) -> Variant:
	var top := _node(path)
	if top == null:
		return null
	var root := _transaction.scene()
	var depth_of := func(node: Node) -> int:
		return 0 if node == top else top.get_path_to(node).get_name_count()
	var nodes := HyNodes.listed(root, top)
	if depth >= 0:
		nodes = nodes.filter(func(node: Node) -> bool: return depth_of.call(node) <= depth)
	var describe := func(node: Node) -> Dictionary:
		var scene: Variant = or_null(node.scene_file_path)
		var more := {"depth": depth_of.call(node), "child_count": node.get_child_count(), "scene": scene}
		return HyNodes.summary(root, node).merged(more)
	return _page("nodes", nodes, limit, offset, describe)


static func _is_current(file: String) -> bool:
	var root := EditorInterface.get_edited_scene_root()
	return root != null and root.scene_file_path == file


static func _describe(root: Node) -> Dictionary:
	return {"path": root.scene_file_path, "root_name": root.name, "root_type": HyNodes.type_of(root)}
