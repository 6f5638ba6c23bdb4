@tool
extends RefCounted
## Works out all that the move of a file changes: the file, its `.uid` and `.import`, and each mention of it.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyDisk := preload("disk.gd")
const HyIndex := preload("index.gd")
const HyProblem := preload("../problem.gd")
const HyTabs := preload("tabs.gd")
const HyWrites := preload("writes.gd")


## The new content of each file. The new ones come first, so that no moment is without the file.
static func plan(files: HyWrites, from: String, to: String) -> Dictionary:
	for root: Node in EditorInterface.get_open_scene_roots().filter(HyTabs.is_unsaved):
		if '"%s"' % from in HyTabs.text_of(root):
			HyProblem.report(
				"%s uses %s, and has unsaved changes. Call save_scene first." % [root.scene_file_path, from]
			)
	var contents := {}
	var endings := [".uid", ".import", ""].filter(
		func(ending: String) -> bool: return FileAccess.file_exists(from + ending)
	)
	for ending: String in endings:
		contents[to + ending] = _repointed(files.read(from + ending), from + ending, from, to)
	for user: String in HyIndex.users_of(from):
		if user.get_extension() not in HyIndex.TEXTS:
			HyProblem.note(
				"%s is binary, so it finds the file only by its uid until it is saved again." % user
			)
			continue
		var content: Variant = files.read(user)
		var repointed: Variant = _repointed(content, user, from, to)
		if not HyDisk.same(content, repointed):
			contents[user] = repointed
	for ending: String in endings:
		contents[from + ending] = null
	return contents


static func _repointed(content: Variant, file: String, from: String, to: String) -> Variant:
	var text := HyDisk.text_of(content)
	if text.is_empty() or (file.get_extension() not in HyIndex.TEXTS and file.get_extension() != "import"):
		return content
	var mentions := HyIndex.needed.search_all(text)
	mentions.reverse()
	for found: RegExMatch in mentions:
		var meant := HyIndex.resolved(found.get_string(), file)
		var is_shifted := file == from and from.get_base_dir() != to.get_base_dir()
		if found.get_string().is_relative_path() and (meant == from or is_shifted):
			text = text.left(found.get_start()) + meant + text.substr(found.get_end())
	for form: String in ['"%s"', "'%s'", '"%s\\"', '"*%s"', '"%s::', '"%s:']:
		text = text.replace(form % from, form % to)
	return content if text == HyDisk.text_of(content) else HyDisk.like(content, text)
