@tool
extends RefCounted
## All the tools: what is announced of them, and how one is called.

const CellTools := preload("cell_tools.gd")
const EditorTools := preload("editor_tools.gd")
const FileTools := preload("file_tools.gd")
const Group := preload("group.gd")
const Log := preload("../log.gd")
const NodeTools := preload("node_tools.gd")
const Problem := preload("../problem.gd")
const PropertyTools := preload("property_tools.gd")
const SceneTools := preload("scene_tools.gd")
const SpaceTools := preload("space_tools.gd")
const Tool := preload("tool.gd")
const Transaction := preload("../undo/transaction.gd")

const INSTRUCTIONS := (
	'Node paths start below the root of the open scene, which is ".". Files are "res://...". '
	+ "Give read_tools a class name, such as OmniLight3D, for its properties, enums, ranges and signals. "
	+ "Properties keep Godot's snake_case names in every language. "
	+ "Changes stay in the editor until save_scene, which cannot be undone, so call it last."
)
## The mode "auto" shows the model these from the start.
const PINNED: PackedStringArray = ["find_nodes", "get_node", "create_node", "set_properties", "delete_nodes"]

var _transaction: Transaction
var _groups: Array[Group]
var _tools: Dictionary[String, Tool] = {}


func _init(transaction: Transaction, editor_log: Log) -> void:
	_transaction = transaction
	var editor_tools := EditorTools.new("editor", transaction)
	editor_tools.editor_log = editor_log
	_groups = [
		SceneTools.new("scenes", transaction),
		NodeTools.new("nodes", transaction),
		PropertyTools.new("properties", transaction),
		FileTools.new("files", transaction),
		CellTools.new("cells", transaction),
		SpaceTools.new("space", transaction),
		editor_tools,
	]
	for group: Group in _groups:
		for tool: Tool in group.tools:
			_tools[tool.spec["name"]] = tool
	for name: String in PINNED:
		_tools[name].spec["pinned"] = true


func announcement() -> Dictionary:
	return {
		"name": "Godot %d.%d" % [Engine.get_version_info()["major"], Engine.get_version_info()["minor"]],
		"instructions": INSTRUCTIONS,
		"undoes": true,
		"tools": _tools.values().map(func(tool: Tool) -> Dictionary: return tool.spec),
		"assemblies": [],
		"usings": [],
		"allow": [],
	}


## A tool that draws returns an Image, which travels in the answer's `header`.
func invoke(name: String, given: Variant, header: Dictionary) -> Variant:
	if name not in _tools or given is not Dictionary:
		return Problem.report("The editor has no tool '%s' that takes these arguments." % name)
	var arguments := _tools[name].arrange(given)
	if Problem.text:
		return null
	await _transaction.return_to_scene()
	var result: Variant = await _tools[name].handler.callv(arguments)
	_transaction.end_call(Problem.text != "" or Log.fault != "")
	if result is Image:
		header["picture"] = Marshalls.raw_to_base64(result.save_png_to_buffer())
		return null
	return result
