@tool
extends Label
## The label in the editor's top bar: whether Hybrid is connected, and what ran last.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

enum HyState { FAILED, WAITING, CONNECTED, RUNNING }

const WORDS: PackedStringArray = ["cannot listen", "not connected", "connected", "running a script"]
const COLORS: PackedStringArray = ["error_color", "font_disabled_color", "success_color", "warning_color"]


func display(state: HyState, last_script: String) -> void:
	var wanted := "● Hybrid: " + WORDS[state]
	if last_script and state != HyState.RUNNING:
		wanted += " (%s)" % last_script
	if text != wanted:
		text = wanted
		add_theme_color_override("font_color", get_theme_color(COLORS[state], "Editor"))
