"""JSON with one line for each node, mesh and other item, so that a small edit is a small diff."""

import json

from hybrid.editor.gltf.schema import Json

line = json.JSONEncoder(
    separators=(",", ":"), ensure_ascii=False, allow_nan=False, check_circular=False
).encode

# What people read comes first, and the data last. Entries that are not named here go in between.
_FIRST = ("asset", "extensionsUsed", "extensionsRequired", "extras", "scene", "scenes", "nodes", "materials")
_LAST = ("meshes", "accessors", "bufferViews", "buffers")


def document(root: Json, nodes: list[str]) -> bytes:
    """`nodes` are lines already."""
    entries = {key: _entry(value) for key, value in root.items()}
    if nodes:
        entries["nodes"] = _list(nodes)
    order = (*_FIRST, *sorted(entries.keys() - {*_FIRST, *_LAST}), *_LAST)
    text = ",\n".join(f"{line(key)}:{entries[key]}" for key in order if key in entries)
    return f"{{\n{text}\n}}\n".encode(errors="backslashreplace")  # JSON's own escape for half an emoji


def _entry(value: object) -> str:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return _list(list(map(line, value)))
    if isinstance(value, dict) and value:
        return "{" + ",".join(f"{line(key)}:{_entry(member)}" for key, member in value.items()) + "}"
    return line(value)


def _list(lines: list[str]) -> str:
    return "[\n  " + ",\n  ".join(lines) + "\n]"
