"""Finding the editor, and telling it from an impostor or another version."""

import contextlib
import hmac
import json
import socket

import pytest

from hybrid import AttachedEditor
from hybrid.sources.attach.frames import PROTOCOL, Frame
from hybrid.sources.attach.handshake import IncompatibleError, shake_hands
from tests.attach.editors import PATIENCE


def write_endpoint(project, content):
    (project / ".hybrid").mkdir()
    (project / ".hybrid/editor.json").write_text(content, encoding="utf-8")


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


@pytest.fixture
def welcomed_by(tmp_path, background):
    """Attaches to an editor that knows the secret, and says this of itself."""

    def greet(server, announcement):
        with server.accept()[0] as client, client.makefile("rb") as incoming:
            client.sendall(Frame.of("hello", protocol=PROTOCOL, challenge="c").encode())
            signed = f"editor {Frame.read(incoming).header['challenge']}".encode()
            proof = hmac.new(b"sesame", signed, "sha256").hexdigest()
            client.sendall(Frame.of("welcome", 0, announcement, proof=proof, novelty=1).encode())

    def attach(announcement):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(PATIENCE)
            endpoint = {"protocol": PROTOCOL, "port": server.getsockname()[1], "secret": "sesame"}
            write_endpoint(tmp_path, json.dumps(endpoint))
            background(greet, server, announcement)
            return contextlib.closing(AttachedEditor(tmp_path, reload_seconds=0))

    return attach


def test_unknown_keys_in_the_welcome_are_ignored(welcomed_by):
    with welcomed_by(b'{"name": "Future", "tools": [], "novelty": {"a": 1}}') as source:
        assert "Future" in source.instructions


@pytest.mark.parametrize("announcement", [b"", b"[]", b'{"name": "Half"}', b'{"name": 1, "tools": []}'])
def test_a_welcome_that_cannot_be_read_is_explained(welcomed_by, announcement):
    with pytest.raises(ConnectionError, match="what it says of itself cannot be read"):
        welcomed_by(announcement)


@pytest.mark.parametrize(("protocol", "age"), [(1, "an older"), (PROTOCOL + 1, "a newer")])
def test_an_add_on_of_another_version_names_the_command_that_replaces_it(tmp_path, protocol, age):
    (tmp_path / "project.godot").touch()
    with socket.create_server(("127.0.0.1", 0)) as server:
        endpoint = {"protocol": protocol, "port": server.getsockname()[1], "secret": "sesame"}
        write_endpoint(tmp_path, json.dumps(endpoint))
        with pytest.raises(IncompatibleError, match=f"{age} version of Hybrid.*hybrid install godot"):
            shake_hands(tmp_path)
    with pytest.raises(ConnectionError, match=r"nothing answers.*hybrid install godot") as left_behind:
        shake_hands(tmp_path)
    assert left_behind.type is ConnectionError  # so that a launch goes ahead


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, r"there is no \.hybrid.editor\.json"),
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"protocol": 2, "port": 70000, "secret": ""}', "damaged"),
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
