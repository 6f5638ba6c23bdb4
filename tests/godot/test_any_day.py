"""Scripts, the user and other programs change one project, and either side may be killed."""

import os
import random
import subprocess
import sys

import pytest

from tests.godot.editors import changed_files, files_of, wait_until
from tests.godot.test_any_sequence import PROJECT_TOOLS, random_calls, script

SEEDS = range(int(os.environ.get("HYBRID_TEST_SEEDS", "2")))
ENDINGS = ["commit", "undo", "failure", "dry run", "kill Hybrid", "kill Godot"]
SHARED = ["notes.txt", "helper.gd", "crate.tscn", "project.godot"]


def project_calls(rng):
    n = rng.randrange(1000)
    crate = [["open_scene", {"path": "crate.tscn"}], ["create_node", {"type": "Node"}], ["save_scene", {}]]
    back = ["open_scene", {"path": "level.tscn"}]
    return {
        "write_file": [["write_file", {"path": f"new/s{n}.gd", "text": f"class_name S{n}\n"}]],
        "edit_file": [["edit_file", {"path": "helper.gd", "old": "Node\n", "new": f"Node\nvar v{n}\n"}]],
        "delete_file": [["delete_file", {"path": "spare.gd"}]],
        "move_file": [["move_file", {"path": "spare.gd", "to": f"moved/{n}.gd"}]],
        "save_resource": [["save_resource", {"path": f"m{n}.tres", "resource": {"type": "BoxMesh"}}]],
        "create_scene": [["create_scene", {"path": f"new/{n}.tscn"}], *crate[1:], back],
        "save_scene": rng.choice([[["save_scene", {}]], [*crate, back]]),
        "set_project_settings": [["set_project_settings", {"settings": {"game/level": n}}]],
        "set_input_action": [["set_input_action", {"name": f"a{n}", "keys": ["K"]}]],
        "set_autoload": [["set_autoload", {"name": f"Auto{n}", "path": "helper.gd"}]],
    }


class Day:
    def __init__(self, godot, executor, seed):
        self.godot, self.executor, self.rng = godot, executor, random.Random(seed)
        self.theirs, self.users = [], []
        executor.registry.tool(effect="read")(self.interfere)

    def interfere(self) -> None:
        """Something happens in the middle of the script."""
        self.interference()

    def change_outside(self, name):
        mark = f"outside{len(self.theirs)}"
        line = {
            "notes.txt": mark,
            "helper.gd": f"# {mark}",
            "crate.tscn": f'[node name="{mark}" type="Node" parent="."]',
            "project.godot": f"[{mark}]\nkey=1",
        }[name]
        with (self.godot.project / name).open("a") as file:
            file.write(f"\n{line}\n")
        self.theirs.append((name, mark))

    def edit_as_user(self):
        self.users.append(f"user{self.rng.randrange(10**9)}")
        self.godot.user(f'user.edit(root, "metadata/{self.users[-1]}", 1)')

    def play(self, ending):
        godot, rng, project = self.godot, self.rng, self.godot.project
        self.change_outside(rng.choice(SHARED))
        if rng.random() < 0.6:
            self.edit_as_user()
        assert self.executor.run("open_scene('level.tscn')").ok
        before, scene = files_of(project), self.scene()

        groups = [[call] for call in random_calls(rng.random())[1:12]]
        groups += rng.sample(list(project_calls(rng).values()), 6)
        rng.shuffle(groups)
        calls = [call for group in groups for call in group]
        calls.append(["edit_file", {"path": "notes.txt", "old": "start", "new": "start+"}])
        meddles = ending in ("failure", "kill Godot") and rng.random() < 0.5

        def interference():
            if meddles:
                self.change_outside("notes.txt")
            if ending == "kill Godot":
                godot.kill()

        self.interference, args = interference, {"calls": calls, "fail": False}
        code = script(["open_scene", *PROJECT_TOOLS]) + "\ninterfere()\nfind_nodes()\n"
        if ending == "kill Hybrid":
            self.run_and_kill(f"args = {args!r}\n" + code.replace("interfere()", ""))
        else:
            code += "1 / 0" * (ending == "failure")
            result = self.executor.run(code, args=args, dry_run=ending == "dry run")
            assert result.ok == (ending in ("commit", "undo", "dry run")), result.text
            assert result.rolled_back == (ending in ("failure", "dry run")), result.text
            assert ("left alone" in result.text) == meddles, result.text
        if ending in ("commit", "undo"):
            now = files_of(project)
            differing = {path for path in changed_files(project, before) if not (project / path).is_dir()}
            claimed = {file.path.removeprefix("res://"): file for file in result.changes.files}
            assert claimed.keys() == differing
            assert all((f.before, f.after) == (before.get(p), now.get(p)) for p, f in claimed.items())
        if ending == "undo":
            godot.choose("Undo")
        if ending != "commit":
            assert changed_files(project, before) == ["notes.txt"] * meddles, ending
        if ending == "kill Godot":
            godot.start()
            self.users = [mark for mark in self.users if mark.encode() in before["level.tscn"]]
        assert self.executor.run("open_scene('level.tscn')").ok
        if ending not in ("commit", "kill Godot"):
            assert self.scene() == scene, ending
        assert [mark for name, mark in self.theirs if mark not in (project / name).read_text()] == []
        assert [mark for mark in self.users if mark not in self.scene()] == []

    def scene(self):
        return self.godot.user('return load("res://addons/hybrid/project/tabs.gd").text_of(root)').partition(
            "\n"
        )[2]

    def run_and_kill(self, code):
        project = self.godot.project
        command = [sys.executable, "-m", "hybrid", "run", "-", "--language", "python", "--attach", project]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as hybrid:
            hybrid.stdin.write(f"{code}write_file('last.txt', '')\nwhile True: pass".encode())
            hybrid.stdin.close()
            wait_until(lambda: (project / "last.txt").exists() or hybrid.poll() is not None, "the last write")
            assert hybrid.poll() is None
            hybrid.kill()
        assert self.executor.run("get_editor_state()").ok


def test_the_days_use_every_tool_that_changes_files():
    assert project_calls(random.Random()).keys() == PROJECT_TOOLS


@pytest.mark.parametrize("seed", SEEDS)
def test_no_work_is_lost_and_every_claim_is_true(godot, before, attach, seed):
    godot.expected_errors = ["p_surface = 0"]
    (godot.project / "notes.txt").write_text("start\n")
    for name in ("helper.gd", "spare.gd"):
        (godot.project / name).write_text("extends Node\n")
    day = Day(godot, attach(godot, review=lambda pending: True), seed)
    for ending in day.rng.sample(ENDINGS, len(ENDINGS)):
        day.play(ending)
