@tool
extends "group.gd"
## The tools of test_every_editor.py, which scripts/ProtocolTools.cs has for .NET.


func _declare() -> void:
	_name = "tests"
	_offer(toil, UNDOABLE, "Works until it is stopped.")
	_offer(give_up, IRREVERSIBLE, "Fails.")
	_offer(write_code, UNDOABLE, "Needs leave.").returns(TEXT)


func toil() -> void:
	var until := Time.get_ticks_msec() + 60_000
	while Time.get_ticks_msec() < until and not HyProblem.stopped():
		HyProblem.progress("Still at it")
		OS.delay_msec(5)


func give_up(halfway: bool) -> void:
	HyProblem.partly_done = halfway
	HyProblem.report("I give up.")


func write_code() -> String:
	var files := {"res://new.gd": "é", "res://empty.gd": "", "res://project.godot": null}
	return "written" if HyProblem.has_leave("It would run.", files) else ""
