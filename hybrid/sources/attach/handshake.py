"""Finds the editor of a project. Each side then proves that it knows the secret, which is never sent."""

import contextlib
import hmac
import json
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from hybrid.sources.attach.frames import PROTOCOL, Frame

ENDPOINT_FILE = Path(".hybrid", "editor.json")
_GREETING_SECONDS = 2
_GREETING_BYTES = 1024
_WELCOME_SECONDS = 20


class IncompatibleError(ConnectionError):
    """Waiting will not help."""


@dataclass(frozen=True)
class Announcement:
    """What an editor says of itself. Keys that are not named here are ignored."""

    name: str
    tools: list[dict[str, Any]]
    instructions: str = ""
    undoes: bool = False
    features: Sequence[str] = ()
    """The optional parts of the protocol that it has."""
    assemblies: Sequence[str] = ()
    unlocated: Sequence[str] = ()
    """The names of assemblies whose files it does not know."""
    usings: Sequence[str] = ()
    allow: Sequence[str] = ()


def shake_hands(project_dir: Path) -> tuple[socket.socket, Announcement]:
    """Raises OSError with the reason why there is no editor to talk to."""
    protocol, port, secret = _read_endpoint(project_dir)
    with contextlib.ExitStack() as on_failure:
        try:
            connected = socket.create_connection(("127.0.0.1", port), _GREETING_SECONDS)
        except OSError as error:
            # The file may have outlived its editor, and the add-on been replaced since.
            remark = "" if protocol == PROTOCOL else f", and it says that {_mismatch(project_dir, protocol)}"
            raise ConnectionError(f"nothing answers at the port in {ENDPOINT_FILE}{remark}") from error
        on_failure.enter_context(connected).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if protocol != PROTOCOL:
            raise IncompatibleError(_mismatch(project_dir, protocol))
        incoming = on_failure.enter_context(connected.makefile("rb", buffering=0))
        theirs, ours = Frame.read(incoming, _GREETING_BYTES).header.get("challenge"), secrets.token_hex(32)
        connected.sendall(Frame.of("hello", proof=_sign(secret, f"client {theirs}"), challenge=ours).encode())
        connected.settimeout(_WELCOME_SECONDS)
        welcome = Frame.read(incoming)
        if welcome.type == "refused":
            raise ConnectionError(f"it refused the connection ({welcome.text[:200]})")
        proof = str(welcome.header.get("proof")).encode(errors="replace")
        if not hmac.compare_digest(proof, _sign(secret, f"editor {ours}").encode()):
            raise ConnectionError(f"what answers at the port in {ENDPOINT_FILE} does not know the secret")
        try:
            announcement = msgspec.json.decode(welcome.body, type=Announcement)
        except msgspec.DecodeError as error:
            raise IncompatibleError(f"what it says of itself cannot be read ({error})") from None
        connected.settimeout(None)
        incoming.close()
        on_failure.pop_all()
    return connected, announcement


def _read_endpoint(project_dir: Path) -> tuple[int, int, str]:
    try:
        endpoint = json.loads((project_dir / ENDPOINT_FILE).read_bytes())
    except FileNotFoundError:
        raise ConnectionError(f"there is no {ENDPOINT_FILE}") from None
    except ValueError:
        endpoint = None
    match endpoint:
        case {"protocol": int(protocol), "port": int(port), "secret": str(secret)} if 0 < port < 2**16:
            return protocol, port, secret
        case {"protocol": int(protocol)} if protocol != PROTOCOL:
            raise IncompatibleError(_mismatch(project_dir, protocol))
    raise ConnectionError(f"{ENDPOINT_FILE} is damaged; restarting the editor writes it anew")


def _mismatch(project_dir: Path, protocol: int) -> str:
    engine = "godot" if (project_dir / "project.godot").is_file() else "unity"
    age = "an older" if protocol < PROTOCOL else "a newer"
    return (
        f"the editor's add-on comes from {age} version of Hybrid (protocol {protocol}, not {PROTOCOL}). "
        f'Replace it with `hybrid install {engine} "{project_dir}"`, and restart the editor'
    )


def _sign(secret: str, text: str) -> str:
    return hmac.new(secret.encode(errors="replace"), text.encode(errors="replace"), "sha256").hexdigest()
