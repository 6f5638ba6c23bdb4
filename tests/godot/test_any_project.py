"""The plug-in compiles whatever a project calls its classes, and however strict it is about warnings."""

import re
import subprocess

from tests.godot.editors import find_godot, install_plugin
from tests.support import ROOT, require

ADDON = ROOT / "godot" / "addons" / "hybrid"
TYPE_NAME = re.compile(r"^\s*(?:const|class|enum) ([A-Z]\w*?[a-z]\w*)", re.MULTILINE)
STRICT = """
extends SceneTree

func _initialize():
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with("debug/gdscript/warnings/") and setting.type == TYPE_INT:
			ProjectSettings.set_setting(setting.name, 2)
	ProjectSettings.set_setting("debug/gdscript/warnings/directory_rules", {"res://addons": 1})
	ProjectSettings.set_setting("debug/gdscript/warnings/exclude_addons", false)
	ProjectSettings.save()
	quit()
"""
LOAD_ALL = """
extends SceneTree

func _initialize() -> void:
	for path: String in OS.get_cmdline_user_args():
		var script: GDScript = load(path)
		print("compiled " if script and script.get_instance_base_type() else "broken ", path)
	quit()
"""


def type_names():
    return {name for path in ADDON.rglob("*.gd") for name in TYPE_NAME.findall(path.read_text("utf-8"))}


def test_every_type_name_has_the_prefix():
    """A project's class or autoload hides a script's own constant, inner class or enum of that name."""
    assert {name for name in type_names() if not name.startswith("Hy")} == set()


def test_it_compiles_beside_classes_of_the_same_names_with_every_warning_as_an_error(tmp_path):
    def godot(*arguments):
        command = [require(find_godot(), "Godot"), "--headless", "--path", tmp_path, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
        return done.stdout + done.stderr

    (tmp_path / "project.godot").write_text('config_version=5\n[autoload]\nLog="*res://log.gd"\n')
    (tmp_path / "log.gd").write_text("extends Node\n")
    names = {name.removeprefix("Hy") for name in type_names()} - {"Log"}
    classes = [
        f'{{"base": &"Node", "class": &"{name}", "icon": "", "is_abstract": false, "is_tool": false, '
        f'"language": &"GDScript", "path": "res://the_{name}.gd"}}'
        for name in names
    ]
    for name in names:
        (tmp_path / f"the_{name}.gd").write_text(f"class_name {name}\nextends Node\n")
    (tmp_path / ".godot").mkdir()
    (tmp_path / ".godot" / "global_script_class_cache.cfg").write_text(f"list=[{', '.join(classes)}]\n")
    install_plugin(tmp_path)
    (tmp_path / "strict.gd").write_text(STRICT)
    (tmp_path / "load_all.gd").write_text(LOAD_ALL)
    godot("--script", "strict.gd")
    assert "untyped_declaration=2" in (tmp_path / "project.godot").read_text()

    scripts = [f"res://addons/hybrid/{path.relative_to(ADDON).as_posix()}" for path in ADDON.rglob("*.gd")]
    output = godot("--script", "load_all.gd", "--", *scripts)
    assert "SCRIPT ERROR" not in output, output
    assert output.count("compiled res://") == len(scripts)
