"""The editor's messages: four big-endian bytes of length, a JSON object on one line, and a body."""

import base64
from io import RawIOBase
from typing import Any, BinaryIO, NamedTuple

import msgspec

from hybrid.catalog.image import Image

PROTOCOL = 2
"""Raise it, here and at each editor's end, whenever Hybrid comes to need more of an editor than it had."""
MOST_BODY_BYTES = 63 << 20  # the runner takes frames of up to 64 MiB
_MOST_INCOMING_BYTES = 256 << 20


class Frame(NamedTuple):
    header: dict[str, Any]
    body: bytes = b""

    @classmethod
    def of(cls, type_: str, id_: int = 0, body: bytes = b"", /, **fields: Any) -> "Frame":
        return cls({"type": type_, "id": id_, **fields}, body)

    @classmethod
    def read(cls, stream: BinaryIO | RawIOBase, most_bytes: int = _MOST_INCOMING_BYTES) -> "Frame":
        """Raises OSError if the stream ends or holds something else."""
        return cls._decode(_exactly(stream, _length(_exactly(stream, 4), most_bytes)))

    @classmethod
    def take(cls, received: bytearray) -> "Frame | None":
        """Remove the first frame, if all of it is there. Raises OSError if that is something else."""
        if len(received) < 4 or len(received) < (end := 4 + _length(received[:4], _MOST_INCOMING_BYTES)):
            return None
        content = bytes(received[4:end])
        del received[:end]
        return cls._decode(content)

    @classmethod
    def _decode(cls, content: bytes) -> "Frame":
        line, _, body = content.partition(b"\n")
        try:
            header = msgspec.json.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            header = None
        if not isinstance(header, dict) or "type" not in header or not isinstance(header.get("id"), int):
            raise ConnectionError("it sent a garbled frame")
        return cls(header, body)

    @property
    def type(self) -> str:
        return str(self.header["type"])

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def picture(self) -> Image | None:
        encoded = self.header.get("picture")
        return Image(base64.b64decode(encoded)) if encoded else None

    def encode(self) -> bytes:
        line = msgspec.json.encode(self.header)
        return b"".join([(len(line) + 1 + len(self.body)).to_bytes(4), line, b"\n", self.body])


def _length(prefix: bytes | bytearray, most_bytes: int) -> int:
    if (length := int.from_bytes(prefix)) > most_bytes:
        raise ConnectionError("it sent something that is not a frame")
    return length


def _exactly(stream: BinaryIO | RawIOBase, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (chunk := stream.read(count - len(data))):
            raise ConnectionError("it closed the connection")
        data += chunk
    return data
