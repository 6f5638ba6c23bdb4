"""Values that hold several things, which can change one by one: cells, names, a transform, a dictionary."""

import base64
import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

from hybrid.sources.attach.godot.scenes import values
from hybrid.sources.attach.godot.scenes.values import DICTIONARY, Call, Value

IDENTITY = "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)"

_TILE_BYTES, _TILE_PLACE_BYTES, _TILE_FORMAT = 12, 4, b"\0\0"
_ERASED = b"\xff\xff"  # the source of a cell that Godot has not yet swept away
_OPENING = re.compile(r"(?:Dictionary\[[^\]]*\]\()?\s*\{")


class Pieces(NamedTuple):
    kind: str
    items: Mapping[Hashable, Any]
    write: Callable[[Mapping[Hashable, Any]], str | None]
    """Makes the value's text from such items. None stands for no value."""


def cells(key: str, value: "Value | None") -> dict[Hashable, Any] | None:
    """What each cell of a TileMapLayer or a GridMap holds, if this is the property that stores them."""
    match key, value:
        case "tile_map_data", bytes(data) if data[:2] in (b"", _TILE_FORMAT):
            tiles = (data[start : start + _TILE_BYTES] for start in range(2, len(data), _TILE_BYTES))
            return {tile[:_TILE_PLACE_BYTES]: tile for tile in tiles if tile[4:6] != _ERASED}
        case "data", Call("{}", (("cells", Call("PackedInt32Array", numbers)),)):
            return {numbers[at : at + 2]: numbers[at : at + 3] for at in range(0, len(numbers), 3)}
    return None


def take_apart(key: str, text: str) -> Pieces | None:
    value = values.parse(text)
    if (found := cells(key, value)) is not None:
        return Pieces("cells", found, _write_tiles if isinstance(value, bytes) else _write_grid)
    if key == "groups" or (isinstance(value, Call) and value.name == "PackedStringArray"):
        return _names(text)
    if not isinstance(value, Call):
        return None
    if value.name == "Transform3D":
        numbers = list(values.item_texts(text, text.index("(")))
        return Pieces(
            "transform",
            {"basis": f"[{', '.join(numbers[:9])}]", "origin": f"[{', '.join(numbers[9:])}]"},
            _pose,
        )
    # The lists in an animation's keys and in a mesh's surfaces go together, item by item.
    if value.name == DICTIONARY and not key.endswith("/keys") and (opening := _OPENING.match(text)):
        texts = list(values.item_texts(text, opening.end() - 1))
        closing = "}" if opening[0] == "{" else "})"

        def write(items: Mapping[Hashable, Any]) -> str:
            return (
                opening[0] + ",".join(f"\n{k}: {v}" for k, v in items.items()) + "\n" * bool(items) + closing
            )

        return Pieces("dictionary", dict(zip(texts[::2], texts[1::2], strict=True)), write)
    return None


def _names(text: str) -> Pieces | None:
    """A list of names, such as a node's groups or the enabled plug-ins."""
    opening, closing = ("[", "]") if text.startswith("[") else ("PackedStringArray(", ")")
    names = list(values.item_texts(text, len(opening) - 1)) if text.startswith(opening) else None
    if names is None or len(set(names)) < len(names):
        return None
    return Pieces(
        "names",
        dict.fromkeys(names, True),
        lambda kept: opening + ", ".join(map(str, kept)) + closing if kept else None,
    )


def _pose(items: Mapping[Hashable, Any]) -> str:
    return f"Transform3D({items['basis'][1:-1]}, {items['origin'][1:-1]})"


def _write_tiles(items: Mapping[Hashable, Any]) -> str | None:
    data = _TILE_FORMAT + b"".join(items.values())
    return f'PackedByteArray("{base64.b64encode(data).decode()}")' if items else None


def _write_grid(items: Mapping[Hashable, Any]) -> str:
    numbers = ", ".join(str(number) for cell in items.values() for number in cell)
    return f'{{\n"cells": PackedInt32Array({numbers})\n}}'
