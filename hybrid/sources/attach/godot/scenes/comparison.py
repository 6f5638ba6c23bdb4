"""What differs between two versions of a scene, a resource or the project's settings.

Resources are compared by what they hold, so ids that were renumbered make no difference.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from hybrid.changes.changeset import Change
from hybrid.sources.attach.godot.scenes import pieces, values
from hybrid.sources.attach.godot.scenes.document import (
    EXTERNAL,
    INTERNAL,
    ROOT,
    Document,
    Section,
    join,
    references,
    split,
)
from hybrid.sources.attach.godot.scenes.matching import children, displaced, follow, match
from hybrid.sources.attach.godot.scenes.readable import count, pose, readable
from hybrid.sources.attach.godot.scenes.values import DICTIONARY, Call, Value

Differences = dict[str, tuple[Any, Any]]

TELLING = ("type", "instance", "instance_placeholder", "groups")
"""The attributes of a node that say something about it. The others are its place and its ids."""
FILLED_IN = re.compile(r"layout_mode|anchors_preset|offset_\w+|grow_\w+|metadata/_.*")
"""The properties that Godot adds by itself when it lays a control out, or shows a node in the editor."""

_BESIDE_TYPE = ("groups",)
_MOST_LINES = 5
_NOTHING = Section("node")


def compare(old: Document, new: Document, scene: str = "") -> list[Change]:
    """The entries have `scene` as their scene, and nodes' paths as their names."""
    if old.is_settings or new.is_settings:
        return list(_settings(old, new, scene))
    pairs = match(old, new)
    comparer, placed = Comparer(old, new), _places(old, new, pairs)
    own = {follow(pairs, path): node for path, node in old.nodes.items() if path in pairs}
    gone = {path for path, node in old.nodes.items() if path not in pairs and (node.is_own or path == ROOT)}
    overrides = {
        follow(pairs, path): node
        for path, node in old.nodes.items()
        if not (path in pairs or path in gone or _is_below(path, gone, pairs))
    }
    links = _links(old, new, pairs, gone)
    entries = []
    for path in new.nodes | overrides | links:
        node = new.nodes.get(path, _NOTHING)
        if path not in own and (node.is_own or path == ROOT):
            found = comparer.sections(_NOTHING, node, _BESIDE_TYPE) | links.get(path, {})
            entries.append(Change("added", path, _type(new, node), found, scene))
            continue
        before = own.get(path) or overrides.get(path, _NOTHING)
        found = placed.get(path, {}) | comparer.nodes(before, node) | links.get(path, {})
        if found:
            entries.append(Change("changed", path, _type(new, node), found, scene))
    for path, node in old.nodes.items():
        if path in gone:
            found = comparer.sections(node, _NOTHING, _BESIDE_TYPE)
            entries.append(Change("removed", path, _type(old, node), found, scene))
    return entries


def outline(document: Document) -> Iterator[str]:
    """A line for each node and each value, with no ids, so that a plain diff shows only real changes."""

    def lines(name: str, section: Section, above: tuple[Section, ...]) -> Iterator[str]:
        attributes = {key: text for key, text in section.attributes.items() if key in TELLING}
        for key, text in (attributes | section.values).items():
            yield f"{name}:{key} = {document.spelt(text, inner=True)}"
            inner = [document.resources[found] for found in references(text) if found[0] == INTERNAL]
            for number, resource in enumerate(inner):
                if resource not in above:
                    label = f"{name}:{key}[{number}]" if len(inner) > 1 else f"{name}:{key}"
                    yield from lines(label, resource, (*above, resource))

    for section in document.sections:
        if section.tag in ("connection", "editable"):
            told = (f"{key}={text}" for key, text in section.attributes.items() if "uid" not in key)
            yield " ".join([section.tag, *told])
        elif section.tag not in (EXTERNAL, INTERNAL):
            yield from lines(
                section.path if section.tag in ("node", "resource") else section.tag, section, ()
            )


class Comparer:
    """Compares parts of two documents. A property inside a resource is named as in `mesh:size`."""

    def __init__(self, old: Document, new: Document) -> None:
        self._old, self._new = old, new
        self._known: dict[tuple[str, str], Differences] = {}

    def nodes(self, old: Section, new: Section) -> Differences:
        found = self.sections(old, new)
        if old.tag == "resource":
            return (
                self.texts("type", *(d.sections[0].attributes.get("type") for d in (self._old, self._new)))
                | found
            )
        return found

    def sections(self, old: Section, new: Section, attributes: tuple[str, ...] = TELLING) -> Differences:
        found: Differences = {}
        for key in attributes:
            before, after = old.attributes.get(key), new.attributes.get(key)
            if before or after:
                found |= self.texts(key, before, after)
        for key in old.values | new.values:
            found |= self.texts(key, old.values.get(key), new.values.get(key))
        return found

    def texts(self, key: str, old: str | None, new: str | None) -> Differences:
        if old == new and "Resource(" not in (old or ""):
            return {}
        return self._values(key, *(None if text is None else values.parse(text) for text in (old, new)))

    def _values(self, key: str, old: "Value | None", new: "Value | None") -> Differences:
        before, after = self._old.resolve(old), self._new.resolve(new)
        if (
            before
            and after
            and before.tag == after.tag == INTERNAL
            and before.get("type") == after.get("type")
        ):
            return {f"{key}:{inner}": pair for inner, pair in self._resources(before, after).items()}
        if before or after:
            shown = readable(self._old, old), readable(self._new, new)
            return {} if shown[0] == shown[1] else {key: shown}
        if found := _poses(key, old, new) or _cells(key, old, new):
            return found
        olds, news = _inner(old), _inner(new)
        is_alike = olds is not None and news is not None and type(old) is type(new)
        if is_alike and (isinstance(old, Call) or len(olds or ()) == len(news or ())):
            return self._containers(key, olds or {}, news or {})
        if old == new or _is_same_set(key, old, new):
            return {}
        return {key: _told_apart(readable(self._old, old), readable(self._new, new))}

    def _containers(self, key: str, old: Mapping[Any, Value], new: Mapping[Any, Value]) -> Differences:
        found: Differences = {}
        olds = {str(readable(self._old, name)): item for name, item in old.items()}
        news = {str(readable(self._new, name)): item for name, item in new.items()}
        for name in olds | news:
            found |= self._values(f"{key}[{name}]", olds.get(name), news.get(name))
        return found

    def _resources(self, old: Section, new: Section) -> Differences:
        ids = old.get("id"), new.get("id")
        if ids not in self._known:
            self._known[ids] = {}  # for a resource that refers to itself
            self._known[ids] = self.sections(old, new)
        return self._known[ids]


def _inner(value: "Value | None") -> dict[Any, Value] | None:
    """What a dictionary holds, or a list that is not of plain values."""
    if isinstance(value, Call):
        pairs = value.arguments if value.name == DICTIONARY else None
        return None if pairs is None else {pair[0]: pair[1] for pair in pairs if isinstance(pair, tuple)}
    if isinstance(value, tuple) and any(map(_is_deep, value)):
        return dict(enumerate(value))
    return None


def _is_deep(value: Value) -> bool:
    if isinstance(value, Call):
        return value.name in (DICTIONARY, "ExtResource", "SubResource")
    return isinstance(value, tuple) and any(map(_is_deep, value))


def _is_same_set(key: str, old: "Value | None", new: "Value | None") -> bool:
    """Groups and cells mean the same in any order."""
    if key == "groups" and isinstance(old, tuple | None) and isinstance(new, tuple | None):
        return set(old or ()) == set(new or ())
    before, after = pieces.cells(key, old), pieces.cells(key, new)
    return (before, after) != (None, None) and (before or {}) == (after or {})


def _poses(key: str, old: "Value | None", new: "Value | None") -> Differences:
    if key != "transform" or not ((before := pose(old)) and (after := pose(new))):
        return {}
    return {
        part: (None if old is None else before[part], None if new is None else after[part])
        for part in before
        if before[part] != after[part]
    }


def _cells(key: str, old: "Value | None", new: "Value | None") -> Differences:
    before, after = pieces.cells(key, old) or {}, pieces.cells(key, new) or {}
    if before == after:
        return {}
    counts = {
        "added": len(after.keys() - before.keys()),
        "changed": sum(before[cell] != after[cell] for cell in before.keys() & after.keys()),
        "removed": len(before.keys() - after.keys()),
    }
    how = ", ".join(f"{number:,} {kind}" for kind, number in counts.items() if number)
    sides = count(len(before), "cell"), count(len(after), "cell") + (f" ({how})" if before and after else "")
    return {"cells": (None if old is None else sides[0], None if new is None else sides[1])}


def _told_apart(old: Any, new: Any) -> tuple[Any, Any]:
    """Two long lists may both be shown as their length. Of a long text, only the changed lines are shown."""
    if not (isinstance(old, str) and isinstance(new, str)):
        return old, new
    if old == new:
        return old, f"{new}, not all the same"
    sides = old.split("\n"), new.split("\n")
    if min(map(len, sides)) <= _MOST_LINES:
        return old, new
    first = _alike(*sides)
    last = _alike(sides[0][first:][::-1], sides[1][first:][::-1])
    before, after = (f"from line {first + 1}: " + "\n".join(s[first : len(s) - last]) for s in sides)
    return before, after


def _alike(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def _places(old: Document, new: Document, pairs: Mapping[str, str]) -> dict[str, Differences]:
    """How nodes were renamed, moved or reordered, by their new paths."""
    found = defaultdict[str, Differences](dict)
    for path, twin in pairs.items():
        if path == ROOT:
            if (names := (old.nodes[ROOT].get("name"), new.nodes[ROOT].get("name")))[0] != names[1]:
                found[twin]["name"] = names
            continue
        (parent, name), (new_parent, new_name) = split(path), split(twin)
        if name != new_name:
            found[twin]["name"] = name, new_name
        if follow(pairs, parent) != new_parent:
            found[twin]["parent"] = parent, new_parent
    families = children(new)
    for parent, paths in children(old).items():
        before, after = [pairs.get(path, "") for path in paths], families.get(follow(pairs, parent), [])
        for twin in displaced(before, after):
            found[twin]["order"] = _after(paths, before.index(twin)), _after(after, after.index(twin))
    return found


def _after(siblings: list[str], index: int) -> str:
    return f"after {split(siblings[index - 1])[1]}" if index else "first"


def _links(old: Document, new: Document, pairs: Mapping[str, str], gone: set[str]) -> dict[str, Differences]:
    """Changes to signals' connections and to "Editable Children", by the new path of the node."""
    sides: list[dict[tuple[str, str], Any]] = []
    for document, moves, lost in ((old, pairs, gone), (new, {}, set[str]())):
        side: dict[tuple[str, str], Any] = {}
        for section in document.tagged("connection", "editable"):
            path = section.get("from") or section.get("path")
            if path in lost or (path not in moves and _is_below(path, lost, moves)):
                continue
            if section.tag == "editable":
                side[follow(moves, path), "editable children"] = True
                continue
            extras = [key for key in ("flags", "binds", "unbinds") if key in section.attributes]
            details = [f"{key} {readable(document, values.parse(section.attributes[key]))}" for key in extras]
            target = join(follow(moves, section.get("to")), f"{section.get('method')}()")
            key = follow(moves, path), f"signal {section.get('signal')}"
            side[key] = sorted([*side.get(key, ()), ", ".join([target, *details])])
        sides.append(side)
    found = defaultdict[str, Differences](dict)
    for path, name in sides[0] | sides[1]:
        if (pair := (sides[0].get((path, name)), sides[1].get((path, name))))[0] != pair[1]:
            found[path][name] = pair
    return dict(found)


def _is_below(path: str, gone: set[str], pairs: Mapping[str, str]) -> bool:
    """Whether the node came with an instance that is gone."""
    while path != ROOT and path not in gone and path not in pairs:
        path = split(path)[0]
    return path in gone


def _type(document: Document, node: Section) -> str:
    if node.tag == "resource":
        return document.sections[0].get("script_class") or document.sections[0].get("type")
    scene = (
        document.resolve(values.parse(node.attributes["instance"])) if "instance" in node.attributes else None
    )
    return PurePosixPath(scene.get("path") if scene else node.get("instance_placeholder")).name or node.get(
        "type"
    )


def _settings(old: Document, new: Document, scene: str) -> Iterator[Change]:
    before, after = (
        {f"{s.tag}/{key}".lstrip("/"): text for s in document.sections for key, text in s.values.items()}
        for document in (old, new)
    )
    comparer = Comparer(old, new)
    for name in before | after:
        if found := comparer.texts("value", before.get(name), after.get(name)):
            yield Change(
                "added" if name not in before else "removed" if name not in after else "changed",
                name,
                "setting",
                found,
                scene,
            )
