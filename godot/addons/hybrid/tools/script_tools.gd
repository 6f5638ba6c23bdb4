@tool
extends "group.gd"
## What Hybrid itself calls at the start and the end of a script, and to revert one. Also `check_project`.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyChanges := preload("../undo/changes.gd")
const HyChecks := preload("../project/checks.gd")
const HyCode := preload("../project/code.gd")
const HyNodeChecks := preload("../project/node_checks.gd")
const HyRefresh := preload("../project/refresh.gd")
const HySceneChange := preload("../undo/scene_change.gd")
const HySettings := preload("../project/settings.gd")
const HyTabs := preload("../project/tabs.gd")

const MOST_NAMED := 10

var _started := Time.get_unix_time_from_system() - Time.get_ticks_msec() / 1000.0


func _declare() -> void:
	_name = "editor"
	var description := (
		"List the project's problems, each with its file and line: script and shader errors, missing files, "
		+ "dead paths, signals and tracks, and the warnings of the open scene's nodes."
	)
	_offer(check_project, READ, description).returns(TEXTS)
	_name = "script"
	for handler: Callable in [
		begin_script, take_in, prepare_commit, get_changes, begin_savepoint, roll_back_to_savepoint, put_files
	]:
		_offer(handler, UNDOABLE, "").internal()


func check_project() -> PackedStringArray:
	var problems := PackedStringArray()
	HyChecks.compiled.clear()
	for path: String in [HySettings.PATH] + HyFiles.all().keys():
		HyProblem.progress("Checking " + path)
		var root := HyTabs.root_of(path) if path.get_extension() in HyFiles.SCENES else null
		if root and HyTabs.is_unsaved(root):
			var found := HyNodeChecks.of_nodes(root, HyNodes.listed(root, root))
			problems.append_array(HyNodeChecks.lines(root, found + HyNodeChecks.of_scripts(root), path))
		elif HyFiles.is_readable(path):
			problems.append_array(HyChecks.of_file(path))
		if HyProblem.stopped():
			return problems
	var front := EditorInterface.get_edited_scene_root()
	if front:
		problems.append_array(HyNodeChecks.lines(front, await HyNodeChecks.warnings(), HyTabs.front()))
	return problems


## Returns when this editor was started, in seconds since 1970.
func begin_script(protected: PackedStringArray, autosave: bool) -> float:
	_transaction.autosaves = autosave or "--hybrid-launched" in OS.get_cmdline_user_args()
	_transaction.files.protected = protected
	HyTabs.look()
	await HyRefresh.catch_up()
	return snappedf(_started, 0.001)


func take_in(paths: PackedStringArray, scan: bool) -> void:
	await HyRefresh.take_in(paths, scan)


## Returns the problems that the script has caused.
func prepare_commit() -> PackedStringArray:
	_transaction.check_scenes()
	if _transaction.autosaves and not HyProblem.text:
		await _transaction.autosave()
	var files := _transaction.files
	var problems := PackedStringArray()
	var errors := PackedStringArray()
	var by_file := files.new_problems()
	for path: String in by_file:
		var is_fatal := path in files.composed and files.was_sound(path)
		(errors if is_fatal else problems).append_array(by_file[path])
	if errors:
		HyProblem.report(
			"The script wrote files that have errors:\n" + "\n".join(errors.slice(0, MOST_NAMED))
		)
	for change: HySceneChange in _transaction.scenes():
		if change.is_live():
			problems.append_array(HyChecks.beyond(_caused_by_steps(change), problems))
	return problems


## Hybrid reads the files themselves from the journal.
func get_changes() -> Dictionary:
	var scenes := []
	var unsaved := []
	for change: HySceneChange in _transaction.scenes():
		if change.follow_root() and change.is_whole:
			var after := HyTabs.text_of(change.edit.root)
			scenes.append({"path": change.path, "before": change.text_before, "after": after, "whole": true})
		elif change.is_live():
			scenes.append_array(HyChanges.scenes([change.edit]))
	for change: HySceneChange in _transaction.scenes(true):
		if change.was_unsaved:
			unsaved.append(change.path)
	var journal := _transaction.files.journal
	var net := journal.net()
	var is_code := func(path: String) -> bool: return HyCode.is_code(path, net[path][0], net[path][1])
	var folder := journal.folder.trim_suffix("/").get_file()
	return {
		"scenes": scenes, "unsaved_before": unsaved, "journal": folder, "code": net.keys().filter(is_code)
	}


func begin_savepoint() -> void:
	_transaction.begin_savepoint()


func roll_back_to_savepoint() -> void:
	await _transaction.roll_back_to_savepoint()


## Each file's content is in base 64, or null to delete it. A deleted scene's tab is closed, saved or not.
func put_files(files: Dictionary) -> void:
	var contents := {}
	for path: String in files:
		contents[HyFiles.checked(path)] = null
		if files[path] != null:
			contents[HyFiles.checked(path)] = (
				Marshalls.base64_to_raw(files[path]) if files[path] else PackedByteArray()
			)
	for path: String in contents:
		if not HyProblem.text and contents[path] == null and HyTabs.root_of(path):
			await _transaction.close_tab(path)
	if not HyProblem.text and _transaction.files.write(contents):
		await _transaction.files.settle()
		for path: String in contents:
			var folder := path.get_base_dir()
			while contents[path] == null and folder != "res://" and DirAccess.remove_absolute(folder) == OK:
				folder = folder.get_base_dir()


## It checks only what the steps can have broken, so that a small change to a large scene stays quick.
static func _caused_by_steps(change: HySceneChange) -> PackedStringArray:
	var root := change.edit.root
	var is_present := func(node: Variant) -> bool:
		return is_instance_valid(node) and (node == root or root.is_ancestor_of(node))
	var nodes := {}
	for step: HySteps.HyStep in change.edit.steps:
		nodes[step.node] = true
	var restructures := change.restructures()
	if restructures:
		for player: Node in root.find_children("*", "AnimationPlayer"):
			nodes[player] = true
	var has_script := func(node: Node) -> bool: return node.get_script() != null
	var reads_scripts := restructures or nodes.keys().filter(is_present).any(has_script)
	var find := func() -> Array[Array]:
		var of_nodes := HyNodeChecks.of_nodes(root, nodes.keys().filter(is_present))
		return of_nodes + HyNodeChecks.of_scripts(root) if reads_scripts else of_nodes
	var found: Array[Array] = find.call()
	if found:
		change.edit.play(false)
		var known: Array[Array] = find.call()
		change.edit.play(true)
		found = found.filter(func(finding: Array) -> bool: return finding not in known)
	return HyNodeChecks.lines(root, found, change.path)
