@tool
extends RefCounted
## What this Godot can draw.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyGeometry := preload("geometry.gd")

const FORWARD: PackedStringArray = ["forward_plus"]
const MODERN: PackedStringArray = ["forward_plus", "mobile"]
const RENDERERS := {"forward_plus": "Forward+", "mobile": "Mobile", "gl_compatibility": "Compatibility"}
## What not every renderer has: its name, its class, the property that turns it on, and who has it.
const FEATURES := [
	["decals", "Decal", "visible", MODERN],
	["voxel GI", "VoxelGI", "visible", FORWARD],
	["fog volumes", "FogVolume", "visible", FORWARD],
	["light projectors", "Light3D", "light_projector", MODERN],
	["a node's transparency", "GeometryInstance3D", "transparency", FORWARD],
	["particle trails", "GPUParticles2D", "trail_enabled", MODERN],
	["particle trails", "GPUParticles3D", "trail_enabled", MODERN],
	["sub-emitters", "GPUParticles2D", "sub_emitter", MODERN],
	["sub-emitters", "GPUParticles3D", "sub_emitter", MODERN],
	["volumetric fog", "WorldEnvironment", "environment:volumetric_fog_enabled", FORWARD],
	["SDFGI", "WorldEnvironment", "environment:sdfgi_enabled", FORWARD],
	["screen-space reflections", "WorldEnvironment", "environment:ssr_enabled", FORWARD],
	["screen-space indirect light", "WorldEnvironment", "environment:ssil_enabled", FORWARD],
	["depth of field", "WorldEnvironment", "camera_attributes:dof_blur_far_enabled", MODERN],
	["depth of field", "Camera3D", "attributes:dof_blur_far_enabled", MODERN],
]


static func possible() -> bool:
	return DisplayServer.get_name() != "headless"


## A sentence on what the scene uses and the running renderer cannot draw, or nothing.
static func omissions(root: Node) -> String:
	var renderer := RenderingServer.get_current_rendering_method()
	var nodes := HyGeometry.all_in([root])
	var missing := {}
	for feature: Array in FEATURES:
		var uses := func(node: Node) -> bool: return node.is_class(feature[1]) and _is_on(node, feature[2])
		if renderer not in feature[3] and nodes.any(uses):
			missing[feature[0]] = true
	if missing.is_empty():
		return ""
	var wanted: String = ProjectSettings.get_setting("rendering/renderer/rendering_method")
	var sentence := (
		"The picture lacks what the %s renderer cannot draw: %s."
		% [RENDERERS.get(renderer, renderer), ", ".join(missing.keys())]
	)
	if wanted != renderer:
		sentence += (
			" The project asks for %s, which this editor does not run." % RENDERERS.get(wanted, wanted)
		)
	return sentence


static func _is_on(node: Node, path: String) -> bool:
	var value: Variant = node
	for property: String in path.split(":"):
		value = value.get(property) if value else null
	return true if value else false
