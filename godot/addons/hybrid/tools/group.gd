@tool
extends RefCounted
## What the groups of tools share. Each declares its tools in `_declare`, and has a method for each.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../values/classes.gd")
const HyDecoder := preload("../values/decoder.gd")
const HyEncoder := preload("../values/encoder.gd")
const HyFiles := preload("../values/files.gd")
const HyLog := preload("../log.gd")
const HyNodes := preload("../values/nodes.gd")
const HyProblem := preload("../problem.gd")
const HySteps := preload("../undo/steps.gd")
const HyTool := preload("tool.gd")
const HyTransaction := preload("../undo/transaction.gd")
const HyWriter := preload("../values/writer.gd")

const READ := "read"
const UNDOABLE := "undoable"
const IRREVERSIBLE := "irreversible"

const TEXT := HyTool.TEXT
const INTEGER := HyTool.INTEGER
const NUMBER := HyTool.NUMBER
const VECTOR3 := HyTool.VECTOR3
const TEXTS := {"type": "array", "items": TEXT}
const NODE_FIELDS := {"path": TEXT, "name": TEXT, "type": TEXT}

var tools: Array[HyTool] = []

## The group in which `_offer` puts tools. `_declare` sets it first.
var _name: String
var _log: HyLog
var _transaction: HyTransaction


func _init(transaction: HyTransaction, editor_log: HyLog) -> void:
	_log = editor_log
	_transaction = transaction
	_declare()


static func record(title: String, fields: Dictionary) -> Dictionary:
	return {"title": title, "type": "object", "properties": fields, "required": fields.keys()}


static func list_of(item: Dictionary) -> Dictionary:
	return {"type": "array", "items": item}


static func optional(schema: Dictionary) -> Dictionary:
	return {"anyOf": [schema, {"type": "null"}]}


static func or_null(value: Variant) -> Variant:
	return value if value else null


func _declare() -> void:
	pass


func _offer(handler: Callable, effect: String, description: String) -> HyTool:
	tools.append(HyTool.new(handler, effect, _name, description))
	return tools[-1]


## For a tool with the parameters `limit` and `offset`, which answers with `_page`.
func _offer_pages(handler: Callable, description: String, key: String, item: Dictionary) -> HyTool:
	var fields := {"total": INTEGER, key: list_of(item), "next_offset": optional(INTEGER)}
	var tool := _offer(handler, READ, description)
	tool.takes("limit", "", {"minimum": 0}).takes("offset", "", {"minimum": 0})
	return tool.returns(record(item["title"] + "Page", fields))


func _page(key: String, items: Array, limit: int, offset: int, describe: Callable) -> Dictionary:
	var shown := items.slice(mini(offset, items.size()), offset + mini(limit, items.size()))
	var next: Variant = null
	if offset + shown.size() < items.size():
		next = offset + shown.size()
	return {"total": items.size(), key: shown.map(describe), "next_offset": next}


## The node at `path` in the script's scene, which must be of the class `type`.
func _node(path: String, type := "Node") -> Node:
	var node := HyNodes.find(_transaction.scene(), path)
	if node and not node.is_class(type):
		return HyProblem.report("'%s' is a %s, not a %s." % [path, node.get_class(), type])
	return node


func _summary(node: Node) -> Dictionary:
	return HyNodes.summary(_transaction.scene(), node)


func _write(node: Node, properties: Dictionary, is_new := false) -> void:
	var edit := _transaction.edit()
	if properties:
		HyWriter.new(edit.root, edit, node).write(node, properties, is_new)


## Godot shows its progress in a dialog as it loads or saves, which it can do only from a frame of its own.
func _next_frame() -> Signal:
	return EditorInterface.get_base_control().get_tree().process_frame
