"""What a faulty client may send to an editor."""

import contextlib
import socket

from hybrid.sources.attach.frames import Frame
from tests.attach.editors import PATIENCE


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


def types_until_closed(incoming):
    types = []
    with contextlib.suppress(ConnectionError):
        while True:
            types.append(Frame.read(incoming).type)
    return types


def connect(editor):
    return socket.create_connection(("127.0.0.1", editor.endpoint["port"]), PATIENCE)


def damaged(frame, chance):
    """The frame with a few bytes changed, dropped or added, and with its length put right."""
    content = bytearray(frame.encode()[4:])
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content))
        content[at : at + chance.randint(0, 3)] = chance.choice(_ODD_BYTES)
    return framed(bytes(content))


_ODD_BYTES = [b"", *b'" \\ \\u12 \\ud800 { } [ ] , : null 1e999 - 0.0.0 \xff \x00'.split(), b"\n", b"[" * 500]
