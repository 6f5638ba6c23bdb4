"""What every editor's end of the protocol must do: Godot's plug-in, and the runner in Mono and in .NET."""

import contextlib
import json
import queue
import random
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil
import pytest

from hybrid import AttachedEditor, Listener
from hybrid.dispatch.run import Run
from hybrid.sources.attach.frames import PROTOCOL, Frame
from hybrid.sources.attach.handshake import shake_hands
from tests.attach.editors import PATIENCE, eventually, new_sample_editor
from tests.godot.editors import GodotEditor, find_godot, make_project
from tests.support import require


def framed(content):
    return len(content).to_bytes(4) + content


BAD_FRAMES = {
    "oversized": b"\x7f\xff\xff\xff",
    "negative length": b"\xff\xff\xff\xff",
    "http": b"GET / HTTP/1.1\r\n\r\n",
    "empty": framed(b""),
    "not text": framed(b"\xff\xfe\x00\n"),
    "not an object": framed(b"[1]\n"),
    "nested": framed(b"[" * 1000 + b"\n"),
    "no fields": framed(b"{}\n"),
    "unknown type": Frame.of("dance").encode(),
    "no snippet": Frame.of("run", 2, key="k", limits={}, snippet={}).encode(),
}
ODD_BYTES = [b"", *b'" \\ \\u12 \\ud800 { } [ ] , : null 1e999 - 0.0.0 \xff \x00'.split(), b"\n", b"[" * 500]


@dataclass
class End:
    editor: object
    tool: str
    arguments: dict
    """Those of a call that adds something to the scene."""
    scene: Callable[[], object]
    """The scene and its undo history, seen without Hybrid."""

    @property
    def frame(self):
        return Frame.of("call", 1, json.dumps(self.arguments).encode(), tool=self.tool)

    @property
    def code(self):
        return f"{self.tool}(**{self.arguments})"

    def stranger(self):
        return socket.create_connection(("127.0.0.1", self.editor.endpoint["port"]), PATIENCE)

    @contextlib.contextmanager
    def client(self):
        connected, _ = shake_hands(self.editor.project)
        with connected, connected.makefile("rb") as incoming:
            connected.settimeout(PATIENCE)
            yield connected, incoming


@pytest.fixture(scope="module", params=["godot", "mono", "dotnet"])
def _lasting_end(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("My Gäme")
    if request.param == "godot":
        require(find_godot(), "Godot (.ci/godot installs it)")
        shutil.copy(
            Path(__file__).with_name("protocol_tools.gd"), make_project(folder) / "addons/hybrid/tools"
        )
        editor = GodotEditor(folder).start()
        editor.reopen()
        look = "return [root.find_children('*', '', true, false).size(), user.actions()]"
        yield End(editor, "create_node", {"type": "Node3D"}, lambda: editor.user(look))
    else:
        editor = new_sample_editor(folder, request.param).start()
        yield End(editor, "place_object", {"prefab": "cube", "position": [0, 0, 0]}, editor.scene)
    editor.kill()


@pytest.fixture
def end(_lasting_end, attach):
    """After each test the editor serves a script, and its scene is as it was."""
    before = _lasting_end.scene()
    yield _lasting_end
    result = attach(_lasting_end.editor).run(_lasting_end.code, dry_run=True)
    assert result.ok and result.rolled_back, result.text
    assert _lasting_end.scene() == before
    assert "SCRIPT ERROR" not in _lasting_end.editor.log


class Progress(Listener):
    def __init__(self):
        self.messages = queue.SimpleQueue()

    def progress(self, run, message):
        self.messages.put(message)


def types_until_closed(incoming):
    types = []
    with contextlib.suppress(ConnectionError):
        while True:
            types.append(Frame.read(incoming).type)
    return types


def test_it_listens_on_loopback_with_a_private_secret(end):
    folder, port = end.editor.project / ".hybrid", end.editor.endpoint["port"]
    assert (folder / ".gitignore").read_text() == "*\n"
    if sys.platform != "win32":
        sockets = psutil.Process(end.editor.process.pid).net_connections()
        listening = [each.laddr for each in sockets if each.status == "LISTEN"]
        assert [address for address in listening if address.port == port] == [("127.0.0.1", port)]
        assert len(listening) == 1 or isinstance(end.editor, GodotEditor)  # Godot has servers of its own
        assert [path.stat().st_mode & 0o777 for path in (folder, folder / "editor.json")] == [0o700, 0o600]


def test_a_client_without_the_secret_is_turned_away(end):
    call = end.frame.encode()
    wrong = Frame.of("hello", proof="0" * 64, challenge="c").encode() + call
    for name, sent in {"wrong proof": wrong, "no greeting": call, **BAD_FRAMES}.items():
        with end.stranger() as stranger, stranger.makefile("rb") as incoming:
            assert Frame.read(incoming).header["protocol"] == PROTOCOL
            stranger.sendall(sent)
            assert types_until_closed(incoming) in ([], ["refused"]), name


def test_a_wrong_secret_is_explained(end, tmp_path):
    (tmp_path / ".hybrid").mkdir()
    (tmp_path / ".hybrid/editor.json").write_text(json.dumps(end.editor.endpoint | {"secret": "guess"}))
    with pytest.raises(ConnectionError, match="The secret is wrong"):
        AttachedEditor(tmp_path, reload_seconds=0)


def test_idle_strangers_do_not_lock_the_owner_out(end, attach):
    with contextlib.ExitStack() as strangers:
        for _ in range(40):
            assert strangers.enter_context(end.stranger()).recv(1)
        assert attach(end.editor).run(end.code, dry_run=True).ok


def test_a_bad_frame_in_mid_script_drops_the_client_and_rolls_back(end):
    for name, sent in BAD_FRAMES.items():
        with end.client() as (client, incoming):
            client.sendall(end.frame.encode())
            assert Frame.read(incoming).type == "result"
            client.sendall(sent)
            assert types_until_closed(incoming) in ([], ["refused"]), name


def test_frames_that_are_damaged_at_random_leave_the_scene_alone(end):
    chance = random.Random(1)
    for _ in range(40 if isinstance(end.editor, GodotEditor) else 100):
        content = bytearray(end.frame.encode()[4:])
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            content[at : at + chance.randint(0, 3)] = chance.choice(ODD_BYTES)
        with end.client() as (client, incoming):
            client.sendall(framed(bytes(content)))
            assert Frame.read(incoming).type in ("result", "error", "refused")


def test_a_frame_may_come_in_pieces_and_with_unknown_keys(end):
    with end.client() as (client, incoming):
        for byte in Frame(end.frame.header | {"novelty": [1]}, end.frame.body).encode():
            client.sendall(bytes([byte]))
        assert Frame.read(incoming).type == "result"


@pytest.mark.parametrize("halfway", [False, True])
def test_a_failure_says_whether_it_left_work_behind(end, attach, halfway):
    result = attach(end.editor).run(f"give_up({halfway})")
    assert result.error.message.startswith("I give up.")
    assert result.calls[0].status == ("partly done" if halfway else "failed")
    assert ("what it had done by then remains" in result.text) == halfway


@pytest.mark.parametrize("_lasting_end", ["godot"], indirect=True, scope="module")
def test_an_undoable_tool_can_ask_for_leave_to_be_irreversible(end, attach):
    executor, settings = attach(end.editor), end.editor.project / "project.godot"
    dry = executor.run("write_code()", dry_run=True)
    assert dry.error.kind == "denied" and "It would run." in dry.error.message
    with mock.patch.object(
        Run, "make_irreversible", autospec=True, side_effect=Run.make_irreversible
    ) as asked:
        failed = executor.run("print(write_code()); 1 / 0")
    assert (failed.stdout, [call.tool for call in failed.not_undone]) == ("written\n", ["write_code"])
    assert asked.call_args.args[1] == "It would run."
    assert [(file.path, file.before, file.after) for file in asked.call_args.args[2]] == [
        ("res://new.gd", None, "é".encode()),
        ("res://empty.gd", None, b""),
        ("res://project.godot", settings.read_bytes(), None),
    ]


def test_a_long_call_reports_progress_and_ends_when_it_is_cancelled(end, attach, background):
    executor = attach(end.editor, {"seconds": 200}, listeners=[heard := Progress()])
    running = background(executor.run, f"{end.code}; toil()")
    assert [heard.messages.get(timeout=PATIENCE) for _ in range(2)] == ["Still at it"] * 2
    executor.cancel()
    assert running.result(PATIENCE).error.kind == "cancelled"
    eventually(lambda: "before it had finished" in running.result().calls[1].error, seconds=30)


def test_a_long_call_ends_when_its_client_goes(end):
    with end.client() as (client, incoming):
        client.sendall(Frame.of("call", 1, b"{}", tool="toil").encode())
        assert Frame.read(incoming).type == "progress"
    with end.client() as (client, incoming):
        client.settimeout(30)
        client.sendall(end.frame.encode())
        assert Frame.read(incoming).type == "result"


def test_a_second_client_waits_visibly_and_beyond_its_time_limit(end, attach, background):
    executor = attach(end.editor, {"seconds": 3}, listeners=[heard := Progress()])
    with end.client() as (client, incoming):
        client.sendall(end.frame.encode())
        assert Frame.read(incoming).type == "result"
        waiting = background(executor.run, end.code, dry_run=True)
        assert "busy with another client's script" in heard.messages.get(timeout=PATIENCE)
        with pytest.raises(TimeoutError):
            waiting.result(3)
    assert waiting.result(PATIENCE).ok, waiting.result().text


HANGS_AT_CALL_120 = """
import sys, time, hybrid
registry = hybrid.Registry()
registry.add_source(hybrid.AttachedEditor(sys.argv[1]))
registry.tool(lambda: print("here", flush=True) or time.sleep(600), name="hang", effect="read")
hybrid.Executor(registry).run(f"for n in range(200): hang() if n == 119 else {sys.argv[2]}")
"""


def test_killing_hybrid_in_mid_script_rolls_back(end):
    before, command = end.scene(), [sys.executable, "-c", HANGS_AT_CALL_120, end.editor.project, end.code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as hybrid:
        try:
            assert hybrid.stdout.readline() == "here\n"
            assert end.scene() != before
        finally:
            hybrid.kill()


def test_a_run_that_waits_is_stopped_when_its_editor_is_killed(end, attach, background):
    executor, reached = attach(end.editor, {"seconds": 200}), threading.Event()
    executor.registry.tool(reached.set, name="reach", effect="read")
    running = background(executor.run, f"import time; {end.code}; reach(); time.sleep(150)")
    assert reached.wait(PATIENCE)
    end.editor.kill()
    try:
        result = running.result(PATIENCE)
    finally:
        end.editor.start()
        if isinstance(end.editor, GodotEditor):
            end.editor.reopen()
    assert result.error.kind == "host" and "was lost while the script was running" in result.error.message
    assert not result.rolled_back and "what it last saved" in result.text
