@tool
extends EditorExportPlugin
## Keeps the plug-in out of exported games, and the settings of Hybrid and its clients, which may hold keys.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyFiles := preload("values/files.gd")

const SETTINGS: PackedStringArray = ["hybrid.toml", ".mcp.json", "opencode.json", "opencode.jsonc"]


func _get_name() -> String:
	# Godot asks export plug-ins in the order of their names, and "GDScript" would add the compiled scripts.
	return "Exclude Hybrid"


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path.begins_with(HyFiles.PLUGIN_FOLDER) or path.get_file() in SETTINGS:
		skip()
