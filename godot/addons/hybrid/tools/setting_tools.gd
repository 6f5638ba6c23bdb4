@tool
extends "group.gd"
## The project's settings, with its input actions and its autoloads.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("../project/disk.gd")
const HyIndex := preload("../project/index.gd")
const HyInputs := preload("../project/inputs.gd")
const HySettings := preload("../project/settings.gd")

const OWN_TOOLS := {"input": "set_input_action", "autoload": "set_autoload"}

static var _setting_name := RegEx.create_from_string(r"^[\w.-]+(/[^/\n]+)+\z")


func _declare() -> void:
	_name = "settings"
	var tool := _offer(
		get_project_settings, READ, "Project settings by name, with input actions and autoloads."
	)
	tool.takes("prefix", "Such as display/window. With none, those that are not at their defaults.")
	tool.returns({"type": "object"})

	tool = (
		_offer(set_project_settings, UNDOABLE, "Change project settings. Null resets one.")
		. only_on_disk()
		. writes()
	)
	tool.takes("settings", 'Such as {"application/run/main_scene": "res://main.tscn"}.')

	tool = (
		_offer(set_input_action, UNDOABLE, "Add an input action, or replace its events.")
		. only_on_disk()
		. writes()
	)
	tool.takes("keys", 'Such as "W", "Space", "Shift" or "Ctrl+S".')
	tool.takes("mouse_buttons", 'Such as "left" or "wheel_up".')
	tool.takes(
		"pad", 'Buttons such as "a" or "dpad_up", and directions such as "left_x-" or "trigger_left+".'
	)
	tool.takes("deadzone", "", {"minimum": 0, "maximum": 1})

	tool = _offer(
		set_autoload, UNDOABLE, "Make a script or a scene an autoload, which all scripts reach by name."
	)
	tool.only_on_disk().writes().takes("path", "Empty removes the autoload.")


func get_project_settings(prefix := "") -> Dictionary:
	var stored := HySettings.entries(FileAccess.get_file_as_string(HySettings.PATH))
	var infos := HyClasses.by_name(ProjectSettings.get_property_list())
	var settings := {}
	for name: String in infos if prefix else stored:
		if not name.begins_with(prefix) or "/" not in name:
			continue
		var value: Variant = ProjectSettings.get_setting(name)
		if name.begins_with("input/") and value is Dictionary:
			settings[name] = HyInputs.describe(value)
		elif value is String and value.trim_prefix("*").begins_with("uid://"):
			settings[name] = HyIndex.resolved(value.trim_prefix("*"), HySettings.PATH)
		elif name.begins_with("autoload/"):
			settings[name] = str(value).trim_prefix("*")
		else:
			settings[name] = HyEncoder.new().property(value, infos.get(name, HyDecoder.ANYTHING))
	return settings


func set_project_settings(settings: Dictionary) -> void:
	var infos := HyClasses.by_name(ProjectSettings.get_property_list())
	var values := {}
	for name: String in settings:
		var info := _info(name, infos, settings[name] == null)
		if HyProblem.text:
			return
		var current: Variant = ProjectSettings.get_setting(name)
		var value: Variant = (
			HyDecoder.new().decode(settings[name], info, name, current) if settings[name] != null else null
		)
		values[name] = null if HyDisk.same(value, HySettings.default_of(name)) else value
	_store(values)


func set_input_action(
	name: String,
	keys := PackedStringArray(),
	mouse_buttons := PackedStringArray(),
	pad := PackedStringArray(),
	deadzone := 0.2,
	remove := false
) -> void:
	if name.strip_edges().is_empty() or name.c_escape() != name or Array(name.split()).any("/:=".contains):
		HyProblem.report(
			"'%s' cannot name an action: a name is not empty, and has none of / : = \\ \"" % name
		)
	var action := {"deadzone": deadzone, "events": HyInputs.events(keys, mouse_buttons, pad)}
	_store({"input/" + name: or_null({} if remove else action)})


func set_autoload(name: String, path: String) -> void:
	var file := HyFiles.checked(path) if path else ""
	var is_type := range(TYPE_MAX).map(type_string).has(name)
	if not name.is_valid_ascii_identifier():
		HyProblem.report("'%s' cannot name an autoload, since it is no identifier." % name)
	elif file and (is_type or ClassDB.class_exists(name) or HyClasses.script_named(name)):
		HyProblem.report("'%s' cannot name an autoload, since a class has that name." % name)
	elif file and file.get_extension() not in ["gd", "cs", "tscn", "scn"]:
		HyProblem.report("An autoload is a script or a scene, unlike %s." % file)
	elif not file and name not in HyIndex.autoloads():
		HyProblem.report(
			"There is no autoload '%s'.%s" % [name, HyProblem.suggestion(name, HyIndex.autoloads().keys())]
		)
	_transaction.files.expect_change(HyIndex.users_of_name(name))
	_store({"autoload/" + name: or_null("*" + file if file else "")})


## A name that Godot does not know is the project's own, unless it is in one of Godot's sections.
static func _info(name: String, infos: Dictionary, is_reset: bool) -> Dictionary:
	var section := name.get_slice("/", 0)
	var known: Dictionary = infos.get(name, infos.get(name.get_basename(), {}))  # as in "name.mobile"
	var is_godots := func(other: String) -> bool:
		return other.begins_with(section + "/") and HySettings.default_of(other) != null
	if section in OWN_TOOLS and not is_reset:
		HyProblem.report("Use %s for %s." % [OWN_TOOLS[section], name])
	elif not _setting_name.search(name) or (not known and infos.keys().any(is_godots)):
		HyProblem.report("There is no setting '%s'.%s" % [name, HyProblem.suggestion(name, infos.keys())])
	return known if known else HyDecoder.ANYTHING


func _store(values: Dictionary) -> void:
	var content: Variant = _transaction.files.read(HySettings.PATH)
	var text := HyDisk.text_of(content)
	for name: String in values:
		text = HySettings.changed(text, name, values[name])
	if not HyProblem.text:
		_transaction.files.compose(HySettings.PATH, HyDisk.like(content, text))
