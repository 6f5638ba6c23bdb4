@tool
extends RefCounted
## The events of an input action, by the names that people use for keys and buttons.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

## Each name stands at its number in Godot's enum.
const MOUSE := "none left right middle wheel_up wheel_down wheel_left wheel_right xbutton1 xbutton2"
const PAD := (
	"a b x y back guide start left_stick right_stick left_shoulder right_shoulder "
	+ "dpad_up dpad_down dpad_left dpad_right misc1 paddle1 paddle2 paddle3 paddle4 touchpad"
)
const AXES := "left_x left_y right_x right_y trigger_left trigger_right"
const ALL_DEVICES := -1


static func events(
	keys: PackedStringArray, mouse_buttons: PackedStringArray, pad: PackedStringArray
) -> Array:
	var made := Array(keys).map(_key)
	for name: String in mouse_buttons:
		made.append(InputEventMouseButton.new())
		made[-1].button_index = _number(name, MOUSE)
	for name: String in pad:
		if name.right(1) in ["+", "-"]:
			made.append(InputEventJoypadMotion.new())
			made[-1].axis = _number(name.left(-1), AXES)
			made[-1].axis_value = 1.0 if name.ends_with("+") else -1.0
		else:
			made.append(InputEventJoypadButton.new())
			made[-1].button_index = _number(name, PAD)
	for event: InputEvent in made:
		event.device = ALL_DEVICES
	return made


## The action in the form that `set_input_action` takes.
static func describe(action: Dictionary) -> Dictionary:
	var form := {
		"keys": [], "mouse_buttons": [], "pad": [], "deadzone": snappedf(action.get("deadzone", 0.2), 0.001)
	}
	for event: Variant in action.get("events", []):
		if event is InputEventKey:
			var code: int = (
				event.get_physical_keycode_with_modifiers()
				if event.physical_keycode
				else event.get_keycode_with_modifiers()
			)
			form["keys"].append(OS.get_keycode_string(code as Key))
		elif event is InputEventMouseButton:
			form["mouse_buttons"].append(MOUSE.get_slice(" ", event.button_index))
		elif event is InputEventJoypadButton:
			form["pad"].append(PAD.get_slice(" ", event.button_index))
		elif event is InputEventJoypadMotion:
			form["pad"].append(AXES.get_slice(" ", event.axis) + ("+" if event.axis_value > 0 else "-"))
	return form


## Keys count by their place on the keyboard, as in the editor's own dialog.
static func _key(name: String) -> InputEventKey:
	var code := OS.find_keycode_from_string(name)
	var event := InputEventKey.new()
	event.physical_keycode = (code & KEY_CODE_MASK) as Key
	event.shift_pressed = code & KEY_MASK_SHIFT != 0
	event.ctrl_pressed = code & KEY_MASK_CTRL != 0
	event.alt_pressed = code & KEY_MASK_ALT != 0
	event.meta_pressed = code & KEY_MASK_META != 0
	if event.physical_keycode == KEY_NONE or OS.get_keycode_string(code).count("+") != name.count("+"):
		var codes := range(KEY_SPECIAL + 1, KEY_KP_9) + [KEY_SPACE]
		var names := codes.slice(0, 40) + codes.slice(-16)
		HyProblem.report(
			"There is no key '%s'.%s" % [name, HyProblem.suggestion(name, names.map(OS.get_keycode_string))]
		)
	return event


static func _number(name: String, names: String) -> int:
	var number := names.split(" ").find(name.to_lower())
	if number < 0:
		HyProblem.report("'%s' is not one of: %s." % [name, names.trim_prefix("none ").replace(" ", ", ")])
	return maxi(number, 0)
