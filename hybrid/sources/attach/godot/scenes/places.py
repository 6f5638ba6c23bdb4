"""Where each node ends up in a three-way merge, and the paths to it rewritten to match."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property

from hybrid.sources.attach.godot.scenes import values
from hybrid.sources.attach.godot.scenes.document import (
    INTERNAL,
    ROOT,
    Document,
    Section,
    join,
    references,
    split,
)
from hybrid.sources.attach.godot.scenes.matching import children, displaced, follow, match
from hybrid.sources.attach.godot.scenes.values import STRING, quote, unquote

GONE = "\0"
"""Ends the name of a node that the merge removes, so that whatever still leads to that node can be found."""

_RESTORED = "\1"
_NODE_PATH = re.compile(rf"{STRING}|NodePath\(\s*({STRING})\s*\)", re.DOTALL)
_PLACES = {"connection": ("from", "to"), "editable": ("path",)}


class Places:
    """Gives each node a key: its path in `ours`, or a marked path for one that only `target` has."""

    def __init__(self, base: Document, target: Document, ours: Document) -> None:
        self.collisions: list[str] = []
        self.missing: list[str] = []
        """The nodes that were to be removed, and are not there."""
        self._places: dict[str, tuple[str, str]] = {}
        self._finals = {ROOT: ROOT}
        to_target = match(base, target)
        self._from_base = match(base, ours, guess=False)
        self._from_target = self._pair_target(to_target, match(target, ours, guess=False), target)
        self._placed = {key for key in self._from_target.values() if key.startswith(_RESTORED)}
        for path, key in self._from_target.items():
            if key in self._placed:
                self._places[key] = self._target_place(path)
        for path, node in base.nodes.items():
            if path != ROOT and node.is_own:
                self._place(path, to_target.get(path), node)
        for key in [key for key in self._places if self._is_below_itself(key)]:
            self.collisions.append(f"'{self._places.pop(key)[0]}' has been moved below '{key}' since")
        families = children(target)
        for parent, paths in children(base).items():
            order = [to_target.get(path, "") for path in paths]
            moved = displaced(order, families.get(follow(to_target, parent), ()))
            self._placed.update(self._from_target[path] for path in moved)

    @cached_property
    def placed(self) -> set[str]:
        """The final paths of the nodes whose place among their siblings `target` decides."""
        return set(map(self.of_ours, self._placed))

    def of_ours(self, key: str) -> str:
        if key not in self._finals:
            parent, name = self._places.get(key) or split(key)
            self._finals[key] = join(self.of_ours(parent), name)
        return self._finals[key]

    def of_base(self, path: str) -> str:
        return self.of_ours(follow(self._from_base, path))

    def of_target(self, path: str) -> str:
        return self.of_ours(follow(self._from_target, path))

    def _pair_target(
        self, to_target: dict[str, str], direct: dict[str, str], target: Document
    ) -> dict[str, str]:
        """`ours` may lack some of the change already, for instance if that was never saved."""
        taken = set(self._from_base.values())
        free = {path: key for path, key in direct.items() if key not in taken}
        for path, twin in to_target.items():
            if path not in self._from_base and twin in free:
                self._from_base[path] = free[twin]
        keys = {twin: follow(self._from_base, path) for path, twin in to_target.items()}
        for path, node in target.nodes.items():
            if node.is_own and path not in keys:
                keys[path] = free.get(path, _RESTORED + path)
        return keys

    def _target_place(self, path: str) -> tuple[str, str]:
        parent, name = split(path)
        return follow(self._from_target, parent), name

    def _place(self, path: str, twin: str | None, node: Section) -> None:
        key = self._from_base.get(path)
        was = follow(self._from_base, split(path)[0]), split(path)[1]
        if twin is None:
            # Another instance of the same scene may have had the same id.
            if key is None or ("instance" in node.attributes and split(key)[1] != was[1]):
                self._from_base[path] = _RESTORED + path + GONE
                self.missing.append(path)
                return
            if split(key) != was:
                self.collisions.append(f"'{path}' has been renamed or moved since, to '{key}'")
            self._places[key] = split(key)[0], split(key)[1] + GONE
        elif (wanted := self._target_place(twin)) != was:
            if key is None:
                self.collisions.append(f"'{path}' is no longer there")
                return
            sides = list(zip(was, wanted, split(key), strict=True))
            if any(len(set(side)) == 3 for side in sides):
                self.collisions.append(f"'{path}' has been renamed or moved again, to '{key}'")
            parent, name = (now if old == new else new for old, new, now in sides)
            self._places[key] = parent, name
            if parent != split(key)[0]:
                self._placed.add(key)

    def _is_below_itself(self, key: str) -> bool:
        passed, above = set(), key
        while above != ROOT and above not in passed:
            passed.add(above)
            above = (self._places.get(above) or split(above))[0]
        return above == key


def relocated(document: Document, final: Callable[[str], str]) -> Iterator[Section]:
    """The sections, one for one, with every node and every path to a node where `final` says."""
    anchors = _anchors(document)
    for section in document.sections:
        attributes, anchor = dict(section.attributes), None
        if section.tag == "node":
            anchor = section.path
            if (path := final(anchor)) != anchor:
                parent, name = split(path)
                attributes |= {"name": quote(name), "parent": quote(parent)}
        elif section.tag == INTERNAL:
            anchor = ROOT if section.get("type") == "ViewportTexture" else anchors.get(section.get("id"))
        for key in _PLACES.get(section.tag, ()):
            if (path := final(section.get(key))) != section.get(key):
                attributes[key] = quote(path)
        yield section.edited(
            attributes,
            {k: _led(text, anchor, final) if anchor else text for k, text in section.values.items()},
        )


def _led(text: str, anchor: str, final: Callable[[str], str]) -> str:
    def lead(found: re.Match[str]) -> str:
        path, colon, rest = unquote(found[1] or "").partition(":")
        end = posixpath.normpath(join(anchor, path))
        if not path or path.startswith(("/", "%")) or end.startswith(".."):
            return found[0]
        way = _way(final(anchor), final(end))
        return found[0] if way == _way(anchor, end) else f"NodePath({quote(way + colon + rest)})"

    return _NODE_PATH.sub(lead, text) if "NodePath(" in text else text


def _way(start: str, end: str) -> str:
    up, down = ([] if path == ROOT else path.split("/") for path in (start, end))
    while up and down and up[0] == down[0]:
        del up[0], down[0]
    return "/".join([".."] * len(up) + down) or ROOT


def _anchors(document: Document) -> dict[str, str]:
    """The node from which the tracks of each animation start, by the animation's id."""
    anchors = {}
    for path, node in document.nodes.items():
        libraries = [
            key
            for name, text in node.values.items()
            if name.startswith("libraries")
            for key in references(text)
        ]
        if not libraries:
            continue
        match values.parse(node.values.get("root_node", 'NodePath("..")')):
            case values.Call("NodePath", (str(way),)):
                for library in libraries:
                    for tag, id in document.resources[library].references():
                        if tag == INTERNAL:
                            anchors[id] = posixpath.normpath(join(path, way))
    return anchors
