@tool
extends ResourceFormatLoader
## One version of the project: the files on disk, with others standing in for some of them. It loads scenes
## past the editor's cache and without their scripts, so it changes nothing and runs nothing.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const SCRIPTS: PackedStringArray = ["gd", "cs"]
const IMAGES: PackedStringArray = ["bmp", "jpeg", "jpg", "png", "svg", "tga", "webp"]
const OWN_FORMATS: PackedStringArray = ["material", "mesh", "res", "scn", "theme", "tres", "tscn"]
## Takes the place of every script, and keeps the values that a scene gives to it.
const STAND_IN := """@tool
extends Object
var given := {}
func _set(property: StringName, value: Variant) -> bool:
	given[property] = value
	return false
"""

static var stand_in: GDScript

## For each path, the file that stands in for it, or "" if this version has no such file.
var _files: Dictionary
var _loaded: Dictionary[String, Resource] = {}
var _loading: Array[String] = []


func _init(files := {}) -> void:
	_files = files


func has(path: String) -> bool:
	return _files[path] != "" if path in _files else FileAccess.file_exists(path)


## A new instance of the scene, or null.
func instantiate(path: String) -> Node:
	if not has(path):
		return null
	if stand_in == null:
		stand_in = GDScript.new()
		stand_in.source_code = STAND_IN
		stand_in.reload()
	var prints_errors := Engine.print_error_messages
	Engine.print_error_messages = false  # the faults of another version are not the project's
	ResourceLoader.add_resource_format_loader(self, true)
	var scene := _fetch(path) as PackedScene
	ResourceLoader.remove_resource_format_loader(self)
	stand_in.set_path_cache("")  # loading gave it the path of a real script
	var root := scene.instantiate() if scene and scene.can_instantiate() else null
	Engine.print_error_messages = prints_errors
	return root


func _recognize_path(path: String, _type: StringName) -> bool:
	return OS.get_thread_caller_id() == OS.get_main_thread_id() and path not in _loading


func _load(path: String, _original_path: String, _use_sub_threads: bool, cache_mode: int) -> Variant:
	if cache_mode != CACHE_MODE_IGNORE_DEEP:
		return ERR_SKIP
	var resource := stand_in if path.get_extension() in SCRIPTS else _fetch(path)
	return resource if resource else (ERR_SKIP as Variant)


func _fetch(path: String) -> Resource:
	if path not in _loaded:
		var file: String = _files.get(path, "")
		_loading.append_array([path, file])
		_loaded[path] = _read(file, path) if file else null
		if _loaded[path] == null and ResourceLoader.exists(path):
			_loaded[path] = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
		_loading.resize(_loading.size() - 2)
	# A file that is missing would keep the whole scene from loading.
	return _loaded[path] if _loaded[path] else Resource.new()


## Godot imports only files in the project, so what needs importing is read as a game would at run time.
func _read(file: String, path: String) -> Resource:
	var extension := path.get_extension().to_lower()
	var resource: Resource = null
	if extension in OWN_FORMATS:
		resource = ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	elif extension == "gdshader":
		resource = Shader.new()
		resource.set_path_cache(path)
		resource.code = FileAccess.get_file_as_string(file)
	elif extension in IMAGES:
		var image := Image.load_from_file(file)
		resource = ImageTexture.create_from_image(image) if image else null
	elif extension in ["otf", "ttf", "woff", "woff2"]:
		resource = FontFile.new()
		resource.load_dynamic_font(file)
	elif extension in ["glb", "gltf"]:
		resource = _read_model(file, path)
	return resource


func _read_model(file: String, path: String) -> PackedScene:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	# Otherwise the editor writes the model's textures into the project.
	state.set_handle_binary_image(GLTFState.HANDLE_BINARY_EMBED_AS_UNCOMPRESSED)
	if document.append_from_file(file, state, 0, path.get_base_dir()) != OK:
		return null
	var model := document.generate_scene(state)
	for old: ImporterMeshInstance3D in model.find_children("*", "ImporterMeshInstance3D"):
		var shown := MeshInstance3D.new()
		shown.mesh = old.mesh.get_mesh() if old.mesh else null
		shown.skin = old.skin
		shown.skeleton = old.skeleton_path
		shown.transform = old.transform
		shown.name = old.name
		old.replace_by(shown)
		old.free()
	var scene := PackedScene.new()
	scene.pack(model)
	model.free()
	return scene
