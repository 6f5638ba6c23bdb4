@tool
extends RefCounted
## `project.godot`. A script changes its text, and only the lines of the settings that it names. The editor's
## settings then follow the file, as they do after another program has changed it.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyFiles := preload("../values/files.gd")
const HyIndex := preload("index.gd")
const HyTabs := preload("tabs.gd")

const PATH := HyIndex.SETTINGS
const STAND_IN := HyFiles.PLUGIN_FOLDER + "project/stand_in.gd"
const STRING := r'"(?:[^"\\]++|\\.)*+"'

## A comment, a heading, or an entry, whose value goes on past the line's end inside a string or brackets.
static var _token := RegEx.create_from_string(
	(
		(
			r"(?ms)^[ \t]*(?:;[^\n]*|\[(?<section>[^\]\n]*)\]|(?<key>{s}|[^=\n;\[]+?)[ \t]*=[ \t]*"
			+ r'(?<value>(?:{s}|(?<group>[(\[{](?:{s}|(?&group)|[^"()\[\]{}]++)*+[)\]}])|[^"\r\n])*+))'
		)
		. replace("{s}", STRING)
	)
)
static var _applied := {}
## The autoloads that the editor has not made yet.
static var _waiting: Dictionary[String, bool] = {}


## The text of each entry's value, by the setting's name.
static func entries(text: String) -> Dictionary[String, String]:
	var values: Dictionary[String, String] = {}
	var found := _scan(text)
	for name: String in found:
		if not name.ends_with("/"):
			values[name] = found[name].get_string("value").replace("\r", "")
	return values


## The text with that value for the setting. Null removes the entry.
static func changed(text: String, name: String, value: Variant) -> String:
	var found := _scan(text)
	var newline := "\r\n" if "\r\n" in text else "\n"
	var section := name.get_slice("/", 0) + "/"
	var written := var_to_str(value).replace("\n", newline)
	if name in found and value == null:
		var end := text.find("\n", found[name].get_end())
		var rest := text.substr(end + 1) if end >= 0 else ""
		var head := text.left(found[name].get_start())
		var is_last := rest.strip_edges().is_empty() or rest.strip_edges().begins_with("[")
		if not is_last or head.strip_edges(false).length() > found[section].get_end():
			return head + rest
		head = text.left(found[section].get_start())
		return (
			head + rest.strip_edges(true, false) if rest.strip_edges() else head.strip_edges(false) + newline
		)
	if name in found:
		return text.left(found[name].get_start("value")) + written + text.substr(found[name].get_end())
	if value == null:
		return text
	var key := name.trim_prefix(section)
	var is_plain := key.replace("/", "_").replace(".", "_").insert(0, "_").is_valid_ascii_identifier()
	var line := "%s=%s" % [key if is_plain else var_to_str(key), written]
	var members := found.keys().filter(func(other: String) -> bool: return other.begins_with(section))
	if members:
		return text.insert(
			found[members[-1]].get_end(), newline.repeat(1 if members.size() > 1 else 2) + line
		)
	var block := "[%s]%s%s%s" % [section.trim_suffix("/"), newline.repeat(2), line, newline]
	for other: String in found:
		if other.ends_with("/") and other > section:
			return text.insert(found[other].get_start(), block + newline)
	return text + newline.repeat(1 if text.ends_with("\n") else 2) + block


## The value of each setting in that text, or null if Godot cannot read it.
static func parsed(text: String) -> Variant:
	var config := ConfigFile.new()
	if config.parse(text) != OK or not config.has_section_key("", "config_version"):
		return null
	var values := {}
	for section: String in config.get_sections():
		for key: String in config.get_section_keys(section) if section else PackedStringArray():
			values[section + "/" + key] = config.get_value(section, key)
	return values


static func look() -> void:
	var values: Variant = parsed(FileAccess.get_file_as_string(PATH))
	_applied = values if values else {}


## Puts the file in force, and returns the names of the autoloads that have changed. Once their scripts have
## been compiled, call `make_autoloads`.
static func apply() -> Array[String]:
	var values: Variant = parsed(FileAccess.get_file_as_string(PATH))
	var autoloads: Array[String] = []
	if values == null:
		return autoloads
	for name: String in _applied.merged(values):
		var value: Variant = values.get(name, default_of(name))
		if name.begins_with("autoload/") and not HyDisk.same(value, ProjectSettings.get_setting(name)):
			autoloads.append(name.trim_prefix("autoload/"))
			_waiting[name] = true
		ProjectSettings.set_setting(name, value)
	_applied = values
	var declared: Array = values.keys().filter(
		func(name: String) -> bool: return name.begins_with("autoload/")
	)
	var places := declared.map(ProjectSettings.get_order)
	places.sort()
	for index: int in declared.size():  # a setting that comes back goes to the end, and autoloads start in order
		ProjectSettings.set_order(declared[index], places[index])
	if autoloads:
		_declare_autoloads()
	_accept_file()
	return autoloads


static func default_of(name: String) -> Variant:
	return ProjectSettings.property_get_revert(name) if ProjectSettings.has_setting(name) else null


static func make_autoloads() -> void:
	var count := _waiting.size()
	for name: String in _waiting.keys():
		var path := HyIndex.resolved(str(ProjectSettings.get_setting(name, "")).trim_prefix("*"), PATH)
		var source := (
			load(path) if ProjectSettings.has_setting(name) and FileAccess.file_exists(path) else null
		)
		var is_node: bool = (
			source is Script and ClassDB.is_parent_class(source.get_instance_base_type(), "Node")
		)
		if not ProjectSettings.has_setting(name) or source is PackedScene or is_node:
			_waiting.erase(name)
	if _waiting.size() < count:
		_declare_autoloads()


## A script that names an autoload compiles only once the editor has made that, and the editor makes one only
## from a script that compiles. So until then, an empty node stands in for it.
static func _declare_autoloads() -> void:
	var real := {}
	for name: String in _waiting.keys().filter(ProjectSettings.has_setting):
		real[name] = ProjectSettings.get_setting(name)
		ProjectSettings.set_setting(name, "*" + STAND_IN)
	HyTabs.editor_part("EditorAutoloadSettings").call("update_autoload")
	for name: String in real:
		ProjectSettings.set_setting(name, real[name])


## Does what the button "Reload" would do in the dialog about changed files, so that the editor does not show
## it.
static func _accept_file() -> void:
	for dialog: Node in EditorInterface.get_base_control().find_children(
		"*", "ConfirmationDialog", false, false
	):
		for connection: Dictionary in dialog.get_signal_connection_list("confirmed"):
			if str(connection["callable"]).ends_with("_reload_project_settings"):
				connection["callable"].call()


## Each entry by its setting's name, and each heading by its name and a slash.
static func _scan(text: String) -> Dictionary[String, RegExMatch]:
	var found: Dictionary[String, RegExMatch] = {}
	var section := ""
	for token: RegExMatch in _token.search_all(text):
		if token.get_string("section"):
			section = token.get_string("section") + "/"
			found[section] = token
		elif token.get_string("key") and section:
			var key := token.get_string("key")
			found[section + (str(str_to_var(key)) if key.begins_with('"') else key)] = token
	return found
