"""What a model is told of Godot before it has read anything.

Each tool here is one that most jobs need. A definition that is not here costs a turn to read, and all that
is here is paid for in every turn, so the whole stays under 7,000 characters. The instructions also stay under
the 2,048 at which some clients cut them.
"""

PINNED = ("get_project_map", "read_file", "get_node", "create_node", "set_properties")
"""The mode "auto" offers these directly. With the first three a model looks around, and no output is cut."""

SIGNATURES = (
    "open_scene(path)",
    "create_scene(path, root_type)",
    "attach_script(path, script)",
    "connect_signal(path, signal_name, target, method)",
    "set_groups(paths, add)",
    "delete_nodes(paths)",
    "edit_file(path, old, new)",
    "write_file(path, text, overwrite)",
    "search_files(text)",
    "set_input_action(name, keys)",
    "view_image(path)",
    "capture_view()",
    "start_game(scene)",
    "set_game_properties(path, properties)",
)
"""Those whose parameters' names say enough."""


def instructions(autosave: bool) -> str:
    saving = "Changed scenes are saved" if autosave else "Call save_scene() to save the open scene"
    return (
        'Node paths start below the root of the open scene, which is ".". Files are "res://...". '
        "Properties keep Godot's snake_case names in every language. "
        "A script is one change to scenes, files and settings, and a failure takes all of it back. "
        f"{saving}. "
        "New errors in scripts and shaders are reported unasked, and each value is checked, so do not read "
        "your changes back. For the forms of a class, such as AnimationPlayer, give its name to read_tools.\n"
        f"These need no reading either: {' '.join(SIGNATURES)}\n"
        "Check behaviour by playing, in the script that changes it: start_game(), then "
        'step_game(frames, hold=["jump"], watch=["Player:position"]).values["Player:position"], then assert.'
    )
