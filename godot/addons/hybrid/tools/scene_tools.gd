@tool
extends "group.gd"
## Opening, making, saving and listing scenes.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyChecks := preload("../project/checks.gd")
const HyTabs := preload("../project/tabs.gd")


func _declare() -> void:
	_name = "scenes"
	var scene := record("Scene", {"path": TEXT, "root_name": TEXT, "root_type": TEXT})
	var tool := _offer(open_scene, READ, "Open a scene file, or switch to its tab. Later calls work on it.")
	tool.returns(scene)

	tool = _offer(create_scene, UNDOABLE, "Write a new scene file with only a root node, and open it.")
	tool.takes("root_type", "Such as Node3D, Node2D or Control.").returns(scene)

	tool = _offer(save_scene, UNDOABLE, "Write the open scene to its file.")
	tool.takes("path", "Save under this new name instead.").returns(scene)

	var fields := NODE_FIELDS.merged({"depth": INTEGER, "child_count": INTEGER, "scene": optional(TEXT)})
	var description := "List the hierarchy of the open scene in tree order, as the Scene dock shows it."
	tool = _offer_pages(get_scene_tree, description, "nodes", record("TreeNode", fields))
	tool.takes("depth", "How many levels below `path` to list. By default, all.", {"default": null})


func open_scene(path: String) -> Variant:
	var file := HyFiles.existing(path)
	if file and file.get_extension() not in HyFiles.SCENES:
		return HyProblem.report(
			"%s is not a scene file. To use a model, give it to create_node as `scene`." % file
		)
	if file and not HyTabs.root_of(file):
		# Godot would answer either with a dialog.
		var missing := HyChecks.missing_files(file)
		if missing or not HyFiles.load_scene(file):
			return HyProblem.report("%s cannot be opened. %s" % [file, " ".join(missing)])
	if not file or not await _transaction.switch_to(file):
		return null
	return _describe(_transaction.scene())


func create_scene(path: String, root_type := "Node3D") -> Variant:
	var root := HyClasses.instantiate(root_type, "Node") as Node
	if root == null:
		return null
	var file := HyFiles.target(path, HyFiles.SCENES, false)
	var packed := PackedScene.new()
	if file:
		root.name = file.get_file().get_basename().to_pascal_case()
		packed.pack(root)
	root.free()
	if not file or not _transaction.files.save(packed, file):
		return null
	await _transaction.files.settle()
	return await open_scene(file)


func save_scene(path := "") -> Variant:
	var root := _transaction.scene()
	if root == null:
		return null
	var file := root.scene_file_path
	if path and HyFiles.checked(path) != file:
		file = HyFiles.target(path, HyFiles.SCENES, false)
	if not file:
		return HyProblem.report("The scene has no file yet, so give a path.")
	if HyFiles.checked(file):
		_transaction.save(file)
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


static func _describe(root: Node) -> Dictionary:
	return {"path": root.scene_file_path, "root_name": root.name, "root_type": HyNodes.type_of(root)}
