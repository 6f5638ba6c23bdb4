@tool
extends RefCounted
## What the call under way has to say besides its result. GDScript has no exceptions, so a function reports
## its problem here and returns, and its callers look at `text` before they change anything more.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const MOST_NOTES := 10

## Why the call failed, or nothing.
static var text := ""
static var notes := PackedStringArray()


## Only the first problem is kept, since later ones follow from it. Returns null, for the caller to return.
static func report(problem: String) -> Variant:
	if text.is_empty():
		text = problem
	return null


## Tells the model of something that does not make the call fail.
static func note(remark: String) -> void:
	if notes.size() < MOST_NOTES and remark not in notes:
		notes.append(remark)


## A sentence that offers the option most like `wrong`, if one is like it at all.
static func suggestion(wrong: String, options: Array) -> String:
	var best := likely(wrong, options)
	return " Did you mean '%s'?" % best if best else ""


static func likely(wrong: String, options: Array) -> String:
	var best := ""
	var best_score := 0.4
	var wanted := wrong.to_snake_case()
	for option: String in options:
		var score := wanted.similarity(option.to_snake_case())
		if score > best_score:
			best = option
			best_score = score
	return best
