"""What a model is told of Godot before it has read anything.

Each tool here is one that most jobs need. A definition that is not here costs a turn to read, and all that
is here is paid for in every turn, so the whole stays under 7,000 characters. The instructions also stay under
the 2,048 at which some clients cut them.
"""

from dataclasses import replace

from hybrid.catalog.tool import Tool

PINNED = ("read_project", "set_properties")
"""The mode "auto" offers these directly. The first looks around, and the second explains values."""

SHORT_FORMS = {
    "open_scene": "(path)",
    "create_scene": "(path,root_type)",
    "create_node": "(type|scene,name,parent,properties)",
    "get_node": "(path,properties).properties",
    "reparent_node": "(path,parent)",
    "rename_node": "(path,name)",
    "delete_nodes": "(paths)",
    "set_groups": "(paths,add)",
    "connect_signal": "(path,signal_name,target,method)",
    "attach_script": "(path,script)",
    "call_method": "(path,method,arguments)",
    "read_file": "(path)",
    "edit_file": "(path,old,new)",
    "write_file": "(path,text,overwrite)",
    "save_resource": "(path,resource)",
    "set_project_settings": "(settings)",
    "set_input_action": "(name,keys)",
    "set_autoload": "(name,path)",
    "capture_view": "()",
    "view_image": "(path,region)",
    "find_regions": "(path,color,region)[0].bounds|outline",
    "start_game": "(scene)",
    "step_game": "(frames,hold,watch).values",
    "find_game_nodes": "(name,type,group,properties).nodes",
    "get_game_node": "(path,properties).properties",
    "set_game_properties": "(path,properties)",
    "call_game_method": "(path,method,arguments)",
    "read_game_log": "()",
    "capture_game": "()",
}
"""For tools whose names say enough: their first parameters, and the useful part of the result."""


def featured(tool: Tool) -> Tool:
    return replace(tool, pinned=tool.name in PINNED, short_form=SHORT_FORMS.get(tool.name, ""))


def instructions(autosave: bool) -> str:
    saving = "Changed scenes are saved" if autosave else "Call save_scene() to save the open scene"
    return (
        'Node paths start below the root of the open scene, which is ".". Files are "res://...". '
        "Properties keep Godot's snake_case names in every language. "
        "A script is one change to scenes, files and settings, and a failure takes all of it back. "
        f"{saving}. "
        "New errors in scripts and shaders are reported unasked, and each value is checked, so do not read "
        "your changes back.\n"
        "Check behaviour by playing, in the script that changes it: start_game(), then "
        'step_game(frames, hold=["jump"], watch=["Player:position"]).values["Player:position"], then assert. '
        "The game ends with the script, and its errors fail the step."
    )
