extends RefCounted
## The player's hands. Their events wait in Godot's own buffer, and arrive before the next frame.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyProblem := preload("../problem.gd")

const MOUSE_BUTTONS: Array[String] = ["left", "right", "middle", "wheel_up", "wheel_down"]
## In the order of Godot's JoyButton and JoyAxis.
const PAD_BUTTONS: Array[String] = [
	"a",
	"b",
	"x",
	"y",
	"back",
	"guide",
	"start",
	"left_stick",
	"right_stick",
	"left_shoulder",
	"right_shoulder",
	"dpad_up",
	"dpad_down",
	"dpad_left",
	"dpad_right"
]
const PAD_AXES: Array[String] = ["left_x", "left_y", "right_x", "right_y", "trigger_left", "trigger_right"]
const MODIFIERS := {
	KEY_SHIFT: "shift_pressed", KEY_CTRL: "ctrl_pressed", KEY_ALT: "alt_pressed", KEY_META: "meta_pressed"
}
const TYPED_KEYS := {"\n": KEY_ENTER, "\t": KEY_TAB, "\b": KEY_BACKSPACE}

var _window: Window
## The strength of each thing that is down.
var _held := {}
var _modifiers := {}
var _buttons := 0
var _pointer := Vector2.ZERO


func _init(window: Window) -> void:
	_window = window


## Makes `wanted` all that is down. If a name is wrong, it changes nothing and returns false.
func hold(wanted: Dictionary, mouse: Variant) -> bool:
	var changed := wanted.keys().filter(func(name: String) -> bool: return wanted[name] != _held.get(name))
	if not changed.all(func(name: String) -> bool: return _event(name, wanted[name]) != null):
		return false
	if mouse != null:
		move_to(Vector2(mouse[0], mouse[1]))
	for name: String in _held.keys():
		if name not in wanted:
			set_strength(0, name)
	for name: String in changed:
		set_strength(wanted[name], name)
	return true


func set_strength(strength: float, name: String) -> void:
	var event := _event(name, strength)
	if event is InputEventKey and event.keycode in MODIFIERS:
		_modifiers[MODIFIERS[event.keycode]] = event.pressed
	elif event is InputEventMouseButton:
		var bit: int = 1 << (event.button_index - 1)
		_buttons = _buttons | bit if event.pressed else _buttons & ~bit
	_held[name] = strength
	if strength == 0:
		_held.erase(name)
	_send(event)


func move_to(point: Vector2) -> void:
	var event := InputEventMouseMotion.new()
	event.relative = _window.get_final_transform().basis_xform(point - _pointer)
	event.screen_relative = event.relative
	_pointer = point
	_send(event)


func type(strength: float, character: String) -> void:
	var code: int = TYPED_KEYS.get(character, character.to_upper().unicode_at(0))
	var event := _key_event(code, strength)
	event.unicode = 0 if character in TYPED_KEYS else character.unicode_at(0)
	event.shift_pressed = character != character.to_lower()
	_send(event)


func _send(event: InputEvent) -> void:
	if event is InputEventWithModifiers:
		for modifier: String in _modifiers:
			event.set(modifier, _modifiers[modifier] or event.get(modifier))
	if event is InputEventMouse:
		event.position = _window.get_final_transform() * _pointer
		event.global_position = event.position
		event.button_mask = _buttons
	# Unbuffered, the event would count as part of the last frame, and `_process` would never see it as new.
	var accumulates := Input.use_accumulated_input
	Input.use_accumulated_input = true
	Input.parse_input_event(event)
	Input.use_accumulated_input = accumulates


static func _event(name: String, strength: float) -> InputEvent:
	var device := "" if InputMap.has_action(name) else name.get_slice(":", 0)
	var control := name.substr(device.length() + 1)
	var is_stick := device == "pad" and control in PAD_AXES.slice(0, 4)
	if strength > 1 or strength < (-1 if is_stick else 0):
		return HyProblem.report("The strength of '%s' must be from %d to 1." % [name, -int(is_stick)])
	var event: InputEvent
	match device:
		"":
			event = InputEventAction.new()
			event.action = name
			event.strength = strength
		"key" when _key_code(control):
			event = _key_event(_key_code(control), strength)
		"mouse" when control in MOUSE_BUTTONS:
			event = InputEventMouseButton.new()
			event.button_index = MOUSE_BUTTONS.find(control) + 1
		"pad" when control in PAD_BUTTONS:
			event = InputEventJoypadButton.new()
			event.button_index = PAD_BUTTONS.find(control)
		"pad" when control in PAD_AXES:
			event = InputEventJoypadMotion.new()
			event.axis = PAD_AXES.find(control)
			event.axis_value = strength
			return event
		_:
			return HyProblem.report(_unknown(name, device))
	event.pressed = strength != 0
	return event


static func _key_code(name: String) -> int:
	return OS.find_keycode_from_string(name) if name == "+" or "+" not in name else KEY_NONE


static func _key_event(code: int, strength: float) -> InputEventKey:
	var event := InputEventKey.new()
	event.keycode = code as Key
	event.physical_keycode = code as Key
	event.key_label = code as Key
	event.pressed = strength != 0
	return event


static func _unknown(name: String, device: String) -> String:
	match device:
		"key":
			return "'%s' is no key. Hold each by itself, as in key:Ctrl, key:S, key:Space or key:Up." % name
		"mouse":
			return "'%s' is no mouse button. They are: %s." % [name, ", ".join(MOUSE_BUTTONS)]
		"pad":
			return "'%s' is not on a pad, which has: %s." % [name, ", ".join(PAD_BUTTONS + PAD_AXES)]
	var actions := InputMap.get_actions()
	var own := actions.filter(func(action: String) -> bool: return not action.begins_with("ui_"))
	var listed := "Its actions are: %s." % ", ".join(own) if own else "It has only Godot's ui_ actions."
	var hint := HyProblem.suggestion(name, actions)
	return "The game has no action '%s'.%s %s A key is written like key:Space." % [name, hint, listed]
