@tool
extends "group.gd"
## Draws pictures. Scripts reach these tools through Hybrid, which labels and measures what they draw.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDifferences := preload("../view/differences.gd")
const HyGeometry := preload("../view/geometry.gd")
const HyParticles := preload("../view/particles.gd")
const HyPicture := preload("../view/picture.gd")
const HyPosing := preload("../view/posing.gd")
const HyStage := preload("../view/stage.gd")
const HyVersion := preload("../view/version.gd")

const NO_DISPLAY := "Godot is running with no display, so it cannot draw."
const AZIMUTH := 29.0
const MOST_TEXTURE_MSEC := 10_000

var _versions: Array[HyVersion] = []
var _affected := {}


func _declare() -> void:
	_name = "view"
	for handler: Callable in [export_texture, draw_view, choose_versions, compare_versions, draw_versions]:
		_offer(handler, READ, "").internal()


## Sends a texture's pixels.
func export_texture(path: String) -> Variant:
	var resource := HyFiles.load_resource(path) if HyFiles.checked(path.get_slice("::", 0)) else null
	if resource is not Texture2D and resource is not Image:
		var kind := resource.get_class() if resource else ""
		return HyProblem.report("%s is a %s, not an image or a 2D texture." % [path, kind])
	var image: Image = resource if resource is Image else await _image_of(resource)
	if image == null or image.is_empty():
		return HyProblem.report("%s has no pixels that can be read." % path)
	image = image.duplicate()
	image.decompress()
	image.clear_mipmaps()
	image.convert(Image.FORMAT_RGBA8)
	HyProblem.picture = image
	return null


## Sends a picture of the open scene, and returns how its pixels map to the world.
func draw_view(
	view: String, focus: PackedStringArray, camera: String, size: Array, moment: Dictionary, ui: bool
) -> Variant:
	if not HyPicture.possible():
		return HyProblem.report(NO_DISPLAY)
	var root := _transaction.scene()
	HyNodes.find_all(root, focus)
	var lens := _node(camera) if camera else null
	if lens and lens is not Camera3D and lens is not Camera2D:
		HyProblem.report("'%s' is a %s, not a Camera3D or a Camera2D." % [camera, lens.get_class()])
	if HyProblem.text:
		return null
	var stage := HyStage.new(HyPosing.copy_of(root))
	var borrowers := HyPosing.lend_drawing_scripts(root, stage.root)
	var subjects := Array(focus).map(stage.root.get_node)
	await _pose(stage, subjects, moment["animation"], moment["time"])
	var mapping: Variant = null
	if not HyProblem.text:
		lens = stage.root.get_node(camera) if camera else null
		if not ui:
			stage.hide_interface()
		var space := _aim(stage, view, subjects, lens, Vector2i(size[0], size[1]))
		await HyStage.draw([stage])
		HyProblem.picture = stage.picture()
		mapping = _mapping(stage, space)
		if HyPicture.omissions(root):
			HyProblem.note(HyPicture.omissions(root))
	for node: Node in borrowers:
		node.set_script(null)
	stage.free()
	return mapping


## Sets the two versions that the next calls compare. Returns the other scenes that use the `changed` files.
func choose_versions(before: Dictionary, after: Dictionary, changed: PackedStringArray) -> Variant:
	_versions.clear()
	_affected = {}
	if changed.is_empty():
		return []
	if not HyPicture.possible():
		return HyProblem.report(NO_DISPLAY)
	_versions.assign([HyVersion.new(before), HyVersion.new(after)])
	var users := _users(before.merged(after))
	var waiting := Array(changed)
	while waiting:
		var path: String = waiting.pop_front()
		if path not in _affected:
			_affected[path] = true
			waiting.append_array(users.get(path, []))
	return _affected.keys().filter(func(path: String) -> bool: return path.get_extension() in ["tscn", "scn"])


## Where the versions of a scene differ, and how far each of its spaces reaches.
func compare_versions(scene: String) -> Variant:
	var roots := _instances(scene)
	if HyProblem.text:
		return null
	var differences := HyDifferences.new(_affected)
	var surveys := roots.map(differences.survey)
	var stages := await _stages(roots)
	var exists := _versions.map(func(version: HyVersion) -> bool: return version.has(scene))
	var marks: Array = HyDifferences.marks(stages, surveys[0], surveys[1]) if exists == [true, true] else []
	for mark: Dictionary in marks:
		mark.merge({"before": _corners(mark["before"]), "after": _corners(mark["after"])}, true)
	var extents := {}
	for space: String in [HyStage.SOLID, HyStage.FLAT, HyStage.SCREEN]:
		var boxes := stages.map(func(stage: HyStage) -> Variant: return stage.bounds([stage.root], space))
		if HyGeometry.union(boxes) != null:
			extents[space] = _corners(HyGeometry.union(boxes))
	if HyStage.SCREEN in extents:
		extents[HyStage.SCREEN] = _corners(stages[0].window())
	var omissions := HyPicture.omissions(roots[1])
	for stage: HyStage in stages:
		stage.free()
	return {"marks": marks, "extents": extents, "exists": exists, "omissions": omissions}


## Sends both versions side by side, and returns how the pixels of each half map to the world.
func draw_versions(
	scene: String, space: String, box: Array, size: Array, turn: float, cut: Array, clear: bool
) -> Variant:
	var roots := _instances(scene)
	if HyProblem.text:
		return null
	var stages := await _stages(roots)
	var pixels := Vector2i(size[0], size[1])
	for stage: HyStage in stages:
		stage.add_daylight()
		if clear:
			stage.clear_the_air()
		if space != HyStage.SCREEN:
			stage.hide_interface()
		stage.frame([_box(box)], space, pixels, AZIMUTH + turn)
		if cut:
			stage.cut_away_before(_box(cut))
	await HyStage.draw(stages)
	var both := stages[0].picture()
	both.crop(pixels.x * 2, pixels.y)
	both.blit_rect(stages[1].picture(), Rect2i(Vector2i.ZERO, pixels), Vector2i(pixels.x, 0))
	HyProblem.picture = both
	var mapping := _mapping(stages[1], space)
	for stage: HyStage in stages:
		stage.free()
	return mapping


func _image_of(texture: Texture2D) -> Image:
	var path := texture.resource_path
	if path.get_extension().to_lower() in HyVersion.IMAGES:
		# The imported texture may be compressed, which changes its colours.
		var source := Image.load_from_file(ProjectSettings.globalize_path(path))
		if source and Vector2(source.get_size()) == texture.get_size():
			return source
	var started := Time.get_ticks_msec()
	while texture is NoiseTexture2D and texture.noise and texture.get_image() == null:
		if Time.get_ticks_msec() - started > MOST_TEXTURE_MSEC or HyProblem.stopped():
			break
		await _next_frame()
	return texture.get_image()


func _pose(stage: HyStage, subjects: Array, animation: String, time: Variant) -> void:
	await HyGeometry.settle()
	if animation:
		var branches := subjects if animation in HyPosing.animations(subjects) else [stage.root]
		var known := HyPosing.animations(branches)
		if animation not in known:
			var hint := HyProblem.suggestion(animation, known)
			HyProblem.report("Nothing in the scene has an animation '%s'.%s" % [animation, hint])
			return
		HyPosing.animate(stage.root, branches, animation, time if time != null else 0.0)
	elif time != null:
		HyPosing.animate(stage.root, [stage.root], "", time)
	await HyGeometry.settle()
	stage.run_particles(subjects if subjects else [stage.root], time)
	for node: Node in HyGeometry.all_in(subjects if subjects else [stage.root]).filter(
		HyParticles.is_emitter
	):
		if not node.emitting and node.owner == stage.root:
			var path := stage.root.get_path_to(node)
			HyProblem.note("Particles that do not emit, such as '%s', show only as the focus." % path)
			break


## Returns the space that the picture shows.
func _aim(stage: HyStage, view: String, subjects: Array, lens: Node, pixels: Vector2i) -> String:
	var world := HyStage.SOLID if stage.is_3d else HyStage.FLAT
	if view == "player" and stage.is_3d and lens == null and stage.camera_3d == null:
		HyProblem.note("The scene has no Camera3D, so a player would see none of it. This is an overview.")
	elif view == "player" or lens is Camera2D:
		stage.camera_2d = lens if lens is Camera2D else stage.camera_2d
		stage.camera_3d = lens if lens is Camera3D else stage.camera_3d
		stage.frame_as_played(pixels)
		return world
	if stage.is_3d and stage.add_daylight():
		HyProblem.note("The scene has no light or environment, so the picture has a sun of its own.")
	if lens:
		stage.frame_through(lens, pixels)
		return HyStage.SOLID
	for space: String in [world, HyStage.SCREEN]:
		var boxes := stage.boxes(subjects if subjects else [stage.root], space)
		if boxes.is_empty():
			continue
		if (
			subjects.is_empty()
			and (space == HyStage.SCREEN or stage.window().is_equal_approx(HyGeometry.union(boxes)))
		):
			break
		if space != HyStage.SCREEN and (subjects or (view == "top" and stage.is_3d)):
			stage.hide_interface()
		stage.frame(boxes, space, pixels, null if view == "top" else (AZIMUTH as Variant))
		return space
	return _aim_at_nothing(stage, view, subjects, pixels)


## With no box to frame, it shows the place of the first subject, or else the game's window.
func _aim_at_nothing(stage: HyStage, view: String, subjects: Array, pixels: Vector2i) -> String:
	var subject: Node = subjects[0] if subjects else stage.root
	if subject is Node3D:
		var around := AABB(subject.global_position, Vector3.ZERO).grow(1)
		stage.frame([around], HyStage.SOLID, pixels, null if view == "top" else (AZIMUTH as Variant))
		return HyStage.SOLID
	if subjects and subject is Node2D:
		var around := HyGeometry.flat(Rect2(subject.global_position, Vector2.ZERO).grow(100))
		stage.frame([stage.on_layer(subject, around)], stage.space_of(subject), pixels, null)
		return stage.space_of(subject)
	stage.frame_as_played(pixels)
	return HyStage.SCREEN


func _mapping(stage: HyStage, space: String) -> Dictionary:
	var mapping := stage.mapping(space)
	for key: String in mapping:
		var point: Variant = mapping[key]
		if point != null:
			mapping[key] = [point.x, point.y, point.z] if point is Vector3 else [point.x, point.y]
	return mapping.merged({"space": space})


## For each file, the scenes and resources that use it in either version.
func _users(stand_ins: Dictionary) -> Dictionary:
	var users := {}
	var types := HyFiles.all()
	for path: String in types.merged(stand_ins):
		var file: String = stand_ins[path] if stand_ins.get(path) else path
		var can_use: bool = path.get_extension() in HyVersion.OWN_FORMATS or types.get(path) == "PackedScene"
		if can_use and ResourceLoader.exists(file):
			for dependency: String in ResourceLoader.get_dependencies(file):
				var id := ResourceUID.text_to_id(dependency.get_slice("::", 0))
				var named := dependency.get_slice("::", 2) if "::" in dependency else dependency
				users.get_or_add(ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else named, []).append(
					path
				)
	return users


## An instance of each version. An empty node stands for a version that lacks the scene.
func _instances(scene: String) -> Array[Node]:
	var roots: Array[Node] = []
	for version: HyVersion in _versions:
		roots.append(version.instantiate(scene) if version.has(scene) else Node.new())
	if roots.size() < 2 or null in roots:
		HyProblem.report("Godot cannot load it.")
		for root: Node in roots:
			if root:
				root.free()
	return roots


func _stages(roots: Array[Node]) -> Array[HyStage]:
	var stages: Array[HyStage] = []
	for root: Node in roots:
		root.propagate_call(&"set_script", [null])
		stages.append(HyStage.new(root))
	await HyGeometry.settle()
	for stage: HyStage in stages:
		stage.run_particles([stage.root], null)
	return stages


static func _box(corners: Array) -> AABB:
	var low := Vector3(corners[0][0], corners[0][1], corners[0][2])
	return AABB(low, Vector3(corners[1][0], corners[1][1], corners[1][2]) - low)


static func _corners(box: Variant) -> Variant:
	if box == null or not box.is_finite():
		return null
	return [[box.position.x, box.position.y, box.position.z], [box.end.x, box.end.y, box.end.z]]
