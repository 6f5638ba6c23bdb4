@tool
extends RefCounted
## Curves and gradients, as lists of points.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../classes.gd")
const HyDecoder := preload("../decoder.gd")
const HyEncoder := preload("../encoder.gd")
const HyForm := preload("form.gd")
const HyProblem := preload("../../problem.gd")

const LIMITS: PackedStringArray = ["min_value", "max_value", "min_domain", "max_domain"]


static func forms() -> Array:
	var stored: PackedStringArray = ["_data", "point_count", "point_*/*"]
	var curve := '[[0, 0], {"position": [1, 1], "left_tangent": 2, "right_mode": "linear"}]'
	var flat := '[[0, 0], {"position": [90, 0], "in": [-20, 0], "out": [20, 0]}]'
	var spatial := '[[0, 0, 0], {"position": [9, 0, 0], "in": [-2, 0, 0], "out": [2, 0, 0], "tilt": 0}]'
	var colors := '[{"offset": 0, "color": "red"}, {"offset": 1, "color": [0, 0, 1, 0.5]}]'
	return [
		HyForm.new("Curve", "points", curve).with_value(stored, _read_curve, _write_curve),
		HyForm.new("Curve2D", "points", flat).with_value(stored, _read_path, _write_path),
		HyForm.new("Curve3D", "points", spatial).with_value(stored, _read_path, _write_path),
		HyForm.new("Gradient", "points", colors).with_value(
			["offsets", "colors"], _read_colors, _write_colors
		),
	]


## Godot sorts a curve's points as each one moves, so that a later key such as "point_2/position" would name
## another point. This gathers those keys into one list, and puts the limits, which would clamp it, first.
static func gathered(curve: Curve, properties: Dictionary) -> Dictionary:
	var points := _curve_points(curve)
	var others := {}
	var count: Variant = properties.get("point_count", points.size())
	if "_data" in properties or count is not int or count < 0 or count > 1 << 16:
		return properties
	while points.size() < count:  # at the right end, so that points which are set in rising order stay put
		points.append({"position": Vector2(curve.max_domain, curve.min_value)})
	points.resize(count)
	for key: String in properties:
		var index := key.get_slice("/", 0).trim_prefix("point_")
		if key.begins_with("point_") and index.is_valid_int() and int(index) in range(count):
			points[int(index)][key.get_slice("/", 1)] = properties[key]
		elif key != "point_count":
			others[key] = properties[key]
	if others.size() < properties.size() or "points" in others:
		points.assign(others.get("points", points) if others.get("points", points) is Array else [null])
		others.erase("points")
		others["points"] = points
	return others


static func _curve_fields() -> Dictionary:
	var mode := [HyClasses.enum_info("free,linear"), 0]
	return {
		"position": HyForm.required(TYPE_VECTOR2),
		"left_tangent": HyForm.optional(0.0),
		"right_tangent": HyForm.optional(0.0),
		"left_mode": mode,
		"right_mode": mode,
	}


static func _curve_points(curve: Curve) -> Array:
	var points := []
	var names := _curve_fields().keys()
	var data: Array = curve.get("_data")
	for index: int in data.size():
		if index % names.size() == 0:
			points.append({})
		points[-1][names[index % names.size()]] = data[index]
	return points


static func _read_curve(curve: Curve, reader: HyEncoder) -> Array:
	return _curve_points(curve).map(_shortest.bind(reader, _curve_fields()))


static func _write_curve(curve: Curve, value: Variant, writer: HyDecoder) -> void:
	var given := HyForm.list(value, "points").map(_spelled_out)
	var points := HyForm.records(writer, given, _curve_fields(), "points")
	var rising := HyForm.sorted(points, func(point: Dictionary) -> float: return point["position"].x)
	if HyProblem.text:
		return
	if rising != points:
		HyProblem.note("A Curve keeps its points sorted by x, so some of them now have other numbers.")
	var data := []
	var limits: Array = curve.get("_limits")
	for point: Dictionary in rising:
		var at: Vector2 = point["position"]
		data.append_array(point.values())
		limits = [minf(limits[0], at.y), maxf(limits[1], at.y), minf(limits[2], at.x), maxf(limits[3], at.x)]
	if limits != curve.get("_limits"):
		HyProblem.note("The Curve's %s were widened to %s, to hold its points." % [", ".join(LIMITS), limits])
	curve.set("_limits", limits)
	curve.set("_data", data)
	for index: int in rising.size():
		for side: String in ["left", "right"]:
			if rising[index][side + "_mode"] and side + "_tangent" not in given[points.find(rising[index])]:
				curve.call("set_point_%s_mode" % side, index, Curve.TANGENT_LINEAR)
	curve.emit_changed()


static func _path_fields(curve: Resource) -> Dictionary:
	var handle := HyForm.optional(type_convert(null, TYPE_VECTOR3 if curve is Curve3D else TYPE_VECTOR2))
	var fields := {"position": [handle[0]], "in": handle, "out": handle}
	return fields.merged({"tilt": HyForm.optional(0.0)}) if curve is Curve3D else fields


static func _read_path(curve: Resource, reader: HyEncoder) -> Array:
	var fields := _path_fields(curve)
	var points := []
	for index: int in curve.point_count:
		var point := {}
		for name: String in fields:
			point[name] = curve.call("get_point_" + name, index)
		points.append(_shortest(point, reader, fields))
	return points


static func _write_path(curve: Resource, value: Variant, writer: HyDecoder) -> void:
	var given := HyForm.list(value, "points").map(_spelled_out)
	curve.clear_points()
	for point: Dictionary in HyForm.records(writer, given, _path_fields(curve), "points"):
		curve.add_point(point["position"], point["in"], point["out"])
		if "tilt" in point:
			curve.set_point_tilt(curve.point_count - 1, point["tilt"])


static func _color_fields() -> Dictionary:
	return {"offset": HyForm.required(TYPE_FLOAT), "color": HyForm.required(TYPE_COLOR)}


static func _read_colors(gradient: Gradient, reader: HyEncoder) -> Array:
	var points := []
	for index: int in gradient.get_point_count():
		var point := {"offset": gradient.offsets[index], "color": gradient.colors[index]}
		points.append(HyForm.encoded(reader, point, _color_fields()))
	return points


static func _write_colors(gradient: Gradient, value: Variant, writer: HyDecoder) -> void:
	var points := HyForm.records(writer, value, _color_fields(), "points")
	gradient.offsets = points.map(func(point: Dictionary) -> float: return point["offset"])
	gradient.colors = points.map(func(point: Dictionary) -> Color: return point["color"])


## A point with nothing but a position is written as that position.
static func _shortest(point: Dictionary, reader: HyEncoder, fields: Dictionary) -> Variant:
	var shown := HyForm.encoded(reader, point, fields)
	for side: String in ["left", "right"]:
		if side + "_mode" in shown:  # or it would be worked out again
			shown[side + "_tangent"] = HyEncoder.number(point[side + "_tangent"])
	return shown if shown.size() > 1 else shown["position"]


static func _spelled_out(point: Variant) -> Dictionary:
	return point if point is Dictionary and "x" not in point else {"position": point}
