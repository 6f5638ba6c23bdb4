"""A change set as bytes: a line of JSON, and then the files' contents and the record, one after another."""

import io
import json
from collections.abc import Callable

from hybrid.changes.changeset import Change, Changes
from hybrid.changes.files import FileChange

VERSION = 1


def to_bytes(changes: Changes, censor: Callable[[bytes], bytes] = bytes) -> bytes:
    """`censor` may change the JSON. The files and the record stay exact, since a revert needs them."""
    sides = [side for file in changes.files for side in (file.before, file.after)]
    header = {
        "version": VERSION,
        "entries": [(e.kind, e.name, e.type, dict(e.values), e.scene, e.id) for e in changes.entries],
        "files": [(file.path, file.is_code) for file in changes.files],
        "sizes": [None if side is None else len(side) for side in sides],
        "problems": changes.problems,
    }
    return b"".join(
        [censor(json.dumps(header, default=str).encode()), b"\n", *filter(None, sides), changes.record]
    )


def from_bytes(data: bytes) -> Changes:
    """Raises ValueError if it is of another version."""
    stream = io.BytesIO(data)
    header = json.loads(stream.readline(), parse_constant=str)
    if header["version"] != VERSION:
        raise ValueError(f"a change set has version {header['version']}, and this Hybrid reads {VERSION}")
    sides = iter([None if size is None else stream.read(size) for size in header["sizes"]])
    return Changes(
        entries=[
            Change(kind, name, type_, {key: (old, new) for key, (old, new) in values.items()}, scene, id_)
            for kind, name, type_, values, scene, id_ in header["entries"]
        ],
        files=[FileChange(path, next(sides), next(sides), is_code) for path, is_code in header["files"]],
        problems=header["problems"],
        record=stream.read(),
    )
