"""Finds the editor of a project. Each side then proves that it knows the secret, which is never sent."""

import contextlib
import hmac
import json
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from hybrid.sources.attach.frames import PROTOCOL, Frame

ENDPOINT_FILE = Path(".hybrid", "editor.json")
_GREETING_SECONDS = 2
_GREETING_BYTES = 1024
_WELCOME_SECONDS = 20


class IncompatibleError(ConnectionError):
    """Waiting will not help."""


@dataclass(frozen=True)
class Announcement:
    """What an editor says of itself, as `Announcement.cs` writes it."""

    name: str
    instructions: str
    undoes: bool
    tools: list[dict[str, Any]]
    assemblies: list[str]
    usings: list[str]
    allow: list[str]
    features: Sequence[str] = ()
    """The optional parts of the protocol that it has. These come in the frame's header."""
    unlocated: Sequence[str] = ()
    """The names of assemblies whose files it does not know, also from the header."""


def shake_hands(project_dir: Path) -> tuple[socket.socket, BinaryIO, Announcement]:
    """Raises OSError with the reason why there is no editor to talk to."""
    port, secret = _read_endpoint(project_dir / ENDPOINT_FILE)
    with contextlib.ExitStack() as on_failure:
        try:
            connected = socket.create_connection(("127.0.0.1", port), _GREETING_SECONDS)
        except OSError as error:
            raise ConnectionError(f"nothing answers at the port that {ENDPOINT_FILE} names") from error
        on_failure.enter_context(connected).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        incoming = on_failure.enter_context(connected.makefile("rb"))
        theirs, ours = Frame.read(incoming, _GREETING_BYTES).header.get("challenge"), secrets.token_hex(32)
        connected.sendall(Frame.of("hello", proof=_sign(secret, f"client {theirs}"), challenge=ours).encode())
        connected.settimeout(_WELCOME_SECONDS)
        welcome = Frame.read(incoming)
        if welcome.type == "refused":
            raise ConnectionError(f"it refused the connection ({welcome.text[:200]})")
        proof = str(welcome.header.get("proof")).encode(errors="replace")
        if not hmac.compare_digest(proof, _sign(secret, f"editor {ours}").encode()):
            raise ConnectionError(f"what answers at the port in {ENDPOINT_FILE} does not know the secret")
        optional = {key: welcome.header.get(key, ()) for key in ("features", "unlocated")}
        announcement = Announcement(**json.loads(welcome.body), **optional)
        connected.settimeout(None)
        on_failure.pop_all()
    return connected, incoming, announcement


def _read_endpoint(path: Path) -> tuple[int, str]:
    try:
        endpoint = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ConnectionError(f"there is no {ENDPOINT_FILE}") from None
    except ValueError:
        endpoint = None
    match endpoint:
        case {"protocol": int(protocol)} if protocol != PROTOCOL:
            raise IncompatibleError(
                f"its runner speaks protocol {protocol} and Hybrid speaks {PROTOCOL}; update the older one"
            )
        case {"protocol": int(), "port": int(port), "secret": str(secret)} if 0 < port < 2**16:
            return port, secret
    raise ConnectionError(f"{ENDPOINT_FILE} is damaged; restarting the editor writes it anew")


def _sign(secret: str, text: str) -> str:
    return hmac.new(secret.encode(errors="replace"), text.encode(errors="replace"), "sha256").hexdigest()
