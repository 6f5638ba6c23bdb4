@tool
extends RefCounted
## What a tool's `path` names, and where a change to it would be saved.
##
## A path starts at a node, a resource's file, or a handle. It may go on through properties: "Floor:mesh".

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("classes.gd")
const HyEdit := preload("../undo/edit.gd")
const HyFiles := preload("files.gd")
const HyHandles := preload("handles.gd")
const HyLog := preload("../log.gd")
const HyNodes := preload("nodes.gd")
const HyProblem := preload("../problem.gd")
const HyProperties := preload("properties.gd")
const HySharing := preload("sharing.gd")
const HySteps := preload("../undo/steps.gd")
const HyTiles := preload("forms/tiles.gd")
const HyTransaction := preload("../undo/transaction.gd")

const FOREIGN := (
	"That %s belongs to %s, which cannot be changed this way. "
	+ 'Edit that file, or give the node its own copy with set_properties(NODE, {"PROPERTY": {}}).'
)

## Null if the path names nothing.
var object: Object
## The node of the script's scene that it is or belongs to, or else the resource of its file. With neither, it
## is a new object that nothing holds yet, or it cannot be changed.
var node: Node
var file: Resource
## For a tile's data, as `HyTiles.finder` gives it.
var find_tile: Callable

var _transaction: HyTransaction
var _refusal := ""
var _names_file := false


func _init(transaction: HyTransaction, path: String) -> void:
	_transaction = transaction
	var colon := path.find(":", path.find("://") + 1 if "://" in path else 0)
	var start := path.left(colon) if colon >= 0 else path
	if HyHandles.is_name(start):
		_start_at(HyHandles.find(start))
	elif "://" in start or start.get_extension():
		_names_file = true
		_move_to(HyFiles.load_resource(start))
	else:
		node = HyNodes.find(transaction.scene(), start)
		object = node
	if colon >= 0:
		var last := follow(path.substr(colon + 1))
		if last:
			_enter(last)


## Whether Hybrid can write the resource to its file. Godot makes an imported file's resource anew.
static func is_writable(resource: Resource) -> bool:
	var path := resource.resource_path
	if resource is Script or resource is Shader or resource is PackedScene:
		return false
	var is_known := path.get_extension() in ResourceSaver.get_recognized_extensions(resource)
	return is_known and not FileAccess.file_exists(path + ".import")


## Calls `action` with the log of a resource file, which is saved if that has changed it.
static func change_file(transaction: HyTransaction, resource: Resource, action: Callable) -> void:
	if not transaction.files.may_edit(resource):
		return
	var edit := HyEdit.new(resource, resource.resource_path)
	action.call(edit)
	if HyProblem.text or HyLog.fault:
		edit.take_back(0)
	elif edit.steps:
		transaction.files.save_later(resource)


## Moves on to the object that has the last part of a key such as "mesh:material:albedo_color", and returns
## that part. After a problem it returns nothing.
func follow(key: String) -> String:
	while object:
		var parts := HyProperties.split(object, key)
		var tile := HyTiles.parse(key) if object is TileSetAtlasSource else {}
		if tile and tile["alternative"] >= 0 and tile["rest"] and not parts[1]:
			parts[1] = tile["rest"]
		if parts[1].is_empty():
			return parts[0]
		_enter(parts[0])
		key = parts[1].trim_prefix(":")
	return ""


## The root of the scene in which nodes are named, if there is one.
func root() -> Node:
	return _transaction.scene() if node or EditorInterface.get_edited_scene_root() else null


func sharing() -> HySharing:
	return _transaction.edit().sharing() if node else HySharing.new(file if file else object)


## Calls `action` with the log to which changes of the object belong.
func change(action: Callable) -> void:
	if _refusal:
		HyProblem.report(_refusal)
	elif node:
		action.call(_transaction.edit())
	elif file == null:
		action.call(HyEdit.new(object, ""))
	else:
		change_file(_transaction, file, action)
		if not (_names_file or HyProblem.text):
			HyProblem.note("This changes the file %s, for every scene that uses it." % file.resource_path)


## The resource file that holds a resource which one of the object's methods has returned, if any does.
func file_of(resource: Resource) -> Resource:
	for held: Variant in [] if file else HyClasses.referring_keys(object).map(object.get):
		if held is Resource and not held.is_built_in() and HySharing.reaches(held, resource):
			return held
	return file


## A step that will log what happens to the object.
func step(edit: HyEdit) -> HySteps.HyProperties:
	return (
		HySteps.HyTileProperties.new(node, find_tile) if object is TileData else edit.step_for(node, object)
	)


func _start_at(handle: HyHandles.HyHandle) -> void:
	if handle == null:
		return
	var resource := handle.resource
	var users := _transaction.edit().sharing().users(resource) if root() else []
	if users:
		node = users[0]
	elif handle.file:
		_move_to(handle.file)
	_move_to(resource)
	var is_held := HySharing.reaches(file, resource) if file else node != null
	if not (is_held or handle.is_new or _refusal):
		_refusal = "That %s is not part of the open scene or of a resource file." % resource.get_class()
	if handle.find_tile:
		_enter_tile(handle.find_tile)


func _enter(key: String) -> void:
	var tile := HyTiles.parse(key) if object is TileSetAtlasSource else {}
	if tile:
		_enter_tile(HyTiles.data.bind(object, tile["atlas"], maxi(tile["alternative"], 0)))
		return
	var held: Variant = HyProperties.value_of(object, key) if HyProperties.info_of(object, key) else null
	if held is not Resource:
		HyProblem.report("'%s' holds no resource." % key)
	_move_to(held if held is Resource else null)


func _enter_tile(find: Callable) -> void:
	find_tile = find
	object = find.call()
	if object == null:
		HyProblem.report(
			"The source has no tile at %s with alternative %d." % find.get_bound_arguments().slice(1)
		)


func _move_to(resource: Resource) -> void:
	object = resource
	if resource == null or (node and _transaction.edit().owns(resource)):
		return
	var home := resource.resource_path.get_slice("::", 0)
	if home.is_empty() and not node:
		return
	node = null
	file = ResourceLoader.get_cached_ref(home) if home else null
	_refusal = ""
	if file == null or not is_writable(file):
		file = null
		_refusal = FOREIGN % [resource.get_class(), home if home else "an instance"]
