"""What points at nodes (skins, animations, other nodes), following them as they are copied and deleted."""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hybrid.editor.files.writer import Writer
from hybrid.editor.gltf.document import Document
from hybrid.editor.gltf.schema import INSTANCING, LIGHTS, QUANTIZATION, VISIBILITY, Json
from hybrid.editor.model.records import Origin

SINGLE_ROOT = "GODOT_single_root"

_POINTER = re.compile(r"/(nodes|materials|meshes|cameras|extensions/KHR_lights_punctual/lights)/(\d+)(/.*)")
_UNDERSTOOD = (
    *("KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_xmp", "KHR_animation_pointer", "MSFT_lod"),
    *(INSTANCING, LIGHTS, QUANTIZATION, SINGLE_ROOT, VISIBILITY),
)
"""Prefixes of the extensions that hold no node's number, or whose numbers `Links` follows."""


def may_hide_node_numbers(document: Document) -> bool:
    """Whether it has an extension that could point at nodes in a way that is not known here."""
    holders = [document.json, *document.items("scenes"), *document.items("nodes")]
    present = [holder["extensions"] for holder in holders if isinstance(holder.get("extensions"), dict)]
    names = {*document.json.get("extensionsUsed", ())}.union(*present)
    return not all(name.startswith(_UNDERSTOOD) for name in names)


class Links:
    def __init__(self, writer: Writer, base: Document, origins: Sequence[Origin | None]) -> None:
        """`origins` says where each node of the new document came from."""
        self._writer, self._base = writer, base
        self._places: dict[tuple[Document, int, int], int] = {
            origin: index for index, origin in enumerate(origins) if origin
        }
        self._copies: dict[Document, dict[int, list[int]]] = {base: defaultdict(list)}
        animated = {each for each in {origin[0] for origin in self._places} if each.items("animations")}
        for (document, node, _), index in self._places.items() if animated else ():
            if document in animated:
                self._copies.setdefault(document, defaultdict(list))[node].append(index)

    def survivors(self, beside: Origin, nodes: list[int]) -> list[int]:
        """The new indices of nodes, in the same copy as `beside`."""
        document, _, instance = beside
        places = (self._places.get((document, node, instance)) for node in nodes)
        return [place for place in places if place is not None]

    def node(self, origin: Origin, without: str = "") -> Json:
        raw = {key: value for key, value in origin.item().items() if key != without}
        item = self._writer.translate(origin.document, "nodes", raw)
        if "children" in item:
            item["children"] = self.survivors(origin, item["children"])
        if levels := item.get("extensions", {}).get("MSFT_lod"):
            levels["ids"] = self.survivors(origin, levels["ids"])
            if not levels["ids"]:
                del item["extensions"]["MSFT_lod"]
        if "skin" in item:
            item["skin"] = self._skin(origin, item["skin"])
        return item

    def _skin(self, origin: Origin, index: int) -> int:
        skin = self._writer.translate(origin.document, "skins", origin.document.items("skins")[index])
        skin["joints"] = self.survivors(origin, skin["joints"])
        if "skeleton" in skin and (found := self.survivors(origin, [skin.pop("skeleton")])):
            skin["skeleton"] = found[0]
        return self._writer.add("skins", skin)

    def animations(self) -> list[Json]:
        """Each animation once, driving every copy of its nodes; none that has nothing left to drive."""
        animations: list[Json] = []
        opened: dict[str, Json] = {}  # an asset that was placed before the file was saved adds to these
        for document in self._copies:
            for raw in document.items("animations"):
                if channels := [new for old in raw["channels"] for new in self._channels(document, old)]:
                    item = self._writer.translate(document, "animations", {**raw, "channels": []})
                    key = json.dumps(item, sort_keys=True)
                    if document is self._base or key not in opened:
                        animations.append(item)
                    if document is self._base:
                        opened[key] = item
                    opened.get(key, item)["channels"].extend(channels)
        return animations

    def _channels(self, document: Document, channel: Json) -> Iterator[Json]:
        target = channel["target"]
        pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer", "")
        if "node" in target:
            for place in self._copies[document][target["node"]]:
                yield {**channel, "target": {**target, "node": place}}
        elif match := _POINTER.fullmatch(pointer):
            kind, index = match[1].rpartition("/")[2], int(match[2])
            places = (
                self._copies[document][index]
                if kind == "nodes"
                else [self._writer.copy(document, kind, index)]
            )
            for place in places:
                moved = copy.deepcopy(channel)
                moved["target"]["extensions"]["KHR_animation_pointer"]["pointer"] = (
                    f"/{match[1]}/{place}{match[3]}"
                )
                yield moved
        elif document is self._base:
            yield channel
