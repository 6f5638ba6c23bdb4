"""Either side dies, an editor comes late, and clients send what they should not."""

import random
import subprocess
import sys

import psutil
import pytest

from hybrid import Toolkit
from hybrid.sources.attach.frames import Frame
from hybrid.sources.attach.handshake import shake_hands
from tests.attach.wire import BAD_FRAMES, connect, damaged, types_until_closed
from tests.godot.editors import PATIENCE_SECONDS, wait_until

CREATE = Frame.of("call", 1, b'{"type": "Node3D"}', tool="create_node")
HANGS_AT_CALL_120 = """
import sys, time, hybrid
registry = hybrid.Registry()
registry.add_source(hybrid.AttachedEditor(sys.argv[1]))
registry.tool(lambda: print("here", flush=True) or time.sleep(600), name="hang", effect="read")
code = "for n in range(200): hang() if n == 119 else create_node('Node3D', name=f'N{n}')"
hybrid.Executor(registry).run(code)
"""


def test_killing_hybrid_at_call_120_rolls_back(godot, run):
    command = [sys.executable, "-c", HANGS_AT_CALL_120, godot.project]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as hybrid:
        try:
            assert hybrid.stdout.readline() == "here\n"
            assert godot.user("return root.find_children('N*').size()") == 119
        finally:
            hybrid.kill()
    assert run("find_nodes(name='N*').total") == 0
    assert godot.user("return user.actions()") == []
    godot.assert_saves_as(godot.baseline)


def test_killing_godot_gives_a_clear_result_and_a_restart_is_found(godot, attach):
    executor = attach(godot)
    executor.registry.tool(lambda: godot.kill(), name="crash", effect="read")
    result = executor.run("create_node('Node3D', name='Lost'); crash(); create_node('Node3D')")
    assert result.error.kind == "host" and "Godot" in result.error.message
    assert not result.rolled_back and "what it last saved" in result.text
    godot.start()
    code = "open_scene('res://level.tscn'); create_node('Node3D'); find_nodes(name='Lost').total"
    assert executor.run(code).value == 0


def test_an_editor_that_starts_after_hybrid_joins(godot, attach):
    godot.kill()
    executor = attach(godot, source={"wait": False})
    assert "Open the project in Godot" in Toolkit(executor).call("run_python", {"code": "find_nodes()"}).text
    godot.start()
    wait_until(lambda: "find_nodes" in executor.registry, "the editor's tools")
    assert executor.run("open_scene('res://level.tscn'); get_node('Floor').type").value == "MeshInstance3D"


@pytest.mark.skipif(sys.platform == "win32", reason="it reads POSIX file modes")
def test_it_listens_on_loopback_with_a_private_secret(godot):
    ours = [c.laddr for c in psutil.Process(godot.process.pid).net_connections() if c.status == "LISTEN"]
    assert ("127.0.0.1", godot.endpoint["port"]) in ours
    folder = godot.project / ".hybrid"
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "editor.json")] == [0o700, 0o600]


def test_a_client_without_the_secret_harms_nothing(godot, run):
    wrong = Frame.of("hello", proof="0" * 64, challenge="c").encode() + CREATE.encode()
    for name, sent in {"wrong proof": wrong, "no greeting": CREATE.encode(), **BAD_FRAMES}.items():
        with connect(godot) as stranger, stranger.makefile("rb") as incoming:
            assert Frame.read(incoming).type == "hello"
            stranger.sendall(sent)
            assert types_until_closed(incoming) in ([], ["refused"]), name
    assert run("find_nodes(name='Node3D*').total") == 0
    godot.assert_saves_as(godot.baseline)


def test_a_bad_frame_in_mid_script_drops_the_client_and_rolls_back(godot, run):
    for name, sent in BAD_FRAMES.items():
        client, incoming, _ = shake_hands(godot.project)
        with client, incoming:
            client.settimeout(PATIENCE_SECONDS)
            client.sendall(CREATE.encode())
            assert Frame.read(incoming).type == "result"
            client.sendall(sent)
            assert types_until_closed(incoming) in ([], ["refused"]), name
        assert run("find_nodes(name='Node3D*').total") == 0, name
    godot.assert_saves_as(godot.baseline)


def test_frames_that_are_damaged_at_random_leave_the_scene_alone(godot, run):
    godot.expected_errors = ["Unicode parsing error"]
    chance = random.Random(1)
    for _ in range(40):
        client, incoming, _ = shake_hands(godot.project)
        with client, incoming:
            client.settimeout(PATIENCE_SECONDS)
            client.sendall(damaged(CREATE, chance))
            assert Frame.read(incoming).type in ("result", "error", "refused")
    assert run("find_nodes(name='Node3D*').total") == 0
    godot.assert_saves_as(godot.baseline)
