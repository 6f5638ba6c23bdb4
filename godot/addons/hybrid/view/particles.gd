@tool
extends RefCounted
## Brings particles to one moment, and works out how far they have flown by then.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const EMITTERS: PackedStringArray = ["GPUParticles2D", "GPUParticles3D", "CPUParticles2D", "CPUParticles3D"]
## How far into their life particles are shown, if they all start at once.
const BURST_MOMENT := 0.4
## Godot moves particles on by a frame or two as it draws them.
const SLACK_SECONDS := 0.1
const STEPS := 8


static func is_emitter(node: Node) -> bool:
	return node.get_class() in EMITTERS


## Lets the particles run for `time` seconds, or with null until they are at their fullest.
static func run(emitter: Node, time: Variant) -> void:
	var is_burst: bool = emitter.one_shot or emitter.explosiveness > 0.5
	var share: float = maxf(BURST_MOMENT, 0.9 - emitter.explosiveness) if is_burst else 1.0
	emitter.preprocess += emitter.lifetime * share if time == null else time * emitter.speed_scale
	emitter.use_fixed_seed = true
	emitter.seed = 1
	emitter.set("interpolate", false)
	emitter.restart(true)


## The box that the particles fill after `run`, in the emitter's coordinates. It is worked out from their
## speeds and forces, since the Compatibility renderer cannot tell where 2D particles are.
static func reach(emitter: Node) -> AABB:
	var rules: Object = emitter if emitter.get_class().begins_with("CPU") else emitter.process_material
	if rules is ShaderMaterial:
		if emitter is Node3D:
			return emitter.visibility_aabb
		return AABB(_vector(emitter.visibility_rect.position), _vector(emitter.visibility_rect.size))
	if rules == null:
		return AABB()
	var gravity := _vector(rules.gravity)
	if not emitter.local_coords:
		gravity = _vector(_to_local(emitter, gravity))
	var seconds: float = minf(emitter.lifetime, emitter.preprocess + SLACK_SECONDS)
	var flight := AABB()
	for direction: Vector3 in _directions(rules, emitter is Node2D):
		for speed: float in [rules.initial_velocity_min, rules.initial_velocity_max]:
			var velocity := direction * speed
			var place := Vector3.ZERO
			for _step: int in STEPS:
				var next: Vector3 = (
					velocity + (gravity + velocity.normalized() * rules.linear_accel_max) * seconds / STEPS
				)
				next = next.move_toward(Vector3.ZERO, rules.damping_min * seconds / STEPS)
				place += (velocity + next) / 2 * seconds / STEPS
				velocity = next
				flight = flight.expand(place)
	var swirl: float = maxf(rules.radial_accel_max, 0) + absf(rules.tangential_accel_max)
	var drift: float = swirl * seconds * seconds / 2 + _number(rules, "radial_velocity_max") * seconds
	var start := _start(rules)
	var box := AABB(start.position + flight.position, start.size + flight.size)
	return box.grow(
		drift + _radius(emitter) * _number(rules, "scale_max" if rules != emitter else "scale_amount_max")
	)


static func _to_local(emitter: Node, vector: Vector3) -> Variant:
	if emitter is Node3D:
		return vector * emitter.global_basis.orthonormalized()
	return Vector2(vector.x, vector.y).rotated(-emitter.global_rotation)


static func _directions(rules: Object, is_flat: bool) -> Array[Vector3]:
	var middle := _vector(rules.direction).normalized()
	if middle == Vector3.ZERO:
		middle = Vector3.RIGHT
	var side := Vector3.BACK if is_flat else middle.cross(Vector3(0.3, 0.5, 0.8)).normalized()
	var directions: Array[Vector3] = []
	for around: int in 1 if is_flat else 4:
		for step: int in range(-4, 5):
			var axis := side.rotated(middle, around * PI / 4)
			directions.append(middle.rotated(axis, deg_to_rad(rules.spread) * step / 4))
	return directions


## Where particles are born.
static func _start(rules: Object) -> AABB:
	var half := Vector3.ZERO
	var box := AABB()
	match rules.emission_shape:
		ParticleProcessMaterial.EMISSION_SHAPE_SPHERE, ParticleProcessMaterial.EMISSION_SHAPE_SPHERE_SURFACE:
			half = Vector3.ONE * rules.emission_sphere_radius
		ParticleProcessMaterial.EMISSION_SHAPE_BOX:
			half = _vector(rules.emission_rect_extents if rules is Node2D else rules.emission_box_extents)
		ParticleProcessMaterial.EMISSION_SHAPE_RING:
			half = Vector3.ONE * maxf(rules.emission_ring_radius, _number(rules, "emission_ring_height") / 2)
		ParticleProcessMaterial.EMISSION_SHAPE_POINTS, ParticleProcessMaterial.EMISSION_SHAPE_DIRECTED_POINTS:
			for point: Variant in rules.emission_points if rules is Node else _points_in(rules):
				box = box.expand(_vector(point))
	box = box.merge(AABB(-half.abs(), half.abs() * 2))
	if rules is ParticleProcessMaterial:
		return Transform3D(Basis.from_scale(rules.emission_shape_scale), rules.emission_shape_offset) * box
	return box


static func _points_in(material: ParticleProcessMaterial) -> Array:
	var points := []
	var image := material.emission_point_texture.get_image() if material.emission_point_texture else null
	for index: int in mini(material.emission_point_count, image.get_width()) if image else 0:
		var color := image.get_pixel(index, 0)
		points.append(Vector3(color.r, color.g, color.b))
	return points


static func _radius(emitter: Node) -> float:
	if emitter is Node2D:
		return emitter.texture.get_size().length() / 2 if emitter.texture else 1.0
	var mesh: Mesh = emitter.mesh if emitter is CPUParticles3D else emitter.draw_pass_1
	return mesh.get_aabb().size.length() / 2 if mesh else 0.0


static func _number(rules: Object, property: String) -> float:
	return absf(rules.get(property)) if property in rules else 0.0


static func _vector(value: Variant) -> Vector3:
	return value if value is Vector3 else Vector3(value.x, value.y, 0)
