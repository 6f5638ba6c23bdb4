"""Finding the editor, the secret, and frames that are not what they should be."""

import contextlib
import json
import random
import socket
import sys

import psutil
import pytest

from hybrid import AttachedEditor
from hybrid.sources.attach.frames import PROTOCOL, Frame
from hybrid.sources.attach.handshake import shake_hands
from tests.attach.editors import PATIENCE
from tests.attach.wire import BAD_FRAMES, connect, damaged, types_until_closed

PLACE = Frame.of("call", 1, b'{"prefab": "cube", "position": [0, 0, 0]}', tool="place_object")


def write_endpoint(project, content):
    (project / ".hybrid").mkdir()
    (project / ".hybrid/editor.json").write_text(content, encoding="utf-8")


def test_it_listens_on_loopback_with_a_private_secret(editor):
    listening = [
        c.laddr for c in psutil.Process(editor.process.pid).net_connections() if c.status == "LISTEN"
    ]
    folder = editor.project / ".hybrid"
    assert (folder / ".gitignore").read_text() == "*\n"
    if sys.platform != "win32":
        assert listening == [("127.0.0.1", editor.endpoint["port"])]
        assert [path.stat().st_mode & 0o777 for path in (folder, folder / "editor.json")] == [0o700, 0o600]


def test_a_client_without_the_secret_is_turned_away(editor, attach):
    before = editor.scene()
    wrong = Frame.of("hello", proof="0" * 64, challenge="c").encode() + PLACE.encode()
    for name, sent in {"wrong proof": wrong, "no greeting": PLACE.encode(), **BAD_FRAMES}.items():
        with connect(editor) as stranger, stranger.makefile("rb") as incoming:
            assert Frame.read(incoming).header["protocol"] == PROTOCOL
            stranger.sendall(sent)
            assert types_until_closed(incoming) in ([], ["refused"]), name
    assert attach(editor).call("find_objects")["total"] == 4
    assert editor.scene() == before


def test_a_bad_frame_in_mid_transaction_drops_the_client_and_rolls_back(editor, attach):
    before, executor = editor.scene(), attach(editor)
    for name, sent in BAD_FRAMES.items():
        client, incoming, _ = shake_hands(editor.project)
        with client, incoming:
            client.settimeout(PATIENCE)
            client.sendall(PLACE.encode())
            assert Frame.read(incoming).type == "result"
            client.sendall(sent)
            assert types_until_closed(incoming) in ([], ["refused"]), name
        assert executor.call("find_objects")["total"] == 4, name
    assert editor.scene() == before


def test_frames_that_are_damaged_at_random_leave_the_scene_alone(editor, attach):
    before, chance = editor.scene(), random.Random(1)
    for _ in range(100):
        client, incoming, _ = shake_hands(editor.project)
        with client, incoming:
            client.settimeout(PATIENCE)
            client.sendall(damaged(PLACE, chance))
            assert Frame.read(incoming).type in ("result", "error", "refused")
    assert attach(editor).call("find_objects")["total"] == 4
    assert editor.scene() == before


def test_idle_strangers_do_not_lock_the_owner_out(editor, attach):
    with contextlib.ExitStack() as strangers:
        for _ in range(40):
            assert strangers.enter_context(connect(editor)).recv(1)
        assert attach(editor).call("find_objects")["total"] == 4


def test_a_wrong_secret_is_explained(editor, tmp_path):
    write_endpoint(tmp_path, json.dumps(editor.endpoint | {"secret": "guess"}))
    with pytest.raises(ConnectionError, match="The secret is wrong"):
        AttachedEditor(tmp_path, reload_seconds=0)


def test_whatever_took_over_the_port_is_not_trusted(tmp_path, background):
    def impersonate():
        with server.accept()[0] as client, client.makefile("rb") as incoming:
            client.sendall(Frame.of("hello", protocol=PROTOCOL, challenge="c").encode())
            heard = Frame.read(incoming)
            client.sendall(Frame.of("welcome", proof=heard.header["proof"]).encode())
            return heard.encode()

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        endpoint = {"protocol": PROTOCOL, "port": server.getsockname()[1], "secret": "sesame"}
        write_endpoint(tmp_path, json.dumps(endpoint))
        heard = background(impersonate)
        with pytest.raises(ConnectionError, match="does not know the secret"):
            AttachedEditor(tmp_path, reload_seconds=0)
        assert b"sesame" not in heard.result(PATIENCE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, r"there is no \.hybrid.editor\.json"),
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"protocol": 1, "port": 70000, "secret": ""}', "damaged"),
        ('{"protocol": 1}', "an older version of Hybrid.*hybrid install"),
    ],
)
def test_no_editor_is_a_clear_error(tmp_path, content, message):
    if content is not None:
        write_endpoint(tmp_path, content)
    with pytest.raises(ConnectionError, match=message):
        AttachedEditor(tmp_path, reload_seconds=0)


def test_an_editor_that_quits_takes_its_secret_with_it(start_editor):
    editor = start_editor()
    editor.type("move Oak 1 2 3")
    editor.type("save")
    saved, _ = editor.scene()
    editor.type("quit")
    assert editor.process.wait(PATIENCE) == 0
    assert not (editor.project / ".hybrid/editor.json").exists()
    editor.kill()
    assert editor.start().scene() == (saved, 0)
