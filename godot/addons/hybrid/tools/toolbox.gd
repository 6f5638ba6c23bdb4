@tool
extends RefCounted
## All the tools: what is announced of them, and how one is called. Each file `*_tools.gd` is a group.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyFiles := preload("../values/files.gd")
const HyGroup := preload("group.gd")
const HyLog := preload("../log.gd")
const HyProblem := preload("../problem.gd")
const HyTool := preload("tool.gd")
const HyTransaction := preload("../undo/transaction.gd")

var _transaction: HyTransaction
var _groups: Array[HyGroup]
var _tools: Dictionary[String, HyTool] = {}


func _init(transaction: HyTransaction, editor_log: HyLog) -> void:
	_transaction = transaction
	var folder := HyFiles.PLUGIN_FOLDER + "tools/"
	for file: String in DirAccess.get_files_at(folder):
		if file.ends_with("_tools.gd"):
			_groups.append(load(folder + file).new(transaction, editor_log))
			for tool: HyTool in _groups[-1].tools:
				_tools[tool.spec["name"]] = tool


func announcement() -> Dictionary:
	return {
		"name": "Godot %d.%d" % [Engine.get_version_info()["major"], Engine.get_version_info()["minor"]],
		"undoes": true,
		"tools": _tools.values().map(func(tool: HyTool) -> Dictionary: return tool.spec),
		"assemblies": [],
		"usings": [],
		"allow": [],
	}


## A tool that draws returns an Image, which travels beside the result.
func invoke(name: String, given: Variant) -> Variant:
	if name not in _tools or given is not Dictionary:
		return HyProblem.report("The editor has no tool '%s' that takes these arguments." % name)
	var tool := _tools[name]
	var arguments := tool.arrange(given)
	if not HyProblem.text:
		await _transaction.begin_call(tool)
	if HyProblem.text:
		return null
	var result: Variant = await tool.handler.callv(arguments)
	_transaction.end_call(HyProblem.text != "" or HyLog.fault != "")
	if result is Image:
		HyProblem.picture = result
		return null
	return result
