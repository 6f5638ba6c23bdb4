"""Tells the editor how to make an unsaved scene match a text, so that its tab stays unsaved and undoable."""

from collections.abc import Mapping
from typing import Any

from hybrid.sources.attach.godot.scenes.comparison import Comparer
from hybrid.sources.attach.godot.scenes.document import (
    INTERNAL,
    ROOT,
    Document,
    Section,
    split,
)
from hybrid.sources.attach.godot.scenes.matching import children, follow

_NOTHING = Section("node")
_KIND = ("type", "instance", "instance_placeholder")


def instructions(now: Document, wanted: Document, origins: Mapping[str, str]) -> dict[str, Any]:
    """The `plan` of the plug-in's `match_scene`. `origins` has each wanted node's present path."""
    comparer = Comparer(now, wanted)
    kept = {
        path: origin
        for path, origin in origins.items()
        if path == ROOT
        or (
            wanted.nodes[path].is_own
            and not any(
                comparer.texts(
                    key, now.nodes[origin].attributes.get(key), wanted.nodes[path].attributes.get(key)
                )
                for key in _KIND
            )
        )
    }
    ends = {origin: path for path, origin in kept.items()}
    made = [path for path, node in wanted.nodes.items() if node.is_own and path not in kept]
    removed = [path for path, node in now.nodes.items() if node.is_own and path not in ends]
    lost = {path: f"\0{path}" for path in removed}
    olds = {follow(ends | lost, path): node for path, node in now.nodes.items()}
    moved = {
        path: origin
        for path, origin in kept.items()
        if path != ROOT and split(path) != (follow(ends | lost, split(origin)[0]), split(origin)[1])
    }
    families = {follow(ends, parent): [ends.get(p) for p in paths] for parent, paths in children(now).items()}
    nodes = {
        path: _keys(now, olds.get(path, _NOTHING), wanted, wanted.nodes.get(path, _NOTHING))
        for path in olds | wanted.nodes
        if path not in made and "\0" not in path
    }
    resources = {
        id: _keys(now, now.resources[tag, id], wanted, resource)
        for (tag, id), resource in reversed(wanted.resources.items())  # a tile set before its sources
        if tag == INTERNAL and (tag, id) in now.resources
    }
    links, wanted_links = _links(now, ends | lost), _links(wanted, {})
    return {
        "text": wanted.having(s for s in wanted.sections if s.tag != "connection").to_bytes().decode(),
        "removed": [path for path in removed if split(path)[0] not in lost],
        "moved": moved,
        "placed": [path for path in wanted.nodes if path in moved or path in made],
        "ordered": [parent for parent, paths in children(wanted).items() if families.get(parent) != paths],
        "nodes": {path: keys for path, keys in nodes.items() if keys},
        "resources": [[id, keys] for id, keys in resources.items() if keys],
        "unlinked": [link for key, link in links.items() if key not in wanted_links],
        "linked": [link for key, link in wanted_links.items() if key not in links],
    }


def _keys(now: Document, old: Section, wanted: Document, new: Section) -> list[str]:
    """The properties that differ, and "groups" if those do."""
    olds, news = (s.values | {"groups": s.attributes.get("groups", "")} for s in (old, new))
    return [key for key in news | olds if now.spelt(olds.get(key, "")) != wanted.spelt(news.get(key, ""))]


def _links(document: Document, ends: Mapping[str, str]) -> dict[tuple[str, ...], dict[str, str]]:
    """The attributes of each connection and editable instance, by what they will be once nodes have moved."""
    links = {}
    for section in document.tagged("connection", "editable"):
        link = {key: section.get(key) for key in section.attributes if not key.endswith("_uid_path")}
        links[tuple(follow(ends, v) if k in ("from", "to", "path") else v for k, v in link.items())] = link
    return links
